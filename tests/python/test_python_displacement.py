"""Displacement, and how finely shapes are diced."""

import json
from pathlib import Path

import numpy as np
import pytest
from cages import CUBE_FACES, CUBE_POINTS, HOUSE_FACES, HOUSE_POINTS, as_obj, cage, open_edges
from harness import read_pfm, write_pfm
from numpy.testing import assert_allclose, assert_array_equal

import irradia

NOISE = {"type": "noise", "scale": 3}
ROCK = {"type": "icosahedron", "displacement": NOISE | {"mapping": "position"}}
SAND = {"type": "quad", "size": 40, "displacement": NOISE | {"mapping": "position"}}
RAYS = np.random.default_rng(1).normal(size=(4000, 3))
# Every face has the whole picture, so every edge is a seam.
SEAMS = {"uvs": [[0, 0], [1, 0], [1, 1], [0, 1]], "uv_corners": [0, 1, 2, 3] * 6}


def scene_of(*shapes, size=48, camera=None):
    scene = irradia.Scene(threads=2, strict=True)
    scene["environment"] = {"type": "gradient"}
    scene["image.size"] = size
    scene["render"] = {"spp": 1, "denoise": False}
    scene["camera"] = camera or {}
    for shape in shapes:
        scene.add("objects", shape)
    return scene


def count(scene):
    return scene.info()["triangles"]


def test_a_wave_has_its_true_heights_and_normals():
    u = (np.arange(256) + 0.5) / 256
    wave = {"pixels": np.tile(0.5 + 0.5 * np.sin(4 * np.pi * u), (2, 1))}
    shape = {"type": "quad", "displacement": wave, "displacement_midlevel": 0.25}
    x, z = np.random.default_rng(2).uniform(-0.45, 0.45, (2, 500))
    hits = scene_of(shape, size=200).intersect(np.stack([x, 0 * x + 1, z], 1), [0, -1, 0])
    assert_allclose(hits.point[:, 1], 0.1 * (0.25 + 0.5 * np.sin(4 * np.pi * x)), atol=2e-4)
    slopes = -hits.normal[:, 0] / hits.normal[:, 1]
    assert_allclose(slopes, 0.2 * np.pi * np.cos(4 * np.pi * x), atol=0.01)


def test_a_procedural_texture_displaces_by_what_it_shows_as_a_colour():
    glow = {"type": "diffuse", "color": 0, "emission": NOISE}
    scene = scene_of(
        {"type": "quad", "displacement": NOISE, "material": glow, "edge_length": 0.004}
    )
    x, z = np.random.default_rng(3).uniform(-0.49, 0.49, (2, 300))
    rays = np.stack([x, 0 * x + 1, z], 1), [0, -1, 0]
    shown = scene.radiance(*rays, spp=1)[:, 0]
    assert shown.std() > 0.05
    assert_allclose(scene.intersect(*rays).point[:, 1], 0.1 * shown, atol=3e-4)


@pytest.mark.parametrize("height", [0.25, -0.25])
def test_an_even_height_moves_a_boxs_faces_and_keeps_its_edges(height):
    box = {"type": "box", "size": 2, "displacement": 1, "displacement_height": height}
    scene = scene_of(box | {"edge_length": 0.2})
    assert_allclose(np.abs(scene.triangles("objects").positions).max(1), 1 + height, atol=1e-3)
    hits = scene.intersect([0, 0, 0], RAYS)
    assert_allclose(np.abs(hits.normal).max(1), 1, atol=1e-3)


def test_a_sphere_grows_and_no_height_leaves_a_coarse_meshs_normals_as_they_were():
    hits = scene_of({"type": "sphere", "displacement": 2}).intersect([0, 0, 0], RAYS)
    assert_allclose(np.linalg.norm(hits.point, axis=1), 1.2, atol=1e-3)
    normals = np.divide(CUBE_POINTS, 3**0.5)
    coarse = cage(CUBE_POINTS, CUBE_FACES, subdivision="none", normals=normals)
    plain, diced = (
        scene_of(shape).intersect([0, 0, 0], RAYS)
        for shape in (coarse, coarse | {"displacement": 0})
    )
    assert_allclose(diced.normal, plain.normal, atol=2e-3)


