"""Subdivision surfaces, against closed forms and against subdivision done the plain way."""

from pathlib import Path

import numpy as np
import pytest
from cages import (
    CUBE_FACES,
    CUBE_POINTS,
    HOUSE_FACES,
    HOUSE_POINTS,
    as_obj,
    cage,
    open_edges,
    refined,
)
from numpy.testing import assert_allclose, assert_array_equal

import irradia

TETRAHEDRON = [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]
TETRAHEDRON_FACES = [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]


def scene_of(*shapes, size=256):
    scene = irradia.Scene(threads=2, strict=True)
    scene["environment"] = {"type": "constant"}
    scene["image.size"] = size
    for shape in shapes:
        scene.add("objects", shape)
    return scene


def triangles(shape):
    return scene_of(shape).triangles("objects")


def gaps(scene, points, centre=(0, 0, 0)):
    """How far each point is from the surface, along the ray to it from the centre."""
    rays = np.subtract(points, centre)
    return np.abs(scene.intersect(centre, rays).distance - 1) * np.linalg.norm(rays, axis=1)


def grid(side, height):
    """Quads in the plane z = 0, a unit wide and centred on the origin, lifted by a function."""
    y, x = np.mgrid[:side, :side] - (side - 1) / 2
    first = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    points = np.stack([x, y, height(x, y)], -1).reshape(-1, 3)
    return points, (first + np.array([0, 1, side + 1, side])).tolist()


def test_a_regular_grid_gives_the_b_spline_of_a_paraboloid():
    """A cubic B-spline lifts x^2 by 1/3, and leaves what is linear as it is."""
    points, faces = grid(9, lambda x, y: x * x + y * y)
    colors = np.tile(0.5 + points[:, :1] / 10, 3)
    glow = {"type": "diffuse", "color": 0, "emission": {"type": "vertex_color"}}
    scene = scene_of(
        cage(points, faces, uvs=points[:, :2] / 8, colors=colors, material=glow), size=2048
    )
    x, y = np.random.default_rng(1).uniform(-2.5, 2.5, (2, 500))
    origins = np.stack([x, y, 0 * x + 99], -1)
    hits = scene.intersect(origins, [0, 0, -1])
    normals = np.stack([-2 * x, -2 * y, 0 * x + 1], -1)
    assert_allclose(hits.point[:, 2], x * x + y * y + 2 / 3, atol=0.01)
    assert_allclose(hits.normal, normals / np.linalg.norm(normals, axis=1)[:, None], atol=0.01)
    assert_allclose(hits.uv, origins[:, :2] / 8, atol=1e-5)
    assert_allclose(scene.radiance(origins, [0, 0, -1], spp=1)[:, 0], 0.5 + x / 10, atol=1e-5)


@pytest.mark.parametrize("levels", [0, 1, 3])
def test_loop_takes_a_tetrahedrons_corners_to_a_fifth(levels):
    """At a valence of 3 the limit is 2/5 of the point and 1/5 of each neighbour."""
    positions, indices = triangles(
        cage(TETRAHEDRON, TETRAHEDRON_FACES, subdivision="loop", levels=levels)
    )
    assert len(indices) == 4 * 4**levels
    assert len(positions) == len(indices) / 2 + 2  # By Euler, so every copy has been merged.
    for corner in TETRAHEDRON:
        assert np.linalg.norm(positions - np.divide(corner, 5), axis=1).min() < 1e-6


def test_loop_gives_the_box_spline_of_a_paraboloid():
    """It lifts x^2 + y^2 by the mean over the ring, with weights of 1/12."""
    points, quads = grid(9, lambda x, y: 0 * x)
    x, y = points[:, 0] - points[:, 1] / 2, points[:, 1] * 0.75**0.5
    indices = np.array(quads)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    shape = {"positions": np.stack([x, y, x * x + y * y], -1), "indices": indices, "levels": 3}
    x, y, z = triangles({"type": "mesh", "subdivision": "loop"} | shape).positions.T
    is_inner = np.hypot(x, y) < 1.5
    assert is_inner.sum() > 400
    assert_allclose(z[is_inner], (x * x + y * y)[is_inner] + 0.5, atol=1e-5)


