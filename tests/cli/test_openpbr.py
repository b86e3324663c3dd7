"""OpenPBR's parameters on the principled material, against the formulas of its specification."""

import json

import numpy as np
import pytest
from scenes import FRONT, SKY, lamp, matte, render, sphere, wall

BLACK_SKY = {"type": "constant", "color": 0}
COLOR = np.array([0.7, 0.4, 0.1])
SMOOTH = {"specular_roughness": 0}
CLEAR = SMOOTH | {"transmission_weight": 1, "specular_ior": 1}
PLAIN_TEXTURE = {"type": "checker", "a": 0.5, "b": 0.5}


def head_on(ior):
    return ((ior - 1) / (ior + 1)) ** 2


def seen(irradia, objects, *options, environment=SKY, spp=64):
    picture = render(
        irradia, objects, "--strict", *options, camera=FRONT, environment=environment, spp=spp
    )
    return picture.mean(axis=(0, 1))


def backlit(irradia, shape, *options, spp=64):
    return seen(irradia, [shape, wall(lamp(1), -3, 1000)], *options, environment=BLACK_SKY, spp=spp)


def slab(material, thickness):
    return {"type": "box", "size": [500, 500, thickness], "material": material}


def over(base, reflected):
    return reflected + (1 - reflected) * base


ALBEDOS = {
    "the defaults": (SMOOTH, over(0.8, 0.04)),
    "base weight": (
        SMOOTH | {"base_color": list(COLOR), "base_weight": 0.5},
        over(COLOR / 2, 0.04),
    ),
    "a textured weight": (SMOOTH | {"base_weight": PLAIN_TEXTURE}, over(0.4, 0.04)),
    "specular weight": (SMOOTH | {"base_weight": 0, "specular_weight": 4}, 0.16),
    "specular colour": (SMOOTH | {"specular_color": list(COLOR)}, 0.04 * COLOR + 0.96 * 0.8),
    "metal": (SMOOTH | {"base_metalness": 1, "base_color": list(COLOR)}, COLOR),
    "a coat hides a base of its own index": (
        SMOOTH | {"base_weight": 0, "specular_ior": 1.6, "coat_weight": 1},
        head_on(1.6),
    ),
    "coat colour": (
        {"specular_weight": 0, "coat_weight": 1, "coat_color": list(COLOR), "coat_darkening": 0},
        over(0.8 * COLOR, head_on(1.6)),
    ),
    "opacity": ({"base_weight": 0, "specular_weight": 0, "geometry_opacity": 0.25}, 0.75),
    "glTF's names mixed in": ({"color": list(COLOR), "specular_weight": 0}, COLOR),
}


@pytest.mark.parametrize("name", ALBEDOS)
def test_albedo_head_on(irradia, name):
    material, albedo = ALBEDOS[name]
    assert seen(irradia, [wall(material)]) == pytest.approx(albedo * np.ones(3), rel=0.01)


def test_black_fuzz_darkens_what_white_fuzz_brightens(irradia):
    def albedo(color):
        base = {"base_color": 0.5, "specular_weight": 0, "fuzz_weight": 1, "fuzz_roughness": 1}
        return seen(irradia, [wall(base | {"fuzz_color": color})])[0]

    covered = 0.342  # Zeltner and others' albedo, head-on at a roughness of 1.
    assert albedo(0) == pytest.approx(0.5 * (1 - covered), rel=0.02)
    assert albedo(1) == pytest.approx(over(0.5, covered), rel=0.02)


@pytest.mark.parametrize("options", [[], ["--spectral"], ["--integrator", "reference"]])
@pytest.mark.parametrize(("depth", "crossings"), [(0, 2), (0.5, 2), (1, 1)])
def test_transmission_colour_is_a_tint_or_is_reached_at_its_depth(
    irradia, depth, crossings, options
):
    material = CLEAR | {"transmission_color": 0.6, "transmission_depth": depth, "base_color": 0.1}
    assert backlit(irradia, slab(material, 1), *options, spp=4) == pytest.approx(
        [0.6**crossings] * 3, rel=0.02
    )


def test_transmission_scatter_is_the_medium_of_the_specification(irradia):
    color, scatter, depth = np.array([0.83, 0.4, 0.04]), 0.9, 2
    absorption = (-np.log(color) - scatter) / depth
    medium = {"scattering": scatter / depth, "anisotropy": 0.5}
    medium["absorption"] = list(absorption - absorption.min())
    honey = CLEAR | {
        "transmission_color": list(color),
        "transmission_depth": depth,
        "transmission_scatter": scatter,
        "transmission_scatter_anisotropy": 0.5,
    }
    expected = backlit(irradia, slab({"type": "volume", "medium": medium}, 2))
    assert backlit(irradia, slab(honey, 2)) == pytest.approx(expected, rel=0.03)


