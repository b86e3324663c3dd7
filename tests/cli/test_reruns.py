"""What a second run keeps: finished pictures, and a series that was cut short."""

import json
import random
import signal
import subprocess
import time

import pytest
from harness import PROGRAM, TIMEOUT_SECONDS
from PIL import Image
from scenes import SKY, matte, sphere

BALL = {"environment": SKY, "objects": [sphere([0, 0, 0], 1, matte(0.5))]}


@pytest.fixture
def ball(irradia):
    return irradia.write("ball.yaml", json.dumps(BALL)).name


def files(irradia, pattern="*"):
    return {path.name: path.read_bytes() for path in sorted(irradia.folder.glob(pattern))}


def pictures_made(irradia, *arguments):
    stats = irradia.folder / "stats.json"
    stats.unlink(missing_ok=True)
    irradia.run(*arguments, "--stats", stats)
    return json.loads(stats.read_text())["pictures"] if stats.exists() else 0


@pytest.mark.parametrize(
    ("first", "second", "is_made_again"),
    [
        ("--spp 4 -o a.png", "--spp 8 -o a.png", True),
        ("--spp 4 -o a.jpg", "--spp 8 -o a.jpg", True),
        ("--spp 4 -o a.exr", "--set render.spp=8 -o a.exr", True),
        ("--spp 4 -o a.png -o a.pfm", "--spp 8 -o a.png -o a.pfm", True),
        ("--spp 4 -o a.png", "--spp 2 -o a.png", False),
        ("--spp 4 -o a.png", "--spp 4 --size 17 -o a.png", True),
        ("--spp 4 -o a.png", "--spp 4 --size 16x17 -o a.png", True),
        ("--spp 4 -o a.png", "--spp 4 --size 8 -o a.png", True),
        ("--spp 4 -o a.pfm", "--spp 8 -o a.pfm", True),
        ("--spp 4 -o a.png", "-o a.png", True),
        ("--spp 4096 -o a.png", "-o a.png", False),
        ("--spp 4 -o a.exr", "--spp 4 --tonemap agx --exposure 1 -o a.exr", False),
        ("--spp 4 -o a.png", "--spp 4 --quality 5 --threads 1 --isa scalar -o a.png", False),
        ("--spp 4 -o a.webp", "--spp 4 --quality 5 -o a.webp", True),
        ("--spp 4 --exposure 1 -o a.qoi", "--spp 4 -o a.qoi", True),
        ("--spp 4 -o a.png", "--noise 0.1 -o a.png", True),
        ("--noise 0.2 -o a.png", "--noise 0.1 -o a.png", True),
        ("--noise 0.1 -o a.png", "--noise 0.2 -o a.png", False),
        ("--noise 0.2 --spp 200 -o a.png", "--spp 200 -o a.png", True),
        ("--time 0.01 -o a.png", "--time 0.02 -o a.png", True),
        ("--spp 4 --passes uv -o a.exr", "--spp 4 --passes uv,depth -o a.exr", True),
        ("--spp 4 --passes uv,depth -o a.exr", "--spp 4 --passes depth -o a.exr", False),
        ("--spp 4 -o {pass}.pfm", "--spp 4 --passes depth -o {pass}.pfm", True),
    ],
)
def test_a_picture_is_finished_if_it_has_what_is_asked(irradia, ball, first, second, is_made_again):
    run = (ball, "--size", 16, "--skip-existing")
    assert pictures_made(irradia, *run, *first.split()) == 1
    assert pictures_made(irradia, *run, *first.split()) == 0
    before = files(irradia, "a.*")
    assert pictures_made(irradia, *run, *second.split()) == is_made_again
    assert all((files(irradia)[name] != old) == is_made_again for name, old in before.items())
    assert pictures_made(irradia, *run, *second.split()) == 0


def test_a_missing_pass_does_not_cost_a_picture_its_samples(irradia, ball):
    run = (ball, "--size", 16, "--skip-existing", "-o", "a.exr")
    irradia.run(*run, "--spp", 8)
    before = files(irradia)
    assert "has more samples" in irradia.error(*run, "--spp", 1, "--passes", "depth")
    assert files(irradia) == before


def test_an_empty_file_is_no_picture(irradia, ball):
    irradia.write("a.webp", "")
    assert pictures_made(irradia, ball, "--size", 8, "--skip-existing", "-o", "a.webp") == 1


def interrupt(irradia, *arguments):
    """Ends an endless render once it has samples, which a checkpoint that changes shows."""
    state = irradia.folder / "ball.state"
    options = ("--size", 16, "--spp", 1 << 24, "--checkpoint", "{stem}.state", "--checkpoint-every")
    command = [PROGRAM, "--no-denoise", *map(str, (*arguments, *options, 0.01))]
    with subprocess.Popen(command, cwd=irradia.folder) as process:
        seen = set()
        while process.poll() is None and len(seen) < 2:
            seen |= {state.read_bytes()} if state.exists() else set()
            time.sleep(0.005)
        process.terminate()
        assert process.wait(TIMEOUT_SECONDS) == 130
    state.unlink()


