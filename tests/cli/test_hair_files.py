"""Strands from .hair, pbrt and Mitsuba files, against where their formulas put them."""

import json
import struct

import mitsuba_scenes as mitsuba
import numpy as np
import pbrt_scenes as pbrt
import pytest
from hair_files import hair
from harness import read_pfm
from scenes import pixel_centers

SIZE = 48
POINTS = (
    np.array([[-9, -6, 0], [-7, 5, 0], [-3, 8, 0], [0, 0, 0], [3, -8, 0], [7, -5, 0], [9, 6, 0]])
    / 10
)


def numbers(values):
    return " ".join(map(str, np.ravel(values)))


def evaluate(points, degree, is_bspline):
    """Points along the whole curve, evenly in its parameter, by the textbooks' polynomials."""
    t = np.linspace(0, 1, 100)
    s = 1 - t
    weights = {
        (1, False): [s, t],
        (2, False): [s * s, 2 * s * t, t * t],
        (3, False): [s**3, 3 * s * s * t, 3 * s * t * t, t**3],
        (2, True): [s * s / 2, 0.5 + s * t, t * t / 2],
        (3, True): [s**3 / 6, 2 / 3 - t * t + t**3 / 2, 2 / 3 - s * s + s**3 / 2, t**3 / 6],
    }[degree, is_bspline]
    starts = range(0, len(points) - degree, 1 if is_bspline else degree)
    return np.vstack([np.transpose(weights) @ points[i : i + degree + 1] for i in starts])


def assert_covers(picture, middles, radii):
    """The dark pixels are those within the radii, but near the edges and the two ends."""
    pixels = np.dstack(pixel_centers(SIZE))[:, :, None]
    gaps = np.linalg.norm(pixels - middles[:, :2], axis=3) - radii
    is_clear_cut = (abs(gaps.min(axis=2)) > 0.01) & (gaps[..., [0, -1]].min(axis=2) > 0.03)
    is_inside = gaps.min(axis=2) < 0
    assert (is_inside & is_clear_cut).sum() > 50
    assert np.array_equal((picture[..., 0] < 0.5)[is_clear_cut], is_inside[is_clear_cut])


# pbrt.


def curve(points, extra=""):
    return f'Shape "curve" "point3 P" [{numbers(points)}] {extra}\n'


@pytest.mark.parametrize("kind", ["flat", "cylinder", "ribbon"])
@pytest.mark.parametrize("basis", ["bezier", "bspline"])
@pytest.mark.parametrize("degree", [2, 3])
def test_a_pbrt_curve_follows_its_basis_and_tapers(irradia, kind, basis, degree):
    middles = evaluate(POINTS, degree, basis == "bspline")
    extra = f'"string type" "{kind}" "string basis" "{basis}" "integer degree" {degree}'
    extra += ' "float width0" 0.2 "float width1" 0.06'
    points = POINTS
    if kind == "ribbon":
        extra += f' "normal N" [{"0 0 1 " * (len(middles) // 100 + 1)}]'
    if kind == "ribbon" and (basis, degree) == ("bezier", 2):  # A ribbon has a gap at a corner.
        points = [*POINTS[:3], 2 * POINTS[2] - POINTS[1], *POINTS[4:]]
        points[5] = 1.2 * POINTS[4] - 0.2 * points[3]
        middles = evaluate(np.array(points), 2, False)
    world = pbrt.SKY + pbrt.BLACK + curve(points, extra)
    picture = pbrt.render(irradia, world, "--strict", size=(SIZE, SIZE))
    assert_covers(picture, middles, np.linspace(0.1, 0.03, len(middles)))


def test_a_ribbon_faces_its_normals(irradia):
    line = np.outer([-2, -1, 1, 2], [1, 0, 0])
    ribbon = curve(line, '"string type" "ribbon" "normal N" [0 0.8 0.6  0 0.8 0.6]')
    picture = pbrt.render(irradia, pbrt.SKY + pbrt.BLACK + ribbon, size=(20, 20))
    assert 1 - picture.mean() == pytest.approx(0.6 / 2)


