"""Charts with one tile for each material, so that one picture tries many."""

import shutil

import bpy
import kit
from kit import Node, glow

TILE = 16  # Pixels.
RED, BLUE = (0.8, 0.2, 0.1), (0.1, 0.3, 0.9)


def _picture(seed=0, vector=None, image=None, **settings):
    inputs = {"Vector": vector} if vector else {}
    return Node("TexImage", image=image or kit.image(seed, space="Non-Color"), **inputs, **settings)


def _at(space):
    return Node("TexCoord")[space]


def _mapped(vector, **settings):
    steps = {"Location": (0.3, 0.1, 0), "Rotation": (0, 0, 0.5), "Scale": (0.8, 1.3, 1)}
    return Node("Mapping", Vector=vector, **steps, **settings)


def _mix(mode, a, b, amount=0.7):
    inputs = {"Factor_Float": amount, "A_Color": a, "B_Color": b}
    return Node("Mix", data_type="RGBA", blend_type=mode, clamp_result=True, **inputs)


def _ramp(amount):
    def add_stop(node):
        node.color_ramp.elements.new(0.4).color = (*RED, 1)

    return Node("ValToRGB", add_stop, Fac=amount)


def _bend(node):
    for i, curve in enumerate(node.mapping.curves):
        curve.points.new(0.5, 0.3 + 0.12 * i)
    node.mapping.update()


def _mute(node):
    node.mute = True


def _in_group(color):
    group = bpy.data.node_groups.new("Group", "ShaderNodeTree")
    group.interface.new_socket("In", socket_type="NodeSocketFloat")
    group.interface.new_socket("Out", in_out="OUTPUT", socket_type="NodeSocketColor")
    inside = Node("NodeReroute", Input=_mix("MIX", RED, BLUE, Node("NodeGroupInput")))
    kit.feed(group, group.nodes.new("NodeGroupOutput").inputs[0], inside)
    return Node("Group", node_tree=group, Socket_0=color)


def _tiled():
    for number in (1001, 1002, 1012):
        shutil.copy(kit.image(number).filepath, kit.FOLDER / f"tile.{number}.png")
    bpy.ops.image.open(filepath=str(kit.FOLDER / "tile.1001.png"), use_udim_detecting=True)
    (image,) = (one for one in bpy.data.images if one.source == "TILED")
    image.colorspace_settings.name = "sRGB"
    vector = Node("Mapping", Vector=_at("UV"), Scale=(2, 1, 1))
    return _picture(0, vector, image, interpolation="Closest")