def test_a_render_under_nohup_outlives_its_terminal(irradia, ball):
    options = ("--no-denoise", "--size", "8", "--time", "0.5", "--checkpoint", "a.state")
    command = ["nohup", PROGRAM, ball, *options]
    with subprocess.Popen(command, cwd=irradia.folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (irradia.folder / "a.state").exists():
            time.sleep(0.005)
        process.send_signal(signal.SIGHUP)
        assert process.wait(TIMEOUT_SECONDS) == 0


def test_an_interrupted_picture_is_not_finished(irradia, ball):
    interrupt(irradia, ball, "-o", "a.png")
    assert (irradia.folder / "a.png").exists()
    run = (ball, "--size", 16, "--skip-existing", "-o", "a.png")
    assert [pictures_made(irradia, *run) for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("name", ["a.png", "a.pfm", "a-{pass}.exr"])
def test_an_interruption_never_replaces_a_finished_picture(irradia, ball, name):
    run = (ball, "--size", 16, "--spp", 1, "-o", name)
    irradia.run(*run)
    finished = files(irradia, "a*")
    interrupt(irradia, ball, "-o", name)
    (partial,) = files(irradia, "a*").keys() - finished.keys()
    assert ".partial." in partial
    assert files(irradia).items() >= finished.items()
    irradia.run(*run)
    assert files(irradia, "a*") == finished


@pytest.mark.parametrize("name", ["a.png", "a.pfm"])
def test_an_interruption_replaces_what_another_left(irradia, ball, name):
    for _ in range(2):
        interrupt(irradia, ball, "-o", name)
    assert list(files(irradia, "a.*")) == [name]


def test_only_what_an_interruption_left_is_cleared_away(irradia, ball):
    for name in "a.partial.png", "a.png":
        irradia.run(ball, "--size", 8, "--spp", 1, "--skip-existing", "-o", name)
    assert list(files(irradia, "a.*")) == ["a.partial.png", "a.png"]


def test_finishing_a_batch_clears_away_its_partial_picture(irradia, ball):
    other = irradia.write("other.yaml", json.dumps(BALL))
    run = (ball, other, "--passes", "noisy", "-o", "set/{stem}-{pass}.pfm")
    interrupt(irradia, *run)
    assert list(files(irradia, "set/*.pfm")) == ["ball-color.partial.pfm", "ball-noisy.partial.pfm"]
    irradia.run(*run, "--size", 8, "--skip-existing")
    expected = [f"{stem}-{name}.pfm" for stem in ("ball", "other") for name in ("color", "noisy")]
    assert list(files(irradia, "set/[!.]*")) == expected
    assert not files(irradia, "set/*partial*")


@pytest.mark.parametrize(
    ("texture", "options"),
    [
        ("ball-normal.png", "--passes normal -o {stem}-{pass}.png"),
        ("ball-normal.png", "--passes normal -o {stem}-{pass}.png --skip-existing"),
        ("ball.png", "--spp 2 -o {stem}.exr -o {stem}.png --skip-existing"),
    ],
)
def test_neither_a_pass_nor_a_rerun_replaces_another_scenes_texture(
    irradia, ball, texture, options
):
    irradia.run(ball, "--size", 8, "--spp", 1, "-o", "ball.exr")
    Image.new("RGB", (2, 2), "red").save(irradia.folder / texture)
    irradia.write(
        "b.yaml", f"objects: [{{type: sphere, material: {{color: {{path: {texture}}}}}}}]"
    )
    before = files(irradia)
    assert "b.yaml reads this file" in irradia.error(ball, "b.yaml", *options.split())
    assert files(irradia) == before


@pytest.mark.parametrize(
    "options",
    [
        "--passes depth -o p-{pass}.pfm -o p-depth.pfm",
        "-o p-{pass}.pfm -o p-color.pfm",
        "-o {pass}-uv.pfm -o depth-{pass}.pfm",
        "--views 2 -o set/##.png -o ./set//new/../##.png",
        "--views 101 -o ##.png -o 1##.png",
        "--views 3 -o ##.png --checkpoint 02.png",
        "--views 3 -o a-####.exr --checkpoint a.exr",
        "ball1.yaml --views 101 -o {stem}##.png",
    ],
)
def test_names_that_come_to_one_file_are_refused(irradia, ball, options):
    assert "would" in irradia.error(ball, *options.split(), status=2)
    assert list(files(irradia)) == [ball]


def test_a_series_makes_folders_for_the_scenes_own_passes(irradia):
    scene = irradia.write("a.yaml", json.dumps({**BALL, "image": {"passes": "depth", "size": 8}}))
    irradia.run(scene, "--spp", 1, "--views", 2, "-o", "{pass}/##.pfm")
    assert list(files(irradia, "depth/*")) == ["00.pfm", "01.pfm"]
    irradia.run(scene, "--spp", 1, "-o", "one/{pass}/a.pfm")
    assert list(files(irradia, "one/depth/*")) == ["a.pfm"]


def test_a_name_with_a_stem_gets_its_folders_once_the_scene_is_read(irradia, ball):
    run = ("--size", 8, "--spp", 1, "-o", "thumbs/{stem}/a.webp", "--stats", "stats/{stem}.json")
    irradia.error(ball, "gone.yaml", *run, "--checkpoint", "states/{stem}.state")
    made = sorted(str(path.relative_to(irradia.folder)) for path in irradia.folder.glob("*/**/*"))
    assert made == ["states/ball.state", "stats/ball.json", "thumbs/ball", "thumbs/ball/a.webp"]


SERIES = ("--size", 48, "--spp", 128, "--turntable", 6, "--threads", 1, "-o", "##.exr")


def test_a_series_that_is_killed_again_and_again_ends_as_one_that_ran_through(irradia, ball):
    start = time.monotonic()
    irradia.run(ball, *SERIES)
    seconds, expected = time.monotonic() - start, files(irradia, "??.exr")
    irradia.run(ball, *SERIES, "--seed", 1)  # These must not be taken for finished.
    resumable = (ball, *SERIES, "--checkpoint", "night.state", "--checkpoint-every", 0.005)
    chance = random.Random(1)
    for _ in range(6):
        command = [PROGRAM, "--no-denoise", *map(str, resumable)]
        with subprocess.Popen(command, cwd=irradia.folder) as process:
            time.sleep(chance.uniform(0.05, 0.3) * seconds)
            process.kill()
    irradia.run(*resumable)
    assert files(irradia, "??.exr") == expected
    assert "night-0005.state" in files(irradia, "*.state")


def test_a_resumed_series_takes_only_what_is_left_and_only_of_the_same_scene(irradia, ball):
    run = (ball, "--size", 8, "--spp", 2, "--views", 4, "-o", "##.png", "--checkpoint", "n.state")
    (irradia.folder / "02.png").mkdir()  # So that it stops there.
    irradia.error(*run)
    assert list(files(irradia, "*.state")) == ["n-0001.state", "n.state"]
    (irradia.folder / "02.png").rmdir()
    before = files(irradia)
    assert "n-0001.state: the checkpoint is of another render" in irradia.error(*run, "--seed", 1)
    assert files(irradia) == before
    assert pictures_made(irradia, *run) == 3
    assert list(files(irradia, "*.state")) == ["n-0003.state", "n.state"]
    assert pictures_made(irradia, *run, "--spp", 3) == 4
    (irradia.folder / "n-0003.state").unlink()
    assert pictures_made(irradia, *run, "--seed", 1) == 4


def test_a_resumed_series_does_not_mix_looks(irradia, ball):
    run = (ball, "--size", 8, "--spp", 1, "--views", 3, "-o", "##.png", "--checkpoint", "n.state")
    irradia.run(*run, "--exposure", 1, "--tonemap", "agx")
    assert pictures_made(irradia, *run, "--tonemap", "agx", "--exposure=1", "--threads", 1) == 1
    before = files(irradia)
    message = irradia.error(*run, "--tonemap", "agx", "--exposure", 2)
    assert "other display options (--no-denoise --exposure 1 --tonemap agx)" in message
    assert files(irradia) == before
    (irradia.folder / "n.state").unlink()
    assert pictures_made(irradia, *run, "--exposure", 2) == 3


def test_numbered_checkpoints_are_all_kept_and_take_more_samples(irradia, ball):
    run = (ball, "--size", 8, "--views", 3, "-o", "##.pfm")
    irradia.run(*run, "--spp", 5)
    expected = files(irradia, "*.pfm")
    irradia.run(*run, "--spp", 2, "--checkpoint", "states/##.state")
    assert list(files(irradia, "states/*")) == ["00.state", "01.state", "02.state"]
    irradia.run(*run, "--spp", 5, "--checkpoint", "states/##.state")
    irradia.run(*run, "--spp", 1, "--checkpoint", "states/##.state")
    assert files(irradia, "*.pfm") == expected


def test_a_series_does_not_take_another_file_for_its_checkpoint(irradia, ball):
    notes = irradia.write("notes.txt", "Some notes.\n")
    before = files(irradia)
    run = (ball, "--size", 8, "--views", 2, "--checkpoint")
    assert "not the checkpoint of a series" in irradia.error(*run, notes)
    assert "the scene reads this file" in irradia.error(*run, ball)
    assert files(irradia) == before
