"""A render that is stopped and resumed, and files that it must not resume from."""

import json
import random
import signal
import subprocess
import time
import zlib

import numpy as np
import pytest
from harness import PROGRAM, TIMEOUT_SECONDS, read_pfm, write_pfm
from scenes import coarse_sphere, lamp, matte, sphere, wall

TRIANGLE = {"type": "mesh", "positions": [[0, 0, -9], [1, 0, -9], [0, 1, -9]]}
SCENE = {
    "camera": {"from": [0, 1, 5], "at": [0, 0, 0]},
    "image": {"size": [40, 21]},
    "environment": {"type": "image", "path": "sky.pfm"},
    "materials": {"paint": matte({"type": "image", "path": "paint.pfm"}), "glow": lamp(5)},
    "objects": [
        coarse_sphere(4, material=matte(0.7)),
        sphere([2, 2, 0], 0.3, "glow"),
        # Behind the wall, where no sample would show a change.
        {**TRIANGLE, "material": "paint", "colors": [[1, 0, 0]] * 3},
        wall(matte(0.5), z=-2, size=100),
    ],
    "lights": [{"type": "spot", "from": [0, 4, 2], "at": [0, 0, 0], "intensity": 9}],
}
KEPT = ("a.yaml", "--checkpoint", "a.state")


@pytest.fixture(autouse=True)
def scene(irradia):
    irradia.write("a.yaml", json.dumps(SCENE))
    for name in "sky.pfm", "paint.pfm":
        write_pfm(irradia.folder / name, np.full((2, 4, 3), 0.5))


def state(irradia):
    path = irradia.folder / "a.state"
    return path.read_bytes() if path.exists() else b""


def start(irradia, *options, **keywords):
    """Returns once the program has saved some new samples, or has ended."""
    before = state(irradia)
    command = [PROGRAM, *KEPT, "--no-denoise", "--checkpoint-every", 0.001, *options]
    process = subprocess.Popen(list(map(str, command)), cwd=irradia.folder, **keywords)
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        now = state(irradia)
        if now != before and b"sums" in now:
            break
        time.sleep(0.001)
    return process


@pytest.mark.parametrize("rule", [("--spp", 600), ("--noise", 0.004, "--spp", 1500)])
def test_twenty_kills_leave_the_bits_of_one_run(irradia, rule):
    rule = (*rule, "--size", "70x37")
    chance, kills = random.Random(1), 0
    while kills < 20:
        process = start(irradia, *rule, "--threads", chance.randint(1, 3), "-o", "b.pfm")
        time.sleep(chance.uniform(0, 0.004))
        process.kill()
        if process.wait() == 0:  # It outran the signal.
            assert np.array_equal(
                read_pfm(irradia.folder / "b.pfm"), irradia.render_file("a.yaml", *rule)
            )
            (irradia.folder / "a.state").unlink()
        else:
            assert process.returncode == -signal.SIGKILL
            kills += 1
    assert np.array_equal(irradia.render_file(*KEPT, *rule), irradia.render_file("a.yaml", *rule))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("--spp", 5), ("--spp", 21)),
        (("--noise", 0.05), ("--noise", 0.02)),
        (("--noise", 0.05, "--spp", 40), ("--spp", 40)),
    ],
)
def test_a_finished_render_takes_more_samples(irradia, first, second, monkeypatch):
    irradia.render_file(*KEPT, *first, "--threads", 1)
    monkeypatch.setenv("MALLOC_PERTURB_", "77")  # A fingerprint must not read unset memory.
    more = irradia.render_file(*KEPT, *second, "--threads", 3, "--stats", "more.json")
    assert np.array_equal(more, irradia.render_file("a.yaml", *second, "--stats", "one.json"))
    more, one = (json.loads((irradia.folder / f"{n}.json").read_text()) for n in ("more", "one"))
    assert (more["samples"], more["rays"]) == (one["samples"], one["rays"])


