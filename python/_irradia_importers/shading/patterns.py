"""Evaluates the nodes that feed a surface shader."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np

from ..files import Files
from . import images
from . import values as v
from .graph import Node, Port
from .values import Constant, Coordinates, Unsupported, Value

WIDTHS = {"vector2": 2, "color3": 3, "vector3": 3, "color4": 4, "vector4": 4}
LUMINANCE = np.array([0.2722287, 0.6740818, 0.0536895])  # MaterialX's default.
OUTPUTS = {"rgb": [0, 1, 2], "outcolor": [0, 1, 2]} | {
    name: [i] for i in range(4) for name in ("rgba"[i], f"out{'rgba'[i]}", f"out{'xyzw'[i]}")
}


class Shading:
    """The making of one material."""

    def __init__(
        self, name: str, files: Files, primvar: Callable[[str], Value | None] = lambda _: None
    ) -> None:
        self.name, self.files, self.primvar = name, files, primvar
        self.uv_sets: list[str] = []  # That a mesh must give as its `uvs` and `uvs2`.
        self._known: dict[Hashable, Value | None] = {}

    def warn(self, message: str) -> None:
        self.files.out.warn(f"material '{self.name}': {message}")

    def place(self, at: Coordinates) -> dict[str, Any]:
        """A texture's mapping and transform."""
        transform = None if np.array_equal(at.matrix, np.eye(4)) else at.matrix
        if at.uv_set is None:
            return {"mapping": "position", "transform": transform}
        if at.uv_set not in self.uv_sets:
            self.uv_sets.append(at.uv_set)
        if len(self.uv_sets) > 2:
            self.warn("it uses more than two sets of UVs, so the first stands in for the others")
        return {
            "mapping": "uv2" if self.uv_sets[1:2] == [at.uv_set] else "uv",
            "transform": transform,
        }

    def evaluate(self, port: Port) -> Value | None:
        """None where the input that it feeds should keep its default."""
        node = port.node
        if node.key not in self._known:
            self._known[node.key] = None  # For a cycle to find.
            self._known[node.key] = self._evaluate(Inputs(self, node))
        value = self._known[node.key]
        if value is None or port.output not in OUTPUTS:
            return value
        return v.pick(
            v.typical(value) if isinstance(value, Coordinates) else value, OUTPUTS[port.output]
        )

    def _evaluate(self, inputs: "Inputs") -> Value | None:
        category = inputs.node.category
        try:
            if category in NODES:
                return NODES[category](inputs)
        except images.Missing:
            return None
        except Unsupported:
            pass
        if category not in ON_CONSTANTS:
            self.warn(f"the node '{category}' is left out; bake it to an image")
            through = inputs.optional("in")
            return inputs.optional("in1") if through is None else through
        function, *names = ON_CONSTANTS[category]
        given = [inputs.value(name, default) for name, default in names]
        varying = [value for value in given if not isinstance(value, np.ndarray)]
        if len(varying) == 1 and category not in ("magnitude", "dotproduct"):
            with suppress(Unsupported):
                return v.curve(
                    varying[0],
                    lambda x: function(*(x if one is varying[0] else one for one in given)),
                )
        if varying:
            self.warn(f"the node '{category}' gives one value everywhere; bake it to an image")
        return np.nan_to_num(np.atleast_1d(function(*map(v.typical, given))).astype(np.float64))


class Inputs:
    """Those of one node."""

    def __init__(self, shading: Shading, node: Node) -> None:
        self.shading, self.node = shading, node
        self.width = WIDTHS.get(node.type, 1)

    def raw(self, name: str) -> Any:
        value = self.node.input(name)
        while isinstance(value, Port) and value.node.category == "constant":
            value = value.node.input("value")
            if isinstance(value, Port):
                break
        return value

    def optional(self, name: str) -> Value | None:
        value = self.raw(name)
        if isinstance(value, Port):
            return self.shading.evaluate(value)
        return value if isinstance(value, np.ndarray) and value.size > 0 else None

    def value(self, name: str, *default: float) -> Value:
        value = self.optional(name)
        return v.constant(*default) if value is None else value

    def constant(self, name: str, *default: float) -> Constant:
        value = self.value(name, *default)
        if not isinstance(value, np.ndarray):
            self.shading.warn(f"'{name}' cannot vary over a surface, so one value stands in")
        return v.typical(value)

    def number(self, name: str, default: float) -> float:
        return float(self.constant(name, default)[0])

    def text(self, name: str) -> str:
        value = self.raw(name)
        return value if isinstance(value, str) else ""

    def coordinates(self, name: str, uv_set: str | None = "") -> Coordinates:
        value = self.optional(name)
        return value if isinstance(value, Coordinates) else Coordinates(uv_set, np.eye(4))


def _texcoord(inputs: Inputs) -> Value:
    index = int(inputs.number("index", 0))
    return Coordinates(f"st{index}" if index else "", np.eye(4))


