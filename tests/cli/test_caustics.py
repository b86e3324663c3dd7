"""Light that leaves a mirror or passes through glass, against closed forms and followed rays.

Most renders have no settings but their size and filter. Those of a narrow beam have a count of
samples too, since they would take thousands.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from optics import (
    BALL,
    BALL_IN_SUN,
    UNDER_BALL,
    UP,
    WATER,
    Patch,
    cells,
    cosine_beyond,
    floor,
    fresnel,
    from_a_bulb,
    glass,
    light_on,
    light_past_a_ball,
    light_past_a_block,
    light_past_the_ball,
    meet,
    mirror,
    over_the_sky,
    picture_of,
    slab,
    slanted,
    sun,
    unit,
)
from scenes import SKY, looking_at, matte, sphere
from spectra import TO_XYZ, spectrum

BULB = {"type": "point", "from": [1, 1.5, 0]}
BESIDE_MIRROR = Patch(1.25, 2)


def bulb_light(patch, count, x=1):
    return cells(from_a_bulb(patch.points(64), [x, 1.5, 0]), count)


@pytest.mark.parametrize("options", [(), ("--unbiased",), ("--spectral",)], ids=str)
def test_a_mirror_adds_the_light_of_a_bulbs_image(irradia, options):
    light = light_on(irradia, BESIDE_MIRROR, [mirror()], *options, albedo=0.5, lights=[BULB])
    direct, mirrored = bulb_light(BESIDE_MIRROR, 4), bulb_light(BESIDE_MIRROR, 4, x=-1)
    assert_allclose(cells(light, 4), direct + mirrored, rtol=0.03)
    assert light.mean() - direct.mean() == pytest.approx(mirrored.mean(), rel=0.02)


@pytest.mark.parametrize("is_hollow", [True, False], ids=["hollow", "solid"])
def test_a_globe_passes_all_the_light_of_a_bulb_at_its_middle(irradia, is_hollow):
    """Rays meet it head-on, so what it reflects goes out by the other side."""
    globe = [sphere(BULB["from"], 0.3, glass())]
    globe += [sphere(BULB["from"], 0.28, glass(ior=1, priority=1))] * is_hollow
    patch = Patch(1, 2)
    light = light_on(irradia, patch, globe, albedo=0.5, lights=[BULB])
    assert_allclose(cells(light, 2), bulb_light(patch, 2), rtol=0.03)
    assert light.mean() == pytest.approx(bulb_light(patch, 1).item(), rel=0.02)


# Pools.

POOLS = {
    "box": slab(-0.2, 0.8, glass(ior=WATER)),
    "plane": {"type": "plane", "center": [0, 0.8, 0], "material": glass(ior=WATER)},
}
SKY_REFLECTED = over_the_sky(lambda cosine: fresnel(cosine, WATER))


def pool_floor_from_above(entering, albedo):
    """The floor's light goes to and fro, since the surface sends much of it back."""
    sent_back = over_the_sky(lambda cosine: fresnel(cosine, 1 / WATER))
    radiance = albedo * entering / np.pi / (1 - albedo * sent_back)
    return radiance * (1 - fresnel(1, WATER)) / WATER**2


def pool_picture(irradia, pool, albedo, **light):
    camera = looking_at([0, 0, 0], [0, 4, 0.2], fov=20)
    return picture_of(irradia, [floor(albedo), POOLS[pool]], size=24, camera=camera, **light)


@pytest.mark.parametrize("albedo", [1, 0.5])
def test_a_pool_under_an_even_sky(irradia, albedo):
    wanted = fresnel(1, WATER) + pool_floor_from_above(np.pi * (1 - SKY_REFLECTED), albedo)
    picture = pool_picture(irradia, "box", albedo, environment=SKY)
    assert picture.mean() == pytest.approx(wanted, rel=0.02)


