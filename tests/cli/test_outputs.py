"""The files that a render writes, and those that it must leave alone."""

import json

import numpy as np
import pytest
from PIL import Image

SCENE = """
image: {size: [24, 16]}
render: {spp: 2}
environment: {type: gradient}
objects: [{type: torus}]
"""
ENDLESS = ("--size", 512, "--spp", 1 << 24)


@pytest.fixture(autouse=True)
def _scenes(irradia):
    irradia.write("a.yaml", SCENE)
    irradia.write("more/b.v2.yaml", SCENE.replace("24", "30"))


def written(irradia):
    files = (path.relative_to(irradia.folder) for path in irradia.folder.rglob("*.*"))
    return sorted(str(path) for path in files if path.suffix != ".yaml")


def pixels(irradia, name):
    return np.array(Image.open(irradia.folder / name).convert("RGB")).astype(int)


def test_the_picture_is_named_after_the_scene_in_the_current_folder(irradia):
    result = irradia.run("more/b.v2.yaml")
    assert written(irradia) == ["b.v2-render.png"]
    assert (result.stdout, result.stderr) == ("", "")


def test_one_render_goes_to_every_format(irradia):
    formats = {"png": "PNG", "JPG": "JPEG", "webp": "WEBP", "qoi": "QOI", "ppm": "PPM"}
    names = [f"out.{extension}" for extension in [*formats, "exr", "pfm", "hdr"]]
    irradia.run("a.yaml", *(word for name in names for word in ("-o", name)))
    assert written(irradia) == sorted(names)
    for extension, name in formats.items():
        assert Image.open(irradia.folder / f"out.{extension}").format == name
        assert abs(pixels(irradia, f"out.{extension}") - pixels(irradia, "out.png")).mean() < 4
    for name in ("out.exr", "out.hdr"):
        assert json.loads(irradia.run("compare", name, "out.pfm", "--json").stdout)["mse"] < 1e-4


@pytest.mark.parametrize("extension", ["jpg", "webp"])
def test_quality_trades_size_for_error(irradia, extension):
    irradia.run("a.yaml", "-o", "exact.png", "-o", f"low.{extension}", "--quality", 5)
    irradia.run("a.yaml", "-o", f"high.{extension}", "--quality", 98)
    low, high = (irradia.folder / f"{name}.{extension}" for name in ("low", "high"))
    errors = [abs(pixels(irradia, p) - pixels(irradia, "exact.png")).mean() for p in (low, high)]
    assert low.stat().st_size < high.stat().st_size
    assert errors[0] > errors[1]


def test_ascii_writes_the_same_pixels_as_text(irradia):
    irradia.run("a.yaml", "-o", "text.ppm", "--ascii")
    irradia.run("a.yaml", "-o", "binary.ppm")
    assert (irradia.folder / "text.ppm").read_text().startswith("P3")
    assert np.array_equal(pixels(irradia, "text.ppm"), pixels(irradia, "binary.ppm"))


def test_a_batch_gives_each_scene_the_picture_it_gets_alone(irradia):
    irradia.run("a.yaml", "more/b.v2.yaml", "-o", "{stem}+{stem}.png", "--stats", "{stem}.json")
    assert written(irradia) == ["a+a.png", "a.json", "b.v2+b.v2.png", "b.v2.json"]
    irradia.run("more/b.v2.yaml", "-o", "alone.png")
    assert np.array_equal(pixels(irradia, "b.v2+b.v2.png"), pixels(irradia, "alone.png"))


def test_a_batch_goes_on_past_a_bad_scene(irradia):
    message = irradia.error("a.yaml", "gone.yaml", "more/b.v2.yaml")
    assert "gone.yaml" in message
    assert "1 of 3 scenes failed" in message
    assert written(irradia) == ["a-render.png", "b.v2-render.png"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["a.yaml", "more/b.v2.yaml", "-o", "same.png"],
        ["a.yaml", "more/b.v2.yaml", "--stats", "same.json"],
        ["a.yaml", "more/a.obj"],
        ["a.yaml", "-o", "same.png", "-o", "more/../same.png"],
    ],
)
def test_no_file_is_written_twice(irradia, arguments):
    assert "would" in irradia.error(*arguments, status=2)
    assert written(irradia) == []


def test_path_tells_apart_scenes_of_one_name_and_stays_in_its_folder(irradia):
    scene = (irradia.folder / "a.yaml").read_text()
    for folder in "x", "y/{pass}":
        irradia.write(f"{folder}/m.yaml", scene)
    scenes = ("./x//m.yaml", "y/{pass}/m.yaml", "x/../a.yaml", irradia.folder / "a.yaml")
    irradia.run(*scenes, "-o", "out/{path}.png")
    out = irradia.folder / "out"
    expected = {"x/m.png", "y/_pass}/m.png", "x/a.png", f"{irradia.folder}/a.png"[1:]}
    assert {str(path.relative_to(out)) for path in out.rglob("*.png")} == expected


