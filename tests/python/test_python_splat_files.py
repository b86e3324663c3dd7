"""The arrays that each format of splats and hair gives."""

from functools import partial

import numpy as np
import pytest
from hair_files import hair
from splat_files import compressed_ply, dot_splat, plain_ply, ply, ply_columns, random_splats, spz

import irradia


def load(command, name, data):
    return irradia.Scene.load(command.write(name, data), strict=True)


# The name, the writer, and the largest error in a centre, a scale's logarithm, a quaternion, an
# opacity, a colour and a harmonic. Those of the packed formats are about half of their steps.
EXACT = [1e-6] * 6
SPZ = [2.5e-4, 0.032, 2e-3, 2e-3, 4e-3, 4e-3]
FORMATS = {
    "binary": ("a.ply", plain_ply, EXACT),
    "big-endian": ("a.PLY", partial(plain_ply, form="binary_big_endian"), EXACT),
    "text": ("a.ply", partial(plain_ply, form="ascii"), EXACT),
    "compressed": ("a.ply", compressed_ply, [1e-3, 1e-3, 2e-3, 2e-3, 2e-3, 0.016]),
    "early": ("a.ply", partial(compressed_ply, has_color_ranges=False), [2e-3] * 5 + [0.016]),
    "splat": ("a.splat", dot_splat, [1e-6, 1e-6, 8e-3, 2e-3, 2e-3, None]),
    "spz 1": ("a.spz", partial(spz, version=1), [*SPZ[:2], 0.1, *SPZ[3:]]),
    "spz 2": ("a.spz", partial(spz, version=2), [*SPZ[:2], 0.1, *SPZ[3:]]),
    "spz 3": ("a.spz", partial(spz, version=3), SPZ),
    "spz 4": ("a.spz", partial(spz, version=4), SPZ),
}


@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_gives_back_the_splats_that_were_written(command, kind):
    name, write, errors = FORMATS[kind]
    for degree in range(1 if kind == "splat" else 4):
        splats = random_splats(degree=degree)
        scene = load(command, name, write(splats))
        got = {
            key: scene.array(f"objects.0.{key}")
            for key in vars(splats)
            if getattr(splats, key).size
        }
        turns = got["rotations"] / np.linalg.norm(got["rotations"], axis=1, keepdims=True)
        got["rotations"] = turns * np.sign((turns * splats.rotations).sum(axis=1, keepdims=True))
        got["scales"], splats.scales = np.log(got["scales"]), np.log(splats.scales)
        for key, error in zip(got, errors, strict=False):
            assert abs(got[key].ravel() - getattr(splats, key).ravel()).max() < error, key
        assert (scene["objects.0.harmonics"] is None) == (degree == 0)


def test_properties_are_found_by_name_in_any_order(command):
    splats = random_splats(degree=3)
    columns = dict(sorted(ply_columns(splats).items()))  # f_rest_10 comes before f_rest_2.
    scene = load(command, "a.ply", ply(("vertex", "double", columns)))
    assert scene.array("objects.0.harmonics") == pytest.approx(splats.harmonics.reshape(-1, 3))


@pytest.mark.parametrize(
    ("name", "write"), [("a.ply", plain_ply), ("a.spz", partial(spz, version=4))]
)
def test_a_fourth_degree_is_dropped_with_a_warning(command, name, write):
    splats = random_splats(degree=4)
    with pytest.warns(irradia.SceneWarning, match="first 16 of each splat's 25"):
        harmonics = irradia.Scene.load(command.write(name, write(splats))).array(
            "objects.0.harmonics"
        )
    assert abs(harmonics - splats.harmonics[:, :15].reshape(-1, 3)).max() < 4e-3


def test_two_scales_make_discs_and_one_makes_balls(command):
    splats = random_splats()
    columns = ply_columns(splats)
    del columns["scale_2"]
    scales = load(command, "a.ply", ply(("vertex", "float", columns))).array("objects.0.scales")
    assert scales == pytest.approx(splats.scales * [1, 1, 0], rel=1e-5)
    del columns["scale_1"]
    scales = load(command, "a.ply", ply(("vertex", "float", columns))).array("objects.0.scales")
    assert scales == pytest.approx(splats.scales[:, :1] * [1, 1, 1], rel=1e-5)


def test_survey_coordinates_keep_their_detail(command):
    splats = random_splats()
    splats.centers += 5e6
    scene = load(command, "a.ply", ply(("vertex", "double", ply_columns(splats))))
    assert abs(scene.array("objects.0.centers") - splats.centers).max() < 1e-6


@pytest.mark.parametrize(
    ("name", "write", "axes"),
    [
        ("a.ply", plain_ply, "RDF"),
        ("a.ply", compressed_ply, "RDF"),
        ("a.splat", dot_splat, "RDF"),
        ("a.spz", partial(spz, version=2), "RUB"),
        ("a.spz", partial(spz, version=3, system=6), "RDF"),
        ("a.spz", partial(spz, version=4, system=7), "LUF"),
        ("a.spz", partial(spz, version=4, system=12), "RFU"),
        ("a.spz", partial(spz, version=4, system=13), "LBD"),
    ],
)
def test_the_files_axes_are_turned_to_right_up_and_back(command, name, write, axes):
    ways = dict(zip("RUBLDF", [*np.eye(3), *-np.eye(3)], strict=True))
    transform = load(command, name, write(random_splats())).transform("objects.0")
    assert np.array_equal(transform[:3, :3].T, [ways[letter] for letter in axes])


def test_nerfstudios_z_is_up(command):
    scene = load(command, "a.ply", plain_ply(random_splats(), remark="comment Vertical Axis: z\n"))
    assert np.array_equal(scene.transform("objects.0"), np.eye(4))
    assert scene["stage.up"] == "z"


def test_a_hair_files_arrays_replace_its_defaults(command):
    strands = [[[0, 0, 0], [0, 0, 1], [1, 0, 2]], [[9, 9, 9]], [[2, 0, 0], [2, 1, 1]]]
    thickness, transparency = np.arange(1, 7) / 10, np.arange(6) / 10
    colors = np.outer(np.arange(6) / 5, [1, 0.5, 0.3]) + 0.05
    scene = load(command, "a.hair", hair(strands, thickness, transparency, colors))
    kept = [0, 1, 2, 4, 5]  # A lone point is no strand.
    assert scene.array("objects.0.counts").ravel().tolist() == [3, 2]
    assert np.array_equal(scene.array("objects.0.points"), np.vstack(strands)[kept])
    radii = scene.array("objects.0.radii").ravel()
    assert radii == pytest.approx((thickness / 2 * (1 - transparency))[kept])
    linear = ((np.minimum(colors[kept], 1) + 0.055) / 1.055) ** 2.4
    assert scene.array("objects.0.colors") == pytest.approx(linear, abs=1e-6)
    assert scene["materials.hair.color.type"] == "vertex_color"


@pytest.mark.parametrize(("color", "dye"), [(1, None), (0, None), (0.5, (0.214,) * 3)])
def test_a_hair_files_defaults_serve_every_point(command, color, dye):
    strands = [[[x, 0, 0], [x, 0, 1]] for x in range(3)]
    scene = load(command, "a.hair", hair(strands, 0.5, 0.25, [color] * 3))
    assert scene.array("objects.0.radii") == pytest.approx(0.1875)
    assert scene["materials.hair"].get("color") == pytest.approx(dye, abs=1e-3)
    assert (scene["materials.hair"]["type"], scene["stage.up"]) == ("hair", "z")
