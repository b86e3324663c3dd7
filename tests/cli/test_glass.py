"""Clear solids: their indices where they nest and overlap, absorption, and light through them."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import FRONT, SKY, blocks, lamp, looking_at, matte, render, sphere, wall


def slab(front, back, **glass):
    return {
        "type": "box",
        "size": [9, 9, front - back],
        "center": [0, 0, (front + back) / 2],
        "material": {"type": "glass", **glass},
    }


def through(indices):
    """What a stack of interfaces passes head-on, with all its inner reflections (Stokes)."""
    reflected = [((a - b) / (a + b)) ** 2 for a, b in pairwise(indices)]
    return 1 / (1 + sum(r / (1 - r) for r in reflected))


def transmittance(irradia, objects, *options):
    backlit = [*objects, wall(lamp(1), z=-4)]
    return render(irradia, backlit, "--bounces", 64, *options, spp=256, camera=FRONT).mean(
        axis=(0, 1)
    )


@pytest.mark.parametrize("integrator", ["path", "reference"])
@pytest.mark.parametrize(
    ("objects", "indices"),
    [
        ([slab(1, -1, ior=1.5)], [1, 1.5, 1]),
        ([slab(2, -2, ior=2.4), slab(1, -1, ior=1.33)], [1, 2.4, 1.33, 2.4, 1]),
        ([slab(2, -0.1, ior=2.4), slab(0.1, -2, ior=1.33)], [1, 2.4, 1.33, 1]),
        ([slab(2, -2, ior=2.4, priority=1), slab(1, -1, ior=1.33)], [1, 2.4, 1]),
        ([slab(2, -2, ior=2), slab(1, -1, ior=2, nested=False)], [1, 2, 4, 2, 1]),
    ],
    ids=["alone", "nested", "overlapping", "outranked", "relative"],
)
@pytest.mark.usefixtures("both_modes")
def test_each_interface_has_the_right_pair_of_indices(irradia, objects, indices, integrator):
    passed = transmittance(irradia, objects, "--integrator", integrator)
    assert_allclose(passed, through(indices), rtol=0.01)


@pytest.mark.usefixtures("both_modes")
def test_a_clear_object_in_glass_of_its_own_index_is_invisible(irradia):
    outer = sphere([0, 0, 0], 0.9, {"type": "glass"})
    inner = {"type": "icosahedron", "radius": 0.5, "material": {"type": "glass", "roughness": 0.3}}
    backdrop = wall(lamp({"type": "checker", "scale": 8}), z=-2, size=8)
    empty, filled = (
        render(irradia, [outer, backdrop, *more], spp=256, camera=FRONT) for more in ([], [inner])
    )
    assert_allclose(filled, empty, atol=0.02)


@pytest.mark.parametrize(
    "kind",
    [{"type": "glass"}, {"type": "principled", "color": 1, "transmission": 1, "roughness": 0}],
)
def test_absorption_follows_beers_law(irradia, kind):
    left = np.array([0.9, 0.5, 0.1])
    objects = [slab(1.5, -1.5, ior=1, absorption_color=list(left), absorption_distance=2, **kind)]
    assert_allclose(transmittance(irradia, objects), left**1.5, rtol=0.01)


@pytest.mark.usefixtures("both_modes")
def test_radiance_inside_glass_is_raised_by_its_index_squared(irradia):
    objects = [sphere([0, 0, 0], 1, {"type": "glass", "ior": 1.5})]
    camera = looking_at([0, 0, -1], [0, 0, 0], fov=60)
    assert render(irradia, objects, camera=camera, environment=SKY).mean() == pytest.approx(
        2.25, rel=0.01
    )


TINTED = {"type": "glass", "absorption_color": [0.9, 0.5, 0.1]}
AHEAD = looking_at([0, 0, -1], [0, 0, 0])


@pytest.mark.parametrize("integrator", ["path", "reference"])
@pytest.mark.parametrize(
    "solid",
    [sphere([0, 0, 0], 9, TINTED), {"type": "plane", "center": [0, 3, 0], "material": TINTED}],
    ids=["ball", "sea"],
)
@pytest.mark.parametrize(
    "camera", [AHEAD, {**FRONT, "from": [0, 0, 0], "at": [0, 0, -1]}], ids=["lens", "orthographic"]
)
def test_a_camera_inside_a_solid_sees_its_tint(irradia, camera, solid, integrator):
    objects = [solid, wall(lamp(1), z=-2)]
    picture = render(irradia, objects, "--integrator", integrator, camera=camera, unbiased=False)
    assert_allclose(picture.mean(axis=(0, 1)), np.array([0.9, 0.5, 0.1]) ** 2, rtol=1e-3)


def test_a_camera_inside_a_solid_sees_a_bubble(irradia):
    objects = [sphere([0, 0, 0], 9, {"type": "glass", "ior": 2}), slab(-1, -2, ior=1)]
    objects += [wall(lamp(1), z=-3), wall(matte(0), z=1)]
    picture = render(irradia, objects, spp=256, camera=AHEAD)
    assert picture.mean() == pytest.approx(through([2, 1, 2]), rel=0.02)


def test_a_sheet_of_glass_over_the_camera_does_not_hide_other_glass(irradia):
    sheet = {"type": "quad", "center": [0, 2, 0], "material": TINTED}
    objects = [sheet, slab(-1, -2), wall(lamp(1), z=-3)]
    picture = render(irradia, objects, spp=256, camera=AHEAD)
    assert_allclose(picture.mean(axis=(0, 1)), through([1, 1.5, 1]), rtol=0.01)


@pytest.mark.parametrize("faces", ["outward", "reversed", "each its own"])
def test_a_camera_under_a_solid_is_not_inside_it(irradia, faces):
    def face(y, is_up):
        turn = [] if is_up == (faces != "reversed") else [{"rotate": [1, 0, 0, 180]}]
        material = TINTED if faces == "each its own" else "tinted"
        return {
            "type": "quad",
            "material": material,
            "transform": [*turn, {"translate": [0, y, 0]}],
        }

    objects = [face(1, False), face(2, True), wall(lamp(1), z=-2)]
    assert_allclose(render(irradia, objects, camera=AHEAD, materials={"tinted": TINTED}), 1)


@pytest.mark.usefixtures("both_modes")
def test_glass_and_mirrors_vanish_under_an_even_sky(irradia):
    objects = [
        sphere([-0.5, 0, 0], 0.45, {"type": "glass"}),
        sphere([0.5, 0, 0], 0.45, {"type": "metal"}),
    ]
    picture = render(irradia, objects, "--bounces", 64, spp=64, camera=FRONT, environment=SKY)
    assert_allclose(blocks(picture, 4), 1, atol=0.01)


THIN_PANE = {"type": "quad", "size": 9, "material": {"type": "glass", "thin": True}}
THICK_PANE = {
    "type": "box",
    "size": [9, 0.5, 9],
    "material": {"type": "glass", "absorption_color": 0.25},
}
NEARER = 4 / (4 - 0.5 * (1 - 1 / 1.5))  # A lamp looks so through the thick one.


@pytest.mark.parametrize(
    ("pane", "bounces", "passed"),
    [(THIN_PANE, 2, 0.96 / 1.04), (THICK_PANE, 3, 0.96**2 * 0.5 * NEARER**2)],
    ids=["thin", "thick"],
)
@pytest.mark.parametrize("unbiased", [False, True])
@pytest.mark.usefixtures("both_modes")
def test_a_point_lamp_shines_through_glass(irradia, pane, bounces, passed, unbiased):
    objects = [{"type": "plane", "material": matte(0.5)}, {**pane, "center": [0, 2, 0]}]
    scene = {
        "camera": looking_at([0, 0, 0], [0, 1, 2], fov=3),
        "render": {"bounces": bounces},
        "lights": [{"type": "point", "from": [0, 4, 0], "intensity": 16 * np.pi}],
    }
    picture = render(irradia, objects, spp=64, unbiased=unbiased, **scene)
    assert picture.mean() == pytest.approx(0.5 * passed, rel=0.01)


@pytest.mark.usefixtures("both_modes")
def test_a_lamp_behind_a_window_is_counted_once(irradia):
    objects = [
        {"type": "plane", "material": matte(0.5)},
        {
            "type": "quad",
            "size": 9,
            "center": [0, 1.5, 0],
            "material": {"type": "glass", "thin": True},
        },
        {"type": "quad", "size": 3, "center": [0, 2, 0], "material": lamp(1)},
    ]
    camera = looking_at([0, 0, 0], [0, 1, 2])
    true, quick = (
        render(irradia, objects, spp=256, camera=camera, unbiased=u).mean() for u in (True, False)
    )
    assert quick == pytest.approx(true, rel=0.01)


def test_a_solid_may_have_a_different_material_on_each_face(irradia):
    glass = {"type": "glass", "absorption_color": 0.5}  # Each use of it is a material of its own.
    back = wall(glass, z=1, size=9)
    back["transform"].append({"rotate": [0, 1, 0, 180]})
    passed = transmittance(irradia, [wall(glass, z=1, size=9), back])
    assert_allclose(passed, 0.96**2 * 0.25, rtol=0.01)


@pytest.mark.parametrize(
    ("bottom", "top", "passed"),
    [(-1, 2, 0.5**2), (3, 5, 0.5), (-1, 5, 0.5**4)],
    ids=["floor inside", "lamp inside", "both inside"],
)
def test_a_lamps_light_is_absorbed_only_where_it_is_inside(irradia, bottom, top, passed):
    def brightness(left):
        water = {"type": "glass", "ior": 1, "absorption_color": [left, 1, 1]}
        size, center = [9, top - bottom, 9], [0, (top + bottom) / 2, 0]
        objects = [
            {"type": "plane", "material": matte(0.5)},
            {"type": "box", "size": size, "center": center, "material": water},
        ]
        scene = {
            "camera": looking_at([0, 0, 0], [0, 1, 9]),
            "lights": [{"type": "point", "from": [0, 4, 0]}],
            "render": {"bounces": 3},
        }
        return render(irradia, objects, size=16, unbiased=False, **scene)[..., 0].mean()

    viewed_through = 0.5 ** np.hypot(4.5, 0.5) if bottom < 0 else 1
    assert brightness(0.5) / brightness(1) == pytest.approx(passed * viewed_through, rel=0.01)


WATER = 1.33
GOLD = 0.4 + 2.4j


def head_on(index, above):
    return abs((index - above) / (index + above)) ** 2


def airy(above, film, base, thickness, wavelength):
    top, bottom = (above - film) / (above + film), (film - base) / (film + base)
    turn = np.exp(4j * np.pi * film * thickness / wavelength)
    return abs((top + bottom * turn) / (1 + top * bottom * turn)) ** 2


def seen_under_water(irradia, material, *options, glow=1):
    """What a wall reflects head-on, with the camera and a glowing ball around both in the water."""
    objects = [
        sphere([0, 0, 0], 20, {"type": "glass", "ior": WATER}),
        sphere([0, 0, 0], 10, lamp(glow)),
        wall(material),
    ]
    camera = FRONT | {"size": 0.1}
    return render(irradia, objects, *options, spp=256, camera=camera).mean(axis=(0, 1))


EXACT_METAL = {"type": "metal", "eta": GOLD.real, "k": GOLD.imag}
PLAIN_METAL = {"color": head_on(1 + 2j, 1), "roughness": 0}
BLACK_BASE = {"color": 0, "roughness": 0}
IMMERSED = {
    "complex index": (EXACT_METAL, head_on(GOLD, WATER)),
    "tinted": (EXACT_METAL | {"color": 0.5}, head_on(GOLD, WATER) / 2),
    "not nested": (EXACT_METAL | {"nested": False}, head_on(GOLD, 1)),
    "colour": (PLAIN_METAL | {"type": "metal"}, head_on(1 + 2j, WATER)),
    "principled metal": (PLAIN_METAL | {"metallic": 1}, head_on(1 + 2j, WATER)),
    "coat": (BLACK_BASE | {"specular": 0, "coat": 1, "coat_ior": 2}, head_on(2, WATER)),
    "thinner coat": (BLACK_BASE | {"specular": 0, "coat": 1, "coat_ior": 1}, head_on(1, WATER)),
    "metal kept dry": (PLAIN_METAL | {"metallic": 1, "coat": 1, "coat_ior": WATER}, 0.5),
    "gloss kept dry": (BLACK_BASE | {"coat": 1, "coat_ior": WATER}, 0.04),
    "gloss not nested": (BLACK_BASE | {"nested": False}, 0.04),
    "matched varnish": (
        {"color": 0.5, "specular": 0, "coat": 1, "coat_ior": WATER, "coat_darkening": 1},
        0.5,
    ),
}


@pytest.mark.parametrize("integrator", ["path", "reference"])
@pytest.mark.parametrize("name", IMMERSED)
def test_an_opaque_surface_meets_the_index_of_the_solid_around_it(irradia, name, integrator):
    material, wanted = IMMERSED[name]
    seen = seen_under_water(irradia, material, "--integrator", integrator)
    assert_allclose(seen, wanted, rtol=0.01)


@pytest.mark.parametrize("film", [1.1, WATER, 1.8, 2.6])
@pytest.mark.parametrize("thickness", [120, 300])
def test_a_film_under_water_follows_airys_formula(irradia, film, thickness):
    base, wavelength = 2.2, 550
    glow = {"type": "spectrum", "wavelength": wavelength}
    filmed = {"iridescence": 1, "iridescence_ior": film, "iridescence_thickness": thickness}
    seen, whole = (
        seen_under_water(irradia, material, "--spectral", glow=glow)[1]
        for material in (BLACK_BASE | filmed | {"ior": base}, {"type": "metal"})
    )
    assert seen / whole == pytest.approx(airy(WATER, film, base, thickness, wavelength), rel=0.02)
