"""Writes what an evaluated dependency graph holds."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ..interface import Link, Writer
from . import patterns  # noqa: F401
from .images import Images
from .lights import convert_light
from .materials import Material, Needs, convert_material
from .media import convert_volume
from .meshes import Mesh, Shape, generated_box
from .nodes import Owner
from .strands import ParticleHair, Points, hair_modifiers
from .values import Array
from .world import World, convert_world

Reader = Mesh | Points | ParticleHair
Placed = dict[str, Any]
Poses = dict[tuple[Any, ...], Array]  # By the identity of each instance.

# The rest have no surface, or hand theirs over as an instance of a mesh.
SHAPES = ("MESH", "CURVES", "POINTCLOUD")
RAY_VISIBILITIES = ("visible_shadow", "visible_diffuse", "visible_glossy", "visible_transmission")


@dataclass
class Geometry:
    """What has been read of one mesh, or of other such data."""

    users: set[str]  # The objects that would be tagged if it changed.
    slots: list[int]
    parts: dict[tuple[int, Needs], Shape] = field(default_factory=dict)


def identity(instance: Any) -> tuple[Any, ...]:
    if not instance.is_instance:
        return (instance.object.name_full,)
    return instance.parent.name_full, instance.object.name_full, *instance.persistent_id


def _is_smoke_domain(modifier: Any) -> bool:
    is_domain = modifier.type == "FLUID" and modifier.fluid_type == "DOMAIN"
    return bool(is_domain and modifier.domain_settings.domain_type == "GAS")


def poses_of(depsgraph: Any) -> Poses:
    return {identity(one): np.array(one.matrix_world) for one in depsgraph.object_instances}


class Converter:
    """Writes everything each time, but converts only what it has not kept from the time before.

    What is kept is written as the very same objects, so a writer can skip it at no cost.
    """

    def __init__(self, out: Writer) -> None:
        self.out, self.images = out, Images(out)
        self.has_lamps = self.has_glow = self.has_shadow_catcher = False
        self.obeys_culling = False  # As EEVEE does, and Cycles does not.
        self._geometries: dict[str, Geometry] = {}
        self._materials: dict[tuple[str, str | None], Material] = {}
        self._world: tuple[str | None, World] | None = None

    def forget(self, updates: Iterable[Any]) -> None:
        """Takes the dependency graph's list of what has changed."""
        for update in updates:
            data, name = update.id, update.id.name_full
            if isinstance(data, bpy.types.Object) and update.is_updated_geometry:
                kept = self._geometries.items()
                self._geometries = {key: one for key, one in kept if name not in one.users}
            elif isinstance(data, bpy.types.Material):
                self._materials = {k: one for k, one in self._materials.items() if k[0] != name}
            elif isinstance(data, bpy.types.World):
                self._world = None
            elif isinstance(data, bpy.types.Image):
                self.images.forget(name)
                self._materials, self._world = {}, None

    def world(self, depsgraph: Any) -> World:
        data = getattr(depsgraph.view_layer, "world_override", None) or depsgraph.scene_eval.world
        name = data.name_full if data else None
        if not self._world or self._world[0] != name:
            self._world = name, convert_world(data, self.images)
        return self._world[1]

    def write(
        self,
        depsgraph: Any,
        ends: Poses | None = None,
        is_shown: Callable[[Any], bool] = lambda _: True,
    ) -> None:
        """The objects and lights. `ends` is where they are when the shutter closes."""
        walk = _Walk(self, depsgraph, ends or {})
        for instance in depsgraph.object_instances:
            if is_shown(instance.parent if instance.is_instance else instance.object):
                walk.visit(instance)
        walk.finish()
        self._geometries, self._materials = walk.geometries, walk.materials


