"""A checkpoint is of what the user gave, so it resumes on another processor, build or release."""

import shutil

import numpy as np
import pytest
from harness import ROOT, read_pfm
from states import counts, give_to_another_build, read_chunks

KEPT = ("lamp.yaml", "--checkpoint", "a.state")
NOTICE = "the bits may differ"


@pytest.fixture(autouse=True)
def stored(irradia):
    shutil.copytree(ROOT / "tests/stored/0.1.0", irradia.folder, dirs_exist_ok=True)


@pytest.fixture
def vector_isa(irradia):
    irradia.run("lamp.yaml", "--spp", 1, "--stats", "stats.json")
    if '"scalar"' in (irradia.folder / "stats.json").read_text():
        pytest.skip("this build has only one instruction set that runs here")


def edit(irradia, name, old, new):
    text = (irradia.folder / name).read_text()
    assert old in text
    irradia.write(name, text.replace(old, new))


def resume(irradia, *arguments, state="a.state"):
    """Checks that the samples are kept, and returns the lines that were printed."""
    path = irradia.folder / state
    before = read_chunks(path)
    lines = irradia.run(*arguments, "--spp", 1, "--strict").stderr.splitlines()
    after = read_chunks(path)
    assert counts(path).max() > 1
    assert (after["sums"], after["counts"]) == (before["sums"], before["counts"])
    return lines


def is_one_notice(lines):
    return len(lines) == 1 and NOTICE in lines[0]


def test_another_instruction_set_resumes_with_one_line(irradia, vector_isa):
    irradia.run(*KEPT, "--spp", 3)
    assert resume(irradia, *KEPT) == []
    assert is_one_notice(resume(irradia, *KEPT, "--isa", "scalar"))
    assert resume(irradia, *KEPT, "--isa", "scalar") == []


@pytest.mark.parametrize(
    ("chunk", "changes"),
    [
        ("identity", {}),
        ("identity", {"render.bounces": ("7", "default")}),  # Another default.
        ("identity", {"render.photons": None}),  # A parameter that it lacked.
        ("identity", {"render.roughen": ("0.2", "")}),  # A retired one, which the user gave.
        ("identity", {"render.forgotten": ("1", "default")}),
        ("identity", {"camera.fov": ("34", "file"), "camera.near": ("1", "file")}),  # Its reader.
        ("files", {"paint.ppm": None}),  # Its reader passed over a file,
        ("files", {"README.md": ("#1", "")}),  # or read one that is not needed.
    ],
)
def test_another_build_resumes_with_one_line(irradia, chunk, changes):
    irradia.run(*KEPT, "--spp", 3)
    give_to_another_build(irradia.folder / "a.state", chunk, changes)
    assert is_one_notice(resume(irradia, *KEPT))


@pytest.mark.parametrize("state", ["a.state", "fixed.state"])
def test_a_retired_setting_does_not_make_another_render(irradia, state):
    irradia.run(*KEPT, "--spp", 3)
    resume(irradia, "lamp.yaml", "--checkpoint", state, "--set", "render.roughen=0", state=state)


def test_another_build_still_refuses_another_render(irradia):
    irradia.run(*KEPT, "--spp", 3)
    give_to_another_build(irradia.folder / "a.state", changes={"render.bounces": ("7", "default")})
    assert "render.bounces (was 7, now 8)" in irradia.error(*KEPT, "--bounces", 8)
    (irradia.folder / "paint.ppm").rename(irradia.folder / "away.ppm")
    assert "paint.ppm (was there, now missing)" in irradia.error(*KEPT)
    (irradia.folder / "away.ppm").rename(irradia.folder / "paint.ppm")
    assert is_one_notice(resume(irradia, *KEPT, "--bounces", 7))


def test_a_texture_that_was_missing_is_noticed(irradia):
    (irradia.folder / "paint.ppm").rename(irradia.folder / "away.ppm")
    irradia.run(*KEPT, "--spp", 1)
    (irradia.folder / "away.ppm").rename(irradia.folder / "paint.ppm")
    assert "paint.ppm (was missing, now there)" in irradia.error(*KEPT)