def test_skip_existing_writes_only_what_is_missing(irradia):
    irradia.run("a.yaml", "-o", "a.png")
    old = (irradia.folder / "a.png").stat().st_mtime_ns
    irradia.run("a.yaml", "--skip-existing", "-o", "{stem}.png", "-o", "{stem}.ppm")
    assert (irradia.folder / "a.png").stat().st_mtime_ns == old
    assert pixels(irradia, "a.ppm").shape == (16, 24, 3)


@pytest.mark.parametrize(
    ("option", "path"),
    [
        ("-o", "out.tiff"),
        ("-o", "nowhere/out.png"),
        ("-o", "folder.png"),
        ("--stats", "nowhere/stats.json"),
        ("--stats", "folder.png"),
    ],
)
def test_a_bad_path_is_refused_before_the_render(irradia, option, path):
    (irradia.folder / "folder.png").mkdir()
    assert irradia.error("a.yaml", *ENDLESS, option, path).startswith(f"irradia: {path}: ")


@pytest.mark.parametrize(("option", "path"), [("-o", "./sky.png"), ("--stats", "more/b.v2.yaml")])
def test_an_input_is_never_overwritten(irradia, option, path):
    Image.new("RGB", (4, 2), "white").save(irradia.folder / "sky.png")
    before = (irradia.folder / path).read_bytes()
    assert path in irradia.error("a.yaml", "--env", "sky.png", option, path)
    assert (irradia.folder / path).read_bytes() == before


def test_stats_hold_the_promised_figures(irradia):
    irradia.run("a.yaml", "--stats", "stats.txt")
    irradia.run("a.yaml", "--stats", "stats.txt", "--spp", 3)
    stats = json.loads((irradia.folder / "stats.txt").read_text())
    assert all(0 <= stats[f"{step}_seconds"] < 100 for step in ("load", "build", "render"))
    assert stats["rays"] > stats["samples"] == 24 * 16 * 3
    assert stats["bad_samples"] == 0
    assert stats["peak_bytes"] > 1e6
    assert {"denoise_seconds", "isa", "threads", "camera"} <= stats.keys()


def test_stats_replace_the_old_file_in_one_step(irradia):
    with irradia.write("stats.json", "old").open() as reader:
        irradia.run("a.yaml", "--stats", "stats.json")
        assert reader.read() == "old"
    assert written(irradia) == ["a-render.png", "stats.json"]
    assert json.loads((irradia.folder / "stats.json").read_text())["samples"] > 0


def test_stats_are_written_through_a_link(irradia):
    target = irradia.write("target.json", "old")
    (irradia.folder / "link.json").symlink_to(target)
    irradia.run("a.yaml", "--stats", "link.json")
    assert json.loads(target.read_text())["samples"] > 0


@pytest.mark.parametrize("order", [1, -1])
def test_a_batch_keeps_a_texture_that_another_of_its_scenes_reads(irradia, order):
    Image.new("RGB", (2, 2), "red").save(irradia.folder / "a.png")
    before = (irradia.folder / "a.png").read_bytes()
    irradia.write("b.yaml", "objects: [{type: sphere, material: {color: {path: a.png}}}]")
    scenes = ["a.yaml", "b.yaml"][::order]
    assert "a.png: b.yaml reads this file" in irradia.error(*scenes, "-o", "{stem}.png")
    assert (irradia.folder / "a.png").read_bytes() == before
    for _ in range(2):
        irradia.run(*scenes, "--size", 4, "--spp", 1, "-o", "{stem}.ppm")


@pytest.mark.parametrize("mode", [0o600, 0o666, 0o444])
def test_a_replaced_file_keeps_its_mode(irradia, mode):
    names = {"-o": "a.png", "--stats": "s.json", "--save-cameras": "c.json", "--checkpoint": "a.ck"}
    options = [word for pair in names.items() for word in pair]
    irradia.run("a.yaml", *options)
    paths = [irradia.folder / name for name in names.values()]
    for path in paths:
        path.chmod(mode)
    times = [path.stat().st_mtime_ns for path in paths]
    irradia.run("a.yaml", *options, "--spp", 3)
    for path, time in zip(paths, times, strict=True):
        assert path.stat().st_mtime_ns > time
        assert path.stat().st_mode & 0o777 == mode


def test_stats_do_not_reach_the_checkpoint_through_a_link(irradia):
    irradia.run("a.yaml", "--checkpoint", "a.state")
    (irradia.folder / "link.json").symlink_to("a.state")
    options = ("--checkpoint", "a.state", "--stats", "link.json")
    assert "would be written twice" in irradia.error("a.yaml", *options, status=2)
