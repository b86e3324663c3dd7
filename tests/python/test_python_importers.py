"""Files that are read in a child process, from the package."""

import os
import signal
import threading

import importer_stand_ins as stand_ins
import pytest
from step_builder import rods

import irradia

pytestmark = pytest.mark.usefixtures("_plain_children")


def test_the_packages_own_python_is_used(tmp_path, monkeypatch):
    monkeypatch.delenv("IRRADIA_PYTHON")
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "rod.stp").write_text(rods())
    scene = irradia.Scene.load(tmp_path / "rod.stp")
    assert scene.bounds("objects.rod0")[1] == pytest.approx([0.01, 0.01, 0.04], 0.01)


def test_ctrl_c_ends_the_child(tmp_path, monkeypatch):
    model = stand_ins.install(tmp_path, monkeypatch, stand_ins.BUSY)
    children = []

    def interrupt():
        children.extend(stand_ins.wait_for_busy_processes(tmp_path))
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        irradia.Scene.load(model)
    assert children
    stand_ins.wait_until(lambda: all(map(stand_ins.has_ended, children)))