@pytest.mark.parametrize(
    ("points", "faces", "creases", "corners"),
    [
        (CUBE_POINTS, CUBE_FACES, {}, {}),
        (CUBE_POINTS, CUBE_FACES, {(0, 1): 2, (1, 2): 2, (2, 6): 1}, {7: 2}),
        (HOUSE_POINTS, HOUSE_FACES, {}, {}),
        (HOUSE_POINTS, HOUSE_FACES, {(i, (i + 1) % 5): 10 for i in range(5)}, {10: 10}),
    ],
)
def test_catmull_clark_is_the_limit_of_plain_refinement(points, faces, creases, corners):
    shape = cage(points, faces)
    if creases:
        shape |= {"creases": list(creases), "crease_sharpness": list(creases.values())}
        shape |= {"sharp_vertices": list(corners), "vertex_sharpness": list(corners.values())}
    scene = scene_of(shape, size=1024)
    sharpness = {frozenset(ends): value for ends, value in creases.items()} | corners
    assert gaps(scene, refined(points, faces, sharpness, 5)).max() < 0.004
    assert open_edges(*scene.triangles("objects")) == 0


def test_a_cube_with_every_edge_sharp_stays_a_cube_with_flat_normals():
    creases = [[face[i - 1], face[i]] for face in CUBE_FACES for i in range(4)]
    rays = np.random.default_rng(2).normal(size=(300, 3))
    hits = scene_of(cage(CUBE_POINTS, CUBE_FACES, creases=creases)).intersect([0, 0, 0], rays)
    assert_allclose(np.abs(hits.point).max(1), 1, atol=1e-5)
    assert_allclose(hits.normal, np.trunc(hits.point * 1.00002), atol=1e-4)


@pytest.mark.parametrize(("boundary", "reach"), [("corners", 1), ("edges", 2 / 3)])
def test_a_lone_quad_keeps_its_corners_or_becomes_their_spline(boundary, reach):
    diamond = [[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]]
    scene = scene_of(cage(diamond, [[0, 1, 2, 3]], boundary=boundary))
    assert_allclose(scene.bounds("objects")[1], [reach, reach, 0], atol=1e-6)
    assert_allclose(scene.intersect([reach - 0.01, 0, 1], [0, 0, -1]).normal, [0, 0, 1], atol=1e-5)


def test_uv_seams_stay_seams_and_do_not_open_the_surface():
    square = [[0, 0], [1, 0], [1, 1], [0, 1]]
    scene = scene_of(cage(CUBE_POINTS, CUBE_FACES, uvs=square, uv_corners=[0, 1, 2, 3] * 6))
    hits = scene.intersect([0, 0, 0], [[0, 0, 1], [0.999, 0.999, 1], [1, 0, 0.999]])
    assert_allclose(hits.uv, [[0.5, 0.5], [1, 1], [0, 0.5]], atol=0.005)
    assert open_edges(*scene.triangles("objects")) == 0


def test_triangles_that_are_split_at_their_seams_are_joined():
    split = np.array(TETRAHEDRON)[TETRAHEDRON_FACES].reshape(-1, 3)
    whole = cage(TETRAHEDRON, TETRAHEDRON_FACES, subdivision="loop")
    loose = {"type": "mesh", "positions": split, "subdivision": "loop"}
    assert_array_equal(triangles(loose).positions, triangles(whole).positions)


def test_a_smooth_surface_is_within_an_eighth_of_a_pixel_with_few_triangles():
    scene = scene_of(cage(CUBE_POINTS, CUBE_FACES), size=200)
    scene["camera"] = {"type": "orthographic", "size": 2}
    truth = triangles(cage(CUBE_POINTS, CUBE_FACES, levels=5)).positions
    assert 0.02 < gaps(scene, truth).max() / (2 / 200) < 0.2
    assert scene.info()["triangles"] < 10000  # Its area is 90,000 pixels.


def test_polygons_without_subdivision_are_covered_exactly():
    notched = [[0, 0, 0], [4, 0, 0], [4, 4, 0], [2, 1, 0], [0, 4, 0], [9, 9, 9]]
    shape = cage(notched, [[1, 2, 3, 4, 0], [0, 1, 5]], subdivision="none", faces=[0])
    positions, indices = triangles(shape)
    a, b, c = positions[indices].transpose(1, 0, 2)
    assert np.abs(np.cross(b - a, c - a)[:, 2]).sum() / 2 == 10
    assert len(positions) == 5


