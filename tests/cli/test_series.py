"""Views, turntables and animation frames: their framing, light, exposure and names."""

import json
import subprocess
import time

import numpy as np
import pytest
from gltf_builder import SQUARE, Gltf
from harness import PROGRAM, TIMEOUT_SECONDS, read_pfm
from PIL import Image
from scenes import SKY, lamp, matte, sphere

QUICK = ("--size", 24, "--spp", 2)
TETRAHEDRON = "v 0 0 0\nv 4 0 0\nv 0 1 0\nv 0 0 2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
CORNERS = np.array([[0, 0, 0], [4, 0, 0], [0, 1, 0], [0, 0, 2]])
MIDDLE = np.array([2, 0.5, 1])


@pytest.fixture
def model(irradia):
    return irradia.write("model.obj", TETRAHEDRON).name


def cameras(irradia, scene, *options):
    irradia.run(scene, *QUICK, *options, "--save-cameras", "cameras.json")
    return json.loads((irradia.folder / "cameras.json").read_text())["frames"]


def column(frames, key):
    return np.array([frame[key] for frame in frames])


def names(irradia, pattern):
    return sorted(path.name for path in irradia.folder.glob(pattern))


def hopper(irradia):
    """A square that rises by 6 in one second."""
    gltf = Gltf()
    node = gltf.place(gltf.square(SQUARE, material=gltf.unlit((1, 0, 0))))
    gltf.animate(node, "translation", [0, 1], [[0, 0, 0], [0, 6, 0]])
    return gltf.save(irradia.folder / "hop.glb").name


@pytest.mark.parametrize("series", ["--views", "--turntable"])
def test_all_views_hold_the_model_from_one_distance(irradia, model, series):
    frames = cameras(irradia, model, series, 12, "--margin", 0.1)
    assert np.allclose(column(frames, "at"), MIDDLE)
    assert np.ptp(np.linalg.norm(column(frames, "from") - MIDDLE, axis=1)) < 1e-9
    seen = (
        column(frames, "K") @ column(frames, "world_to_camera")[:, :3] @ np.c_[CORNERS, [1] * 4].T
    )
    places = (seen[:, :2] / seen[:, 2:] + 0.5) / 24
    assert np.abs(places - 0.5).max() == pytest.approx(0.4, abs=1e-5)
    assert names(irradia, "*.png") == [f"model-{i:04}.png" for i in range(12)]


@pytest.mark.parametrize(
    ("options", "mean"),
    [((), [0, 0.5, 0]), (("--ground", "none"), [0, 0, 0]), (("--up", "z"), [0, 0, 0.5])],
)
def test_views_cover_the_sphere_or_its_half_above_the_ground(irradia, model, options, mean):
    frames = cameras(irradia, model, "--views", 40, "--integrator", "simple", *options)
    back = column(frames, "transform_matrix")[:, :3, 2]
    assert np.allclose(back.mean(axis=0), mean, atol=0.03)
    assert (back @ back.T - np.eye(40)).max() < np.cos(np.radians(10))


def test_a_turntable_takes_the_scenes_camera_around_its_target(irradia, model):
    pose = ("--look-from", "1,3,9", "--look-at", "1,0,0")
    frames = cameras(irradia, model, "--turntable", 4, *pose)
    assert np.allclose(column(frames, "from"), [[1, 3, 9], [10, 3, 0], [1, 3, -9], [-8, 3, 0]])


def test_orthographic_views_share_one_size(irradia, model):
    frames = cameras(irradia, model, "--turntable", 5, "--set", "camera.type=orthographic")
    assert np.ptp(column(frames, "size"), axis=0).max() < 1e-6


def test_a_view_has_the_bits_of_a_render_of_its_own(irradia, model):
    place = ("--look-at", "2,0,1", "--set", "camera.distance=12")
    irradia.run(model, *QUICK, *place, "--orbit", "10,30", "--turntable", 3, "-o", "##.pfm")
    alone = irradia.render_file(model, *QUICK, "--orbit", "250,30", *place)
    assert np.array_equal(read_pfm(irradia.folder / "02.pfm"), alone)


def test_the_studio_turns_with_a_turntable_and_stands_still_for_views(irradia):
    ball = {"environment": {"type": "studio"}, "objects": [sphere([0, 0, 0], 1, matte(0.8))]}
    scene = irradia.write("ball.yaml", json.dumps(ball))
    look = ("--size", 8, "--spp", 256, "--background", "0,0,0")
    irradia.run(scene, *look, "--turntable", 2, "--save-cameras", "c.json", "-o", "turn##.pfm")
    irradia.run(scene, *look, "--camera", "c.json", "-o", "file##.pfm")
    irradia.run(scene, *look, "--views", 2, "--save-cameras", "c.json", "-o", "view##.pfm")
    irradia.run(scene, *look, "--camera", "c.json", "-o", "again##.pfm")

    def difference(a, b):
        a, b = (read_pfm(irradia.folder / f"{name}.pfm") for name in (a, b))
        return np.abs(a - b).mean() / a.mean()

    assert difference("turn00", "turn01") < 0.04
    assert difference("file00", "file01") > 0.15
    assert difference("view01", "again01") < 1e-4