@pytest.mark.parametrize(
    "shape",
    [
        {"type": "box"},
        {"type": "sphere"},
        {"type": "cylinder", "segments": 9},
        {"type": "tetrahedron"},
        cage(CUBE_POINTS, CUBE_FACES, subdivision="none", **SEAMS),
        cage(CUBE_POINTS, CUBE_FACES, creases=[[0, 1], [1, 2]], **SEAMS),
        cage(CUBE_POINTS, CUBE_FACES, subdivision="loop", **SEAMS),
        cage(HOUSE_POINTS, HOUSE_FACES, uvs=np.array(HOUSE_POINTS)[:, :2]),
    ],
)
def test_seams_and_hard_edges_do_not_crack(shape):
    shape = shape | {"displacement": NOISE, "displacement_height": 0.2}
    assert open_edges(*scene_of(shape | {"edge_length": 0.11}).triangles("objects")) == 0
    # From close by, triangles of very different sizes meet.
    near = scene_of(shape, size=16, camera={"from": [0.3, 0.2, 1.3], "at": [0, 0, 0]})
    assert near.occluded([0, 0, 0], RAYS).all()


@pytest.mark.parametrize("scheme", ["none", "catmull-clark"])
def test_meshes_that_each_draw_some_faces_join_with_no_crack(scheme):
    whole = cage(CUBE_POINTS, CUBE_FACES, subdivision=scheme, displacement=NOISE, **SEAMS)
    whole["edge_length"] = 0.2
    parts = scene_of(*(whole | {"faces": faces} for faces in ([0, 3], [1], [2, 4, 5])))
    assert open_edges(*parts.triangles("objects")) == 0
    hits = [scene.intersect([0, 0, 0], RAYS) for scene in (parts, scene_of(whole))]
    assert_allclose(hits[0].normal, hits[1].normal, atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"subdivide": "auto"}])
def test_a_placed_file_is_displaced_as_one_surface_across_its_groups(options):
    lines = as_obj(HOUSE_POINTS, HOUSE_FACES).splitlines(keepends=True)
    Path("a.obj").write_text("".join(f"g {i}\n{line}" for i, line in enumerate(lines)))
    file = {"type": "file", "path": "a.obj", "edge_length": 0.2} | options
    scene = scene_of(file | {"displacement": ROCK["displacement"]}, file | {"displacement": 5})
    assert open_edges(*scene.triangles("objects.0")) == 0
    assert scene.bounds("objects.1")[0, 1] < scene.bounds("objects.0")[0, 1] - 0.3


def test_edges_are_as_long_on_the_screen_near_and_far():
    """Neighbouring pixels seldom share a triangle, which has 1/2 to 1 of a pixel's area."""
    wall = {"type": "quad", "size": [40, 1], "displacement": 0}
    for distance in 2, 20:
        scene = scene_of(wall, size=64, camera={"from": [0, distance, 0], "at": [0, 0, 0]})
        pixel = distance * 2 * np.tan(np.radians(15)) / 64
        x, z = np.random.default_rng(4).uniform(-3, 3, (2, 4000)) * pixel
        hits = scene.intersect(np.stack([x, 0 * x + 1, z], 1), [0, -1, 0])
        assert 36 <= len(set(hits.primitive)) <= 36 * 5
        assert count(scene) < 60000  # Evenly, the nearer would have 150,000 or more.


def test_the_count_goes_with_the_picture_and_the_rate():
    counts = [count(scene_of(ROCK, size=size)) for size in (32, 128)]
    assert counts[1] == 16 * counts[0]
    coarse = scene_of(ROCK, size=128)
    coarse["render.dicing_rate"] = 8
    assert count(coarse) == counts[0]


@pytest.mark.parametrize("shape", [SAND, cage(CUBE_POINTS, CUBE_FACES)])
def test_the_budget_holds_and_is_mostly_used(shape):
    scene = scene_of(shape, ROCK, size=4000, camera={"from": [0, 2, 6], "at": [0, 0, 0]})
    scene["render.dicing_budget"] = 20000
    with pytest.warns(irradia.SceneWarning, match="raise render.dicing_budget"):
        assert 5000 < count(scene) <= 20000 + 32


