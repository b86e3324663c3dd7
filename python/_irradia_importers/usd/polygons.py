"""Turns polygons with values at their corners into triangles with values at their vertices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[Any]
MOST_CLIPPED_CORNERS = 2000  # Clipping ears takes the square of this.
STRETCH = 1 << 14
MOST_SHARED_COPIES = 6  # Of a point. Corners that match none of them get one each.


def ranges(counts: Indices) -> tuple[Indices, Indices]:
    """For runs of these lengths: each element's run, and its position in that."""
    runs = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    starts = (np.cumsum(counts) - counts).astype(np.int32)
    return runs, np.arange(len(runs), dtype=np.int32) - starts[runs]


def triangulate(counts: Indices, corners: Indices, points: NDArray[Any]) -> tuple[Indices, Indices]:
    """The corners of triangles that cover exactly each polygon, and each triangle's polygon."""
    starts = (np.cumsum(counts) - counts).astype(np.int32)
    fans = np.maximum(counts - 2, 0)
    faces, steps = ranges(fans)
    first = starts[faces]
    triangles = np.stack([first, first + steps + 1, first + steps + 2], axis=1)

    # A fan covers its polygon unless one of its triangles faces the other way.
    a, b, c = (points.take(corners[triangles[:, i]], axis=0) for i in range(3))
    normals = np.cross(b - a, c - a)
    flips = (np.einsum("ij,ij->i", normals[1:], normals[:-1]) < 0) & (steps[1:] > 0)
    flat = (counts[faces] > 4) & ~normals.any(axis=1)  # It may stand between two that disagree.
    suspects = np.unique(np.concatenate([faces[1:][flips], faces[flat]]))
    fan_starts = np.cumsum(fans) - fans
    quads = suspects[counts[suspects] == 4]
    triangles[fan_starts[quads]] = starts[quads, None] + [1, 2, 3]
    triangles[fan_starts[quads] + 1] = starts[quads, None] + [1, 3, 0]
    for face in suspects[(counts[suspects] > 4) & (counts[suspects] <= MOST_CLIPPED_CORNERS)]:
        outline = points[corners[starts[face] : starts[face] + counts[face]]]
        triangles[fan_starts[face] : fan_starts[face] + fans[face]] = starts[face] + _clip_ears(
            outline
        )
    return triangles, faces


def _clip_ears(outline: NDArray[Any]) -> Indices:
    outline = outline.astype(np.float64) - outline[0]
    normal = np.cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0)
    axis = int(np.abs(normal).argmax())
    at = outline[:, (axis + 1) % 3] + 1j * outline[:, (axis + 2) % 3] * np.sign(normal[axis])
    left, triangles, i, misses = list(range(len(at))), [], 0, 0
    while len(left) > 3:
        ear = [left[(i + k) % len(left)] for k in (-1, 0, 1)]
        # One that crosses itself may have none.
        if misses >= len(left) or _is_ear(at[ear], at[left]):
            triangles.append(ear)
            left.remove(ear[1])
            misses = 0 if misses < len(left) else misses
        else:
            i, misses = i + 1, misses + 1
    return np.array([*triangles, left])


def _is_ear(ear: NDArray[Any], others: NDArray[Any]) -> bool:
    a, b, c = ear
    if ((b - a).conjugate() * (c - b)).imag < 0:
        return False
    is_inside = (others != a) & (others != b) & (others != c)
    for start, end in ((a, b), (b, c), (c, a)):
        is_inside &= ((end - start).conjugate() * (others - start)).imag >= 0
    return not is_inside.any()


def split_vertices(
    corners: Indices, values: list[NDArray[Any]], point_count: int
) -> tuple[Indices, Indices]:
    """Gives the corners of a point that agree in all values one vertex.

    Returns each corner's vertex, and a corner of each vertex. The first vertices are the points.
    """
    chosen = np.zeros(point_count, np.int32)
    chosen[corners] = np.arange(len(corners), dtype=np.int32)
    pending = np.flatnonzero(_differ(values, [one.take(chosen, axis=0) for one in values], corners))
    vertices, firsts, count = corners.copy() if pending.size else corners, [chosen], point_count
    for _ in range(MOST_SHARED_COPIES):
        if not pending.size:
            break
        last, points = np.full(point_count, -1, np.int32), corners[pending]
        last[points] = pending
        firsts.append(last[last >= 0])
        copies = (np.cumsum(last >= 0, dtype=np.int32) - 1).take(points)
        vertices[pending], count = count + copies, count + len(firsts[-1])
        own, tables = ([one.take(at, axis=0) for one in values] for at in (pending, firsts[-1]))
        pending = pending[_differ(own, tables, copies)]
    if pending.size:
        vertices[pending] = count + np.arange(len(pending))
    return vertices, np.concatenate([*firsts, pending])


def _differ(
    values: list[NDArray[Any]], tables: list[NDArray[Any]], at: Indices
) -> NDArray[np.bool_]:
    """Where any value is not its table's row `at`. Short stretches stay in the cache."""
    differs = np.zeros(len(at), bool)
    for start in range(0, len(at), STRETCH):
        stretch = slice(start, start + STRETCH)
        rows = at[stretch].astype(np.intp)
        for own, table in zip(values, tables, strict=True):
            unequal = own[stretch] != table.take(rows, axis=0)
            for column in unequal.T if unequal.any() else ():
                differs[stretch] |= column
    return differs
