"""IES files, pictures and radii on point lights, against their formulas."""

import numpy as np
import pytest
from harness import write_pfm
from luminaires import WALLS, assert_close, directions, expected_on, ies_text, seen_on
from optics import glass
from scenes import lamp, matte, sphere

ORIGIN = [0, 0, 0]
VERTICAL = [0, 10, 15, 40, 90, 135, 180]


def polar(w, beam=(0, -1, 0), up=(0, 0, -1)):
    gamma = np.degrees(np.arccos(np.clip(w @ beam, -1, 1)))
    return gamma, np.degrees(np.arctan2(w @ up, w @ np.cross(beam, up))) % 360


def bilinear(xs, ys, table, x, y):
    """Of a table with a row for each of `xs`. It is 0 beyond `ys`."""
    shares = np.eye(len(xs))
    return sum(
        np.interp(x, xs, shares[i]) * np.interp(y, ys, row, 0, 0) for i, row in enumerate(table)
    )


def random_table(horizontal, vertical=VERTICAL):
    return np.random.default_rng(1).integers(100, 900, (len(horizontal), len(vertical)))


def luminaire(irradia, text, **more):
    return {"type": "point", "from": ORIGIN, "ies": str(irradia.write("a.ies", text)), **more}


# Horizontal angles, and the rows that stand for 0, 90, 180, 270 and 360 degrees.
SYMMETRIES = {
    "round": ([0], [0, 0, 0, 0, 0]),
    "quadrant": ([0, 90], [0, 1, 0, 1, 0]),
    "about C0": ([0, 90, 180], [0, 1, 2, 1, 0]),
    "about C90": ([90, 180, 270], [1, 0, 1, 2, 1]),
    "none": ([0, 90, 180, 270, 360], [0, 1, 2, 3, 4]),
    "none, and no 360": ([0, 90, 180, 270], [0, 1, 2, 3, 0]),
}


@pytest.mark.parametrize("wall", ["floor", "ceiling"])
@pytest.mark.parametrize("name", SYMMETRIES)
def test_a_luminaire_has_its_candelas(irradia, name, wall):
    horizontal, rows = SYMMETRIES[name]
    table = random_table(horizontal)
    light = luminaire(irradia, ies_text(VERTICAL, horizontal, table))
    expected = expected_on(
        lambda w: bilinear(range(0, 361, 90), VERTICAL, table[rows], *polar(w)[::-1]), wall
    )
    assert_close(seen_on(irradia, [light], wall=wall), expected)


@pytest.mark.parametrize("vertical", [[0, 30, 90], [90, 120, 180], [0, 0.37, 31.13, 90]])
def test_a_luminaire_is_dark_beyond_its_angles(irradia, vertical):
    table = random_table([0], vertical)
    picture = seen_on(irradia, [luminaire(irradia, ies_text(vertical, [0], table))], wall="back")
    assert_close(
        picture, expected_on(lambda w: np.interp(polar(w)[0], vertical, table[0], 0, 0), "back")
    )
    assert (
        picture[directions("back")[..., 1] * (45 - vertical[0]) > 0].mean() < 1e-3 * picture.mean()
    )


@pytest.mark.parametrize("kind", [2, 3])
def test_types_b_and_a_have_their_own_angles(irradia, kind):
    vertical, horizontal = [-60, -10, 30, 60], [-50, 0, 20, 50]
    table = random_table(horizontal, vertical)

    def intensity(w):
        right, up, ahead = w[..., 0], -w[..., 2], -w[..., 1]
        in_b = np.arcsin(right), np.arctan2(up, ahead)
        angles = in_b if kind == 2 else (np.arctan2(right, ahead), np.arcsin(up))
        return bilinear(horizontal, vertical, table, *np.degrees(angles))

    light = luminaire(irradia, ies_text(vertical, horizontal, table, kind))
    assert_close(seen_on(irradia, [light]), expected_on(intensity))


AROUND = [0, 90, 180, 270, 360]
TABLE = random_table(AROUND)
TEXT = ies_text(VERTICAL, AROUND, TABLE)


def aimed(beam=(0, -1, 0), up=(0, 0, -1)):
    return lambda w: bilinear(AROUND, VERTICAL, TABLE, *polar(w, beam, up)[::-1])


