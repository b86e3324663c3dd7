"""Arithmetic on what varies over a surface, in the terms of Irradia's textures.

Those can only scale and offset an image, multiply, and blend. Constants are folded into them, and a
sum is an even blend of doubles.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Constant = NDArray[np.float64]  # One number stands for any width.
CURVE_PIECES = 16
MOST_TEXTURES = 256  # MOST_TEXTURES_IN_ONE


class Unsupported(Exception):
    """No texture gives the result."""


@dataclass(frozen=True, eq=False)
class Source:
    """Channels of an image, a pattern or the vertex colours, times `factor`, plus `bias`."""

    texture: dict[str, Any]
    channels: str
    factor: Constant
    bias: Constant


@dataclass(frozen=True, eq=False)
class Combination:
    """a and b blended by `amount`, or with none, their product raised to `exponent`."""

    a: "Value"
    b: "Value"
    amount: "Value | None" = None
    exponent: float = 1

    def __post_init__(self) -> None:
        if self.size > MOST_TEXTURES:
            raise Unsupported

    @cached_property
    def size(self) -> int:
        parts = (self.a, self.b, self.amount)
        return 1 + sum(
            p.size if isinstance(p, Combination) else isinstance(p, Source) for p in parts
        )


@dataclass(frozen=True, eq=False)
class Coordinates:
    """An affine function of a set of UVs, of which "" is the main one, or for None the position."""

    uv_set: str | None
    matrix: NDArray[np.float64]

    def moved(self, scale: Any = 1, degrees: float = 0, offset: Any = 0) -> "Coordinates":
        """Scales them, then turns them anticlockwise, and then adds to them."""
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        step = np.eye(4)
        step[:3, :3] = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) * np.resize(scale, 3)
        step[:3, 3] = np.resize(offset, 3)
        return Coordinates(self.uv_set, step @ self.matrix)


Value = Constant | Source | Combination | Coordinates


def constant(*numbers: float) -> Constant:
    return np.array(numbers, np.float64)


def source(texture: dict[str, Any], channels: str) -> Source:
    return Source(texture, channels, np.ones(len(channels)), np.zeros(len(channels)))


def width(value: Value) -> int:
    if isinstance(value, Combination):
        return max(width(value.a), width(value.b))
    if isinstance(value, Coordinates):
        return 3 if value.uv_set is None else 2
    return len(value.channels if isinstance(value, Source) else value)


def pick(value: Value, channels: list[int]) -> Value:
    """Those channels, of which any past its last are that one."""
    at = np.minimum(channels, width(value) - 1)
    if isinstance(value, Source):
        letters = "".join(value.channels[i] for i in at)
        return Source(value.texture, letters, value.factor[at], value.bias[at])
    if isinstance(value, Combination):
        return replace(value, a=pick(value.a, channels), b=pick(value.b, channels))
    if isinstance(value, Coordinates):
        raise Unsupported
    return value[at]


def _affine(value: Value, factor: Constant, bias: Constant) -> Value:
    if isinstance(value, Coordinates):
        return value.moved(factor, offset=bias)
    if isinstance(value, np.ndarray) or not factor.any():
        return (value if isinstance(value, np.ndarray) else np.zeros(width(value))) * factor + bias
    if isinstance(value, Source):
        scaled, moved = np.broadcast_arrays(value.factor * factor, value.bias * factor + bias)
        return Source(
            value.texture, value.channels.ljust(len(scaled), value.channels[0]), scaled, moved
        )
    if value.amount is not None:
        return replace(value, a=_affine(value.a, factor, bias), b=_affine(value.b, factor, bias))
    if bias.any():
        return Combination(multiply(value, 2 * factor), 2 * bias, constant(0.5))
    return value if (factor == 1).all() else Combination(value, factor)


def _varying(*values: Value) -> None:
    if any(isinstance(value, Coordinates) for value in values):
        raise Unsupported


def multiply(a: Value, b: Value) -> Value:
    if isinstance(b, np.ndarray):
        return _affine(a, b, constant(0))
    if isinstance(a, np.ndarray):
        return _affine(b, a, constant(0))
    _varying(a, b)
    return Combination(a, b)


def add(a: Value, b: Value) -> Value:
    if isinstance(b, np.ndarray):
        return _affine(a, constant(1), b)
    if isinstance(a, np.ndarray):
        return _affine(b, constant(1), a)
    _varying(a, b)
    return Combination(multiply(a, constant(2)), multiply(b, constant(2)), constant(0.5))


def subtract(a: Value, b: Value) -> Value:
    return add(a, multiply(b, constant(-1)))


def divide(a: Value, b: Value) -> Value:
    if not isinstance(b, np.ndarray):
        raise Unsupported
    return multiply(a, np.where(b == 0, 0, 1 / b))


def power(a: Value, b: Value) -> Value:
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return np.nan_to_num(a**b)
    if not isinstance(b, np.ndarray) or np.ptp(b) > 0 or b[0] <= 0:
        raise Unsupported
    _varying(a)
    return a if b[0] == 1 else Combination(a, constant(1), exponent=float(b[0]))


def mix(a: Value, b: Value, amount: Value) -> Value:
    if isinstance(amount, np.ndarray) or width(amount) > 1:
        return add(multiply(a, subtract(constant(1), amount)), multiply(b, amount))
    _varying(a, b, amount)
    return Combination(a, b, amount)


def combine(parts: list[Value]) -> Value:
    """The channels of one after another."""
    channels = [pick(part, [i]) for part in parts for i in range(width(part))]
    sources = [one for one in channels if isinstance(one, Source)]
    if len(sources) == len(channels) and all(s.texture is sources[0].texture for s in sources):
        factor, bias = np.hstack([s.factor for s in sources]), np.hstack([s.bias for s in sources])
        return Source(sources[0].texture, "".join(s.channels for s in sources), factor, bias)
    return reduce(add, map(multiply, channels, np.eye(len(channels))))


def transform(value: Value, rows: NDArray[np.float64]) -> Value:
    """Multiplies its first channels by a matrix."""
    return reduce(add, (multiply(pick(value, [i]), column) for i, column in enumerate(rows.T)))


def _span(value: Value) -> tuple[float, float]:
    """The least and the most of a value that is one wide, if its pictures run from 0 to 1."""
    if isinstance(value, Source):
        ends = [value.bias[0], value.factor[0] + value.bias[0]]
    elif isinstance(value, Combination):
        a, b, amount = _span(value.a), _span(value.b), value.amount
        if amount is None:
            ends = [
                x * y if value.exponent == 1 else max(x * y, 0) ** value.exponent
                for x in a
                for y in b
            ]
        else:
            ends = [x + (y - x) * t for x in a for y in b for t in np.clip(_span(amount), 0, 1)]
    else:
        ends = list(typical(value))
    return min(ends), max(ends)


def curve(value: Value, function: Callable[[Constant], Constant]) -> Value:
    """Follows a function of each channel with straight pieces, since a blend stops at its ends."""
    channels = []
    for i in range(width(value)):
        own = pick(value, [i])
        xs = np.linspace(*_span(own), CURVE_PIECES + 1)
        ys = np.nan_to_num([np.resize(function(constant(x)), width(value))[i] for x in xs])
        knots = np.flatnonzero([True, *(np.abs(np.diff(ys, 2)) > 1e-9), True])
        result: Value = constant(ys[-1])
        for start, end in zip(knots[-2::-1], knots[:0:-1], strict=True):
            share = divide(subtract(own, constant(xs[start])), constant(xs[end] - xs[start]))
            result = mix(constant(ys[start]), result, share)
        channels.append(result)
    return combine(channels)


def typical(value: Value) -> Constant:
    """A constant that can stand in for it."""
    if isinstance(value, Source):
        return value.factor / 2 + value.bias
    if isinstance(value, Coordinates):
        return np.zeros(width(value))
    if isinstance(value, np.ndarray):
        return value
    a, b = typical(value.a), typical(value.b)
    if value.amount is None:
        return np.maximum(a * b, 0) ** value.exponent
    return a + (b - a) * typical(value.amount)


def to_parameter(value: Value) -> Any:
    """Numbers or a texture, for a value that is one or three wide."""
    if isinstance(value, Combination):
        a, b = to_parameter(value.a), to_parameter(value.b)
        if value.amount is None:
            return {"type": "scale", "texture": a, "by": b, "exponent": value.exponent}
        return {"type": "mix", "a": a, "b": b, "amount": to_parameter(value.amount)}
    if not isinstance(value, Source):
        return np.nan_to_num(typical(value))
    if value.texture["type"] in ("noise", "checker"):
        return value.texture | {"a": value.bias, "b": value.factor + value.bias}
    if value.channels != "rgb" and len(set(value.channels)) > 1:
        return to_parameter(transform(value, np.eye(3)))
    channel = "rgb" if value.channels == "rgb" else value.channels[0]
    return value.texture | {"channel": channel, "factor": value.factor, "bias": value.bias}
