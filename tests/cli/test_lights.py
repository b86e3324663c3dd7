"""Lights and environments, as a whole render sees them."""

import numpy as np
import pytest
from harness import write_pfm
from numpy.testing import assert_allclose

WHITE_FLOOR = """
camera: {from: [0, 1, 0.01], at: [0, 0, 0], fov: 0.1}
image: {size: [16, 16]}
objects: [{type: quad, size: 4, material: {type: diffuse, color: 1}}]
"""


@pytest.mark.parametrize(
    "light",
    [
        "{type: point, from: [3, 4, 0], intensity: 50}",
        "{type: spot, from: [3, 4, 0], intensity: 50, angle: 5}",
        "{type: directional, from: [3, 4, 0], irradiance: 2}",
        "{type: sun, from: [3, 4, 0], irradiance: 2, size: 20}",
    ],
)
@pytest.mark.usefixtures("both_modes")
def test_each_kind_of_light_has_its_units(irradia, light):
    picture = irradia.render(f"{WHITE_FLOOR}lights: [{light}]", "--spp", "16", "--unbiased")
    assert_allclose(picture.mean(), 2 * 0.8 / np.pi, rtol=0.005)


def test_an_even_sky_leaves_its_sun_nearly_all_samples(irradia):
    scene = f"{WHITE_FLOOR}environment: {{type: constant, color: 0.2}}\n"
    scene += "lights: [{type: directional, from: [0, 1, 0], irradiance: 5}]"
    picture = irradia.render(scene, "--spp", "1", "--unbiased", "--size", 64)
    truth = 0.2 + 5 / np.pi
    assert_allclose(picture.mean(), truth, rtol=0.01)
    assert (picture < truth / 2).mean() < 0.03


@pytest.mark.parametrize("environment", ["{type: sky, sun_size: 30}", "{type: studio}"])
@pytest.mark.usefixtures("both_modes")
def test_light_samples_and_scattered_rays_find_the_same_environment(irradia, environment):
    scene = f"{WHITE_FLOOR}environment: {environment}\n"
    means = [
        irradia.render(f"{scene}render: {{light_sampling: {estimator}}}", "--spp", "1024").mean()
        for estimator in ("mis", "light", "bsdf")
    ]
    assert_allclose(means, means[0], rtol=0.01)


def test_a_panorama_is_seen_as_it_is_stored(irradia, tmp_path):
    rows, columns = np.mgrid[0:32, 0:64]
    write_pfm(tmp_path / "map.pfm", np.dstack([columns, rows, rows * 0]).astype(np.float32))
    picture = irradia.render(
        "camera: {from: [0, 0, 0], at: [0, 0, -1], fov: 90}\n"
        "image: {size: [3, 3], filter: none}\n"
        "environment: {type: image, path: map.pfm}\n"
        "objects: [{type: sphere, center: [0, 0, 5]}]"
    )
    texels = np.arctan(2 / 3) / np.pi * 32 * np.array([-1, 0, 1])
    assert_allclose(picture[1, :, 0], 31.5 + texels, atol=1e-3)
    assert_allclose(picture[:, 1, 1], 15.5 + texels, atol=1e-3)
