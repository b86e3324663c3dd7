"""OpenVDB and NanoVDB files, against the same voxels in a list, and against sums over them."""

import json
import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest
from harness import read_pfm
from PIL import Image
from scenes import FRONT, SKY, pixel_centers, render
from vdb_files import Grid, blosc, nanovdb_grid, nvdb, vdb

INK = {"type": "grid", "scattering": 0, "absorption": 1}
CENTERS = {"filter": "none"}
# Halves and bytes hold these exactly. The grid straddles upper nodes, and runs from -1 to 1.
VOXELS = np.random.default_rng(1).integers(0, 3, (10, 10, 10)) * 255 / 512
TO_CUBE = np.array([[0.2, 0, 0, 0.1], [0, 0.2, 0, 0.1], [0, 0, 0.2, 0.1], [0, 0, 0, 1]])
LUMPS = Grid(VOXELS, corner=(-5, -5, -5), matrix=TO_CUBE)
BOTH = pytest.mark.parametrize("writer", [vdb, nvdb])


@pytest.fixture(autouse=True)
def _skip_without_openvdb(irradia, monkeypatch):
    run = irradia.run

    def run_or_skip(*arguments, status=0):
        try:
            result = run(*arguments, status=status)
        except AssertionError as error:
            if "has no OpenVDB" in str(error):
                pytest.skip("this build has no OpenVDB")
            raise
        if "has no OpenVDB" in result.stderr:
            pytest.skip("this build has no OpenVDB")
        return result

    monkeypatch.setattr(irradia, "run", run_or_skip)


def glow_through(irradia, contents, size=10, spp=64, camera=FRONT, **medium):
    """The integral of the densities along each ray, as the light of a clear medium."""
    irradia.write("a.vdb", contents)
    glow = {"type": "grid", "path": "a.vdb", "scattering": 0, "emission": 1, **medium}
    view = {"camera": camera, "size": size, "spp": spp, "image": CENTERS}
    return render(irradia, [], stage={"medium": glow}, **view)[..., 0]


def sums_of(voxels):
    return 0.2 * voxels.sum(axis=2).T[::-1]


