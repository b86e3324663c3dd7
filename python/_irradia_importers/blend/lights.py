"""Lights, at the strengths that Cycles gives them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .graph import output_node
from .images import Images
from .nodes import Evaluator
from .surfaces import ZERO, surface
from .textures import plain
from .values import Array, constant, typical

DISK_SIDES = 32
LEAST_SUN = 0.01  # In degrees.


@dataclass(frozen=True)
class Light:
    section: str  # An area light is one of the objects.
    parameters: dict[str, Any]


def _strength(data: Any, tree: Evaluator) -> Array:
    color = constant(data.color) * data.energy * 2 ** getattr(data, "exposure", 0)
    if getattr(data, "use_temperature", False):
        color = color * constant(data.temperature_color)
    if output := output_node(data):
        radiance = surface(tree, output, "Surface").get("emission", ZERO)
        if not isinstance(radiance, np.ndarray):
            tree.warn("its textures are replaced by one color")
        color = color * typical(radiance)
    if (color < 0).any():
        tree.warn("negative light is left out")
    return color.clip(min=0)  # type: ignore[no-any-return]


def convert_light(owner: Any, matrix: Array, images: Images) -> Light | None:
    """None for one that gives no light."""
    data = owner.data
    tree = Evaluator(f"light '{owner.name}'", images)
    strength = _strength(data, tree)
    is_portal = getattr(getattr(data, "cycles", None), "is_portal", False)
    if not strength.any() or (is_portal and data.type == "AREA") or not matrix[:3, 2].any():
        return None
    if not data.use_shadow:
        tree.warn("it casts shadows, as all lights do")
    is_normalized = getattr(data, "normalize", True)
    if data.type == "AREA":
        return _area(owner, matrix, strength, is_normalized, tree)
    position, ahead = matrix[:3, 3], -matrix[:3, 2] / np.linalg.norm(matrix[:3, 2])
    peak = float(strength.max())
    light = {"color": plain(strength / peak), "from": position.tolist()}
    if data.type != "POINT":
        light["at"] = (position + ahead).tolist()
    if data.type == "SUN":
        size = min(math.degrees(data.angle), 180)
        disk = {"type": "sun", "size": size} if size >= LEAST_SUN else {"type": "directional"}
        area = 1 if is_normalized or data.angle == 0 else math.pi * math.sin(data.angle / 2) ** 2
        return Light("lights", disk | light | {"irradiance": peak * area})
    radius = data.shadow_soft_size
    area = 1 if is_normalized else 4 * math.pi * radius**2 or 4
    light |= {"type": "point", "intensity": peak * area / (4 * math.pi), "radius": radius}
    if data.type == "SPOT":
        edge = math.cos(data.spot_size / 2)
        inner = math.degrees(math.acos(min(edge + (1 - edge) * data.spot_blend, 1)))
        angle = math.degrees(data.spot_size / 2)
        light |= {"type": "spot", "angle": angle, "inner_angle": min(inner, angle)}
    return Light("lights", light)


def _area(
    owner: Any, matrix: Array, strength: Array, is_normalized: bool, tree: Evaluator
) -> Light | None:
    """A glowing sheet that blocks no light, and that the camera sees only if it is told to."""
    data = owner.data
    size = [data.size, data.size_y if data.shape in ("RECTANGLE", "ELLIPSE") else data.size]
    is_round = data.shape in ("DISK", "ELLIPSE")
    sides, unit_area = (DISK_SIDES, math.pi / 4) if is_round else (4, 1)
    radius = math.sqrt(2 * unit_area / (sides * math.sin(math.tau / sides)))
    angles = (np.arange(sides) + 0.5) * math.tau / sides
    axes = matrix[:3, :2].T * np.transpose([size])
    normal = np.cross(axes[0], axes[1])
    area = unit_area * float(np.linalg.norm(normal))
    if not area > 0:
        return None
    if data.spread < math.radians(179):
        tree.warn("its Spread is taken to be 180 degrees")
    angles *= -1 if normal @ matrix[:3, 2] > 0 else 1  # So that its front faces along -z.
    outline = radius * np.column_stack([np.cos(angles), np.sin(angles)]) @ axes
    material = {
        "type": "glass",
        "thin": True,
        "ior": 1,
        "nested": False,
        "emission": plain(strength / (math.pi * (area if is_normalized else 1))),
        "sides": "front",
        "hide": not owner.visible_camera,
    }
    fan = np.array([[0, i, i + 1] for i in range(1, sides - 1)], np.uint32)
    shape = {"positions": outline + matrix[:3, 3], "indices": fan, "material": material}
    return Light("objects", {"type": "mesh"} | shape)
