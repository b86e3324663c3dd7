"""With no options, a picture has all its light: within 2% in the mean, and 5% in large regions."""

import json

import numpy as np
import pytest
from harness import PLAIN_PROGRAM, Irradia, read_pfm
from numpy.testing import assert_allclose
from scenes import SKY, blocks, matte, sphere

SIZE = 32


def box(size, center):
    return {"type": "box", "size": size, "center": center, "material": matte(0.6)}


def room(*more, **sections):
    camera = {"from": [-1, 1.4, 2.6], "at": [0.3, 0.8, -1], "fov": 55}
    ball = sphere([0.4, 0.4, -0.6], 0.4, matte([0.7, 0.3, 0.2]))
    return {"camera": camera, "objects": [box([5, 3, 6], [0, 1.5, 0]), ball, *more], **sections}


def cloud(**medium):
    objects = [sphere([0, 0, 0], 1, {"type": "volume", "medium": medium})]
    return {"camera": {"from": [0, 0, 5], "fov": 12}, "environment": SKY, "objects": objects}


UPLIGHT = {"type": "spot", "from": [1.5, 1.9, 2], "at": [1.5, 3, 2], "angle": 20, "intensity": 300}

# Each scene, and the samples that its unbiased picture needs in all.
SCENES = {
    "uplight": (room(lights=[UPLIGHT]), 1 << 23),
    "shaded lamp": (
        room(
            box([0.02, 0.8, 0.8], [2.15, 2.1, 2]),
            lights=[{"type": "point", "from": [2.3, 2.1, 2], "intensity": 20}],
        ),
        1 << 23,
    ),
    "rough metal floor": (
        room(
            {
                **box([4.9, 0.02, 5.9], [0, 0.02, 0]),
                "material": {"type": "metal", "roughness": 0.3},
            },
            lights=[{**UPLIGHT, "at": [0, 0, 0]}],
        ),
        1 << 23,
    ),
    "thick cloud": ({**cloud(scattering=40, absorption=0.02), "image": {"size": 16}}, 1 << 17),
}


def render(irradia, scene, *options):
    return irradia.render(json.dumps({"image": {"size": SIZE}, **scene}), *options)


