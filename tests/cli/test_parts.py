"""A render that is split with --part and joined with merge."""

import json
import random
import signal
import subprocess
import time

import pytest
from harness import PROGRAM, TIMEOUT_SECONDS
from still_life import EVERY_PASS, write_still_life

LOOKS = ("--passes", EVERY_PASS, "--exposure", "auto", "--background", "transparent")


@pytest.fixture(autouse=True)
def scene(irradia):
    write_still_life(irradia)


def split(irradia, count, *options, name="p"):
    files = [f"{name}{k}.state" for k in range(1, count + 1)]
    for k, file in enumerate(files, 1):
        irradia.run("a.yaml", *options, "--part", f"{k}/{count}", "--checkpoint", file)
    return files


def outputs(name):
    return ("-o", f"{name}.exr", "-o", f"{name}.png")


def are_the_same(irradia):
    """Whole files, so the metadata too."""
    return all(
        (irradia.folder / f"one.{kind}").read_bytes()
        == (irradia.folder / f"merged.{kind}").read_bytes()
        for kind in ("exr", "png")
    )


@pytest.mark.parametrize(
    ("count", "options"),
    [
        (1, ("--spp", 3)),
        (2, ("--noise", 0.03, *LOOKS)),
        (2, ("--spp", 3, "--spectral")),
        (5, ("--spp", 5, "--unbiased", "--tonemap", "agx", "--background", "0.1,0.2,0.3")),
        (3, ("--spp", 2, "--size", "17x1", *LOOKS)),  # More parts than tiles.
    ],
)
def test_merged_parts_are_one_render_and_need_no_scene(irradia, count, options):
    irradia.run("a.yaml", *options, *outputs("one"))
    files = split(irradia, count, *options)
    assert not list(irradia.folder.glob("*-render.png"))
    (irradia.folder / "a.yaml").unlink()
    random.Random(1).shuffle(files)
    irradia.run("merge", *files, *outputs("merged"))
    assert are_the_same(irradia)


def test_merged_parts_are_denoised_as_one_render(irradia, denoiser, monkeypatch):
    irradia.denoises = True
    irradia.run("a.yaml", *LOOKS, *outputs("one"))
    files = split(irradia, 3, *LOOKS)
    irradia.run("merge", *files, *outputs("merged"))
    assert are_the_same(irradia)
    assert b'"denoised": true' in (irradia.folder / "merged.png").read_bytes()
    monkeypatch.setenv("IRRADIA_DENOISER", "/nowhere")
    assert "keeps its noise" in irradia.run("merge", *files, *outputs("merged")).stderr


@pytest.mark.parametrize("denoising", ["--denoise", "--no-denoise"])
def test_a_merge_may_change_the_display_and_the_denoising(irradia, denoising, request):
    if denoising == "--denoise":
        request.getfixturevalue("denoiser")
    files = split(irradia, 2, "--spp", 4, "--passes", "depth,uv", "--background", "transparent")
    changes = ("--exposure", "auto", "--tonemap", "aces", "--background", "1,0,0", denoising)
    changes += ("--passes", "uv,samples", "--set", "image.dither=false")
    irradia.run("a.yaml", "--spp", 4, *changes, *outputs("one"))
    irradia.run("merge", *files, *changes, *outputs("merged"))
    assert are_the_same(irradia)


def test_the_parts_share_the_work_and_do_none_twice(irradia):
    def work(*options):
        irradia.run("a.yaml", "--spp", 4, "--stats", "s.json", *options)
        stats = json.loads((irradia.folder / "s.json").read_text())
        return stats["samples"], stats["rays"]

    parts = [work("--part", f"{k}/2", "--checkpoint", f"{k}.state") for k in (1, 2)]
    assert tuple(map(sum, zip(*parts, strict=True))) == work()
    assert min(parts)[0] > 0.4 * work()[0]


