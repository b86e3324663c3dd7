"""Every kind of light throws a caustic: in a mirror, it lights the floor as its image would."""

import numpy as np
import pytest
from harness import write_pfm
from numpy.testing import assert_allclose
from optics import Patch, cells, light_on, mirror
from scenes import lamp, sphere

PATCH = Patch(1.25, 2)
COUNT = ("--spp", 64)  # The same in each picture, so that the direct light's noise cancels.


# Each of these makes a light on the patch's side of the mirror, or with a side of -1 its image.


def placed(kind, **more):
    def light(side):
        aim = {} if kind == "point" else {"at": [-0.5 * side, 0.5, 0.2]}
        return {"lights": [{"type": kind, "from": [side, 1.5, 0.3], **aim, **more}]}

    return light


def panel(color):
    """Level, and with the same picture on it whichever way x runs."""
    quad = {"type": "quad", "size": [0.05, 0.2], "material": lamp(color)}
    return lambda side: {"objects": [quad | {"center": [side, 1.5, 0.3]}]}


def bulb(side):
    return {"objects": [sphere([side, 1.5, 0.3], 0.02, lamp(100))]}


def several(side):
    lights = (
        placed("point", intensity=0.2)(side)["lights"]
        + placed("sun", irradiance=0.1)(side)["lights"]
    )
    return {"lights": lights, "objects": [sphere([2 * side, 1, -1], 0.02, lamp(100))]}


def panorama(side):
    return {"environment": {"type": "image", "path": f"sun{side}.pfm"}}


def sky(side):
    return {"environment": {"type": "sky", "sun_elevation": 40, "sun_azimuth": 70 * side}}


STRIPES = {"type": "image", "pixels": [[900, 0, 0], [0, 0, 0], [9, 9, 9]], "filter": "nearest"}
LIGHTS = {
    "point": placed("point"),
    "spot": placed("spot", angle=20, inner_angle=5),
    "directional": placed("directional"),
    "sun": placed("sun"),
    "wide sun": placed("sun", size=15),
    "panel": panel(100),
    "textured panel": panel(STRIPES),
    "sphere": bulb,
    "several": several,
    "panorama": panorama,
}


@pytest.fixture(autouse=True)
def panoramas(irradia):
    pixels = np.zeros((32, 64, 3))
    pixels[9, 46] = 1000
    write_pfm(irradia.folder / "sun1.pfm", pixels)
    write_pfm(irradia.folder / "sun-1.pfm", pixels[:, ::-1])


def direct_light(irradia, light, patch=PATCH):
    return light_on(irradia, patch, light.pop("objects", []), *COUNT, **light)


@pytest.mark.parametrize("name", LIGHTS)
def test_a_light_in_a_mirror_is_as_its_image(irradia, name):
    direct, wanted = (direct_light(irradia, LIGHTS[name](side)) for side in (1, -1))
    light = LIGHTS[name](1)
    caustic = (
        light_on(irradia, PATCH, [mirror(), *light.pop("objects", [])], *COUNT, **light) - direct
    )
    assert caustic.mean() == pytest.approx(wanted.mean(), rel=0.02)
    assert_allclose(cells(caustic, 2), cells(wanted, 2), atol=0.05 * wanted.mean())


def test_the_computed_skys_sun_shows_in_a_mirror(irradia):
    """The sun is what a sky has beyond the same sky with its sun hidden."""
    hidden = ("--set", "environment.sun_size=0")
    direct, with_mirror = (
        light_on(irradia, PATCH, objects, size=24, **sky(1)).mean()
        - light_on(irradia, PATCH, objects, *hidden, size=24, **sky(1)).mean()
        for objects in ([], [mirror()])
    )
    assert with_mirror == pytest.approx(2 * direct, rel=0.02)


@pytest.mark.parametrize("degrees", [1, 0.05])
def test_a_narrow_beam_finds_its_spot_on_a_large_mirror(irradia, degrees):
    aim = {"from": [3, 2, 0], "at": [0, 0.5, 0], "angle": degrees, "inner_angle": degrees}
    patch = Patch(1, degrees)
    light = light_on(irradia, patch, [mirror()], lights=[{"type": "spot", **aim}])
    flux = 2 * np.pi * (1 - np.cos(np.radians(degrees)))
    assert light.mean() * patch.side**2 == pytest.approx(flux, rel=0.03)
    assert light[12:20, 8:24].sum() > 0.95 * light.sum()
