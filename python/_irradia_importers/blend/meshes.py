"""Evaluated meshes, as one mesh of triangles for each material."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .materials import Needs
from .textures import Projection, UvSet
from .values import Array, Coordinates

Shape = dict[str, Any]
Warn = Callable[[str], None]

# Of each type of attribute: the field that holds it, and its width.
FIELDS = {
    "FLOAT": ("value", 1),
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}
DEFAULT_UVS = Coordinates("uv")


def read(collection: Any, field: str, width: int = 1, dtype: Any = np.float32) -> Array:
    array = np.empty((len(collection), width) if width > 1 else len(collection), dtype)
    collection.foreach_get(field, array.reshape(-1))
    return array


def read_attribute(attribute: Any) -> Array:
    field, width = FIELDS[attribute.data_type]
    return read(attribute.data, field, width).reshape(-1, width)


def find_attribute(data: Any, name: str) -> Any:
    attribute = data.attributes.get(name)
    return attribute if attribute and attribute.data_type in FIELDS else None


def as_rgba(values: Array) -> Array:
    rgba = np.ones((len(values), 4), np.float32)
    rgba[:, : max(values.shape[1], 3)] = np.pad(values, ((0, 0), (0, values.shape[1] == 2)))
    return rgba


def generated_box(data: Any) -> tuple[Array, Array]:
    """The low corner and size of the box that Generated coordinates span."""
    half = np.array(getattr(data, "texspace_size", (1, 1, 1)))
    return np.array(getattr(data, "texspace_location", (0, 0, 0))) - half, 2 * half


def _share_vertices(vertices: Array, vertex_count: int, values: list[Array]) -> tuple[Array, Array]:
    """Gives corners of one vertex the same number where all their values agree.

    The result is each corner's number, and a corner for each number. Each round settles one set of
    values at every vertex, with no sorting.
    """
    numbers, chosen, count = np.empty(len(vertices), np.int32), [], 0
    left = np.arange(len(vertices), dtype=np.int32)
    for _ in range(3):
        leaders = np.full(vertex_count, -1, np.int32)
        own_vertices = vertices.take(left)
        leaders[own_vertices] = left
        own_leaders = leaders.take(own_vertices)
        differs = np.zeros(len(left), bool)
        for value in values:
            own = value if len(left) == len(vertices) else value.take(left, axis=0)
            for column in (own != value.take(own_leaders, axis=0)).T:
                differs |= column
        is_used = leaders >= 0
        numbers[left] = (np.cumsum(is_used, dtype=np.int32) + (count - 1)).take(own_vertices)
        chosen.append(leaders[is_used])
        count += len(chosen[-1])
        left = left[differs]
    numbers[left] = count + np.arange(len(left))
    return numbers, np.concatenate([*chosen, left])


class Mesh:
    """Holds Blender's mesh, so it must not outlive that."""

    def __init__(self, data: Any, warn: Warn) -> None:
        self._data, self._warn = data, warn
        self._positions = read(data.attributes["position"].data, "vector", 3)
        self._vertices = read(data.attributes[".corner_vert"].data, "value", dtype=np.int32)
        self._triangles = read(data.loop_triangles, "loops", 3, np.int32)
        self._slots = np.zeros(len(self._triangles), np.int32)
        if slots := data.attributes.get("material_index"):
            faces = read(data.loop_triangle_polygons, "value", dtype=np.int32)
            self._slots = read(slots.data, "value", dtype=np.int32).take(faces)
            self._slots.clip(0, max(len(data.materials) - 1, 0), out=self._slots)
        if not np.isfinite(self._positions).all():
            warn("faces with a vertex that is not finite are left out")
            is_good = np.isfinite(self._positions[self._vertices[self._triangles]]).all((1, 2))
            self._triangles, self._slots = self._triangles[is_good], self._slots[is_good]
        self._normals = None
        if data.normals_domain == "POINT":
            self._normals = read(data.vertex_normals, "vector", 3), "POINT"
        elif data.normals_domain == "CORNER":
            self._normals = read(data.corner_normals, "vector", 3), "CORNER"
        self._known: dict[UvSet | str, tuple[Array, str] | None] = {}

    def slots(self) -> list[int]:
        return np.flatnonzero(np.bincount(self._slots)).tolist()

    def part(self, slot: int, needs: Needs) -> Shape:
        columns = {"positions": (self._positions, "POINT"), "normals": self._normals}
        for name, uv_set in zip(("uvs", "uvs2"), needs.uv_sets or [DEFAULT_UVS], strict=False):
            columns[name] = self._once(uv_set, self._uvs)
        if needs.color_layer is not None:
            columns["colors"] = self._once(needs.color_layer, self._colors)
        present = {name: column for name, column in columns.items() if column}

        triangles, corners = self._triangles, slice(None)
        is_mine = self._slots == slot
        if not is_mine.all():
            is_used = np.zeros(len(self._vertices), bool)
            is_used[triangles[is_mine]] = True
            corners = np.flatnonzero(is_used)  # type: ignore[assignment]
            triangles = (np.cumsum(is_used, dtype=np.int32) - 1)[triangles[is_mine]]
        vertices = self._vertices[corners]
        by_corner = {n: v[corners] for n, (v, domain) in present.items() if domain == "CORNER"}
        numbers, chosen = _share_vertices(vertices, len(self._positions), [*by_corner.values()])

        shape: Shape = {"type": "mesh", "indices": numbers.take(triangles).view(np.uint32)}
        for name, (values, _) in present.items():
            if name in by_corner:
                shape[name] = by_corner[name].take(chosen, axis=0)
            else:
                shape[name] = values.take(vertices.take(chosen), axis=0)
            if not np.isfinite(shape[name]).all():
                shape[name] = np.nan_to_num(shape[name], posinf=0, neginf=0)
        if "colors" in shape:
            shape["colors"], shape["alphas"] = shape["colors"][:, :3], shape["colors"][:, 3]
        return shape

    def _once(self, key: Any, find: Callable[[Any], Any]) -> tuple[Array, str] | None:
        if key not in self._known:
            self._known[key] = find(key)
        return self._known[key]

    def _corner_faces(self) -> Array:
        sizes = read(self._data.polygons, "loop_total", dtype=np.int32)
        return np.arange(len(sizes)).repeat(sizes)

    def _attribute(self, name: str) -> tuple[Array, str] | None:
        attribute = find_attribute(self._data, name)
        if not attribute or attribute.domain == "EDGE":
            if name:
                self._warn(f"it has no attribute '{name}' of floats, which its material reads")
            return None
        if attribute.domain == "FACE":
            return read_attribute(attribute)[self._corner_faces()], "CORNER"
        return read_attribute(attribute), attribute.domain

    def _colors(self, name: str) -> tuple[Array, str] | None:
        found = self._attribute(name or self._data.attributes.default_color_name)
        return (as_rgba(found[0]), found[1]) if found else None

    def _uvs(self, uv_set: UvSet) -> tuple[Array, str] | None:
        if isinstance(uv_set, Projection):
            return self._projected(uv_set)
        layers = self._data.uv_layers
        name = uv_set.layer or next((layer.name for layer in layers if layer.active_render), "")
        # Geometry nodes make a UV map without making it the default.
        found = self._attribute(name or next((layer.name for layer in layers), ""))
        return (found[0][:, [0, -1 if found[0].shape[1] == 1 else 1]], found[1]) if found else None

    def _projected(self, projection: Projection) -> tuple[Array, str]:
        points, matrix = self._positions, projection.placement.matrix
        if projection.placement.coordinates.space == "generated":
            low, size = generated_box(self._data)
            points = (points - low) / size
        points = (points @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32)
        if not projection.is_box:
            return points[:, :2], "POINT"
        normals = read(self._data.polygon_normals, "vector", 3)[self._corner_faces()]
        axes, (x, y, z) = abs(normals).argmax(1), points[self._vertices].T
        is_ahead = normals[np.arange(len(axes)), axes] > 0
        across = np.where(axes == 1, x, y)
        u = np.where(is_ahead == (axes == 0), across, 1 - across)
        return np.column_stack([u, np.where(axes == 2, x, z)]), "CORNER"
