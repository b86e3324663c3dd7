"""The hair material in whole pictures. tests/kernel/test_hair.c has its formulas."""

import json

import mitsuba_scenes as mitsuba
import numpy as np
import pbrt_scenes as pbrt
import pytest
from harness import read_pfm, write_pfm
from scenes import FRONT, SKY, lamp, render, wall

EUMELANIN, PHEOMELANIN = np.array([0.419, 0.697, 1.37]), np.array([0.187, 0.4, 1.05])
# A mass of hair has the colour exp(-DEPTH * sqrt(absorption)), at the default roughness.
DEPTH = np.polyval([0.245, 5.574, -10.73, 2.532, -0.215, 5.969], 0.3)


def hair(**more):
    return {"type": "hair", **more}


def head_on_albedo(absorption, ior=1.55):
    """Of light that meets a fibre squarely: the sum over its crossings of the diameter."""
    reflected, passed = ((ior - 1) / (ior + 1)) ** 2, np.exp(-2 * np.asarray(absorption))
    return reflected + (1 - reflected) ** 2 * passed / (1 - reflected * passed)


def mean_of(picture):
    return picture.mean(axis=(0, 1))


BLENDER_PIGMENT = np.log(2) * np.array([0.506 + 0.343, 0.841 + 0.733, 1.653 + 1.924]) / 2


@pytest.mark.parametrize(
    ("material", "absorption"),
    [
        (hair(absorption=[0.1, 0.5, 2]), [0.1, 0.5, 2]),
        (hair(color=[0.8, 0.2, 0.01]), (np.log([0.8, 0.2, 0.01]) / DEPTH) ** 2),
        (hair(melanin=0.5, redness=0.5), BLENDER_PIGMENT),
        (hair(melanin=0.5, redness=0.5, absorption=0.2), BLENDER_PIGMENT + 0.2),
    ],
)
def test_each_way_to_colour_hair_absorbs_by_beers_law(irradia, material, absorption):
    """A wall is the middle of a fibre at every point."""
    picture = render(irradia, [wall(material)], camera=FRONT, environment=SKY, spp=64)
    assert mean_of(picture) == pytest.approx(head_on_albedo(absorption), rel=0.01)


def test_the_reference_integrator_agrees(irradia):
    view = {"camera": FRONT, "environment": SKY, "size": 8}
    picture = render(irradia, [wall(hair(absorption=0.3))], "--integrator", "reference", **view)
    assert picture.mean() == pytest.approx(head_on_albedo(0.3), rel=0.05)


def test_the_albedo_pass_shows_what_a_mass_of_hair_looks_like(irradia):
    scene = {"camera": FRONT, "objects": [wall(hair(absorption=[0.01, 0.05, 0.2]), size=8)]}
    path = irradia.write("a.yaml", json.dumps(scene))
    irradia.run(path, "--size", 4, "--spp", 1, "--passes", "albedo", "-o", "{pass}.pfm")
    albedo = mean_of(read_pfm(irradia.folder / "albedo.pfm"))
    assert albedo == pytest.approx(np.exp(-DEPTH * np.sqrt([0.01, 0.05, 0.2])), rel=0.01)


@pytest.mark.parametrize(
    ("parameters", "absorption", "ior"),
    [
        ("", 1.3 * EUMELANIN, 1.55),
        ('"float pheomelanin" 0.5 "float eta" 2', 0.5 * PHEOMELANIN, 2),
        ('"texture eumelanin" "t" "float pheomelanin" 1', 0.25 * EUMELANIN + PHEOMELANIN, 1.55),
        ('"rgb sigma_a" [0.1 0.2 0.4] "float beta_m" 0.5 "float alpha" 3', [0.1, 0.2, 0.4], 1.55),
        ('"rgb reflectance" [0.5 0.1 0.02]', (np.log([0.5, 0.1, 0.02]) / DEPTH) ** 2, 1.55),
    ],
)
def test_pbrts_hair(irradia, parameters, absorption, ior):
    texture = 'Texture "t" "float" "checkerboard" "float tex1" 0.25 "float tex2" 0.25\n'
    world = f'{pbrt.SKY}{texture}Material "hair" {parameters}\n{pbrt.square()}'
    picture = pbrt.render(irradia, world, "--strict", spp=256)
    assert mean_of(picture) == pytest.approx(head_on_albedo(absorption, ior), rel=0.01)


