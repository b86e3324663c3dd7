"""`irradia view` in a real window, on a display of the tests' own."""

import json
import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from harness import PROGRAM, TIMEOUT_SECONDS
from PIL import Image, ImageGrab
from scenes import SKY, matte, sphere
from test_variants import sofa

VIEWER = PROGRAM.with_name("irradia-view")
SCREEN, SIZE = (320, 240), (128, 96)
PICTURE = (96, 72, 224, 168)  # In the middle of the screen.
RED, BLUE = [0.8, 0, 0], [0, 0, 0.8]


def scene(left=RED, **camera):
    return json.dumps(
        {
            "camera": {"from": [0, 0, 10], "at": [0, 0, 0], **camera},
            "image": {"size": SIZE},
            "render": {"spp": 2, "denoise": False},
            "environment": SKY,
            "objects": [sphere([-1.5, 0, 0], 0.7, matte(left)), sphere([1.5, 0, 0], 1, matte(0.2))],
        }
    )


@pytest.fixture(scope="module")
def display():
    if not VIEWER.exists():
        pytest.skip("the viewer was not built; it needs SDL2")
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("testing the viewer needs Xvfb and xdotool")
    screen = ("-screen", "0", "{}x{}x24".format(*SCREEN))
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", *screen]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield ":" + server.stdout.readline().strip()
        server.terminate()


