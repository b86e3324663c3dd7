"""Opens a stranger's file: nothing in it runs, and it leads only to the files that it may."""

import functools
import os
from collections.abc import Iterator
from typing import Any

import bpy

from ..interface import FileError, Writer
from .images import file_of, needs_file, path_of

OLDEST_BLENDER = (4, 2)
SIGNATURES = (b"BLENDER", b"\x1f\x8b", b"\x28\xb5\x2f\xfd")  # Plain, gzip and Zstandard.
RENDERED = (bpy.types.Object, bpy.types.Mesh, bpy.types.Material, bpy.types.World)
NO_FILE = "/dev/null/missing"


@functools.cache
def _open(path: str) -> tuple[list[str], dict[Any, str]]:
    """Returns the warnings, and a place for the paths of the images that are not found."""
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
    # Blender links the brushes that were last used, from its own folder.
    for library in {brush.library for brush in bpy.data.brushes if brush.library}:
        if not any(isinstance(one, RENDERED) for one in library.users_id):
            bpy.data.libraries.remove(library)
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


def _is_import(node: Any) -> bool:
    return bool(node.bl_idname.startswith("GeometryNodeImport"))


def _mute_imports() -> list[str]:
    """Geometry nodes can work out a path as they run, so those that do are not run."""
    warnings = []
    for tree in bpy.data.node_groups:
        for node in tree.nodes:
            if _is_import(node) and node.inputs[0].is_linked:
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


def _modifier_paths(modifier: Any) -> Iterator[str]:
    """Folders end in a slash."""
    if modifier.type == "MESH_CACHE" or getattr(modifier, "is_external", False):
        # Blender saves an empty one as the way to the root.
        yield modifier.filepath if os.path.basename(modifier.filepath) else ""
    elif modifier.type == "OCEAN" and modifier.is_cached:
        yield os.path.join(modifier.filepath, "")
    elif modifier.type == "NODES":
        own = (bake.directory for bake in modifier.bakes if bake.use_custom_path)
        yield from (os.path.join(folder, "") for folder in (modifier.bake_directory, *own))
    elif (domain := getattr(modifier, "domain_settings", None)) and domain.domain_type == "LIQUID":
        yield os.path.join(domain.cache_directory, "")
    cache = getattr(getattr(modifier, "particle_system", modifier), "point_cache", None)
    if cache and cache.use_external:
        yield os.path.join(cache.filepath, "")


def _other_paths() -> Iterator[tuple[Any, str]]:
    """Those that objects read as they are evaluated. Blender's own list also has many that it
    never opens, such as where an appended object came from."""
    for data in (*bpy.data.cache_files, *bpy.data.volumes):
        if data.users and not getattr(data, "packed_file", None):
            yield from ((data, one.filepath) for one in (data, *getattr(data, "layers", ())))
    for owner in bpy.data.objects:
        for modifier in owner.modifiers:
            yield from ((owner, path) for path in _modifier_paths(modifier))
    for tree in bpy.data.node_groups:
        for node in filter(_is_import, tree.nodes):
            yield tree, "" if node.mute else node.inputs[0].default_value


def _check_other_paths(out: Writer) -> None:
    for owner, path in _other_paths():
        # A folder is judged by a file in it.
        asked = path_of(owner, f"{path}cache" if path.endswith("/") else path)
        found = out.require_file(asked) if path else None
        if found and os.path.abspath(found) != asked:
            raise FileError(f"it names {asked}, which is now {found}; correct that in Blender")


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
