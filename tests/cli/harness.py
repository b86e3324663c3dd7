"""Runs the program, and reads what it writes."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("IRRADIA", ROOT / "build" / "irradia")).resolve()
# For long pictures that a test only compares with. It spares a sanitizer's build from making them.
PLAIN_PROGRAM = Path(os.environ.get("IRRADIA_PLAIN", PROGRAM)).resolve()
TIMEOUT_SECONDS = 240  # Only a hang takes this long, even under the sanitizers.


def read_pfm(path):
    """Linear float32 pixels as (height, width, channels), with row 0 at the top."""
    with open(path, "rb") as file:
        channels = {b"PF": 3, b"Pf": 1}[file.readline().strip()]
        width, height = map(int, file.readline().split())
        order = "<" if float(file.readline()) < 0 else ">"
        pixels = np.frombuffer(file.read(), f"{order}f4")
    return pixels.reshape(height, width, channels)[::-1].astype(np.float32)


def write_pfm(path, pixels):
    """Writes (height, width, 3) pixels, with row 0 at the top."""
    pixels = np.asarray(pixels, "<f4")
    height, width, _ = pixels.shape
    Path(path).write_bytes(f"PF\n{width} {height}\n-1\n".encode() + pixels[::-1].tobytes())


def build_mock_denoiser(folder):
    """A library for IRRADIA_DENOISER, which misbehaves as mock_denoiser.c describes."""
    library = Path(folder) / "libmock.so"
    source = Path(__file__).with_name("mock_denoiser.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
    return str(library)


class Irradia:
    """The program, started in one folder. Arguments may be paths and numbers."""

    def __init__(self, folder, program=PROGRAM):
        self.folder, self.program = folder, program
        self.denoises = False  # So that pictures do not depend on what is installed.
        self.is_spectral = False

    def write(self, name, contents):
        """Puts text or bytes in the folder exactly as given, and returns the path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def run(self, *arguments, status=0):
        """Checks the exit status, and returns the process, with `stdout` and `stderr` as text."""
        commands = ("info", "view", "compare", "merge")
        if arguments and arguments[0] not in commands and not self.denoises:
            arguments = ("--no-denoise", *arguments)
        result = subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            # The package's tests preload the sanitizer, and the program has a copy of its own.
            env={name: value for name, value in os.environ.items() if name != "LD_PRELOAD"},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        assert result.returncode == status, result.stderr
        return result

    def render_file(self, path, *options):
        """The file's picture, as read_pfm gives it."""
        picture = self.folder / "picture.pfm"
        picture.unlink(missing_ok=True)
        options += ("--spectral",) * self.is_spectral
        self.run(path, *options, "-o", picture)
        return read_pfm(picture)

    def render(self, yaml, *options):
        """The picture of a scene given as YAML text. Paths in it are relative to the folder."""
        return self.render_file(self.write("scene.yaml", yaml).name, *options)

    def error(self, *arguments, status=1):
        """What the program says when it fails."""
        message = self.run(*arguments, status=status).stderr
        assert message.startswith("irradia: ")
        return message

    def require_assimp(self):
        if "needs Assimp" in self.error("info", self.write("probe.x", "no model")):
            pytest.skip("Assimp is not installed")

    def info(self, path, *options):
        return json.loads(self.run("info", path, "--json", *options).stdout)