@pytest.mark.parametrize("scheme", ["catmull-clark", "loop"])
def test_tangled_cages_stay_inside_their_hull(scheme):
    random = np.random.default_rng(3)
    for _ in range(40):
        faces = [random.integers(0, 7, random.integers(3, 6)).tolist() for _ in range(8)]
        shape = cage(random.random((8, 3)), faces, subdivision=scheme, levels=2)
        positions, _ = triangles(shape | {"uvs": random.random((8, 2))})
        assert np.abs(positions - 0.5).max() < 0.6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"counts": [4] * 5}, "add up to 20, but it has 24"),
        ({"counts": [5]}, "24 corners do not make whole polygons of 5"),
        ({"counts": [2, 22]}, "polygon 0 has 2 corners"),
        ({"corners": [8] * 24}, "element 0 of 'corners' is 8"),
        ({"indices": [0, 1, 2]}, "both 'indices' and 'corners'"),
        ({"faces": [6]}, "has 6 polygons"),
        ({"uv_corners": [0] * 24}, "has 0 uvs"),
        ({"uvs": [[0, 0]], "uv_corners": [0]}, "24 corners but 1 'uv_corners'"),
        ({"creases": [[0, 8]]}, "element 0 of 'creases' is 8"),
        ({"creases": [[0, 6]]}, "no edge joins vertices 0 and 6"),
        ({"creases": [[0, 1]], "crease_sharpness": [1, 2]}, "one for each, or one for all"),
        ({"sharp_vertices": [8]}, "element 0 of 'sharp_vertices' is 8"),
        ({"levels": 13}, "limit is 67108864; lower 'levels'"),
        ({"edge_length": 1e-4}, "limit is 67108864; raise the edge length"),
        ({"counts": [300], "corners": [0, 1, 2] * 100}, "300 corners, and the limit"),
        ({"counts": [3], "corners": [0, 1, 2] * 300}, "more than 256 faces meet"),
    ],
)
def test_a_bad_cage_is_refused_with_its_cause(change, message):
    with pytest.raises(irradia.Error, match=message):
        scene_of(cage(CUBE_POINTS, CUBE_FACES) | change).info()


# Files.


def loaded(name, text, **options):
    Path(name).write_text(text)
    return irradia.Scene.load(name, threads=2, strict=True, **options)


def as_ply(points, faces):
    """Each face has vertices of its own, as exporters write for flat shading."""
    rows = [" ".join(map(str, points[corner])) for face in faces for corner in face]
    head = f"ply\nformat ascii 1.0\nelement vertex {len(rows)}\n"
    head += "".join(f"property float {axis}\n" for axis in "xyz")
    head += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    numbers = iter(range(len(rows)))
    lists = [" ".join(map(str, [len(face)] + [next(numbers) for _ in face])) for face in faces]
    return head + "\n".join(rows + lists) + "\n"


def as_off(points, faces):
    rows = [*points, *([len(face), *face] for face in faces)]
    return f"OFF {len(points)} {len(faces)} 0\n" + "".join(
        " ".join(map(str, row)) + "\n" for row in rows
    )


@pytest.mark.parametrize(
    ("name", "write"), [("a.obj", as_obj), ("a.ply", as_ply), ("a.off", as_off)]
)
def test_a_file_is_subdivided_on_request_with_its_own_polygons(name, write):
    scene = loaded(name, write(HOUSE_POINTS, HOUSE_FACES), subdivide="auto")
    assert gaps(scene, refined(HOUSE_POINTS, HOUSE_FACES, {}, 4)).max() < 0.005
    assert loaded(name, write(HOUSE_POINTS, HOUSE_FACES)).info()["triangles"] == 18


