"""Irradia's passes as Blender's."""

from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

import irradia

from .writer import LiveWriter

FARTHEST = 1e10  # Blender's depth where nothing is hit.
HAS_LONG_NAMES = bpy.app.version >= (5, 0)


class Pass(NamedTuple):
    switch: str  # Of a view layer.
    name: str
    channels: str
    socket: str
    source: str  # Irradia's name.


PASSES = [
    Pass("use_pass_z", "Depth", "Z", "VALUE", "depth"),
    Pass("use_pass_position", "Position", "XYZ", "VECTOR", "position"),
    Pass("use_pass_normal", "Normal", "XYZ", "VECTOR", "normal"),
    Pass("use_pass_uv", "UV", "UVA", "VECTOR", "uv"),
    Pass(
        "use_pass_diffuse_color",
        "Diffuse Color" if HAS_LONG_NAMES else "DiffCol",
        "RGB",
        "COLOR",
        "albedo",
    ),
    Pass(
        "use_pass_object_index",
        "Object Index" if HAS_LONG_NAMES else "IndexOB",
        "X",
        "VALUE",
        "object",
    ),
    Pass(
        "use_pass_material_index",
        "Material Index" if HAS_LONG_NAMES else "IndexMA",
        "X",
        "VALUE",
        "material",
    ),
]


def wanted(view_layer: Any) -> list[Pass]:
    return [one for one in PASSES if getattr(view_layer, one.switch)]


def pixels_of(one: Pass, frame: irradia.Frame, writer: LiveWriter) -> NDArray[Any]:
    """With row 0 at the top."""
    pixels: NDArray[Any] = getattr(frame, one.source)
    if one.source == "depth":
        return np.where(pixels > 0, pixels, FARTHEST)
    if one.source == "uv":
        return np.dstack([pixels, pixels.any(axis=-1)])
    if one.source in ("object", "material"):
        section = f"{one.source}s"
        owners = getattr(bpy.data, section)
        names = [writer.names.get(name, "") for name in frame.info["names"][section]]
        indices = [getattr(owners.get(name), "pass_index", 0) for name in names]
        return np.array([0, *indices])[pixels]  # type: ignore[no-any-return]
    return pixels
