"""The child process that runs a maker's library: finding its Python, and keeping it in hand."""

import gzip
import os
import signal
import subprocess
import sys
import venv

import importer_stand_ins as stand_ins
import pytest
from harness import PROGRAM
from step_builder import rods


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """One with no packages."""
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=True)
    return folder / "bin/python"


@pytest.fixture
def rod(irradia):
    return irradia.write("rod.stp", rods())


@pytest.mark.parametrize(
    ("name", "packages"), [("a.usda", "usd-core"), ("a.stp", "cascadio"), ("a.blend", "bpy")]
)
def test_a_missing_extra_is_named_with_its_command(
    irradia, monkeypatch, bare_python, name, packages
):
    monkeypatch.setenv("IRRADIA_PYTHON", str(bare_python))
    irradia.write(name, "text")
    assert f"run: {bare_python} -m pip install numpy {packages}" in irradia.error("info", name)


def test_with_no_python_the_message_says_how_to_get_one(irradia, monkeypatch, rod):
    monkeypatch.delenv("IRRADIA_PYTHON")
    monkeypatch.setenv("PATH", str(irradia.folder))
    assert "apt-get install python3" in irradia.error("info", rod)


def test_pythons_that_are_gone_or_lack_the_extra_are_passed_over(
    irradia, monkeypatch, bare_python, rod
):
    pythons = [irradia.folder / "gone", bare_python, irradia.folder / "gone too", sys.executable]
    monkeypatch.setenv("IRRADIA_PYTHON", ":".join(map(str, pythons)))
    assert irradia.info(rod)["names"]["objects"] == ["rod0"]


def test_the_python_in_the_users_own_folder_is_found(irradia, monkeypatch, bare_python, rod):
    own = irradia.write(
        ".local/share/irradia/python/bin/python",
        f'#!/bin/sh\n: >"$HOME/used"\nexec "{sys.executable}" "$@"\n',
    )
    own.chmod(0o700)
    for name in ("IRRADIA_PYTHON", "VIRTUAL_ENV"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(bare_python.parent))
    monkeypatch.setenv("HOME", str(irradia.folder))
    assert irradia.info(rod)["names"]["objects"] == ["rod0"]
    assert (irradia.folder / "used").exists()


def test_python_files_beside_the_model_are_never_run(irradia, rod):
    for module in ("cascadio", "numpy", "struct", "sitecustomize", "_irradia_importers"):
        irradia.write(f"{module}.py", "open('ran', 'w')")
    assert irradia.info("rod.stp")["names"]["objects"] == ["rod0"]
    assert not (irradia.folder / "ran").exists()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("print('noise'); ctypes.string_at(0)", "stopped (Segmentation fault)"),
        ("bytes(5 << 30)", "more memory than the limit"),
        ("os.kill(os.getpid(), signal.SIGXCPU)", "limit of 120 s"),
        ("raise ValueError(resource.getrlimit(resource.RLIMIT_CPU)[0])", "ValueError: 120"),
    ],
    ids=["crash", "memory", "time is up", "time is limited"],
)
def test_a_library_that_fails_costs_only_an_error(irradia, monkeypatch, code, cause):
    result = irradia.run("info", stand_ins.install(irradia.folder, monkeypatch, code), status=1)
    assert "rod.stp: " in result.stderr
    assert cause in result.stderr
    assert "noise" not in result.stdout + result.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
def test_no_child_outlives_the_program(tmp_path, monkeypatch, ending):
    model = stand_ins.install(tmp_path, monkeypatch, stand_ins.BUSY)
    variables = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    with subprocess.Popen([PROGRAM, model], cwd=tmp_path, env=variables) as program:
        children = stand_ins.wait_for_busy_processes(tmp_path)
        program.send_signal(ending)
    assert program.returncode == (130 if ending == signal.SIGINT else -ending)
    stand_ins.wait_until(lambda: all(map(stand_ins.has_ended, children)))


def test_a_gzipped_file_is_refused_as_that(irradia):
    irradia.write("rod.stp.gz", gzip.compress(rods().encode()))
    assert "unpack it" in irradia.error("info", "rod.stp.gz")
