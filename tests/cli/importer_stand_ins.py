"""A stand-in for cascadio, which misbehaves as a test asks, and helpers to watch its process."""

import time
from pathlib import Path

from harness import TIMEOUT_SECONDS
from step_builder import rods

# It is busy in C and holds the GIL, as a library is, and it has a child of its own.
BUSY = """
helper = subprocess.Popen(["sleep", "600"])
pathlib.Path("ids.tmp").write_text(f"{os.getpid()} {helper.pid}")
os.rename("ids.tmp", "ids")
ctypes.PyDLL(None).sleep(600)
"""


def install(folder, monkeypatch, code):
    """Gives the path of a STEP file, whose reading runs the code in the folder."""
    (folder / "modules").mkdir()
    imports = "import ctypes, os, pathlib, resource, signal, subprocess"
    (folder / "modules/cascadio.py").write_text(f"{imports}\nos.chdir({str(folder)!r})\n{code}")
    monkeypatch.setenv("PYTHONPATH", str(folder / "modules"))
    (folder / "rod.stp").write_text(rods())
    return folder / "rod.stp"


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def wait_for_busy_processes(folder):
    wait_until((folder / "ids").exists)
    return (folder / "ids").read_text().split()


def has_ended(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True
