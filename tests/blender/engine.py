"""Uses the add-on as Blender's user, or its window, would."""

import sys
import time

import bpy
import kit
import numpy as np
from kit import Node, glow

PACKAGE = "bl_ext.user_default.irradia"


def _room(samples=16):
    scene = kit.start(samples=samples)
    kit.world((0.3, 0.3, 0.3))
    kit.shape("plane", Node("BsdfDiffuse"), size=5)
    cube = kit.shape("cube", Node("BsdfDiffuse", Color=(0.8, 0.2, 0.1)), (0, 0, 0.5), size=1)
    cube.pass_index, cube.data.materials[0].pass_index = 7, 3
    kit.light("POINT", (-1, -1, 2.5), energy=100)
    kit.camera((3, -6, 4))
    return scene, cube


def passes(folder):
    """Saves a file with layers from each engine."""
    scene, _ = _room()
    for name in (
        "z",
        "position",
        "normal",
        "uv",
        "diffuse_color",
        "object_index",
        "material_index",
    ):
        setattr(bpy.context.view_layer, f"use_pass_{name}", True)
    if bpy.app.version >= (5, 0):
        scene.render.image_settings.media_type = "MULTI_LAYER_IMAGE"
    scene.render.image_settings.file_format = "OPEN_EXR_MULTILAYER"
    for engine in ("IRRADIA", "CYCLES"):
        scene.render.engine, scene.render.filepath = engine, f"{folder}/{engine}.exr"
        bpy.ops.render.render(write_still=True)


def denoising():
    """Few samples with and without it, and many without."""
    scene, _ = _room(samples=4)
    noisy = kit.render()
    scene.irradia.denoise = True
    denoised = kit.render()
    scene.irradia.samples, scene.irradia.denoise = 128, False
    return noisy, denoised, kit.render()


def animation():
    """Its frames, and each as a still."""
    scene, cube = _room(samples=2)
    color = cube.data.materials[0].node_tree.nodes["Diffuse BSDF"].inputs["Color"]
    ball = kit.shape("ico_sphere", glow((0, 1, 0)), (-1.5, 0, 1), radius=0.5)
    for frame in (1, 2, 3):
        cube.location.x, ball.hide_render = frame - 2, frame == 2
        color.default_value[2] = frame / 3
        cube.keyframe_insert("location", frame=frame)
        ball.keyframe_insert("hide_render", frame=frame)
        color.keyframe_insert("default_value", frame=frame)
    scene.frame_end, scene.render.engine = 3, "IRRADIA"
    scene.render.filepath = str(kit.FOLDER / "frame-#")
    bpy.ops.render.render(animation=True)
    frames, stills = [kit.read(kit.FOLDER / f"frame-{n}.exr") for n in (1, 2, 3)], []
    for frame in (1, 2, 3):
        scene.frame_set(frame)
        stills.append(kit.render())
    return frames, stills


def cancelled():
    """The progress that a long render reports, until its user breaks it off."""
    scene, _ = _room(samples=2**24)
    engine, fractions = sys.modules[f"{PACKAGE}.engine"].Engine, []
    scene.irradia.time = 5
    window = {"update_progress": fractions.append, "test_break": lambda: any(fractions)}
    find = engine.__getattribute__  # Blender's own methods cannot be overridden.
    engine.__getattribute__ = lambda self, name: window.get(name) or find(self, name)
    try:
        scene.render.engine = "IRRADIA"
        bpy.ops.render.render()
    finally:
        del engine.__getattribute__
    return fractions


def viewport():
    """For each edit: the arrays that it sent, the picture, and that of a new viewport."""
    scene, cube = _room()
    scene.irradia.viewport_samples = 2
    module, package = sys.modules[f"{PACKAGE}.viewport"], sys.modules["irradia"]
    view = {"from": [3, -6, 4], "at": [0, 0, 0], "up": [0, 0, 1]}

    def finished(shown):
        shown.look(scene, dict(view), (24, 16))
        while shown.refiner.is_busy:
            time.sleep(0.002)
        assert shown.refiner.picture.status == "Sample 2/2", shown.refiner.picture.status
        return shown.refiner.picture.pixels

    def new_viewport():
        shown = module.Viewport()
        shown.update(bpy.context.evaluated_depsgraph_get())
        return shown

    def reshape():
        cube.data.vertices[1].co.z = 1.5

    def reshape_in_edit_mode():
        bpy.context.view_layer.objects.active = cube
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.mesh.subdivide(smoothness=1)

    nodes, sky = cube.data.materials[0].node_tree.nodes, scene.world.node_tree.nodes[-1]
    edits = {
        "orbit": lambda: view.update({"from": [-3, -6, 4]}),
        "move": lambda: kit.assign(cube, location=(1, 0, 0.5)),
        "recolor": lambda: kit.assign(nodes[-1].inputs["Color"], default_value=(0, 0, 1, 1)),
        "dim the lamp": lambda: kit.assign(bpy.data.lights[0], energy=30),
        "dim the world": lambda: kit.assign(sky.inputs["Strength"], default_value=0.2),
        "reshape": reshape,
        "add a copy": lambda: kit.place(cube.data, (-1, 0, 0.5), name="Copy"),
        "delete": lambda: bpy.data.objects.remove(bpy.data.objects["Plane"]),
        "reshape in edit mode": reshape_in_edit_mode,
    }
    live, results, sent = new_viewport(), {}, []
    results["start"] = [], finished(live), finished(new_viewport())
    editor, copy = package._editor.Editor, package._editor.Editor._copy
    editor._copy = lambda *arguments: (sent.append(arguments[2]), copy(*arguments))
    bpy.app.handlers.depsgraph_update_post.append(lambda _, depsgraph: live.update(depsgraph))
    try:
        for name, edit in edits.items():
            sent.clear()
            edit()
            bpy.context.view_layer.update()
            picture = finished(live)
            results[name] = list(sent), picture, np.array(finished(new_viewport()))
    finally:
        bpy.app.handlers.depsgraph_update_post.clear()
        editor._copy = copy
    return results