@pytest.mark.parametrize(("pool", "degrees"), [("box", 60), ("plane", 60), ("box", 80)])
def test_a_pool_under_a_slanted_sun(irradia, pool, degrees):
    cosine = slanted(degrees)[1]
    wanted = pool_floor_from_above(cosine * (1 - fresnel(cosine, WATER)), 0.5)
    picture = pool_picture(irradia, pool, 0.5, lights=[sun(degrees)])
    assert picture.mean() == pytest.approx(wanted, rel=0.02)
    assert_allclose(cells(picture, 2), wanted, rtol=0.03)


def test_the_edge_of_a_shadow_under_water_is_where_refraction_puts_it(irradia):
    lid = {"type": "quad", "size": 20, "center": [-10, 1, 0], "material": matte(0)}
    patch, cosine = Patch(1, 1.6), slanted(60)[1]
    light = light_on(irradia, patch, [POOLS["box"], lid], lights=[sun(60)]).mean(axis=0)
    lit = cosine * (1 - fresnel(cosine, WATER))
    in_air, in_water = np.tan(np.arccos([cosine, cosine_beyond(cosine, WATER)]))
    edge = 0.2 * in_air + 0.8 * in_water  # A straight ray would put it at 1.73, and not 1.03.
    x = patch.points(32)[0, :, 0]
    assert light[x > edge + 0.15].mean() == pytest.approx(lit, rel=0.02)
    assert light[x < edge - 0.15].max() < 0.02 * lit
    assert 1.8 - 1.6 * light.mean() / lit == pytest.approx(edge, rel=0.02)


def ripples(x, z):
    """The water's height, and its normals."""
    height = 1.5 + 0.035 * np.cos(2 * np.pi * x) + 0.02 * np.sin(2 * np.pi * z)
    slopes = -0.07 * np.pi * np.sin(2 * np.pi * x), 0.04 * np.pi * np.cos(2 * np.pi * z)
    return np.stack([x, height, z], -1), unit(np.stack([-slopes[0], 1 + 0 * x, -slopes[1]], -1))


def test_ripples_throw_a_net_of_light(irradia):
    side = 73
    points, normals = ripples(
        *(a.ravel() for a in np.meshgrid(*[np.linspace(-1.5, 1.5, side)] * 2))
    )
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    water = {
        "type": "mesh",
        "positions": points.round(5).tolist(),
        "normals": normals.round(5).tolist(),
        "indices": (corners + np.array([0, side, 1, 1, side, side + 1])).reshape(-1, 3).tolist(),
        "material": glass(ior=WATER),
    }
    patch = Patch(0.5, 1)
    light = light_on(irradia, patch, [water], size=48, lights=[sun(20)])

    x, _, z = Patch(0, 3).points(600).reshape(-1, 3).T
    points, normals = ripples(x, z)
    _, refracted, share = meet(-slanted(20), normals, WATER)
    flux = (1 - share) * (normals @ slanted(20)) / (normals @ UP) * (3 / 600) ** 2
    wanted = patch.irradiance(4, points, refracted, flux)
    assert wanted.max() > 2 * wanted.min()
    assert_allclose(cells(light, 4), wanted, rtol=0.05)


# Windows.


def passed(cosine):
    """By a pane, with the light that echoes in it."""
    return (1 - fresnel(cosine, 1.5)) / (1 + fresnel(cosine, 1.5))


@pytest.mark.parametrize(
    "pane",
    [
        slab(2, 2.01, glass(), width=60),
        slab(2, 2.01, glass(roughness=0.05), width=60),
        {"type": "quad", "size": 60, "center": [0, 2, 0], "material": glass(thin=True)},
    ],
    ids=["clear", "frosted", "thin"],
)
def test_the_sun_shines_through_a_glass_roof(irradia, pane):
    cosine = slanted(20)[1]
    wanted = 0.5 / np.pi * cosine * passed(cosine) / (1 - 0.5 * (1 - over_the_sky(passed)))
    camera = looking_at([0, 0, 0], [0, 0.8, 3], fov=20)
    picture = picture_of(irradia, [floor(0.5), pane], size=24, camera=camera, lights=[sun(20)])
    assert picture.mean() == pytest.approx(wanted, rel=0.02)
    assert_allclose(cells(picture, 2), wanted, rtol=0.03)