def test_pbrt_curves_merge_unless_they_differ_in_more_than_place_and_width(irradia):
    def strand(i, steps="", extra=""):
        shape = curve(POINTS[:4] * [0.1, 1, 0], f'"float width" {0.05 + i / 1000} {extra}')
        place = f"Translate {i / 10 - 0.9} 0 0 Rotate {i} 0 0 1 Scale 0.9 0.9 0.9 {steps}"
        return f'AttributeBegin NamedMaterial "{"ab"[i % 2]}" {place} {shape} AttributeEnd\n'

    def render(world):
        start = 'MakeNamedMaterial "a" "string type" "diffuse" "rgb reflectance" [0 0 0]\n'
        start += 'MakeNamedMaterial "b" "string type" "diffuse"\n' + pbrt.HEADLIGHT + pbrt.SKY
        picture = pbrt.render(irradia, start + world, "--strict", "--bounces", 1, size=(SIZE, SIZE))
        return picture, len(irradia.info("scene.pbrt")["names"]["objects"])

    merged, count = render("".join(strand(i) for i in range(20)))
    assert count == 2
    apart, count = render("".join(strand(i, "Scale 1 1 -1") for i in range(20)))
    assert count == 20
    assert np.mean(abs(merged - apart) > 0.02) < 0.02
    others = [strand(0, extra='"float alpha" 0.5'), strand(0, extra='"string type" "cylinder"')]
    assert render("".join([strand(0), *others] * 2))[1] == 3


def test_pbrt_curves_in_an_object_stay_apart_from_the_worlds(irradia):
    def line(y):
        return curve([[x, y, 0] for x in (-2, -1, 1, 2)], '"float width" 0.2')

    world = f'{line(0.7)} ObjectBegin "o" {line(0.1)} ObjectEnd {line(0.3)}'
    world += 'Translate 0 -1 0 ObjectInstance "o"'
    picture = pbrt.render(irradia, pbrt.SKY + pbrt.BLACK + world, size=(10, 10))
    assert np.flatnonzero(picture[:, 5, 0] < 0.5).tolist() == [1, 3, 9]


def test_a_pbrt_curve_takes_no_more_memory_than_its_text_and_points(irradia, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "exitcode=99:quarantine_size_mb=0")
    text = curve(np.arange(12), '"string type" "cylinder" "float width0" 1 "float width1" 0')

    def peak(count):
        unused = f'ObjectBegin "o"\n{text * count}ObjectEnd\n'
        pbrt.render(irradia, pbrt.SKY + unused, "--stats", "stats.json")
        return json.loads((irradia.folder / "stats.json").read_text())["peak_bytes"]

    assert peak(40001) - peak(1) < 40000 * (len(text) + 300)


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ('"string basis" "catmullrom"', '"bezier" or "bspline"'),
        ('"string type" "ribbon"', 'needs 3 normals in "N"'),
        ('"integer degree" 4', "from 2 to 3"),
    ],
)
def test_a_faulty_pbrt_curve_is_refused_at_its_line(irradia, extra, cause):
    path = irradia.write("a.pbrt", "WorldBegin\n" + curve(POINTS) + curve(POINTS, extra))
    message = irradia.error("info", path.name)
    assert cause in message
    assert "a.pbrt:3" in message


# Mitsuba.

BLACK = mitsuba.bsdf("diffuse", reflectance=0.0)
DOUBLED = mitsuba.to_world('<scale value="2"/>')


def render_mitsuba(irradia, kind, data, **properties):
    irradia.write("curves.txt", data)
    shape = mitsuba.shape(kind, BLACK, DOUBLED, filename="curves.txt", **properties)
    camera = mitsuba.sensor(film={"width": SIZE, "height": SIZE})
    return mitsuba.render(irradia, mitsuba.SKY, shape, camera=camera, options=["--strict"])


@pytest.mark.parametrize(("kind", "degree"), [("linearcurve", 1), ("bsplinecurve", 3)])
def test_mitsubas_transform_moves_points_and_leaves_radii(irradia, kind, degree):
    rows = np.c_[POINTS / 2, np.linspace(0.1, 0.04, len(POINTS))]
    text = "\r\n" + "9 9 0 0.1\r\n9 8 0 0.1\r\n" * 2 + " \r\n\r\n" + "\r\n".join(map(numbers, rows))
    along = evaluate(rows, degree, degree == 3)
    assert_covers(render_mitsuba(irradia, kind, text), 2 * along[:, :3], along[:, 3])


