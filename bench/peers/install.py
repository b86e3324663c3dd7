"""Installs the peers from PyPI, each in a virtual environment outside the checkout."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "irradia"


@dataclass(frozen=True)
class Peer:
    name: str
    requirements: tuple[str, ...]
    python_version: str | None = None  # For one that is built for a single version.
    preload: str | None = None  # The pattern of a library of its own that must be loaded first.


CYCLES = Peer("cycles", ("bpy==5.3.1",), "3.13")
LUXCORE = Peer("luxcore", ("pyluxcore==2.11.2", "numpy"), preload="libtbbmalloc_proxy*")
MITSUBA = Peer("mitsuba", ("mitsuba==3.9.1", "numpy", "pillow"))


def find_python(version: str) -> str:
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    found = next(pyenv.glob(f"versions/{version}.*/bin/python"), shutil.which(f"python{version}"))
    if not found:
        sys.exit(f"Python {version} is needed; install it with pyenv, or put it on the PATH")
    return str(found)


def install(peer: Peer) -> Path:
    """The Python that has the peer."""
    folder = CACHE / peer.name
    python, receipt = folder / "bin/python", folder / "installed.txt"
    wanted = " ".join(peer.requirements)
    if not receipt.exists() or receipt.read_text() != wanted:
        print(f"Installing {wanted} in {folder}", file=sys.stderr)
        base = find_python(peer.python_version) if peer.python_version else sys.executable
        if not python.exists():
            subprocess.run([base, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *peer.requirements], check=True)
        receipt.write_text(wanted)
    return python


def preloads(peer: Peer) -> dict[str, str]:
    """For the environment of the installed peer's process."""
    if not peer.preload:
        return {}
    return {"LD_PRELOAD": str(next((CACHE / peer.name).rglob(peer.preload)))}


def enter(peer: Peer) -> None:
    """Runs this program again in the peer's environment, unless it is there already."""
    python = install(peer)
    if Path(sys.prefix).resolve() != python.parents[1].resolve():
        os.execv(python, [str(python), *sys.argv])