def _primvar(inputs: Inputs) -> Value | None:
    name = inputs.text("varname") or inputs.text("geomprop")
    if inputs.width == 2:
        return Coordinates(name, np.eye(4))
    value = inputs.shading.primvar(name or "displayColor")
    if value is None:
        return inputs.optional("fallback" if "Usd" in inputs.node.category else "default")
    return _widen(value, inputs.width)


def _widen(value: Value, width: int) -> Value:
    """As MaterialX converts: a number fills every channel, and a new alpha is 1."""
    have = v.width(value)
    if have == width or (isinstance(value, Coordinates) and width > 1):
        return value
    if have == 1 or have > width:
        return v.pick(value, list(range(width)))
    kept = v.multiply(v.pick(value, list(range(width))), (np.arange(width) < have).astype(float))
    return v.add(kept, v.constant(0, 0, 0, 1)[:width])


def _remap(inputs: Inputs) -> Value:
    low, out_low = inputs.value("inlow", 0), inputs.value("outlow", 0)
    share = v.divide(
        v.subtract(inputs.value("in", 0), low), v.subtract(inputs.value("inhigh", 1), low)
    )
    share = v.power(share, v.divide(v.constant(1), inputs.value("gamma", 1)))
    return v.add(v.multiply(share, v.subtract(inputs.value("outhigh", 1), out_low)), out_low)


def _clamp(inputs: Inputs) -> Value:
    value, low, high = inputs.value("in", 0), inputs.value("low", 0), inputs.value("high", 1)
    if isinstance(value, np.ndarray):
        return np.clip(value, v.typical(low), v.typical(high))
    if v.width(value) == 1 and (v.typical(low) > 0 or v.typical(high) < 1):
        return v.mix(low, high, v.divide(v.subtract(value, low), v.subtract(high, low)))
    return value  # The material keeps its own inputs in range.


def _saturate(value: Value, amount: Value) -> Value:
    rgb = v.pick(value, [0, 1, 2])
    return v.mix(v.transform(rgb, LUMINANCE[None]), rgb, amount)


def _contrast(value: Value, amount: Value, pivot: Value) -> Value:
    return v.add(v.multiply(v.subtract(value, pivot), amount), pivot)


def _color_correct(inputs: Inputs) -> Value:
    if inputs.number("hue", 0):
        inputs.shading.warn("the hue of 'colorcorrect' is left out; bake it to an image")
    color = _saturate(inputs.value("in", 1), inputs.value("saturation", 1))
    color = v.power(color, v.divide(v.constant(1), inputs.value("gamma", 1)))
    color = v.multiply(
        v.mix(color, v.constant(1), inputs.constant("lift", 0)), inputs.value("gain", 1)
    )
    color = _contrast(color, inputs.value("contrast", 1), inputs.value("contrastpivot", 0.5))
    return v.multiply(color, 2 ** inputs.constant("exposure", 0))


def _normal_map(inputs: Inputs) -> Value:
    """Normals stay in tangent space, which is where a material wants them."""
    normal = v.subtract(v.multiply(inputs.value("in", 0.5, 0.5, 1), v.constant(2)), v.constant(1))
    return v.multiply(normal, np.append(np.resize(inputs.constant("scale", 1), 2), 1))


def _noise(inputs: Inputs) -> Value:
    category = inputs.node.category
    inputs.shading.warn(
        f"'{category}' has the size and strength of MaterialX's, but another pattern"
    )
    at = inputs.coordinates(*(("position", None) if "3d" in category else ("texcoord", "")))
    octaves = inputs.number("octaves", 3 if "fractal" in category else 1)
    pattern = {"type": "noise", "octaves": round(octaves), "gain": inputs.number("diminish", 0.5)}
    signed = v.subtract(v.source(pattern | inputs.shading.place(at), "r"), v.constant(0.5))
    amplitude = v.multiply(inputs.value("amplitude", 1), v.constant(2))
    return v.add(v.multiply(signed, amplitude), inputs.value("pivot", 0))


def _checkerboard(inputs: Inputs) -> Value:
    at = inputs.coordinates("texcoord")
    at = at.moved(inputs.constant("uvtiling", 8), offset=-inputs.constant("uvoffset", 0))
    flat = Coordinates(at.uv_set, at.matrix * [[1], [1], [0], [1]])
    squares = v.source({"type": "checker"} | inputs.shading.place(flat), "r")
    return v.mix(inputs.value("color2", 0), inputs.value("color1", 1), squares)


def _choose(is_first: Callable[[float, float], bool], first: float) -> Callable[[Inputs], Value]:
    def node(inputs: Inputs) -> Value:
        is_true = is_first(inputs.number("value1", first), inputs.number("value2", 0))
        return inputs.value("in1" if is_true else "in2", 0)

    return node


def _binary(function: Callable[[Value, Value], Value], second: float) -> Callable[[Inputs], Value]:
    def node(inputs: Inputs) -> Value:
        first = inputs.optional("in1")
        return function(v.constant(second) if first is None else first, inputs.value("in2", second))

    return node