def test_mitsuba_0_6s_hair_is_text_or_binary_and_its_radius_is_scaled(irradia):
    far = [[9, 9, 0], [9, 8, 0]]
    text = "\n".join([*map(numbers, far), "# Another.", *map(numbers, POINTS / 2)])
    floats = np.array([*np.ravel(far), np.inf, *np.ravel(POINTS / 2)], "<f4")
    for data in (text, b"BINARY_HAIR" + struct.pack("<I", 9) + floats.tobytes()):
        picture = render_mitsuba(irradia, "hair", data, radius=0.04)
        assert_covers(picture, evaluate(POINTS, 1, False), 0.08)


@pytest.mark.parametrize(
    ("kind", "data", "cause"),
    [
        (
            "bsplinecurve",
            "0 0 0 1\n1 0 0 1\n\n",
            "curves.txt:3: the curve that ends here has 2 of the 4",
        ),
        ("linearcurve", "0 0 0 1\n1 0 0\n", "curves.txt:2: the line ends"),
        ("linearcurve", "\n", "no curves"),
        ("hair", b"BINARY_HAIR\xff\xff\xff\xff" + bytes(24), "cut short"),
    ],
)
def test_a_faulty_file_of_mitsubas_curves_is_refused(irradia, kind, data, cause):
    irradia.write("curves.txt", data)
    path = irradia.write("a.xml", mitsuba.scene(mitsuba.shape(kind, filename="curves.txt")))
    assert cause in irradia.error("info", path.name)


# HAIR.

STRAND = [[0, 0, -2], [0, 0, 0], [0, 0, 2]]


def test_a_hair_files_strand_stands_along_z_as_wide_as_its_thickness(irradia):
    irradia.write("a.hair", hair([STRAND], thickness=0.5))
    scene = {"objects": [{"type": "file", "path": "a.hair"}], "environment": "sky"}
    scene["camera"] = {"type": "orthographic", "from": [0, 0, 5], "at": [0, 0, 0], "size": 2}
    options = ("--size", 8, "--spp", 1, "--strict", "--passes", "object", "-o", "{pass}.pfm")
    irradia.run(irradia.write("a.yaml", json.dumps(scene)), *options)
    assert (read_pfm(irradia.folder / "object.pfm")[..., 0] == [0, 0, 0, 1, 1, 0, 0, 0]).all()


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (hair([STRAND, np.full((2, 3), np.nan)]), "are left out"),
        (hair([STRAND], thickness=0), "no thickness"),
    ],
    ids=["not finite", "no thickness"],
)
def test_a_flaw_in_a_hair_file_gets_a_warning(irradia, data, words):
    assert words in irradia.run(irradia.write("a.hair", data), "--size", 4, "--spp", 1).stderr


WHOLE = hair([STRAND, STRAND[:2]])
FAULTS = {
    "cut short": WHOLE[:-1],
    "do not add up": WHOLE[:128] + b"\1" + WHOLE[129:],
    "4294967295 strands": hair([STRAND]).replace(b"HAIR\1\0\0\0", b"HAIR\xff\xff\xff\xff"),
    "no points": WHOLE[:12] + b"\1" + WHOLE[13:],
    "no strand with two": hair([STRAND[:1]]),
    "not in Cem Yuksel's HAIR format": b"0 0 0\n1 1 1\n",
    "an HTML page": b"<html>",
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_hair_file_is_refused(irradia, cause):
    assert cause in irradia.error("info", irradia.write("a.hair", FAULTS[cause]))


def test_the_fur_ball_is_brown_and_fills_its_picture(irradia, test_data):
    path = test_data / "assets/hair/fur/fur.hair"
    picture = irradia.render_file(path, "--size", 16, "--spp", 8, "--strict")
    red, green, blue = picture[5:11, 5:11].mean(axis=(0, 1))
    assert 0.8 > red > green > blue > 0
