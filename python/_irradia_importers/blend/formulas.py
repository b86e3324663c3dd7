"""The arithmetic of Blender's converter and colour nodes, on arrays."""

# NumPy types its operators too loosely for this check.
# mypy: no-warn-return-any

from collections.abc import Callable

import numpy as np

from .values import LUMINANCE, Array, as_three, joined

Formula = Callable[..., Array]


def fraction(x: Array) -> Array:
    return x - np.floor(x)


def smoothstep(t: Array) -> Array:
    return t * t * (3 - 2 * t)


def _dot(a: Array, b: Array) -> Array:
    return np.sum(as_three(a) * b, axis=-1, keepdims=True)


def _smooth_minimum(a: Array, b: Array, distance: Array) -> Array:
    nearness = np.nan_to_num(np.maximum(distance - abs(a - b), 0) / distance)
    return np.minimum(a, b) - nearness**3 * distance / 6


UNARY: dict[str, Formula] = {
    "SQRT": np.sqrt,
    "INVERSE_SQRT": lambda a: 1 / np.sqrt(a),
    "ABSOLUTE": np.abs,
    "EXPONENT": np.exp,
    "SIGN": np.sign,
    "ROUND": lambda a: np.floor(a + 0.5),
    "FLOOR": np.floor,
    "CEIL": np.ceil,
    "TRUNC": np.trunc,
    "FRACT": fraction,
    "FRACTION": fraction,
    "SINE": np.sin,
    "COSINE": np.cos,
    "TANGENT": np.tan,
    "ARCSINE": lambda a: np.arcsin(np.clip(a, -1, 1)),
    "ARCCOSINE": lambda a: np.arccos(np.clip(a, -1, 1)),
    "ARCTANGENT": np.arctan,
    "SINH": np.sinh,
    "COSH": np.cosh,
    "TANH": np.tanh,
    "RADIANS": np.radians,
    "DEGREES": np.degrees,
    "LENGTH": lambda a: np.sqrt(_dot(a, a)),
    "NORMALIZE": lambda a: a / np.sqrt(_dot(a, a)),
}
BINARY: dict[str, Formula] = {
    "DIVIDE": np.divide,
    "POWER": np.power,
    "LOGARITHM": lambda a, b: np.log(a) / np.log(b),
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "LESS_THAN": np.less,
    "GREATER_THAN": np.greater,
    "MODULO": np.fmod,
    "FLOORED_MODULO": np.mod,
    "SNAP": lambda a, b: np.floor(a / b) * b,
    "PINGPONG": lambda a, b: abs(fraction((a - b) / (2 * b)) * 2 * b - b),
    "ARCTAN2": np.arctan2,
    "DOT_PRODUCT": _dot,
    "CROSS_PRODUCT": lambda a, b: np.cross(as_three(a), as_three(b)),
    "DISTANCE": lambda a, b: np.sqrt(_dot(a - b, a - b)),
}
TERNARY: dict[str, Formula] = {
    "COMPARE": lambda a, b, c: abs(a - b) <= np.maximum(c, 1e-5),
    "SMOOTH_MIN": _smooth_minimum,
    "SMOOTH_MAX": lambda a, b, c: -_smooth_minimum(-a, -b, c),
    "WRAP": lambda a, high, low: low + np.nan_to_num(np.mod(a - low, high - low)),
}


def to_hsv(color: Array) -> Array:
    r, g, b = np.split(as_three(color), 3, axis=-1)
    value = np.maximum(np.maximum(r, g), b)
    chroma = value - np.minimum(np.minimum(r, g), b)
    step = np.where(chroma > 0, chroma, 1)
    sixths = np.select(
        [r == value, g == value], [(g - b) / step, 2 + (b - r) / step], 4 + (r - g) / step
    )
    return joined(fraction(sixths / 6), chroma / np.where(value != 0, value, 1), value)


def from_hsv(hue: Array, saturation: Array, value: Array) -> Array:
    sixths = np.mod(6 * hue + np.array([5, 3, 1], np.float32), 6)
    fall: Array = np.clip(np.minimum(sixths, 4 - sixths), 0, 1)
    return value * (1 - saturation * fall)


def shift_hsv(color: Array, hue: Array, saturation: Array, value: Array) -> Array:
    h, s, v = np.split(to_hsv(color), 3, axis=-1)
    return from_hsv(h + hue + 0.5, np.clip(s * saturation, 0, 1), v * value).clip(min=0)


