"""Media against closed forms, sums over voxels, and the reference integrator."""

import gzip
import io
import json
import struct

import numpy as np
import pytest
from scenes import (
    FACING_Z,
    FRONT,
    SKY,
    blocks,
    lamp,
    looking_at,
    matte,
    pixel_centers,
    render,
    sphere,
    wall,
)

INTEGRATORS = ["path", "reference"]
CENTERS = {"filter": "none"}


def volume(medium, **more):
    return {"type": "volume", "medium": medium, **more}


def ink(absorption, **more):
    return {"scattering": 0, "absorption": absorption, **more}


def slab(material, near, far):
    """Fills the view of `FRONT` between two values of z."""
    center = [0, 0, (near + far) / 2]
    return {"type": "box", "size": [4, 4, near - far], "center": center, "material": material}


def grid(voxels, **more):
    """From -1 to 1, of an array indexed [z, y, x]."""
    voxels = np.asarray(voxels, float)
    shape = {"voxels": voxels.ravel().tolist(), "resolution": voxels.shape[::-1]}
    return {"type": "grid", **shape, "low": [-1, -1, -1], "high": [1, 1, 1], **more}


def lumps(*shape):
    """Uneven voxels, with one corner so much thinner that bricks differ."""
    voxels = np.random.default_rng(1).random(shape)
    voxels[:10, :10] *= 0.1
    return voxels.astype(np.float32)


def against_sky(irradia, objects, *options, **more):
    return render(irradia, objects, *options, **{"camera": FRONT, "environment": SKY, **more})


# Beer's law.


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_a_slab_follows_beers_law_in_each_channel(irradia, integrator):
    absorption = np.array([0.1, 0.7, 2])
    objects = [slab(volume(ink(absorption.tolist(), density=2)), 1, -0.5)]
    picture = against_sky(irradia, objects, "--integrator", integrator, spp=1)
    assert picture.mean(axis=(0, 1)) == pytest.approx(np.exp(-3 * absorption), rel=1e-3)


@pytest.mark.parametrize(("nanometres", "absorption"), [(450, 0.5), (550, 1), (650, 1.5)])
def test_a_slab_follows_beers_law_at_each_wavelength(irradia, nanometres, absorption):
    ramp = {"type": "spectrum", "values": [[400, 0.25], [700, 1.75]]}
    line = wall(lamp({"type": "spectrum", "wavelength": nanometres}), z=-2)
    clear, dimmed = (
        render(irradia, [line, *more], "--spectral", camera=FRONT, spp=64).mean(axis=(0, 1))
        for more in ([], [slab(volume(ink(ramp)), 1, -1)])
    )
    assert dimmed.max() / clear.max() == pytest.approx(np.exp(-2 * absorption), rel=0.01)


A, B = volume(ink(0.25)), volume(ink(1))
CLEAR = {"type": "glass", "ior": 1}
FOG = {"medium": ink(0.1)}


def parting(behind, in_front, z):
    return wall(volume(behind, outside_medium=in_front), z, size=4)


# The camera is at z = 5, and looks at a lamp at z = -3. Each has the optical depth between them.
ARRANGEMENTS = {
    "around the camera": ([], FOG, 0.8),
    "the camera inside": ([slab(A, 6, 1)], {}, 1),
    "the camera inside two": ([slab(A, 7, 0), slab(B, 6, 4) | {"size": [3, 3, 2]}], {}, 2),
    "the lamp inside": ([slab(A, 1, -4)], {}, 1),
    "flush with the lamp": ([slab(A, 1, -3)], {}, 1),
    "flush with each other": ([slab(A, 2, 0), slab(B, 0, -1)], {}, 1.5),
    "nested": ([slab(A, 2, -2), slab(B, 1, 0)], {}, 1.75),
    "the last entered": ([slab(A, 2, 0), slab(B, 1, -1)], {}, 2.25),
    "priority": ([slab(A | {"priority": 1}, 2, 0), slab(B, 1, -1)], {}, 1.5),
    "mirrored": ([slab(B, 1, 0) | {"transform": [{"scale": [-1, 1, 1]}]}], {}, 1),
    "under a plane": ([{"type": "plane", "material": A, "transform": [FACING_Z]}], {}, 0.75),
    "in fog": ([slab(B, 1, 0)], FOG, 1.7),
    "a hole in fog": ([slab({"type": "volume"}, 2, -2)], FOG, 0.4),
    "glass in fog": ([slab(CLEAR, 2, -2)], FOG, 0.4),
    "in glass": ([slab(CLEAR | {"medium": ink(1)}, 1, 0)], {}, 1),
    "in tinted glass": (
        [slab(CLEAR | {"medium": ink(1), "absorption_color": 1 / np.e}, 1, 0)],
        {},
        2,
    ),
    "open surfaces": ([parting(ink(1), ink(0), 1), parting(ink(0.5), ink(1), 0)], {}, 2.5),
}


