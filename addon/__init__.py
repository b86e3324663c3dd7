"""Irradia as a render engine of Blender. docs/blender.md is the manual."""

import bpy

from . import panels
from .engine import Engine, release
from .settings import Settings

CLASSES = (Settings, Engine, *panels.OWN)
ENDINGS = (bpy.app.handlers.render_complete, bpy.app.handlers.render_cancel)


def register() -> None:
    for one in CLASSES:
        bpy.utils.register_class(one)
    bpy.types.Scene.irradia = bpy.props.PointerProperty(type=Settings)
    for panel in panels.borrowed():
        panel.COMPAT_ENGINES.add(Engine.bl_idname)
    for handlers in ENDINGS:
        handlers.append(release)


def unregister() -> None:
    for handlers in ENDINGS:
        handlers.remove(release)
    for panel in panels.borrowed():
        panel.COMPAT_ENGINES.discard(Engine.bl_idname)
    del bpy.types.Scene.irradia
    for one in reversed(CLASSES):
        bpy.utils.unregister_class(one)