def test_a_part_that_was_cut_short_is_named_and_can_be_finished(irradia):
    files = split(irradia, 2, "--time", 0.01)
    command = [PROGRAM, "a.yaml", "--no-denoise", "--part", "2/2", "--checkpoint", "cut.state"]
    with subprocess.Popen([*command, "--spp", str(1 << 24)], cwd=irradia.folder) as process:
        while process.poll() is None and not (irradia.folder / "cut.state").exists():
            time.sleep(0.002)
        process.send_signal(signal.SIGTERM)
        assert process.wait(TIMEOUT_SECONDS) == 130
    message = irradia.error("merge", "cut.state", files[0], "-o", "m.png")
    assert "cut.state: this is a checkpoint, but not a finished part" in message
    irradia.run(*command[1:], "--time", 0.01)
    irradia.run("merge", "cut.state", files[0], "-o", "m.png")


def test_missing_and_doubled_parts_are_named(irradia):
    p = split(irradia, 6, "--spp", 1)
    irradia.write("copy.state", (irradia.folder / p[2]).read_bytes())
    for files, words in [
        (p[1:], "part 1 of 6 is missing"),
        ([p[2], p[0]], "parts 2,4-6 of 6 are missing"),
        ([*p, "copy.state"], "p3.state: part 3/6 is given twice, here and as copy.state"),
        ([*p[:5], p[0]], "p1.state: part 1/6 is given twice"),
        ([*p, "a.yaml"], "a.yaml: this is not a checkpoint"),
    ]:
        assert words in irradia.error("merge", *files, "-o", "m.png")
    assert not (irradia.folder / "m.png").exists()


@pytest.mark.parametrize(
    ("part", "change", "words"),
    [
        ("2/2", ("--seed", 1), "render.seed (was 0, now 1)"),
        ("2/2", ("--set", "objects.0.radius=0.9"), "the geometry"),
        ("2/2", ("--size", 64), "image.size"),
        ("2/2", ("--spp", 2), "the stopping rules"),
        ("2/3", (), "part 2/3, but p1.state is one of 2"),
    ],
)
def test_a_foreign_part_is_named(irradia, part, change, words):
    irradia.run("a.yaml", "--spp", 1, "--part", "1/2", "--checkpoint", "p1.state")
    irradia.run("a.yaml", "--spp", 1, *change, "--part", part, "--checkpoint", "odd.state")
    message = irradia.error("merge", "p1.state", "odd.state", "-o", "m.png")
    assert message.startswith("irradia: odd.state: ")
    assert words in message


def test_a_merge_refuses_what_the_parts_cannot_give(irradia):
    merge = ("merge", *split(irradia, 2, "--spp", 1), "-o", "m.exr")
    assert "p1.state: this part has no depth pass" in irradia.error(*merge, "--passes", "depth")
    assert "from env" in irradia.error(*merge, "--background", "transparent")
    assert "render.seed cannot change" in irradia.error(*merge, "--set", "render.seed=1")
    assert "image.size cannot change" in irradia.error(*merge, "--set", "image.size=9,9")
    assert "only change" in irradia.error(*merge, "--set", "camera.fov=9", status=2)
    assert "not an option" in irradia.error(*merge, "--spp", 9, status=2)
    assert "-o FILE" in irradia.error(*merge[:-2], status=2)


def test_a_part_keeps_to_its_own_file(irradia):
    (file, _) = split(irradia, 2, "--spp", 1)
    before = (irradia.folder / file).read_bytes()
    for other in ("--part", "2/2"), ():
        assert "holds part 1/2" in irradia.error("a.yaml", *other, "--checkpoint", file)
    assert (irradia.folder / file).read_bytes() == before


@pytest.mark.parametrize("part", ["0/2", "3/2", "1", "1/2/3", "+1/2", "1/ 2", "1/99999999999"])
def test_a_bad_part_is_wrong_usage(irradia, part):
    assert "K/N" in irradia.error("a.yaml", "--checkpoint", "p", "--part", part, status=2)


def test_a_part_needs_a_file_and_one_picture(irradia):
    assert "--checkpoint" in irradia.error("a.yaml", "--part", "1/2", status=2)
    series = ("--part", "1/2", "--checkpoint", "p", "--turntable", 2)
    assert "series" in irradia.error("a.yaml", *series, status=2)