def test_automatic_exposure_is_the_same_for_all_views(irradia):
    # The sky is as bright from all sides, and the ball is not.
    light = {"type": "sun", "from": [0, 0, 1], "irradiance": 30}
    objects = [sphere([0, 0, 0], 1, matte(0.5))]
    ball = {"environment": SKY, "lights": [light], "objects": objects}
    scene = irradia.write("ball.yaml", json.dumps(ball))
    look = (*QUICK, "--exposure", "auto", "--tonemap", "none", "--margin", 0.02, "--orbit", "0,0")
    irradia.run(scene, *look, "--turntable", 2, "-o", "##.png")
    irradia.run(scene, *look, "--orbit", "180,0", "-o", "alone.png")
    front, back, alone = (
        np.asarray(Image.open(irradia.folder / f"{name}.png"))[0, 0, 0]
        for name in ("00", "01", "alone")
    )
    assert front == back != alone


def test_a_rerun_makes_only_the_missing_pictures_and_makes_them_the_same(irradia, model):
    command = (model, *QUICK, "--views", 4, "--exposure", "auto", "--skip-existing", "-o", "##.png")
    irradia.run(*command)
    third = (irradia.folder / "03.png").read_bytes()
    (irradia.folder / "03.png").unlink()
    irradia.run(*command, "--stats", "stats.json", "--save-cameras", "cameras.json")
    assert (irradia.folder / "03.png").read_bytes() == third
    assert json.loads((irradia.folder / "stats.json").read_text())["pictures"] == 1
    assert len(json.loads((irradia.folder / "cameras.json").read_text())["frames"]) == 4


@pytest.mark.parametrize("kind", ["png", "pfm"])
def test_a_rerun_may_not_give_kept_pictures_other_cameras(irradia, model, kind):
    output = ("-o", f"##.{kind}")
    first = cameras(irradia, model, *output, "--views", 2)
    (irradia.folder / f"01.{kind}").unlink()
    assert cameras(irradia, model, *output, "--views", 2, "--skip-existing") == first
    more = (model, *QUICK, *output, "--views", 3, "--skip-existing")
    irradia.run(*more)
    irradia.run(model, *QUICK, "--views", 3, "-o", f"fresh/##.{kind}")
    for name in names(irradia, f"fresh/*.{kind}"):
        assert (irradia.folder / name).read_bytes() == (
            irradia.folder / "fresh" / name
        ).read_bytes()


@pytest.mark.parametrize("series", ["--turntable 2", "--views 2", "--frames 0:1"])
def test_a_longer_series_may_not_mix_cameras(irradia, series):
    run = (hopper(irradia), *QUICK, "--skip-existing", series.split()[0])
    irradia.run(*run, series.split()[1])
    longer = series.split()[1][:-1] + "5"
    irradia.run(*run, longer)
    irradia.run(*run, longer, "-o", "fresh/hop-####.png")
    for name in names(irradia, "fresh/*.png"):
        assert (irradia.folder / name).read_bytes() == (
            irradia.folder / "fresh" / name
        ).read_bytes()


def test_more_frames_may_be_added_before_a_camera_that_is_placed(irradia):
    run = (hopper(irradia), *QUICK, "--skip-existing", "--look-from", "0,0,9", "--look-at", "0,0,0")
    irradia.run(*run, "--frames", "0:1")
    irradia.run(*run, "--frames", "0:3", "--stats", "stats.json")
    assert json.loads((irradia.folder / "stats.json").read_text())["pictures"] == 2
    assert len(names(irradia, "*.png")) == 4


def test_a_series_makes_its_folders(irradia, model):
    outputs = ("-o", "set/{stem}/{pass}/##.pfm", "--save-cameras", "poses/c.json")
    irradia.run(model, *QUICK, "--views", 2, "--passes", "depth,uv", *outputs)
    assert names(irradia, "set/model/*") == ["color", "depth", "uv"]
    assert names(irradia, "set/model/uv/*") == ["00.pfm", "01.pfm"]
    assert names(irradia, "poses/*") == ["c.json"]


def test_stats_add_up_over_a_series(irradia, model):
    irradia.run(model, *QUICK, "--views", 3, "--stats", "stats.json")
    stats = json.loads((irradia.folder / "stats.json").read_text())
    assert (stats["pictures"], stats["samples"]) == (3, 3 * 24 * 24 * 2)


