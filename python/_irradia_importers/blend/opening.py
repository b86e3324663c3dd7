"""Opens a stranger's file: nothing in it runs, and it leads only to the files that it may."""

import functools
import os
from typing import Any

import bpy

from ..interface import FileError, Writer
from .images import file_of, needs_file, path_of

OLDEST_BLENDER = (4, 2)
SIGNATURES = (b"BLENDER", b"\x1f\x8b", b"\x28\xb5\x2f\xfd")  # Plain, gzip and Zstandard.
NO_FILE = "/dev/null/missing"


@functools.cache
def _open(path: str) -> tuple[list[str], dict[Any, str]]:
    """Returns the warnings, and each image's path as the file has it."""
    version = ".".join(map(str, bpy.app.version[:2]))
    if bpy.app.version < OLDEST_BLENDER:
        raise FileError(
            f"Blender {version} is too old to read it; install 4.2 or later, or bpy with pip"
        )
    with open(path, "rb") as file:
        if not file.read(8).startswith(SIGNATURES):
            raise FileError("this is not a file of Blender's; check its name, or save it again")
    try:
        bpy.ops.wm.open_mainfile(filepath=os.path.abspath(path), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[0].removeprefix("Error: ")
        raise FileError(
            f"Blender {version} cannot open it ({cause}); save it again, or install a newer Blender"
        ) from None
    warnings = []
    if bpy.data.version[:2] > bpy.app.version[:2]:
        warnings.append(f"it is from a newer Blender than {version}, which may lose parts of it")
    for scene in bpy.data.scenes:
        warnings += _disarm(scene)
    return warnings + _mute_imports(), {}


def _disarm(scene: Any) -> list[str]:
    """The compositor can write files, and Freestyle can run scripts."""
    render = scene.render
    had_lines = render.use_freestyle
    render.use_compositing = render.use_sequencer = render.use_freestyle = False
    render.use_multiview = render.use_border = render.use_stamp = False
    if hasattr(render, "use_render_cache"):
        render.use_render_cache = False
    scene.sequence_editor_clear()
    return ["Freestyle's lines are left out"] if had_lines else []


def _mute_imports() -> list[str]:
    """Geometry nodes can work out a path as they run, so those that do are not run."""
    warnings = []
    for tree in bpy.data.node_groups:
        for node in tree.nodes:
            if node.bl_idname.startswith("GeometryNodeImport") and node.inputs[0].is_linked:
                node.mute = True
                warnings.append(f"the {node.bl_label} node is left out, since its path is computed")
    return warnings


def _check_libraries(out: Writer) -> None:
    checked = set()
    while waiting := [one for one in bpy.data.libraries if one.name not in checked]:
        library = min(waiting, key=lambda one: one.parent is not None)
        checked.add(library.name)
        if library.packed_file or getattr(library, "is_archive", False):
            continue
        written = os.path.normpath(bpy.path.abspath(library.filepath.replace("\\", "/")))
        found = out.require_file(written)
        if not found:
            out.warn(f"the library {library.filepath} is missing, and so is what it holds")
        elif os.path.abspath(found) != written:
            library.filepath = os.path.abspath(found)
            library.reload()


def _relocate_images(out: Writer, lost: dict[Any, str]) -> None:
    """Blender reads an image when it is first needed, and only from the path that is set here."""
    for image in bpy.data.images:
        if needs_file(image) and image not in lost:
            written = file_of(image)
            found = out.find_file(written)
            if not found:
                lost[image], image.filepath_raw = written, NO_FILE
            elif os.path.abspath(found) != written:
                name = os.path.basename(path_of(image) if image.source == "TILED" else found)
                image.filepath = os.path.join(os.path.dirname(os.path.abspath(found)), name)


def _relocate_fonts(out: Writer) -> None:
    for font in bpy.data.fonts:
        if font.filepath != "<builtin>" and not font.packed_file:
            found = out.find_file(path_of(font))
            if not found:
                out.warn(f"the font {font.filepath} is missing or out of bounds; pack it")
            if not found or os.path.abspath(found) != path_of(font):
                font.filepath = os.path.abspath(found) if found else "<builtin>"


def _check_other_paths(out: Writer) -> None:
    """Those of caches, volumes and the like, which objects read as they are evaluated."""
    data = bpy.data
    settled = (data.libraries, data.images, data.fonts, data.sounds, data.movieclips, data.texts)
    known = {path_of(one) for kind in settled for one in kind}
    for path in map(os.path.normpath, bpy.utils.blend_paths(absolute=True, packed=False)):
        if path in known or path == NO_FILE or path.startswith(bpy.app.tempdir):
            continue
        # A folder is judged by a file in it.
        asked = path if os.path.splitext(path)[1] else os.path.join(path, "cache")
        found = out.require_file(asked)
        if found and os.path.abspath(found) != asked:
            raise FileError(f"it names {path}, which is now {found}; correct that in Blender")


def open_file(path: str, out: Writer) -> dict[Any, str]:
    """Returns the images that could not be found, with their paths."""
    warnings, lost = _open(path)
    _check_libraries(out)
    _relocate_images(out, lost)
    _relocate_fonts(out)
    _check_other_paths(out)
    for warning in warnings:
        out.warn(warning)
    return lost
