"""Evaluates the nodes that carry numbers, colours and vectors."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import formulas
from .graph import Graph, Node, Origin
from .images import Images
from .values import (
    Array,
    Coordinates,
    Value,
    VertexColor,
    apply,
    channel,
    complement,
    constant,
    joined,
    luminance,
    mix,
    product,
    scaled,
    total,
    typical,
)

TABLE_SIZE = 257  # Of ramps and curves.
MEAN_FRESNEL = 0.1  # Of a dielectric of the usual index, over a sphere's picture.
CAMERA_RAY = {"Is Camera Ray": 1.0}


@dataclass(frozen=True)
class Owner:
    """All that a material can ask about the object that it is on."""

    name: str
    matrix: tuple[tuple[float, ...], ...]
    low: tuple[float, ...]  # The box that Generated coordinates span.
    size: tuple[float, ...]
    color: tuple[float, ...]
    index: int


NO_OWNER = Owner("", tuple(map(tuple, np.eye(4))), (-1, -1, -1), (2, 2, 2), (1, 1, 1, 1), 0)


class Unsupported(Exception):
    """A node, or the way that it is set, has no counterpart."""


Rule = Callable[["Evaluator", Node, str], Value]  # Of one output, by its identifier.
RULES: dict[str, Rule] = {}


def rule(*types: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(types, function))
        return function

    return register


class Evaluator:
    """Of one material, world or light, as one kind of ray sees it."""

    def __init__(
        self,
        subject: str,
        images: Images,
        owner: Owner = NO_OWNER,
        ray: Mapping[str, float] = CAMERA_RAY,
    ) -> None:
        self.subject, self.images, self.graph = subject, images, Graph()
        self.ray, self.asks_about_ray = ray, False
        self._owner, self.asks_about_owner = owner, False
        self._known: dict[tuple[Node, str], Value] = {}

    @property
    def owner(self) -> Owner:
        self.asks_about_owner = True
        return self._owner

    def see_as(self, ray: Mapping[str, float]) -> None:
        self.ray, self._known = ray, {}

    def warn(self, message: str) -> None:
        self.images.out.warn(f"{self.subject}: {message}")

    def warn_of(self, node: Node, message: str) -> None:
        self.warn(f"the {node.data.bl_label} node {message}")

    def linked(self, node: Node, identifier: str) -> Node | None:
        return self.graph.origin(node, identifier).node

    def value(self, node: Node, identifier: str, default: Any = 0) -> Value:
        """An input. `default` is for versions of Blender that lack it."""
        origin = self.graph.origin(node, identifier)
        if origin.node:
            value = self._output(origin.node, origin.socket)
        else:
            value = constant(getattr(origin.socket, "default_value", default))
        return _narrowed(value, origin)

    def values(self, node: Node, *identifiers: str) -> list[Value]:
        return [self.value(node, identifier) for identifier in identifiers]

    def uniform(self, node: Node, identifier: str, default: Any = 0) -> Array:
        """An input that Irradia cannot vary."""
        value = self.value(node, identifier, default)
        if not isinstance(value, np.ndarray):
            self.warn_of(node, f"takes one value for its {node.input(identifier).name}")
        return typical(value)

    def number(self, node: Node, identifier: str, default: float = 0) -> float:
        return float(self.uniform(node, identifier, default).mean())

    def _output(self, node: Node, socket: Any) -> Value:
        key = node, socket.identifier
        if key not in self._known:
            try:
                self._known[key] = RULES.get(node.data.type, _unsupported)(self, *key)
            except Unsupported as error:
                self._known[key] = self._stand_in(node, socket, str(error))
        return self._known[key]

    def _stand_in(self, node: Node, socket: Any, part: str) -> Value:
        self.warn_of(node, f"is not supported{part and f' with {part}'}; bake it to an image")
        if socket.type == "RGBA" and node.input("Color"):
            return self.value(node, "Color")
        if socket.type == "VECTOR" and self.linked(node, "Vector"):
            return self.value(node, "Vector")
        return constant(0.5)


def _narrowed(value: Value, origin: Origin) -> Value:
    if not origin.is_narrowed or origin.socket.type not in ("RGBA", "VECTOR"):
        return value
    if origin.socket.type == "RGBA":
        return apply(luminance, value)
    return apply(lambda vector: vector.mean(-1, keepdims=True), value)


def _clamped(value: Value, clamps: bool) -> Value:
    return apply(lambda x: np.clip(x, 0, 1), value) if clamps else value


def _unsupported(tree: Evaluator, node: Node, output: str) -> Value:
    raise Unsupported


# Inputs.


@rule("VALUE", "RGB")
def _constant(tree: Evaluator, node: Node, output: str) -> Value:
    return constant(node.data.outputs[0].default_value)


@rule("UVMAP")
def _uv_map(tree: Evaluator, node: Node, output: str) -> Value:
    return Coordinates("uv", node.data.uv_map)


@rule("TEX_COORD")
def _texture_coordinates(tree: Evaluator, node: Node, output: str) -> Value:
    if output == "Object" and node.data.object:
        inverse = np.array(node.data.object.matrix_world.inverted_safe())
        tree.asks_about_owner = True  # So that it is converted again when objects move.
        return apply(lambda p: p @ inverse[:3, :3].T + inverse[:3, 3], Coordinates("world"))
    spaces = {"UV": "uv", "Generated": "generated", "Object": "object"}
    if output not in spaces:
        raise Unsupported(f"its {output} output")
    return Coordinates(spaces[output])  # type: ignore[arg-type]


@rule("NEW_GEOMETRY")
def _geometry(tree: Evaluator, node: Node, output: str) -> Value:
    if output == "Backfacing":
        return _light_path(tree, node, output)
    if output != "Position":
        raise Unsupported(f"its {output} output")
    return Coordinates("world")


@rule("LIGHT_PATH")
def _light_path(tree: Evaluator, node: Node, output: str) -> Value:
    tree.asks_about_ray = True
    return constant(tree.ray.get(output, 0))


@rule("FRESNEL", "LAYER_WEIGHT")
def _fresnel(tree: Evaluator, node: Node, output: str) -> Value:
    tree.warn_of(node, "is taken at a typical angle; use a Principled BSDF for gloss")
    return constant(1 / 3 if output == "Facing" else MEAN_FRESNEL)


@rule("VERTEX_COLOR", "ATTRIBUTE")
def _attribute(tree: Evaluator, node: Node, output: str) -> Value:
    is_color = node.data.type == "VERTEX_COLOR"
    if not is_color and node.data.attribute_type != "GEOMETRY":
        raise Unsupported("attributes of objects")
    name = node.data.layer_name if is_color else node.data.attribute_name
    if output == "Vector":
        return Coordinates("uv", name)
    if output == "Fac":
        return apply(lambda rgba: rgba[..., :3].mean(-1, keepdims=True), VertexColor(name))
    return color_or_alpha(VertexColor(name), output)


@rule("VOLUME_INFO")
def _volume_info(tree: Evaluator, node: Node, output: str) -> Value:
    return channel(VertexColor(output.lower()), 0)


def color_or_alpha(rgba: Value, output: str) -> Value:
    return channel(rgba, 3) if output == "Alpha" else apply(lambda x: x[..., :3], rgba)


@rule("HAIR_INFO")
def _curves_info(tree: Evaluator, node: Node, output: str) -> Value:
    if output != "Intercept":
        raise Unsupported(f"its {output} output")
    return channel(Coordinates("strand"), 0)


@rule("OBJECT_INFO")
def _object_info(tree: Evaluator, node: Node, output: str) -> Value:
    owner = tree.owner
    facts = {
        "Location": np.array(owner.matrix)[:3, 3],
        "Color": owner.color,
        "Alpha": owner.color[3],
        "Object Index": owner.index,
        "Random": zlib.crc32(owner.name.encode(errors="replace")) / 2**32,
    }
    if output not in facts:
        raise Unsupported(f"its {output} output")
    if output == "Random":
        tree.warn_of(node, "has other random numbers than in Cycles, and one for all instances")
    return constant(facts[output])


# Arithmetic.


def _calculate(name: str, a: Value, b: Value, c: Value) -> Value:
    if name in ("ADD", "SUBTRACT"):
        return total(a, b if name == "ADD" else scaled(b, -1))
    if name in ("MULTIPLY", "SCALE"):
        return product(a, b)
    if name == "MULTIPLY_ADD":
        return total(product(a, b), c)
    for count, table in enumerate((formulas.UNARY, formulas.BINARY, formulas.TERNARY), 1):
        if name in table:
            return apply(table[name], *(a, b, c)[:count])
    raise Unsupported(name.replace("_", " ").title())


@rule("MATH")
def _math(tree: Evaluator, node: Node, output: str) -> Value:
    inputs = tree.values(node, "Value", "Value_001", "Value_002")
    return _clamped(_calculate(node.data.operation, *inputs), node.data.use_clamp)


@rule("VECT_MATH")
def _vector_math(tree: Evaluator, node: Node, output: str) -> Value:
    second = "Scale" if node.data.operation == "SCALE" else "Vector_001"
    return _calculate(node.data.operation, *tree.values(node, "Vector", second, "Vector_002"))


def _blend(mode: str, a: Value, b: Value, amount: Value) -> Value:
    if mode in formulas.EXPOSURES:
        return apply(formulas.EXPOSURES[mode], a, b, _clamped(amount, True))
    if mode in formulas.BLENDS:
        b = apply(formulas.BLENDS[mode], a, b)
    elif mode != "MIX":
        b = _calculate(mode, a, b, a)
    return mix(a, b, amount)


@rule("MIX")
def _mix(tree: Evaluator, node: Node, output: str) -> Value:
    data = node.data
    form = {"FLOAT": "Float", "VECTOR": "Vector"}.get(data.data_type, "Color")
    is_uniform = form != "Vector" or data.factor_mode == "UNIFORM"
    factor = "Factor_Float" if is_uniform else "Factor_Vector"
    a, b, amount = tree.values(node, f"A_{form}", f"B_{form}", factor)
    if form == "Color":
        return _clamped(_blend(data.blend_type, a, b, amount), data.clamp_result)
    if data.clamp_factor and is_uniform:
        return mix(a, b, amount)
    amount = _clamped(amount, data.clamp_factor)
    return total(product(a, complement(amount)), product(b, amount))


@rule("MIX_RGB")
def _legacy_mix(tree: Evaluator, node: Node, output: str) -> Value:
    inputs = tree.values(node, "Color1", "Color2", "Fac")
    return _clamped(_blend(node.data.blend_type, *inputs), node.data.use_clamp)


@rule("MAP_RANGE")
def _map_range(tree: Evaluator, node: Node, output: str) -> Value:
    names = ["From Min", "From Max", "To Min", "To Max", "Steps"]
    if output == "Vector":
        names = [f"{name.replace(' ', '_')}_FLOAT3" for name in names]
    formula = formulas.map_range(node.data.interpolation_type, node.data.clamp)
    return apply(formula, *tree.values(node, "Vector" if output == "Vector" else "Value", *names))


@rule("CLAMP")
def _clamp(tree: Evaluator, node: Node, output: str) -> Value:
    x, low, high = tree.values(node, "Value", "Min", "Max")
    if node.data.clamp_type == "RANGE":
        low, high = apply(np.minimum, low, high), apply(np.maximum, low, high)
    return apply(np.clip, x, low, high)


@rule("MAPPING")
def _mapping(tree: Evaluator, node: Node, output: str) -> Value:
    inputs = tree.values(node, "Vector", "Location", "Rotation", "Scale")
    return apply(formulas.MAPPINGS[node.data.vector_type], *inputs)


@rule("SEPXYZ", "SEPARATE_COLOR")
def _separate(tree: Evaluator, node: Node, output: str) -> Value:
    value, mode = tree.value(node, node.data.inputs[0].identifier), getattr(node.data, "mode", "")
    if mode == "HSL":
        raise Unsupported(mode)
    index = [socket.identifier for socket in node.data.outputs].index(output)
    return channel(apply(formulas.to_hsv, value) if mode == "HSV" else value, index)


@rule("COMBXYZ", "COMBINE_COLOR")
def _combine(tree: Evaluator, node: Node, output: str) -> Value:
    mode = getattr(node.data, "mode", "")
    if mode == "HSL":
        raise Unsupported(mode)
    inputs = tree.values(node, *(socket.identifier for socket in node.data.inputs))
    return apply(formulas.from_hsv if mode == "HSV" else joined, *inputs)


# Colours.


@rule("RGBTOBW")
def _grey(tree: Evaluator, node: Node, output: str) -> Value:
    return apply(luminance, tree.value(node, "Color"))


@rule("INVERT")
def _invert(tree: Evaluator, node: Node, output: str) -> Value:
    color, amount = tree.values(node, "Color", "Fac")
    return mix(color, complement(color), amount)


@rule("GAMMA")
def _gamma(tree: Evaluator, node: Node, output: str) -> Value:
    return apply(lambda x, g: np.where(x > 0, x**g, x), *tree.values(node, "Color", "Gamma"))


@rule("BRIGHTCONTRAST")
def _brightness(tree: Evaluator, node: Node, output: str) -> Value:
    inputs = tree.values(node, "Color", "Bright", "Contrast")
    return apply(lambda x, add, gain: np.maximum((1 + gain) * x + add - gain / 2, 0), *inputs)


@rule("HUE_SAT")
def _hue_saturation(tree: Evaluator, node: Node, output: str) -> Value:
    color, *changes, amount = tree.values(node, "Color", "Hue", "Saturation", "Value", "Fac")
    return mix(color, apply(formulas.shift_hsv, color, *changes), amount)


@rule("BLACKBODY")
def _black_body(tree: Evaluator, node: Node, output: str) -> Value:
    return apply(formulas.black_body, tree.value(node, "Temperature"))


@rule("VALTORGB")
def _color_ramp(tree: Evaluator, node: Node, output: str) -> Value:
    ramp = node.data.color_ramp
    table = np.array([ramp.evaluate(x) for x in np.linspace(0, 1, TABLE_SIZE)])
    is_grey = np.allclose(table[:, :3], table[:, :1])
    table = table[:, 3:] if output == "Alpha" else table[:, : 1 if is_grey else 3]
    return apply(lambda x: formulas.look_up(table, x), tree.value(node, "Fac"))


@rule("CURVE_RGB", "CURVE_FLOAT")
def _curves(tree: Evaluator, node: Node, output: str) -> Value:
    mapping = node.data.mapping
    mapping.initialize()
    curves, steps = list(mapping.curves), list(np.linspace(0, 1, TABLE_SIZE))
    if output == "Color":  # The last curve is for all channels, and comes first.
        common = curves.pop()
        steps = [mapping.evaluate(common, x) for x in steps]
    table = np.array([[mapping.evaluate(curve, x) for curve in curves] for x in steps])
    value, amount = tree.values(node, output, node.data.inputs[0].identifier)
    return mix(value, apply(lambda x: formulas.look_up(table, x), value), amount)