def _colors():
    picture, other = _picture(), _picture(1, _mapped(_at("UV")))
    red = Node("SeparateColor", Color=picture)["Red"]
    green = Node("SeparateColor", Color=other)["Green"]
    smooth = _picture(image=kit.image(2, (2, 2)), interpolation="Closest")
    modes = bpy.types.ShaderNodeMix.bl_rna.properties["blend_type"].enum_items.keys()
    operations = "ADD SUBTRACT MULTIPLY DIVIDE POWER MINIMUM GREATER_THAN MODULO SINE PINGPONG"
    alpha = kit.image(3, alpha_mode="CHANNEL_PACKED")
    return {
        "image": picture,
        # Cycles blends the texels of an sRGB image before it decodes them, and Irradia after.
        "sRGB image": smooth,
        "packed image": _picture(image=kit.image(packs=True), interpolation="Closest"),
        "float image": _picture(image=kit.image(is_float=True)),
        "float image in sRGB": _picture(
            image=kit.image(is_float=True, space="sRGB"), interpolation="Closest"
        ),
        "generated image": _picture(
            image=kit.assign(bpy.data.images.new("", 4, 4), generated_color=(*RED, 1))
        ),
        "alpha": _picture(image=alpha)["Alpha"],
        "a channel of UDIM tiles": Node("SeparateColor", Color=_tiled())["Green"],
        "cubic": _picture(interpolation="Cubic"),
        "mapping": other,
        "mapping as a texture": _picture(0, _mapped(_at("UV"), vector_type="TEXTURE")),
        **{
            f"extension {mode}": _picture(0, _mapped(_at("UV")), extension=mode)
            for mode in ("EXTEND", "CLIP", "MIRROR")
        },
        "second UV map": _mix("MIX", picture, _picture(1, Node("UVMap", uv_map="Second"))),
        **{f"image by {space}": _picture(0, _at(space)) for space in ("Generated", "Object")},
        "image by position": _picture(0, Node("NewGeometry")["Position"]),
        "box projection": _picture(0, _mapped(_at("Generated")), projection="BOX"),
        "vertex color": _mix("MULTIPLY", picture, Node("VertexColor", layer_name="Paint"), 1),
        "object color": Node("ObjectInfo")["Color"],
        "two images": _mix("MULTIPLY", picture, other, red),
        "sum of images": Node("Math", operation="ADD", Value=red, Value_001=green),
        "ramp of a product": _ramp(Node("Math", operation="MULTIPLY", Value=red, Value_001=green)),
        **{f"mix {mode}": _mix(mode, smooth, BLUE) for mode in modes},
        **{
            f"math {name}": Node(
                "Math", operation=name, Value=Node("RGBToBW", Color=RED), Value_001=0.2
            )
            for name in operations.split()
        },
        "ramp": _ramp(smooth),
        "curves": Node("RGBCurve", _bend, Color=smooth),
        "hue": Node("HueSaturation", Color=smooth, Hue=0.3, Saturation=1.2, Value=0.8),
        "invert": Node("Invert", Color=picture, Fac=0.9),
        "gamma": Node("Gamma", Color=smooth, Gamma=0.6),
        "contrast": Node("BrightContrast", Color=smooth, Bright=0.1, Contrast=0.4),
        "map range": Node("MapRange", Value=red, To_Min=0.9, To_Max=0.2),
        "black body": Node("Blackbody", Temperature=3000),
        "group": _in_group(red),
        "muted": Node("Invert", _mute, Color=picture),
        "checker": Node("TexChecker", Vector=_mapped(_at("Generated")), Color1=RED, Scale=2),
        "gradient": _ramp(Node("TexGradient", Vector=_mapped(_at("Object")))["Fac"]),
        "wave": Node("TexWave", Vector=_at("UV"), Scale=0.5, bands_direction="Y"),
        "brick": Node("TexBrick", Vector=_at("UV"), Scale=1, Color1=RED, Mortar_Size=0.05),
    }


def _lay_out(surfaces, make):
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = TILE * len(surfaces), TILE
    # Wider than they are seen, so that the pixel filter mixes no two.
    middle = (len(surfaces) - 1) * 1.5
    kit.camera((middle, 0, 5), (middle, 0, 0), type="ORTHO", ortho_scale=3 * len(surfaces))
    scene.camera.rotation_euler = 0, 0, 0
    for i, surface in enumerate(surfaces.values()):
        make(surface, (3 * i, 0, 0))
    return {
        name: [picture[:, i * TILE : (i + 1) * TILE, :3] for picture in pictures]
        for pictures in [kit.both()]
        for i, name in enumerate(surfaces)
    }


def nodes():
    """For each way to compute a colour, its tile from Irradia and from Cycles."""

    def glowing_square(color, location):
        made = kit.shape("plane", glow(color), location, size=2.5)
        made.color = (*BLUE, 1)
        made.data.materials[0].cycles.emission_sampling = "NONE"
        second = made.data.uv_layers.new(name="Second")
        second.uv.foreach_set("vector", (0.9, 0.1, 0.8, 0.7, 0.2, 0.6, 0.3, 0))
        paint = made.data.color_attributes.new("Paint", "BYTE_COLOR", "CORNER")
        paint.data.foreach_set("color", (*RED, 1, *BLUE, 1, 1, 1, 1, 1, 0, 1, 0, 1))

    kit.start()
    return _lay_out(_colors(), glowing_square)