def test_a_resume_keeps_its_samples_and_may_change_the_display(irradia):
    whole = irradia.render_file(*KEPT, "--spp", 9)
    display = ("--exposure", "auto", "--tonemap", "agx", "--passes", "depth", "-o", "a.exr")
    assert np.array_equal(irradia.render_file(*KEPT, "--spp", 1, *display), whole)


def test_a_fixed_count_can_go_on_to_a_noise_target(irradia):
    irradia.run(*KEPT, "--spp", 20)
    irradia.run(*KEPT, "--noise", 0.005, "--passes", "samples", "-o", "{pass}.pfm")
    counts = read_pfm(irradia.folder / "samples.pfm")
    assert 20 <= counts.min() < counts.max()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_saves_the_picture_and_the_state(irradia, number):
    plain = ("--set", "render.clamp=0")  # An interrupted picture keeps its fireflies.
    process = start(irradia, *plain, "--spp", 1 << 24, "-o", "cut.pfm")
    process.send_signal(number)
    assert process.wait(TIMEOUT_SECONDS) == 130
    cut = read_pfm(irradia.folder / "cut.pfm")
    resumed = irradia.render_file(
        *KEPT, *plain, "--spp", 1
    )  # Fills only the tiles that had nothing.
    assert cut.any()
    assert np.array_equal(resumed[cut > 0], cut[cut > 0])


def test_a_save_that_fails_midway_costs_the_checkpoint_but_not_the_picture(irradia):
    (irradia.folder / "disk").mkdir()
    (irradia.folder / "a.state").symlink_to("disk/a.state")  # For `start` to watch.
    options = ("--spp", 1 << 24, "--checkpoint", "disk/a.state", "-o", "cut.pfm")
    with start(irradia, *options, stderr=subprocess.PIPE) as process:
        (irradia.folder / "disk").rename(irradia.folder / "unplugged")
        complaint = process.stderr.readline()
        process.terminate()
        assert process.wait(TIMEOUT_SECONDS) == 1
    assert b"disk/a.state: cannot write" in complaint
    assert read_pfm(irradia.folder / "cut.pfm").any()
    irradia.run("a.yaml", "--spp", 1, "--checkpoint", "unplugged/a.state")


@pytest.mark.parametrize("work", [(), ("--part", "1/2"), ("--turntable", 2)])
def test_a_second_process_is_refused_until_the_first_is_killed(irradia, work):
    run = ("a.yaml", *work, "--checkpoint")
    command = [PROGRAM, *run, "a.state", "--no-denoise", "--spp", 1 << 24]
    (irradia.folder / "link").symlink_to(".")
    with subprocess.Popen(list(map(str, command)), cwd=irradia.folder) as first:
        try:
            while first.poll() is None and not state(irradia):
                time.sleep(0.002)
            before = state(irradia)
            for name in "a.state", "link/a.state":
                message = irradia.error(*run, name, "--spp", 1)
                assert f"{name}: another render is writing this checkpoint" in message
            assert state(irradia) == before
            assert first.poll() is None
        finally:
            first.kill()
    irradia.run(*run, "a.state", "--spp", 1)
    assert not list(irradia.folder.glob(".*.lock"))