def _layer(function: Callable[[Value, Value], Value]) -> Callable[[Inputs], Value]:
    def node(inputs: Inputs) -> Value:
        back = inputs.value("bg", 0)
        return v.mix(back, function(back, inputs.value("fg", 0)), inputs.value("mix", 1))

    return node


def _combine(count: int) -> Callable[[Inputs], Value]:
    return lambda inputs: v.combine([inputs.value(f"in{i + 1}", 0) for i in range(count)])


def _dot_product(inputs: Inputs) -> Value:
    product = v.multiply(inputs.value("in1", 0), inputs.value("in2", 0))
    return reduce(v.add, (v.pick(product, [i]) for i in range(v.width(product))))


def _smoothstep(x: Constant, low: Constant, high: Constant) -> Constant:
    share = np.clip((x - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def _through(inputs: Inputs) -> Value | None:
    return inputs.optional("in")


NODES: dict[str, Callable[[Inputs], Value | None]] = {
    "image": images.image,
    "tiledimage": images.tiledimage,
    "place2d": images.place2d,
    "gltf_image": images.gltf_image,
    "gltf_colorimage": images.gltf_colorimage,
    "gltf_normalmap": images.gltf_normalmap,
    "UsdUVTexture": images.usd_texture,
    "UsdTransform2d": images.usd_transform,
    "rotate2d": lambda inputs: inputs.coordinates("in").moved(degrees=-inputs.number("amount", 0)),
    "texcoord": _texcoord,
    "position": lambda _: Coordinates(None, np.eye(4)),
    "normal": lambda _: v.constant(0, 0, 1),
    "tangent": lambda _: v.constant(1, 0, 0),
    "bitangent": lambda _: v.constant(0, 1, 0),
    **dict.fromkeys(("geompropvalue", "geomcolor", "UsdPrimvarReader"), _primvar),
    **dict.fromkeys(("dot", "separate2", "separate3", "separate4", "normalize"), _through),
    **dict.fromkeys(("noise2d", "noise3d", "fractal2d", "fractal3d"), _noise),
    **dict.fromkeys(("remap", "range"), _remap),
    **{f"combine{count}": _combine(count) for count in (2, 3, 4)},
    "constant": lambda inputs: inputs.optional("value"),
    "convert": lambda inputs: _widen(inputs.value("in", 0), inputs.width),
    "extract": lambda inputs: v.pick(inputs.value("in", 0), [int(inputs.number("index", 0)) % 4]),
    "add": _binary(v.add, 0),
    "subtract": _binary(v.subtract, 0),
    "multiply": _binary(v.multiply, 1),
    "divide": _binary(v.divide, 1),
    "power": _binary(v.power, 1),
    "dotproduct": _dot_product,
    "invert": lambda inputs: v.subtract(inputs.value("amount", 1), inputs.value("in", 0)),
    "sqrt": lambda inputs: v.power(inputs.value("in", 0), v.constant(0.5)),
    "mix": lambda inputs: v.mix(
        inputs.value("bg", 0), inputs.value("fg", 0), inputs.value("mix", 0)
    ),
    "plus": _layer(v.add),
    "minus": _layer(v.subtract),
    "screen": _layer(lambda a, b: v.subtract(v.add(a, b), v.multiply(a, b))),
    "clamp": _clamp,
    "luminance": lambda inputs: _saturate(inputs.value("in", 0), v.constant(0)),
    "saturate": lambda inputs: _saturate(inputs.value("in", 0), inputs.value("amount", 1)),
    "contrast": lambda inputs: _contrast(
        inputs.value("in", 0), inputs.value("amount", 1), inputs.value("pivot", 0.5)
    ),
    "colorcorrect": _color_correct,
    "normalmap": _normal_map,
    "checkerboard": _checkerboard,
    "ifgreater": _choose(lambda a, b: a > b, 1),
    "ifgreatereq": _choose(lambda a, b: a >= b, 1),
    "ifequal": _choose(lambda a, b: a == b, 0),
    "switch": lambda inputs: inputs.value(f"in{int(inputs.number('which', 0)) + 1}", 0),
}

# What no texture does. Each has its function, and then its inputs and their defaults.
ONE, TWO = [("in", 0)], [("in1", 0), ("in2", 0)]
ON_CONSTANTS: dict[str, tuple[Any, ...]] = {
    **{name: (getattr(np, name), *ONE) for name in ("sin", "cos", "tan", "exp", "floor", "ceil")},
    "absval": (np.abs, *ONE),
    "sign": (np.sign, *ONE),
    "ln": (np.log, *ONE),
    "magnitude": (np.linalg.norm, *ONE),
    "smoothstep": (_smoothstep, *ONE, ("low", 0), ("high", 1)),
    "min": (np.minimum, *TWO),
    "max": (np.maximum, *TWO),
    "modulo": (np.mod, *TWO),
    "dotproduct": (lambda a, b: np.sum(a * b), *TWO),
}
