"""Media that give off light, against closed forms, Planck's law and the reference integrator."""

import numpy as np
import pbrt_scenes
import pytest
from PIL import Image
from scenes import FRONT, SKY, looking_at, matte, render, sphere
from test_media import CENTERS, INTEGRATORS, grid, lumps, slab, volume
from vdb_files import Grid, nvdb

CLEAR = {"scattering": 0}
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
FLOOR = {"type": "quad", "size": 20, "material": matte(0.5)}


def seen(irradia, medium, *options, spp=256):
    """The colour of a slab that is 2 deep."""
    objects = [slab(volume(medium), 1, -1)]
    return render(irradia, objects, *options, camera=FRONT, size=4, spp=spp).mean(axis=(0, 1))


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize("kind", [{}, grid([[[1]]])], ids=["even", "grid"])
def test_a_slab_gives_the_integral_of_its_light(irradia, integrator, kind):
    emission, absorption = np.array([3, 2, 1]), np.array([1e-4, 0.5, 2])
    medium = kind | CLEAR | {"emission": emission.tolist(), "absorption": absorption.tolist()}
    wanted = emission * -np.expm1(-2 * absorption) / absorption
    assert seen(irradia, medium, "--integrator", integrator) == pytest.approx(wanted, rel=0.025)


@pytest.mark.usefixtures("both_modes")
@pytest.mark.parametrize("kind", [{}, grid(lumps(12, 11, 10) * 3)], ids=["even", "grid"])
def test_a_cloud_that_gives_off_what_it_absorbs_vanishes_in_a_furnace(irradia, kind):
    cloud = kind | {"scattering": 1.5, "absorption": 0.5, "emission": 0.5, "anisotropy": 0.4}
    objects = [sphere([0, 0, 0], 0.9, volume(cloud))]
    picture = render(irradia, objects, camera=FRONT, environment=SKY, size=4, spp=1024)
    assert picture[1:3, 1:3].mean() == pytest.approx(1, rel=0.015)


def test_the_solid_around_a_glow_absorbs_it(irradia):
    glass = {"type": "glass", "ior": 1, "absorption_color": 0.25, "absorption_distance": 1}
    objects = [slab(glass | {"medium": CLEAR | {"emission": 1}}, 1, -1)]
    picture = render(irradia, objects, camera=FRONT, size=4, spp=64)
    assert picture.mean() == pytest.approx((1 - 0.25**2) / np.log(4), rel=0.005)


# As lamps.

BALLS = {
    "even": {},
    "grid": grid(np.ones((12, 12, 12)), low=[-0.6, 0.4, -0.6], high=[0.6, 1.6, 0.6]),
}


def floor_under(irradia, medium, *options, spp=512, also=()):
    """Each pixel sees the floor just under a glowing ball."""
    objects = [FLOOR, sphere([0, 1, 0], 0.5, volume(medium)), *also]
    camera = looking_at([0, 0, 0], [3, 0.5, 0])
    return render(irradia, objects, *options, camera=camera, size=4, spp=spp)


@pytest.mark.parametrize("estimator", ["mis", "light", "bsdf"])
@pytest.mark.parametrize("kind", BALLS)
def test_a_clear_ball_lights_the_floor_as_a_point_would(irradia, kind, estimator):
    medium = BALLS[kind] | CLEAR | {"emission": 6}
    picture = floor_under(irradia, medium, "--set", f"render.light_sampling={estimator}")
    intensity = 6 * 4 / 3 * np.pi * 0.5**3
    assert picture.mean() == pytest.approx(0.5 / np.pi * intensity, rel=0.02)


def test_a_small_far_flame_is_found_by_light_sampling(irradia):
    voxels = np.zeros((20, 20, 20))
    voxels[10, 15, 10] = 1000
    stage = {"medium": grid(voxels, **CLEAR, emission=1, low=[-1, 1.45, -1], high=[1, 3.45, 1])}
    camera = looking_at([0, 0, 0], [3, 0.5, 0])
    picture = render(irradia, [FLOOR], stage=stage, camera=camera, size=8, spp=64)[..., 0]
    assert picture.mean() == pytest.approx(0.5 / np.pi / 3**2, rel=0.03)
    assert picture.std() < 0.25 * picture.mean()  # Bounces alone would leave most pixels black.


FIRE = grid(lumps(12, 11, 10) * 4, low=[-0.5, 0.5, -0.5], high=[0.5, 1.5, 0.5]) | {
    "temperatures": (1200 + 800 * lumps(12, 11, 10)[::-1]).ravel().tolist(),
    "scattering": [0.5, 1, 1.5],
    "absorption": 0.5,
    "emission": 1,
}


@pytest.mark.usefixtures("both_modes")
def test_smoky_fire_among_other_lights_agrees_with_the_reference(irradia):
    lamp = sphere([2, 2, 0], 0.5, {"type": "emissive", "color": 1})
    sheet = {"type": "quad", "center": [0, 0.3, 0], "material": {"type": "glass", "thin": True}}
    also = [lamp, sheet]
    plain = floor_under(irradia, FIRE, "--integrator", "reference", spp=3072, also=also)
    picture = floor_under(irradia, FIRE, spp=8192, also=also)
    assert picture[..., 0].mean() == pytest.approx(plain[..., 0].mean(), rel=0.05)


