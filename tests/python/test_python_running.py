"""Progress, interruption, checkpoints, threads, processes and lifetimes."""

import gc
import itertools
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, TIMEOUT_SECONDS

import irradia
from irradia import _context, _job

FOREVER = 1 << 24  # Samples.

# Python 3.12 warns of any fork while threads run.
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")


class Enough(Exception):
    pass


@pytest.fixture(autouse=True)
def _quick_progress(monkeypatch):
    monkeypatch.setattr(_job, "POLL_SECONDS", 0.002)


def stop_once_begun(fraction):
    if fraction > 0:
        raise Enough


def test_progress_rises_to_one_on_the_callers_thread(ball):
    calls = []
    ball.render(spp=1500, progress=lambda done: calls.append((done, threading.get_ident())))
    fractions, threads = zip(*calls, strict=True)
    assert list(fractions) == sorted(fractions)
    assert fractions[-1] == 1
    assert any(0 < fraction < 1 for fraction in fractions)
    assert set(threads) == {threading.get_ident()}


def test_a_stopped_render_goes_on_to_the_same_bits(ball):
    with pytest.raises(Enough):
        ball.render(spp=1500, progress=stop_once_begun)
    resumed = ball.render(spp=1500).color
    ball["render.seed"] = 0
    assert np.array_equal(ball.render(spp=1500).color, resumed)


@pytest.mark.parametrize(
    "call", [f"render(spp={FOREVER})", f"radiance([0, 0, 5], [[0, 0, -1]] * 9999, spp={FOREVER})"]
)
def test_ctrl_c_interrupts_and_leaves_the_scene_usable(chair, call):
    program = f"""if True:
        import irradia, os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        scene = irradia.Scene.load("chair.glb")
        scene["image.size"], scene["render.denoise"] = 32, False
        try:
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            scene.{call}
        except KeyboardInterrupt:
            print(scene.render(spp=1).info["samples"])
    """
    output = subprocess.check_output([sys.executable, "-c", program], timeout=TIMEOUT_SECONDS)
    assert output == b"1024\n"


def test_ctrl_c_does_not_wait_for_a_load(chair, monkeypatch):
    load, is_interrupted, waits = irradia._library.ir.ir_scene_load, threading.Event(), []

    def slow_load(*arguments):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        waits.append(is_interrupted.wait(TIMEOUT_SECONDS))
        return load(*arguments)

    monkeypatch.setattr(irradia._library.ir, "ir_scene_load", slow_load)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        irradia.Scene.load(chair)
    signal.signal(signal.SIGINT, before)
    assert waits == []
    is_interrupted.set()
    monkeypatch.setattr(irradia._library.ir, "ir_scene_load", load)
    assert irradia.Scene.load(chair).info()["triangles"] == 4


def test_a_checkpoint_is_kept_meanwhile_and_resumed(ball):
    saved = set()

    def stop_after_a_save(_):
        if Path("a.state").exists():
            saved.add(Path("a.state").read_bytes())
        if len(saved) > 1:
            raise Enough

    with pytest.raises(Enough):
        ball.render(
            spp=FOREVER, checkpoint="a.state", checkpoint_every=0.01, progress=stop_after_a_save
        )
    kept = ball.render(spp=1, checkpoint="a.state", passes=["samples"]).samples.max().item()
    assert kept > 1
    assert ball.render(spp=1).info["samples"] == 33 * 25
    resumed = ball.render(spp=kept + 5, checkpoint=Path("a.state"))
    assert np.array_equal(resumed.color, ball.render(spp=kept + 5).color)
    with pytest.raises(irradia.Error, match=r"differs in render\.seed"):
        ball.render(seed=1, checkpoint="a.state")


def test_threads_share_one_scene_and_have_their_own(ball, chair):
    def work(i):
        scene = ball if i % 2 else irradia.Scene.load(chair, threads=2)
        frame = scene.render(size=8 + i % 5, seed=i % 3, spp=2, denoise=False)
        return frame.color, ball.intersect([0, i / 20, 5], [0, 0, -1]).point

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(work, range(12)))
    for i, results in enumerate(together):
        assert all(map(np.array_equal, results, work(i)))


def test_two_scenes_render_at_once_while_python_runs(chair):
    """Neither render ever ends, so each can only see the other's progress if they overlap."""
    both_begun = threading.Barrier(2, timeout=TIMEOUT_SECONDS)

    def wait_for_the_other(fraction):
        if fraction > 0:
            both_begun.wait()
            raise Enough

    def work(_):
        with pytest.raises(Enough):
            irradia.Scene.load(chair).render(size=16, spp=FOREVER, progress=wait_for_the_other)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, range(2)))


def render_model(path):
    return irradia.Scene.load(path).render(size=40, spp=2, passes=["depth"])


inherited = None


def render_inherited(seed):
    global inherited
    frame = inherited.render(size=40 + seed, spp=2)
    inherited = None
    gc.collect()
    return frame


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_processes_give_the_parents_frames_and_errors(chair, method):
    expected = render_model(chair)
    with multiprocessing.get_context(method).Pool(1) as pool:
        frame = pool.apply_async(render_model, [chair]).get(TIMEOUT_SECONDS)
        with pytest.raises(irradia.Error, match=r"absent\.glb"):
            pool.apply_async(render_model, ["absent.glb"]).get(TIMEOUT_SECONDS)
    assert np.array_equal(frame.color, expected.color)
    assert np.array_equal(frame.depth, expected.depth)


