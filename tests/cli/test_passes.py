"""Passes, against closed forms, and their files, as OpenImageIO reads them."""

import json

import numpy as np
import pytest
from harness import read_pfm, write_pfm
from PIL import Image
from scenes import FRONT, SKY, lamp, matte, pixel_centers, sphere, wall

SIZE = 24
ALL = "alpha,depth,normal,albedo,position,uv,object,material,samples"
BALL_AND_WALL = {
    "camera": FRONT,
    "environment": SKY,
    "materials": {"unused": matte(0), "red": matte([0.8, 0.1, 0.2]), "grey": matte(0.5)},
    "objects": [wall("grey", z=-1, size=1.5), sphere([0, 0, 0], 0.5, "red", name="ball")],
}


def save(irradia, scene, *options):
    irradia.run(irradia.write("a.yaml", json.dumps(scene)), "--size", SIZE, "--spp", 4, *options)


def passes(irradia, scene, names, *options):
    save(irradia, scene, "--passes", names, "-o", "{pass}.pfm", *options)
    return [read_pfm(irradia.folder / f"{name}.pfm") for name in names.split(",")]


def regions():
    x, y = pixel_centers(SIZE)
    ball = x * x + y * y < 0.25
    return ball, ~ball & (np.maximum(abs(x), abs(y)) < 0.75)


def test_depth_position_and_ids_are_those_of_the_pixels_centre(irradia):
    names = "depth,position,object,material"
    depth, position, objects, materials = passes(irradia, BALL_AND_WALL, names)
    x, y = pixel_centers(SIZE)
    ball, back = regions()
    z = np.where(ball, np.sqrt(abs(0.25 - x * x - y * y)), -1)
    hit = ball | back
    assert depth[..., 0] == pytest.approx(hit * (5 - z), abs=1e-5)
    assert position == pytest.approx(hit[..., None] * np.dstack([x, y, z]), abs=1e-5)
    assert np.array_equal(objects[..., 0], back + 2 * ball)
    assert np.array_equal(materials[..., 0], 3 * back + 2 * ball)


def test_depth_is_along_the_axis_whatever_the_lens_and_the_origin(irradia):
    far = wall(matte(0.5), z=3e5, size=100)
    camera = {"from": [0, 0, 3e5 + 7], "at": [0, 0, 0], "fov": 90, "aperture": 2, "near": 1}
    depth, position = passes(irradia, {"camera": camera, "objects": [far]}, "depth,position")
    assert depth == pytest.approx(7, abs=1e-4)
    assert position[..., 2] == pytest.approx(3e5, abs=0.04)
    assert position[..., 0] == pytest.approx(7 * pixel_centers(SIZE)[0], abs=1e-4)


@pytest.mark.parametrize("options", [(), ("--spectral",), ("--device", "emulated")])
def test_roughness_and_metalness_are_the_materials_own(irradia, options):
    write_pfm(irradia.folder / "map.pfm", np.full((1, 1, 3), 0.375))
    steel, texture = {"type": "metal", "roughness": 0.2}, {"type": "image", "path": "map.pfm"}
    finishes = [
        (matte(0.5), 1, 0),
        (steel, 0.2, 1),
        ({"type": "glass", "roughness": 0.1}, 0.1, 0),
        ({"type": "principled", "roughness": texture, "metallic": 0.75}, 0.375, 0.75),
        ({"type": "mix", "a": matte(1), "b": steel, "amount": 0.25}, 0.8, 0.25),
    ]
    balls = [sphere([i / 3 - 5 / 6, 0, 0], 0.16, row[0]) for i, row in enumerate(finishes)]
    scene = {"camera": FRONT, "objects": balls, "image": {"filter": "none"}}
    found = passes(irradia, scene, "roughness,metalness,albedo", "--spp", 16, *options)
    for i, (material, *expected) in enumerate(finishes):
        means = [values[11:13, 4 * i + 1 : 4 * i + 3].mean() for values in found[:2]]
        assert means == pytest.approx(expected, abs=0.06 if material["type"] == "mix" else 1e-6)
    assert found[2][12, 2] == pytest.approx(0.5)
    assert not found[0][0].any()


def test_uv_runs_across_a_quad(irradia):
    (uv,) = passes(irradia, {"camera": FRONT, "objects": [wall(matte(1))]}, "uv")
    x, y = pixel_centers(SIZE)
    assert uv[..., :2] == pytest.approx(np.dstack([x + 1, y + 1]) / 2, abs=1e-5)


def test_normal_and_albedo_are_those_of_the_first_surface(irradia):
    mirror = ("--set", "materials.red={type: metal, color: [0.8, 0.1, 0.2], roughness: 0}")
    names = "normal,albedo,position"
    normal, albedo, position = passes(irradia, BALL_AND_WALL, names, "--filter", "none", *mirror)
    ball, back = regions()
    assert normal[ball] == pytest.approx(2 * position[ball], abs=1e-3)
    assert np.allclose(normal[back], [0, 0, 1], atol=1e-6)
    assert np.allclose(albedo[ball], [0.8, 0.1, 0.2])
    assert not np.any(albedo[~ball & ~back])


def test_albedo_and_alpha_are_filtered_like_the_colour(irradia):
    scene = {"camera": FRONT, "objects": [sphere([0, 0, 0], 0.7, lamp([0.25, 0.5, 1]))]}
    color, albedo, alpha = passes(irradia, scene, "color,albedo,alpha")
    assert np.any((alpha > 0) & (alpha < 1))
    assert albedo == pytest.approx(color)
    assert alpha[..., 0] == pytest.approx(color[..., 2])


