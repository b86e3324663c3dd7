"""The manual's examples, and examples/dataset.py."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, TIMEOUT_SECONDS
from PIL import Image

import irradia


def run(*arguments):
    return subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, timeout=TIMEOUT_SECONDS
    )


@pytest.mark.filterwarnings("error")
def test_the_manuals_examples_run(chair, monkeypatch):
    render, quick = irradia.Scene.render, {"spp": 1, "denoise": False, "bounces": 1}
    monkeypatch.setattr(irradia.Scene, "render", lambda scene, **k: render(scene, **k | quick))
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S):
        if "__main__" in code:
            Path("example.py").write_text(code)
            result = run("example.py")
            assert result.returncode == 0, result.stderr
        else:
            exec(code, names)
    for picture in ("chair.png", "sail.png", "view-0.png", "frame-0002.png", "chair.jpg"):
        assert np.ptp(Image.open(picture).convert("L")) > 30, picture
    assert len(names["cloud"]) > 0
    assert names["picture"].shape == (48, 64, 4)


def test_the_datasets_depths_masks_and_labels_agree(chair):
    small = ("--count", "3", "--size", "48", "--spp", "1")
    result = run(ROOT / "examples/dataset.py", "set", chair, chair, *small)
    assert result.returncode == 0, result.stderr
    poses = set()
    for path in sorted(Path("set").glob("*.json")):
        labels, arrays = json.loads(path.read_text()), np.load(path.with_suffix(".npz"))
        camera = labels["camera"]
        for model in labels["objects"]:
            y, x = np.nonzero(arrays["object"] == model["id"])
            seen = np.linalg.inv(camera["K"]) @ [x, y, np.ones_like(x)] * arrays["depth"][y, x]
            points = np.linalg.inv(camera["world_to_camera"]) @ [*seen, np.ones_like(x)]
            low, high = np.array(model["bounds"])
            assert low[1] == pytest.approx(0, abs=1e-9)
            assert np.allclose(points[:3].T, np.clip(points[:3].T, low, high), atol=1e-3)
            own = np.linalg.inv(model["pose"]) @ points  # The chair's squares are at z = 0 and -1.
            assert np.allclose(own[2], np.where(own[0] < 1.5, 0, -1), atol=1e-3)
            if len(x) > 0:
                poses.add(str(model["pose"]))
    assert len(poses) >= 4


def test_the_dataset_names_a_model_that_cannot_be_read():
    result = run(ROOT / "examples/dataset.py", "set", "gone.glb")
    assert result.returncode == 1
    assert "gone.glb" in result.stderr
    assert "Traceback" not in result.stderr
