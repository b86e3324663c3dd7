"""Starts the program that came with the package. It stands outside, so NumPy is not imported."""

import os
import signal
import sys
from importlib.util import find_spec


def installed_file(name: str) -> str:
    """The path of a built file in the package. An editable installation has two folders."""
    spec = find_spec("irradia")
    for folder in (spec and spec.submodule_search_locations) or ():
        if os.path.exists(path := os.path.join(folder, name)):
            return path
    raise ImportError(
        f"irradia has no {name}; install the package with pip, or set IRRADIA_LIBRARY to the "
        "libirradia.so.1 of a build"
    )


def importer_pythons() -> str:
    """Where the optional extras are looked for: in this Python, and then in the usual places."""
    return os.environ.get("IRRADIA_PYTHON") or f"{sys.executable}:"


def main() -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.environ["IRRADIA_PYTHON"] = importer_pythons()
    os.execv(installed_file("bin/irradia"), ["irradia", *sys.argv[1:]])
