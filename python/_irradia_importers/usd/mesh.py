"""Meshes, as polygons or as the cages of subdivision surfaces."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pxr import UsdShade

from .materials import Look, Materials, Paint
from .polygons import Indices, ranges, split_vertices, triangulate
from .primvars import Primvar, Primvars, finite
from .stage import Moment, refuse

if TYPE_CHECKING:
    from .skinning import Pose

SCHEMES = {"catmullClark": "catmull-clark", "loop": "loop"}
LINEAR_UVS = {
    "cornersOnly": "corners-only",
    "cornersPlus1": "corners-plus1",
    "cornersPlus2": "corners-plus2",
}
FLAT = 1e-3  # In radians.
PALETTE_WIDTH = 1024  # In faces.
PER_POINT = ("vertex", "varying")


class Mesh:
    def __init__(
        self, moment: Moment, prim: Any, inherited: Mapping[str, Primvar], pose: "Pose | None"
    ) -> None:
        self._moment, self._prim = moment, prim
        self.points = moment.array(prim, "points").reshape(-1, 3)
        self.counts = moment.array(prim, "faceVertexCounts", np.int32)
        self.corners = moment.array(prim, "faceVertexIndices", np.int32)
        self.is_empty = not (self.points.size and self.corners.size and self.counts.size)
        if self.is_empty:
            return
        fewest, most = self.counts.min(), self.counts.max()
        self._is_triangles = fewest == most == 3
        total = 3 * len(self.counts) if self._is_triangles else self.counts.sum()
        if fewest < 0 or total != len(self.corners):
            raise refuse(prim, f"its faces have {total} corners, but it lists {len(self.corners)}")
        if self.corners.view(np.uint32).max() >= len(self.points):
            raise refuse(prim, f"a face uses a point beyond the {len(self.points)} that it has")
        sizes = dict.fromkeys(PER_POINT, len(self.points))
        sizes |= {"faceVarying": len(self.corners), "uniform": len(self.counts)}
        self._primvars = Primvars(moment, prim, inherited, sizes)
        self._is_mirrored = moment.get(prim, "orientation") == "leftHanded"
        self._scheme = self._choose_scheme(fewest)
        self._normals = None if self._scheme else self._primvars.built_in("normals")
        if pose:
            self._take_pose(pose)
        self._is_drawn = self._find_drawn_faces()

    def shapes(self, materials: Materials) -> Iterator[dict[str, Any]]:
        """One for each material."""
        subsets = UsdShade.MaterialBindingAPI(self._prim).GetMaterialBindSubsets()
        bound = materials.bound_to([self._prim, *(subset.GetPrim() for subset in subsets)])
        distinct = list(dict.fromkeys(bound))
        owners = np.zeros(len(self.counts) if len(distinct) > 1 else 0, np.int32)
        for subset, material in zip(subsets, bound[1:], strict=True):
            faces = self._moment.array(subset.GetPrim(), "indices", np.int32)
            owners[faces[(faces >= 0) & (faces < len(owners))]] = distinct.index(material)
        for number, material in enumerate(distinct):
            drawn = self._is_drawn
            if owners.size:
                drawn = owners == number if drawn is None else drawn & (owners == number)
            if drawn is None or drawn.any():
                self._palette_uvs: NDArray[Any] | None = None
                paint = Paint(has_alphas=True, texture_for=self._palette)
                look = materials.look(material, self._prim, self._primvars, paint)
                arrays = (self._cage if self._scheme else self._polygons)(self._values(look), drawn)
                for name in arrays.keys() & {"normals", "uvs", "uvs2", "colors", "alphas"}:
                    arrays[name] = finite(arrays[name])
                yield {"type": "mesh", "material": look.material} | arrays | look.displacement

    def _choose_scheme(self, fewest_corners: int) -> str | None:
        """USD subdivides by default, which an exporter that writes normals never means."""
        scheme = self._prim.GetAttribute("subdivisionScheme")
        has_normals = any(
            attribute and attribute.HasAuthoredValue()
            for attribute in map(self._prim.GetAttribute, ("normals", "primvars:normals"))
        )
        if fewest_corners < 3 or (has_normals and not scheme.HasAuthoredValue()):
            return None
        chosen = SCHEMES.get(scheme.Get())
        return "catmull-clark" if chosen == "loop" and not self._is_triangles else chosen

    def _is_flat(self, normals: Primvar) -> bool:
        """Whether each is its face's own, which a skin's weights would bend."""
        faces, steps = self._faces_and_steps
        following = np.arange(len(steps)) - steps + (steps + 1) % self.counts[faces]
        edges = self.points[self.corners[following]] - self.points[self.corners]
        own = self._at_corners(normals)
        is_square = np.abs((edges * own).sum(axis=1)) <= FLAT * np.linalg.norm(edges, axis=1)
        return bool(is_square.all() and np.abs(own - own[following]).max() <= FLAT)

    def _take_pose(self, pose: "Pose") -> None:
        if self._normals and self._is_flat(self._normals):
            self._normals = None
        if self._normals:
            if self._normals.interpolation in PER_POINT:
                at, normals = np.arange(len(self.points)), self._normals
            else:
                at, normals = self.corners, Primvar(self._at_corners(self._normals), "faceVarying")
            turned = pose.turn_normals(normals.values, at, len(self.points))
            self._normals = Primvar(turned, normals.interpolation)
        self.points = pose.move_points(self.points)

    def _find_drawn_faces(self) -> NDArray[np.bool_] | None:
        """None for all."""
        holes = self._moment.array(self._prim, "holeIndices", np.int32)
        clean = finite(self.points)
        if not holes.size and clean is self.points:
            return None
        is_drawn = np.ones(len(self.counts), bool)
        is_drawn[holes[(holes >= 0) & (holes < len(is_drawn))]] = False
        if clean is not self.points:
            self._moment.warn(
                self._prim, "points that are not finite are left out, with their faces"
            )
            is_flawed = ~np.isfinite(self.points).all(axis=1)
            is_drawn[self._faces_and_steps[0][is_flawed[self.corners]]] = False
            clean[is_flawed] = clean[is_flawed.argmin()]
            self.points = clean
        return is_drawn

    @cached_property
    def _faces_and_steps(self) -> tuple[Indices, Indices]:
        return ranges(self.counts)

    def _at_corners(self, primvar: Primvar) -> NDArray[Any]:
        values, interpolation = primvar
        if interpolation == "constant":
            return np.repeat(values, len(self.corners), axis=0)
        if interpolation == "faceVarying":
            return values
        return values.take(
            self.corners if interpolation in PER_POINT else self._faces_and_steps[0], axis=0
        )

    def _values(self, look: Look) -> dict[str, Primvar]:
        first, *second = look.uv_sets or [""]
        # Some programs write zeros for none.
        has_normals = self._normals and (
            self._normals.values[0].any() or self._normals.values.any()
        )
        given = {
            "normals": self._normals if has_normals else None,
            "uvs": self._primvars.uvs(first),
            "uvs2": self._primvars.uvs(second[0]) if second else None,
            "colors": look.colors,
            "alphas": look.alphas,
        }
        if self._palette_uvs is not None:
            given["uvs2"] = Primvar(self._palette_uvs, "faceVarying")
        given["uvs"] = given["uvs"] or given["uvs2"]
        return {name: primvar for name, primvar in given.items() if primvar}

    # Polygons.

    @cached_property
    def _triangles(self) -> tuple[Indices, Indices]:
        return triangulate(self.counts, self.corners, self.points)

    def _polygons(
        self, values: dict[str, Primvar], drawn: NDArray[np.bool_] | None
    ) -> dict[str, Any]:
        arrays = {"positions": self.points}
        arrays |= {
            name: one.values for name, one in values.items() if one.interpolation in PER_POINT
        }
        at_corners = {
            name: self._at_corners(one) for name, one in values.items() if name not in arrays
        }
        vertices = self.corners
        if at_corners:
            vertices, firsts = split_vertices(
                self.corners, list(at_corners.values()), len(self.points)
            )
            if len(copied := self.corners[firsts[len(self.points) :]]):
                arrays = {name: np.concatenate([one, one[copied]]) for name, one in arrays.items()}
            arrays |= {name: one.take(firsts, axis=0) for name, one in at_corners.items()}
        indices = (
            vertices.reshape(-1, 3) if self._is_triangles else vertices.take(self._triangles[0])
        )
        if drawn is not None:
            indices = indices[drawn if self._is_triangles else drawn[self._triangles[1]]]
            used, inverse = np.unique(indices, return_inverse=True)
            arrays = {name: one[used] for name, one in arrays.items()}
            indices = inverse.astype(np.int32).reshape(-1, 3)
        if not indices.size:
            return {"positions": np.zeros((3, 3))}
        return arrays | {"indices": indices[:, ::-1] if self._is_mirrored else indices}

    # Subdivision surfaces.

    def _palette(self, primvar: Primvar) -> dict[str, Any] | None:
        """A cage has colours only at its points, so a face's go in 2x2 texels of a picture."""
        if not self._scheme or primvar.interpolation in PER_POINT or self._palette_uvs is not None:
            return None
        faces, steps = self._faces_and_steps
        colors = self._at_corners(primvar)[:, :3]
        columns = min(len(self.counts), PALETTE_WIDTH)
        rows = -(-len(self.counts) // columns)
        texels = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        pixels = np.zeros((2 * rows, 2 * columns, 3), np.float32)
        starts, each = np.cumsum(self.counts) - self.counts, np.arange(len(self.counts))
        for i, (x, y) in enumerate(texels):
            corner = starts + (i * self.counts + 3) // 4 % self.counts
            pixels[2 * (each // columns) + y, 2 * (each % columns) + x] = colors[corner]
        is_triangle = self.counts == 3  # Its fourth texel keeps the blend linear.
        y, x = 2 * (each[is_triangle] // columns), 2 * (each[is_triangle] % columns)
        pixels[y + 1, x] = pixels[y, x] + pixels[y + 1, x + 1] - pixels[y, x + 1]
        cells = np.stack([faces % columns, faces // columns], axis=1)
        self._palette_uvs = (2 * cells + texels[steps * 4 // self.counts[faces]] + 0.5) / [
            2 * columns,
            2 * rows,
        ]
        return {
            "type": "image",
            "pixels": finite(pixels[::-1]),
            "width": 2 * columns,
            "mapping": "uv2",
        }

    def _cage(self, values: dict[str, Primvar], drawn: NDArray[np.bool_] | None) -> dict[str, Any]:
        get, array = self._moment.get, self._moment.array
        order = np.arange(len(self.corners), dtype=np.int32)
        if self._is_mirrored:
            faces, steps = self._faces_and_steps
            order += self.counts[faces] - 1 - 2 * steps
        cage: dict[str, Any] = {
            "positions": self.points,
            "counts": self.counts,
            "corners": self.corners[order],
            "faces": None if drawn is None else np.flatnonzero(drawn),
            "subdivision": self._scheme,
            "boundary": "corners"
            if get(self._prim, "interpolateBoundary") == "edgeAndCorner"
            else "edges",
        }
        uvs = {name: values[name] for name in ("uvs", "uvs2") if name in values}
        if all(one.interpolation in PER_POINT for one in uvs.values()):
            cage |= {name: one.values for name, one in uvs.items()}
        else:
            linear = get(self._prim, "faceVaryingLinearInterpolation")
            cage |= {name: self._at_corners(one) for name, one in uvs.items()}
            cage |= {"uv_corners": order, "linear_uvs": LINEAR_UVS.get(linear, linear)}
            if self._palette_uvs is not None:
                cage["linear_uvs"] = "all"
        for name in values.keys() & {"colors", "alphas"}:
            cage[name] = self._at_points(values[name])
        sharp = array(self._prim, "cornerIndices", np.int32)
        if sharp.size:
            sharpness = array(self._prim, "cornerSharpnesses", np.float32)
            cage |= {"sharp_vertices": sharp, "vertex_sharpness": np.resize(sharpness, len(sharp))}
        return cage | self._creases()

    def _at_points(self, primvar: Primvar) -> NDArray[Any]:
        if primvar.interpolation in PER_POINT:
            return primvar.values
        uses = np.maximum(np.bincount(self.corners, minlength=len(self.points)), 1)
        columns = self._at_corners(primvar).T
        return np.stack(
            [np.bincount(self.corners, one, len(uses)) / uses for one in columns], axis=1
        )

    def _creases(self) -> dict[str, Any]:
        """USD has chains of points, with a sharpness for each chain or for each edge."""
        chain, lengths, sharpness = (
            self._moment.array(self._prim, f"crease{name}")
            for name in ("Indices", "Lengths", "Sharpnesses")
        )
        if not chain.size:
            return {}
        edge_count = len(chain) - len(lengths)
        is_whole = lengths.size and lengths.min() > 0 and lengths.sum() == len(chain)
        if not is_whole or len(sharpness) not in (len(lengths), edge_count):
            raise refuse(
                self._prim, "the lengths or sharpnesses of its creases do not fit their points"
            )
        chains, steps = ranges(lengths)
        ends = np.flatnonzero(steps > 0)
        return {
            "creases": np.stack([chain[ends - 1], chain[ends]], axis=1),
            "crease_sharpness": np.maximum(
                sharpness if len(sharpness) == edge_count else sharpness[chains[ends]], 0
            ),
        }
