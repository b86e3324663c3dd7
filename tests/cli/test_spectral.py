"""Spectral rendering against published colours, and against closed forms at single wavelengths."""

import json

import numpy as np
import pytest
from harness import read_pfm, write_pfm
from numpy.testing import assert_allclose, assert_array_equal
from scenes import FRONT, SKY, blocks, lamp, looking_at, matte, render, sphere, wall
from spectra import (
    ORANGE_PAIRS,
    ORANGE_XYZ,
    TO_XYZ,
    mean_color,
    share_at,
    sky,
    spectrum,
)

# The ColorChecker under D65, from BabelColor's average of 30 charts. Cyan is held to the gamut.
# fmt: off
COLOR_CHECKER = np.array([
    [0.1725, 0.0838, 0.0576], [0.5481, 0.2985, 0.2170], [0.1103, 0.1968, 0.3359],
    [0.1038, 0.1502, 0.0521], [0.2244, 0.2177, 0.4302], [0.1231, 0.5190, 0.4044],
    [0.7169, 0.1990, 0.0272], [0.0650, 0.1062, 0.3925], [0.5417, 0.0883, 0.1203],
    [0.1042, 0.0438, 0.1396], [0.3546, 0.5079, 0.0482], [0.7805, 0.3541, 0.0215],
    [0.0234, 0.0492, 0.2916], [0.0652, 0.3019, 0.0645], [0.4293, 0.0319, 0.0402],
    [0.8568, 0.5754, 0.0079], [0.5031, 0.0889, 0.3055], [0.0000, 0.2490, 0.3830],
    [0.9163, 0.9155, 0.8705], [0.5819, 0.5911, 0.5839], [0.3552, 0.3610, 0.3589],
    [0.1876, 0.1924, 0.1917], [0.0871, 0.0901, 0.0908], [0.0321, 0.0319, 0.0326],
])
# fmt: on
def delta_e(a, b):
    """The CIE's difference of 1976."""

    def lab(rgb):
        xyz = rgb @ TO_XYZ.T / TO_XYZ.sum(axis=1)
        x, y, z = np.moveaxis(np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116), -1, 0)
        return np.stack([116 * y, 500 * (x - y), 200 * (y - z)], axis=-1)

    return np.linalg.norm(lab(a) - lab(b), axis=-1)


# Colours.


@pytest.mark.parametrize("role", ["surface", "lamp"])
@pytest.mark.parametrize("name", ["ColorChecker", "the whole gamut"])
def test_colours_survive_the_round_trip(irradia, name, role):
    colors = np.clip(np.random.default_rng(1).random((32, 32, 3)) * 1.4 - 0.2, 0, 1) ** 2.2
    colors = COLOR_CHECKER.reshape(4, 6, 3) if name == "ColorChecker" else colors
    write_pfm(irradia.folder / "colors.pfm", colors)
    texture = {"type": "image", "path": "colors.pfm", "filter": "nearest"}
    material = matte(texture) if role == "surface" else lamp(texture, strength=1000)
    size = [colors.shape[1], colors.shape[0]]
    stretch = {"transform": {"scale": [size[0] / size[1], 1, 1]}}
    objects = [{"type": "group", "objects": [wall(material)], **stretch}]
    scene = {"camera": FRONT, "environment": SKY, "image": {"filter": "none"}}
    picture = render(irradia, objects, "--spectral", size=size, spp=128, **scene)
    worst = delta_e(picture / material.get("strength", 1), colors).max()
    print(f"{name} as a {role}: up to {worst:.3f} Delta E")
    assert worst < 0.2


def test_no_colour_reflects_more_than_it_gets_at_any_wavelength(irradia):
    colors = np.random.default_rng(2).choice([0, 0.02, 0.5, 0.97, 1], (16, 16, 3))
    write_pfm(irradia.folder / "colors.pfm", colors)
    objects = [wall(matte({"type": "image", "path": "colors.pfm", "filter": "nearest"}))]
    for nanometres in (400, 450, 500, 550, 600, 700):
        scene = {"camera": FRONT, "environment": sky(wavelength=nanometres)}
        picture = render(irradia, objects, "--spectral", spp=128, **scene)
        share = picture[..., 1] / picture[(colors == 1).all(axis=2)][0, 1]
        assert share.min() >= 0
        assert share.max() < 1 + 1e-5