@pytest.mark.parametrize("kind", ["point", "spot"])
@pytest.mark.parametrize("up", [None, [1, 0, 0]])
def test_a_luminaire_is_aimed_as_a_camera_is(irradia, kind, up):
    light = luminaire(
        irradia, TEXT, type=kind, at=[0, 0, -7], intensity=3, **{"up": up} if up else {}
    )
    assert_close(seen_on(irradia, [light]), 3 * expected_on(aimed((0, 0, -1), up or (0, 1, 0))))


def test_a_luminaire_hangs_down_on_a_stage_with_z_up(irradia):
    picture = seen_on(irradia, [luminaire(irradia, TEXT)], wall="back", stage={"up": "z"})
    assert_close(picture, expected_on(aimed((0, 0, -1), (0, 1, 0)), "back"))


def test_a_group_turns_and_mirrors_a_luminaire(irradia):
    group = {
        "type": "group",
        "lights": [luminaire(irradia, TEXT)],
        "transform": {"scale": [-2, 2, 2]},
    }
    assert_close(seen_on(irradia, [], more=[group]), expected_on(aimed())[:, ::-1])


def test_a_spots_own_cone_cuts_a_luminaire(irradia):
    light = luminaire(irradia, TEXT, type="spot", at=[0, -1, 0], angle=35, inner_angle=35)
    expected = expected_on(lambda w: aimed()(w) * (polar(w)[0] < 35))
    assert_close(seen_on(irradia, [light], spp=64), expected, 0.02)


@pytest.mark.parametrize(("head", "factor"), [("IESNA91", 30), ("IES:LM-63-2019", 6)])
def test_the_factors_multiply(irradia, head, factor):
    light = luminaire(irradia, ies_text(VERTICAL, AROUND, TABLE, head=head, factors=(2, 3, 5)))
    assert_close(seen_on(irradia, [light]), factor * expected_on(aimed()))


RESAVED = {
    "windows": "\ufeff" + TEXT.replace("\n", " \r\n\r\n") + "\x1a",
    "old mac": TEXT.replace("\n", "\r"),
    "commas": TEXT.replace(" ", ",") + "END\n",
    "a number to a line": TEXT.replace(" ", "\n").rstrip(),
    "no head": "\ufeff" + TEXT[TEXT.index("TILT") :].replace("TILT=NONE", "tilt = none"),
    "a remark": TEXT.replace("TILT", "[OTHER] 30° TILT=5\nTilted\n\tTILT"),
    "a tilt table": TEXT.replace("NONE", "INCLUDE\n1\n2\n0 90\n1 0.9"),
}


@pytest.mark.parametrize("way", RESAVED)
def test_a_file_may_be_saved_in_any_way(irradia, way):
    expected = seen_on(irradia, [luminaire(irradia, TEXT)], spp=1)
    assert np.array_equal(seen_on(irradia, [luminaire(irradia, RESAVED[way])], spp=1), expected)


