"""A model's exposure follows the light that falls on it, with no options."""

import json

import numpy as np
import pytest
from gltf_builder import SQUARE, Gltf, turn
from harness import write_pfm
from PIL import Image
from scenes import SKY, sphere

STUDIO_LEVEL = 1.125  # What white shows as, where it faces the light.
STEP = 2**0.05  # Exposure is rounded to a tenth of a stop.
LINEAR = ("--tonemap", "none", "--set", "image.encoding=linear")


def paint(gltf, color):
    base = {"baseColorFactor": [*color, 1], "metallicFactor": 0}
    matte = {"KHR_materials_specular": {"specularFactor": 0}}
    return gltf.add("materials", pbrMetallicRoughness=base, extensions=matte, doubleSided=True)


def card(grey=0.5):
    gltf = Gltf()
    gltf.place(gltf.square(material=paint(gltf, [grey] * 3)))
    gltf.front_camera()
    return gltf


def shown(viewer, model, *options):
    """From 0 to 1, with no tone map."""
    viewer.irradia.run(viewer.path(model), "--size", 16, *LINEAR, *options, "-o", "a.png")
    return np.asarray(Image.open(viewer.folder / "a.png"))[..., :3] / 255


def middle(picture):
    height, width, _ = picture.shape
    return picture[height // 2 - 1 : height // 2 + 1, width // 2 - 1 : width // 2 + 1].mean()


def stops(viewer, model, *options):
    """What the exposure came to: the levels over the light."""
    levels = shown(viewer, model, "--ground", "none", "--background", "0,0,0", *options)
    light = viewer.irradia.render_file(
        viewer.path(model), "--size", 16, "--ground", "none", "--background", "0,0,0", *options
    )
    is_measurable = (levels > 0.1) & (levels < 1)
    return np.log2(levels[is_measurable].sum() / light[is_measurable].sum())


def product(light):
    """A grey card, beside a large one that has a black and a white variant."""
    gltf = Gltf()
    black, white = paint(gltf, [0.01] * 3), paint(gltf, [0.9] * 3)
    variants = {"KHR_materials_variants": {"mappings": [{"material": white, "variants": [1]}]}}
    gltf.place(gltf.square(SQUARE * 2, material=black, extensions=variants), translation=[3, 0, 0])
    gltf.place(gltf.square(material=paint(gltf, [0.5] * 3)))
    gltf.light(light, translation=[0, 1, 3])
    names = [{"name": "Black"}, {"name": "White"}]
    gltf.json["extensions"]["KHR_materials_variants"] = {"variants": names}
    return gltf


@pytest.mark.parametrize(
    "light", [{"type": "directional", "intensity": 3}, {"type": "point", "intensity": 40}]
)
def test_a_product_has_one_exposure_in_all_variants_and_views(viewer, light):
    shots = [
        ("--variant", "Black"),
        ("--variant", "White"),
        ("--variant", "White", "--orbit", "170,10"),
        ("--variant", "White", "--orbit", "60,50"),
    ]
    found = [stops(viewer, product(light), *shot) for shot in shots]
    assert np.ptp(found) < 0.04
    assert found[0] < -0.3


def test_the_sofas_variants_have_one_exposure(viewer, test_data):
    sofa = test_data / "assets/gltf/GlamVelvetSofa/glTF-Binary/GlamVelvetSofa.glb"
    found = [stops(viewer, sofa, "--variant", name) for name in ("Champagne", "Navy", "Pale Pink")]
    assert np.ptp(found) < 0.05


@pytest.mark.parametrize("options", [(), ("--env", "sky"), ("--env", 1), ("--env", 0.2)])
def test_usual_and_dim_environments_are_left_alone_even_with_a_faint_lamp(viewer, options):
    gltf = card()
    gltf.light({"type": "point", "intensity": 0.001}, translation=[0, 0, 1])
    assert np.array_equal(
        shown(viewer, gltf, *options), shown(viewer, gltf, *options, "--exposure", 0)
    )


def test_the_sunny_side_keeps_a_stop_of_headroom(viewer):
    sky = np.zeros((64, 128, 3))
    sky[30:34, :2] = sky[30:34, -2:] = 1000  # Straight behind the camera.
    write_pfm(viewer.folder / "sky.pfm", sky)
    picture = shown(viewer, card(0.25), "--ground", "none", "--env", "sky.pfm")
    assert middle(picture) == pytest.approx(2 * 0.25 * STUDIO_LEVEL, rel=STEP - 1 + 0.02)


@pytest.mark.parametrize("mapping", [None, "equirectangular", "equal_area"])
@pytest.mark.parametrize("radiance", [3, 5000])
def test_a_bright_environment_does_not_burn_the_model_out(viewer, mapping, radiance):
    write_pfm(viewer.folder / "sky.pfm", np.full((64, 64, 3), radiance))
    panorama = ("--env", "sky.pfm", "--set", f"environment.mapping={mapping}")
    picture = shown(
        viewer, card(), "--ground", "none", *(panorama if mapping else ("--env", radiance))
    )
    assert middle(picture) == pytest.approx(0.5 * STUDIO_LEVEL, rel=STEP - 1 + 0.02)


@pytest.mark.parametrize("kind", ["directional", "point", "spot"])
@pytest.mark.parametrize("intensity", [1e-3, 1e5])
def test_a_models_own_light_is_well_exposed_in_any_unit(viewer, kind, intensity):
    gltf = card()
    cone = {"spot": {"innerConeAngle": 0.04, "outerConeAngle": 0.045}} if kind == "spot" else {}
    gltf.light({"type": kind, "intensity": intensity, **cone}, translation=[0, 0, 10])
    picture = shown(viewer, gltf, "--env", "none", "--ground", "none")
    assert middle(picture) == pytest.approx(0.5 * STUDIO_LEVEL, rel=0.1)


def test_the_meter_allows_for_a_lights_range(viewer):
    gltf = card()
    gltf.light({"type": "point", "intensity": 100, "range": 12}, translation=[0, 0, 10])
    picture = shown(viewer, gltf, "--env", "none", "--ground", "none")
    assert middle(picture) == pytest.approx(0.5 * STUDIO_LEVEL, rel=0.1)


def add_room(gltf, material, size, center=(0, 0, 0)):
    turns = [([0, 1, 0], angle) for angle in (0, 90, 180, 270)] + [
        ([1, 0, 0], 90),
        ([1, 0, 0], -90),
    ]
    for axis, angle in turns:
        wall = gltf.square((SQUARE - [0, 0, 1]) * size, material=material)
        gltf.place(wall, rotation=turn(axis, angle), translation=list(center))


def test_a_light_counts_through_glass_but_not_through_a_wall(viewer):
    def boxed(**material):
        gltf = card()
        add_room(gltf, gltf.add("materials", doubleSided=True, **material), 0.1, (0, 3, 6))
        gltf.light({"type": "point", "intensity": 1e4}, translation=[0, 3, 6])
        return gltf

    opaque = boxed()
    assert np.array_equal(shown(viewer, opaque), shown(viewer, opaque, "--exposure", 0))
    clear = boxed(
        pbrMetallicRoughness={"metallicFactor": 0, "roughnessFactor": 0},
        extensions={"KHR_materials_transmission": {"transmissionFactor": 1}},
    )
    assert shown(viewer, clear).max() < 1


def test_inside_a_lit_room_the_picture_is_metered(viewer):
    gltf = card()
    add_room(gltf, paint(gltf, [0.5] * 3), 20)
    gltf.light({"type": "point", "intensity": 1e5}, translation=[0, 0, 8])
    gltf.light({"type": "directional", "intensity": 1e9})
    assert middle(shown(viewer, gltf, "--spp", 32)) == pytest.approx(0.75 * 0.5, rel=0.15)


def test_an_unlit_model_keeps_its_colours_in_any_light(viewer):
    gltf = Gltf()
    gltf.place(gltf.square(material=gltf.unlit([0.4] * 3)))
    gltf.front_camera()
    assert middle(shown(viewer, gltf, "--env", 100)) == pytest.approx(0.4, abs=0.005)


def test_an_animation_keeps_the_exposure_of_its_first_frame(viewer):
    gltf = card()
    lamp = gltf.light({"type": "point", "intensity": 1e4}, translation=[0, 0, 10])
    gltf.animate(lamp, "translation", [0, 1], [[0, 0, 10], [0, 0, 20]])
    options = ("--size", 16, "--env", "none", "--ground", "none", *LINEAR)
    viewer.irradia.run(viewer.path(gltf), *options, "--frames", "0:1", "--fps", 1, "-o", "##.png")
    near, far = (middle(np.asarray(Image.open(viewer.folder / f"0{i}.png"))) for i in (0, 1))
    assert far == pytest.approx(near / 4, rel=0.05)


def test_a_merge_has_the_exposure_of_one_run(viewer):
    irradia, options = viewer.irradia, ("--size", 32, "--env", 40)
    model = viewer.path(card())
    irradia.run(model, *options, "-o", "whole.png")
    for part in (1, 2):
        irradia.run(model, *options, "--part", f"{part}/2", "--checkpoint", f"{part}.part")
    irradia.run("merge", "1.part", "2.part", "-o", "merged.png")
    whole, merged = (
        np.asarray(Image.open(viewer.folder / f"{n}.png")) for n in ("whole", "merged")
    )
    assert np.array_equal(whole, merged)
    assert np.median(whole) < 240


@pytest.mark.parametrize("material", [{"type": "volume"}, {"type": "glass", "ior": 1.3}])
@pytest.mark.parametrize("background", ["0,0,0", "env"])
def test_automatic_exposure_shows_a_white_medium_as_white(irradia, material, background):
    cloud = sphere([0, 0, 0], 1, {**material, "medium": {"scattering": 4}})
    irradia.write("a.yaml", json.dumps({"environment": {**SKY, "color": 50}, "objects": [cloud]}))
    options = ("--size", 16, "--exposure", "auto", "--background", background, *LINEAR)
    irradia.run("a.yaml", *options, "-o", "a.png")
    level = middle(np.asarray(Image.open(irradia.folder / "a.png"))) / 255
    assert level == pytest.approx(0.75, rel=0.1)
