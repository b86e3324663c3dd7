"""Walks the stage, and writes each prim that shows.

What few files have is imported as it is met, since loading code is most of a small file's time.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pxr import Usd, UsdGeom

from ..interface import Instances, Link
from . import shapes
from .materials import Materials, Paint
from .mesh import Mesh
from .primvars import Primvar, Primvars, authored, finite
from .stage import Matrix, Moment, matrix_of, refuse

if TYPE_CHECKING:
    from .lights import Light
    from .skinning import Skeletons

ON_STAGE = Usd.TraverseInstanceProxies()
IN_PROTOTYPE = Usd.TraverseInstanceProxies(Usd.PrimIsActive)  # They are often only overs.
NEVER_SHOWN = {"Material", "Shader", "NodeGraph", "GeomSubset", "SkelAnimation", "BlendShape"}
MOST_INSTANCE_COLORS = 256  # Each takes a copy of its prototype.


@dataclass
class Group:
    """Where prims go: in a prototype, or with no key, in the world."""

    key: str = ""
    objects: list[Link] = field(default_factory=list)
    lights: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Place:
    """What a prim takes from those above it."""

    group: Group
    matrix: Matrix
    primvars: dict[str, Primvar]
    purpose: str = "default"
    predicate: Any = field(default_factory=lambda: ON_STAGE)


class Walk:
    def __init__(self, moment: Moment, is_whole_scene: bool) -> None:
        self._moment, self._out, self._is_whole_scene = moment, moment.out, is_whole_scene
        self._materials = Materials(moment)
        self._skeletons: Skeletons | None = None
        self._prototypes: dict[Any, Link] = {}
        self._unshared: dict[Any, bool] = {}
        self._open_roots: set[Any] = set()
        self._cameras: list[tuple[Any, Matrix]] = []
        self._domes: list[Light] = []
        self._has_area_lights = self._has_lamps = False
        self._to_metres = np.diag([*[moment.metres] * 3, 1])

    def write(self) -> None:
        self._visit_children(
            self._moment.stage.GetPseudoRoot(), Place(Group(), self._to_metres, {})
        )
        if self._is_whole_scene:
            self._write_cameras()
            self._write_lighting()

    def _visit_children(self, prim: Any, place: Place) -> None:
        for child in prim.GetFilteredChildren(place.predicate):
            self._visit(child, place)

    def _visit(self, prim: Any, outer: Place) -> None:
        moment, kind = self._moment, prim.GetTypeName()
        if prim.HasAuthoredMetadata("clips"):
            moment.layers.check_clips(prim)
        if kind in NEVER_SHOWN or (
            moment.get(prim, "visibility") == "invisible" and kind != "Camera"
        ):
            return
        place = self._enter(prim, outer)
        if kind == "SkelRoot":
            from .skinning import Skeletons

            self._skeletons = self._skeletons or Skeletons(moment)
            self._skeletons.enter(prim, place.predicate)
        if kind == "Camera" and not place.group.key:
            self._cameras.append((prim, place.matrix))
        elif place.purpose in ("default", "render"):
            self._write_prim(prim, place)
        if kind == "PointInstancer":
            return
        if prim.IsInstance() and not self._has_own_children(prim):
            self._put(prim, place, {"type": "instance", "of": self._prototype_of(prim, place)})
        else:
            self._visit_children(prim, place)

    def _enter(self, prim: Any, outer: Place) -> Place:
        moment, matrix, purpose = self._moment, outer.matrix, outer.purpose
        if xformable := UsdGeom.Xformable(prim):
            is_reset = xformable.GetResetXformStack() and not outer.group.key
            local = matrix_of(xformable.GetLocalTransformation(moment.time))
            matrix = (self._to_metres if is_reset else matrix) @ local
            if not np.isfinite(matrix).all():
                raise refuse(prim, "its transform is not finite")
        attribute = prim.GetAttribute("purpose")
        if attribute and attribute.HasAuthoredValue():
            purpose = attribute.Get()
        primvars = outer.primvars
        if not prim.IsA(UsdGeom.Gprim):
            primvars = primvars | dict(authored(moment, prim, is_constant=True))
        return Place(outer.group, matrix, primvars, purpose, outer.predicate)

    def _put(self, prim: Any, place: Place, shape: dict[str, Any] | None, turn: Any = None) -> None:
        if not shape:
            return
        matrix = place.matrix if turn is None else place.matrix @ turn
        if not matrix[:3, :3].any():  # Animations hide things by scaling them to nothing.
            return
        group = place.group
        section: Any = "shapes" if group.key else "objects"
        key = f"{group.key}{prim.GetPath()}"
        group.objects.append(
            self._out.add(section, key, {"transform": matrix} | shape, prim.GetName())
        )

    def _write_prim(self, prim: Any, place: Place) -> None:
        moment, kind = self._moment, prim.GetTypeName()
        if prim.IsA(UsdGeom.Mesh):
            self._write_mesh(prim, place)
        elif kind == "PointInstancer":
            self._write_instancer(prim, place)
        elif kind in ("BasisCurves", "NurbsCurves"):
            from .curves import curves

            self._put(prim, place, curves(moment, prim, place.primvars, self._materials))
        elif kind == "Points":
            self._write_points(prim, place)
        elif kind == "Volume":
            if found := shapes.volume(moment, prim):
                # A placed file is stood up as if its y were up, but a field keeps its axes.
                laid_back = shapes.Y_TO_Z.T if moment.z_is_up else np.eye(4)
                self._put(prim, place, found[0], self._relative(found[1], prim) @ laid_back)
        elif _is_light(prim) and not prim.IsA(UsdGeom.Gprim):
            self._write_light(prim, place)
        elif solid := shapes.solid(moment, prim):
            look = self._look(prim, Primvars(moment, prim, place.primvars, {}))
            self._put(prim, place, solid[0] | {"material": look.material}, solid[1])
        elif prim.IsA(UsdGeom.Gprim):
            self._out.warn(f"prims of the type {kind} are left out; convert them to meshes")

    def _look(self, prim: Any, primvars: Primvars) -> Any:
        return self._materials.look(self._materials.bound_to([prim])[0], prim, primvars, Paint())

    def _relative(self, prim: Any, to: Any) -> Matrix:
        own, other = (
            matrix_of(UsdGeom.Xformable(one).ComputeLocalToWorldTransform(self._moment.time))
            for one in (prim, to)
        )
        return np.linalg.pinv(other) @ own

    def _write_mesh(self, prim: Any, place: Place) -> None:
        if _is_light(prim):
            self._out.warn("a mesh light shines only as its material does; give that an emission")
        pose = self._skeletons.pose_of(prim) if self._skeletons else None
        mesh = Mesh(self._moment, prim, place.primvars, pose)
        parts = [] if mesh.is_empty else list(mesh.shapes(self._materials))
        if parts:
            shape = parts[0] if len(parts) == 1 else {"type": "group", "objects": parts}
            skeleton = pose and pose.skeleton
            self._put(prim, place, shape, self._relative(skeleton, prim) if skeleton else None)

    def _write_points(self, prim: Any, place: Place) -> None:
        points = self._moment.array(prim, "points").reshape(-1, 3)
        sizes = dict.fromkeys(("vertex", "varying"), len(points))
        primvars = Primvars(self._moment, prim, place.primvars, sizes)
        if points.size:
            self._put(prim, place, shapes.spheres(points, primvars, self._look(prim, primvars)))

    # Instances.

    def _has_own_children(self, instance: Any) -> bool:
        """Whether it cannot share them, since they are posed, or work in the world's units."""
        key = instance.GetPrototype().GetPath()
        if key not in self._unshared:
            kinds = {
                prim.GetTypeName() for prim in Usd.PrimRange(instance.GetPrototype(), ON_STAGE)
            }
            self._unshared[key] = any(
                kind in ("Skeleton", "Camera") or "Light" in kind for kind in kinds
            )
        return self._unshared[key]

    def _prototype_of(self, instance: Any, place: Place) -> Link:
        """Instances share one where they also hand down the same material and primvars."""
        (material,) = self._materials.bound_to([instance])
        if material and material.GetPath().HasPrefix(instance.GetPath()):
            material = material.GetPrimInPrototype()
        key = (instance.GetPrototype().GetPath(), material, *_inherited(place))
        if key not in self._prototypes:
            group = Group(f"{place.group.key}{instance.GetPath()} ")
            self._visit_children(instance, replace(place, group=group, matrix=np.eye(4)))
            self._prototypes[key] = self._write_group(group)
        return self._prototypes[key]

    def _write_group(self, group: Group) -> Link:
        parameters = {"type": "group", "objects": group.objects, "lights": group.lights}
        return self._out.add("shapes", group.key, parameters)

    def _write_instancer(self, prim: Any, place: Place) -> None:
        instancer, time = UsdGeom.PointInstancer(prim), self._moment.time
        targets = instancer.GetPrototypesRel().GetTargets()
        numbers = self._moment.array(prim, "protoIndices", np.int32)
        if not numbers.size:
            return
        if not 0 <= numbers.min() <= numbers.max() < len(targets):
            raise refuse(
                prim, f"an instance uses a prototype beyond the {len(targets)} that it has"
            )
        options = instancer.ExcludeProtoXform, instancer.IgnoreMask
        matrices = np.asarray(instancer.ComputeInstanceTransformsAtTime(time, time, *options))
        if len(matrices) != len(numbers):
            raise refuse(prim, f"its positions, orientations or scales are not {len(numbers)} each")
        matrices = matrices.transpose(0, 2, 1)
        is_shown = np.isfinite(matrices).all(axis=(1, 2)) & matrices[:, :3, :3].any(axis=(1, 2))
        is_shown &= np.array(instancer.ComputeMaskAtTime(time) or True, bool)
        batches = []
        for members, primvars in self._batches(prim, numbers, np.flatnonzero(is_shown)):
            root = self._moment.stage.GetPrimAtPath(targets[numbers[members[0]]])
            if not root:
                self._moment.warn(prim, "a prototype is missing, so its instances are left out")
                continue
            inner = Place(
                place.group, np.eye(4), place.primvars | primvars, place.purpose, IN_PROTOTYPE
            )
            instances = Instances(self._prototype_at(root, inner), matrices[members])
            batches.append({"type": "group", "objects": instances})
        self._put(prim, place, {"type": "group", "objects": batches})

    def _batches(
        self, prim: Any, numbers: NDArray[Any], shown: NDArray[Any]
    ) -> Iterator[tuple[NDArray[Any], dict[str, Primvar]]]:
        """The instances that have the same prototype and colour, and that colour."""
        color = dict(authored(self._moment, prim, is_constant=False)).get("displayColor")
        colors = color.values[shown] if color and len(color.values) == len(numbers) else None
        labels = np.zeros(len(shown), np.int64)
        if colors is not None:
            labels = self._label_colors(prim, colors)
        labels = labels + numbers[shown].astype(np.int64) * MOST_INSTANCE_COLORS
        order = np.argsort(labels, kind="stable")
        for batch in (
            np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if order.size else ()
        ):
            mean = None if colors is None else colors[batch].mean(axis=0, keepdims=True)
            yield shown[batch], {} if mean is None else {"displayColor": Primvar(mean, "constant")}

    def _label_colors(self, prim: Any, colors: NDArray[Any]) -> NDArray[Any]:
        for levels in (4096, 64, 16, 8, 4):
            steps = np.rint(np.sqrt(np.clip(finite(colors[:, :3]), 0, 1)) * levels)
            keys = steps @ 8192.0 ** np.arange(steps.shape[1])
            distinct, labels = np.unique(keys, return_inverse=True)
            if len(distinct) <= MOST_INSTANCE_COLORS:
                break
            self._moment.warn(prim, f"its instances' colours are rounded to {MOST_INSTANCE_COLORS}")
        return labels

    def _prototype_at(self, root: Any, place: Place) -> Link:
        key = (root.GetPath(), *_inherited(place))
        if key not in self._prototypes:
            if root.GetPath() in self._open_roots:
                raise refuse(root, "the prototype holds an instance of itself")
            group = Group(f"{root.GetPath()} {len(self._prototypes)} ")
            self._open_roots.add(root.GetPath())
            self._visit(root, replace(place, group=group))
            self._open_roots.remove(root.GetPath())
            self._prototypes[key] = self._write_group(group)
        return self._prototypes[key]

    # Lights and cameras.

    def _write_light(self, prim: Any, place: Place) -> None:
        from .lights import AREA_LIGHTS, Light

        kind, group = prim.GetTypeName(), place.group
        if kind not in (*AREA_LIGHTS, "SphereLight", "DistantLight", "DomeLight", "DomeLight_1"):
            if kind != "PortalLight":  # It only guides sampling.
                self._out.warn(f"lights of the type {kind} are left out")
            return
        light = Light(self._moment, prim, place.matrix)
        if kind.startswith("Dome"):
            self._domes.append(light)
        elif light.is_shape:
            self._has_area_lights = True
            self._put(prim, place, light.shape())
        elif group.key:
            self._has_lamps = True
            group.lights.append(light.lamp())
        else:
            self._has_lamps = True
            self._out.add("lights", prim.GetPath().pathString, light.lamp(), prim.GetName())

    def _write_cameras(self) -> None:
        if not self._cameras:
            return
        from pxr import UsdRender

        from .cameras import camera

        moment = self._moment
        boxes = UsdGeom.BBoxCache(moment.time, ["default", "render"])
        box = boxes.ComputeWorldBound(moment.stage.GetPseudoRoot()).ComputeAlignedRange()
        middle = None if box.IsEmpty() else np.array(box.GetMidpoint()) * moment.metres
        settings = UsdRender.Settings.GetStageRenderSettings(moment.stage)
        chosen = settings.GetCameraRel().GetTargets() if settings else []
        for prim, matrix in sorted(self._cameras, key=lambda one: one[0].GetPath() not in chosen):
            parameters = camera(moment, prim, matrix, middle)
            self._out.add("cameras", prim.GetPath().pathString, parameters, prim.GetName())

    def _write_lighting(self) -> None:
        """With no camera, lamps add to the studio, as glTF's do. Other lighting takes its place."""
        domes = [
            dome for dome in self._domes if self._cameras or not dome.is_blenders_plain_world()
        ]
        if len(domes) > 1:
            self._out.warn("only the first dome light is used")
        if not (domes or self._has_area_lights or (self._has_lamps and self._cameras)):
            return
        self._out.set(
            "environment", domes[0].environment() if domes else {"type": "constant", "color": 0}
        )
        if self._has_area_lights or not domes:
            self._out.set("image", {"exposure": "auto"})
        if self._cameras:
            self._out.set("image", {"background": "env"})
            self._out.set("stage", {"ground": "none"})


def _is_light(prim: Any) -> bool:
    return "LightAPI" in prim.GetAppliedSchemas()


def _inherited(place: Place) -> tuple[Any, ...]:
    return place.purpose, *((name, one.values.tobytes()) for name, one in place.primvars.items())
