"""A portable scene as Blender's objects."""

import math
from functools import cache
from typing import Any

import bmesh  # type: ignore[import-not-found]
import bpy
import numpy as np
from mathutils import Matrix, Vector  # type: ignore[import-not-found]

from peers.cycles_materials import make_material
from peers.job import Job
from peers.portable import Color, Floats, Mesh, Part, Scene, Sun

# Blender's panoramas have +z at the top and +x in the middle.
TO_BLENDER = np.array([[0, 0, -1, 0], [-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
IDENTITY = np.eye(4)
GLASS_SUBDIVISIONS, BULB_SUBDIVISIONS = 4, 2  # 1,280 faces, and 80.
SCENE_CHOICES = {"area_lights", "point_lights", "glass_subdivisions", "portal", "shadow_caustics"}


def place(data: Any, matrix: Floats = IDENTITY) -> Any:
    made = bpy.data.objects.new(f"object{len(bpy.data.objects)}", data)
    made.matrix_world = Matrix((TO_BLENDER @ matrix).tolist())
    made.shadow_terminator_geometry_offset = 0
    bpy.context.scene.collection.objects.link(made)
    return made


def sphere_matrix(center: Floats, scale: float) -> Floats:
    matrix = np.diag([scale, scale, scale, 1.0])
    matrix[:3, 3] = center
    return matrix


def set_attribute(data: Any, name: str, kind: str, domain: str, values: Floats) -> None:
    attribute = data.attributes.get(name) or data.attributes.new(name, kind, domain)
    field = "value" if kind == "FLOAT" else "vector"
    attribute.data.foreach_set(field, np.ascontiguousarray(values, np.float32).ravel())


def make_mesh(mesh: Mesh, material: Any) -> Any:
    made, corners = bpy.data.meshes.new("mesh"), mesh.triangles.ravel()
    made.vertices.add(len(mesh.positions))
    made.loops.add(len(corners))
    made.polygons.add(len(mesh.triangles))
    set_attribute(made, "position", "FLOAT_VECTOR", "POINT", mesh.positions)
    made.attributes[".corner_vert"].data.foreach_set("value", corners)
    made.polygons.foreach_set("loop_start", np.arange(0, len(corners), 3, dtype=np.int32))
    made.update(calc_edges=True)
    if mesh.normals is None:
        made.shade_flat()
    else:
        set_attribute(made, "custom_normal", "FLOAT_VECTOR", "POINT", mesh.normals)
    if mesh.uvs is not None:
        made.uv_layers.new().uv.foreach_set("vector", mesh.uvs[corners].ravel())
    made.materials.append(material)
    return made


def place_light(kind: str, strength: Color, matrix: Floats, **settings: object) -> Any:
    light = bpy.data.lights.new(kind, kind)
    light.energy, light.color = max(strength), np.divide(strength, max(strength))
    for name, value in settings.items():
        setattr(light, name, value)
    place(light, matrix).visible_camera = True
    return light


def place_sun(sun: Sun) -> None:
    turn = Vector(sun.direction).to_track_quat("Z", "Y").to_matrix().to_4x4()
    place_light("SUN", sun.irradiance, np.array(turn), angle=sun.angle)


def place_if_panel(mesh: Mesh, radiance: Color, is_portal: bool = False) -> bool:
    """Makes a rectangular lamp an area light, which Cycles samples better."""
    if len(mesh.positions) != 4 or len(mesh.triangles) != 2:
        return False
    across, along, _ = sorted(mesh.positions[1:] - mesh.positions[0], key=np.linalg.norm)
    width, height = float(np.linalg.norm(across)), float(np.linalg.norm(along))
    if abs(across @ along) > 1e-3 * width * height:
        return False
    back, matrix = -mesh.face_normals()[0], np.eye(4)
    x, z = across / width, back / np.linalg.norm(back)
    matrix[:3] = np.transpose([x, np.cross(z, x), z, mesh.positions.mean(axis=0)])
    power = [math.pi * width * height * value for value in radiance]
    light = place_light("AREA", power, matrix, shape="RECTANGLE", size=width, size_y=height)
    light.cycles.is_portal = is_portal
    return True


def place_bulbs(spheres: Floats, radiance: Color) -> None:
    for sphere in spheres:
        radius = float(sphere[3])
        power = [(2 * math.pi * radius) ** 2 * value for value in radiance]
        matrix = sphere_matrix(sphere[:3], 1)
        place_light("POINT", power, matrix, shadow_soft_size=radius, use_soft_falloff=False)


def place_points(spheres: Floats, material: Any) -> None:
    cloud = bpy.data.pointclouds.new("spheres")
    cloud.resize(len(spheres))
    set_attribute(cloud, "position", "FLOAT_VECTOR", "POINT", spheres[:, :3])
    set_attribute(cloud, "radius", "FLOAT", "POINT", spheres[:, 3])
    cloud.materials.append(material)
    place(cloud)


def place_balls(spheres: Floats, material: Any, subdivisions: int) -> None:
    """Instances of a mesh with the sphere's area."""
    ball, mesh = bmesh.new(), bpy.data.meshes.new("ball")
    bmesh.ops.create_icosphere(ball, subdivisions=subdivisions, radius=1)
    scale = math.sqrt(4 * math.pi / sum(face.calc_area() for face in ball.faces))
    ball.to_mesh(mesh)
    mesh.shade_smooth()
    mesh.materials.append(material)
    for sphere in spheres:
        place(mesh, sphere_matrix(sphere[:3], scale * sphere[3]))


def set_world(panorama: Floats) -> None:
    height, width, _ = panorama.shape
    image = bpy.data.images.new("panorama", width, height, float_buffer=True)
    opaque = np.dstack([panorama[::-1], np.ones((height, width), np.float32)])
    image.pixels.foreach_set(opaque.ravel())
    bpy.context.scene.world = bpy.data.worlds.new("world")
    tree = bpy.context.scene.world.node_tree
    node = tree.nodes.new("ShaderNodeTexEnvironment")
    node.image = image
    tree.links.new(node.outputs["Color"], tree.nodes["Background"].inputs["Color"])


def set_camera(scene: Scene) -> None:
    camera = bpy.data.cameras.new("camera")
    camera.sensor_fit, camera.clip_start, camera.clip_end = "HORIZONTAL", 1e-3, 1e7
    camera.angle = scene.camera.fov
    bpy.context.scene.camera = place(camera, scene.camera.matrix)


def enable_shadow_caustics() -> None:
    """Manifold next event estimation, from every light through all glass to everything else.
    The sky takes part only where it is the only light."""
    if bpy.context.scene.world and not bpy.data.lights:
        bpy.context.scene.world.cycles.is_caustics_light = True
    for made in bpy.data.objects:
        if made.type == "LIGHT":
            made.data.cycles.is_caustics_light = True
        elif made.type == "MESH":
            is_glass = made.data.materials[0].name.startswith("glass")
            made.cycles.is_caustics_caster = is_glass
            made.cycles.is_caustics_receiver = not is_glass


def build(scene: Scene, job: Job) -> None:
    @cache
    def material(number: int) -> Any:
        return make_material(scene.materials[number], job.folder)

    def mesh(part: Part) -> Any:
        return make_mesh(part.mesh, material(part.material))

    set_camera(scene)
    for part in scene.parts:
        radiance = scene.materials[part.material].emission
        if not (radiance and job.choices["area_lights"] and place_if_panel(part.mesh, radiance)):
            place(mesh(part))
    for number, spheres in scene.spheres.items():
        radiance = scene.materials[number].emission
        if radiance and job.choices["point_lights"]:
            place_bulbs(spheres, radiance)
        elif radiance:
            place_balls(spheres, material(number), BULB_SUBDIVISIONS)
        elif scene.materials[number].type == "glass":  # Points cannot be hit from inside.
            subdivisions = int(job.choices.get("glass_subdivisions", GLASS_SUBDIVISIONS))
            place_balls(spheres, material(number), subdivisions)
        else:
            place_points(spheres, material(number))
    for prototype in scene.prototypes:
        for data in map(mesh, prototype.parts):
            for matrix in prototype.matrices:
                place(data, matrix)
    for sun in scene.suns:
        place_sun(sun)
    if scene.panorama is not None:
        set_world(scene.panorama)
    if scene.portal and job.choices.get("portal"):
        place_if_panel(scene.portal, [1, 1, 1], is_portal=True)
    if job.choices.get("shadow_caustics"):
        enable_shadow_caustics()
