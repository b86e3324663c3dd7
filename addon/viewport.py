"""The 3D view's Rendered mode."""

import weakref
from typing import Any

import bpy
import numpy as np

from _irradia_importers.blend import camera, shot
from _irradia_importers.blend.scene import Converter

from .refiner import Goal, Picture, Refiner
from .settings import options, render_settings
from .writer import LiveWriter

POLL_SECONDS = 1 / 60


class Viewport:
    def __init__(self) -> None:
        self.refiner: Refiner | None = None
        self._options: Any = None
        self._goal: Goal | None = None
        self._drawn: tuple[Picture, Any] | None = None  # With its texture.
        self._is_watching = False

    def update(self, depsgraph: Any, space: Any = None) -> None:
        """Converts what has changed."""
        scene = depsgraph.scene_eval
        if self._options != options(scene):
            self._start(scene)
        self._converter.forget(depsgraph.updates)
        self._converter.write(
            depsgraph, is_shown=lambda owner: not space or owner.visible_in_viewport_get(space)
        )
        world = self._converter.world(depsgraph)
        self._writer.set("environment", world.environment)
        self._writer.set("stage", shot.stage(self._converter, world))
        self._writer.set("image", {"background": shot.background(scene, world)})
        self._writer.sweep()
        for message in self._writer.take_warnings():
            print(f"Irradia: {message}")

    def _start(self, scene: Any) -> None:
        if self.refiner:
            self.refiner.close()
        self._options, self._writer = options(scene), LiveWriter()
        self._converter, self.refiner = Converter(self._writer), Refiner(self._options)
        weakref.finalize(self, self.refiner.close)

    def look(self, scene: Any, view: camera.Camera, size: tuple[int, int]) -> None:
        """Starts the picture again if anything has changed."""
        assert self.refiner
        self._writer.set("camera", view)
        limits = {"spp": scene.irradia.viewport_samples, "noise": None, "time": None}
        goal, edits = Goal(size, render_settings(scene) | limits), self._writer.take_edits()
        if edits or goal != self._goal:
            self._goal = goal
            self.refiner.restart(edits, goal)

    def draw(self, engine: Any, context: Any, depsgraph: Any) -> None:
        # These are only there once Blender has a window.
        from gpu import state, types  # type: ignore[attr-defined]
        from gpu_extras.presets import draw_texture_2d  # type: ignore[import-not-found]

        assert self.refiner
        width, height = context.region.width, context.region.height
        pixel = engine.get_preview_pixel_size(depsgraph.scene)
        size = max(width // pixel, 1), max(height // pixel, 1)
        self.look(depsgraph.scene_eval, _view(context, depsgraph), size)
        self._watch(context.region)
        picture = self.refiner.picture
        engine.update_stats("", picture.status)
        if picture.pixels is None:
            self._drawn = picture, None
            return
        if not self._drawn or self._drawn[0] is not picture:
            data = types.Buffer("FLOAT", picture.pixels.size, picture.pixels.reshape(-1))
            sides = picture.pixels.shape[1::-1]
            self._drawn = picture, types.GPUTexture(sides, format="RGBA16F", data=data)
        state.blend_set("ALPHA_PREMULT")
        engine.bind_display_space_shader(depsgraph.scene)
        draw_texture_2d(self._drawn[1], (0, 0), width, height)
        engine.unbind_display_space_shader()
        state.blend_set("NONE")

    def _watch(self, region: Any) -> None:
        """Only Blender's own thread may ask for a redraw, so a timer there looks for pictures."""
        if self._is_watching:
            return
        self._is_watching, owner, address = True, weakref.ref(self), region.as_pointer()

        def poll() -> float | None:
            viewport = owner()
            if not viewport or not viewport.refiner:
                return None
            viewport._is_watching = viewport.refiner.is_busy
            if not viewport._drawn or viewport._drawn[0] is not viewport.refiner.picture:
                _redraw(address)
            return POLL_SECONDS if viewport._is_watching else None

        bpy.app.timers.register(poll, first_interval=POLL_SECONDS)


def _redraw(address: int) -> None:
    """The region may have been closed, so it is looked for among those that there are."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if region.as_pointer() == address:
                    region.tag_redraw()


def _view(context: Any, depsgraph: Any) -> camera.Camera:
    region, space = context.region_data, context.space_data
    matrix = np.array(region.view_matrix.inverted_safe())
    lens = camera.lens(np.array(region.window_matrix))
    if region.view_perspective == "CAMERA" and space.camera and space.camera.type == "CAMERA":
        owner = space.camera.evaluated_get(depsgraph)
        lens |= camera.focus(owner, matrix) | {"near": owner.data.clip_start}
    elif region.is_perspective:
        lens["near"] = space.clip_start
    else:  # A parallel view also shows what is behind its eye.
        matrix[:3, 3] += matrix[:3, 2] * space.clip_end / 2
    return camera.pose(matrix) | lens
