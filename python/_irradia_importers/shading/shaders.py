"""Surface shaders, as parameters of the principled material."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..surfaces import CLAY
from . import values as v
from .graph import Node, Port
from .patterns import Inputs, Shading
from .values import Value

SMOOTH = 0.3  # The most roughness at which a see-through preview surface counts as glass.


class Surface:
    """A material that is being filled in from a shader's inputs."""

    def __init__(self, inputs: Inputs, unit: float) -> None:
        self.inputs, self.unit = inputs, unit
        self.parameters: dict[str, Any] = {"type": "principled"}

    def put(self, name: str, value: Value | None, width: int = 1) -> None:
        if value is not None:
            self.parameters[name] = v.to_parameter(v.pick(value, list(range(width))))

    def take(
        self, name: str, source: str, default: Any = None, width: int = 1, by: float = 1
    ) -> None:
        value = self.inputs.optional(source)
        if value is None and default is not None:
            value = v.constant(default)
        self.put(name, None if value is None else v.multiply(value, v.constant(by)), width)

    def take_normal(self, name: str, source: str) -> None:
        """The input runs from -1 to 1, and a map from 0 to 1."""
        normal = self.inputs.optional(source)
        if normal is None or isinstance(normal, np.ndarray):
            return
        port = self.inputs.raw(source)
        is_plain_image = port.node.category in ("UsdUVTexture", "image", "tiledimage")
        is_encoded = (
            is_plain_image and not Inputs(self.inputs.shading, port.node).constant("bias", 0).any()
        )
        self.put(
            name,
            normal if is_encoded else v.multiply(v.add(normal, v.constant(1)), v.constant(0.5)),
            3,
        )


def _is(value: Value, number: float) -> bool:
    return isinstance(value, np.ndarray) and bool((value == number).all())


def _preview_surface(surface: Surface) -> None:
    inputs, take = surface.inputs, surface.take
    take("color", "diffuseColor", 0.18, 3)
    take("emission", "emissiveColor", width=3)
    take("roughness", "roughness", 0.5)
    take("ior", "ior")
    take("coat", "clearcoat")
    take("coat_roughness", "clearcoatRoughness", 0.01)
    take("coat_ior", "ior")
    surface.take_normal("normal", "normal")
    if inputs.number("useSpecularWorkflow", 0):
        head_on = 0.04  # At an index of 1.5.
        surface.parameters["ior"] = 1.5
        take("specular_color", "specularColor", 0, 3, by=1 / head_on)
    else:
        take("metallic", "metallic")

    opacity, threshold = inputs.value("opacity", 1), inputs.number("opacityThreshold", 0)
    if _is(opacity, 1):
        return
    roughness = inputs.value("roughness", 0.5)
    is_presence = inputs.text("opacityMode") == "presence" or inputs.number("opacityMode", 0)
    is_glass = isinstance(opacity, np.ndarray) and v.typical(roughness)[0] <= SMOOTH
    if threshold > 0 or is_presence or not is_glass:
        surface.put("alpha", opacity)
        surface.parameters["alpha_cutoff"] = threshold if threshold > 0 else None
    else:  # USD keeps the reflection whole.
        solid = surface.parameters
        glass = {
            "type": "glass",
            "thin": True,
            "ior": solid.get("ior"),
            "normal": solid.get("normal"),
        }
        surface.parameters = {"type": "mix", "a": glass, "b": solid}
        surface.put("amount", opacity)