def _with_hsv_of(taken: list[bool], unless_grey: int | None) -> Formula:
    """Takes some of b's hue, saturation and value, unless the first or second colour is grey."""

    def blend(a: Array, b: Array) -> Array:
        both = to_hsv(a), to_hsv(b)
        result = from_hsv(*np.split(np.where(taken, both[1], both[0]), 3, axis=-1))
        if unless_grey is None:
            return result
        return np.where(both[unless_grey][..., 1:2] > 0, result, a)

    return blend


def _screen(a: Array, b: Array) -> Array:
    return 1 - (1 - a) * (1 - b)


# What each mode of the Mix node gives at a factor of 1.
BLENDS: dict[str, Formula] = {
    "SCREEN": _screen,
    "OVERLAY": lambda a, b: np.where(a < 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b)),
    "DIVIDE": lambda a, b: np.where(b != 0, a / b, a),
    "DIFFERENCE": lambda a, b: abs(a - b),
    "EXCLUSION": lambda a, b: np.maximum(a + b - 2 * a * b, 0),
    "DARKEN": np.minimum,
    "LIGHTEN": np.maximum,
    "SOFT_LIGHT": lambda a, b: (1 - a) * a * b + a * _screen(a, b),
    "LINEAR_LIGHT": lambda a, b: a + 2 * b - 1,
    "HUE": _with_hsv_of([True, False, False], unless_grey=1),
    "SATURATION": _with_hsv_of([False, True, False], unless_grey=0),
    "VALUE": _with_hsv_of([False, False, True], unless_grey=None),
    "COLOR": _with_hsv_of([True, True, False], unless_grey=1),
}
# In these, the factor weakens b instead.
EXPOSURES: dict[str, Formula] = {
    "DODGE": lambda a, b, t: np.minimum(a / np.maximum(1 - t * b, 1e-9), 1),
    "BURN": lambda a, b, t: np.clip(1 - (1 - a) / np.maximum(1 - t + t * b, 1e-9), 0, 1),
}


def map_range(curve: str, clamps: bool) -> Formula:
    def formula(x: Array, a: Array, b: Array, low: Array, high: Array, steps: Array) -> Array:
        t = np.where(a != b, (x - a) / (b - a), 0)
        if curve == "STEPPED":
            t = np.floor(t * (steps + 1)) / steps
        if clamps or curve.startswith("SMOOTH"):
            t = np.clip(t, 0, 1)
        if curve == "SMOOTHSTEP":
            t = smoothstep(t)
        elif curve == "SMOOTHERSTEP":
            t = t**3 * (t * (6 * t - 15) + 10)
        return low + t * (high - low)

    return formula


def look_up(table: Array, x: Array) -> Array:
    """Each column of a table that spans 0 to 1, at the same channel of x, or at its only one."""
    steps = np.linspace(0, 1, len(table))
    columns = range(table.shape[1])
    return np.stack([np.interp(x[..., i % x.shape[-1]], steps, table[:, i]) for i in columns], -1)


def _turned(vector: Array, angles: Array, axes: tuple[int, ...]) -> Array:
    parts, angle = np.split(as_three(vector), 3, axis=-1), np.split(as_three(angles), 3, axis=-1)
    for axis in axes:
        i, j = (axis + 1) % 3, (axis + 2) % 3
        cosine, sine = np.cos(angle[axis]), np.sin(angle[axis])
        parts[i], parts[j] = (
            parts[i] * cosine - parts[j] * sine,
            parts[i] * sine + parts[j] * cosine,
        )
    return joined(*parts)


MAPPINGS: dict[str, Formula] = {
    "POINT": lambda v, move, turn, scale: _turned(v * scale, turn, (0, 1, 2)) + move,
    "TEXTURE": lambda v, move, turn, scale: _turned(v - move, -turn, (2, 1, 0)) / scale,
    "VECTOR": lambda v, move, turn, scale: _turned(v * scale, turn, (0, 1, 2)),
    "NORMAL": lambda v, move, turn, scale: UNARY["NORMALIZE"](_turned(v / scale, turn, (0, 1, 2))),
}


def black_body(kelvin: Array) -> Array:
    """Its colour at a luminance of 1, by Krystek's (1985) fit of the Planckian locus."""
    t = np.clip(kelvin, 800, 12000).astype(np.float64)
    u = (0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t**2) / (
        1 + 8.42420235e-4 * t + 7.08145163e-7 * t**2
    )
    v = (0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t**2) / (
        1 - 2.89741816e-5 * t + 1.61456053e-7 * t**2
    )
    xyz = joined(1.5 * u / v, np.ones_like(u), (4 - u - 10 * v) / (2 * v))
    to_rgb = [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]]
    rgb: Array = (xyz @ np.transpose(to_rgb)).clip(min=0)
    return rgb / (rgb @ LUMINANCE)[..., None]