def refusal(irradia, *options):
    before = state(irradia)
    message = irradia.error(*KEPT, *options)
    assert state(irradia) == before
    return message


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("--size", "40x22"), "image.size (was 40x21, now 40x22)"),
        (("--seed", 3), "in render.seed (was 0, now 3);"),
        (("--bounces", 63), "now 63);"),
        (("--filter", "box"), "in image.filter (was blackman-harris, now box);"),
        (("--background", "transparent"), "in image.background"),
        (("--unbiased",), "in render.unbiased (was false, now true);"),
        (("--fov", 41), "in camera.fov (was 30, now 41);"),
        (("--set", "objects.2.positions=[0,0,-9, 1,0,-9, 0,2,-9]"), "in the geometry"),
        (("--set", "objects.2.colors=[1,0,0, 1,0,0, 0,1,0]"), "in the geometry;"),
        (("--set", "objects.0.material.color=0.71"), "in the materials;"),
        (("--set", "materials.paint.color.scale=2"), "in the textures;"),
        (("--set", "lights.0.angle=11"), "in the lights;"),
        (("--env-rotate", 1), "in environment.rotate (was 0, now 1);"),
        (("--env", "sky.pfm"), "in the environment (was the scene's, now a new one)"),
        (("--set", "camera.from=null"), "in camera.from (was 0 1 5, now not set);"),
        (("--set", "objects.2.colors=null"), "in the geometry;"),
        (("--set", "objects.2=null"), "in what was taken out;"),
        (("--set", "objects.+={type: sphere}"), "in the geometry;"),
        (("--set", "objects.2.material=glow"), "in the geometry;"),
        (("--set", "materials.paint.type=glass"), "in the materials;"),
        (("--set", "materials.glow={type: emissive}"), "in the materials;"),
        (("--set", "stage.medium={type: homogeneous}"), "stage.medium"),
    ],
)
def test_another_render_is_refused_by_what_differs(irradia, change, words):
    irradia.run(*KEPT, "--spp", 1)
    assert words in refusal(irradia, *change)


@pytest.mark.parametrize("name", ["paint.pfm", "sky.pfm"])
def test_one_changed_pixel_of_an_image_is_noticed(irradia, name):
    irradia.run(*KEPT, "--spp", 1)
    pixels = np.full((2, 4, 3), 0.5)
    pixels[1, 3, 2] = 0.51
    write_pfm(irradia.folder / name, pixels)
    assert f"in {name};" in refusal(irradia)


def resealed(data, at, patch):
    body = data[:at] + patch + data[at + len(patch) : -4]
    return body + zlib.crc32(body).to_bytes(4, "little")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: data[:-1], "damaged"),
        (lambda data: data[:20], "damaged"),
        (lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:], "damaged"),
        (lambda data: resealed(data, data.index(b"counts") + 35, b"\xff"), "damaged"),
        (lambda data: resealed(data, data.index(b"sums") + 32, b"\xff" * 4), "damaged"),
        (lambda data: resealed(data, data.index(b"sums") + 31, b"\xff"), "damaged"),
        (lambda data: resealed(data, data.index(b"extent") + 44, b"\0"), "damaged"),
        (lambda data: resealed(data, 8, b"\x03"), "version 3"),
        (lambda data: resealed(data, data.index(b"files\0\0") - 1, b"z"), "damaged"),
        (lambda data: resealed(data, data.index(b"maker") + 63, b"z"), "damaged"),
        (lambda data: b"Dear diary", "not a checkpoint"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_and_kept(irradia, spoil, words):
    irradia.run(*KEPT, "--spp", 1)
    irradia.write("a.state", spoil(state(irradia)))
    assert words in refusal(irradia)


def test_a_chunk_from_a_later_version_is_passed_over(irradia):
    whole = irradia.render_file(*KEPT, "--spp", 5)
    chunk = b"novelty".ljust(24, b"\0") + (3).to_bytes(8, "little") + b"abc"
    irradia.write("a.state", resealed(state(irradia)[:12] + chunk + state(irradia)[12:], 0, b""))
    assert np.array_equal(irradia.render_file(*KEPT, "--spp", 1), whole)


def test_each_scene_of_a_batch_has_its_own_file(irradia):
    irradia.write("b.yaml", json.dumps(SCENE))
    assert "both write" in irradia.error("b.yaml", *KEPT, status=2)
    irradia.run("a.yaml", "b.yaml", "--spp", 1, "--checkpoint", "{stem}.state")
    assert (irradia.folder / "b.state").read_bytes() == state(irradia)


def test_a_path_that_cannot_be_written_is_refused_before_the_render(irradia):
    assert "folder" in irradia.error("a.yaml", "--spp", 1 << 24, "--checkpoint", "gone/a.state")


@pytest.mark.parametrize(
    "options", [(*KEPT, "--checkpoint-every", "soon"), ("a.yaml", "--checkpoint-every", 5)]
)
def test_a_bad_interval_is_wrong_usage(irradia, options):
    assert "--checkpoint-every" in irradia.error(*options, status=2)