class _Walk:
    """One pass over the instances. Blender's objects in it last only until the next instance."""

    def __init__(self, converter: Converter, depsgraph: Any, ends: Poses) -> None:
        self.converter, self.out, self.depsgraph = converter, converter.out, depsgraph
        self.ends, self.is_final = ends, depsgraph.mode == "RENDER"
        self.override = depsgraph.view_layer.material_override
        self.geometries: dict[str, Geometry] = {}
        self.materials: dict[tuple[str, str | None], Material] = {}
        self.keys: dict[Any, str] = {}  # Of geometries, by their address.
        self.counts: Counter[str] = Counter()
        self.links: dict[Any, Link] = {}
        self.parts: dict[Any, list[Placed]] = {}
        self.placed: dict[tuple[str, str], list[Placed]] = {}  # By the object's key and name.
        converter.has_lamps = converter.has_glow = converter.has_shadow_catcher = False

    def visit(self, instance: Any) -> None:
        owner = instance.object
        host = instance.parent if instance.is_instance else owner
        matrix = np.array(instance.matrix_world)
        if not np.isfinite(matrix).all():
            return self.warn(owner, "it is left out, since its transform is not finite")
        if owner.type == "LIGHT":
            return self.add_light(owner, matrix)
        is_hidden = not (owner.visible_camera and host.visible_camera)
        address = owner.data.as_pointer() if owner.data else 0
        key = owner.name_full, address, is_hidden, instance.show_self, instance.show_particles
        if key not in self.parts:
            self.parts[key] = self.parts_of(instance, host, matrix, is_hidden)
        end = self.ends.get(identity(instance)) if self.ends else None
        motion = {} if end is None or (end == matrix).all() else {"transform_end": end}
        for part in self.parts[key]:
            placed = self.placed.setdefault((host.name_full, host.name), [])
            placed.append(part | {"transform": matrix} | motion)

    def finish(self) -> None:
        for (key, name), placed in self.placed.items():
            whole = placed[0] if len(placed) == 1 else {"type": "group", "objects": placed}
            self.out.add("objects", key, whole, name)

    def warn(self, owner: Any, message: str) -> None:
        self.out.warn(f"object '{owner.name}': {message}")

    def numbered(self, name: str) -> str:
        """A key that is the same at every time, as long as things come in the same order."""
        self.counts[name] += 1
        return f"{name}#{self.counts[name]}"

    def add_light(self, owner: Any, matrix: Array) -> None:
        if light := convert_light(owner, matrix, self.converter.images):
            key = self.numbered(owner.name_full)
            self.out.add(light.section, key, light.parameters, owner.name)  # type: ignore[arg-type]
            self.converter.has_lamps = True

    def parts_of(self, instance: Any, host: Any, matrix: Array, is_hidden: bool) -> list[Placed]:
        owner, readers = instance.object, list[tuple[Any, Callable[[], Reader]]]()
        if owner.type == "VOLUME":
            volume = convert_volume(owner, matrix, self.converter.images)
            inside = volume["of"]["material"]["medium"] if volume else {}
            self.converter.has_glow |= bool(inside.get("emission"))
            return [volume] if volume else []
        if owner.type not in SHAPES or not self.is_drawn(owner):
            return []
        if instance.show_self and (owner.type != "MESH" or self.mesh_of(owner).polygons):
            readers.append((owner.data.as_pointer(), lambda: self.reader(owner)))
        for modifier in hair_modifiers(owner, self.is_final) if instance.show_particles else ():
            hair = ParticleHair(owner, modifier, self.is_final)
            readers.append((modifier.as_pointer(), lambda hair=hair: hair))  # type: ignore[misc]
        low, size = generated_box(owner.data)
        facts = tuple(map(tuple, matrix)), tuple(low), tuple(size), owner.color[:], owner.pass_index
        about = Owner(owner.name_full, *facts)
        return [
            part
            for address, open_reader in readers
            for part in self.shapes(owner, host, address, open_reader, about, is_hidden)
        ]

    def is_drawn(self, owner: Any) -> bool:
        if owner.is_shadow_catcher:
            self.warn(owner, "the shadow catcher becomes a floor under the scene's lowest point")
            self.converter.has_shadow_catcher = True
            return False
        if any(_is_smoke_domain(modifier) for modifier in owner.modifiers):
            self.warn(owner, "a smoke simulation is left out; add its cache as an OpenVDB volume")
            return False
        if owner.is_holdout:
            self.warn(owner, "a holdout is drawn as any other object")
        if not all(getattr(owner, flag) for flag in RAY_VISIBILITIES):
            self.warn(owner, "of its ray visibilities, only the camera's is obeyed")
        return True

    def mesh_of(self, owner: Any) -> Any:
        """In edit mode, the evaluated mesh has no arrays until it is asked for them."""
        return owner.to_mesh() if owner.data.is_editmode else owner.data

    def reader(self, owner: Any) -> Reader:
        if owner.type != "MESH":
            return Points(owner.data)
        return Mesh(self.mesh_of(owner), lambda message: self.warn(owner, message))

    def shapes(
        self,
        owner: Any,
        host: Any,
        address: int,
        open_reader: Callable[[], Reader],
        about: Owner,
        is_hidden: bool,
    ) -> Iterable[Placed]:
        reader = None
        if address not in self.keys:
            key = self.keys[address] = self.numbered(f"{host.name_full}/{owner.name_full}")
            geometry = self.converter._geometries.get(key)
            if not geometry:
                reader = open_reader()
                geometry = Geometry({owner.name_full, host.name_full}, reader.slots())
            self.geometries[key] = geometry
        key = self.keys[address]
        geometry = self.geometries[key]
        for slot in geometry.slots:
            material, link = self.material(owner, slot, about, is_hidden)
            part = slot, material.needs
            if part not in geometry.parts:
                reader = reader or open_reader()
                geometry.parts[part] = reader.part(*part)
            shape, use = geometry.parts[part], (key, part, material.displacement and link)
            if use not in self.links:
                if material.displacement and shape["type"] == "mesh":
                    shape = shape | material.displacement
                self.links[use] = self.out.add("shapes", self.numbered(f"{key}/{slot}"), shape)
            yield {"type": "instance", "of": self.links[use], "material": link}

    def material(
        self, owner: Any, slot: int, about: Owner, is_hidden: bool
    ) -> tuple[Material, Link]:
        slots = owner.material_slots
        data = self.override or (slots[slot].material if slot < len(slots) else None)
        name = data.name_full if data else ""
        key: tuple[str, str | None]
        for key in (name, None), (name, about.name):
            material = self.materials.get(key) or self.converter._materials.get(key)
            if material and (key in self.materials or material.owner in (None, about)):
                break
        else:
            material = convert_material(data, self.converter.images, about)
            key = name, about.name if material.owner else None
        self.materials[key] = material
        if (key, is_hidden) not in self.links:
            parameters = material.parameters
            if parameters["type"] != "volume":
                hides_back = data and data.use_backface_culling and self.converter.obeys_culling
                flags = {"hide": is_hidden, "hide_back": hides_back}
                parameters = parameters | {flag: True for flag in flags if flags[flag]}
            self.converter.has_glow |= bool(parameters.get("emission"))
            link = self.out.add("materials", repr((*key, is_hidden)), parameters, material.name)
            self.links[key, is_hidden] = link
        return material, self.links[key, is_hidden]
