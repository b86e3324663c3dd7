"""Each option that changes the picture, by its effect."""

import base64
import json

import numpy as np
import pytest
from harness import write_pfm
from PIL import Image

BALL = """
camera: {from: [0, 0, 5], at: [0, 0, 0]}
image: {size: [24, 16]}
render: {spp: 4}
environment: {type: gradient}
materials: {paint: {type: diffuse, color: 0.5}}
objects: [{type: sphere, material: paint}]
"""
FLAT = ("--integrator", "simple", "--set", "render.ambient=1")
# White for the scene on black, whatever its materials' shading.
MASK = (*FLAT, "--env", "none", "--filter", "none", "--set", "materials.paint.color=1")


def stats(irradia, *options, scene=BALL):
    irradia.render(scene, *options, "--stats", "stats.json")
    return json.loads((irradia.folder / "stats.json").read_text())


def png(irradia, *options, scene=BALL):
    irradia.run(irradia.write("scene.yaml", scene), *options, "-o", "out.png")
    return np.array(Image.open(irradia.folder / "out.png")).astype(int)


@pytest.mark.parametrize(
    ("size", "shape"), [("7x5", (5, 7)), ("7X5", (5, 7)), ("12", (8, 12)), ("1", (1, 1))]
)
def test_size_keeps_the_aspect_when_given_a_width(irradia, size, shape):
    assert irradia.render(BALL, "--size", size).shape[:2] == shape


def test_spp_gives_exactly_that_many_samples(irradia):
    assert stats(irradia, "--spp", 7)["samples"] == 24 * 16 * 7


def test_the_last_of_a_repeated_option_wins(irradia):
    assert stats(irradia, "--spp", 7, "--spp=2")["samples"] == 24 * 16 * 2


@pytest.mark.parametrize(("bounces", "radiance"), [(0, 1), (1, 1.5), (2, 1.75)])
def test_bounces_counts_scattering_events(irradia, bounces, radiance):
    room = """
        camera: {from: [0, 0, 0], at: [0, 0, 1]}
        objects: [{type: sphere, material: {type: diffuse, color: 0.5, emission: 1}}]"""
    picture = irradia.render(room, "--bounces", bounces, "--size", 16, "--spp", 32)
    assert picture.mean() == pytest.approx(radiance, rel=0.02)