@pytest.mark.usefixtures("both_modes")
@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_each_stretch_of_a_ray_is_in_the_right_medium(irradia, name):
    objects, stage, depth = ARRANGEMENTS[name]
    objects = [*objects, wall(lamp(1), z=-3, size=3)]
    picture = render(irradia, objects, camera=FRONT, stage=stage, size=8, spp=64)
    assert picture.mean() == pytest.approx(np.exp(-depth), rel=0.003)


def test_fog_and_a_light_alone_are_a_picture(irradia):
    lights = [{"type": "spot", "from": [0, 1, 0]}]
    picture = render(
        irradia,
        [],
        camera=FRONT,
        lights=lights,
        stage={"medium": {"density": 0.2}},
        render={"bounces": 1},
    )
    assert picture[:, 6:10].mean() > picture[:4, :2].mean() == 0


def test_a_perspective_camera_knows_the_volume_that_it_is_in(irradia):
    objects = [sphere([0, 0, 0], 2, A), sphere([0, 5, 0], 1, B)]
    camera = looking_at([1, 0, 0], [0, 0, 0], fov=60)
    assert against_sky(irradia, objects, camera=camera) == pytest.approx(np.exp(-0.5), rel=1e-3)


@pytest.mark.parametrize("turn", [[1, 0, 0, 0], [1, 0, 0, 180], [0, 0, 1, 90], [0, 0, 1, -90]])
def test_a_camera_knows_that_it_is_behind_a_plane(irradia, turn):
    fog = {"type": "plane", "center": [0, 5, 0], "transform": [{"rotate": turn}], "material": A}
    camera = looking_at([0, 0, 0], [0, 0, 3])
    picture = render(irradia, [fog, sphere([0, 0, 0], 1, lamp(1))], camera=camera)
    assert picture == pytest.approx(np.exp(-0.5), rel=1e-3)


def test_a_volume_may_leave_the_camera_while_the_shutter_is_open(irradia):
    fog = {"type": "box", "size": 10, "transform_end": [{"translate": [20, 0, 0]}], "material": A}
    camera = looking_at([0, 0, 0], [0, 0, 3])
    picture = render(irradia, [fog, sphere([0, 0, 0], 1, lamp(1))], camera=camera)
    assert picture.mean() == pytest.approx(0.75 + 0.25 * np.exp(-0.5), rel=0.01)


def test_the_reference_integrator_keeps_the_light_of_a_thick_cloud(irradia):
    cloud = [sphere([0, 0, 0], 1.5, volume({"scattering": 10}))]
    picture = against_sky(irradia, cloud, "--integrator", "reference", "--bounces", 1024, size=8)
    assert picture.mean() == pytest.approx(1, rel=0.03)


def test_the_stages_fog_ends_at_its_radius(irradia):
    objects = [sphere([0, 0, 0], 0.1, matte(0))]
    camera = looking_at([0, 0, 2], [0, 0, 1])
    stage = {"medium": ink(0.5), "medium_radius": 3}
    picture = against_sky(irradia, objects, camera=camera, stage=stage)
    assert picture == pytest.approx(np.exp(-1), rel=1e-3)


