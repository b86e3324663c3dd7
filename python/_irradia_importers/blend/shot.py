"""One frame of a final render, with its motion."""

import math
from typing import Any

import numpy as np

from .camera import WHOLE, Border, Camera, convert_camera, pose
from .scene import Converter, poses_of
from .world import World

OPENINGS = {"START": 0, "CENTER": -0.5, "END": -1}  # In lengths of the exposure.


def write_shot(engine: Any, depsgraph: Any, converter: Converter, border: Border = WHOLE) -> Camera:
    """Writes the objects and lights, and returns the camera. `engine` is a RenderEngine at work."""
    scene = depsgraph.scene
    owner = (engine.camera_override or scene.camera).evaluated_get(depsgraph)
    if not scene.render.use_motion_blur:
        converter.write(depsgraph)
        return convert_camera(owner, depsgraph, converter.out, border)

    def go_to(frame: float) -> None:
        engine.frame_set(math.floor(frame), frame - math.floor(frame))

    now, shutter = scene.frame_current + scene.frame_subframe, scene.render.motion_blur_shutter
    opening = now + OPENINGS[scene.render.motion_blur_position] * shutter
    try:
        go_to(opening + shutter)
        ends, camera_end = poses_of(depsgraph), np.array(owner.matrix_world)
        go_to(opening)
        converter.write(depsgraph, ends)
        camera = convert_camera(owner, depsgraph, converter.out, border)
        if (camera_end != np.array(owner.matrix_world)).any():
            camera |= pose(camera_end, math.dist(camera["from"], camera["at"]), "_end")
        return camera
    finally:
        go_to(now)


def stage(converter: Converter, world: World) -> dict[str, Any]:
    ground = "shadow" if converter.has_shadow_catcher else "none"
    return {"up": "z", "ground": ground, "medium": world.medium}


def background(scene: Any, world: World) -> Any:
    return "transparent" if scene.render.film_transparent else world.background
