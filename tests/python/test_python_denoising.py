"""A denoiser that fails or is interrupted costs no picture."""

import ctypes
import json
import subprocess
import sys

import numpy as np
import pytest
from harness import TIMEOUT_SECONDS, build_mock_denoiser
from PIL import Image

import irradia
from irradia._library import ERROR, FORMATS, Address, ir


@pytest.fixture(autouse=True)
def _mock(tmp_path, monkeypatch):
    monkeypatch.setenv("IRRADIA_DENOISER", build_mock_denoiser(tmp_path))


@pytest.fixture
def failing(tmp_path, monkeypatch):
    """A scene with a context of its own, which has loaded no other denoiser."""
    monkeypatch.setenv("MOCK_FAILS_AT", "1")
    scene = irradia.Scene(confine=tmp_path)
    scene["environment"] = {"type": "constant"}
    scene["image.size"] = 16
    scene.add("objects", type="sphere")
    return scene


def test_a_failure_gives_the_noisy_frame_which_is_saved_with_an_error(failing):
    with pytest.warns(irradia.SceneWarning, match="denoising failed"):
        frame = failing.render(passes=["noisy"])
    assert np.array_equal(frame.color, frame.noisy)
    assert not frame.info["denoised"]
    with pytest.raises(irradia.Error, match=r"a\.png: denoising failed .* saved with its noise"):
        frame.save("a.png")
    with Image.open("a.png") as picture:
        assert np.array_equal(np.array(picture), frame.to_uint8("noisy")[..., : len(picture.mode)])
        assert not json.loads(picture.info["irradia"])["denoised"]
    assert frame._repr_png_().startswith(b"\x89PNG")


def test_in_c_a_failed_read_gives_the_noisy_pixels_and_an_error(failing):
    with pytest.warns(irradia.SceneWarning):
        noisy = failing.render(passes=["noisy"]).noisy
    pixels = np.zeros_like(noisy)
    read = ctypes.CFUNCTYPE(
        ctypes.c_int, *[ctypes.c_void_p] * 2, ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t
    )(("ir_render_read", ir))
    render = failing._snapshot_with({"image": {}, "render": {}, "stage": {}})
    assert read(render, b"color", FORMATS["float32"], Address(pixels), pixels.nbytes) == ERROR
    assert b"denoising failed" in ir.ir_error(failing._context.handle)
    assert np.array_equal(pixels, noisy)


def test_ctrl_c_stops_the_denoiser_and_the_same_call_goes_on(monkeypatch):
    monkeypatch.setenv("MOCK_INTERRUPTS_AT", "1")
    program = """if True:
        import irradia, signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        scene = irradia.Scene()
        scene["environment"], scene["image.size"] = {"type": "constant"}, 16
        scene.add("objects", type="sphere")
        try:
            scene.render()
        except KeyboardInterrupt:
            print(scene.render().info["denoised"])
    """
    output = subprocess.check_output([sys.executable, "-c", program], timeout=TIMEOUT_SECONDS)
    assert output.strip() == b"True"