def test_an_obj_with_tags_is_a_cage_unless_the_user_says_otherwise():
    text = as_obj(CUBE_POINTS, CUBE_FACES, "t crease 4/2/0 0 1 1 2 2 1\nt corner 1/1/0 7 2\n")
    same = cage(CUBE_POINTS, CUBE_FACES, creases=[[0, 1], [1, 2]], crease_sharpness=[2, 1])
    same |= {"sharp_vertices": [7], "vertex_sharpness": [2]}
    assert_array_equal(loaded("a.obj", text).triangles("objects")[0], triangles(same)[0])
    assert loaded("a.obj", text, subdivide="none").info()["triangles"] == 12
    holed = loaded("a.obj", text + "t hole 1/0/0 0\n")
    assert_array_equal(holed.occluded([0, 0, 0], [[0, 0, 1], [0, 0, -1]]), [False, True])


@pytest.mark.parametrize(
    ("tag", "message"),
    [
        ("t crease 2/1/0 0 8 1", "a.obj:15: the tag uses vertex 8"),
        ("t crease 2/1/0 0 6 1", "a.obj:15: no edge joins vertices 0 and 6"),
        ("t crease 3/1/0 0 1 2 1", "a.obj:15: the tag needs pairs"),
        ("t crease 0 1 2", "a.obj:15: a tag needs its counts"),
        ("t corner 1/1/0 -1 2", "a.obj:15: the tag has -1"),
        ("t corner 2000000000/1/0 1", "a.obj:15: "),
        ("t hole 1/0/0 6", "uses face 6"),
        ("t creasemethod 0/0/1 chaikin", "a.obj:15: the tag 'creasemethod' is ignored"),
    ],
)
def test_a_bad_tag_is_named_with_its_line(tag, message):
    with pytest.raises(irradia.Error, match=message):
        loaded("a.obj", as_obj(CUBE_POINTS, CUBE_FACES, tag + "\n"))


def test_the_parts_of_an_obj_make_the_same_surface_as_the_whole():
    """Each face of a ring has a group of its own, and the camera is close to one side."""
    around, across = np.mgrid[:12, :6].reshape(2, -1)
    radius, turn = 2 + np.cos(across * np.pi / 3), around * np.pi / 6
    points = np.stack([radius * np.cos(turn), np.sin(across * np.pi / 3), radius * np.sin(turn)], 1)
    steps = [(0, 0), (0, 1), (1, 1), (1, 0)]
    faces = np.stack([(around + a) % 12 * 6 + (across + b) % 6 for a, b in steps], 1)
    whole = as_obj(points, faces, "t crease 2/1/0 0 1 3\n")
    parts = "".join(f"g {i}\n{line}" for i, line in enumerate(whole.splitlines(keepends=True)))
    rays = np.random.default_rng(4).normal(size=(3000, 3))
    found = []
    for text in whole, parts:
        scene = loaded("a.obj", text)
        scene["camera"] = {"from": [3.5, 0.5, 0], "at": [0, 0, 0]}
        scene["image.size"] = 64
        found.append((scene.info()["triangles"], scene.intersect([2, 0, 0], rays).distance))
    assert found[0][0] == found[1][0]
    assert_array_equal(found[0][1], found[1][1])
    assert len(scene["objects"]) == 72


@pytest.mark.parametrize(
    "name",
    [
        "catmark_cube_corner4",
        "catmark_cube_creases0",
        "catmark_pyramid_creases1",
        "loop_cube_creases0",
    ],
)
def test_opensubdivs_own_cages_match_their_baselines(test_data, name):
    """Those are the cage after three levels, so they have the same limit, but at a tip that was
    to stay sharp for longer."""
    folder = test_data / "assets/displacement/creases"
    whole = irradia.Scene.load(folder / f"{name}.obj", threads=2, strict=True)
    baseline = irradia.Scene.load(folder / f"{name}_level2.obj", threads=2, subdivide="auto")
    points = baseline.triangles("objects").positions
    assert np.quantile(gaps(whole, points, points.mean(0)), 0.9) < 0.001


def test_a_cage_like_a_needle_does_not_spend_the_whole_budget(tmp_path):
    (tmp_path / "needle.obj").write_text(
        "v -1 0 1\nv 1 0 1\nv 1 0 -100\nv -1 0 -1\nv 0 2 0\n"
        "f 4 3 2 1\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n"
        "t crease 4/2/0 0 1 1 2 2.5 10\nt corner 1/1/0 4 3\nt hole 1/0/0 3\n"
    )
    assert 100 < irradia.Scene.load("needle.obj", threads=2).info()["triangles"] < 600_000