@pytest.mark.usefixtures("both_modes")
@pytest.mark.parametrize("holder", [{"type": "volume"}, CLEAR])
@pytest.mark.parametrize("medium", [ink(0.5), grid(np.ones((3, 3, 3)), **ink(0.5))])
def test_light_is_dimmed_on_its_way_to_a_surface(irradia, holder, medium):
    objects = [wall(matte(1), z=-2), sphere([0, 0, 0], 1, holder | {"medium": medium})]
    picture = render(
        irradia,
        objects,
        camera=looking_at([0, 0, -2], [3, 0, -1], fov=2),
        lights=[{"type": "point", "from": [0, 0, 2], "intensity": 16 * np.pi}],
        unbiased=False,
        spp=256,
        render={"bounces": 3, "noise": 0},
    )
    assert picture.mean() == pytest.approx(np.exp(-1), rel=0.01)


def test_a_medium_covers_the_backdrop_by_what_it_takes(irradia):
    picture = render(irradia, [slab(B, 1, 0)], "--background", "1,1,1", camera=FRONT, spp=1)
    assert picture == pytest.approx(np.exp(-1), rel=1e-3)


# Scattering.

MIST = {"scattering": [1, 2, 4], "anisotropy": 0.5}
CLOUDS = {
    "even": ([sphere([0, 0, 0], 1.5, volume(MIST))], {}),
    "backward": ([sphere([0, 0, 0], 1.5, volume({"anisotropy": -0.9}))], {}),
    "grid": ([], {"medium": grid(lumps(20, 12, 9), density=2, **MIST)}),
    "in glass": ([sphere([0, 0, 0], 1.5, {"type": "glass", "medium": MIST})], {}),
    "around the camera": ([sphere([0, 0, 0], 1, matte(1))], {"medium": MIST | {"density": 0.1}}),
}


@pytest.mark.usefixtures("both_modes")
@pytest.mark.parametrize("name", CLOUDS)
def test_a_cloud_that_only_scatters_vanishes_in_a_furnace(irradia, name):
    objects, stage = CLOUDS[name]
    picture = against_sky(irradia, objects, "--bounces", 1000, stage=stage, spp=256)
    assert picture.mean(axis=(0, 1)) == pytest.approx(1, rel=0.01)


@pytest.mark.usefixtures("both_modes")
@pytest.mark.parametrize(("g", "extinction"), [(-0.5, 0.5), (0, 0.5), (0.7, 0.5), (0.3, 0.01)])
def test_single_scattering_from_a_point_lamp_is_its_integral(irradia, g, extinction):
    scattering, height = 0.6 * extinction, 1
    t = (np.arange(10_000) + 0.5) / 1000
    distance = np.hypot(5 - t, height)
    phase = (1 - g * g) / (1 + g * g - 2 * g * (5 - t) / distance) ** 1.5 / (4 * np.pi)
    wanted = np.sum(scattering * phase * np.exp(-extinction * (t + distance)) / distance**2) / 1000

    fog = {"scattering": scattering, "absorption": extinction - scattering, "anisotropy": g}
    picture = render(
        irradia,
        [wall(matte(0), z=-5)],
        camera=looking_at([0, 0, 0], [0, 0, 5]),
        lights=[{"type": "point", "from": [0, height, 0]}],
        stage={"medium": fog},
        render={"bounces": 1},
        spp=256,
    )
    assert picture.mean() == pytest.approx(wanted, rel=0.01)


SMOKE = {"scattering": [1, 1.5, 2.5], "absorption": [0.4, 0.2, 0.1], "anisotropy": 0.4}


def under_a_lamp(irradia, medium, *options, spp=512, holder=None):
    """A cube of the medium on a floor, as the means of the picture's quarters."""
    material = (holder or {"type": "volume"}) | {"medium": medium}
    objects = [
        {"type": "box", "size": 2, "material": material},
        {
            "type": "quad",
            "size": 8,
            "material": matte(0.5),
            "transform": [{"translate": [0, -1.01, 0]}],
        },
        sphere([2, 3, 1], 1.2, lamp(5)),
    ]
    camera = looking_at([0, 0, 0], [1, 2, 6], fov=20)
    return blocks(render(irradia, objects, "--bounces", 4, *options, camera=camera, spp=spp), 8)


@pytest.mark.usefixtures("both_modes")
@pytest.mark.slow
def test_a_constant_grid_is_the_homogeneous_medium(irradia):
    constant = grid(np.full((10, 3, 17), 4), density=0.25, **SMOKE)
    gridded, even = (under_a_lamp(irradia, each, spp=1536) for each in (constant, SMOKE))
    assert gridded.mean(axis=(0, 1)) == pytest.approx(even.mean(axis=(0, 1)), rel=0.01)
    assert gridded == pytest.approx(even, rel=0.025)


