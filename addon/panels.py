"""The engine's pages in the Properties editor."""

from typing import Any

import bpy

from .passes import PASSES

# Those of EEVEE's that only show what Cycles and Irradia read too.
EEVEE_PANELS = {
    "DATA_PT_EEVEE_light",
    "DATA_PT_spot",
    "EEVEE_MATERIAL_PT_context_material",
    "EEVEE_MATERIAL_PT_displacement",
    "EEVEE_MATERIAL_PT_surface",
    "EEVEE_MATERIAL_PT_volume",
    "EEVEE_WORLD_PT_surface",
    "EEVEE_WORLD_PT_volume",
}
UNSUITED_PANELS = ("DATA_PT_light", "DATA_PT_area", "VIEWLAYER_PT_freestyle", "RENDER_PT_freestyle")


def borrowed() -> list[Any]:
    """Blender's own panels that suit any engine, and a few more."""
    return [
        panel
        for panel in bpy.types.Panel.__subclasses__()
        if panel.__name__ in EEVEE_PANELS
        or (
            "BLENDER_RENDER" in getattr(panel, "COMPAT_ENGINES", ())
            and not panel.__name__.startswith(UNSUITED_PANELS)
        )
    ]


class Page:
    bl_space_type, bl_region_type = "PROPERTIES", "WINDOW"
    layout: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.engine == "IRRADIA")

    def show(self, owner: Any, *names: str) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        column = self.layout.column()
        for name in names:
            column.prop(owner, name)


class IRRADIA_PT_sampling(Page, bpy.types.Panel):  # type: ignore[misc]
    bl_label, bl_context = "Sampling", "render"

    def draw(self, context: Any) -> None:
        own = context.scene.irradia
        self.show(own, "device")
        self.show(own, "samples", "noise", "time", "viewport_samples", "seed")
        self.show(own, "denoise", "photons", "spectral")


class IRRADIA_PT_film(Page, bpy.types.Panel):  # type: ignore[misc]
    bl_label, bl_context = "Film", "render"

    def draw(self, context: Any) -> None:
        names = "film_transparent", "use_motion_blur", "motion_blur_shutter"
        self.show(context.scene.render, *names)


class IRRADIA_PT_passes(Page, bpy.types.Panel):  # type: ignore[misc]
    bl_label, bl_context = "Passes", "view_layer"

    def draw(self, context: Any) -> None:
        self.show(context.view_layer, *(one.switch for one in PASSES))


OWN = (IRRADIA_PT_sampling, IRRADIA_PT_film, IRRADIA_PT_passes)
