"""What a shader socket carries: a constant, or an expression over things that vary on a surface.

Each node is written once, as a NumPy function of its inputs. That folds constants, and later lets
textures.py find out what an expression does by trying it, or bake it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

# The last axis has one number, or three for a colour or vector. A source may have alpha too.
Array: TypeAlias = NDArray[Any]
Space = Literal["uv", "generated", "object", "world", "strand"]
Kind = Literal["mix", "product", "sum"]

LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)


@dataclass(frozen=True)
class Coordinates:
    space: Space
    layer: str = ""  # A UV map's name. The default one has none.


@dataclass(frozen=True)
class Placement:
    """An affine map of coordinates."""

    coordinates: Coordinates
    rows: tuple[tuple[float, ...], ...]

    @classmethod
    def of(cls, coordinates: Coordinates, matrix: Array) -> "Placement":
        return cls(coordinates, tuple(map(tuple, matrix.tolist())))

    @property
    def matrix(self) -> Array:
        return np.array(self.rows)


@dataclass(frozen=True)
class Picture:
    image: Any
    placement: Placement
    projection: str  # These three are in Blender's words.
    interpolation: str
    extension: str
    tile: int | None = None  # Of a UDIM image.


@dataclass(frozen=True)
class Noise:
    placement: Placement
    octaves: int
    gain: float
    contrast: float


@dataclass(frozen=True)
class Checker:
    placement: Placement


@dataclass(frozen=True)
class VertexColor:
    layer: str


@dataclass(frozen=True)
class Sky:
    node: Any


Source: TypeAlias = Coordinates | Picture | Noise | Checker | VertexColor | Sky


@dataclass(frozen=True, eq=False)
class Operation:
    function: Callable[..., Array]
    inputs: tuple["Value", ...]
    sources: tuple[Source, ...]
    kind: Kind | None  # Of the few that a texture of Irradia's can do.


Value: TypeAlias = Array | Source | Operation


def constant(numbers: Any) -> Array:
    return np.array(numbers, np.float32).reshape(-1)[:3]


def sources_of(value: Value) -> tuple[Source, ...]:
    if isinstance(value, np.ndarray):
        return ()
    return value.sources if isinstance(value, Operation) else (value,)


def is_constant(value: Value, number: float) -> bool:
    return isinstance(value, np.ndarray) and bool((value == number).all())


def _call(function: Callable[..., Array], arguments: Any) -> Array:
    """As in Blender, a result that is not finite is 0."""
    with np.errstate(all="ignore"):
        result = np.asarray(function(*arguments), np.float32)
    is_finite = np.isfinite(result)
    return result if is_finite.all() else np.where(is_finite, result, np.float32(0))


def apply(function: Callable[..., Array], *inputs: Value, kind: Kind | None = None) -> Value:
    sources = tuple(dict.fromkeys(source for one in inputs for source in sources_of(one)))
    return Operation(function, inputs, sources, kind) if sources else _call(function, inputs)


def evaluate(value: Value, samples: Mapping[Source, Array]) -> Array:
    """Its result for samples of its sources. One that has none stays at its typical value."""
    known: dict[Operation, Array] = {}

    def visit(one: Value) -> Array:
        if isinstance(one, np.ndarray):
            return one
        if not isinstance(one, Operation):
            return samples[one] if one in samples else np.full(width_of(one), 0.5, np.float32)
        if one not in known:
            known[one] = _call(one.function, [visit(each) for each in one.inputs])
        return known[one]

    return visit(value)


def width_of(source: Source) -> int:
    if isinstance(source, Picture | VertexColor):
        return 4
    return 3 if isinstance(source, Coordinates | Sky) else 1


def typical(value: Value) -> Array:
    return evaluate(value, {})


def random_samples(value: Value, count: int = 256) -> dict[Source, Array]:
    """From 0 to 1, with both ends among them, and always the same."""
    generator = np.random.default_rng(0)
    return {
        source: np.clip(generator.uniform(-0.05, 1.05, (count, width_of(source))), 0, 1)
        for source in sources_of(value)
    }


def as_three(array: Array) -> Array:
    return np.broadcast_to(array, (*array.shape[:-1], 3))


def joined(*channels: Array) -> Array:
    return np.concatenate(np.broadcast_arrays(*channels), axis=-1)


def luminance(color: Array) -> Array:
    return color if color.shape[-1] == 1 else (color @ LUMINANCE)[..., None]


def channel(value: Value, index: int) -> Value:
    return apply(lambda x: x if x.shape[-1] == 1 else x[..., index : index + 1], value)


def mix(a: Value, b: Value, amount: Value) -> Value:
    """The amount is held between 0 and 1."""
    if is_constant(amount, 0) or is_constant(amount, 1):
        return b if is_constant(amount, 1) else a
    return apply(lambda a, b, t: a + (b - a) * np.clip(t, 0, 1), a, b, amount, kind="mix")


def product(a: Value, b: Value) -> Value:
    if is_constant(a, 0) or is_constant(b, 1):
        return a
    if is_constant(b, 0) or is_constant(a, 1):
        return b
    return apply(np.multiply, a, b, kind="product")


def total(a: Value, b: Value) -> Value:
    return apply(np.add, a, b, kind="sum")


def complement(value: Value) -> Value:
    return apply(lambda x: 1 - x, value)


def scaled(value: Value, factor: float) -> Value:
    return product(value, constant(factor))
