"""Binds materials, and fits each to the primvars of the prim that it is on."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pxr import Sdf, UsdShade

from ..interface import Link
from ..shading import values as v
from ..shading.graph import Node, Port, to_working_space
from ..surfaces import CLAY, PAINTED
from .layers import MATERIALX_ATTRIBUTE
from .primvars import Primvar, Primvars
from .stage import Moment

# What follows the category in a shader's id: the types that it is for, and a version.
ID_SUFFIX = re.compile(
    r"(_(float\d?|color[34]|vector[234]?|normal|point|int(eger)?|boolean|string|filename|matrix\d*"
    r"|surfaceshader|displacementshader|\d+)([A-Z]{1,2}\d?)?)+$"
)
CONTEXTS = ("mtlx", "")  # MaterialX says more than the preview does, so it comes first.
VERTEX_COLOR = {"type": "vertex_color"}


class ShaderNode:
    def __init__(self, moment: Moment, prim: Any) -> None:
        self._moment, self._shader = moment, UsdShade.ConnectableAPI(prim)
        identifier = str(moment.get(prim, "info:id", "")).removeprefix("ND_")
        types = re.findall(
            r"(?:color|vector|float)\d?|normal$|point$", identifier.partition("_")[2]
        )
        last = types[-1] if types else ""
        self.key: Hashable = prim.GetPath()
        self.category = ID_SUFFIX.sub("", identifier) or prim.GetName()
        self.type: str = "vector3" if last in ("normal", "point", "vector") else last
        if re.fullmatch(r"float\d", last):
            self.type = f"vector{last[-1]}"

    def input(self, name: str) -> Any:
        return _value_of(self._moment, self._shader.GetInput(name))


def _value_of(moment: Moment, port: Any) -> Any:
    producers = port.GetValueProducingAttributes() if port else []
    if not producers:
        return None
    attribute = producers[0]
    if attribute.GetNamespace() == "outputs":
        return Port(ShaderNode(moment, attribute.GetPrim()), attribute.GetBaseName())
    value = attribute.Get(moment.time)
    if isinstance(value, Sdf.AssetPath):
        return moment.filename(attribute)
    if value is None or isinstance(value, str):
        return value
    numbers = np.array(value, np.float64).reshape(-1)
    space = attribute.GetColorSpace()
    return to_working_space(numbers, space) if space and len(numbers) >= 3 else numbers


class Overridden:
    """The shader of a MaterialX document, with the inputs that USD sets on its material."""

    def __init__(self, moment: Moment, material: Any, node: Node) -> None:
        self._moment, self._material, self._node = moment, material, node
        self.key, self.category, self.type = node.key, node.category, node.type

    def input(self, name: str) -> Any:
        value = _value_of(self._moment, self._material.GetInput(name))
        return self._node.input(name) if value is None else value


def _shaders_of(moment: Moment, prim: Any) -> tuple[Node | None, Node | None]:
    """Its surface and its displacement."""
    from ..shading.shaders import SHADERS

    material = UsdShade.Material(prim)
    location, name = moment.get(prim, MATERIALX_ATTRIBUTE, ("", ""))
    if location in moment.layers.documents:
        surface, displacement = moment.layers.documents[location].materials[name]
        return surface and Overridden(moment, material, surface), displacement

    def shader(output: Any) -> Node | None:
        port = _value_of(moment, output)
        return port.node if isinstance(port, Port) else None

    for context in CONTEXTS:
        surface = shader(material.GetSurfaceOutput(context))
        if surface and surface.category in SHADERS:
            return surface, shader(material.GetDisplacementOutput(context))
    return next(filter(None, map(shader, material.GetSurfaceOutputs())), None), None


@dataclass
class Look:
    """A material, and what a shape must carry for it."""

    material: Link
    uv_sets: list[str]
    displacement: dict[str, Any]
    colors: Primvar | None = None
    alphas: Primvar | None = None


@dataclass
class Paint:
    """How a shape can carry the primvars that vary on it."""

    has_alphas: bool = False
    # A texture for a primvar that its vertices cannot hold, or None where they can.
    texture_for: Callable[[Primvar], dict[str, Any] | None] = lambda _: None
    slots: dict[str, Primvar] = field(default_factory=dict)


class Materials:
    def __init__(self, moment: Moment) -> None:
        self._moment = moment
        self._wanted: dict[str, list[str]] = {}  # The primvars that each material reads.
        self._looks: dict[str, Look] = {}

    def bound_to(self, prims: list[Any]) -> list[Any]:
        """Each one's material prim, or None."""
        found, _ = UsdShade.MaterialBindingAPI.ComputeBoundMaterials(prims, "full")
        if not all(found):
            previews, _ = UsdShade.MaterialBindingAPI.ComputeBoundMaterials(prims, "preview")
            found = [full or preview for full, preview in zip(found, previews, strict=True)]
        return [material.GetPrim() if material else None for material in found]

    def look(self, material: Any, prim: Any, primvars: Primvars, paint: Paint) -> Look:
        """`material` is a prim, or None for one that shows its display colour."""
        path = material.GetPath().pathString if material else ""
        if path not in self._wanted:
            self._wanted[path] = []
            self._make(material, self._wanted[path].append)
        paint.slots = {}
        values, key = {}, path
        for name in dict.fromkeys(self._wanted[path]):
            if primvar := primvars.get(name):
                values[name], label = self._carry(prim, name, primvar, paint)
                key += f" {name}={label}"
        if key not in self._looks:
            parameters, uv_sets, displacement = self._make(material, values.get)
            name = material.GetName() if material else "display_color" if values else "default"
            link = self._moment.out.add("materials", key or "default", parameters, name)
            self._looks[key] = Look(link, uv_sets, displacement)
        known = self._looks[key]
        return Look(known.material, known.uv_sets, known.displacement, **paint.slots)

    def _carry(self, prim: Any, name: str, primvar: Primvar, paint: Paint) -> tuple[v.Value, str]:
        """The primvar as a material sees it, and what tells that from other ways to see it."""
        values = primvar.values[:, :4]
        width = values.shape[1]
        if primvar.interpolation != "constant" and (values != values[0]).any():
            slots = {"colors": values[:, :3]} if width >= 3 else {}
            slots |= {"alphas": values[:, -1:]} if width != 3 and paint.has_alphas else {}
            slots = slots or {"colors": values[:, [0, 0, 0]]}
            if width >= 3 and (texture := paint.texture_for(primvar)):
                return v.source(texture, "rgb"), prim.GetPath().pathString
            if not slots.keys() & paint.slots.keys():
                paint.slots |= {slot: Primvar(slots[slot], primvar.interpolation) for slot in slots}
                channels = "rgb" * ("colors" in slots) + "a" * ("alphas" in slots)
                return v.source(VERTEX_COLOR, channels), channels
            self._moment.warn(
                prim, f"only one colour and one number can vary, so '{name}' does not"
            )
            values = values.mean(axis=0, keepdims=True)
        return v.constant(*values[0]), str(values[0].tolist())

    def _make(
        self, material: Any, primvar: Any
    ) -> tuple[dict[str, Any], list[str], dict[str, Any]]:
        moment = self._moment
        if not material:
            color, opacity = primvar("displayColor"), primvar("displayOpacity")
            plain = (
                CLAY
                if color is None
                else PAINTED | {"color": v.to_parameter(v.pick(color, [0, 1, 2]))}
            )
            alpha = None if opacity is None else v.to_parameter(v.pick(opacity, [0]))
            return plain | {"alpha": alpha}, [], {}
        from ..shading.patterns import Shading
        from ..shading.shaders import displacement_of, material_of

        shading = Shading(material.GetName(), moment.files, primvar)
        surface, displacement = _shaders_of(moment, material)
        parameters = material_of(shading, surface, moment.metres)
        if parameters is CLAY:
            return self._make(None, primvar)
        return parameters, shading.uv_sets, displacement_of(shading, displacement)