@pytest.mark.parametrize("medium", [SMOKE, grid(lumps(20, 12, 9), density=2, **SMOKE)])
@pytest.mark.slow
def test_the_reference_integrator_agrees(irradia, medium):
    plain = under_a_lamp(irradia, medium, "--integrator", "reference")
    assert under_a_lamp(irradia, medium).mean(axis=2) == pytest.approx(plain.mean(axis=2), rel=0.03)


@pytest.mark.parametrize("estimator", ["light", "bsdf"])
def test_each_way_of_finding_light_agrees(irradia, estimator):
    alone = under_a_lamp(irradia, SMOKE, "--set", f"render.light_sampling={estimator}", spp=1024)
    assert alone.mean() == pytest.approx(under_a_lamp(irradia, SMOKE).mean(), rel=0.02)


@pytest.mark.usefixtures("both_modes")
def test_the_bits_do_not_depend_on_threads_or_on_neighbours(irradia):
    wax = {"color": [0.9, 0.6, 0.3], "subsurface": 1, "subsurface_radius": 0.2}
    objects = [sphere([-0.5, 0, 0], 0.6, wax), sphere([0.5, 0, 0], 0.6, volume(SMOKE))]
    scene = {"stage": {"medium": grid(lumps(20, 12, 9), **SMOKE)}, "size": 32}
    whole = against_sky(irradia, objects, "--threads", 1, spp=7, **scene)
    against_sky(irradia, objects, "--checkpoint", "a.state", spp=3, **scene)
    resumed = against_sky(
        irradia, objects, "--checkpoint", "a.state", "--threads", 3, spp=7, **scene
    )
    assert np.array_equal(whole, resumed)


# Grids.


def through_voxels(irradia, medium, size, spp=1):
    stage = {"medium": medium | ink(1)}
    return against_sky(irradia, [], stage=stage, size=size, spp=spp, image=CENTERS)[..., 0]


def test_a_grid_takes_what_its_voxels_add_up_to(irradia):
    voxels = lumps(19, 12, 20)
    wanted = np.exp(-2 * voxels.mean(axis=0))[::-1]
    stage = {"medium": grid(voxels, **ink(1), low=[-20 / 12, -1, -1], high=[20 / 12, 1, 1])}
    picture = against_sky(irradia, [], stage=stage, size=[20, 12], spp=2048, image=CENTERS)
    assert picture[..., 0] == pytest.approx(wanted, abs=0.03)
    assert picture.mean() == pytest.approx(wanted.mean(), rel=0.003)


@pytest.mark.parametrize(("edge", "rim"), [("hold", 1), ("fade", 0.5)])
def test_voxels_blend_between_their_centres(irradia, edge, rim):
    x, y = pixel_centers(8)
    across = np.interp(x, [-1, -0.5, 0.5, 1], [0, 0, 1, rim])
    depth = across * np.interp(y, [-1, 0, 1], [rim, 1, rim]) * (1 + rim)
    picture = through_voxels(irradia, grid([[[0, 1]]], edge=edge), 8, spp=4096)
    assert picture == pytest.approx(np.exp(-depth), abs=0.02)


def test_a_grid_is_placed_by_its_transform(irradia):
    transform = [{"scale": [0.5, 0.25, 1]}, {"rotate": [0, 1, 0, 90]}, {"translate": [0, 0.25, 0]}]
    picture = through_voxels(irradia, grid([[[1]]], transform=transform), 4, spp=4096)
    assert picture == pytest.approx(np.exp(-np.outer([0, 1, 0, 0], np.ones(4))), abs=0.02)


def vol(voxels, encoding=1, channels=1):
    header = struct.pack("<5i6f", encoding, *voxels.shape[::-1], channels, *[0] * 6)
    return b"VOL\3" + header + voxels.tobytes()


def npy(voxels):
    np.save(file := io.BytesIO(), voxels)
    return file.getvalue()


