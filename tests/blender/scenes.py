"""Small scenes. `compare` renders one with both engines."""

import math

import bpy
import kit
import numpy as np
from kit import Node, glow

RED, GREEN, BLUE = (0.8, 0.2, 0.1), (0.1, 0.7, 0.2), (0.1, 0.3, 0.9)


def compare(name):
    kit.start()
    SCENES[name]()
    return kit.both()


def compare_all():
    return {name: compare(name) for name in SCENES}


def _still_life(**lens):
    kit.shape("plane", Node("BsdfDiffuse"), size=8)
    kit.shape("cube", Node("BsdfDiffuse", Color=RED), (0.5, 0, 0.5), size=1)
    return kit.camera((3, -6, 4), **lens)


def _lit_by(kind, location=(-1, -1, 2.5), scale=(1, 1, 1), **settings):
    _still_life()
    return kit.assign(kit.light(kind, location, color=(1, 0.8, 0.6), **settings), scale=scale)


def _sun_behind_area():
    _lit_by("AREA", (0, -1, 1.5), energy=10, size=2)
    kit.light("SUN", (0, -1, 1.5), energy=1)


def _unseen_panel():
    _still_life()
    kit.shape("plane", glow(GREEN, 4), (0, -1, 1.5)).visible_camera = False


def _under(color):
    kit.world(color)
    kit.shape("uv_sphere", Node("BsdfDiffuse"), is_smooth=True)
    kit.camera((3, -4, 1), lens=14)


def _panorama(**settings):
    turn = Node("Mapping", Vector=Node("TexCoord")["Generated"], Rotation=(0.3, 0, 1))
    return Node("TexEnvironment", image=kit.image(0, (16, 8), True, **settings), Vector=turn)


def _height():
    return Node("SeparateXYZ", Vector=Node("TexCoord")["Generated"])["Z"]


def _seen_by(**lens):
    camera = _still_life(**lens)
    kit.world(_panorama())
    return camera


def _out_of_focus():
    dof = _seen_by().data.dof
    kit.assign(dof, use_dof=True, aperture_fstop=0.1, focus_distance=3)


def _tall_pixels():
    _seen_by(sensor_fit="VERTICAL")
    bpy.context.scene.render.pixel_aspect_y = 1.5


def _border():
    _seen_by()
    edges = {"border_min_x": 0.25, "border_max_x": 0.9, "border_min_y": 0.3, "border_max_y": 0.8}
    kit.assign(bpy.context.scene.render, use_border=True, use_crop_to_border=True, **edges)


def _transparent_film():
    _seen_by()
    bpy.context.scene.render.film_transparent = True


def _stage():
    kit.camera((0, -7, 2))
    kit.world((0.2, 0.2, 0.2))
    kit.light("SUN", (1, -1, 2), energy=3, angle=0.3)


def _modifiers():
    _stage()
    cube = kit.shape("cube", Node("BsdfDiffuse", Color=RED), (-1.5, 0, 0), size=1.5)
    cube.data.materials.append(kit.material(glow(BLUE)))
    cube.data.polygons[3].material_index = 1
    kit.assign(cube.modifiers.new("", "SUBSURF"), levels=0, render_levels=2)
    cube.modifiers.new("", "ARRAY").count = 3
    cube.hide_viewport = True
    kit.shape("monkey", location=(0, -2, 1)).hide_render = True


def _sharp_edges():
    _stage()
    can = kit.shape("cylinder", Node("BsdfDiffuse"), is_smooth=True, vertices=8)
    can.data.set_sharp_from_angle(angle=1)
    can.scale.x = -1.5


def _text_and_curve():
    _stage()
    text = kit.assign(bpy.data.curves.new("", "FONT"), body="Hi", size=3, extrude=0.1)
    text.materials.append(kit.material(glow(GREEN)))
    kit.place(text, (-2, 0, -1), rotation_euler=(math.pi / 2, 0, 0))
    bpy.ops.curve.primitive_bezier_circle_add(location=(1, 0, 0))
    bpy.context.object.data.bevel_depth = 0.2


