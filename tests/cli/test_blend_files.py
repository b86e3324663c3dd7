""".blend files, through the command line. Each start of bpy takes seconds, so these are few, and
test_blender_addon.py tries the conversion that both share."""

import json

import numpy as np
import pytest
from harness import read_pfm

pytestmark = pytest.mark.slow


def block_error(picture, expected):
    """The mean error of blocks of 4x4 pixels, over the mean."""
    height, width, _ = picture.shape
    gap = (picture[..., :3] - expected[..., :3]).reshape(height // 4, 4, width // 4, 4, 3)
    return abs(gap.mean((1, 3))).mean() / expected[..., :3].mean()


def test_a_file_gives_the_picture_of_cycles_and_runs_no_script(irradia, blender, tmp_path):
    expected = blender.call("files.lit_scene", str(tmp_path / "Küche 1.BLEND"))
    (saved,) = tmp_path.glob("Küche*")
    warnings = irradia.run(saved, "--spp", 16, "-o", "picture.pfm").stderr
    assert block_error(read_pfm(tmp_path / "picture.pfm"), expected) < 0.03
    assert "scripts, and drivers that need Python, are not run" in warnings
    assert not (tmp_path / "ran").exists()


def test_gltf_models_saved_by_blender_look_as_before(irradia, blender, test_data, tmp_path):
    """They stand in a row, each scaled to its own tile."""
    names = "Duck", "TextureTransformTest", "CesiumMilkTruck", "VertexColorTest", "WaterBottle"
    row = []
    for i, name in enumerate(names):
        path = min((test_data / "assets/gltf" / name).rglob("*.gl*"))
        low, high = map(np.array, irradia.info(path)["bounds"].values())
        scale = 0.9 / (high - low).max()
        row.append((str(path), float(scale), ([i - 2, 0, 0] - scale * (low + high) / 2).tolist()))
    blender.call("files.from_gltf", row, str(tmp_path / "row.blend"))
    camera = {"type": "orthographic", "from": [0, 1, 5], "at": [0, 0, 0], "size": 1}

    def tiles(*objects):
        scene = {"environment": "studio", "camera": camera, "objects": objects}
        return np.hsplit(irradia.render(json.dumps(scene), "--size", "160x32", "--spp", 16), 5)

    saved = tiles({"type": "file", "path": "row.blend"})
    originals = tiles(
        *(
            {"type": "file", "path": path, "transform": {"scale": scale, "translate": offset}}
            for path, scale, offset in row
        )
    )
    for name, tile, original in zip(names, saved, originals, strict=True):
        assert block_error(tile, original) < 0.02, name


def test_frames_follow_the_chosen_scenes_timeline(irradia, blender, tmp_path):
    blender.call("files.animated", str(tmp_path / "move.blend"))
    options = "--set", "import.scene=Move", "--filter", "none", "--spp", 1
    irradia.run("move.blend", "--frames", "2:3", *options, "-o", "##.pfm")
    for frame in (2, 3):
        is_lit = read_pfm(tmp_path / f"0{frame}.pfm")[1, :, 0] > 0.5
        assert np.array_equal(is_lit, np.arange(12) // 4 == frame - 1)


def test_images_and_libraries_stay_inside_the_boundary(irradia, blender, tmp_path):
    blender.call("files.with_links", str(tmp_path))
    result = irradia.run("info", "shop/mixed.blend", "--json")
    assert '"Linked"' in result.stdout
    assert "near.png" in result.stdout
    (warning,) = json.loads(result.stdout)["warnings"]
    assert "far.png" in warning
    assert "--confine" in warning
    message = irradia.error("shop/outside.blend")
    assert "far-library.blend" in message
    assert "--confine" in message


def test_a_file_that_is_cut_short_is_refused(irradia, blender, tmp_path):
    blender.call("files.animated", str(path := tmp_path / "cut.blend"))
    path.write_bytes(path.read_bytes()[:3000])
    assert "cut.blend: Blender" in irradia.error("cut.blend")