@pytest.mark.parametrize("light", [BULB, sun(30)], ids=lambda light: light["type"])
def test_light_that_crosses_a_thin_sheet_on_its_way_to_a_mirror_counts_once(irradia, light):
    """A sheet of index 1 only tints. One is between the light and the mirror, and one after it."""
    sheets = [
        {
            "type": "quad",
            "size": 40,
            "center": [0, y, 0],
            "material": glass(thin=True, ior=1, color=c),
        }
        for y, c in ((1.45, 0.5), (0.02, 0.8))
    ]
    patch, lights = Patch(0.45, 0.6), [light | {"from": [0.75, 1.5, 0]}]
    bare = light_on(irradia, patch, [mirror(height=1.4)], size=24, lights=lights)
    tinted = light_on(irradia, patch, [mirror(height=1.4), *sheets], size=24, lights=lights)
    assert tinted.mean() == pytest.approx(0.4 * bare.mean(), rel=0.02)


@pytest.mark.parametrize(("kind", "left"), [("directional", 1), ("sun", 0.5)])
def test_a_block_of_glass_shifts_some_light_and_turns_the_rest(irradia, kind, left):
    """Shadow rays bring what crosses two parallel faces, and photons what does not."""
    material = glass(absorption_color=left)
    block = {"type": "box", "size": [1.5, 1, 8], "center": [0, 1, 0], "material": material}
    patch = Patch(0.4, 3.2)
    light = light_on(irradia, patch, [block], size=48, lights=[sun(40) | {"type": kind}])
    wanted = light_past_a_block(patch, 4, [-0.75, 0.5], [0.75, 1.5], slanted(40), left)
    assert_allclose(cells(light, 4).mean(axis=0), wanted, rtol=0.03)


@pytest.mark.parametrize("height", [3, 0.1], ids=["before the mirror", "after it"])
def test_sunlight_that_crosses_a_pane_and_meets_a_mirror_counts_once(irradia, height):
    objects = [mirror(height=2.5), slab(height, height + 0.05, glass(), width=40)]
    light = light_on(irradia, Patch(-0.7, 0.8), objects, size=24, lights=[sun(45)])
    cosine = slanted(45)[1]
    assert light.mean() == pytest.approx(2 * cosine * passed(cosine), rel=0.02)


# Lenses.


def test_a_ball_focuses_the_sun(irradia):
    light, wanted = light_on(irradia, UNDER_BALL, size=80, **BALL_IN_SUN), light_past_the_ball(5)
    assert_allclose(cells(light, 5), wanted, rtol=0.05)
    assert light.mean() == pytest.approx(wanted.mean(), rel=0.02)


def test_a_ball_focuses_a_bulb(irradia):
    bulb = np.array([-3, 4.5, 0])
    light = light_on(
        irradia, UNDER_BALL, [BALL], size=48, lights=[{"type": "point", "from": bulb.tolist()}]
    )
    wanted = light_past_a_ball(UNDER_BALL, 3, BALL["center"], 1, bulb=bulb)
    assert_allclose(cells(light, 3), wanted, rtol=0.05)
    assert light.mean() == pytest.approx(wanted.mean(), rel=0.02)


@pytest.mark.parametrize(("bounces", "passed"), [(2, 0), (3, 0.64), (5, 0.64 * 1.04)])
def test_bounces_count_the_photons_and_the_paths_together(irradia, bounces, passed):
    """Each face reflects 0.2. The floor is one bounce, and two more let light echo in the pane."""
    pane = slab(1, 1.1, glass(ior=(1 + 0.2**0.5) / (1 - 0.2**0.5)), width=2)
    lights = [{"type": "directional", "irradiance": 1}]
    light = light_on(irradia, Patch(0, 1), [pane], "--bounces", bounces, size=24, lights=lights)
    assert light.mean() == pytest.approx(passed, rel=0.015)


# A prism.