def test_white_has_little_colour_noise(irradia):
    def noise(spp):
        picture = render(irradia, [wall(lamp(1))], "--spectral", size=32, spp=spp, camera=FRONT)
        return np.sqrt(((picture - 1) ** 2).mean(axis=(0, 1))).max()

    assert noise(1) < 0.1
    assert noise(16) < 0.01  # Without stratification it would be 0.02.
    assert noise(128) < 1e-5


def test_the_backdrop_has_no_colour_noise_around_a_shadow(irradia):
    scene = {
        "camera": looking_at([0, 0, 0], [0, 3, 6], fov=40),
        "environment": {"type": "constant", "color": [0.2, 0.5, 0.9]},
        "stage": {"ground": "shadow"},
    }
    objects = [sphere([0, 0, 0], 1, matte(0.5))]
    rgb, spectral = (render(irradia, objects, *o, size=32, **scene) for o in ([], ["--spectral"]))
    is_open = np.isclose(rgb, [0.2, 0.5, 0.9], atol=1e-6).all(axis=2)
    assert 0.3 < is_open.mean() < 0.9
    assert_allclose(spectral[is_open], rgb[is_open], atol=1e-5)
    assert_allclose(blocks(spectral, 8), blocks(rgb, 8), atol=0.02)


# The CIE's chromaticities, and the Planckian locus.
@pytest.mark.parametrize(
    ("source", "xy"),
    [
        ({"illuminant": "a"}, (0.44758, 0.40745)),
        ({"illuminant": "d50"}, (0.3457, 0.3585)),
        ({"illuminant": "d55"}, (0.33243, 0.34744)),
        ({"illuminant": "d65"}, (0.3127, 0.3290)),
        ({"illuminant": "d75"}, (0.29903, 0.31488)),
        ({"illuminant": "e"}, (1 / 3, 1 / 3)),
        ({"illuminant": "f1"}, (0.3131, 0.3371)),
        ({"illuminant": "f11"}, (0.3805, 0.3769)),
        ({"illuminant": "led-b3"}, (0.3756, 0.3723)),
        ({"illuminant": "hp1"}, (0.533, 0.415)),
        ({"temperature": 4000}, (0.3805, 0.3768)),
        ({"values": [[300, 7], [900, 7]]}, (1 / 3, 1 / 3)),
    ],
    ids=str,
)
@pytest.mark.parametrize("spectral", [False, True])
def test_a_light_has_its_chromaticity_and_a_luminance_of_one(irradia, source, xy, spectral):
    xyz = mean_color(irradia, [wall(lamp(spectrum(**source)))], spectral=spectral) @ TO_XYZ.T
    assert_allclose(xyz[:2] / xyz.sum(), xy, atol=1e-3)
    assert xyz[1] == pytest.approx(1, rel=2e-3)


@pytest.mark.parametrize(
    "source", [{"wavelength": 600}, {"values": [[599.99, 0], [600, 1], [600.01, 0]]}]
)
def test_a_line_lies_on_the_spectral_locus_and_needs_few_samples(irradia, source):
    objects = [wall(lamp(spectrum(**source)))]
    xyz = render(irradia, objects, "--spectral", spp=16, camera=FRONT) @ TO_XYZ.T
    assert_allclose(xyz.mean(axis=(0, 1)), np.array([1.0622, 0.6310, 0.0008]) / 0.6310, atol=0.01)
    assert xyz[..., 1].std() < 0.05


@pytest.mark.parametrize("integrator", ["path", "reference"])
@pytest.mark.parametrize("illuminant", ORANGE_XYZ)
def test_a_measured_surface_has_its_colour_under_each_lamp(irradia, illuminant, integrator):
    objects = [wall(matte(spectrum(values=ORANGE_PAIRS)))]
    light = {"environment": sky(illuminant=illuminant), "size": 2 if integrator == "path" else 8}
    xyz = mean_color(irradia, objects, "--integrator", integrator, **light) @ TO_XYZ.T
    assert_allclose(xyz, ORANGE_XYZ[illuminant], atol=5e-4 if integrator == "path" else 5e-3)