@pytest.fixture(scope="module", params=SCENES)
def truth(request, tmp_path_factory):
    """A scene, and the means of the quarters of a long unbiased render."""
    scene, samples = SCENES[request.param]
    options = ("--unbiased", "--seed", 1, "--size", SIZE, "--spp", samples // SIZE**2)
    picture = render(Irradia(tmp_path_factory.mktemp("truth"), PLAIN_PROGRAM), scene, *options)
    return scene, blocks(picture, SIZE // 2)


@pytest.fixture(params=["denoised", "not denoised"])
def either_way(request, irradia):
    if request.param == "denoised":
        request.getfixturevalue("denoiser")
        irradia.denoises = True


@pytest.mark.usefixtures("either_way")
@pytest.mark.slow
def test_the_default_picture_has_the_light_of_a_long_unbiased_one(irradia, truth):
    scene, quarters = truth
    picture = render(irradia, scene)
    assert picture.mean() == pytest.approx(quarters.mean(), rel=0.02)
    assert_allclose(blocks(picture, len(picture) // 2), quarters, rtol=0.05)


def integrating_sphere(angle):
    """A spot lights a patch behind the camera. The wall in view then has a radiance of 0.25."""
    solid_angle = 2 * np.pi * (1 - np.cos(np.radians(angle)))
    spot = {"type": "spot", "from": [0, 0, 0], "at": [0, 0, 1], "angle": angle}
    spot |= {"inner_angle": angle, "intensity": 2 * np.pi**2 / solid_angle}
    camera = {"from": [0, 0, 0], "at": [0, 0, -1], "fov": 60}
    return {"camera": camera, "objects": [sphere([0, 0, 0], 1, matte(0.5))], "lights": [spot]}


@pytest.mark.parametrize("options", [[], ["--noise", 0.3], ["--noise", 0.05]], ids=str)
@pytest.mark.usefixtures("either_way")
def test_a_wall_that_only_rare_paths_light_is_right_at_any_noise_target(irradia, options):
    picture = render(irradia, integrating_sphere(10), *options)
    assert picture.mean() == pytest.approx(0.25, rel=0.02)
    assert_allclose(blocks(picture, SIZE // 2), 0.25, rtol=0.05)


@pytest.mark.usefixtures("either_way")
@pytest.mark.slow
def test_a_dim_room_beside_a_bright_one_has_its_light(irradia):
    dim = integrating_sphere(8)
    bright = sphere([2.5, 0, 0], 1, matte(0.5))
    bulb = {"type": "point", "from": [2.5, 0, 0], "intensity": 50 * np.pi}
    camera = {"type": "orthographic", "from": [1.25, 0, 0], "at": [1.25, 0, -1], "size": [3.5, 0.8]}
    scene = {"camera": camera, "objects": [*dim["objects"], bright]}
    picture = render(irradia, {**scene, "lights": [*dim["lights"], bulb]})
    assert picture[:, : SIZE // 4].mean() == pytest.approx(0.25, rel=0.05)


@pytest.mark.parametrize("integrator", ["path", "reference"])
def test_milk_that_absorbs_nothing_vanishes_under_an_even_sky(irradia, integrator):
    options = ("--integrator", integrator, "--spp", 16)
    assert render(irradia, cloud(scattering=40), *options).mean() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    ("trap", "integrator"),
    [("white room", "path"), ("endless fog", "path"), ("endless fog", "reference")],
)
def test_paths_end_where_nothing_absorbs(irradia, trap, integrator):
    scene = {**integrating_sphere(30), "objects": [sphere([0, 0, 0], 1, matte(1))]}
    if trap == "endless fog":
        scene |= {"objects": [sphere([9, 0, 0], 1, matte(1))], "stage": {"medium": {}}}
    options = ("--integrator", integrator, "--size", 4, "--spp", 4, "--unbiased")
    assert 0 < render(irradia, scene, *options).mean() < np.inf


@pytest.mark.usefixtures("both_modes")
def test_firefly_control_moves_light_and_loses_none(irradia):
    scene, _ = SCENES["shaded lamp"]
    options = ("--spp", 32, "--set", "render.learning=false")  # Learning leaves no fireflies here.
    calm, raw = (render(irradia, scene, *options, "--set", f"render.clamp={c}") for c in (20, 0))
    assert_allclose(calm.mean(axis=(0, 1)), raw.mean(axis=(0, 1)), rtol=1e-4)
    assert calm.max() < raw.max() / 2


@pytest.mark.parametrize("way", ["resumed", "merged"])
def test_excess_and_transmitted_light_survive_in_saved_states(irradia, way):
    pane = {"type": "box", "size": [1, 1, 0.1], "center": [0, 1, 1]}
    pane["material"] = {"type": "glass", "color": [1, 0.5, 0.2]}
    objects = [
        {"type": "quad", "size": 4, "material": matte(0.6)},
        box([1, 2, 1], [0, 1, -1]),
        pane,
    ]
    spot = {"type": "spot", "from": [1, 1, 0], "at": [1, 0, 0], "angle": 10, "intensity": 900}
    scene = {"camera": {"from": [0, 1, 5], "at": [0, 1, 0]}, "objects": objects, "lights": [spot]}
    options = ("--background", "0.2,0.4,0.9", "--noise", 0.05)
    whole = render(irradia, scene, *options, "--spp", 32)
    assert not np.array_equal(
        whole, render(irradia, scene, *options, "--spp", 32, "--set", "render.clamp=0")
    )
    if way == "resumed":
        render(irradia, scene, *options, "--spp", 13, "--checkpoint", "a.state")
        pieced = render(irradia, scene, *options, "--spp", 32, "--checkpoint", "a.state")
    else:
        for part in (1, 2):
            irradia.run(
                "scene.yaml", *options, "--spp", 32, "--part", f"{part}/2", "--checkpoint", part
            )
        irradia.run("merge", 1, 2, "-o", "merged.pfm")
        pieced = read_pfm(irradia.folder / "merged.pfm")
    assert np.array_equal(pieced, whole)
