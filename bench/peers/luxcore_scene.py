"""A portable scene as LuxCore's properties: only diffuse and smooth glass, suns and an even sky."""

import math
from typing import Any

import numpy as np
import pyluxcore  # type: ignore[import-not-found]

from peers.job import Job
from peers.portable import Floats, Material, Mesh, Scene, Sun

Node = dict[str, Any]

SPHERE_RINGS = 96


def properties(node: Node) -> Any:
    made = pyluxcore.Properties()
    for name, value in node.items():
        words = np.ravel(int(value) if isinstance(value, bool) else value)
        made.SetFromString(f"{name} = {' '.join(map(str, words))}")
    return made


def under(prefix: str, node: Node) -> Node:
    return {f"{prefix}.{name}": value for name, value in node.items()}


def material_node(material: Material) -> Node:
    if material.emission:
        units = {"power": 0, "efficency": 0}  # Its own spelling. With these, emission is radiance.
        return {"type": "matte", "kd": 0, "emission": material.emission} | under("emission", units)
    if material.type == "diffuse":
        return {"type": "matte", "kd": material.color("color")}
    if material.type == "glass" and material.number("roughness") == 0:
        indices = {"interiorior": material.number("ior"), "exteriorior": 1}
        return {"type": "glass", "kr": 1, "kt": material.color("color")} | indices
    raise ValueError(f"a {material.type} material cannot be exported to LuxCore")


def sun_node(sun: Sun) -> Node:
    radius = sun.angle / 2
    radiance = np.divide(sun.irradiance, math.pi * math.sin(radius) ** 2)
    disk = {"direction": -sun.direction, "theta": math.degrees(radius)}
    return {"type": "distant", "color": radiance} | disk


def sky_node(panorama: Floats) -> Node:
    if not np.allclose(panorama, panorama[0, 0]):
        raise ValueError("an uneven sky cannot be exported to LuxCore")
    return {"type": "constantinfinite", "color": panorama[0, 0]}


def camera_node(scene: Scene, job: Job) -> Node:
    _, up, back, origin = scene.camera.matrix[:3].T
    aspect = job.size[1] / job.size[0]
    pixel = 2 / job.size[0]  # LuxCore's pictures lie one row too low, unless the window is moved.
    return {
        "lookat.orig": origin,
        "lookat.target": origin - back,
        "up": up,
        "fieldofview": math.degrees(scene.camera.fov),
        "screenwindow": [-1, 1, -aspect - pixel, aspect - pixel],
    }


def sphere_mesh(sphere: Floats) -> Mesh:
    """LuxCore has no spheres."""
    down, around = np.mgrid[: SPHERE_RINGS + 1, : 2 * SPHERE_RINGS] * np.pi / SPHERE_RINGS
    ring = np.sin(down)
    normals = np.stack([ring * np.sin(around), np.cos(down), ring * np.cos(around)], -1)
    a = np.arange(down.size).reshape(down.shape)
    b = np.roll(a, -1, 1)
    halves = np.stack([a[:-2], a[1:-1], b[1:-1]], -1), np.stack([a[1:-1], b[2:], b[1:-1]], -1)
    normals = normals.reshape(-1, 3)
    return Mesh(sphere[:3] + sphere[3] * normals, np.reshape(halves, (-1, 3)), normals)


def build(scene: Scene, job: Job) -> Any:
    if scene.prototypes:
        raise ValueError("instances cannot be exported to LuxCore")
    node = under("camera", camera_node(scene, job))
    for number, material in scene.materials.items():
        node |= under(f"materials.material{number}", material_node(material))
    meshes = [(part.material, part.mesh) for part in scene.parts]
    meshes += [(number, sphere_mesh(x)) for number, rows in scene.spheres.items() for x in rows]
    made = pyluxcore.Scene()
    for i, (number, mesh) in enumerate(meshes):
        normals = None if mesh.normals is None else mesh.normals.astype(np.float32, order="C")
        positions = mesh.positions.astype(np.float32, order="C")
        made.DefineMeshExt(f"mesh{i}", positions, mesh.triangles.astype(np.uint32), normals)
        node |= under(f"objects.object{i}", {"shape": f"mesh{i}", "material": f"material{number}"})
    for i, sun in enumerate(scene.suns):
        node |= under(f"lights.sun{i}", sun_node(sun))
    if scene.panorama is not None:
        node |= under("lights.sky", sky_node(scene.panorama))
    made.Parse(properties(under("scene", node)))
    return made