def _gltf(surface: Surface) -> None:
    inputs, take = surface.inputs, surface.take
    take("color", "base_color", 1, 3)
    for name in ("metallic", "roughness"):
        take(name, name, 1)
    for name in ("transmission", "specular", "ior", "iridescence", "iridescence_ior"):
        take(name, name)
    for name in ("specular_color", "sheen_color"):
        take(name, name, width=3)
    take("iridescence_thickness", "iridescence_thickness", 100)
    take("sheen_roughness", "sheen_roughness", 0)
    take("coat", "clearcoat")
    take("coat_roughness", "clearcoat_roughness")
    take("anisotropy", "anisotropy_strength")
    take("anisotropy_rotation", "anisotropy_rotation", by=np.degrees(1))
    take("emission", "emissive", width=3)
    surface.take_normal("normal", "normal")
    surface.take_normal("coat_normal", "clearcoat_normal")
    mode, dispersion = inputs.number("alpha_mode", 0), inputs.number("dispersion", 0)
    if mode > 0:
        take("alpha", "alpha")
    distance = inputs.number("attenuation_distance", 0) * surface.unit
    surface.parameters |= {
        "emission_strength": inputs.number("emissive_strength", 1),
        "emission_under_coat": True,
        "alpha_cutoff": inputs.number("alpha_cutoff", 0.5) if mode == 1 else None,
        "thin": _is(inputs.value("thickness", 0), 0),
        "absorption_color": inputs.constant("attenuation_color", 1) if distance > 0 else None,
        "absorption_distance": distance if distance > 0 else None,
        "abbe": 20 / dispersion if dispersion > 0 else None,
    }


# OpenPBR's inputs that may vary, which the principled material takes by the same names, each with
# standard_surface's name for it and its default there.
LAYERS: dict[str, tuple[str, float]] = {
    "base_weight": ("base", 1),
    "base_color": ("base_color", 0.8),
    "base_diffuse_roughness": ("diffuse_roughness", 0),
    "base_metalness": ("metalness", 0),
    "specular_weight": ("specular", 1),
    "specular_color": ("specular_color", 1),
    "specular_roughness": ("specular_roughness", 0.2),
    "specular_ior": ("specular_IOR", 1.5),
    "specular_roughness_anisotropy": ("specular_anisotropy", 0),
    "transmission_weight": ("transmission", 0),
    "transmission_color": ("transmission_color", 1),
    "subsurface_weight": ("subsurface", 0),
    "subsurface_color": ("subsurface_color", 1),
    "subsurface_radius_scale": ("subsurface_radius", 1),
    "fuzz_weight": ("sheen", 0),
    "fuzz_color": ("sheen_color", 1),
    "fuzz_roughness": ("sheen_roughness", 0.3),
    "coat_weight": ("coat", 0),
    "coat_color": ("coat_color", 1),
    "coat_roughness": ("coat_roughness", 0.1),
    "coat_roughness_anisotropy": ("coat_anisotropy", 0),
    "coat_ior": ("coat_IOR", 1.5),
    "coat_darkening": ("coat_affect_color", 0),
    "thin_film_ior": ("thin_film_IOR", 1.5),
    "emission_luminance": ("emission", 0),
    "emission_color": ("emission_color", 1),
}


def _width_of(name: str) -> int:
    return 3 if name.endswith(("_color", "_radius_scale")) else 1


def _take_interior(surface: Surface, anisotropy: str) -> None:
    inputs = surface.inputs
    depth = inputs.number("transmission_depth", 0) * surface.unit
    surface.parameters["subsurface_scatter_anisotropy"] = inputs.number(anisotropy, 0)
    if depth > 0:
        surface.parameters |= {
            "transmission_depth": depth,
            "transmission_color": inputs.constant("transmission_color", 1),
            "transmission_scatter": inputs.constant("transmission_scatter", 0),
            "transmission_scatter_anisotropy": inputs.number("transmission_scatter_anisotropy", 0),
        }


