"""A material of Blender's, ready to be written."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .graph import Node, output_node
from .images import Images
from .media import medium
from .nodes import CAMERA_RAY, Evaluator, Owner
from .surfaces import ONE, ZERO, Surface, is_absent, surface
from .textures import Textures, UvSet
from .values import Value, constant, is_constant, product, scaled, total

BOUNCED_RAY = {"Is Diffuse Ray": 1.0, "Ray Depth": 1.0, "Diffuse Depth": 1.0}
DEFAULT = {"type": "principled", "color": 0.8}

# Blender lets a socket leave these ranges, and Irradia does not. The rest are from 0 to 1.
RANGES = {
    "ior": (0.1, 1000),
    "coat_ior": (1, 10),
    "iridescence_ior": (1, 10),
    **dict.fromkeys(["bump", "anisotropy_rotation", "tilt"], (-np.inf, np.inf)),
    **dict.fromkeys(["emission", "specular_color", "subsurface_radius"], (0, np.inf)),
    **dict.fromkeys(["iridescence_thickness", "eta", "k", "absorption"], (0, np.inf)),
}


@dataclass(frozen=True)
class Needs:
    """What a material reads from a shape."""

    uv_sets: tuple[UvSet, ...] = ()
    color_layer: str | None = None


@dataclass(frozen=True)
class Material:
    name: str
    parameters: dict[str, Any]
    needs: Needs = Needs()
    owner: Owner | None = None  # The only object that it suits, if it asks about that.
    displacement: dict[str, Any] | None = None  # Parameters for the meshes that it is on.


def convert_material(data: Any, images: Images, owner: Owner) -> Material:
    if not data:
        return Material("default", DEFAULT)
    tree = Evaluator(f"material '{data.name}'", images, owner)
    output = output_node(data)
    made = _shaded(tree, output) if output else _without_nodes(data)
    textures, displacement = Textures(tree), None
    height = _displacement(tree, output) if output and made["type"] != "volume" else ZERO
    if data.displacement_method != "BUMP" and not is_constant(height, 0):
        displacement = {"displacement": textures.input(height), "displacement_height": 1}
    elif not isinstance(height, np.ndarray):
        own = scaled(made.get("bump", ZERO), made.get("bump_height", 0))
        made |= {"bump": height if is_constant(own, 0) else total(own, height), "bump_height": 1}
    parameters = _resolved(made, textures)
    if output and tree.linked(output, "Volume"):
        parameters["medium"] = medium(tree, output, "Volume").parameters()
    needs = Needs(tuple(textures.uv_sets), textures.color_layer)
    only_owner = owner if tree.asks_about_owner else None
    return Material(data.name, parameters, needs, only_owner, displacement)


def _without_nodes(data: Any) -> Surface:
    settings = {"color": data.diffuse_color, "metallic": data.metallic, "roughness": data.roughness}
    return {"type": "principled"} | {name: constant(value) for name, value in settings.items()}


def _shaded(tree: Evaluator, output: Node) -> Surface:
    if not tree.linked(output, "Surface") and tree.linked(output, "Volume"):
        return {"type": "volume"}
    made = surface(tree, output, "Surface")
    if tree.asks_about_ray:
        made = _for_every_ray(tree, output, made)
    return {"type": "volume"} if tree.linked(output, "Volume") and is_absent(made) else made


def _for_every_ray(tree: Evaluator, output: Node, seen: Surface) -> Surface:
    """Knows the usual tricks with Light Path and Backfacing by what they come to."""

    def as_seen_by(ray: dict[str, float]) -> Surface:
        tree.see_as(ray)
        return surface(tree, output, "Surface")

    def glows(made: Surface) -> bool:
        return not is_constant(made.get("emission", ZERO), 0)

    bounced, back = as_seen_by(BOUNCED_RAY), as_seen_by(CAMERA_RAY | {"Backfacing": 1})
    tree.see_as(CAMERA_RAY)
    if is_absent(seen) and not is_absent(bounced):
        return bounced | {"hide": True}
    if seen["type"] == "emissive" and not glows(bounced):
        alpha = seen.get("alpha", ONE)
        return {"type": "principled", "unlit": True, "color": seen["emission"], "alpha": alpha}
    if glows(seen) != glows(back):
        return seen | {"sides": "front"} if glows(seen) else back | {"sides": "back"}
    if is_absent(back):
        return seen | {"hide_back": True}
    tree.warn(
        "its Light Path and Backfacing are those of a camera's ray at the front, for all rays"
    )
    return seen


def _displacement(tree: Evaluator, output: Node) -> Value:
    node = tree.linked(output, "Displacement")
    if not node:
        return ZERO
    if node.data.type != "DISPLACEMENT":
        tree.warn_of(node, "is ignored; lead a height through a Displacement node")
        return ZERO
    height, middle, scale = tree.values(node, "Height", "Midlevel", "Scale")
    return product(total(height, scaled(middle, -1)), scale)


def _resolved(made: Surface, textures: Textures) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    for name, value in made.items():
        if isinstance(value, dict):
            parameters[name] = _resolved(value, textures)
        elif value is None or isinstance(value, str | int | float):
            parameters[name] = value
        else:
            parameters[name] = _within_range(name, textures.input(value))
    return parameters


def _within_range(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return value
    if name in ("normal", "coat_normal"):  # It has turned out to be flat.
        return None
    return np.clip(value, *RANGES.get(name, (0, 1))).tolist()
