"""A caustic in the finished picture: denoised, on the shadow ground, and in any units."""

import numpy as np
import OpenImageIO
import pytest
from numpy.testing import assert_allclose
from optics import (
    BALL_IN_SUN,
    UNDER_BALL,
    Patch,
    cells,
    floor,
    glass,
    light_on,
    light_past_a_ball,
    light_past_the_ball,
    picture_of,
    scene_text,
    slanted,
    sun,
)
from scenes import lamp, matte, sphere


@pytest.mark.slow
def test_a_caustic_survives_the_denoiser(irradia, denoiser):
    irradia.denoises = True
    light = light_on(irradia, UNDER_BALL, size=80, **BALL_IN_SUN)
    assert_allclose(cells(light, 5), light_past_the_ball(5), rtol=0.05)
    assert cells(light, 10).max() == pytest.approx(light_past_the_ball(10).max(), rel=0.1)


# The shadow ground. A ball rests on it, and the camera looks down past the ball, into its shadow.

IN_SHADOW = Patch(1.75, 1.2)
DIM = 1e-3  # The sky, which adds next to nothing to the sun's light.


def on_ground(irradia, material, background):
    scene = scene_text(
        [sphere([0, 1, 0], 1, material)],
        48,
        camera=IN_SHADOW.camera(height=5),
        environment={"type": "constant", "color": DIM},
        lights=[sun(60)],
        stage={"ground": "shadow", "ground_color": 0.01},
        image={"background": background},
    )
    irradia.run(irradia.write("a.yaml", scene), "--spp", 64, "-o", "a.exr")
    return OpenImageIO.ImageBuf(str(irradia.folder / "a.exr")).get_pixels(OpenImageIO.FLOAT)


def share_of_open_ground(count):
    return light_past_a_ball(IN_SHADOW, count, [0, 1, 0], 1, slanted(60)) / slanted(60)[1]


@pytest.mark.parametrize(("background", "backdrop"), [("env", DIM), ([0.1, 0.2, 0.4], 0.2)])
def test_a_caustic_brightens_the_backdrop_on_the_shadow_ground(irradia, background, backdrop):
    """Shadows there fade with distance. A black ball's tells by how much."""
    opaque, clear = (
        on_ground(irradia, material, background)[..., 1] / backdrop
        for material in (matte(0), glass())
    )
    share = 1 + (clear - 1) / (1 - opaque)
    assert clear.max() > 1.5
    assert_allclose(cells(share, 3), share_of_open_ground(3), rtol=0.05, atol=0.02)


def test_a_caustic_clears_the_shadow_on_a_transparent_backdrop(irradia):
    opaque, clear = (
        on_ground(irradia, material, "transparent")[..., 3] for material in (matte(0), glass())
    )
    wanted = np.maximum(1 - share_of_open_ground(48), 0)
    assert 0 <= clear.min() < 0.01
    assert cells(clear / opaque, 3) == pytest.approx(cells(wanted, 3), abs=0.1)


# Units.


def ball_by_a_lamp(irradia, kind, length=1, power=1):
    place = [-3 * length, 4.5 * length, 0]
    ball = sphere([0, 1.5 * length, 0], length, glass())
    objects, lights = {
        "point": ([], [{"type": "point", "from": place, "intensity": power * length**2}]),
        "sphere": ([sphere(place, 0.05 * length, lamp(power))], []),
        "sun": ([], [sun(45, irradiance=power)]),
    }[kind]
    camera = {"from": [1.5 * length, 0.4 * length, 0], "at": [1.5 * length, 0, 0], "up": [0, 0, -1]}
    scene = {"camera": camera | {"fov": 120}, "lights": lights, "size": 24}
    return picture_of(irradia, [floor(0.5), ball, *objects], "--spp", 256, **scene) / power


@pytest.mark.parametrize("kind", ["point", "sphere", "sun"])
def test_the_units_of_length_and_light_make_no_difference(irradia, kind):
    usual = ball_by_a_lamp(irradia, kind)
    for length, power in (1e-4, 1e5), (1e5, 1e-4):
        other = ball_by_a_lamp(irradia, kind, length, power)
        assert other.mean() == pytest.approx(usual.mean(), rel=0.02)
        assert_allclose(cells(other, 3), cells(usual, 3), rtol=0.05)