def test_instances_share_one_mesh_that_suits_the_nearest():
    camera = {"from": [0, 0, 12], "at": [0, 0, 0]}
    alone, many = scene_of(ROCK, camera=camera), scene_of(camera=camera)
    many["shapes.rock"] = ROCK
    for z in range(-2000, 1, 10):
        many.add("objects", type="instance", of="rock", transform={"translate": [0, 0, z]})
    hits = [scene.intersect([0, 0, 0], RAYS).distance for scene in (alone, many)]
    assert_allclose(hits[0], hits[1], rtol=1e-4)
    assert many.info()["instances"] == 201


@pytest.mark.filterwarnings("ignore:.*dicing_budget")
def test_a_picture_does_not_depend_on_the_edits_that_led_to_it():
    edits = [
        ("camera", {"from": [0, 2, 5], "at": [0, 0, 0]}),
        ("camera.from", [3, 1, 2]),
        ("image.size", 24),
        ("objects.0.displacement.scale", 5),
        ("objects.0.displacement_height", 0.3),
        ("render.dicing_budget", 9000),
        ("objects.2.subdivision", "loop"),
        ("objects.2.transform", {"scale": 0.5}),
        ("camera", {"orbit": [80, 30]}),
    ]
    shapes = ROCK, SAND | {"size": 6}, cage(np.add(CUBE_POINTS, [-2, 1, 0]), CUBE_FACES)
    edited = scene_of(*shapes, size=16)
    last = edited.render().color
    for done, (path, value) in enumerate(edits, 1):
        edited[path] = value
        fresh = scene_of(*shapes, size=16)
        for step in edits[:done]:
            fresh[step[0]] = step[1]
        picture = edited.render().color
        assert_array_equal(picture, fresh.render().color, path)
        assert not np.array_equal(picture, last), path
        last = picture


def test_a_height_map_that_changes_on_disk_is_read_again():
    scene = scene_of({"type": "quad", "displacement": {"path": "height.pfm"}})
    for side, height in (1, 1), (2, 3):
        write_pfm("height.pfm", np.full((side, side, 3), height))
        scene["render.seed"] = side
        assert_allclose(scene.intersect([0, 1, 0], [0, -1, 0]).point[1], height / 10, rtol=1e-6)


def test_without_redice_a_new_camera_keeps_the_triangles():
    def middle_depths(redice):
        scene = scene_of(SAND, size=15)
        scene["render.redice"] = redice
        for height in 30, 3:
            scene["camera"] = {"from": [0.3, height, 0.2], "at": [0.3, 0, 0.2]}
            yield height - scene.render(passes=["depth"]).depth[7, 7]

    assert np.ptp(list(middle_depths(False))) < 1e-5
    assert np.ptp(list(middle_depths(True))) > 1e-3


def test_views_are_the_same_on_any_number_of_threads(command):
    command.write("a.yaml", json.dumps({"environment": "gradient", "objects": [ROCK]}))
    small = "--size", 20, "--spp", 1
    command.run("a.yaml", *small, "--views", 3, "--threads", 2, "--strict", "-o", "all-####.pfm")
    command.run("a.yaml", *small, "--views", 3, "--threads", 1, "--strict", "-o", "one-####.pfm")
    assert_array_equal(read_pfm("all-0002.pfm"), read_pfm("one-0002.pfm"))


@pytest.mark.parametrize("turn", ["", "ReverseOrientation"])
def test_pbrt_displaces_a_plymesh_before_its_transform(turn):
    Path("a.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 4\n"
        + "".join(f"property float {name}\n" for name in "xyzuv")
        + "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        + "0 0 0 0 0\n1 0 0 1 0\n1 1 0 1 1\n0 1 0 0 1\n4 0 1 2 3\n"
    )
    Path("a.pbrt").write_text(f"""WorldBegin LightSource "infinite" Scale 4 4 4 {turn}
        Texture "ramp" "float" "bilerp" "float v00" 0 "float v01" 0 "float v10" 1 "float v11" 1
        Shape "plymesh" "string filename" "a.ply" "texture displacement" "ramp"
            "float edgelength" 0.6""")
    scene = irradia.Scene.load("a.pbrt", threads=2, strict=True)
    positions, indices = scene.triangles("objects")
    assert_allclose(positions[:, 2], positions[:, 0], atol=1e-4)
    assert len(indices) == 256  # Each of 8 x 8 squares has four, whose longest edge is 0.5.