def test_a_thin_wall_of_glass_reflects_from_both_faces(irradia):
    pane = SMOOTH | {"transmission_weight": 1, "geometry_thin_walled": True}
    assert backlit(irradia, wall(pane)) == pytest.approx([0.96 / 1.04] * 3, rel=0.005)


def test_subsurface_in_a_thin_wall_divides_light_by_its_anisotropy(irradia):
    paper = {
        "specular_weight": 0,
        "base_color": 0.2,
        "subsurface_weight": 0.5,
        "subsurface_color": list(COLOR),
        "subsurface_scatter_anisotropy": 0.5,
        "geometry_thin_walled": True,
    }
    assert backlit(irradia, wall(paper)) == pytest.approx(0.5 * 0.75 * COLOR, rel=0.02)
    assert seen(irradia, [wall(paper)]) == pytest.approx(0.1 + 0.5 * COLOR, rel=0.02)


def test_subsurface_has_a_colour_of_its_own(irradia):
    wax = {
        "specular_weight": 0,
        "base_color": [0, 0.9, 0.5],
        "subsurface_weight": 0.6,
        "subsurface_color": list(COLOR),
        "subsurface_radius": 0.02,
    }
    expected = 0.4 * np.array([0, 0.9, 0.5]) + 0.6 * COLOR
    assert seen(irradia, [slab(wax, 2)]) == pytest.approx(expected, rel=0.04)


def test_emission_is_luminance_times_colour_under_the_coat(irradia):
    bulb = {"emission_luminance": 50, "emission_color": [1, 0.5, 2]}
    assert seen(irradia, [wall(bulb)], environment=BLACK_SKY) == pytest.approx([50, 25, 100])
    coated = wall(bulb | {"coat_weight": 1, "coat_color": list(COLOR)})
    assert seen(irradia, [coated], environment=BLACK_SKY) == pytest.approx(
        COLOR * [50, 25, 100] * (1 - head_on(1.6)), rel=1e-3
    )


@pytest.mark.parametrize(
    ("openpbr", "twin", "options"),
    [
        (
            {"thin_film_weight": 1, "thin_film_thickness": 0.3},
            {"iridescence": 1, "iridescence_thickness": 300, "iridescence_ior": 1.4},
            [],
        ),
        (
            {"transmission_weight": 1, "transmission_dispersion_scale": 0.5},
            {"transmission": 1, "color": 1, "abbe": 40},
            ["--spectral"],
        ),
    ],
)
def test_films_and_dispersion_are_those_of_their_twins(irradia, openpbr, twin, options):
    def ball(material):
        shapes = [sphere([0, 0, 0], 1, material)]
        return render(
            irradia, shapes, *options, camera=FRONT, environment={"type": "studio"}, spp=4
        )

    assert ball(openpbr) == pytest.approx(ball(twin | {"roughness": 0.3}), rel=1e-3, abs=1e-4)


def test_other_materials_look_the_same_beside_one_that_follows_openpbr(irradia):
    """The two are shaded side by side, in the lanes of one vector."""
    layered = {"coat": 0.5, "sheen_color": 0.4, "metallic": 0.5, "specular_color": [2, 1, 0.3]}

    def left_half(right):
        shapes = [
            wall(layered, -1),
            {"type": "box", "center": [1.5, 0, -2], "size": 2.001, "material": right},
        ]
        return render(irradia, shapes, camera=FRONT, environment=SKY, render={"bounces": 1})[:, :8]

    fuzzy = {"fuzz_weight": 1, "coat_weight": 1, "coat_color": 0.5, "base_diffuse_roughness": 1}
    assert np.array_equal(left_half(fuzzy), left_half(matte(0.5)))


def test_of_two_names_for_one_thing_the_users_counts_or_there_is_a_warning(irradia):
    material = {"base_color": 0.2, "specular_weight": 0}
    scene = {"camera": FRONT, "environment": SKY, "materials": {"a": material}}
    path = irradia.write("a.yaml", json.dumps(scene | {"objects": [wall("a", size=9)]}))
    picture = irradia.render_file(path, "--size", 4, "--set", "materials.a.color=0.6", "--strict")
    assert picture == pytest.approx(0.6, rel=0.01)

    both = irradia.write("b.yaml", json.dumps({"objects": [wall(material | {"color": 0.6})]}))
    warning = irradia.run(both, "--size", 4, "--spp", 1).stderr
    assert "'color' is ignored, since 'base_color'" in warning