def test_a_view_that_another_build_framed_otherwise_resumes(irradia):
    edit(irradia, "lamp.yaml", "from: [0, 1, 5], at: [0, 0.5, 0], ", "")
    run = ("lamp.yaml", "--checkpoint", "##.state", "-o", "##.pfm", "--turntable")
    irradia.run(*run, 2, "--spp", 3)
    path = irradia.folder / "01.state"
    texts = read_chunks(path)["identity"].decode().split("\0")
    source = texts[texts.index("camera.distance") + 2]
    give_to_another_build(path, changes={"camera.distance": ("5.01", source)})
    assert is_one_notice(resume(irradia, *run, 2, state="01.state"))
    for change in (3,), (2, "--orbit", "10,10"), (2, "--fov", 20):
        assert "camera." in irradia.error(*run, *change)


def test_the_folder_may_move_and_files_that_options_name_may_be_renamed(irradia):
    irradia.run(*KEPT, "--spp", 3, "--env", "merged.pfm")
    there = irradia.folder / "far/away"
    there.mkdir(parents=True)
    for old, new in ("lamp.yaml", "b.yaml"), ("paint.ppm", "paint.ppm"), ("merged.pfm", "sky.pfm"):
        (irradia.folder / old).rename(there / new)
    assert resume(irradia, there / "b.yaml", *KEPT[1:], "--env", "far/away/sky.pfm") == []
    assert "environment.path" in irradia.error(
        there / "b.yaml", *KEPT[1:], "--env", "merged-depth.pfm"
    )


def test_a_scene_file_may_change_its_comments_stopping_rules_and_display(irradia):
    irradia.run(*KEPT, "--spp", 3)
    more = "image:  # Brighter.\n  size: [32, 16]\n  exposure: 1\nrender: {spp: 9}"
    edit(irradia, "lamp.yaml", "image: {size: [32, 16]}", more)
    assert resume(irradia, *KEPT) == []
    edit(irradia, "lamp.yaml", "spp: 9", "seed: 9")
    assert "in render.seed (was 0, now 9);" in irradia.error(*KEPT)
    edit(irradia, "lamp.yaml", "radius: 0.4", "radius: 0.41")
    assert "in the scene file;" in irradia.error(*KEPT, "--seed", 0)


def test_options_count_by_their_effect_and_not_their_order(irradia):
    paint, glow = "objects.0.material.color=0.5", "objects.1.radius=0.3"
    irradia.run(*KEPT, "--spp", 3, "--set", paint, "--set", glow, "--fov", 30)
    again = ("--fov", 30, "--set", "objects.1.radius=2", "--set", glow, "--set", paint)
    assert resume(irradia, *KEPT, *again, "--seed", 0) == []
    swapped = ("--set", "objects.1.material.color=0.5", "--set", "objects.0.radius=0.3")
    assert "the geometry, the materials;" in irradia.error(*KEPT, *swapped, "--fov", 30)


def test_parts_of_other_builds_and_instruction_sets_merge(irradia, vector_isa):
    def part(number, *options):
        name = f"{number}.state"
        irradia.run(
            "lamp.yaml", "--spp", 2, "--part", f"{number}/2", "--checkpoint", name, *options
        )
        return name

    merge = ("merge", part(1), part(2, "--isa", "scalar"), "--no-denoise", "--strict")
    assert is_one_notice(irradia.run(*merge, "-o", "m.pfm").stderr.splitlines())
    give_to_another_build(irradia.folder / "1.state")
    assert is_one_notice(irradia.run(*merge, "-o", "m.pfm").stderr.splitlines())
    merged = read_pfm(irradia.folder / "m.pfm")
    assert np.array_equal(merged[:, :16], irradia.render_file("lamp.yaml", "--spp", 2)[:, :16])
    scalar = irradia.render_file("lamp.yaml", "--spp", 2, "--isa", "scalar")
    assert np.allclose(merged[:, 16:], scalar[:, 16:], rtol=0.05, atol=0.05)


EDITS = (
    *("--env", "merged.pfm", "--env-rotate", 9, "--fov", 30, "--seed", 2),
    *("--set", "objects.1=null", "--set", "objects.0.radius=null"),
    *("--set", "materials.red={type: diffuse, color: {path: paint.ppm}}"),
    *("--set", "objects.+={type: mesh, positions: [0,0,0, 1,0,0, 0,1,0], material: red}"),
)


