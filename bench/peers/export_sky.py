"""Any environment becomes an equirectangular picture in the world's own axes, and suns."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from peers.portable import Floats, Sun


def directions(width: int, height: int) -> Floats:
    down, around = np.mgrid[:height, :width] + 0.5
    down, around = down * np.pi / height, around * 2 * np.pi / width
    sine = np.sin(down)
    return np.stack([-sine * np.sin(around), np.cos(down), sine * np.cos(around)], -1)


def equirectangular_place(x: Floats, y: Floats, z: Floats) -> tuple[Floats, Floats]:
    return np.arctan2(x, -z) / (2 * np.pi) + 0.5, np.arctan2(np.hypot(x, z), y) / np.pi


def equal_area_place(x: Floats, y: Floats, z: Floats) -> tuple[Floats, Floats]:
    radius = np.sqrt(np.maximum(1 - abs(z), 0))
    v = radius * np.arctan2(abs(y), abs(x)) * 2 / np.pi
    u, v = np.where(z < 0, [1 - v, 1 - radius + v], [radius - v, v])
    return (np.copysign(u, x) + 1) / 2, (np.copysign(v, y) + 1) / 2


def read_panorama(dump: Path, environment: dict[str, Any] | None) -> Floats | None:
    if environment is None:
        return None
    width = environment["width"]  # Irradia's texels have a border of one.
    texels = np.fromfile(dump / "panorama", np.float32).reshape(-1, width + 2, 4)[..., :3]
    texels *= environment["scale"]
    height = len(texels) - 2
    is_equal_area = environment["is_equal_area"]
    size = (round(width * 2**0.5), round(width / 2**0.5)) if is_equal_area else (width, height)
    local = np.moveaxis(directions(*size) @ np.array(environment["axes"]).T, -1, 0)
    u, v = (equal_area_place if is_equal_area else equirectangular_place)(*local)
    x, y = u * width + 0.5, v * height + 0.5
    column, row = x.astype(int), y.astype(int)
    right, down = (x - column)[..., None], (y - row)[..., None]
    above, below = (
        texels[i, column] * (1 - right) + texels[i, column + 1] * right for i in (row, row + 1)
    )
    return np.asarray(above * (1 - down) + below * down, np.float32)


def read_sun(sun: dict[str, Any]) -> Sun:
    depth = sun["depth"]  # 1 - the cosine of its radius. Parallel light has 0, and an irradiance.
    projected_solid_angle = math.pi * depth * (2 - depth) if depth > 0 else 1
    irradiance = [value * projected_solid_angle for value in sun["radiance"]]
    return Sun(np.array(sun["direction"]), irradiance, 2 * math.acos(1 - depth))
