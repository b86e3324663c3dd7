"""Blender's own way from glTF to USDZ."""

import bpy


def convert(model, package, materialx):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=model)
    bpy.ops.wm.usd_export(filepath=package, generate_materialx_network=materialx)