def test_the_seed_chooses_the_noise(irradia):
    first, again, other = (irradia.render(BALL, "--seed", seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert other.mean() == pytest.approx(first.mean(), rel=0.02)


def test_threads_and_batch_change_the_work_and_not_the_picture(irradia):
    assert stats(irradia, "--threads", 3)["threads"] == 3
    usual = irradia.render(BALL, "--size", 80, "--threads", 1)
    assert np.array_equal(irradia.render(BALL, "--size", 80, "--threads", 3, "--batch", 5), usual)


def test_isa_chooses_the_kernel(irradia):
    assert stats(irradia, "--isa", "scalar")["isa"] == "scalar"


def test_a_point_lamp_shines_through_solid_glass_unless_photons_are_off(irradia):
    scene = """
        camera: {from: [0, 0.5, 1], at: [0, 0, 0], fov: 5}
        image: {size: 4}
        objects:
          - {type: quad, material: {type: diffuse}}
          - {type: box, size: [1, 0.1, 1], center: [0, 1, 0], material: {type: glass}}
        lights: [{type: point, from: [0, 2, 0]}]"""
    assert irradia.render(scene).min() > 0.03
    assert irradia.render(scene, "--unbiased").min() > 0.03
    assert irradia.render(scene, "--set", "render.photons=false").max() < 0.003


def test_the_integrators_give_their_closed_forms(irradia):
    def middle(integrator):
        options = ("--env", "2,2,2", "--spp", 64, "--set", "render.light=0,0,-1")
        return irradia.render(BALL, "--integrator", integrator, *options)[6:10, 10:14].mean()

    assert middle("simple") == pytest.approx(0.5 * 0.3)
    assert middle("path") == pytest.approx(1, rel=0.03)
    assert middle("reference") == pytest.approx(1, rel=0.03)


def test_wider_filters_blur_more_pixels(irradia):
    def blurred(name):
        picture = irradia.render(BALL, *MASK, "--filter", name, "--spp", 256)
        return np.count_nonzero((picture > 1e-4) & (picture < 1 - 1e-4))

    assert 0 == blurred("none") < blurred("box") < blurred("tent") < blurred("gaussian")
    assert blurred("blackman-harris") > blurred("box")


def test_a_filter_drops_the_radius_of_the_files_own(irradia):
    wide = BALL.replace("[24, 16]", "[24, 16], filter_radius: 5")
    assert np.array_equal(*(irradia.render(s, "--filter", "box") for s in (wide, BALL)))


def test_exposure_is_in_stops_and_leaves_floats_alone(irradia):
    options = ("--env", "0.05,0.05,0.05", "--tonemap", "none")
    assert png(irradia, *options)[0, 0, 0] == 63  # sRGB's code for 0.05.
    assert png(irradia, *options, "--exposure", 2)[0, 0, 0] == 124
    assert png(irradia, *options, "--exposure", "-1")[0, 0, 0] == 44
    assert irradia.render(BALL, *options, "--exposure", 2)[0, 0] == pytest.approx(0.05)


def test_automatic_exposure_undoes_the_lights_strength(irradia):
    dim, bright = (png(irradia, "--env", level, "--exposure", "auto") for level in (0.01, 100))
    assert abs(dim - bright).max() <= 3
    assert 30 < dim.mean() < 240


def test_each_tone_map_has_its_own_curve(irradia):
    names = ("neutral", "aces", "agx", "none")
    skies = {name: png(irradia, "--env", "1.5,0.4,0.1", "--tonemap", name)[0, 0] for name in names}
    assert list(skies["none"][:3]) == [255, 170, 89]
    assert all(abs(skies[a] - skies[b]).max() > 3 for a in names for b in names if a < b)
    assert np.array_equal(png(irradia, "--env", "1.5,0.4,0.1")[0, 0], skies["neutral"])


def test_env_takes_a_colour(irradia):
    assert irradia.render(BALL, "--env", "1,2,3")[0, 0] == pytest.approx([1, 2, 3])


@pytest.mark.parametrize("name", ["studio", "sky"])
def test_env_takes_a_built_in_name(irradia, name):
    picture = irradia.render(BALL, "--env", name)
    assert np.array_equal(picture, irradia.render(BALL.replace("gradient", name)))
    assert not np.array_equal(picture, irradia.render(BALL))


def test_env_takes_a_panorama_that_env_rotate_turns(irradia):
    panorama = np.ones((4, 16, 3))
    panorama[:, 4:12] = 3  # The half around -z.
    write_pfm(irradia.folder / "half.pfm", panorama)
    assert irradia.render(BALL, "--env", "half.pfm")[0, 0] == pytest.approx(3, rel=0.01)
    turned = irradia.render(BALL, "--env-rotate", 180, "--env", "half.pfm")
    assert turned[0, 0] == pytest.approx(1, rel=0.01)


def test_background_changes_what_is_behind_and_not_the_light(irradia):
    usual, white = png(irradia), png(irradia, "--background", "1,1,1")
    clear = png(irradia, "--background", "transparent")
    assert list(white[0, 0, :3]) == [255, 255, 255]
    assert np.array_equal(white[8, 12], usual[8, 12])
    assert (clear[0, 0, 3], clear[8, 12, 3]) == (0, 255)
    assert np.array_equal(png(irradia, "--background", "1,1,1", "--background", "env"), usual)


def test_ground_is_a_floor_or_only_its_shadow(irradia):
    def below_and_far(ground):
        view = ("--look-from", "0,1,6", "--fov", 60, "--size", "32x32", "--spp", 32)
        picture = irradia.render(BALL, "--ground", ground, "--env", "1,1,1", *view)
        return picture[21, 15:17].mean(), picture[-1, :3].mean()

    assert below_and_far("none") == pytest.approx((1, 1), abs=0.05)
    below, far = below_and_far("shadow")
    assert below < 0.85 < 0.95 < far
    assert below_and_far("plane")[1] == pytest.approx(0.6, abs=0.05)


@pytest.mark.parametrize(("choice", "x"), [("0", 3), ("1", 4), ("Main: [wide]", 4), ("null", 5)])
def test_camera_takes_a_name_or_an_index(irradia, choice, x):
    cameras = """cameras:
      first: {from: [3, 0, 0]}
      "Main: [wide]": {from: [4, 0, 0]}
      "null": {from: [5, 0, 0]}"""
    camera = stats(irradia, "--fov", 50, "--camera", choice, scene=BALL + cameras)["camera"]
    assert camera["from"] == pytest.approx([x, 0, 0])
    assert camera["fov"][1] == pytest.approx(50)


def test_look_from_and_look_at_pose_the_camera(irradia):
    camera = stats(irradia, "--look-from", "-1,2.5,3e1", "--look-at", "0, 1, 0")["camera"]
    assert camera["from"] == pytest.approx([-1, 2.5, 30])
    assert camera["at"] == pytest.approx([0, 1, 0])


def test_fov_is_vertical_whatever_the_files_axis(irradia):
    scene = BALL.replace("at:", "axis: horizontal, at:")
    mask = irradia.render(scene, *MASK, "--fov", 60, "--size", "200x100")[..., 0]
    height = 100 * np.tan(np.arcsin(1 / 5)) / np.tan(np.radians(30))
    assert mask.max(axis=1).sum() == pytest.approx(height, abs=1.5)


@pytest.mark.parametrize(
    ("options", "direction"),
    [
        (["--orbit", "90,0"], [1, 0, 0]),
        (["--orbit", "-90,0"], [-1, 0, 0]),
        (["--orbit", "0,30"], [0, 0.5, 0.75**0.5]),
        (["--orbit", "90,30", "--up", "z"], [0.75**0.5, 0, 0.5]),
    ],
)
def test_orbit_replaces_the_files_pose(irradia, options, direction):
    camera = stats(irradia, *options, scene=BALL.replace("[0, 0, 0]", "[0, 7, 0]"))["camera"]
    assert camera["from"] / np.linalg.norm(camera["from"]) == pytest.approx(direction, abs=1e-3)


@pytest.mark.parametrize("move", [("--orbit", "0,0"), ("--margin", 0), ("--look-from", "0,0,2")])
def test_moving_the_camera_drops_the_files_near_plane(irradia, move):
    moved = irradia.render(BALL.replace("at:", "near: 3.9, at:"), *move)
    assert np.array_equal(moved, irradia.render(BALL, *move))


@pytest.mark.parametrize("margin", [0.05, 0.3])
@pytest.mark.parametrize("lens", ["fov: 40", "type: orthographic, size: 30"])
def test_margin_is_the_share_left_clear(irradia, margin, lens):
    scene = BALL.replace("at:", f"{lens}, at:")
    mask = irradia.render(scene, *MASK, "--margin", margin, "--size", "100x100")[..., 0]
    assert mask.max(axis=0).sum() == pytest.approx(100 * (1 - 2 * margin), abs=2)


@pytest.mark.parametrize(
    ("settings", "color"),
    [
        (["materials.paint.color=[0.1, 0.2, 0.3]"], [0.1, 0.2, 0.3]),
        (["materials.paint.color=0.1,0.2,0.3"], [0.1, 0.2, 0.3]),
        (["materials.paint.color=#ff0000"], [1, 0, 0]),
        (["materials.paint.color=null"], 0.8),
        (["materials.0.color={type: scale, by: 0.25}"], 0.25),
        (["materials.paint={type: diffuse}"], 0.8),
        (["objects.0.material.color=0.1"], 0.1),
        (["materials.new={type: diffuse, color: 0.3}", "objects.0.material=new"], 0.3),
        (["objects.0.type=box"], 0.5),
        (["objects.0.center=0,9,0", "environment={type: constant, color: 2}"], 2),
        (["objects.0.transform={translate: [9, 0, 0]}", "environment=none"], 0),
    ],
)
def test_set_reaches_any_parameter(irradia, settings, color):
    picture = irradia.render(BALL, *FLAT, *(f"--set={setting}" for setting in settings))
    assert picture[8, 12] == pytest.approx(color)


def test_set_finds_names_that_hold_dots(irradia):
    scene = BALL.replace("paint", "Material.001")
    for setting in ("Material.001.color=0.1", "Material.001={type: diffuse, color: 0.1}"):
        picture = irradia.render(scene, *FLAT, "--set", f"materials.{setting}")
        assert picture[8, 12] == pytest.approx(0.1)


@pytest.fixture
def model(irradia):
    """A glTF triangle that is red in one variant, and that two animations move along x."""
    corners, times = [-1, -1, 0, 1, -1, 0, 0, 1, 0], [0, 1]
    near, far = [3, 0, 0, 4, 0, 0], [7, 0, 0, 9, 0, 0]
    data = np.array(corners + times + near + far, "<f4").tobytes()

    def accessor(first, count, kind, **more):
        fixed = {"bufferView": 0, "componentType": 5126}
        return {**fixed, "byteOffset": 4 * first, "count": count, "type": kind, **more}

    def animation(name, output):
        channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
        return {"name": name, "samplers": [{"input": 1, "output": output}], "channels": [channel]}

    variants = "KHR_materials_variants"
    primitive = {
        "attributes": {"POSITION": 0},
        "material": 0,
        "extensions": {variants: {"mappings": [{"material": 1, "variants": [0]}]}},
    }
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    gltf = {
        "asset": {"version": "2.0"},
        "extensions": {variants: {"variants": [{"name": "Red, 2"}]}},
        "buffers": [{"uri": uri, "byteLength": len(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [
            accessor(0, 3, "VEC3", min=[-1, -1, 0], max=[1, 1, 0]),
            accessor(9, 2, "SCALAR", min=[0], max=[1]),
            accessor(11, 2, "VEC3"),
            accessor(17, 2, "VEC3"),
        ],
        "materials": [{}, {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
        "meshes": [{"primitives": [primitive]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
        "animations": [animation("near", 2), animation("far: 1", 3)],
    }
    return irradia.write("model.gltf", json.dumps(gltf))


def test_animation_and_import_settings_apply_before_the_file_is_read(irradia, model):
    def right(*options):
        return irradia.info(model, *options)["bounds"]["high"][0]

    assert irradia.info(model)["animations"] == ["near", "far: 1"]
    assert right() == pytest.approx(1)
    assert right("--animation", "far: 1") == pytest.approx(8)
    assert right("--animation", 1, "--set", "import.time=0.5") == pytest.approx(9)


def test_variant_chooses_materials(irradia, model):
    assert irradia.render_file(model, *FLAT, "--size", 16)[9, 8] == pytest.approx(1)
    red = irradia.render_file(model, *FLAT, "--size", 16, "--variant", "Red, 2")
    assert red[9, 8] == pytest.approx([1, 0, 0])
