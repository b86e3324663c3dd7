"""Captures of Gaussian splats as bare models: their pictures, their framing and their faults."""

import gzip
import json
import struct

import numpy as np
import pytest
from PIL import Image
from splat_files import (
    balls,
    compressed_ply,
    dot_splat,
    plain_ply,
    ply,
    ply_columns,
    random_splats,
    spz,
)


def picture(irradia, path, *options, size=16):
    irradia.run(path, "--size", size, "--spp", 4, "--strict", "-o", "a.png", *options)
    return np.asarray(Image.open(irradia.folder / "a.png").convert("RGB"), float)


def bounds(irradia, name, data):
    box = irradia.info(irradia.write(name, data))["bounds"]
    return np.array([box["low"], box["high"]])


def directions(count):
    ways = np.random.default_rng(2).normal(size=(count, 3))
    return ways / np.linalg.norm(ways, axis=1, keepdims=True)


def test_a_capture_keeps_its_colours_and_gets_no_shadow(irradia):
    splats = balls(np.zeros((4, 3)), 1)
    splats.colors[:] = np.array([250, 128, 20]) / 255
    found = picture(irradia, irradia.write("a.ply", plain_ply(splats)), "--margin", 0.35, size=33)
    assert found[16, 16] == pytest.approx([250, 128, 20], abs=1)
    assert (found[-4:] == 255).all()


def test_floaters_and_a_far_background_do_not_count_in_the_bounds(irradia):
    subject = random_splats(2000).centers * [1, 3, 0.2]
    clean = bounds(irradia, "a.ply", plain_ply(balls(subject, 0.02)))
    assert clean == pytest.approx(np.outer([-1, 1], [1, 3, 0.2]), abs=0.05)
    splats = balls(np.vstack([subject, 7 * directions(10), 60 * directions(800)]), 0.02)
    splats.scales[2010:] = 4
    splats.scales[0] = 20  # Haze.
    assert bounds(irradia, "a.ply", plain_ply(splats)) == pytest.approx(clean, abs=0.45)


def test_a_place_is_seen_from_among_its_splats_and_a_thing_from_outside(irradia):
    def camera_distance(reaches):
        splats = balls(directions(len(reaches)) * reaches[:, None] + [5, 5, 5], 1)
        splats.scales *= reaches[:, None] / 20
        picture(irradia, irradia.write("a.ply", plain_ply(splats)), "--stats", "s.json", size=2)
        camera = json.loads((irradia.folder / "s.json").read_text())["camera"]
        return np.linalg.norm(np.subtract(camera["from"], [5, -5, -5]))

    assert 1 < camera_distance(np.geomspace(0.25, 16, 3000)) < 2
    assert camera_distance(np.full(3000, 2)) > 6


def test_points_and_meshes_with_some_of_a_splats_properties_are_no_splats(irradia):
    def counts(data):
        info = irradia.info(irradia.write("a.ply", data))
        return info.get("splats", 0), info["spheres"], info["triangles"]

    columns = ply_columns(random_splats(5))
    assert counts(ply(("vertex", "float", columns))) == (5, 0, 0)
    cloud = {name: column for name, column in columns.items() if "scale" not in name}
    assert counts(ply(("vertex", "float", cloud))) == (0, 5, 0)
    faces = b"element face 1\nproperty list uchar int vertex_indices\nend_header"
    mesh = ply(("vertex", "float", columns), form="ascii").replace(b"end_header", faces)
    assert counts(mesh + b"3 0 1 2\n") == (0, 0, 1)


def test_a_splat_that_is_not_finite_costs_only_itself(irradia):
    columns = ply_columns(random_splats(9))
    columns["opacity"][:2] = np.inf, -np.inf  # These stand for 1 and 0.
    sound = picture(irradia, irradia.write("a.ply", ply(("vertex", "float", columns))))
    columns["scale_1"][1] = np.nan
    path = irradia.write("a.ply", ply(("vertex", "float", columns)))
    said = irradia.run(path, "--size", 16, "--spp", 4, "-o", "a.png").stderr
    assert "are left out (1 of 9)" in said
    assert np.asarray(Image.open(irradia.folder / "a.png"))[..., :3] == pytest.approx(sound, abs=2)


def test_a_splat_file_may_start_as_gzip_does(irradia):
    data = b"\x1f\x8b" + dot_splat(random_splats(3))[2:]
    assert irradia.info(irradia.write("a.splat", data))["splats"] == 3


SOME = random_splats(degree=1)
V3, V4 = gzip.decompress(spz(SOME, 3)), spz(SOME, 4)


def patched(data, at, number):
    return data[:at] + struct.pack("<I", number) + data[at + 4 :]


FAULTS = [
    ("a.ply", plain_ply(SOME)[:-5], "cut short"),
    ("a.ply", plain_ply(SOME).replace(b"f_rest_8", b"other"), "8 'f_rest' properties"),
    ("a.ply", plain_ply(SOME).replace(b"rot_2", b"other"), "rot_0 to rot_3"),
    ("a.ply", compressed_ply(SOME).replace(b"chunk 2", b"chunk 1"), "the ranges of each 256"),
    ("a.ply", compressed_ply(SOME).replace(b"sh 300", b"sh 299"), "299 'sh' rows"),
    ("a.ply", compressed_ply(SOME).replace(b"packed_scale", b"other"), "need packed_position"),
    ("a.splat", dot_splat(SOME)[:-1], "cut short"),
    ("a.splat", b"\xff" * 64, "most splats"),
    ("a.splat", plain_ply(SOME), "give it the extension .ply"),
    ("a.splat", b"<html>".ljust(32), "an HTML page"),
    ("a.spz", b"version https://git-lfs", "a Git LFS pointer"),
    ("a.spz", dot_splat(SOME), "is not SPZ"),
    ("a.spz", V3[:-1], "cut short"),
    ("a.spz", patched(V3, 4, 5), "version 5"),
    ("a.spz", patched(V3, 8, 0), "no splats"),
    ("a.spz", V4[:-1], "cut short"),
    ("a.spz", patched(V4, 8, 301), "Zstandard data is damaged"),
    ("a.spz", patched(V4, 8, 2**32 - 1), "unpack to too much"),
    ("a.spz", patched(V4, 16, 8), "table of streams"),
]


@pytest.mark.parametrize(("name", "data", "cause"), FAULTS, ids=[row[2] for row in FAULTS])
def test_a_faulty_file_is_refused_with_its_cause(irradia, name, data, cause):
    message = irradia.error("info", irradia.write(name, data).name)
    assert cause in message
    assert name in message


def test_the_guitars_twins_agree_and_stand_upright(irradia, test_data):
    def guitar(name):
        view = ("--look-from", "6,2,3", "--look-at", "0.2,2,-0.2", "--fov", 40, "--filter", "none")
        return picture(irradia, test_data / f"assets/splats/guitar/guitar{name}", *view, size=48)

    first = guitar("-24k.ply")
    widths = (first.min(axis=2) < 200).sum(axis=1)
    assert widths[30:44].mean() > 2 * widths[4:18].mean() > 0  # The neck is at the top.
    for name, error in (
        ("-24k.splat", 1),
        ("-24k-v2.spz", 1),
        ("-24k-v4.spz", 1),
        (".compressed.ply", 3),
    ):
        assert abs(guitar(name) - first).mean() < error, name
