"""UsdSkel's blend shapes and joints."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pxr import UsdSkel, Vt

from .stage import Moment


class Pose:
    """What a skeleton does to one prim."""

    def __init__(self, moment: Moment, prim: Any, skinning: Any, skeleton: Any) -> None:
        self._moment, self._prim = moment, prim
        self._skinning, self._skeleton = skinning, skeleton
        has_joints = skinning.HasJointInfluences()
        self._joints = skeleton.ComputeSkinningTransforms(moment.time) if has_joints else None
        self.skeleton = (
            skeleton.GetPrim() if self._joints else None
        )  # Whose space the result is in.

    def move_points(self, rest: NDArray[Any]) -> NDArray[Any]:
        points = Vt.Vec3fArray.FromNumpy(np.array(rest, np.float32))
        if (weights := self._blend_weights()) is not None:
            shapes = UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(self._prim))
            shapes.ComputeDeformedPoints(
                *shapes.ComputeSubShapeWeights(weights),
                shapes.ComputeBlendShapePointIndices(),
                shapes.ComputeSubShapePointOffsets(),
                points,
            )
        if self._joints and not self._skinning.ComputeSkinnedPoints(
            self._joints, points, self._moment.time
        ):
            self._moment.warn(self._prim, "its joint weights do not fit it, so it is not posed")
        return np.asarray(points)

    def turn_normals(
        self, normals: NDArray[Any], at: NDArray[Any], point_count: int
    ) -> NDArray[Any]:
        """`at` has the point of each normal."""
        normals = normals + self._normal_offsets(point_count)[at]
        time = self._moment.time
        influences = self._joints and self._skinning.ComputeVaryingJointInfluences(
            point_count, time
        )
        if not influences:
            return np.asarray(normals)
        joints = np.array(self._joints)
        if own_order := self._skinning.GetJointOrder():
            by_name = dict(zip(self._skeleton.GetJointOrder(), joints, strict=False))
            joints = np.array([by_name.get(name, np.eye(4)) for name in own_order])
        bind = np.array(self._skinning.GetGeomBindTransform(time))
        turns = np.linalg.pinv((bind @ joints)[:, :3, :3]).astype(np.float32)  # For columns.
        indices, weights = (np.asarray(one).reshape(point_count, -1) for one in influences)
        blended = sum(
            turns.take(joint, axis=0, mode="clip") * weight[:, None, None]
            for joint, weight in zip(indices.T, weights.T, strict=True)
        )
        turned: NDArray[Any] = np.einsum("nij,nj->ni", np.asarray(blended)[at], normals)
        return turned

    def _blend_weights(self) -> Any:
        animation = self._skeleton.GetAnimQuery()
        if not self._skinning.HasBlendShapes() or not animation:
            return None
        weights = animation.ComputeBlendShapeWeights(self._moment.time) or ()
        by_name = dict(zip(animation.GetBlendShapeOrder(), weights, strict=False))
        return Vt.FloatArray([by_name.get(name, 0) for name in self._skinning.GetBlendShapeOrder()])

    def _normal_offsets(self, point_count: int) -> NDArray[Any]:
        total = np.zeros((point_count, 3), np.float32)
        targets = UsdSkel.BindingAPI(self._prim).GetBlendShapeTargetsRel().GetTargets()
        for path, weight in zip(targets, self._blend_weights() or (), strict=False):
            shape = self._moment.stage.GetPrimAtPath(path)
            if shape and weight:
                offsets = self._moment.array(shape, "normalOffsets")
                at = self._moment.array(shape, "pointIndices", np.int32)
                at = at if at.size else np.arange(point_count)
                if len(offsets) == len(at) and 0 <= at.min() <= at.max() < point_count:
                    total[at] += weight * offsets
        return total


class Skeletons:
    def __init__(self, moment: Moment) -> None:
        self._moment = moment
        self._cache = UsdSkel.Cache()

    def enter(self, root: Any, predicate: Any) -> None:
        self._cache.Populate(UsdSkel.Root(root), predicate)

    def pose_of(self, prim: Any) -> Pose | None:
        skinning = self._cache.GetSkinningQuery(prim)
        if not skinning:
            return None
        skeleton = UsdSkel.BindingAPI(prim).GetInheritedSkeleton()
        query = self._cache.GetSkelQuery(skeleton) if skeleton else None
        return Pose(self._moment, prim, skinning, query) if query else None
