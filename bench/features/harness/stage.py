"""The usual parts of a race's scene in Blender, given as they are to Irradia, with y up.
peers.cycles_scene has more, such as `place`, `make_mesh` and `set_world`."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from peers.cycles_scene import make_mesh, place
from peers.portable import Floats, Mesh

Point = Sequence[float]


def aimed(start: Point, at: Point, up: Point = (0, 1, 0)) -> Floats:
    """The matrix of a camera or a light, which looks down its own -z."""
    back = np.subtract(start, at) / math.dist(start, at)
    right = np.cross(up, back)
    right /= np.linalg.norm(right)
    matrix = np.eye(4)
    matrix[:3] = np.transpose([right, np.cross(back, right), back, start])
    return matrix


def set_camera(start: Point, at: Point, fov: float) -> None:
    """`fov` is vertical, in degrees."""
    camera = bpy.data.cameras.new("camera")
    camera.sensor_fit, camera.clip_start, camera.clip_end = "VERTICAL", 1e-3, 1e7
    camera.angle_y = math.radians(fov)
    bpy.context.scene.camera = place(camera, aimed(start, at))


def set_even_sky(color: Point) -> None:
    bpy.context.scene.world = bpy.data.worlds.new("world")
    background = bpy.context.scene.world.node_tree.nodes["Background"]
    background.inputs["Color"].default_value = (*color, 1)


def one_node_material(kind: str, output: str = "Surface", **inputs: object) -> tuple[Any, Any]:
    """A material, and its node of that kind. An input's name has _ for each space."""
    material = bpy.data.materials.new(kind)
    tree = material.node_tree
    tree.nodes.clear()
    node, end = tree.nodes.new(kind), tree.nodes.new("ShaderNodeOutputMaterial")
    tree.links.new(node.outputs[0], end.inputs[output])
    for name, value in inputs.items():
        node.inputs[name.replace("_", " ")].default_value = value
    return material, node


def diffuse(color: Point) -> Any:
    return one_node_material("ShaderNodeBsdfDiffuse", Color=(*color, 1))[0]


def place_quad(corners: Sequence[Point], material: Any) -> Any:
    triangles = np.array([[0, 1, 2], [0, 2, 3]], np.int32)
    return place(make_mesh(Mesh(np.array(corners, np.float32), triangles), material))