def _surfaces():
    def principled(**inputs):
        return Node("BsdfPrincipled", **{"Base_Color": RED} | inputs)

    matte, clear = Node("BsdfDiffuse", Color=BLUE), Node("BsdfTransparent")
    heights = _picture(image=kit.image(4, (4, 4), is_float=True), interpolation="Cubic")
    normals = _mix("MIX", (0.5, 0.5, 1), _picture(image=kit.image(5, is_float=True)), 0.35)
    is_camera = Node("LightPath")["Is Camera Ray"]
    surfaces = {
        "plastic": principled(Roughness=0.3),
        "no specular": principled(Specular_IOR_Level=0),
        "strong specular": principled(Specular_IOR_Level=1, Base_Color=(0.05, 0.05, 0.05)),
        "metal": principled(Metallic=1, Roughness=0.4),
        "brushed": principled(
            Metallic=1,
            Roughness=0.4,
            Anisotropic=0.8,
            Tangent=Node("Tangent", direction_type="UV_MAP"),
        ),
        "tinted glass": principled(Transmission_Weight=1, Roughness=0.1),
        "coat": principled(Coat_Weight=1, Coat_Roughness=0.2),
        "tinted coat": principled(Base_Color=(0.8, 0.8, 0.8), Coat_Weight=1, Coat_Tint=BLUE),
        "velvet": principled(Sheen_Weight=1, Sheen_Tint=BLUE),
        "dusty glass": principled(Transmission_Weight=1, Roughness=0.1, Sheen_Weight=0.2),
        "dusty wax": principled(Subsurface_Weight=1, Subsurface_Scale=0.1, Sheen_Weight=0.2),
        "clay": Node("BsdfDiffuse", Color=RED, Roughness=1),
        "sheen": Node("BsdfSheen"),
        "subsurface": principled(Subsurface_Weight=1, Subsurface_Scale=0.1),
        "alpha": principled(Alpha=0.4),
        "glowing": principled(Emission_Color=BLUE, Emission_Strength=0.5),
        "normal map": principled(Normal=Node("NormalMap", Color=normals)),
        "bump": principled(Normal=Node("Bump", Height=heights, Distance=0.5)),
        "diffuse": matte,
        "glossy": Node("BsdfAnisotropic", Color=RED, Roughness=0.3),
        "glass": Node("BsdfGlass", IOR=1.4),
        "translucent": Node("BsdfTranslucent", Color=RED),
        "tinted film": Node("BsdfTransparent", Color=BLUE),
        "mix": Node("MixShader", Fac=0.3, Shader=matte, Shader_001=principled(Metallic=1)),
        "cut-out": Node("MixShader", Fac=heights, Shader=clear, Shader_001=matte),
        "added glow": Node("AddShader", Shader=glow(RED), Shader_001=matte),
        "unlit": Node("MixShader", Fac=is_camera, Shader=clear, Shader_001=glow(RED)),
        "unseen": Node("MixShader", Fac=is_camera, Shader=matte, Shader_001=clear),
    }
    ink = Node("VolumeAbsorption", Color=BLUE, Density=0.7)
    return {name: kit.material(surface) for name, surface in surfaces.items()} | {
        "ink": kit.material(Volume=ink),
        "ink in glass": kit.material(Node("BsdfGlass"), Volume=ink),
        "smoke": kit.material(Volume=Node("VolumePrincipled", Color=RED, Anisotropy=0.3)),
        "neon": kit.material(Volume=glow(RED, 0.3)),
        "embers": kit.material(
            Volume=Node("VolumePrincipled", Blackbody_Intensity=1, Temperature=2200)
        ),
        "displacement": kit.material(
            matte, Displacement=Node("Displacement", Height=heights, Scale=0.5)
        ),
    }


def shaders():
    """The same for balls of each material, under a sun and a sky."""
    scene = kit.start(samples=48)
    scene.cycles.volume_bounces = 12
    kit.world((0.3, 0.3, 0.3))
    kit.light("SUN", (0, 2, 1.5), energy=2, angle=0.8)

    def ball(surface, location):
        kit.shape("uv_sphere", surface, location, is_smooth=True, radius=1.2)

    return _lay_out(_surfaces(), ball)
