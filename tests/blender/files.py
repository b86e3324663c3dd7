"""Saves .blend files."""

import shutil
from pathlib import Path

import bpy
import kit
import scenes
from kit import Node, glow


def lit_scene(path):
    """Returns Cycles' picture of it. Its compositor would write a file, and its script another."""
    scene = kit.start()
    scenes.SCENES["modifiers as for a render"]()
    picture = Node("TexImage", image=kit.image(packs=True), interpolation="Closest")
    floor = kit.shape("plane", Node("BsdfPrincipled", Base_Color=picture), (0, 0, -1), size=6)
    kit.light("AREA", (0, -3, 0.5), energy=50, size=2)
    expected = kit.render("CYCLES")
    trap = f"open({str(Path(path).with_name('ran'))!r}, 'w') and 0"
    script = bpy.data.texts.new("startup.py")
    script.write(trap)
    script.use_module = True
    driver = floor.driver_add("location", 0).driver
    driver.expression = f"__import__('builtins').{trap}"
    scene.render.use_freestyle = True
    kit.save(path, compress=True)
    return expected


def from_gltf(models, path):
    """Each is a path, with a scale and an offset in glTF's axes."""
    kit.start()
    bpy.context.scene.render.engine = "BLENDER_EEVEE"
    for model, scale, (x, y, z) in models:
        holder = kit.place(None, (x, -z, y), name="Holder", scale=[scale] * 3)
        bpy.ops.import_scene.gltf(filepath=model)
        for made in bpy.context.selected_objects:
            made.parent = made.parent or holder
    kit.save(path)


def animated(path):
    """A glowing square, at x = frame - 2, in a scene that is not the active one."""
    scene = kit.start((12, 4))
    square = kit.shape("plane", glow((1, 1, 1)), size=1)
    square.driver_add("location", 0).driver.expression = "frame - 2"
    kit.camera((0, 0, 5), type="ORTHO", ortho_scale=3).rotation_euler = 0, 0, 0
    scene.frame_end, scene.name = 3, "Move"
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    kit.save(path)


def with_links(folder):
    """In `folder`/shop, files that lead to an image or a library, there or in the folder above."""
    folder, paths = Path(folder), []
    (folder / "shop").mkdir()
    for place, name in (folder / "shop", "near"), (folder, "far"):
        kit.start()
        shutil.copy(kit.image().filepath, place / f"{name}.png")
        kit.shape("cube").name = "Linked"
        bpy.data.brushes.new("Brush").use_fake_user = True
        kit.save(library := place / f"{name}-library.blend")
        paths.append((place / f"{name}.png", library))

    def add_image(path):
        image = bpy.data.images.load(str(path))
        kit.shape("plane", Node("BsdfDiffuse", Color=Node("TexImage", image=image)))

    def link(path):
        with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
            wanted.objects = ["Linked"]
        bpy.context.scene.collection.objects.link(wanted.objects[0])

    (near_image, near_library), (far_image, far_library) = paths
    kit.start()
    add_image(near_image), add_image(far_image), link(near_library)
    # Neither an appended object nor a linked brush needs its file any more.
    bpy.ops.wm.append(directory=f"{far_library}/Object", filename="Linked", do_reuse_local_id=True)
    with bpy.data.libraries.load(str(far_library), link=True) as (_, wanted):
        wanted.brushes = ["Brush"]
    bpy.context.scene["brush"] = wanted.brushes[0]
    bpy.data.objects["Plane"].modifiers.new("", "OCEAN").show_render = False
    kit.save(folder / "shop/mixed.blend")
    link(far_library)
    kit.save(folder / "shop/outside.blend")
