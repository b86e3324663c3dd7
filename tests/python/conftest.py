"""The package runs from the source, on the library beside the program that IRRADIA names."""

import os
from pathlib import Path

import pytest
from gltf_builder import Gltf
from harness import ROOT, Irradia

LIBRARY = Path(os.environ["IRRADIA_LIBRARY"])
os.environ["PYTHONPATH"] = str(ROOT / "python")

# A library built with AddressSanitizer only loads where that came first in the process.
NEEDS_PRELOAD = b"__asan_init" in LIBRARY.read_bytes() and "LD_PRELOAD" not in os.environ
collect_ignore_glob = ["test_python_*.py" if NEEDS_PRELOAD else "test_preloaded.py"]


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def _plain_children(monkeypatch):
    """A sanitizer's shadow memory would be past an importer's limit."""
    monkeypatch.delenv("LD_PRELOAD", raising=False)


@pytest.fixture
def command(tmp_path):
    return Irradia(tmp_path)


@pytest.fixture
def ball():
    """A grey sphere of radius 1 under an even sky, seen from 5 along z."""
    import irradia

    scene = irradia.Scene(threads=2)
    scene["environment"] = {"type": "constant"}
    scene["camera"] = {"from": [0, 0, 5], "at": [0, 0, 0]}
    scene["image"] = {"size": [33, 25]}
    scene["render"] = {"spp": 4, "denoise": False}
    scene["materials.grey"] = {"type": "diffuse", "color": 0.5}
    scene.add("objects", type="sphere", name="ball", material="grey")
    return scene


@pytest.fixture
def chair(tmp_path):
    """A glTF file with two squares, of which one rises by 6 in a second."""
    gltf = Gltf()
    wood = gltf.add("materials", name="Wood", doubleSided=True)
    seat = gltf.place(gltf.square(material=wood))
    gltf.place(gltf.square(material=wood), translation=[3, 0, -1])
    gltf.animate(seat, "translation", [0, 1], [[0, 0, 0], [0, 6, 0]])
    return gltf.save(tmp_path / "chair.glb")


@pytest.fixture
def denoiser(ball):
    import irradia

    try:
        ball.render(size=1, spp=1, denoise=True)
    except irradia.Error as error:
        if "is not available" not in str(error):
            raise
        pytest.skip("Open Image Denoise is not installed; run scripts/setup")
