"""When a render ends: a count, a noise target, or a time."""

import json

import numpy as np
import pytest
from harness import read_pfm
from scenes import SKY, matte, sphere

BALL = {
    "environment": SKY,
    "camera": {"margin": 0.2},
    "stage": {"ground": "shadow"},
    "image": {"size": [45, 38], "background": [1, 1, 1]},
    "objects": [sphere([0, 0, 0], 1, matte(0.7))],
}


def render(irradia, *options, **changes):
    """The picture, and each pixel's count of samples."""
    irradia.write("a.yaml", json.dumps({**BALL, **changes}))
    result = irradia.run("a.yaml", *options, "--passes", "samples", "-o", "{pass}.pfm")
    assert (result.stderr != "") == ("--unbiased" in options and "--noise" in options)
    return read_pfm(irradia.folder / "color.pfm"), read_pfm(irradia.folder / "samples.pfm")[..., 0]


def test_samples_go_where_the_noise_is(irradia):
    _, counts = render(irradia, "--noise", 0.01, "--stats", "a.json")
    assert np.all(counts[:4] == 8)
    assert counts.max() > 100
    assert counts.sum() == json.loads((irradia.folder / "a.json").read_text())["samples"]


@pytest.mark.parametrize("target", [0.02, 0.01])
def test_the_noise_that_is_left_is_about_the_target(irradia, target):
    # Black on white shows alpha alone, whose noise is measured as it is. Quiet blocks go on with
    # their tile, so the mean is under the target.
    black = {"objects": [sphere([0, 0, 0], 1, matte(0))]}
    (a, counts), (b, _) = (render(irradia, "--noise", target, "--seed", s, **black) for s in (1, 2))
    noise = np.sqrt(np.mean((a - b)[counts > 16] ** 2) / 2)
    assert 0.5 * target < noise < 1.3 * target


def test_a_black_surface_is_not_taken_for_clean_at_once(irradia):
    _, counts = render(irradia, "--noise", 0.1, "--env", "none")
    assert (counts[0, 0], counts[19, 22]) == (8, 16)


def test_stopping_early_does_not_darken_the_picture(irradia):
    adaptive, _ = render(irradia, "--noise", 0.03)
    fixed, _ = render(irradia, "--spp", 128, "--seed", 1)
    assert adaptive.mean() == pytest.approx(fixed.mean(), rel=0.003)


def test_the_units_of_light_do_not_change_where_samples_go(irradia):
    dim, bright = (
        render(irradia, "--noise", 0.02, environment={**SKY, "color": color})[1]
        for color in (1 / 1024, 1024)
    )
    assert np.mean(dim == bright) > 0.95


def test_threads_and_batches_do_not_change_where_a_pixel_stops(irradia):
    one = render(irradia, "--noise", 0.02, "--threads", 1)
    many = render(irradia, "--noise", 0.02, "--threads", 3, "--batch", 100)
    assert all(map(np.array_equal, one, many))


def test_spp_caps_a_noise_target_and_alone_is_exact(irradia):
    _, capped = render(irradia, "--noise", 0.001, "--spp", 37)
    assert (capped.min(), capped.max()) == (8, 37)
    _, exact = render(irradia, "--spp", 37, render={"noise": 0.1, "time": 1e-9})
    assert np.all(exact == 37)


def test_the_default_is_the_scenes_count_or_else_a_noise_target(irradia):
    assert np.all(render(irradia, render={"spp": 20})[1] == 20)
    counts = render(irradia)[1]
    assert counts.min() < counts.max() <= 512


@pytest.mark.parametrize("options", [[], ["--noise", 0.1]])
def test_unbiased_renders_are_not_adaptive(irradia, options):
    assert np.all(render(irradia, "--unbiased", *options)[1] == 64)


def test_a_time_limit_ends_the_render_but_never_leaves_a_pixel_empty(irradia):
    assert np.all(render(irradia, "--time", 1e-9)[1] == 1)
    _, counts = render(irradia, "--time", 0.1, "--stats", "a.json")
    assert json.loads((irradia.folder / "a.json").read_text())["render_seconds"] >= 0.1
    assert 1 <= counts.min() <= counts.max() < 1 << 24
    assert np.all(render(irradia, "--time", 1e6, "--spp", 5)[1] == 5)
