"""Cages for subdivision, and ways to judge the triangles that come of them."""

from collections import Counter, defaultdict

import numpy as np

CUBE_POINTS = [[x, y, z] for z in (1, -1) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
CUBE_FACES = [[0, 1, 2, 3], [5, 4, 7, 6], [1, 5, 6, 2], [4, 0, 3, 7], [3, 2, 6, 7], [4, 5, 1, 0]]
# A five-sided prism under a pointed roof: triangles, quads and a pentagon.
HOUSE_POINTS = [
    [np.cos(turn), y, -np.sin(turn)] for y in (-1, 0.5) for turn in np.arange(5) * 0.4 * np.pi
] + [[0.1, 1.3, 0]]
HOUSE_FACES = (
    [[4, 3, 2, 1, 0]]
    + [[i, (i + 1) % 5, 5 + (i + 1) % 5, 5 + i] for i in range(5)]
    + [[5 + i, 5 + (i + 1) % 5, 10] for i in range(5)]
)


def cage(points, faces, /, **more):
    return {
        "type": "mesh",
        "positions": points,
        "counts": [len(face) for face in faces],
        "corners": [corner for face in faces for corner in face],
        "subdivision": "catmull-clark",
    } | more


def edges_of(face):
    return zip(face, [*face[1:], face[0]], strict=True)


def refined(points, faces, sharpness, levels):
    """The points of a closed cage after some levels of Catmull-Clark, with the creases of DeRose,
    Kass and Truong (1998). `sharpness` has whole numbers, by the set of an edge's ends or by one
    vertex."""
    points = np.array(points, float)
    for _ in range(levels):
        centres = [points[face].mean(0) for face in faces]
        beside, around, edges_at = defaultdict(list), defaultdict(list), defaultdict(list)
        for face, centre in zip(faces, centres, strict=True):
            for a, b in edges_of(face):
                beside[frozenset((a, b))].append(centre)
                around[a].append(centre)
                edges_at[a].append(b)
        moved = []
        for a, point in enumerate(points):
            sharp = [b for b in edges_at[a] if sharpness.get(frozenset((a, b)), 0) > 0]
            n = len(edges_at[a])
            if len(sharp) > 2 or sharpness.get(a, 0) > 0:
                moved.append(point)
            elif len(sharp) == 2:
                moved.append((6 * point + points[sharp].sum(0)) / 8)
            else:
                ring = points[edges_at[a]].mean(0) + np.mean(around[a], 0)
                moved.append((ring + (n - 2) * point) / n)
        middles, left = {}, {a: s - 1 for a, s in sharpness.items() if isinstance(a, int)}
        for edge, pair in beside.items():
            middle, stays = points[list(edge)].mean(0), sharpness.get(edge, 0)
            middles[edge] = len(moved)
            left |= {frozenset((end, len(moved))): stays - 1 for end in edge}
            moved.append(middle if stays > 0 else (middle + np.mean(pair, 0)) / 2)
        faces = [
            [a, middles[frozenset((a, b))], len(moved) + f, middles[frozenset((face[i - 1], a))]]
            for f, face in enumerate(faces)
            for i, (a, b) in enumerate(edges_of(face))
        ]
        points, sharpness = np.array(moved + centres), left
    return points


def open_edges(positions, indices):
    """How many edges have no other that runs back between the very same points."""
    _, places = np.unique(np.asarray(positions) + 0.0, axis=0, return_inverse=True)
    corners = places.ravel()[indices].astype(np.int64)
    starts, ends = corners.ravel(), np.roll(corners, -1, 1).ravel()
    forth, back = Counter((starts << 32 | ends).tolist()), Counter((ends << 32 | starts).tolist())
    return (forth - back).total()


def as_obj(points, faces, tail=""):
    lines = [f"v {x} {y} {z}" for x, y, z in points]
    lines += ["f " + " ".join(str(corner + 1) for corner in face) for face in faces]
    return "\n".join(lines) + "\n" + tail
