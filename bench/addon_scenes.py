"""Five scenes as Blender's users make them, for addon_race.py."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector  # type: ignore[import-not-found]

ROOT = Path(__file__).resolve().parent.parent
ASSETS = Path(os.environ.get("IRRADIA_TEST_DATA", ROOT.parent / "shared")) / "assets"

Point = Sequence[float]


def material(color: Point, **inputs: float) -> Any:
    made = bpy.data.materials.new("Material")
    shader = made.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = (*color, 1)
    for name, value in inputs.items():
        shader.inputs[name.replace("_", " ")].default_value = value
    return made


def shape(kind: str, surface: Any, location: Point, scale: Point = (1, 1, 1)) -> Any:
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=location)
    made = bpy.context.object
    made.scale = scale
    made.data.materials.append(surface)
    if kind not in ("cube", "plane"):
        made.data.shade_smooth()
        made.data.set_sharp_from_angle(angle=1.2)
    return made


def aim(data: Any, location: Point, at: Point, **settings: object) -> Any:
    for name, value in settings.items():
        setattr(data, name, value)
    made = bpy.data.objects.new(data.name, data)
    made.location, made.visible_camera = location, False
    made.rotation_euler = (Vector(location) - Vector(at)).to_track_quat("Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(made)
    return made


def light(kind: str, location: Point, at: Point, **settings: object) -> None:
    aim(bpy.data.lights.new(kind, kind), location, at, **settings)


def camera(location: Point, at: Point, lens: float = 50) -> None:
    bpy.context.scene.camera = aim(bpy.data.cameras.new("Camera"), location, at, lens=lens)


def world(color: Point = (1, 1, 1), panorama: str = "", strength: float = 1) -> None:
    bpy.context.scene.world = bpy.data.worlds.new("World")
    tree = bpy.context.scene.world.node_tree
    inputs = tree.nodes["Background"].inputs
    inputs["Color"].default_value, inputs["Strength"].default_value = (*color, 1), strength
    if panorama:
        node = tree.nodes.new("ShaderNodeTexEnvironment")
        node.image = bpy.data.images.load(str(ASSETS / f"env/{panorama}/{panorama}_1k.hdr"))
        tree.links.new(node.outputs["Color"], inputs["Color"])


def model(name: str) -> None:
    bpy.ops.import_scene.gltf(filepath=str(min((ASSETS / "gltf" / name).rglob("*.gl*"))))


def product() -> None:
    """A textured bottle on a table, under a panorama."""
    model("WaterBottle")
    shape("plane", material((0.5, 0.5, 0.5), Roughness=0.3), (0, 0, -0.13))
    world(panorama="studio_small_03", strength=0.4)
    camera((0.3, -0.6, 0.2), (0, 0, 0))


def portrait() -> None:
    """Subdivided heads of three materials, with three soft boxes."""
    finishes = [
        material((0.7, 0.1, 0.1), Coat_Weight=1),
        material((0.9, 0.7, 0.3), Metallic=1, Roughness=0.3),
        material((0.8, 0.8, 0.8), Roughness=0.7),
    ]
    for x, finish in zip((-2.7, 0, 2.7), finishes, strict=True):
        head = shape("monkey", finish, (x, 0, 1))
        head.data.shade_smooth()
        head.modifiers.new("Subdivision", "SUBSURF").render_levels = 2
    shape("cube", material((0.3, 0.35, 0.4)), (0, 0, -1), (20, 20, 1))
    for location, energy in ((-5, -5, 6), 700), ((6, -4, 3), 200), ((1, 5, 5), 500):
        light("AREA", location, (0, 0, 1), energy=energy, size=3)
    world((0.05, 0.05, 0.05))
    camera((1.5, -11, 3.5), (0, 0, 0.9))


def room() -> None:
    """A chair indoors, with the sun and an area light in the window, and a lamp."""
    model("SheenChair")
    wall, wood = material((0.7, 0.68, 0.62), Roughness=0.8), material((0.3, 0.16, 0.07))
    shape("cube", wood, (0, 0, -0.1), (2.1, 3.1, 0.1))
    for location, scale in [
        ((0, 0, 2.6), (2.1, 3.1, 0.1)),
        *(((0, y, 1.25), (2.1, 0.1, 1.25)) for y in (-3, 1.2)),
        ((2, 0, 1.25), (0.1, 3.1, 1.25)),
        *(((-2, -0.4, z), (0.1, 0.9, 0.35)) for z in (0.35, 2.4)),
        *(((-2, y, 1.25), (0.1, 0.9, 1.25)) for y in (-2.2, 1.4)),
    ]:
        shape("cube", wall, location, scale)
    shape("cylinder", wood, (1, 0.3, 0.25), (0.3, 0.3, 0.25))
    light("SUN", (-3, -0.5, 2.2), (0, 0, 0), energy=4)
    light("AREA", (-2, -0.4, 1.4), (0, -0.4, 1.4), energy=40, size=1.3)
    light("POINT", (1.2, 0.5, 1.6), (0, 0, 0), energy=15, shadow_soft_size=0.08)
    world((0.6, 0.8, 1))
    camera((1.2, -2.6, 1.2), (-0.2, 0, 0.6), lens=28)


def forest() -> None:
    """3,000 instances of a tree, under a sun and an even sky."""
    shape("plane", material((0.25, 0.2, 0.1), Roughness=0.9), (0, 0, 0), (80, 80, 1))
    places = np.random.default_rng(0).uniform((-50, -50, 0.6), (50, 50, 1), (3000, 3))
    points = bpy.data.objects.new("Forest", bpy.data.meshes.new("Forest"))
    points.data.from_pydata(places.tolist(), [], [])
    points.instance_type = "VERTS"
    bpy.context.scene.collection.objects.link(points)
    shape("cone", material((0.08, 0.3, 0.06)), (0, 0, 0), (0.5, 0.5, 1.2)).parent = points
    light("SUN", (2, -1, 1.5), (0, 0, 0), energy=4)
    world((0.4, 0.6, 1), strength=0.7)
    camera((0, -45, 7), (0, -20, 0), lens=35)


def tabletop() -> None:
    """Glass, metal and glazed things, under a spot, a soft box and a dim panorama."""
    shape("plane", material((0.5, 0.4, 0.3), Roughness=0.4), (0, 0, 0), (20, 20, 1))
    glass = material((1, 1, 1), Transmission_Weight=1, Roughness=0)
    shape("uv_sphere", glass, (-1.5, -0.5, 1))
    shape("torus", material((0.9, 0.9, 0.9), Metallic=1, Roughness=0.15), (1.2, -1.5, 0.25))
    shape("cylinder", material((0.1, 0.2, 0.6), Roughness=0.1), (1, 1, 1), (0.8, 0.8, 1))
    light("AREA", (-4, 2, 6), (0, 0, 0), energy=500, size=3)
    light("SPOT", (4, -3, 6), (0, 0, 0), energy=600, shadow_soft_size=0.3)
    world(panorama="studio_small_03", strength=0.05)
    camera((2, -9, 4), (0, 0, 0.6))


SCENES = {scene.__name__: scene for scene in (product, portrait, room, forest, tabletop)}