class Window:
    def __init__(self, irradia, display, *arguments):
        self.irradia, self.display = irradia, display
        self.environment = {
            **os.environ,
            "DISPLAY": display,
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
            "SDL_VIDEODRIVER": "x11",
            "SDL_RENDER_DRIVER": "software",
            "SDL_FRAMEBUFFER_ACCELERATION": "0",
            # Xlib and D-Bus keep their memory to the end.
            "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":detect_leaks=0",
        }
        self.do("mousemove 160 120")
        self.process = subprocess.Popen(
            [PROGRAM, "view", *arguments],
            cwd=irradia.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            text=True,
            # A shell has what it runs in the background ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def do(self, actions):
        command = ["xdotool", *actions.split()]
        result = subprocess.run(
            command, env=self.environment, capture_output=True, text=True, check=False
        )
        return result.stdout

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS / 4
        while not condition():
            assert self.process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def wait_for_title(self, words):
        self.wait_until(lambda: words in self.do("search --name yaml getwindowname"))

    def picture(self):
        return np.asarray(ImageGrab.grab(PICTURE, xdisplay=self.display), dtype=int)

    def wait_for_picture(self, *options, name="reference.png"):
        """Until the window shows what the command line renders with these options."""
        self.irradia.run("scene.yaml", *options, "-o", name)
        path = self.irradia.folder / name.replace("{pass}", "normal")
        expected = np.asarray(Image.open(path).convert("RGB"))
        self.wait_until(lambda: (np.abs(self.picture() - expected) > 2).mean() < 0.001)

    def drag(self, button, x, y):
        self.do(f"mousemove 160 120 mousedown {button} sleep 0.1 mousemove {160 + x} {120 + y}")
        self.do(f"sleep 0.1 mouseup {button}")

    def options(self):
        self.do("key c")
        return self.process.stdout.readline().split()

    def point(self, option):
        options = self.options()
        return np.array(options[options.index(option) + 1].split(","), dtype=float)


@pytest.fixture
def window(irradia, display, request):
    irradia.write("scene.yaml", scene(**getattr(request, "param", {})))
    window = Window(irradia, display, "scene.yaml")
    with window.process as process:
        try:
            window.wait_for_title("100%")
            yield window
        finally:
            process.send_signal(signal.SIGKILL)


def test_the_window_shows_the_render_and_its_passes(window):
    window.wait_for_picture()
    window.do("key minus minus")
    window.wait_for_picture("--exposure", -1)
    window.do("key 4")
    window.wait_for_picture("--passes", "normal", name="{pass}.png")
    window.do("key q")
    assert window.process.wait(TIMEOUT_SECONDS) == 0


def test_ctrl_c_ends_it_without_waiting_for_its_loop_and_saves_nothing(window):
    window.process.send_signal(signal.SIGINT)
    assert window.process.wait(TIMEOUT_SECONDS) == -signal.SIGINT
    assert not list(window.irradia.folder.glob("*.png"))


def test_the_mouse_orbits_pans_and_zooms(window):
    window.drag(1, -48, 24)  # A quarter turn, and half as much upward.
    assert np.allclose(window.point("--look-from"), [50**0.5, 50**0.5, 0], atol=1e-4)
    window.do("key h click 4")
    assert np.allclose(window.point("--look-from"), [0, 0, 8.5], atol=1e-4)
    window.drag(3, 24, 0)
    assert np.allclose(window.point("--look-at"), [-8.5 * np.tan(np.pi / 12) / 2, 0, 0], atol=1e-4)


def test_the_picture_follows_while_the_button_is_down(window):
    window.wait_for_picture()
    before = window.picture()
    window.do("mousedown 3 sleep 0.1 mousemove 190 120")
    try:
        window.wait_until(lambda: np.abs(window.picture() - np.roll(before, 30, axis=1)).mean() < 8)
    finally:
        window.do("mouseup 3")
    assert np.abs(before - np.roll(before, 30, axis=1)).mean() > 16


@pytest.mark.parametrize("window", [{}, {"type": "orthographic", "size": 4}], indirect=True)
def test_the_printed_options_and_the_saved_file_give_the_picture_on_show(window, irradia):
    window.drag(1, 20, 10)
    window.do("click 5 key equal")
    window.wait_for_picture(*window.options())
    irradia.write("scene-0000.png", "earlier")
    window.do("key s")
    window.wait_until((irradia.folder / "scene-0001.png").exists)
    saved = np.asarray(Image.open(irradia.folder / "scene-0001.png").convert("RGB"))
    assert np.array_equal(saved, window.picture())
    assert (irradia.folder / "scene-0000.png").read_text() == "earlier"


def test_edits_are_reloaded_and_a_broken_one_keeps_the_last_good_scene(window, irradia):
    window.drag(1, 20, 10)
    options = window.options()
    window.wait_for_picture(*options)
    before = window.picture()
    irradia.write("scene.yaml", "objects:\n  - {type: spere}\n")
    window.wait_for_title("scene.yaml:2: there is no shape type 'spere'")
    window.wait_until(lambda: list(window.picture()[0, 0]) == [255, 0, 0])
    assert np.array_equal(window.picture()[8:-8, 8:-8], before[8:-8, 8:-8])
    irradia.write("new.yaml", scene(BLUE)).replace(irradia.folder / "scene.yaml")
    window.wait_for_picture(*options)


def test_the_files_that_a_scene_reads_are_watched_too(window, irradia):
    irradia.write("part.yaml", scene(RED))
    outer = {**json.loads(scene()), "objects": [{"type": "file", "path": "part.yaml"}]}
    irradia.write("scene.yaml", json.dumps({**outer, "environment": {**SKY, "color": 0.5}}))
    window.wait_for_picture()
    irradia.write("part.yaml", scene(BLUE))
    window.wait_for_picture()


def test_without_a_display_the_viewer_says_so(irradia, monkeypatch):
    if not VIEWER.exists():
        pytest.skip("the viewer was not built; it needs SDL2")
    monkeypatch.setenv("SDL_VIDEODRIVER", "offscreen")
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:")
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", "disabled:")
    monkeypatch.setenv("ASAN_OPTIONS", os.environ["ASAN_OPTIONS"] + ":detect_leaks=0")
    assert "no display" in irradia.error("view", irradia.write("scene.yaml", scene()))


def test_without_the_viewer_the_program_says_how_to_get_it(irradia):
    alone = shutil.copy(PROGRAM, irradia.folder)
    result = subprocess.run([alone, "view", "a.yaml"], capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "install SDL2" in result.stderr


@pytest.mark.parametrize(
    "words", ["", "a.yaml b.yaml", "a.yaml --views 2", "a.yaml --stats s.json"]
)
def test_view_takes_one_scene_and_no_series(irradia, words):
    irradia.error("view", *words.split(), status=2)


def test_v_steps_through_the_variants_and_a_reload_keeps_the_choice(irradia, display):
    options = ("--size", "{}x{}".format(*SIZE), "--spp", "1", "--no-denoise", "--ground", "none")
    window = Window(irradia, display, sofa(irradia), *options, "--variant", "Green")

    def wait_for(channel):
        window.wait_until(
            lambda: np.flatnonzero(window.picture()[48, 64] > 128).tolist() == [channel]
        )

    with window.process as process:
        try:
            wait_for(1)
            window.do("key v")
            wait_for(2)
            window.do("key r sleep 0.2 key v")
            wait_for(0)
        finally:
            process.send_signal(signal.SIGKILL)
