"""Hair curves, particle hair and point clouds."""

from typing import Any

import numpy as np

from .materials import Needs
from .meshes import Shape, as_rgba, find_attribute, read, read_attribute
from .values import Array, Coordinates

DEFAULT_HAIR_RADIUS, DEFAULT_POINT_RADIUS = 0.005, 0.01
LEAST_RADIUS = 1e-9


def _curves(counts: Array, by_point: dict[str, Array], by_strand: dict[str, Array]) -> Shape:
    """Cycles draws all hair as Catmull-Rom curves that reach their ends, so those are doubled."""
    ends = np.cumsum(counts)
    repeats = np.ones(ends[-1], np.int32)
    repeats[ends - 1] += 1
    repeats[ends - counts] += 1
    by_point["radii"] = by_point["radii"].clip(min=LEAST_RADIUS)
    doubled = {name: values.repeat(repeats, axis=0) for name, values in by_point.items()}
    shape = {"type": "curves", "basis": "catmull-rom", "counts": (counts + 2).astype(np.uint32)}
    return shape | doubled | by_strand


def _needs_root_uvs(needs: Needs) -> bool:
    """Without UVs, Irradia's u runs along the strand, as Blender's Intercept does."""
    return bool(needs.uv_sets) and needs.uv_sets[0] != Coordinates("strand")


class Points:
    """A hair curves object or a point cloud, with the methods of a Mesh."""

    def __init__(self, data: Any) -> None:
        self._data = data
        self._positions = read_attribute(data.attributes["position"])
        self._is_hair = hasattr(data, "curves")
        self._counts = np.ones(len(self._positions), np.int32)
        if self._is_hair:
            self._counts = np.diff(read(data.curve_offset_data, "value", dtype=np.int32))
        self._slots = np.zeros(len(self._counts), np.int32)
        if (slots := data.attributes.get("material_index")) and len(slots.data) == len(self._slots):
            self._slots = read(slots.data, "value", dtype=np.int32)
            self._slots.clip(0, max(len(data.materials) - 1, 0), out=self._slots)
        self._is_drawn = self._counts >= (2 if self._is_hair else 1)

    def slots(self) -> list[int]:
        return np.unique(self._slots[self._is_drawn]).tolist()  # type: ignore[no-any-return]

    def _by_point(self, name: str) -> Array | None:
        attribute = find_attribute(self._data, name)
        if not attribute:
            return None
        values = read_attribute(attribute)
        return values.repeat(self._counts, axis=0) if attribute.domain == "CURVE" else values

    def part(self, slot: int, needs: Needs) -> Shape:
        radii = self._by_point("radius")
        if radii is None:
            radius = DEFAULT_HAIR_RADIUS if self._is_hair else DEFAULT_POINT_RADIUS
            radii = np.full((len(self._positions), 1), radius, np.float32)
        columns = {"points": self._positions, "radii": radii[:, 0].clip(min=LEAST_RADIUS)}
        if needs.color_layer and (colors := self._by_point(needs.color_layer)) is not None:
            columns["colors"] = as_rgba(colors)[:, :3]
        if _needs_root_uvs(needs) and (uvs := self._by_point("surface_uv_coordinate")) is not None:
            columns["uvs"] = uvs[:, :2]
        is_mine = (self._slots == slot) & self._is_drawn
        if not is_mine.all():
            columns = {name: one[is_mine.repeat(self._counts)] for name, one in columns.items()}
        if self._is_hair:
            return _curves(self._counts[is_mine], columns, {})
        columns.pop("uvs", None)
        return {"type": "spheres", "centers": columns.pop("points")} | columns


def hair_modifiers(owner: Any, is_final: bool) -> list[Any]:
    """Those of an object's particle systems that are drawn as strands."""
    return [
        modifier
        for modifier in owner.modifiers
        if modifier.type == "PARTICLE_SYSTEM"
        and (modifier.show_render if is_final else modifier.show_viewport)
        and modifier.particle_system.settings.type == "HAIR"
        and modifier.particle_system.settings.render_type == "PATH"
    ]


class ParticleHair:
    """With the methods of a Mesh."""

    def __init__(self, owner: Any, modifier: Any, is_final: bool) -> None:
        self._owner, self._modifier, self._system = owner, modifier, modifier.particle_system
        settings = self._system.settings
        self._steps = 2 ** (settings.render_step if is_final else settings.display_step) + 1
        if settings.kink == "SPIRAL":
            self._steps += settings.kink_extra_steps
        parents, children = len(self._system.particles), len(self._system.child_particles)
        self._numbers = range(parents if children else 0, parents + children)

    def slots(self) -> list[int]:
        last = max(len(self._owner.material_slots) - 1, 0)
        return [min(max(self._system.settings.material - 1, 0), last)] if self._numbers else []

    def part(self, slot: int, needs: Needs) -> Shape:
        owner, point_of, settings = self._owner, self._system.co_hair, self._system.settings
        points = np.empty((len(self._numbers), self._steps, 3), np.float32)
        for strand, number in zip(points, self._numbers, strict=True):
            strand[:] = [
                point_of(owner, particle_no=number, step=step)[:] for step in range(self._steps)
            ]
        for step in range(1, self._steps):  # A strand that ends early has zeros after its end.
            has_ended = ~points[:, step].any(axis=1)
            points[has_ended, step] = points[has_ended, step - 1]
        inverse = np.array(owner.matrix_world.inverted_safe(), np.float32)
        points = points @ inverse[:3, :3].T + inverse[:3, 3]

        lengths = np.linalg.norm(np.diff(points, axis=1, prepend=points[:, :1]), axis=2).cumsum(1)
        to_tip = 1 - lengths / lengths[:, -1:].clip(min=1e-30)
        taper = np.clip(settings.shape, -0.999, 0.999)
        share = to_tip ** (1 + taper if taper < 0 else 1 / (1 - taper))
        diameters = settings.tip_radius + share * (settings.root_radius - settings.tip_radius)
        if settings.use_close_tip:
            diameters[:, -1] = 0
        radii = diameters.ravel() * settings.radius_scale / 2
        counts = np.full(len(points), self._steps)
        by_point = {"points": points.reshape(-1, 3), "radii": radii}
        return _curves(counts, by_point, self._root_uvs() if _needs_root_uvs(needs) else {})

    def _root_uvs(self) -> dict[str, Array]:
        if not self._owner.data.uv_layers:
            return {}
        parents, uv_of = self._system.particles, self._system.uv_on_emitter
        uvs = [
            uv_of(self._modifier, particle=parents[n if n < len(parents) else 0], particle_no=n)[:]
            for n in self._numbers
        ]
        return {"uvs": np.array(uvs, np.float32)}
