"""A caller's own rays see caustics."""

import numpy as np
import pytest
from optics import floor, from_a_bulb, glass
from scenes import sphere

import irradia

BULB = [0, 1.5, 0]


@pytest.fixture
def globe():
    """A bulb in the middle of a glass ball, which passes all its light unbent."""
    scene = irradia.Scene(threads=2)
    scene["camera"] = {"from": [0, 1, 4], "at": [0, 0, 0]}
    scene.add("objects", **floor(0.5))
    scene.add("objects", **sphere(BULB, 0.3, glass()))
    scene.add("lights", type="point", **{"from": BULB})
    return scene


@pytest.mark.parametrize("middle", [0, 3], ids=["in the camera's view", "out of it"])
def test_radiance_sees_a_point_lamp_through_glass(globe, middle):
    x, z = np.meshgrid(*[np.linspace(-0.5, 0.5, 160)] * 2)
    points = np.stack([x + middle, 0 * x, z], -1)
    seen = globe.radiance(points + np.array([0, 0.1, 0]), [0, -1, 0], spp=2)[..., :3]
    assert seen.mean() == pytest.approx(0.5 / np.pi * from_a_bulb(points, BULB).mean(), rel=0.03)


def test_a_retired_keyword_changes_nothing(globe):
    settings = {"size": 8, "spp": 2, "denoise": False}
    with pytest.warns(match="render.roughen has no effect"):
        old = globe.render(roughen=0.3, light_through_glass=False, **settings)
    assert np.array_equal(old.color, globe.render(**settings).color)