def lit_by(kind, color):
    """Scenes in which a white wall would show `color`."""
    far = {"from": [0, 0, 1000], "color": color}
    return {
        "point": {"lights": [{"type": "point", "intensity": np.pi * 1e6, **far}]},
        "sun": {"lights": [{"type": "sun", "irradiance": np.pi, **far}]},
        "gradient": {"environment": {"type": "gradient", "top": 1, "strength": color}},
        "panorama": {"environment": {"type": "image", "pixels": [[1, 1, 1]], "strength": color}},
        "ball": {"more": [sphere([0, 0, 1000], 100, lamp(color, strength=100))]},
        "textured ball": {
            "more": [
                sphere(
                    [0, 0, 1000], 100, lamp(color, emission={"type": "checker", "a": 100, "b": 100})
                )
            ]
        },
    }[kind]


@pytest.mark.parametrize("kind", ["point", "sun", "gradient", "panorama", "ball", "textured ball"])
def test_each_kind_of_light_keeps_its_spectrum(irradia, kind):
    scene = lit_by(kind, spectrum(illuminant="f11"))
    objects = [wall(matte(spectrum(values=ORANGE_PAIRS))), *scene.pop("more", [])]
    xyz = mean_color(irradia, objects, size=8, **scene) @ TO_XYZ.T
    assert_allclose(xyz, ORANGE_XYZ["f11"], atol=3e-3)  # RGB is 0.01 off.


def test_temperature_is_a_black_bodys_spectrum(irradia):
    orange = wall(matte(spectrum(values=ORANGE_PAIRS)))
    sun = {"type": "directional", "from": [0, 0, 1], "irradiance": np.pi, "temperature": 2856}
    ball = sphere([0, 0, 1000], 100, lamp(100, temperature=2856))
    for color in mean_color(irradia, [orange], lights=[sun]), mean_color(irradia, [orange, ball]):
        assert_allclose(color @ TO_XYZ.T, ORANGE_XYZ["a"], atol=2e-3)


def test_metamers_match_under_one_lamp_and_differ_under_another(irradia):
    def seen(color, illuminant, spectral=True):
        light = sky(illuminant=illuminant)
        return mean_color(irradia, [wall(matte(color))], environment=light, spectral=spectral)

    # Stripes in the spectrum, and the smooth spectrum that has their colour in daylight.
    stripes = spectrum(values=[[nm, 0.5 + 0.4 * np.cos((nm - 545) / 11)] for nm in range(380, 781)])
    smooth = list(seen(stripes, "d65", spectral=False))
    apart = {light: delta_e(seen(stripes, light), seen(smooth, light)) for light in ("d65", "f11")}
    print(f"Metamers: {apart['d65']:.2f} Delta E under D65, {apart['f11']:.1f} under F11")
    assert apart["d65"] < 0.2
    assert apart["f11"] > 10
    assert delta_e(seen(stripes, "f11", False), seen(smooth, "f11", False)) < 0.01


def test_the_firefly_limit_spares_the_bounces_of_a_laser(irradia):
    room = matte(0.5, emission=spectrum(wavelength=550))
    scene = {"camera": looking_at([0, 0, -1], [0, 0, 0], fov=90), "unbiased": False, "size": 8}
    color = mean_color(irradia, [{"type": "box", "size": 2, "material": room}], **scene)
    assert (color @ TO_XYZ.T)[1] == pytest.approx(2, rel=0.01)


# Materials at one wavelength.


def test_each_wavelength_bounces_by_its_own_reflectance(irradia):
    room = matte(spectrum(values=[[400, 0.1], [700, 0.7]]), emission=spectrum(wavelength=650))
    camera = looking_at([0, 0, -1], [0, 0, 0], fov=90)
    color = mean_color(irradia, [sphere([0, 0, 0], 1, room)], camera=camera, size=8)
    assert (color @ TO_XYZ.T)[1] == pytest.approx(1 / (1 - 0.6), rel=0.01)