# Black bodies.


def luminance_of(kelvin):
    """By Planck's law, with Wyman, Sloan and Shirley's fit to the eye. An even spectrum of the
    same unit has a luminance of 1."""
    nanometres = np.arange(380.0, 781)

    def lobe(middle, below, above):
        return np.exp(
            -0.5 * ((nanometres - middle) / np.where(nanometres < middle, below, above)) ** 2
        )

    eye = 0.821 * lobe(568.8, 46.9, 40.5) + 0.286 * lobe(530.9, 16.3, 31.1)
    return (eye * planck(nanometres, kelvin)).sum() / eye.sum()


def planck(nanometres, kelvin):
    return nanometres**-5 / np.expm1(1.438777e7 / (nanometres * kelvin))


LAWS = {
    "planck": luminance_of(2500) / luminance_of(1500),
    "power": 2.5**4,
    "peak": luminance_of(2500) / planck(2.897772e6 / 2500, 2500),
}


@pytest.mark.usefixtures("both_modes")
@pytest.mark.parametrize("law", LAWS)
def test_a_hot_medium_is_as_bright_as_its_law_says(irradia, law):
    hot = CLEAR | {"emission": 0.5, "blackbody": law}
    voxels = grid([[[0]]], temperatures=[4], temperature_scale=500, temperature_offset=500)
    lamp = {"type": "emissive", "color": 1, "temperature": 2500}
    hue = render(irradia, [slab(lamp, 1, -1)], camera=FRONT, size=4, spp=256).mean(axis=(0, 1))
    for medium in hot | {"temperature": 2500}, hot | voxels:
        color = seen(irradia, medium)
        assert color @ LUMINANCE == pytest.approx(LAWS[law], rel=0.025)
        assert color / (color @ LUMINANCE) == pytest.approx(hue, abs=0.01)


def test_temperatures_blend_before_they_glow(irradia):
    ramp = grid([[[0, 0]]], temperatures=[1000, 3000], blackbody="power", emission=0.5, **CLEAR)
    picture = render(
        irradia, [], stage={"medium": ramp}, camera=FRONT, size=8, spp=256, image=CENTERS
    )
    kelvins = np.array([1000, 1000, 1250, 1750, 2250, 2750, 3000, 3000])
    assert picture.mean(axis=0) @ LUMINANCE == pytest.approx((kelvins / 1000) ** 4, rel=0.02)


def test_a_clear_flame_shows_on_a_backdrop(irradia):
    objects = [sphere([0, 0, 0], 0.6, volume(CLEAR | {"emission": [0.5, 0, 0]}))]
    render(irradia, objects, camera=FRONT, size=8, spp=4, image={"background": [0, 0, 0.2]})
    irradia.run("scene.yaml", "-o", "a.png")
    pixels = np.asarray(Image.open(irradia.folder / "a.png"), int)
    assert pixels[0, 0, 0] == 0
    assert pixels[4, 4, 0] > 150
    assert pixels[4, 4, 2] >= pixels[0, 0, 2] - 1


# pbrt, where a medium that absorbs all shows the radiance that it is given.

CUBE = '"point3 p0" [-2 -2 -2] "point3 p1" [2 2 2] "float density" [2]'
PBRT_FIRE = LAWS["peak"] * 106.857
HEAT = '"float temperatureoffset" 1 "float temperaturescale" 500'
PBRT_MEDIA = {
    "homogeneous": ('"homogeneous" "rgb Le" [2 2 2] "float Lescale" 1.5', 3),
    "grid": (f'"uniformgrid" {CUBE} "rgb Le" [2 2 2]', 2),
    "nanovdb": (f'"nanovdb" "string filename" "a.nvdb" "float Lescale" 2 {HEAT}', 2 * PBRT_FIRE),
}
EIGHT = CUBE.replace("[2]", f"[{'2 ' * 64}]") + ' "integer nx" 4 "integer ny" 4 "integer nz" 4'
PBRT_MEDIA["hot grid"] = (
    f'"uniformgrid" {EIGHT} "float temperature" [{"6 " * 64}] "float Lescale" [{"3 " * 64}] {HEAT}',
    3 * PBRT_FIRE,
)


@pytest.mark.parametrize("name", PBRT_MEDIA)
def test_a_thick_pbrt_medium_shows_its_radiance(irradia, name):
    medium, wanted = PBRT_MEDIA[name]
    ones = np.ones((5, 5, 5))
    irradia.write(
        "a.nvdb", nvdb(Grid(ones, corner=(-2,) * 3), Grid(6 * ones, "temperature", (-2,) * 3))
    )
    world = (
        f'MakeNamedMedium "m" "string type" {medium} "rgb sigma_s" [0 0 0] "rgb sigma_a" [2 2 2]'
        ' "float scale" 2 Material "interface" MediumInterface "m" "" Shape "sphere"'
    )
    camera = f'{pbrt_scenes.ORTHOGRAPHIC} "float screenwindow" [-0.1 0.1 -0.1 0.1]'
    picture = pbrt_scenes.render(irradia, world, "--strict", "--spp", 64, camera=camera)
    assert picture.mean(axis=(0, 1)) @ LUMINANCE == pytest.approx(wanted, rel=0.04)
