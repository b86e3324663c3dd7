"""Converts Blender's scenes, for the importer of .blend files and for the add-on.

scene.py walks the objects. A material goes from graph.py's links, through nodes.py and surfaces.py,
to expressions (values.py), which textures.py turns into Irradia's textures.
"""

from .importer import read

__all__ = ["read"]
