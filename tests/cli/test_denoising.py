"""Denoising, with the real library where it is installed."""

import json
import subprocess

import numpy as np
import pytest
from harness import PROGRAM, ROOT, read_pfm
from PIL import Image
from scenes import FRONT, SKY, matte, sphere, wall

PRODUCT = {
    "environment": SKY,
    "camera": {"margin": 0.25},
    "stage": {"ground": "shadow"},
    "image": {"size": 64, "background": "transparent", "tonemap": "none"},
    "objects": [sphere([0, 0, 0], 1, matte(0.7))],
}


@pytest.fixture(autouse=True)
def scene(irradia):
    irradia.denoises = True
    irradia.write("a.yaml", json.dumps(PRODUCT))


@pytest.fixture
def installed(irradia):
    command = [PROGRAM, "a.yaml", "--denoise", "--size", "1", "--spp", "1"]
    trial = subprocess.run(command, cwd=irradia.folder, capture_output=True, text=True, check=False)
    if "is not available" in trial.stderr:
        pytest.skip("Open Image Denoise is not installed; run scripts/setup")


@pytest.fixture
def absent(monkeypatch, tmp_path):
    monkeypatch.setenv("IRRADIA_DENOISER", str(tmp_path / "nothing.so"))


def mse(a, b):
    return np.mean((a - b) ** 2)


@pytest.mark.slow
def test_the_error_of_a_cornell_box_falls_fourfold(irradia, installed):
    box = (ROOT / "examples/cornell-box.yaml", "--size", 96, "--filter", "box")
    truth = irradia.render_file(*box, "--spp", 256, "--seed", 1, "--no-denoise")
    irradia.run(*box, "--spp", 8, "--passes", "noisy", "-o", "{pass}.pfm")
    clean, noisy = (read_pfm(irradia.folder / f"{name}.pfm") for name in ("color", "noisy"))
    # Unclipped, the error is nearly all at the lamp's edge. Clipped, it is on the walls.
    for white in (np.inf, 1):
        after, before = (mse(a.clip(0, white), truth.clip(0, white)) for a in (clean, noisy))
        assert after < before / 4
    assert clean.mean() == pytest.approx(truth.mean(), rel=0.02)


@pytest.mark.parametrize("size", [1, 2, 7])
def test_a_tiny_picture_keeps_its_light(irradia, installed, size):
    box = ("a.yaml", "--size", size, "--spp", 64, "--background", "0,0,0")
    clean, noisy = (irradia.render_file(*box, flag) for flag in ("--denoise", "--no-denoise"))
    assert clean.mean() == pytest.approx(noisy.mean(), rel=0.02)


def test_batches_do_not_change_a_denoised_picture_with_a_lamp_in_view(irradia, installed):
    objects = [*PRODUCT["objects"], sphere([1, 1, 1], 0.5, {"type": "emissive", "color": 0.5})]
    irradia.write("a.yaml", json.dumps({**PRODUCT, "objects": objects}))
    assert np.array_equal(*(rgba(irradia, "--spp", 4, "--batch", n) for n in (7, 1024)))


def rgba(irradia, *options):
    irradia.run("a.yaml", *options, "-o", "a.png")
    return np.array(Image.open(irradia.folder / "a.png")).astype(float)


def test_the_shadow_in_alpha_is_cleaned_and_the_backdrop_is_untouched(irradia, installed):
    truth = rgba(irradia, "--spp", 256, "--no-denoise")[..., 3]
    noisy = rgba(irradia, "--spp", 8, "--no-denoise")[..., 3]
    clean = rgba(irradia, "--spp", 8)[..., 3]
    irradia.run("a.yaml", "--spp", 16, "--passes", "alpha", "-o", "{pass}.pfm", "--no-denoise")
    ground = read_pfm(irradia.folder / "alpha.pfm")[..., 0] == 0
    assert mse(clean[ground], truth[ground]) < mse(noisy[ground], truth[ground]) / 4
    assert mse(clean[~ground], truth[~ground]) < mse(noisy[~ground], truth[~ground])
    assert np.all(clean[:12] == 0)
    assert np.all(clean[28:36, 28:36] == 255)
    on_white = irradia.render_file("a.yaml", "--spp", 8, "--background", "1,1,1")
    assert np.all(on_white[:12] == 1)


