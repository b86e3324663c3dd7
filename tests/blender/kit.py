"""Shorthands for building and rendering Blender's scenes."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

FOLDER = Path(tempfile.mkdtemp(dir=bpy.app.tempdir))


def install(extension):
    """As Install from Disk does."""
    bpy.ops.extensions.package_install_files(
        filepath=extension, repo="user_default", enable_on_install=True
    )


def start(size=(48, 32), samples=16):
    """An empty scene, in which Cycles and Irradia are both free of bias."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.threads_mode, scene.render.threads = "FIXED", 1
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.view_settings.view_transform = "Standard"
    cycles = scene.cycles
    cycles.samples, cycles.use_denoising, cycles.use_adaptive_sampling = samples, False, False
    cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    if hasattr(scene, "irradia"):
        scene.irradia.samples, scene.irradia.denoise, scene.irradia.device = samples, False, "cpu"
    return scene


def assign(owner, **settings):
    for name, value in settings.items():
        setattr(owner, name, value)
    return owner


class Node:
    """A node that is yet to be made. Inputs go by identifier, with _ for a space, and the rest of
    the keywords are its properties. `Node(...)["Name"]` is another output than the first."""

    def __init__(self, kind, prepare=None, **settings):
        self.kind, self.prepare, self.settings, self.output = kind, prepare, settings, None

    def __getitem__(self, output):
        return assign(Node(self.kind, self.prepare, **self.settings), output=output)

    def make(self, tree):
        node = tree.nodes.new(self.kind if "Node" in self.kind else f"ShaderNode{self.kind}")
        assign(node, **{name: one for name, one in self.settings.items() if name[0].islower()})
        for name, value in self.settings.items():
            if name[0].isupper():
                names = name, name.replace("_", " ")
                feed(tree, next(one for one in node.inputs if one.identifier in names), value)
        if self.prepare:
            self.prepare(node)
        outputs = (one for one in node.outputs if one.enabled)
        return next(one for one in outputs if self.output in (None, one.identifier))


def feed(tree, socket, value):
    if isinstance(value, Node):
        tree.links.new(value.make(tree), socket)
    else:
        socket.default_value = (*value, 1)[:4] if socket.type == "RGBA" else value


def shade(owner, **outputs):
    """Leads nodes to the output of a material, world or light."""
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    tree = owner.node_tree
    end = tree.get_output_node("ALL")
    tree.links.clear()
    for name, value in outputs.items():
        feed(tree, end.inputs[name], value)
    return owner


def material(surface=None, name="Material", **outputs):
    return shade(bpy.data.materials.new(name), **outputs, **{"Surface": surface} if surface else {})


def world(color, strength=1):
    surface = Node("Background", Color=color, Strength=strength)
    bpy.context.scene.world = shade(bpy.data.worlds.new("World"), Surface=surface)
    assign(bpy.context.scene.world.cycles, sampling_method="MANUAL", sample_map_resolution=16)


def place(data, location=(0, 0, 0), at=None, name=None, **settings):
    made = bpy.data.objects.new(name or data.name, data)
    bpy.context.scene.collection.objects.link(made)
    if at is not None:
        made.rotation_euler = (Vector(location) - Vector(at)).to_track_quat("Z", "Y").to_euler()
    return assign(made, location=location, **settings)


def shape(kind, surface=None, location=(0, 0, 0), is_smooth=False, **settings):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=location, **settings)
    made = bpy.context.object
    if surface:
        made.data.materials.append(material(surface) if isinstance(surface, Node) else surface)
    if is_smooth:
        made.data.shade_smooth()
    return made


def camera(location, at=(0, 0, 0), **settings):
    made = place(assign(bpy.data.cameras.new("Camera"), **settings), location, at)
    bpy.context.scene.camera = made
    return made


def light(kind, location, at=(0, 0, 0), **settings):
    made = place(assign(bpy.data.lights.new(kind, kind), **settings), location, at)
    made.visible_camera = False
    return made


def image(seed=0, size=(6, 4), is_float=False, packs=False, space=None, **settings):
    """Random pixels, from a file."""
    made = bpy.data.images.new("made", *size, alpha=True, float_buffer=is_float)
    pixels = np.random.default_rng(seed).uniform(0.05, 0.95, (size[0] * size[1], 4))
    pixels[:, 3] = pixels[:, 3] if settings.get("alpha_mode") else 1
    made.pixels = pixels.ravel()
    made.file_format = "OPEN_EXR" if is_float else "PNG"
    path = str(FOLDER / f"{len(list(FOLDER.iterdir()))}.{'exr' if is_float else 'png'}")
    made.save(filepath=path)
    bpy.data.images.remove(made)
    loaded = assign(bpy.data.images.load(path), **settings)
    loaded.colorspace_settings.name = space or ("Linear Rec.709" if is_float else "sRGB")
    if packs:
        loaded.pack()
    return loaded


def glow(color, strength=1):
    return Node("Emission", Color=color, Strength=strength)


def read(path):
    """RGBA, with row 0 at the top."""
    loaded = bpy.data.images.load(str(path))
    pixels = np.array(loaded.pixels[:], np.float32).reshape(*loaded.size[:][::-1], 4)[::-1]
    bpy.data.images.remove(loaded)
    return pixels


def render(engine="IRRADIA"):
    scene = bpy.context.scene
    scene.render.engine, scene.render.filepath = engine, str(FOLDER / "picture.exr")
    bpy.ops.render.render(write_still=True)
    return read(scene.render.filepath)


def both():
    return render("IRRADIA"), render("CYCLES")


def save(path, **options):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)