def test_the_shadow_ground_is_no_surface(irradia):
    view = ("--look-from", "0,3,3", "--set", "camera.size=4")
    bare = passes(irradia, BALL_AND_WALL, ALL, *view)
    for ground, is_same in ("shadow", True), ("plane", False):
        staged = passes(irradia, BALL_AND_WALL, ALL, *view, "--ground", ground)
        assert all(map(np.allclose, bare, staged)) == is_same


def test_passes_change_nothing_in_the_colour_and_ignore_threads(irradia):
    (plain,) = passes(irradia, BALL_AND_WALL, "color")
    first = passes(irradia, BALL_AND_WALL, "color," + ALL, "--threads", 1, "--batch", 7)
    second = passes(irradia, BALL_AND_WALL, "color," + ALL, "--threads", 3)
    assert np.array_equal(plain, first[0])
    assert all(map(np.array_equal, first, second))


def test_an_exr_holds_every_pass_as_a_layer(irradia):
    oiio = pytest.importorskip("OpenImageIO")
    files = passes(irradia, BALL_AND_WALL, "color," + ALL, "-o", "a.exr", "-o", "{pass}.exr")
    layers = ["RGB", "X", "Z", "XYZ", "RGB", "XYZ", "UV", "X", "X", "X"]
    image = oiio.ImageBuf(str(irradia.folder / "a.exr"))
    spec, pixels = image.spec(), image.get_pixels()
    assert spec.nchannels == len("".join(layers))
    assert spec.channelnames[spec.z_channel] == "Z"
    for name, letters, wanted in zip(["color", *ALL.split(",")], layers, files, strict=True):
        prefix = "" if name in ("color", "depth") else name + "."
        for i, letter in enumerate(letters):
            assert np.array_equal(pixels[..., spec.channelindex(prefix + letter)], wanted[..., i])
    names = json.loads(spec["irradia"])["names"]
    assert names == irradia.info("a.yaml")["names"]
    assert (names["objects"][2 - 1], names["materials"][3 - 1]) == ("ball", "grey")
    assert oiio.ImageBuf(str(irradia.folder / "depth.exr")).spec().channelnames == ("Z",)


def test_a_material_without_a_name_has_an_id_of_its_own(irradia):
    scene = {**BALL_AND_WALL, "objects": [wall(matte(0.2), -1), sphere([0, 0, 0], 0.5, matte(0.3))]}
    (ids,) = passes(irradia, scene, "material")
    low, high = np.unique(ids)
    assert 3 < low < high <= len(irradia.info("a.yaml")["names"]["materials"])


@pytest.mark.parametrize(("name", "key"), [("a.png", "irradia"), ("a.jpg", "comment")])
def test_a_picture_says_how_it_was_made(irradia, name, key):
    save(irradia, BALL_AND_WALL, "--seed", 9, "-o", name)
    with Image.open(irradia.folder / name) as picture:
        metadata = json.loads(picture.info[key])
    assert metadata["settings"]["render"]["seed"] == 9
    assert metadata["samples"] == 4 * SIZE * SIZE
    assert metadata["camera"]["from"] == FRONT["from"]


def test_bytes_give_a_likeness_and_say_so(irradia):
    irradia.write("a.yaml", json.dumps(BALL_AND_WALL))
    options = ("a.yaml", "--size", SIZE, "--spp", 1, "-o", "{pass}.png", "--passes")
    assert irradia.run(*options, "normal").stderr == ""
    assert "only a likeness" in irradia.run(*options, "object").stderr
    normal, ids = (np.array(Image.open(irradia.folder / f"{n}.png")) for n in ("normal", "object"))
    assert list(normal[5, 5]) == pytest.approx([127.5, 127.5, 255], abs=0.5)
    assert len(np.unique(ids.reshape(-1, 3), axis=0)) == 3


def test_skip_existing_goes_by_the_colour_which_is_written_last(irradia):
    options = ("--passes", "depth", "-o", "{pass}.pfm", "--skip-existing")
    irradia.write("depth.pfm", "left by a run that was killed")
    save(irradia, BALL_AND_WALL, *options)
    assert read_pfm(irradia.folder / "depth.pfm").any()
    finished = (irradia.folder / "color.pfm").stat()
    save(irradia, BALL_AND_WALL, *options)
    assert (irradia.folder / "color.pfm").stat().st_mtime_ns == finished.st_mtime_ns


@pytest.mark.parametrize(
    ("names", "output", "words"), [("depth,dpth", "a.exr", "dpth"), ("depth", "a.png", "{pass}")]
)
def test_passes_that_cannot_be_saved_are_wrong_usage(irradia, names, output, words):
    assert words in irradia.error("a.yaml", "--passes", names, "-o", output, status=2)


@pytest.mark.parametrize(("alpha", "is_there"), [(0.6, True), (0.5, True), (0.4, False)])
def test_all_passes_see_a_blended_surface_that_is_at_least_half_opaque(irradia, alpha, is_there):
    sheet = wall(
        matte([1, 0, 0], alpha=alpha, normal={"type": "image", "pixels": [[0.8, 0.5, 0.9]]}),
        z=1,
        size=4,
    )
    opaque = {**sheet, "material": {**sheet["material"], "alpha": float(is_there)}}
    behind = wall(matte(0.5), size=1)
    blended, expected = (
        passes(irradia, {"camera": FRONT, "environment": SKY, "objects": [front, behind]}, ALL)
        for front in (sheet, opaque)
    )
    assert all(map(np.array_equal, blended, expected))
    assert blended[1][SIZE // 2, SIZE // 2, 0] == pytest.approx(4 if is_there else 5)