@pytest.mark.parametrize("is_placed", [False, True])
def test_frames_play_before_a_camera_that_holds_still(irradia, is_placed):
    scene = hopper(irradia)
    if is_placed:
        scene = irradia.write("scene.yaml", f"objects: [{{type: file, path: {scene}}}]")
    options = ("--frames", "2:4", "--fps", 4, "--orbit", "0,0", "--passes", "position")
    frames = cameras(irradia, scene, *options, "--ground", "none", "-o", "{pass}##.pfm")
    assert list(column(frames, "time")) == [0.5, 0.75, 1]
    assert list(column(frames, "file_path")) == ["color02.pfm", "color03.pfm", "color04.pfm"]
    assert np.ptp(column(frames, "transform_matrix"), axis=0).max() < 1e-9
    for number in (2, 3, 4):
        heights = read_pfm(irradia.folder / f"position{number:02}.pfm")[..., 1]
        assert heights[heights != 0].mean() == pytest.approx(1.5 * number, abs=0.15)


def test_the_length_of_an_animation_is_told_and_so_is_going_past_it(irradia):
    scene = hopper(irradia)
    assert irradia.info(scene)["animation_seconds"] == 0
    assert irradia.info(scene, "--animation", 0)["animation_seconds"] == 1
    assert "plays for   1 s" in irradia.run("info", scene, "--animation", 0).stdout
    run = (scene, *QUICK, "--fps", 3, "--frames")
    assert irradia.run(*run, "3:3").stderr == ""
    assert irradia.run(*run, "3:5").stderr.count("ends at frame 3,") == 1


def test_the_ground_stays_down_when_the_model_jumps(irradia):
    options = ("--frames", "0:1", "--fps", 1, "--ground", "plane", "--passes", "position")
    irradia.run(hopper(irradia), *QUICK, *options, "-o", "{pass}##.pfm")
    assert read_pfm(irradia.folder / "position01.pfm")[-1, 0, 1] == pytest.approx(-1, abs=0.01)


def test_each_frame_gets_every_view_but_one_step_of_a_turntable(irradia):
    scene = hopper(irradia)
    frames = cameras(irradia, scene, "--frames", "1:2", "--views", 2, "-o", "v##.png")
    assert names(irradia, "v*") == ["v02.png", "v03.png", "v04.png", "v05.png"]
    assert np.allclose(column(frames, "from")[:2], column(frames, "from")[2:])
    frames = cameras(irradia, scene, "--frames", "0:2", "--turntable", 2, "-o", "t##.png")
    first, second, third = column(frames, "from")
    assert np.allclose(first, third)
    assert not np.allclose(first, second)


def test_a_series_gives_a_warning_once(irradia, model):
    options = ("--views", 3, "--background", "transparent", "-o", "##.jpg")
    assert irradia.run(model, *QUICK, *options).stderr.count("no alpha") == 1


def test_marks_in_a_scenes_name_stay_as_they_are(irradia):
    scene = irradia.write("a##.yaml", json.dumps({"objects": [sphere([0, 0, 0], 1, lamp(1))]}))
    irradia.run(scene, *QUICK, "--views", 2, "-o", "{stem}#_###.png")
    assert names(irradia, "*.png") == ["a###_000.png", "a###_001.png"]


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("--views 3 -o one.png", 2, "put #### in its name"),
        ("--views 0", 2, "whole number"),
        ("--turntable 2.5", 2, "whole number"),
        ("--views 99999999999999999999", 2, "whole number"),
        ("--frames 5:2", 2, "FIRST:LAST"),
        ("--frames 1-4", 2, "FIRST:LAST"),
        ("--frames 0:1 --fps 0", 2, "above 0"),
        ("--fps 30", 2, "needs --frames"),
        ("--views 2 --turntable 2", 2, "cannot go with"),
        ("--views 2 --look-from 1,2,3", 2, "cannot go with"),
        ("--frames 0:1", 1, "no animation"),
        ("--save-cameras model.obj", 1, "the scene reads this file"),
        ("--save-cameras none/c.json", 1, "cannot write"),
        ("--save-cameras a.json --stats a.json", 2, "written twice"),
    ],
)
def test_a_wrong_series_is_refused_before_any_picture(irradia, model, options, status, words):
    assert words in irradia.error(model, *options.split(), status=status)
    assert names(irradia, "*") == [model]


def test_an_interrupted_series_leaves_no_picture_that_looks_finished(irradia, model):
    options = ("--size", 64, "--spp", 1 << 20, "--views", 2, "--save-cameras", "cameras.json")
    command = [PROGRAM, model, "--no-denoise", *map(str, options)]
    with subprocess.Popen(command, cwd=irradia.folder) as process:
        while process.poll() is None and not (irradia.folder / "cameras.json").exists():
            time.sleep(0.01)
        time.sleep(0.2)
        process.terminate()
        assert process.wait(TIMEOUT_SECONDS) == 130
    assert set(names(irradia, "*.png")) <= {"model-0000.partial.png"}
