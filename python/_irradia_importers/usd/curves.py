"""BasisCurves, as strands that are open and do not reach their end points."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .materials import Materials, Paint
from .polygons import ranges
from .primvars import Primvar, Primvars, finite
from .shapes import least_radius
from .stage import Moment, refuse

BASES = {"bezier": "bezier", "bspline": "bspline", "catmullRom": "catmull-rom"}


class Strands:
    """Which of the prim's points each control point of the strands is."""

    def __init__(self, counts: NDArray[Any], basis: str, wrap: str) -> None:
        is_spline = basis in ("bspline", "catmull-rom")
        self._is_pinned = is_spline and wrap == "pinned"
        self._is_periodic = wrap == "periodic"
        added = (3 if is_spline else 1) if self._is_periodic else 2 * self._is_pinned
        self._step, self._lead = 3 if basis == "bezier" else 1, int(is_spline)
        segments = (counts + added - 1 - 2 * self._lead) // self._step
        is_whole = segments > 0
        self.counts = (segments * self._step + 1 + 2 * self._lead)[is_whole]
        strands, self._steps = ranges(self.counts)
        self._strands = np.flatnonzero(is_whole)[strands]
        self._own_counts = counts
        self._varying_counts = np.maximum(segments, 0) + (not self._is_periodic)
        self.sizes = {
            "vertex": int(counts.sum()),
            "uniform": len(counts),
            "varying": int(self._varying_counts.sum()),
            "faceVarying": int(self._varying_counts.sum()),
        }

    def _take(self, values: NDArray[Any], counts: NDArray[Any], at: NDArray[Any]) -> NDArray[Any]:
        own = counts[self._strands]
        at = at % own if self._is_periodic else np.clip(at, 0, own - 1)
        taken: NDArray[Any] = values[(np.cumsum(counts) - counts)[self._strands] + at]
        return taken

    def values(self, primvar: Primvar) -> NDArray[Any]:
        """One for each control point."""
        values, interpolation = finite(primvar.values), primvar.interpolation
        if interpolation in ("constant", "uniform"):
            return values.take(self._strands, axis=0, mode="clip")
        if interpolation == "vertex":
            return self._take(values, self._own_counts, self._steps - self._is_pinned)
        segment, part = np.divmod(self._steps - self._lead, self._step)
        start, end = (self._take(values, self._varying_counts, segment + i) for i in (0, 1))
        blended: NDArray[Any] = start + (end - start) * (part / self._step)[:, None]
        return blended

    def points(self, own: NDArray[Any]) -> NDArray[Any]:
        points = self.values(Primvar(own, "vertex"))
        if self._is_pinned:  # A mirrored point at each end brings the curve to its last.
            ends = np.cumsum(self.counts) - 1
            for end, inward in ((ends, -1), (ends - self.counts + 1, 1)):
                points[end] = 2 * points[end + inward] - points[end + 2 * inward]
        return points


def curves(
    moment: Moment, prim: Any, inherited: Mapping[str, Primvar], materials: Materials
) -> dict[str, Any] | None:
    points = finite(moment.array(prim, "points").reshape(-1, 3))
    counts = moment.array(prim, "curveVertexCounts", np.int32)
    if not points.size or not counts.size:
        return None
    if counts.min() < 0 or counts.sum() != len(points):
        raise refuse(prim, f"its curves have {counts.sum()} points, but it lists {len(points)}")
    is_linear = moment.get(prim, "type") == "linear"
    basis, wrap = BASES.get(moment.get(prim, "basis"), "bezier"), moment.get(prim, "wrap")
    if prim.GetTypeName() == "NurbsCurves":
        moment.out.warn("NURBS curves are taken as even B-splines; convert them to basis curves")
        basis, wrap, is_linear = (
            "bspline",
            "pinned",
            moment.array(prim, "order").max(initial=0) == 2,
        )
    basis = "linear" if is_linear else basis
    strands = Strands(counts, basis, wrap)
    if len(strands.counts) < len(counts):
        moment.warn(prim, "curves with too few points are left out")
    if not strands.counts.size:
        return None
    primvars = Primvars(moment, prim, inherited, strands.sizes)
    look = materials.look(materials.bound_to([prim])[0], prim, primvars, Paint())
    widths, uvs = primvars.built_in("widths"), primvars.uvs(next(iter(look.uv_sets), ""))
    return {
        "type": "curves",
        "points": strands.points(points),
        "counts": strands.counts,
        "basis": basis,
        "profile": "flat" if primvars.built_in("normals") else "round",
        "radius": None if widths else least_radius(points),
        "radii": np.maximum(strands.values(widths), 0) / 2 if widths else None,
        "colors": strands.values(look.colors) if look.colors else None,
        "uvs": strands.values(uvs) if uvs else None,
        "material": look.material,
    }