PRISM = {
    "type": "mesh",
    "positions": [[x, 2 + y, z] for z in (1, -1) for x, y in ((-1, 0), (1, 0), (0, 3**0.5))],
    "indices": [0, 1, 2, 3, 5, 4, 0, 2, 5, 0, 5, 3, 1, 4, 5, 1, 5, 2, 0, 3, 4, 0, 4, 1],
    "material": glass(preset="sf11"),
}
ENTRY = np.array([-0.5, 2 + 3**0.5 / 2, 0])
BEAM = np.array([3**0.5 / 2, 0.5, 0])
UNDER_PRISM = Patch(4.2, 2.4)

# From Schott's data sheet for N-SF11, at the F, e and C lines.
SF11 = {486.1: 1.80651, 546.1: 1.79192, 656.3: 1.77596}


def snells_landing(index):
    near, far = np.array([[-(3**0.5) / 2, 0.5, 0], [3**0.5 / 2, 0.5, 0]])
    inside = meet(BEAM, near, index)[1]
    point = ENTRY + inside * (([1, 2, 0] - ENTRY) @ far) / (inside @ far)
    leaving = meet(inside, -far, 1 / index)[1]
    return point[0] - point[1] * leaving[0] / leaving[1]


def colours_along_the_floor(irradia, color):
    aim = {"from": list(ENTRY - 3 * BEAM), "at": list(ENTRY)}
    spot = {"type": "spot", "angle": 0.2, "color": color, **aim}
    scene = {"size": 64, "camera": UNDER_PRISM.camera(), "lights": [spot]}
    return picture_of(irradia, [floor(), PRISM], "--spectral", "--spp", 16, **scene).sum(axis=0)


@pytest.mark.parametrize("nanometres", SF11)
def test_a_prism_puts_a_line_of_the_spectrum_where_snells_law_does(irradia, nanometres):
    luminance = colours_along_the_floor(irradia, spectrum(wavelength=nanometres)) @ TO_XYZ[1]
    middle = np.average(UNDER_PRISM.points(64)[0, :, 0], weights=luminance)
    assert middle == pytest.approx(snells_landing(SF11[nanometres]), abs=0.02)


def test_a_prism_spreads_white_light_into_a_spectrum(irradia):
    colours, x = colours_along_the_floor(irradia, 1), UNDER_PRISM.points(64)[0, :, 0]
    blue, green, red = (colours[np.argmin(abs(x - snells_landing(n)))] for n in SF11.values())
    assert blue[2] > 4 * blue[0]
    assert green[1] > 4 * max(green[0], green[2])
    assert red[0] > 4 * max(red[1], red[2])


# Media.


@pytest.mark.usefixtures("both_modes")
def test_a_beam_from_a_mirror_shows_in_fog(irradia):
    """The fog absorbs far more than it scatters, so light that scatters twice can be left out."""
    scattering, extinction, angle = 0.002, 0.3, np.radians(1)
    fog = {"scattering": scattering, "absorption": extinction - scattering}
    turned = [{"rotate": [0, 0, 1, -45]}, {"translate": [-2, 0, 0]}]
    objects = [
        {"type": "box", "size": 2, "material": {"type": "volume", "medium": fog}},
        {"type": "quad", "material": {"type": "metal"}, "transform": turned},
    ]
    spot = {"type": "spot", "from": [-2, 3, 0], "at": [-2, 0, 0], "angle": 1, "inner_angle": 1}
    camera = {"type": "orthographic", "from": [0, 0, 5], "at": [0, 0, 0], "size": 1.5}
    picture = picture_of(irradia, objects, "--spp", 256, camera=camera, lights=[spot]).mean(axis=2)

    x = np.linspace(-0.75, 0.75, 65)[1::2]
    flux = 2 * np.pi * (1 - np.cos(angle)) * np.exp(-extinction * (x + 1))
    wanted = flux * scattering / (4 * np.pi) * np.exp(-extinction)
    across = picture.sum(axis=0) * 1.5 / 32
    assert across.mean() == pytest.approx(wanted.mean(), rel=0.03)
    assert picture[12:20].sum() > 0.95 * picture.sum()