@pytest.mark.parametrize(
    ("properties", "absorption", "ior"),
    [
        ({}, 1.3 * EUMELANIN + 0.2 * PHEOMELANIN, 1.55),
        ({"sigma_a": (0.1, 0.2, 0.4), "scale": 2.0, "int_ior": 2.0}, [0.2, 0.4, 0.8], 2),
    ],
)
def test_mitsubas_hair(irradia, properties, absorption, ior):
    sheet = mitsuba.shape("rectangle", mitsuba.bsdf("hair", **properties))
    picture = mitsuba.render(irradia, mitsuba.SKY, sheet, spp=256, options=["--strict"])
    assert mean_of(picture) == pytest.approx(head_on_albedo(absorption, ior), rel=0.01)


def tuft(material):
    """A dense tangle, most of whose light has met many fibres."""
    random = np.random.default_rng(1)
    roots = random.uniform(-0.8, 0.8, (1500, 1, 3))
    points = roots + np.array([-1, 1])[:, None] * random.normal([0, 0.5, 0], 0.15, (1500, 1, 3))
    strands = {"points": points.reshape(-1, 3).tolist(), "counts": [2] * 1500, "radius": 0.012}
    return {"type": "curves", "basis": "linear", "material": material, **strands}


@pytest.mark.parametrize(("options", "noise"), [([], 1e-3), (["--spectral"], 0.05)])
def test_white_hair_vanishes_under_an_even_sky_with_no_settings(irradia, options, noise):
    scene = {"camera": FRONT, "environment": SKY, "objects": [tuft(hair(melanin=0))]}
    picture = irradia.render(json.dumps(scene), "--size", 8, *options)
    assert picture == pytest.approx(np.ones((8, 8, 3)), abs=noise)


@pytest.mark.parametrize("lights", [[], [{"type": "sun", "from": [1, 2, 3]}]])
def test_hair_finds_the_same_sky_whichever_way_light_is_sampled(irradia, lights):
    """A panorama is sampled as a light, and an even sky is left to the hair's bounces."""
    write_pfm(irradia.folder / "sky.pfm", np.ones((2, 4, 3)))
    objects = [tuft(hair(melanin=0.3)), {"type": "quad", "center": [0, -2, 0], "size": 9}]

    def mean(sky, sampling):
        view = {"camera": FRONT, "environment": sky, "lights": lights, "size": 8, "spp": 256}
        return render(irradia, objects, render={"light_sampling": sampling}, **view).mean()

    expected = mean({"type": "image", "path": "sky.pfm"}, "mis")
    assert [mean(SKY, "mis"), mean(SKY, "light")] == pytest.approx([expected] * 2, rel=0.03)


def test_hair_under_a_lens_gets_all_of_its_light_with_photons_or_without(irradia):
    lens = {"type": "sphere", "center": [0, 2.6, 0], "radius": 1.2, "material": {"type": "glass"}}
    bulb = {"type": "sphere", "center": [0, 5, 0], "radius": 0.8, "material": lamp(100)}
    floor = {"type": "quad", "center": [0, -2, 0], "size": 9}
    objects = [tuft(hair(melanin=0.4)), lens, bulb, floor]
    view = {"camera": FRONT, "environment": {"type": "constant", "color": 0}, "size": 8, "spp": 512}
    means = [render(irradia, objects, render={"photons": x}, **view).mean() for x in (True, False)]
    assert means[0] == pytest.approx(means[1], rel=0.1)
