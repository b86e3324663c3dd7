"""--skip-existing keeps a picture only if it is whole, and of the scene and options in hand."""

import json
import os
import shutil
import subprocess

import pytest
from harness import PROGRAM, ROOT

FORMATS = ["png", "jpg", "exr", "webp", "qoi", "ppm", "pfm", "hdr"]
RUN = ("lamp.yaml", "--spp", 2)


@pytest.fixture(autouse=True)
def stored(irradia):
    shutil.copytree(ROOT / "tests/stored/0.1.0", irradia.folder, dirs_exist_ok=True)


def is_made(irradia, *arguments):
    stats = irradia.folder / "stats.json"
    stats.unlink(missing_ok=True)
    irradia.run(*arguments, "--skip-existing", "--stats", stats)
    return stats.exists() and json.loads(stats.read_text())["pictures"] > 0


@pytest.mark.parametrize("kind", FORMATS)
def test_a_picture_that_is_cut_short_is_made_again(irradia, kind):
    run = (*RUN, "--size", "40x70", "--passes", "alpha", "-o", f"{{pass}}.{kind}")
    assert is_made(irradia, *run)
    for name in "color", "alpha":
        path = irradia.folder / f"{name}.{kind}"
        whole = path.read_bytes()
        for size in len(whole) - 1, len(whole) // 2:
            assert not is_made(irradia, *run)
            os.truncate(path, size)
            assert is_made(irradia, *run)
            assert path.read_bytes() == whole


@pytest.mark.parametrize("kind", FORMATS)
def test_a_picture_of_another_scene_or_other_options_is_made_again(irradia, kind):
    run = (*RUN, "-o", f"a.{kind}")

    def is_made_once():
        return [is_made(irradia, *run), is_made(irradia, *run)] == [True, False]

    assert is_made_once()
    irradia.write("paint.ppm", "P3 1 1 255 9 9 9\n")
    assert is_made_once()
    (irradia.folder / "paint.ppm").unlink()
    assert is_made_once()
    irradia.write("lamp.yaml", (irradia.folder / "lamp.yaml").read_text().replace("0.8", "0.7"))
    assert is_made_once()
    for more in ("--fov", 50), ("--set", "objects.1.radius=0.1"), ("--background", "1,0,0"):
        run += more
        assert is_made_once()


def test_a_picture_is_made_again_for_the_denoiser_and_without_it(irradia, denoiser):
    run = (*RUN, "-o", "a.webp")
    for denoises, expected in (False, True), (True, True), (True, False), (False, True):
        irradia.denoises = denoises
        assert is_made(irradia, *run) == expected


def test_the_scenes_own_samples_and_passes_count(irradia):
    scene = (irradia.folder / "lamp.yaml").read_text()
    for more, expected in ("spp: 2", True), ("spp: 3", True), ("spp: 3, # Enough.\n", False):
        irradia.write("lamp.yaml", f"{scene}render: {{{more} }}")
        assert is_made(irradia, "lamp.yaml", "-o", "a.exr") == expected
    irradia.write("lamp.yaml", scene.replace("16]", "16], passes: uv") + "render: {spp: 3}")
    assert is_made(irradia, "lamp.yaml", "-o", "a.exr")


def test_pictures_of_a_plain_run_or_a_merge_are_kept_when_the_folder_moves(irradia):
    try:
        os.setxattr(irradia.folder / "lamp.yaml", "user.probe", b"")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    irradia.run(*RUN, "-o", "a.png", "-o", "a.webp")
    irradia.run(*RUN, "--part", "1/1", "--checkpoint", "a.state")
    irradia.run("merge", "a.state", "-o", "b.png", "-o", "b.pfm")
    (irradia.folder / "there").mkdir()
    for name in "lamp.yaml", "paint.ppm":
        (irradia.folder / name).rename(irradia.folder / "there" / name)
    outputs = [word for name in ("a.png", "a.webp", "b.png", "b.pfm") for word in ("-o", name)]
    assert not is_made(irradia, "there/lamp.yaml", *RUN[1:], *outputs)


def test_a_file_system_without_attributes_gets_a_hidden_file(irradia):
    (irradia.folder / "plain").mkdir()
    run = f"{PROGRAM} lamp.yaml --spp 1 --no-denoise --skip-existing -o plain/a.pfm"
    steps = f"{run}; {run} --stats kept.json; {run} --seed 1 --stats made.json"
    steps += "; cp plain/.a.pfm.irradia plain/.b.pfm.irradia"  # The next picture makes it stale.
    steps += f"; {PROGRAM} lamp.yaml --spp 1 --no-denoise -o plain/b.pfm; ls -A plain"
    unshare = ["unshare", "-m" if os.geteuid() == 0 else "-rm", "sh", "-ec"]
    mount = "mount -t ramfs none plain"
    keywords = {"cwd": irradia.folder, "capture_output": True, "text": True}
    if (
        not shutil.which("unshare")
        or subprocess.run([*unshare, mount], check=False, **keywords).returncode
    ):
        pytest.skip("cannot mount a file system")
    listing = subprocess.run([*unshare, f"{mount}; {steps}"], check=True, **keywords).stdout
    assert sorted(listing.split()) == [".a.pfm.irradia", "a.pfm", "b.pfm"]
    assert [path.name for path in irradia.folder.glob("*.json")] == ["made.json"]


def test_pictures_of_0_1_0_are_made_again_but_never_with_fewer_samples(irradia):
    run = ("lamp.yaml", "--turntable", 4, "-o", "view-##.png", "--skip-existing")
    old = (irradia.folder / "view-00.png").read_bytes()
    assert "has more samples" in irradia.error(*run, "--spp", 7)
    assert (irradia.folder / "view-00.png").read_bytes() == old
    assert irradia.run(*run, "--spp", 8).stderr.count("does not record its scene") == 1
    assert (irradia.folder / "view-00.png").read_bytes() != old
    assert not is_made(irradia, *run, "--spp", 8)
    assert is_made(irradia, *RUN, "-o", "merged.pfm")
