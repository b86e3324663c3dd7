"""Fixtures for tests of the command line. IRRADIA names the program, if not build/irradia."""

import os
import subprocess

import blender_process
import pytest
from devices import StandIn
from gltf_viewer import Viewer
from harness import PROGRAM, ROOT, Irradia, build_mock_denoiser

# A sanitizer's own exit status is 1, which tests of bad input would take for a clean refusal.
for variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
    os.environ[variable] = "exitcode=99:" + os.environ.get(variable, "")


@pytest.fixture
def irradia(tmp_path):
    """The program, started in the test's own folder."""
    return Irradia(tmp_path)


@pytest.fixture(params=["rgb", "spectral"])
def both_modes(request, irradia):
    """Runs the test again with every picture rendered spectrally."""
    irradia.is_spectral = request.param == "spectral"


@pytest.fixture
def viewer(irradia):
    """The same, with shorthands for glTF models."""
    return Viewer(irradia)


@pytest.fixture(scope="session")
def denoiser(tmp_path_factory):
    """Skips the test where the denoiser is not installed."""
    scene = ROOT / "examples/cornell-box.yaml"
    command = [PROGRAM, scene, "--denoise", "--size", "1", "--spp", "1"]
    folder = tmp_path_factory.mktemp("denoiser")
    if (
        b"is not available"
        in subprocess.run(command, cwd=folder, capture_output=True, check=False).stderr
    ):
        pytest.skip("Open Image Denoise is not installed; run scripts/setup")


@pytest.fixture(scope="session")
def blender_session(tmp_path_factory):
    process = blender_process.Blender(tmp_path_factory.mktemp("blender"))
    yield process
    process.close()


@pytest.fixture
def blender(blender_session, monkeypatch):
    """A process with bpy. The program then reads .blend files too."""
    monkeypatch.setenv("IRRADIA_PYTHON", blender_process.PYTHON, prepend=":")
    return blender_session


@pytest.fixture(scope="session")
def addon(blender_session):
    """The same process, with the extension installed."""
    blender_session.install_addon()
    return blender_session


@pytest.fixture
def driver(monkeypatch, tmp_path):
    """A stand-in for NVIDIA's, which runs the real PTX."""
    return StandIn(monkeypatch, tmp_path)


@pytest.fixture(scope="session")
def mock_denoiser(tmp_path_factory):
    return build_mock_denoiser(tmp_path_factory.mktemp("mock"))


@pytest.fixture
def with_guides(irradia, mock_denoiser, monkeypatch):
    """Parts then hold the denoiser's guides, whether or not the real one is installed."""
    monkeypatch.setenv("IRRADIA_DENOISER", mock_denoiser)
    irradia.denoises = True