ENCODINGS = {
    "floats": lambda: vdb(LUMPS),
    "halves in zip": lambda: vdb(LUMPS, number_type="<f2", zipped=True),
    "doubles": lambda: vdb(LUMPS, number_type="<f8"),
    "a stream": lambda: vdb(LUMPS, streamed=True),
    "vectors": lambda: vdb(replace(LUMPS, voxels=VOXELS[..., None] * [0.6, 0, -0.8])),
    "nano": lambda: nvdb(LUMPS),
    "nano in zip": lambda: nvdb(LUMPS, pack=zlib.compress),
    "nano in blosc": lambda: nvdb(LUMPS, pack=blosc),
    "nano in bytes": lambda: nvdb(LUMPS, quantised=True),
    "nano vectors": lambda: nvdb(replace(LUMPS, voxels=VOXELS[..., None] * [0.6, 0, -0.8])),
    "nano with no header": lambda: nanovdb_grid(LUMPS),
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_each_encoding_gives_the_sums_of_its_voxels(irradia, name):
    assert glow_through(irradia, ENCODINGS[name]()) == pytest.approx(sums_of(VOXELS), abs=0.02)


def test_a_sparse_grid_follows_beers_law(irradia):
    irradia.write("a.nvdb", nvdb(LUMPS))
    view = {"camera": FRONT, "environment": SKY, "size": 10, "spp": 1024, "image": CENTERS}
    picture = render(irradia, [], stage={"medium": INK | {"path": "a.nvdb"}}, **view)
    assert picture[..., 0] == pytest.approx(np.exp(-sums_of(VOXELS)), abs=0.03)


@BOTH
def test_a_turned_and_mirrored_grid_is_placed_by_its_matrix(irradia, writer):
    swap = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
    picture = glow_through(irradia, writer(replace(LUMPS, matrix=swap @ TO_CUBE)))
    assert picture == pytest.approx(sums_of(VOXELS.transpose(2, 0, 1)[:, ::-1]), abs=0.02)


@BOTH
def test_inactive_voxels_are_empty(irradia, writer):
    inactive = np.indices(VOXELS.shape).sum(axis=0) % 3 == 0
    picture = glow_through(irradia, writer(replace(LUMPS, inactive=inactive)))
    assert picture == pytest.approx(sums_of(VOXELS * ~inactive), abs=0.02)


@BOTH
def test_active_tiles_fill_their_cubes(irradia, writer):
    tiles = [((-128, -128, 0), 128, 0.5), ((56, 56, 8), 8, 3)]
    grid = Grid(np.zeros((1, 1, 1)), matrix=np.diag([1 / 120] * 3 + [1]), tiles=tiles)
    wanted = np.array([[0, 3 * 8], [0.5 * 128, 0]]) / 120
    assert glow_through(irradia, writer(grid), 2, 256) == pytest.approx(wanted, abs=0.005)


@BOTH
def test_a_level_set_is_full_inside(irradia, writer):
    """Its middle is an inactive tile, as is all that lies outside its leaves."""
    radius, size = 11.5, 0.08
    distances = np.linalg.norm(np.indices((40,) * 3) - 19.5, axis=0) - radius
    matrix = np.diag([size] * 3 + [1])
    matrix[:3, 3] = -19.5 * size
    ball = Grid(np.clip(distances, -3, 3) * size, "surface", matrix=matrix, is_level_set=True)
    ball = replace(ball, inactive=abs(distances) >= 3, tiles=[((16, 16, 16), 8, -3 * size)])
    x, y = pixel_centers(4)
    chords = 2 * np.sqrt(np.maximum((radius * size) ** 2 - x**2 - y**2, 0))
    assert glow_through(irradia, writer(ball), 4) == pytest.approx(chords, abs=0.03)


@BOTH
def test_grids_that_share_a_name_add_up(irradia, writer):
    shifted = TO_CUBE @ np.array([[1, 0, 0, -3], [0, 1, 0, 0], [0, 0, 1, 0.5], [0, 0, 0, 1]])
    other = Grid(VOXELS[::-1], corner=(-2, -5, -5), matrix=shifted)
    picture = glow_through(irradia, writer(LUMPS, other))
    assert picture == pytest.approx(sums_of(VOXELS + VOXELS[::-1]), abs=0.03)


@pytest.mark.parametrize(
    ("names", "chosen"),
    [("temperature fog_density", 1), ("heat a b", 1), ("smoke Density", 1), ("flame", 0)],
)
def test_the_density_is_guessed_by_its_name(irradia, names, chosen):
    grids = [replace(LUMPS, name=x, voxels=VOXELS * (i + 1)) for i, x in enumerate(names.split())]
    picture = glow_through(irradia, nvdb(*grids))
    assert picture.mean() == pytest.approx(sums_of(VOXELS).mean() * (chosen + 1), rel=0.01)


@BOTH
def test_a_grid_is_chosen_by_name(irradia, writer):
    contents = writer(LUMPS, replace(LUMPS, name="dust", voxels=VOXELS[::-1]))
    picture = glow_through(irradia, contents, density_grid="dust")
    assert picture == pytest.approx(sums_of(VOXELS[::-1]), abs=0.02)
    message = irradia.error("scene.yaml", "--set", "stage.medium.density_grid=dirt")
    assert "no grid 'dirt'" in message
    assert "'density', 'dust'" in message


def test_temperatures_may_have_other_voxels_and_another_file(irradia):
    hot = Grid(np.full((4, 4, 4), 2000.0), "t", (-2, -2, -2), np.diag([2, 2, 2, 1]))
    irradia.write("hot.nvdb", nvdb(hot))
    fire = {"blackbody": "power", "emission_grid": "density"}
    picture = glow_through(irradia, nvdb(LUMPS), temperature_path="hot.nvdb", **fire)
    even = glow_through(irradia, nvdb(LUMPS), temperature=2000, **fire)
    assert picture == pytest.approx(even, rel=0.03)


def test_far_apart_puffs_fit_in_memory_and_are_both_found(irradia):
    """A box full of their voxels would take 4 TB."""
    matrix = np.diag([1 / 8] * 3 + [1])
    tiles = [((-5000, -5000, -5000), 8, 1), ((4992, 4992, 4992), 8, 2)]
    grid = Grid(np.zeros((1, 1, 1)), matrix=matrix, tiles=tiles)
    diagonal = {"type": "orthographic", "from": [-700] * 3, "at": [0] * 3, "size": 1e-3}
    (seen,) = glow_through(irradia, nvdb(grid), 1, 256, diagonal).ravel()
    assert seen == pytest.approx(3 * np.sqrt(3) * 7.5 / 8, rel=0.02)


# With no options.

BALL = np.maximum(1 - np.linalg.norm(np.indices((12,) * 3) - 5.5, axis=0) / 6, 0)


def shown(irradia, *grids):
    return irradia.render_file(irradia.write("a.nvdb", nvdb(*grids)), "--size", 16, "--spp", 32)


def test_smoke_looks_the_same_whatever_its_name_units_and_values(irradia):
    plain = shown(irradia, Grid(BALL))
    other = shown(irradia, Grid(BALL * 1e4, "stuff", matrix=np.diag([64, 64, 64, 1])))
    assert plain[6:10, 6:10].mean() < 0.6 * plain[0, 0].mean()
    assert other.mean(axis=2) == pytest.approx(plain.mean(axis=2), abs=0.05)


@pytest.mark.parametrize(
    ("name", "peak"),
    [
        ("temperature", 2200),
        ("temperature", 3),
        ("temperature", 255),
        ("flame", 1),
        ("flames", 500),
    ],
)
def test_fire_is_bright_and_orange_in_any_unit(irradia, name, peak):
    red, green, blue = shown(irradia, Grid(BALL), Grid(BALL * peak, name))[6:10, 6:10].mean((0, 1))
    assert 0.5 < red < 50
    assert red > 2 * green > 3 * blue


def test_smoke_at_room_temperature_or_with_no_flames_does_not_glow(irradia):
    smoke = shown(irradia, Grid(BALL))
    for hottest in 343, 700:
        heat = Grid(np.where(BALL > 0, 293 + BALL * (hottest - 293), 0), "temperature")
        assert shown(irradia, Grid(BALL), heat) == pytest.approx(smoke, abs=0.02)
    no_flames = vdb(Grid(BALL), Grid(BALL, "temperature"), Grid(BALL * 0, "flame"))
    picture = irradia.render_file(irradia.write("a.vdb", no_flames), "--size", 16, "--spp", 32)
    assert picture.mean() == pytest.approx(smoke.mean(), abs=0.05)


def with_stray(voxels, value):
    voxels = voxels.copy()
    voxels[5, 5, 5] = value  # Seven others are as high as this one was.
    return voxels


@pytest.mark.parametrize(
    ("name", "peak", "stray"),
    [
        ("density", 1, 3000),
        ("flame", 1, 4),
        ("flame", 1, 3000),
        ("temperature", 2000, 9000),
        ("temperature", 350, 3000),
    ],
)
def test_a_stray_voxel_changes_nothing_that_is_automatic(irradia, name, peak, stray):
    smoke = [] if name == "density" else [Grid(BALL)]
    clean = shown(irradia, *smoke, Grid(BALL * peak, name))
    irradia.render_file("a.nvdb", "--size", 4, "--spp", 1, "--strict")
    picture = shown(irradia, *smoke, Grid(with_stray(BALL * peak, stray), name))
    assert picture == pytest.approx(clean, rel=0.01, abs=0.01)
    said = irradia.run("a.nvdb", "--size", 4, "--spp", 1, "-o", "a.pfm").stderr
    assert f"of up to {stray} count as" in said


def test_a_stray_voxel_is_kept_where_nothing_is_automatic(irradia):
    voxels = with_stray(VOXELS, 20)
    picture = glow_through(irradia, nvdb(replace(LUMPS, voxels=voxels)))
    assert picture.mean() == pytest.approx(sums_of(voxels).mean(), rel=0.005)


def test_a_backdrop_takes_the_place_of_a_fires_floor(irradia):
    irradia.write("a.nvdb", nvdb(Grid(BALL), Grid(BALL, "flame")))

    def picture(*options):
        irradia.run("a.nvdb", "--size", 16, "--spp", 8, *options, "-o", "a.png")
        return np.asarray(Image.open(irradia.folder / "a.png").convert("RGBA"))

    assert picture()[-1, :, :3].mean() > 5  # The backdrop is black.
    assert picture("--background", "transparent", "--ground", "plane")[..., 3].min() == 255
    alpha = picture("--background", "transparent")[..., 3]
    assert alpha[0].max() == alpha[-1].max() == 0
    assert alpha[7:9, 7:9].min() > 200
    assert picture("--background", "1,1,1")[-1].min() > 250
    resumed = ("a.nvdb", "--size", 4, "--spp", 1, "--checkpoint", "state", "-o", "a.png")
    irradia.run(*resumed)
    assert "image.background" in irradia.error(*resumed, "--background", "transparent")


@pytest.mark.parametrize("floor", [[], [{"type": "plane"}]], ids=["alone", "on a floor"])
def test_a_fire_that_is_the_only_light_needs_few_samples(irradia, floor):
    # A small flame, under a column of smoke.
    irradia.write("a.nvdb", nvdb(Grid(np.tile(BALL, (1, 5, 1))), Grid(BALL, "flame")))
    scene = {"objects": [{"type": "file", "path": "a.nvdb"}, *floor]}
    irradia.write("a.yaml", json.dumps(scene))
    stop = ("--size", 32, "--noise", 0.3, "--spp", 512)
    irradia.run("a.yaml", *stop, "--passes", "samples", "-o", "{pass}.pfm")
    samples = read_pfm(irradia.folder / "samples.pfm")
    assert np.median(samples) <= 128


def test_a_placed_file_takes_its_grid_along_to_each_place(irradia):
    irradia.write("a.nvdb", nvdb(LUMPS))
    glow = {"type": "grid", "path": "a.nvdb", "follow_file": True, "scattering": 0, "emission": 1}
    placed = {"type": "file", "path": "a.nvdb", "material": {"type": "volume", "medium": glow}}
    objects = [
        placed | {"transform": [{"scale": 0.5}, {"translate": [x, x, 4 * x]}]} for x in (-0.5, 0.5)
    ]
    picture = render(irradia, objects, camera=FRONT, size=20, spp=64, image=CENTERS)[..., 0]
    for corner in picture[10:, :10], picture[:10, 10:]:
        assert corner == pytest.approx(sums_of(VOXELS) / 2, abs=0.01)


@pytest.mark.parametrize("names", [("torus01.vdb", "torus01.nvdb"), ("fire.vdb", "fire-zip.nvdb")])
def test_public_twins_give_one_picture(irradia, test_data, names):
    files = [test_data / "assets/vdb" / name for name in names]
    one, other = (irradia.render_file(x, "--size", 16, "--spp", 4, "--strict") for x in files)
    assert one.std() > 0.1
    assert one == pytest.approx(other, rel=1e-3, abs=1e-3)


# Bad input.


def changed(contents, place, number):
    return contents[:place] + struct.pack("<q", number) + contents[place + 8 :]


SMALL = Grid(np.ones((1, 1, 1)))
ROOT_TILE = 672 + 64 + 64
BAD_FILES = {
    "text": (lambda: b"density 1 2 3", "not an OpenVDB or NanoVDB"),
    "a pointer": (lambda: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    "half a vdb": (lambda: vdb(LUMPS)[:200000], "cut short"),
    "a vdb less a byte": (lambda: vdb(LUMPS)[:-1], "cut short"),
    "a stream less a byte": (lambda: vdb(SMALL, streamed=True)[:-1], "cut short"),
    "an unknown map": (lambda: vdb(SMALL).replace(b"AffineMap", b"CurvedMap"), "cannot read"),
    "no grids": (vdb, "no grids"),
    "an nvdb less a byte": (lambda: nvdb(SMALL)[:-1], "cut short"),
    "damaged zip": (lambda: changed(nvdb(SMALL, pack=zlib.compress), 230, -1), "damaged"),
    "a bomb": (lambda: changed(nvdb(SMALL, pack=zlib.compress), 16, 1 << 40), "limit"),
    "an old version": (lambda: changed(nanovdb_grid(SMALL), 16, 29 << 21), "NanoVDB 29"),
    "a child outside": (lambda: changed(nanovdb_grid(SMALL), ROOT_TILE + 8, 1 << 40), "damaged"),
    "points": (lambda: changed(nanovdb_grid(SMALL), 636, 10), "not read"),
    "flat": (lambda: nvdb(replace(SMALL, matrix=np.diag([1, 0, 1, 1]))), "flat"),
    "too wide": (lambda: nvdb(replace(SMALL, tiles=[((20000, 0, 0), 8, 1)])), "across"),
    "a root tile": (
        lambda: changed(
            changed(nanovdb_grid(SMALL), ROOT_TILE + 8, 0), ROOT_TILE + 16, 0x3F80000000000001
        ),
        "tiles",
    ),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named(irradia, name):
    make, words = BAD_FILES[name]
    message = irradia.error(irradia.write("bad.vdb", make()), "--size", 4)
    assert "bad.vdb" in message
    assert words in message


def test_damage_inside_a_vdb_file_ends_only_its_reader(irradia):
    contents = vdb(SMALL)
    children = contents.index(b"AffineMap") + 9 + 128 + 12
    message = irradia.error(irradia.write("bad.vdb", changed(contents, children, 1 << 30)))
    assert "OpenVDB" in message


def test_values_that_no_density_can_have_count_as_nothing(irradia):
    flawed = VOXELS.copy()
    flawed[0, 0, :3] = np.nan, np.inf, -5
    picture = glow_through(irradia, nvdb(replace(LUMPS, voxels=flawed)))
    flawed[0, 0, :3] = 0
    assert picture == pytest.approx(sums_of(flawed), abs=0.02)
    warnings = irradia.run("scene.yaml", "-o", "a.pfm").stderr
    assert "not finite" in warnings
    assert "down to -5" in warnings