def _open_pbr(surface: Surface) -> None:
    inputs, take = surface.inputs, surface.take
    for name in (*LAYERS, "thin_film_weight", "thin_film_thickness", "geometry_opacity"):
        take(name, name, 1 if name == "base_weight" else None, _width_of(name))
    take("subsurface_radius", "subsurface_radius", 1, by=surface.unit)
    _take_interior(surface, "subsurface_scatter_anisotropy")
    surface.take_normal("normal", "geometry_normal")
    surface.take_normal("coat_normal", "geometry_coat_normal")
    surface.parameters |= {
        "transmission_dispersion_scale": inputs.number("transmission_dispersion_scale", 0),
        "transmission_dispersion_abbe_number": inputs.number(
            "transmission_dispersion_abbe_number", 20
        ),
        "geometry_thin_walled": bool(inputs.number("geometry_thin_walled", 0)),
    }


def _standard_surface(surface: Surface) -> None:
    inputs, take = surface.inputs, surface.take
    for name, (source, default) in LAYERS.items():
        take(name, source, default, _width_of(name))
    # Its `specular` leaves a metal alone, where OpenPBR's weight would dim that too.
    metalness = inputs.value("metalness", 0)
    surface.put("specular_weight", v.mix(inputs.value("specular", 1), v.constant(1), metalness))
    take("subsurface_radius", "subsurface_scale", 1, by=surface.unit)
    take("anisotropy_rotation", "specular_rotation", by=360)
    take("geometry_opacity", "opacity")
    if not _is(inputs.value("thin_film_thickness", 0), 0):
        surface.parameters["thin_film_weight"] = 1
        take("thin_film_thickness", "thin_film_thickness", by=1e-3)
    _take_interior(surface, "subsurface_anisotropy")
    surface.take_normal("normal", "normal")
    surface.take_normal("coat_normal", "coat_normal")
    abbe = inputs.number("transmission_dispersion", 0)
    surface.parameters |= {
        "transmission_dispersion_scale": 1 if abbe > 0 else None,
        "transmission_dispersion_abbe_number": abbe if abbe > 0 else None,
        "geometry_thin_walled": bool(inputs.number("thin_walled", 0)),
    }


def _unlit(surface: Surface) -> None:
    inputs = surface.inputs
    surface.parameters["unlit"] = True
    surface.put(
        "color", v.multiply(inputs.value("emission_color", 1), inputs.value("emission", 1)), 3
    )
    surface.take("alpha", "opacity")


def _mix(surface: Surface) -> None:
    def side(name: str) -> dict[str, Any]:
        port = surface.inputs.raw(name)
        node = port.node if isinstance(port, Port) else None
        return material_of(surface.inputs.shading, node, surface.unit)

    surface.parameters = {"type": "mix", "a": side("bg"), "b": side("fg")}
    surface.take("amount", "mix", 0)


SHADERS: dict[str, Callable[[Surface], None]] = {
    "UsdPreviewSurface": _preview_surface,
    "gltf_pbr": _gltf,
    "open_pbr_surface": _open_pbr,
    "standard_surface": _standard_surface,
    "surface_unlit": _unlit,
    "mix": _mix,
}


def material_of(shading: Shading, shader: Node | None, unit: float) -> dict[str, Any]:
    """`unit` is the length that 1 stands for in the shader's inputs."""
    if not shader or shader.category not in SHADERS:
        what = (
            f"the shader '{shader.category}' is not supported"
            if shader
            else "it has no surface shader"
        )
        shading.warn(f"{what}, so it is plain; export it with a UsdPreviewSurface or OpenPBR")
        return CLAY
    surface = Surface(Inputs(shading, shader), unit)
    SHADERS[shader.category](surface)
    return surface.parameters


def displacement_of(shading: Shading, shader: Node | None) -> dict[str, Any]:
    """A mesh's parameters, for a shader that has a height map."""
    if not shader:
        return {}
    inputs = Inputs(shading, shader)
    height = inputs.value("displacement", 0)
    if isinstance(height, np.ndarray):
        return {}
    if v.width(height) > 1 and shader.category == "displacement":
        shading.warn("vector displacement is left out")
        return {}
    scale = inputs.number("scale", 1)
    return {"displacement": v.to_parameter(v.pick(height, [0])), "displacement_height": scale}