def test_a_forked_child_renders_and_frees_its_parents_scene(chair):
    global inherited
    inherited = irradia.Scene.load(chair, threads=3)
    inherited.render(size=40, spp=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        frame = pool.apply_async(render_inherited, [1]).get(TIMEOUT_SECONDS)
    assert np.array_equal(frame.color, render_inherited(1).color)


def test_a_scene_that_was_busy_at_a_fork_is_refused_in_the_child(ball):
    def fork_once_begun(fraction):
        if fraction == 0:
            return
        if (child := os.fork()) == 0:
            signal.alarm(TIMEOUT_SECONDS)
            try:
                ball["camera"]
            except irradia.Error as error:
                os._exit(7 if "forked" in str(error) else 1)
            os._exit(1)
        raise Enough(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

    with pytest.raises(Enough, match="7"):
        ball.render(spp=FOREVER, progress=fork_once_begun)


def test_idle_scenes_give_up_their_threads_and_still_work(ball):
    def new_scene():
        scene = irradia.Scene(threads=9)
        scene.add("objects", type="sphere")
        scene.occluded([0, 0, 5], [0, 0, -1])
        return scene

    expected = ball.render(checkpoint="a.state", spp=2).color
    ball.render(spp=2)
    before = len(os.listdir("/proc/self/task"))
    scenes = [new_scene() for _ in range(20)]
    assert len(os.listdir("/proc/self/task")) <= before + 8 * _context.MOST_WARM
    assert all(scene.occluded([0, 0, 5], [0, 0, -1]) for scene in scenes)
    assert np.array_equal(ball.render(checkpoint="a.state", spp=2).color, expected)


@pytest.mark.skipif("libasan" in os.environ.get("LD_PRELOAD", ""), reason="malloc is not glibc's")
@pytest.mark.slow
def test_cycles_of_loading_rendering_and_freeing_leave_nothing_behind(chair):
    bench = [sys.executable, ROOT / "bench/python_memory.py", chair]
    two_cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))  # Each thread has a cache.
    output = subprocess.check_output(
        ["taskset", "-c", two_cpus, *bench, "--cycles", "200", "--size", "2"], text=True
    )
    rows = re.findall(r"([\d.]+) MiB allocated, (\d+) Python blocks, .* (\d+) open", output)
    mib, blocks, files = np.array(rows[-1], float) - np.array(rows[1], float)
    assert mib < 0.1, output
    assert blocks < 300, output  # Two for each cycle between those rows.
    assert files == 0


def test_objects_may_die_in_any_order(chair):
    for order in itertools.permutations(range(3)):
        scene = irradia.Scene.load(chair, batch=100 + order[0])  # No context is used twice.
        frame = scene.render(size=4, spp=1, integrator="simple")
        things, color = [scene, frame, scene._snapshot], frame.color
        expected = color.copy()
        del scene, frame
        for i in order:
            things[i] = None
        assert np.array_equal(color, expected)


def test_a_finaliser_that_uses_a_freed_scene_gets_an_exception(chair):
    outcomes = []

    class Owner:
        def __del__(self):
            try:
                outcomes.append(self.scene["camera"])
            except Exception as error:
                outcomes.append(str(error))

    owner = Owner()
    owner.scene, owner.itself = irradia.Scene.load(chair), owner
    del owner
    gc.collect()
    assert "has been freed" in outcomes[0]


def test_the_process_ends_cleanly_while_a_daemon_thread_renders(chair):
    program = f"""if True:
        import irradia, threading
        begun, scene = threading.Event(), irradia.Scene.load("chair.glb")
        settings = dict(size=64, spp={FOREVER}, progress=lambda done: done and begun.set())
        threading.Thread(target=scene.render, kwargs=settings, daemon=True).start()
        begun.wait()
    """
    subprocess.run([sys.executable, "-c", program], timeout=TIMEOUT_SECONDS, check=True)


def test_a_scene_takes_a_device_and_the_devices_are_listed(chair):
    frames = [
        irradia.Scene.load(chair, device=device).render(size=12, spp=2, denoise=False)
        for device in ("cpu", "emulated")
    ]
    assert [frame.info["device"] for frame in frames] == ["cpu", "emulated"]
    assert frames[0].color == pytest.approx(frames[1].color, abs=1e-4)
    assert irradia.devices()[0]["device"] == "cpu"
    with pytest.raises(irradia.Error, match="there is no device 'gpu'"):
        irradia.Scene(device="gpu")


def test_previews_show_the_picture_so_far_and_change_nothing(ball, monkeypatch):
    monkeypatch.setattr(_job, "PREVIEW_SECONDS", 0.01)
    monkeypatch.setattr(_job, "POLL_SECONDS", 0.001)
    previews = []
    frame = ball.render(spp=2048, preview=previews.append)
    assert previews[-1] == pytest.approx(frame.color, abs=0.2)
    ball["render.seed"] = 0  # So that the next render starts again.
    assert np.array_equal(ball.render(spp=2048).color, frame.color)
