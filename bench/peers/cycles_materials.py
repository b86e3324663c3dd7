"""Portable materials as Cycles' shader nodes."""

from pathlib import Path
from typing import Any

import bpy

from peers.portable import Color, Material, Texture

SURFACE = {"roughness": "Roughness", "ior": "IOR", "metallic": "Metallic"}
NODES = {  # Each type's node, and the sockets that its inputs go to.
    "diffuse": ("ShaderNodeBsdfDiffuse", {"color": "Color"}),
    "metal": ("ShaderNodeBsdfMetallic", SURFACE | {"eta": "IOR", "k": "Extinction"}),
    "glass": ("ShaderNodeBsdfGlass", SURFACE | {"color": "Color"}),
    "plastic": ("ShaderNodeBsdfPrincipled", SURFACE | {"color": "Base Color"}),
    "principled": ("ShaderNodeBsdfPrincipled", SURFACE | {"color": "Base Color"}),
}


def image_output(tree: Any, texture: Texture, folder: Path) -> Any:
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(str(folder / texture.file), check_existing=True)
    node.image.colorspace_settings.name = "sRGB" if texture.is_srgb else "Non-Color"
    return node.outputs["Color"]


def scattering_node(tree: Any, material: Material, folder: Path) -> Any:
    kind, sockets = NODES[material.type]
    node = tree.nodes.new(kind)
    if material.type == "metal":
        node.fresnel_type = "PHYSICAL_CONDUCTOR"
    if material.type != "diffuse":
        node.distribution = "MULTI_GGX" if material.type == "principled" else "GGX"
    for name in material.inputs.keys() & sockets:
        value, socket = material.inputs[name], node.inputs[sockets[name]]
        if isinstance(value, Texture):
            tree.links.new(image_output(tree, value, folder), socket)
        else:
            forms = {"VALUE": value[0], "VECTOR": value, "RGBA": [*value, 1]}
            socket.default_value = forms[socket.type]
    if isinstance(normals := material.inputs.get("normal"), Texture):
        normal_map = tree.nodes.new("ShaderNodeNormalMap")
        tree.links.new(image_output(tree, normals, folder), normal_map.inputs["Color"])
        tree.links.new(normal_map.outputs["Normal"], node.inputs["Normal"])
    return node


def front_emission_node(tree: Any, radiance: Color) -> Any:
    emission, mix = tree.nodes.new("ShaderNodeEmission"), tree.nodes.new("ShaderNodeMixShader")
    emission.inputs["Color"].default_value = [*radiance, 1]
    tree.links.new(tree.nodes.new("ShaderNodeNewGeometry").outputs["Backfacing"], mix.inputs[0])
    tree.links.new(emission.outputs[0], mix.inputs[1])
    return mix


def make_material(material: Material, folder: Path) -> Any:
    made = bpy.data.materials.new(material.type)
    tree = made.node_tree
    if material.emission:
        node = front_emission_node(tree, material.emission)
        made.cycles.emission_sampling = "FRONT"
    else:
        node = scattering_node(tree, material, folder)
    tree.links.new(node.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    return made