def test_a_mix_of_materials_keeps_both_spectra(irradia):
    a, b = (matte(spectrum(values=[[590, 0.2], [600, top], [610, 0.2]])) for top in (0.9, 0.5))
    share = share_at(irradia, 600, [wall({"type": "mix", "a": a, "b": b, "amount": 0.25})])
    assert share == pytest.approx(0.75 * 0.9 + 0.25 * 0.5, rel=0.03)


# Two rows of Johnson and Christy's table.
@pytest.mark.parametrize(("nanometres", "index"), [(450.9, 1.38 + 1.914j), (616.8, 0.21 + 3.272j)])
def test_gold_reflects_by_its_measured_index(irradia, nanometres, index):
    share = share_at(irradia, nanometres, [wall({"type": "metal", "preset": "gold"})])
    assert share == pytest.approx(abs((index - 1) / (index + 1)) ** 2, rel=0.005)


@pytest.mark.parametrize("nanometres", [450, 500, 600])
def test_a_film_reflects_as_airy_found(irradia, nanometres):
    film = {"iridescence": 1, "iridescence_ior": 2.5, "iridescence_thickness": 300}
    share = share_at(irradia, nanometres, [wall({"color": 0, "roughness": 0, **film})])
    top, bottom = (1 - 2.5) / (1 + 2.5), (2.5 - 1.5) / (2.5 + 1.5)
    delay = np.exp(2j * np.pi * 2 * 2.5 * 300 / nanometres)
    assert share == pytest.approx(
        abs((top + bottom * delay) / (1 + top * bottom * delay)) ** 2, abs=0.002
    )


def test_absorption_follows_beers_law_at_each_wavelength(irradia):
    left = spectrum(values=[[400, 0.9], [700, 0.3]])
    glass = {"type": "glass", "ior": 1, "absorption_color": left, "absorption_distance": 0.5}
    slab = {"type": "box", "size": [9, 9, 1.5], "material": glass}
    assert share_at(irradia, 600, [slab]) == pytest.approx(0.5**3, rel=0.005)


def test_a_tint_is_what_is_left_at_the_absorption_distance(irradia):
    tint = [0.9, 0.4, 0.05]
    glass = {"type": "glass", "ior": 1, "absorption_color": tint, "absorption_distance": 2}
    slab = {"type": "box", "size": [9, 9, 2], "material": glass}
    assert_allclose(mean_color(irradia, [slab], environment=SKY), tint, atol=1e-3)


# Passes and checkpoints.


def test_passes_are_those_of_an_rgb_render(irradia):
    objects = [sphere([0, 0, 0], 1, matte(spectrum(values=ORANGE_PAIRS)))]
    path = irradia.write("scene.yaml", json.dumps({"objects": objects}))
    for name, options in ("rgb", []), ("spectral", ["--spectral"]):
        irradia.run(
            path,
            "--size",
            8,
            "--spp",
            4,
            "--passes",
            "albedo",
            "-o",
            f"{name}-{{pass}}.pfm",
            *options,
        )
    albedos = [read_pfm(irradia.folder / f"{name}-albedo.pfm") for name in ("rgb", "spectral")]
    assert_array_equal(*albedos)
    assert_allclose(albedos[1][4, 4], COLOR_CHECKER[6], atol=2e-3)


def test_a_checkpoint_knows_its_spectra(irradia):
    def run(values, *options, status=0):
        objects = [wall(matte(spectrum(values=values, rgb=0.5)))]
        path = irradia.write("scene.yaml", json.dumps({"objects": objects, "environment": SKY}))
        return irradia.run(
            path, "--size", 4, "--spp", 2, "--checkpoint", "state", *options, status=status
        ).stderr

    run(ORANGE_PAIRS, "--spectral")
    assert "render.spectral" in run(ORANGE_PAIRS, status=1)
    assert "the scene file" in run([[500, 0.5]], "--spectral", status=1)