BYTES = (lumps(3, 4, 5) * 255 * 10).astype(np.uint8)
FLOATS = (BYTES / 255).astype(np.float32)
FILES = {
    "floats.vol": vol(FLOATS),
    "bytes.vol": vol(BYTES, encoding=3),
    "packed.vol.gz": gzip.compress(vol(FLOATS)),
    "floats.npy": npy(FLOATS),
    "doubles.npy": npy(FLOATS.astype(float)[..., None]),
    "bytes.npy": npy(BYTES),
    "fortran.npy": npy(np.asfortranarray(FLOATS)),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_of_voxels_gives_the_picture_of_the_same_list(irradia, name):
    irradia.write(name, FILES[name])
    from_file = {"type": "grid", "path": name, "low": [-1, -1, -1], "high": [1, 1, 1]}
    listed = through_voxels(irradia, grid(FLOATS), 8, spp=4)
    assert listed.std() > 0.1
    assert np.array_equal(through_voxels(irradia, from_file, 8, spp=4), listed)


# Bad input.

BAD_FILES = {
    "empty": (b"", "convert"),
    "openvdb": (b" BDV\0\0\0\0" * 2, "cut short"),
    "header": (vol(FLOATS)[:20], "cut short"),
    "short vol": (vol(FLOATS)[:-1], "cut short"),
    "short npy": (npy(FLOATS)[:-1], "cut short"),
    "npy header": (npy(FLOATS)[:40], "cut short"),
    "colours": (vol(FLOATS, channels=3), "one channel"),
    "halves": (vol(FLOATS, encoding=2), "32-bit floats"),
    "huge": (b"VOL\3" + struct.pack("<5i6f", 1, 4096, 4096, 4096, 1, *[0] * 6), "cut short"),
    "no voxels": (npy(np.zeros((0, 2, 2))), "from 1 to"),
    "integers": (npy(BYTES.astype(int)), "float32"),
    "flat": (npy(FLOATS[0]), "three axes"),
    "negative": (npy(-FLOATS), "not negative"),
    "nan": (npy(FLOATS * np.nan), "finite"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_of_voxels_is_named(irradia, name):
    contents, words = BAD_FILES[name]
    irradia.write("smoke.dat", contents)
    irradia.write("a.yaml", "environment: sky\nstage: {medium: {type: grid, path: smoke.dat}}")
    message = irradia.error("a.yaml")
    assert "smoke.dat" in message
    assert words in message


@pytest.mark.parametrize(
    ("material", "words"),
    [
        (volume("fog"), "under `media`"),
        (volume({"scatering": 1}), "'scattering'"),
        (volume({"absorption": -1}), "0 or more"),
        (volume({"anisotropy": 1}), "0.999"),
        (volume({"scattering": {"type": "noise"}}), "spectrum"),
        (volume({"type": "grid"}), "needs a 'path' or 'voxels'"),
        (volume({"type": "grid", "path": "gone.vol"}), "gone.vol"),
        (volume(grid([[[1, 2]]], resolution=2)), "2 voxels"),
        (volume(grid([[[1]]], resolution=1.5)), "whole numbers"),
        (volume(grid([[[-1]]])), "out of range"),
        (volume(grid([[[1]]], high=[1, -1, 1])), "flat"),
        (volume(grid([[[1e9]]])), "lower the density"),
        ({"type": "mix", "a": A, "b": matte(1)}, "no surface to mix"),
    ],
)
def test_a_bad_medium_is_refused_with_its_line(irradia, material, words):
    irradia.write("a.yaml", f"objects:\n  - {json.dumps(sphere([0, 0, 0], 1, material))}")
    message = irradia.error("a.yaml")
    assert "a.yaml:2: " in message
    assert words in message


@pytest.mark.usefixtures("both_modes")
@pytest.mark.parametrize("density", [0, 1e-38, 1e38])
def test_extreme_densities_give_no_bad_samples(irradia, density):
    objects = [sphere([0, 0, 0], 1, volume({"scattering": [0, 1, 1e9], "density": density}))]
    against_sky(
        irradia,
        objects,
        "--stats",
        "stats.json",
        stage={"medium": {"density": density / 1e30}},
        spp=4,
    )
    assert json.loads((irradia.folder / "stats.json").read_text())["bad_samples"] == 0