def test_digests_are_worked_out_as_when_format_2_was_first_saved(irradia):
    shutil.copy(ROOT / "tests/stored/format-2.state", irradia.folder / "a.state")
    assert all(NOTICE in line for line in resume(irradia, *KEPT, *EDITS))


# Files that Irradia 0.1.0 saved.

OPTIONS = ("--filter", "box", "--seed", 7, "--bounces", 5, "--unbiased")


@pytest.mark.parametrize(
    ("name", "options"), [("adaptive.state", ()), ("fixed.state", ()), ("options.state", OPTIONS)]
)
def test_a_format_1_checkpoint_keeps_its_samples_and_is_migrated(irradia, name, options):
    run = ("lamp.yaml", "--checkpoint", name, *options)
    assert is_one_notice(resume(irradia, *run, state=name))
    assert resume(irradia, *run, state=name) == []
    edit(irradia, "lamp.yaml", "radius: 0.4", "radius: 0.41")
    assert "the scene file" in irradia.error(*run)


@pytest.mark.parametrize(
    ("name", "options"), [("adaptive.state", ()), ("fixed.state", ("--spp", 256))]
)
def test_a_format_1_checkpoint_is_finished(irradia, name, options):
    before = counts(irradia.folder / name)
    picture = irradia.render_file("lamp.yaml", "--checkpoint", name, *options)
    after = counts(irradia.folder / name)
    assert (after >= before).all()
    assert after.sum() > before.sum()
    assert picture.mean() == pytest.approx(read_pfm(irradia.folder / "merged.pfm").mean(), rel=0.03)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("--size", 31), "image.size (was 32x16, now 31x16)"),
        (("--seed", 1), "render.seed (was 0, now 1)"),
        (("--bounces", 3), "render.bounces (was 64, now 3)"),
        (("--filter", "tent"), "image.filter"),
        (("--background", "transparent"), "image.background"),
        (("--spectral",), "render.spectral"),
        (("--unbiased",), "render.clamp"),
        (("--set", "render.clamp=2"), "render.clamp"),
        (("--set", "render.light_sampling=bsdf"), "render.light_sampling"),
    ],
)
def test_a_format_1_checkpoint_of_other_settings_is_refused_and_kept(irradia, change, words):
    before = (irradia.folder / "fixed.state").read_bytes()
    assert words in irradia.error("lamp.yaml", "--checkpoint", "fixed.state", *change)
    assert (irradia.folder / "fixed.state").read_bytes() == before


def test_format_1_parts_merge_as_they_did(irradia):
    merge = ("merge", "part-1.state", "part-2.state", "--no-denoise", "-o", "{pass}.pfm")
    assert irradia.run(*merge).stderr == ""
    for ours, theirs in ("color.pfm", "merged.pfm"), ("depth.pfm", "merged-depth.pfm"):
        assert np.array_equal(read_pfm(irradia.folder / ours), read_pfm(irradia.folder / theirs))


def test_format_1_parts_are_denoised_and_merge_with_new_ones(irradia, denoiser):
    irradia.denoises = True
    expected = pytest.approx(read_pfm(irradia.folder / "merged.pfm").mean(), rel=0.03)
    assert irradia.run("merge", "part-1.state", "part-2.state", "-o", "m.pfm").stderr == ""
    assert read_pfm(irradia.folder / "m.pfm").mean() == expected
    irradia.run("lamp.yaml", "--passes", "depth", "--part", "2/2", "--checkpoint", "new.state")
    said = irradia.run("merge", "part-1.state", "new.state", "-o", "m.pfm").stderr
    assert is_one_notice(said.splitlines())
    assert read_pfm(irradia.folder / "m.pfm").mean() == expected


def test_a_series_of_format_1_goes_on(irradia):
    first = (irradia.folder / "view-00.png").read_bytes()
    run = ("--turntable", 4, "--spp", 8, "--checkpoint", "series.state", "-o", "view-##.png")
    assert is_one_notice(irradia.run("lamp.yaml", *run).stderr.splitlines())
    assert (irradia.folder / "view-00.png").read_bytes() == first
    assert len(list(irradia.folder.glob("view-*.png"))) == 4
