"""USD's simple solids, its points and its volumes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..files import split
from .materials import Look
from .primvars import Primvars, finite
from .stage import Matrix, Moment

SEGMENTS = 128
SMOKE_ALBEDO = 0.65  # As for a VDB file by itself.
THINNEST = 0.002  # Of their extent: the width of points and curves that have none.

Y_TO_Z: Matrix = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])

# Each takes the y of Irradia's shapes to that axis.
AXES: dict[str, Matrix] = {
    "X": np.eye(4)[[1, 2, 0, 3]],
    "Y": np.eye(4),
    "Z": np.eye(4)[[2, 0, 1, 3]],
}


def _lathe(strips: list[NDArray[Any]]) -> dict[str, Any]:
    """Turns outlines about y. A row has a radius, a height, and the same two of a normal."""
    outline = np.concatenate(strips)
    angles = np.linspace(0, 2 * np.pi, SEGMENTS + 1)
    around = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], axis=1)

    def sweep(columns: NDArray[Any]) -> NDArray[Any]:
        rings: NDArray[Any] = columns[:, None, :1] * around + columns[:, None, 1:] * [0, 1, 0]
        return rings.reshape(-1, 3)

    rows = np.delete(np.arange(len(outline)), np.cumsum([len(strip) for strip in strips]) - 1)
    first = (rows[:, None] * len(angles) + np.arange(SEGMENTS)).reshape(-1, 1)
    quad = np.array([0, 1, len(angles) + 1, 0, len(angles) + 1, len(angles)])
    heights = (outline[:, 1] - outline[0, 1]) / (np.ptp(outline[:, 1]) or 1)
    return {
        "type": "mesh",
        "positions": sweep(outline[:, :2]),
        "normals": sweep(outline[:, 2:]),
        "uvs": np.stack(np.meshgrid(angles / angles[-1], heights), axis=2),
        "indices": first + quad,
    }


def _frustum(bottom: float, top: float, height: float) -> dict[str, Any]:
    y, normal = height / 2, np.array([height, bottom - top]) / (np.hypot(height, bottom - top) or 1)
    strips = [
        [[0, -y, 0, -1], [bottom, -y, 0, -1]],
        [[bottom, -y, *normal], [top, y, *normal]],
        [[top, y, 0, 1], [0, y, 0, 1]],
    ]
    return _lathe([np.array(strip) for strip in strips[: 3 if top > 0 else 2]])


def _capsule(bottom: float, top: float, height: float) -> dict[str, Any]:
    waist = np.arcsin(np.clip((bottom - top) / (height or 1), -1, 1))
    ends = []
    for radius, y, span in (
        (bottom, -height / 2, (-np.pi / 2, waist)),
        (top, height / 2, (waist, np.pi / 2)),
    ):
        latitudes = np.linspace(span[0], span[1], SEGMENTS // 4 + 1)
        cos, sin = np.cos(latitudes), np.sin(latitudes)
        ends.append(np.stack([radius * cos, y + radius * sin, cos, sin], axis=1))
    return _lathe([np.concatenate(ends)])


def solid(moment: Moment, prim: Any) -> tuple[dict[str, Any], Matrix] | None:
    """The shape, and what turns it to the prim's axis. None for a prim of another type."""
    kind = prim.GetTypeName().removesuffix("_1")

    def size(name: str, other: str = "") -> float:
        return abs(float(moment.get(prim, name, moment.get(prim, other, 0) if other else 0)))

    if kind == "Sphere":
        return {"type": "sphere", "radius": size("radius")}, np.eye(4)
    if kind == "Cube":
        return {"type": "box", "size": size("size")}, np.eye(4)
    if kind not in ("Plane", "Cylinder", "Cone", "Capsule"):
        return None
    axis = moment.get(prim, "axis")
    if kind == "Plane":
        sides = [size("width"), size("length")][:: -1 if axis == "Z" else 1]
        return {"type": "quad", "size": sides[::-1] if axis == "X" else sides}, AXES[axis]
    bottom, top = size("radiusBottom", "radius"), size("radiusTop", "radius")
    make = _capsule if kind == "Capsule" else _frustum
    return make(bottom, 0 if kind == "Cone" else top, size("height")), AXES[axis]


def least_radius(points: NDArray[Any]) -> float:
    return THINNEST / 2 * float(np.linalg.norm(np.ptp(points, axis=0))) or 0.5


def spheres(points: NDArray[Any], primvars: Primvars, look: Look) -> dict[str, Any] | None:
    widths = primvars.built_in("widths")
    radii = np.resize(widths.values / 2 if widths else least_radius(points), len(points))
    is_shown = (
        (radii >= np.finfo(np.float32).tiny) & np.isfinite(radii) & np.isfinite(points).all(axis=1)
    )
    if not is_shown.any():
        return None
    return {
        "type": "spheres",
        "centers": points[is_shown],
        "radii": radii[is_shown],
        "colors": look.colors and finite(look.colors.values[is_shown]),
        "material": look.material,
    }


def volume(moment: Moment, prim: Any) -> tuple[dict[str, Any], Any] | None:
    """A `file` shape, and the field prim whose transform places it."""
    fields: dict[str, tuple[str, str, Any]] = {}
    for link in prim.GetAuthoredPropertiesInNamespace("field"):
        name, targets = (
            link.GetBaseName(),
            prim.GetRelationship(link.GetName()).GetForwardedTargets(),
        )
        field = moment.stage.GetPrimAtPath(targets[0]) if targets else None
        file = moment.filename(field.GetAttribute("filePath")) if field else None
        if not file:
            continue
        path = moment.files.find(file.name, file.beside)
        if not path:
            moment.files.require(file.name, file.beside)
        if path and len(split(path)) == 1 and path.lower().endswith((".vdb", ".nvdb")):
            fields[name.lower()] = (path, moment.get(field, "fieldName") or name, field)
        else:
            moment.warn(prim, f"'{file.name}' is left out; it must be a VDB file beside this one")
    if not fields:
        return None
    path, grid, field = fields.get("density") or next(iter(fields.values()))
    medium = {
        "type": "grid",
        "path": path,
        "follow_file": True,
        "density_grid": grid,
        "density": "auto",
        "scattering": SMOKE_ALBEDO,
        "absorption": 1 - SMOKE_ALBEDO,
    }
    if heat := fields.get("temperature"):
        other = heat[0] if heat[0] != path else None
        medium |= {
            "temperature_grid": heat[1],
            "temperature_path": other,
            "emission_strength": "auto",
        }
    return {"type": "file", "path": path, "material": {"type": "volume", "medium": medium}}, field
