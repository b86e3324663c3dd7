"""Photons keep a render's promises: the same bits however it is run, in bounded memory."""

import json
import random
import signal
import time

import numpy as np
import pytest
from harness import read_pfm
from optics import floor, glass, picture_of, scene_text, sun
from scenes import SKY, lamp, looking_at, sphere
from test_checkpoints import KEPT, start

FOG = {"type": "volume", "medium": {"scattering": 0.3}}
CAMERA = looking_at([0.5, 0.5, 0], [1, 3, 6], fov=35)
OBJECTS = [
    floor(0.5),
    sphere([0, 0.8, 0], 0.7, glass(preset="sf11")),
    sphere([-1.3, 0.4, 1], 0.4, {"type": "metal", "roughness": 0.1}),
    {"type": "box", "center": [1.5, 0.51, 0], "material": FOG},
]
LIGHTS = [sun(50), {"type": "point", "from": [0, 3, 2], "intensity": 5}]
SCENE = scene_text(OBJECTS, [40, 21], camera=CAMERA, lights=LIGHTS)
NO_PHOTONS = ("--set", "render.photons=false")

# The counts end within a round of photons.
RULES = [("--spp", 9, "--spectral"), ("--noise", 0.05, "--spp", 37)]


@pytest.fixture(autouse=True)
def scene(irradia):
    irradia.write("a.yaml", SCENE)


def test_the_scene_uses_photons_and_the_seed_changes_them(irradia):
    def caustic(seed):
        options = ("a.yaml", "--spp", 4, "--unbiased", "--seed", seed)
        return irradia.render_file(*options) - irradia.render_file(*options, *NO_PHOTONS)

    first, second = caustic(1), caustic(2)
    assert first.mean() > 0.001
    assert np.abs(first - second).mean() > 0.1 * first.mean()


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_threads_and_batches_leave_the_bits(irradia, rule):
    usual = irradia.render_file("a.yaml", *rule, "--threads", 1)
    assert np.array_equal(
        irradia.render_file("a.yaml", *rule, "--threads", 5, "--batch", 50), usual
    )


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_a_resume_within_a_round_leaves_the_bits(irradia, rule):
    irradia.run(*KEPT, *rule, "--spp", 5)
    assert np.array_equal(irradia.render_file(*KEPT, *rule), irradia.render_file("a.yaml", *rule))


def test_kills_leave_the_bits_of_one_run(irradia):
    rule, chance = ("--spp", 64), random.Random(1)
    for _ in range(3):
        process = start(irradia, *rule, "--threads", chance.randint(1, 3))
        time.sleep(chance.uniform(0, 0.01))
        process.kill()
        assert process.wait() in (0, -signal.SIGKILL)
    assert np.array_equal(irradia.render_file(*KEPT, *rule), irradia.render_file("a.yaml", *rule))


@pytest.mark.parametrize(
    "options",
    [
        RULES[1],
        (
            "--spp",
            6,
            "--set",
            "objects.0=null",
            "--ground",
            "shadow",
            "--background",
            "0.2,0.4,0.8",
        ),
    ],
    ids=["floor", "shadow ground"],
)
def test_merged_parts_have_the_bits_of_one_render(irradia, options):
    for k in 1, 2, 3:
        irradia.run("a.yaml", *options, "--part", f"{k}/3", "--checkpoint", f"{k}.state")
    irradia.run("merge", "3.state", "1.state", "2.state", "-o", "merged.pfm")
    merged = read_pfm(irradia.folder / "merged.pfm")
    assert np.array_equal(merged, irradia.render_file("a.yaml", *options))


def test_memory_does_not_grow_with_the_samples(irradia, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "exitcode=99:quarantine_size_mb=0")

    def peak(spp):
        irradia.run("a.yaml", "--size", 8, "--spp", spp, "--threads", 2, "--stats", "stats.json")
        return json.loads((irradia.folder / "stats.json").read_text())["peak_bytes"]

    assert peak(2048) < peak(64) + 4e6


@pytest.mark.parametrize(
    "light",
    [
        {"environment": SKY},
        {"environment": {"type": "gradient"}},
        {"objects": [{"type": "quad", "size": 6, "center": [0, 4, 0], "material": lamp(5)}]},
    ],
    ids=["even sky", "gradient", "large lamp"],
)
def test_broad_light_takes_no_photons(irradia, light):
    scene = {**light, "camera": CAMERA}
    objects = OBJECTS + scene.pop("objects", [])
    with_them, without = (
        picture_of(irradia, objects, "--spp", 8, *options, **scene) for options in ((), NO_PHOTONS)
    )
    assert np.array_equal(with_them, without)
