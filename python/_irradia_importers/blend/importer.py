"""Reads a .blend file as Blender's own render of it would see it."""

import math
from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ..interface import FileError, Request, Writer
from .camera import convert_camera, display, picture_size
from .opening import open_file
from .scene import Converter
from .shot import background, stage, write_shot
from .world import World

DIMMEST_WORLD = 0.06  # A little above that of a new file, which is not meant to light anything.


class Visitor(bpy.types.RenderEngine):  # type: ignore[misc]
    """Only a render engine is shown the scene with its render settings and visibility."""

    bl_idname = bl_label = "IRRADIA_IMPORTER"
    visit: Callable[[Any, Any], None]

    def render(self, depsgraph: Any) -> None:
        Visitor.visit(self, depsgraph)


def read(request: Request, out: Writer) -> None:
    converter = Converter(out)
    converter.images.lost = open_file(request.path, out)
    scene = _choose_scene(request.scene)
    if request.variant or request.animation not in (None, "0", "timeline"):
        out.warn("a .blend file has no variants, and one animation, so that choice is ignored")
    rate = scene.render.fps / scene.render.fps_base
    out.describe(z_is_up=True, seconds=max(scene.frame_end, 1) / rate)
    saved = scene.frame_current, scene.frame_subframe
    if request.time is not None:
        frame = round(min(max(request.time * rate, -1e6), 1e6), 4)
        scene.frame_current, scene.frame_subframe = math.floor(frame), frame % 1
    converter.obeys_culling = "EEVEE" in scene.render.engine
    has_camera = scene.camera is not None and scene.camera.type == "CAMERA"
    size = picture_size(scene)

    def visit(engine: Any, depsgraph: Any) -> None:
        scene.render.resolution_x, scene.render.resolution_y = size
        camera = write_shot(engine, depsgraph, converter)
        if request.is_whole_scene:
            if has_camera:
                out.add("cameras", "", camera | {"aspect": size[0] / size[1]}, scene.camera.name)
            _write_other_cameras(depsgraph, out, size[0] / size[1])
            _write_surroundings(depsgraph, converter, has_camera, size)

    try:
        _render(scene, visit, out)
    finally:
        scene.frame_current, scene.frame_subframe = saved
    if bpy.app.autoexec_fail:
        out.warn("its scripts, and drivers that need Python, are not run; bake what they do")


def _choose_scene(choice: str | None) -> Any:
    scenes = list(bpy.data.scenes)
    if choice is None:
        return bpy.context.scene
    if choice in bpy.data.scenes:
        return bpy.data.scenes[choice]
    if choice.isdecimal() and int(choice) < len(scenes):
        return scenes[int(choice)]
    names = ", ".join(f"'{scene.name}'" for scene in scenes)
    raise FileError(f"it has no scene '{choice}'; choose from {names}")


def _render(scene: Any, visit: Callable[[Any, Any], None], out: Writer) -> None:
    """Starts a render of the first view layer, of a few pixels, which only calls `visit`."""
    errors: list[BaseException | None] = []

    def visit_once(engine: Any, depsgraph: Any) -> None:
        try:
            errors.append(visit(engine, depsgraph))  # type: ignore[func-returns-value]
        except BaseException as error:  # Blender would only print it.
            errors.append(error)

    layers = [layer for layer in scene.view_layers if layer.use] or scene.view_layers[:1]
    if len(layers) > 1:
        out.warn(f"of its view layers, only '{layers[0].name}' is rendered")
    for owner in bpy.data.objects:
        if owner.type in ("GREASEPENCIL", "GPENCIL") and not owner.hide_render:
            out.warn(f"object '{owner.name}': Grease Pencil is left out; convert it to a mesh")
            owner.hide_render = True  # Blender would draw it, for which it needs a GPU.
    if not Visitor.is_registered:
        bpy.utils.register_class(Visitor)
    Visitor.visit = visit_once
    render, camera = scene.render, scene.camera
    before = render.engine, picture_size(scene)
    render.engine, render.resolution_percentage = Visitor.bl_idname, 100
    render.resolution_x = render.resolution_y = 4
    if not camera or camera.type != "CAMERA":
        scene.camera = bpy.data.objects.new("", bpy.data.cameras.new(""))
    try:
        with bpy.context.temp_override(scene=scene):
            bpy.ops.render.render(layer=layers[0].name)
    finally:
        render.engine, (render.resolution_x, render.resolution_y) = before
        if not camera or camera.type != "CAMERA":
            scene.camera = camera
    if not errors:
        raise FileError("Blender refuses to render it; try it there")
    if errors[0]:
        raise errors[0]


def _write_other_cameras(depsgraph: Any, out: Writer, aspect: float) -> None:
    for owner in depsgraph.objects:
        if owner.type == "CAMERA" and owner.original != depsgraph.scene.camera:
            camera = convert_camera(owner, depsgraph, out) | {"aspect": aspect}
            out.add("cameras", owner.name_full, camera, owner.name)


def _is_lit(converter: Converter, world: World, has_camera: bool) -> bool:
    is_bright = np.max(world.environment.get("color", 1)) > DIMMEST_WORLD
    return bool(is_bright or converter.has_lamps or (has_camera and converter.has_glow))


def _write_surroundings(
    depsgraph: Any, converter: Converter, has_camera: bool, size: list[int]
) -> None:
    """A file that has no light of its own is a model, and gets the studio as any other does."""
    scene, world, out = depsgraph.scene_eval, converter.world(depsgraph), converter.out
    if not _is_lit(converter, world, has_camera):
        return
    out.set("environment", world.environment)
    out.set("stage", stage(converter, world))
    image = display(scene, out) | {"background": background(scene, world)}
    out.set("image", image | {"size": size if has_camera else None})