def test_the_sky_keeps_its_own_bits(irradia, installed):
    options = ("a.yaml", "--spp", 4, "--background", "env", "--set", "environment=gradient")
    clean, noisy = (irradia.render_file(*options, flag) for flag in ("--denoise", "--no-denoise"))
    assert np.array_equal(clean[:4], noisy[:4])
    assert not np.array_equal(clean, noisy)


def test_a_texture_seen_in_a_mirror_stays_sharp(irradia, installed):
    checks = {"type": "checker", "a": 0.4, "b": 0.6, "scale": 16}
    objects = [wall({"type": "metal", "color": 1, "roughness": 0}), wall(matte(checks), z=6)]
    irradia.write("a.yaml", json.dumps({"camera": FRONT, "environment": SKY, "objects": objects}))
    options = ("a.yaml", "--size", 32, "--filter", "box", "--set", "render.light_sampling=light")
    truth = irradia.render_file(*options, "--spp", 256, "--no-denoise")
    clean = irradia.render_file(*options, "--spp", 2)
    assert np.corrcoef(clean.ravel(), truth.ravel())[0, 1] > 0.95


def mirror_and_lamp(unit):
    """A sky and a lamp, seen directly and in a mirror, so that both are in the guides."""
    sky = {"type": "gradient", "strength": unit}
    stripes = {"type": "checker", "a": 0.2, "b": 0.9, "scale": 6}
    objects = [
        sphere([-2, 0, 0], 1, {"type": "metal", "color": 0.9, "roughness": 0.05}),
        sphere([0, 0, 0], 1, matte(0.7)),
        sphere([2, 0, 0], 1, {"type": "emissive", "color": stripes, "strength": unit}),
        sphere([0, 1.5, 1], 0.3, {"type": "emissive", "color": 20, "strength": unit}),
    ]
    return json.dumps({"environment": sky, "image": {"size": 64}, "objects": objects})


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_unit_of_light_does_not_change_the_picture(irradia, installed, unit):
    usual, scaled = (irradia.render(mirror_and_lamp(u)) / u for u in (1, unit))
    assert np.abs(scaled - usual).mean() < 1e-4 * usual.mean()


def test_threads_do_not_change_the_denoised_picture(irradia, installed):
    one, three = (rgba(irradia, "--spp", 2, "--threads", n) for n in (1, 3))
    assert np.array_equal(one, three)


@pytest.mark.parametrize(
    ("options", "denoises"),
    [
        ([], True),
        (["--no-denoise"], False),
        (["--unbiased"], False),
        (["--integrator", "simple"], False),
        (["--integrator", "reference", "--denoise"], True),
    ],
)
def test_path_tracing_denoises_unless_told_not_to(irradia, installed, options, denoises):
    irradia.run("a.yaml", "--size", 8, "--spp", 1, "--stats", "a.json", *options)
    assert (json.loads((irradia.folder / "a.json").read_text())["denoise_seconds"] > 0) == denoises
    with Image.open(irradia.folder / "a-render.png") as picture:
        assert json.loads(picture.info["irradia"])["denoised"] == denoises


def test_a_batch_loads_the_denoiser_once(irradia, installed, monkeypatch):
    names = [irradia.write(f"{i}.yaml", json.dumps(PRODUCT)) for i in range(3)]
    monkeypatch.setenv("OIDN_VERBOSE", "1")  # Each device then introduces itself.
    assert irradia.run(*names, "--size", 8, "--spp", 1).stdout.count("Open Image Denoise") == 1


def test_unbiased_overrules_denoise_and_says_so(irradia, absent):
    assert "is ignored" in irradia.run("a.yaml", "--denoise", "--unbiased", "--spp", 1).stderr


def test_asking_for_a_missing_denoiser_says_how_to_get_it(irradia, absent):
    assert "scripts/setup" in irradia.error("a.yaml", "--denoise", "--spp", 1 << 24)
    assert not (irradia.folder / "a-render.png").exists()


def test_without_it_the_default_goes_to_its_noise_target_and_says_so_once(irradia, absent):
    irradia.write("b.yaml", json.dumps(PRODUCT))
    small = ("--size", 16, "--strict", "--background", "1,1,1")
    result = irradia.run("a.yaml", "b.yaml", *small, "-o", "{stem}.pfm")
    assert result.stderr.count("scripts/setup") == 1
    by_hand = irradia.render_file("a.yaml", *small, "--noise", 0.015, "--spp", 512)
    assert np.array_equal(read_pfm(irradia.folder / "a.pfm"), by_hand)
