"""One process with bpy, which runs the functions of tests/blender for many tests."""

import os
import pickle
import subprocess

import pytest
from harness import PROGRAM, ROOT

PYTHON = os.environ.get("IRRADIA_TEST_BLENDER", str(ROOT / ".venv-blender/bin/python"))
EXTENSION = PROGRAM.with_name("irradia-blender.zip")


class Blender:
    def __init__(self, folder):
        if not os.path.exists(PYTHON):
            pytest.skip("there is no bpy; run scripts/setup --test")
        if b"__asan_init" in PROGRAM.read_bytes():
            pytest.skip("a sanitizer cannot look into Blender, and Blender cannot load its build")
        unwanted = ("LD_PRELOAD", "PYTHONPATH", "IRRADIA_LIBRARY", "IRRADIA_DENOISER")
        environment = {name: value for name, value in os.environ.items() if name not in unwanted}
        self.log = folder / "blender.log"
        self._process = subprocess.Popen(
            [PYTHON, ROOT / "tests/blender/serve.py", self.log],
            env=environment | {"BLENDER_USER_RESOURCES": str(folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._has_addon = False

    def call(self, function, *arguments, **keywords):
        """`function` is MODULE.NAME. What Blender printed meanwhile is then in `printed`."""
        start = self.log.stat().st_size if self.log.exists() else 0
        pickle.dump((function, arguments, keywords), self._process.stdin)
        self._process.stdin.flush()
        result, failure = pickle.load(self._process.stdout)
        self.printed = self.log.read_bytes()[start:].decode(errors="replace")
        assert not failure, failure + self.printed
        return result

    def install_addon(self):
        if not self._has_addon:
            self.call("kit.install", str(EXTENSION))
            self._has_addon = True

    def close(self):
        self._process.communicate()
