"""Cameras, and the picture's settings."""

import math
from typing import Any

import numpy as np

from ..interface import Writer
from .values import Array

Camera = dict[str, Any]
Border = tuple[float, float, float, float]  # Left, right, bottom and top, from 0 to 1.

WHOLE: Border = (0, 1, 0, 1)
TONEMAPS = {"Standard": "none", "Raw": "none", "AgX": "agx", "Khronos PBR Neutral": "neutral"}


def picture_size(scene: Any) -> list[int]:
    render = scene.render
    sides = render.resolution_x, render.resolution_y
    return [max(side * render.resolution_percentage // 100, 1) for side in sides]


def pose(matrix: Array, distance: float = 1, suffix: str = "") -> Camera:
    """`at` is that far ahead."""
    position, (up, back) = matrix[:3, 3], matrix[:3, 1:3].T
    ahead = -back * distance / np.linalg.norm(back)
    vectors = {"from": position, "at": position + ahead, "up": up}
    return {name + suffix: vector.tolist() for name, vector in vectors.items()}


def lens(projection: Array, border: Border = WHOLE) -> Camera:
    """Of one of OpenGL's projection matrices, or of a part of its picture."""
    is_parallel = projection[3, 3] != 0
    full = 2 / projection.diagonal()[:2]
    middle = (-projection[:2, 3] if is_parallel else projection[:2, 2]) * full / 2
    low, high = np.reshape(border, (2, 2)).T
    size = full * (high - low)
    shift = ((middle + full * (low + high - 1) / 2) / size).round(7).tolist()
    if is_parallel:
        return {"type": "orthographic", "size": size.tolist(), "shift": shift}
    fov = np.degrees(2 * np.arctan(size / 2)).clip(1e-4, 179.9)
    return {"type": "perspective", "fov": fov.tolist(), "shift": shift}


def focus(owner: Any, matrix: Array) -> Camera:
    data = owner.data
    if not data.dof.use_dof:
        return {}
    distance = data.dof.focus_distance
    if target := data.dof.focus_object:
        point = target.matrix_world
        if target.pose and (bone := target.pose.bones.get(data.dof.focus_subtarget)):
            point = point @ bone.matrix
        axis = matrix[:3, 2] / np.linalg.norm(matrix[:3, 2])
        distance = abs(float((np.array(point.translation) - matrix[:3, 3]) @ axis))
    focal_length = 1 if data.type == "ORTHO" else data.lens / 1000
    aperture = focal_length / max(data.dof.aperture_fstop, 1e-5)
    return {"aperture": aperture, "focus_distance": max(distance, 1e-5)}


def convert_camera(owner: Any, depsgraph: Any, out: Writer, border: Border = WHOLE) -> Camera:
    data, render, matrix = owner.data, depsgraph.scene.render, np.array(owner.matrix_world)
    width, height = picture_size(depsgraph.scene)
    # The viewer orbits the point that a camera looks at, and most scenes are around their origin.
    distance = max(float(matrix[:3, 3] @ matrix[:3, 2] / np.linalg.norm(matrix[:3, 2])), 1)
    camera = pose(matrix, distance) | {"near": data.clip_start}
    if np.linalg.det(matrix) < 0:
        camera["mirror"] = True
    if data.type == "PANO" and data.panorama_type == "EQUIRECTANGULAR":
        return camera | {"type": "equirectangular"}
    if data.type == "PANO" and data.panorama_type == "FISHEYE_EQUIDISTANT":
        angle = math.degrees(data.fisheye_fov)
        return camera | {"type": "fisheye", "fov": [angle, angle], "max_fov": min(angle, 360)}
    if data.type not in ("PERSP", "ORTHO"):
        out.warn(f"camera '{owner.name}': its kind of lens is not supported, so it is perspective")
    pixel = {"scale_x": render.pixel_aspect_x, "scale_y": render.pixel_aspect_y}
    projection = np.array(owner.calc_matrix_camera(depsgraph, x=width, y=height, **pixel))
    camera |= lens(projection, border) | focus(owner, matrix)
    if border == WHOLE and render.pixel_aspect_x == render.pixel_aspect_y:
        # With one number, a picture of another shape is not stretched.
        extent = "size" if data.type == "ORTHO" else "fov"
        is_wide = {"AUTO": width >= height}.get(data.sensor_fit, data.sensor_fit == "HORIZONTAL")
        camera[extent] = camera[extent][0 if is_wide else 1]
        camera["axis"] = "horizontal" if is_wide else "vertical"
    return camera


def display(scene: Any, out: Writer) -> dict[str, Any]:
    """For a picture that Blender's own colour management will not see."""
    view = scene.view_settings
    tonemap = TONEMAPS.get(view.view_transform)
    if not tonemap:
        tonemap = "aces" if view.view_transform.startswith("ACES") else "agx"
    if view.view_transform not in TONEMAPS or view.look != "None" or view.use_curve_mapping:
        out.warn(f"its view transform, look and curves become the tone map '{tonemap}'")
    return {"tonemap": tonemap, "exposure": view.exposure}