BAD = {
    "empty": ("", "no line starts with TILT"),
    "utf-16": (TEXT.encode("utf-16"), "UTF-8"),
    "cut short": (TEXT[:-20], "cut short"),
    "a word": (TEXT.replace(" 40 ", " 4O "), "a.ies:5: expected a number"),
    "unsorted": (TEXT.replace(" 40 ", " 4 "), "a.ies:5: the vertical angles must rise"),
    "decimal commas": (TEXT[:-1] + ",5\n", "decimals with points"),
    "huge": (TEXT.replace(" 7 5 1 ", " 7e9 5 1 "), "a.ies:3: a count of angles"),
    "no type": (TEXT.replace(" 7 5 1 ", " 7 5 4 "), "photometric type"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_refusal_names_its_cause(irradia, name):
    irradia.write("a.ies", BAD[name][0])
    scene = irradia.write(
        "a.yaml", "lights: [{type: point, ies: a.ies}]\nobjects: [{type: sphere}]"
    )
    assert BAD[name][1] in irradia.error(scene)


# Their makers' multipliers, and their first values.
PUBLISHED = {"erco-spot-1986": 4.8 * 6526, "bega-6339-1995": 0.89 * 178.4}


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_file_has_its_candelas_straight_down(irradia, test_data, name):
    light = {"type": "point", "from": [0, 999, 0], "ies": str(test_data / f"assets/ies/{name}.ies")}
    assert np.allclose(1e6 * seen_on(irradia, [light]), PUBLISHED[name], rtol=0.005)


# Pictures.

PIXELS = np.random.default_rng(2).random((4, 6, 3))


def filtered(pixels, u, v):
    rows, columns = ((np.arange(count) + 0.5) / count for count in pixels.shape[:2])
    u, v = np.clip(u, columns[0], columns[-1]), np.clip(v, rows[0], rows[-1])
    return np.stack([bilinear(rows, columns, pixels[..., c], v, u) for c in range(3)], axis=-1)


def slide(w):
    """Fills 1.5 by 1 on the floor."""
    u, v = 0.5 - w[..., 0] / w[..., 1] / 1.5, 0.5 - w[..., 2] / w[..., 1]
    return filtered(PIXELS, u, v) * (np.maximum(abs(u - 0.5), abs(v - 0.5)) < 0.5)[..., None]


FOV = 2 * np.degrees(np.arctan(0.5))


def pictured(irradia, kind, pixels=PIXELS, **more):
    write_pfm(irradia.folder / "a.pfm", pixels)
    path = str(irradia.folder / "a.pfm")
    return {"type": kind, "from": ORIGIN, "at": [0, -1, 0], "path": path, **more}


@pytest.mark.parametrize(("options", "tolerance"), [((), 0.01), (("--spectral",), 0.06)])
def test_a_projector_throws_its_picture_forward_alone(irradia, options, tolerance):
    light = pictured(irradia, "projector", fov=FOV)
    assert_close(seen_on(irradia, [light], *options, spp=64), expected_on(slide), tolerance)
    assert seen_on(irradia, [light], *options, wall="ceiling").max() == 0


@pytest.mark.parametrize("wall", WALLS)
def test_a_goniometric_light_has_its_panorama(irradia, wall):
    expected = expected_on(lambda w: filtered(PIXELS, polar(w)[1] / 360, polar(w)[0] / 180), wall)
    assert_close(seen_on(irradia, [pictured(irradia, "goniometric")], wall=wall), expected)


def equal_area_map(side=128):
    """Each texel holds 2 + x + y / 2 + z / 4 of its direction, by Clarberg's map."""
    v, u = (np.mgrid[:side, :side] + 0.5) / side * 2 - 1
    inside = 1 - abs(u) - abs(v)
    r = 1 - abs(inside)
    phi, sine = ((abs(v) - abs(u)) / r + 1) * np.pi / 4, r * np.sqrt(2 - r * r)
    x, y = np.copysign(np.cos(phi), u) * sine, np.copysign(np.sin(phi), v) * sine
    return (2 + x + y / 2 + np.copysign(1 - r * r, inside) / 4)[..., None] * [0.5, 1, 1.5]


PBRT = """LookAt 0 0 0  0 -1 0  0 0 -1  Camera "orthographic" PixelFilter "box"
Film "{film}" "integer xresolution" 24 "integer yresolution" 24
WorldBegin Material "{matte}" "rgb {color}" [1 1 1]
Shape "trianglemesh" "point3 P" [-9 -1 -9  9 -1 -9  0 -1 9] "integer indices" [0 1 2]
{light} {end}"""


def seen_in_pbrt(irradia, light, pixels, is_v3=False):
    """pbrt's camera is left-handed, so the picture is flipped back."""
    write_pfm(irradia.folder / "a.pfm", pixels)
    words = ("image", "matte", "Kd", "WorldEnd") if is_v3 else ("rgb", "diffuse", "reflectance", "")
    text = PBRT.format(
        light=light, **dict(zip(("film", "matte", "color", "end"), words, strict=True))
    )
    return np.pi * irradia.render_file(irradia.write("a.pbrt", text), "--spp", 64)[:, ::-1]


def test_pbrts_goniometric_light_is_grey_with_y_in_its_middle(irradia):
    light = f'LightSource "goniometric" "string filename" "a.pfm" "float power" {8 * np.pi * 3}'
    expected = expected_on(lambda w: 3 * (2 + w @ [1, 0.25, 0.5]))
    assert_close(seen_in_pbrt(irradia, light, equal_area_map()), expected)


@pytest.mark.parametrize("is_v3", [False, True])
def test_pbrts_projection_has_x_on_its_right(irradia, is_v3):
    name = "mapname" if is_v3 else "filename"
    light = f'Rotate 90 1 0 0 LightSource "projection" "string {name}" "a.pfm" "float fov" {FOV}'
    expected = expected_on(slide)[:: 1 if is_v3 else -1]
    assert_close(seen_in_pbrt(irradia, light, PIXELS, is_v3), expected)


# Radii.


def test_a_radius_leaves_open_ground_as_it_was(irradia):
    light = {"type": "point", "from": ORIGIN, "radius": 0.6}
    assert_close(seen_on(irradia, [light], spp=256), expected_on(lambda w: 1 + 0 * w))


def test_the_inside_of_a_light_is_evenly_lit(irradia):
    light = {"type": "point", "from": ORIGIN, "radius": 3}
    assert np.isclose(seen_on(irradia, [light], spp=64).mean(), 1 / 9, rtol=0.01)


@pytest.mark.parametrize("material", [matte(0), glass()], ids=["shadow", "caustic"])
def test_a_radius_acts_as_a_glowing_ball_does(irradia, material):
    place, more = [0, 2, 0], [sphere([0, 0.5, 0], 0.3, material)]
    light = {"type": "point", "from": place, "radius": 0.4}
    twin = sphere(place, 0.4, lamp(1 / (np.pi * 0.4**2)))
    expected = seen_on(irradia, [], more=[*more, twin], spp=512)
    assert_close(seen_on(irradia, [light], more=more, spp=512), expected, 0.03)


@pytest.mark.parametrize("radius", [0.04, 0.12, 0.3])
def test_glass_that_cuts_through_a_light_does_not_add_to_it(irradia, radius):
    cover = {
        "type": "box",
        "center": [0, -0.05, 0],
        "size": [4, 0.006, 4],
        "material": glass(ior=1.02),
    }
    light = {"type": "point", "from": ORIGIN, "radius": radius}
    seen = seen_on(irradia, [light], more=[cover], spp=128)
    assert seen.mean() == pytest.approx(expected_on(lambda w: 1 + 0 * w).mean(), rel=0.03)


def test_choosing_among_lamps_loses_none_of_their_light(irradia):
    narrow = luminaire(irradia, ies_text([0, 8, 12], [0], [[9, 9, 0]]), radius=0.2)
    lights = [narrow | {"from": [x, 0, 0], "at": [x, -1, x]} for x in (-0.6, 0, 0.5)]
    lights += [
        pictured(irradia, "projector", fov=20),
        {"type": "spot", "from": [0.5, 0, -0.5], "angle": 5, "at": [0.5, -1, -0.5], "radius": 0.3},
    ]
    expected = sum(seen_on(irradia, [light], spp=512) for light in lights)
    assert_close(seen_on(irradia, lights, spp=1024), expected, 0.04)


def test_a_scene_with_real_candelas_is_not_white_by_default(irradia):
    irradia.write("a.ies", TEXT)
    path = irradia.write(
        "a.yaml", "lights: [{type: point, from: [0, 3, 2], ies: a.ies}]\nobjects: [{type: sphere}]"
    )
    irradia.run(path, "--size", 16, "--spp", 4, "-o", "a.ppm")
    levels = np.frombuffer((irradia.folder / "a.ppm").read_bytes()[-768:], np.uint8)
    assert 100 < levels.max() < 255


def test_exposure_allows_for_a_profile(irradia):
    def mean_of(light):
        path = irradia.write("a.yaml", f"lights: [{light}]\nobjects: [{{type: sphere}}]")
        irradia.run(path, "--size", 16, "--spp", 4, "--exposure", "incident", "-o", "a.ppm")
        return np.frombuffer((irradia.folder / "a.ppm").read_bytes()[-768:], np.uint8).mean()

    irradia.write("a.ies", ies_text([0, 60, 120, 180], [0], [[500, 500, 9e4, 9e4]]))
    plain = mean_of("{type: point, from: [0, 3, 2], intensity: 500}")
    assert abs(mean_of("{type: point, from: [0, 3, 2], ies: a.ies}") - plain) < 2
