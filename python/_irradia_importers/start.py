"""Finds a Python that has a format's library, and goes on in it. An old one may be running this."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from importlib.util import find_spec

from .libraries import LIBRARIES, Library
from .messages import Channel, complaint

ARCHIVE = "/proc/self/fd/4"
OLDEST_PYTHON = (3, 10)
OWN_FOLDER = "~/.local/share/irradia/python"


def main(extension: str, pythons: str) -> None:
    library = next(row for row in LIBRARIES if extension in row.extensions.split())
    if has(library):
        serve(library.importer)
    import subprocess

    for python in dict.fromkeys(candidates(pythons)):
        command = [python, "-c", code(f"probe({library.importer!r})")]
        try:
            if subprocess.run(command, pass_fds=[4], stdin=subprocess.DEVNULL).returncode == 0:
                os.execv(python, [python, "-c", code(f"serve({library.importer!r})")])
        except OSError:
            continue
    if "bpy" in library.modules:
        for blender in blenders(pythons):
            options = ["--background", "--factory-startup", "--disable-autoexec", "--python-expr"]
            os.execv(blender, [blender, *options, code(f"serve({library.importer!r})")])
    Channel().send(complaint(b"e", advice(library, pythons)))


def code(call: str) -> str:
    return (
        f"import sys; sys.path[:] = [{ARCHIVE!r}] + [p for p in sys.path if p]; "
        f"from _irradia_importers import start; start.{call}"
    )


def has(library: Library) -> bool:
    modules = ["numpy", *library.modules.split()]
    return sys.version_info >= OLDEST_PYTHON and all(map(find_spec, modules))


def probe(importer: str) -> None:
    sys.exit(not has(next(row for row in LIBRARIES if row.importer == importer)))


def serve(importer: str) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Each thread's buffers would count towards the limit.
    from .stream import serve_requests

    serve_requests(importer)
    os._exit(0)


def candidates(pythons: str) -> Iterator[str]:
    for python in pythons.split(":"):
        if python:
            yield from [python] if os.sep in python else on_path([python])
            continue
        program = os.path.realpath(f"/proc/{os.getppid()}/exe")
        for folder in (
            os.environ.get("VIRTUAL_ENV"),
            os.path.expanduser(OWN_FOLDER),
            os.path.join(os.path.dirname(program), "irradia-python"),
        ):
            if folder:
                yield os.path.join(folder, "bin", "python")
        yield from on_path(["python3"] + [f"python3.{minor}" for minor in range(19, 9, -1)])


def blenders(pythons: str) -> Iterator[str]:
    named = os.environ.get("IRRADIA_BLENDER", "")
    if os.path.isfile(named) and os.access(named, os.X_OK):
        yield named
    if "" in pythons.split(":"):
        yield from on_path(["blender"])


def on_path(names: list[str]) -> Iterator[str]:
    for name in names:
        for folder in filter(os.path.isabs, os.get_exec_path()):
            if os.access(os.path.join(folder, name), os.X_OK):
                yield os.path.join(folder, name)


def advice(library: Library, pythons: str) -> str:
    """Names the command that installs the library where it will be found."""
    from importlib.metadata import distributions
    from shlex import quote

    packages = f"numpy {library.packages}"
    pip = f"{quote(sys.executable)} -m pip install"
    is_chosen = "" not in pythons.split(":")
    if any(True for _ in distributions(name="irradia")):
        command = f"{pip} 'irradia[{library.extra}]'"
    elif is_chosen or (sys.prefix != sys.base_prefix and sys.version_info >= OLDEST_PYTHON):
        command = f"{pip} {packages}"
    else:  # A system's own Python refuses packages from pip.
        command = f"python3 -m venv {OWN_FOLDER} && {OWN_FOLDER}/bin/pip install {packages}"
    other = "install Blender, or " if "bpy" in library.modules and not is_chosen else ""
    return (
        f"reading {library.title} takes the optional extra '{library.extra}'; {other}run: {command}"
    )
