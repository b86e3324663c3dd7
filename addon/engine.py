"""Final renders, and the calls that Blender makes for the viewport."""

import warnings
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

import irradia
from _irradia_importers.blend import shot
from _irradia_importers.blend.camera import WHOLE, Border, picture_size
from _irradia_importers.blend.scene import Converter

from . import passes
from .settings import options, render_settings
from .viewport import Viewport
from .writer import LiveWriter

NO_DENOISER = "This Blender has no Open Image Denoise; name its library in IRRADIA_DENOISER"


class Cancelled(Exception):
    pass


# Blender makes an engine for each frame. The scene outlasts them, so that it keeps what is built.
_kept: dict[str, tuple[irradia.Scene, LiveWriter]] = {}


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def release(*_: Any) -> None:
    """For the end of a still or an animation."""
    _kept.clear()


def _region(scene: Any, width: int, height: int) -> Border:
    """The part of the whole picture that a render of that size is."""
    if not scene.render.use_border:
        return WHOLE
    full_width, full_height = picture_size(scene)
    left = int(scene.render.border_min_x * full_width)
    bottom = int(scene.render.border_min_y * full_height)
    across = left / full_width, (left + width) / full_width
    return *across, bottom / full_height, (bottom + height) / full_height


def _region_size(scene: Any) -> list[int]:
    render, (width, height) = scene.render, picture_size(scene)
    if not render.use_border:
        return [width, height]
    sides = (
        (width, render.border_min_x, render.border_max_x),
        (height, render.border_min_y, render.border_max_y),
    )
    return [int(np.float32(high) * n) - int(np.float32(low) * n) for n, low, high in sides]


def _store(layer: Any, name: str, pixels: NDArray[Any]) -> None:
    layer.passes[name].rect.foreach_set(np.ascontiguousarray(pixels[::-1], np.float32).reshape(-1))


class Engine(bpy.types.RenderEngine):  # type: ignore[misc]
    bl_idname, bl_label = "IRRADIA", "Irradia"
    bl_use_eevee_viewport = True  # For Material Preview.
    bl_use_shading_nodes_custom = False

    _viewport: Viewport | None = None

    def update_render_passes(self, scene: Any = None, view_layer: Any = None) -> None:
        self.register_pass(scene, view_layer, "Combined", 4, "RGBA", "COLOR")
        for one in passes.wanted(view_layer):
            shape = len(one.channels), one.channels, one.socket
            self.register_pass(scene, view_layer, one.name, *shape)

    def render(self, depsgraph: Any) -> None:
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", irradia.SceneWarning)
                self._render(depsgraph)
        except Cancelled:
            release()
        except (irradia.Error, MemoryError) as error:
            release()
            self.error_set(f"Irradia: {error}")
            self.report({"ERROR"}, f"Irradia: {error}")
        for warning in caught:
            self.report({"WARNING"}, str(warning.message))

    def _render(self, depsgraph: Any) -> None:
        self.update_stats("", "Converting the scene")
        size = _region_size(depsgraph.scene)
        live, writer = self._export(depsgraph, size)
        wanted, layer_name = passes.wanted(depsgraph.view_layer), depsgraph.view_layer.name
        result = self.begin_result(0, 0, *size, layer=layer_name)

        def preview(pixels: NDArray[np.float32]) -> None:
            _store(result.layers[0], "Combined", pixels)
            self.update_result(result)

        def progress(fraction: float) -> None:
            self._stop_if_asked()
            self.update_progress(fraction)
            self.update_stats("", f"Rendering: {fraction:.0%}" if fraction < 1 else "Finishing")

        try:
            frame = live.render(
                size=size,
                passes=[one.source for one in wanted] or None,
                progress=progress,
                preview=None if bpy.app.background else preview,
                **render_settings(depsgraph.scene_eval),
            )
            _store(result.layers[0], "Combined", frame.color)
            for one in wanted:
                _store(result.layers[0], one.name, passes.pixels_of(one, frame, writer))
        finally:
            self.end_result(result)
        if depsgraph.scene_eval.irradia.denoise and not frame.info["denoised"]:
            self.report({"WARNING"}, NO_DENOISER)
        samples = frame.info["samples"] / (size[0] * size[1])
        self.update_stats("", f"{samples:.0f} samples" + ", denoised" * frame.info["denoised"])

    def _export(self, depsgraph: Any, size: list[int]) -> tuple[irradia.Scene, LiveWriter]:
        scene = depsgraph.scene_eval
        key = repr((scene.name_full, depsgraph.view_layer.name, options(scene)))
        if key not in _kept:
            release()
            _kept[key] = irradia.Scene(**options(scene)), LiveWriter()
        live, writer = _kept[key]
        converter = Converter(writer)
        writer.set("camera", shot.write_shot(self, depsgraph, converter, _region(scene, *size)))
        world = converter.world(depsgraph)
        writer.set("environment", world.environment)
        writer.set("stage", shot.stage(converter, world))
        writer.set("image", {"background": shot.background(scene, world)})
        writer.sweep()
        for message in writer.take_warnings():
            self.report({"WARNING"}, message)
        for edit in writer.take_edits():
            self._stop_if_asked()
            edit(live)
        return live, writer

    def _stop_if_asked(self) -> None:
        if self.test_break():
            raise Cancelled

    def view_update(self, context: Any, depsgraph: Any) -> None:
        self._viewport = self._viewport or Viewport()
        self._viewport.update(depsgraph, context.space_data)

    def view_draw(self, context: Any, depsgraph: Any) -> None:
        if self._viewport:
            self._viewport.draw(self, context, depsgraph)