def _instances():
    _stage()
    group = bpy.data.collections.new("Pair")
    for made in kit.shape("cone", glow(RED), depth=1), kit.light("POINT", (0, -1, 0), energy=20):
        bpy.context.scene.collection.objects.unlink(made)
        group.objects.link(made)
    for x in (-1.5, 1.5):
        kit.place(
            None, (x, 0, 0.7), name="Copy", instance_type="COLLECTION"
        ).instance_collection = group
    grid = kit.shape("grid", location=(0, 0, -0.7), x_subdivisions=2, y_subdivisions=1, size=3)
    grid.instance_type = "VERTS"
    kit.shape("ico_sphere", Node("BsdfDiffuse", Color=BLUE), radius=0.3).parent = grid


def _geometry_nodes(make):
    tree = bpy.data.node_groups.new("", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kit.feed(tree, tree.nodes.new("NodeGroupOutput").inputs[0], make)
    _stage()
    kit.shape("plane").modifiers.new("", "NODES").node_group = tree


def _grid():
    return Node("GeometryNodeMeshGrid", Size_X=3, Size_Y=3)


def _scattered():
    ball = Node("GeometryNodeMeshCube", Size=(0.6, 0.6, 0.6))
    _geometry_nodes(Node("GeometryNodeInstanceOnPoints", Points=_grid(), Instance=ball))


def _hair_curves(surface):
    _stage()
    hair = bpy.data.hair_curves.new("Hair")
    hair.add_curves([4] * 8)
    x, z = np.meshgrid(np.linspace(-2, 2, 8), np.linspace(-1, 1, 4), indexing="ij")
    hair.position_data.foreach_set("vector", np.dstack([x + 0.4 * z**2, 0 * x, z]).ravel())
    radii = hair.attributes.new("radius", "FLOAT", "POINT")
    radii.data.foreach_set("value", (0.12 - 0.05 * z).ravel())
    hair.materials.append(kit.material(surface))
    kit.place(hair)


def _particle_hair():
    _stage()
    head = kit.shape("uv_sphere", Node("BsdfDiffuse"), (0.5, 0, 0), radius=0.6)
    head.data.materials.append(kit.material(glow(Node("TexImage", image=kit.image()))))
    head.modifiers.new("", "PARTICLE_SYSTEM")
    shape = {"radius_scale": 0.08, "hair_length": 1, "count": 20, "material": 2}
    children = {"child_type": "INTERPOLATED", "rendered_child_count": 3}
    kit.assign(head.particle_systems[0].settings, type="HAIR", **shape, **children)


def _displaced():
    _stage()
    ridges = Node("TexWave", Vector=Node("TexCoord")["UV"], Scale=0.6)["Fac"]
    lift = Node("Displacement", Height=ridges, Midlevel=0.3, Scale=1)
    surface = kit.material(glow(ridges), Displacement=lift)
    surface.displacement_method = "DISPLACEMENT"
    kit.shape("grid", surface, x_subdivisions=40, y_subdivisions=1, size=3)


def _volume(shader):
    bpy.utils.expose_bundled_modules()
    import openvdb

    x, y, z = np.mgrid[:12, :8, :16] / 16
    grids = []
    for name, values in ("density", 2 * x + y), ("temperature", 1 + z):
        grid = kit.assign(openvdb.FloatGrid(), name=name)
        grid.transform = openvdb.createLinearTransform(voxelSize=0.1)
        grid.copyFromArray(values.astype(np.float32))
        grids.append(grid)
    openvdb.write(path := str(kit.FOLDER / "plume.vdb"), grids)
    _stage()
    bpy.context.scene.cycles.volume_bounces = 12
    data = kit.assign(bpy.data.volumes.new("Plume"), filepath=path)
    data.materials.append(kit.material(Volume=shader))
    kit.place(data, (-1, 0, -1), scale=(1.5, 1.5, 1.5), rotation_euler=(0, 0.3, 0))


def _in_motion():
    _stage()
    cube = kit.shape("cube", glow(GREEN), size=1)
    for frame, x in (0, -6), (4, 6):
        cube.location.x = x
        cube.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(2)
    bpy.context.scene.render.use_motion_blur = True


SCENES = {
    "point": lambda: _lit_by("POINT", energy=200, shadow_soft_size=0.2),
    "spot": lambda: _lit_by("SPOT", energy=400, spot_size=1.2, spot_blend=0.5),
    "sun": lambda: _lit_by("SUN", energy=3, angle=0.2),
    "area": lambda: _lit_by("AREA", scale=(2, -1, 1), energy=80, shape="RECTANGLE", size_y=1),
    "disk": lambda: _lit_by("AREA", (0, -1, 1.5), energy=30, shape="DISK", size=1.5),
    "area that blocks no light": _sun_behind_area,
    "object that the camera does not see": _unseen_panel,
    "panorama": lambda: _under(_panorama()),
    "packed panorama": lambda: _under(_panorama(packs=True)),
    "adjusted panorama": lambda: _under(Node("Gamma", Color=_panorama(), Gamma=1.2)),
    "gradient world": lambda: _under(Node("ValToRGB", Fac=_height())),
    "shifted lens": lambda: _seen_by(lens=30, shift_x=0.2, shift_y=-0.1),
    "orthographic": lambda: _seen_by(type="ORTHO", ortho_scale=5, shift_x=0.1),
    "equirectangular": lambda: _seen_by(type="PANO", panorama_type="EQUIRECTANGULAR"),
    "fisheye": lambda: _seen_by(type="PANO", panorama_type="FISHEYE_EQUIDISTANT"),
    "depth of field": _out_of_focus,
    "tall pixels": _tall_pixels,
    "render region": _border,
    "transparent film": _transparent_film,
    "modifiers as for a render": _modifiers,
    "sharp edges": _sharp_edges,
    "text and curve": _text_and_curve,
    "instances": _instances,
    "geometry nodes": _scattered,
    "points": lambda: _geometry_nodes(Node("GeometryNodeMeshToPoints", Mesh=_grid(), Radius=0.4)),
    "hair curves": lambda: _hair_curves(glow(Node("HairInfo")["Intercept"])),
    "principled hair": lambda: _hair_curves(
        Node("BsdfHairPrincipled", model="CHIANG", parametrization="MELANIN", Melanin=0.3)
    ),
    "particle hair": _particle_hair,
    "displacement": _displaced,
    "smoke": lambda: _volume(Node("VolumePrincipled", Color=BLUE, Density=2)),
    "fire": lambda: _volume(Node("VolumePrincipled", Blackbody_Intensity=1, Temperature=1300)),
    "motion blur": _in_motion,
}


def sky():
    """A white ball from above, by both engines."""
    kit.start((12, 12))
    kit.world(Node("TexSky", sun_elevation=0.6, sun_rotation=1), 0.03)
    kit.shape("uv_sphere", Node("BsdfDiffuse"), is_smooth=True)
    kit.camera((0, 0, 5), type="ORTHO", ortho_scale=1.4)
    return kit.both()


def noise():
    kit.start((48, 48), samples=4)
    kit.shape("plane", glow(Node("TexNoise", Scale=12, Detail=3)["Fac"]))
    kit.camera((0, 0, 5), type="ORTHO", ortho_scale=1.9)
    return kit.both()


def unsupported():
    kit.start((8, 8), samples=1)
    wood = kit.material(Node("BsdfToon", Color=Node("TexVoronoi")["Color"]), "Wood")
    kit.shape("plane", wood)
    kit.camera((0, 0, 5))
    return kit.render()
