"""Scenes whose light is hard to find, or passes through glass. Every lamp has a size, so that the
peers' paths can hit it and converge to the same picture."""

import math
from pathlib import Path

import numpy as np
import rooms

from peers.generated import GROUND, Node
from peers.portable import Mesh

BULB_RADIUS = 0.05
EXPOSURE = 10  # Brings the rooms to middle grey, where errors count in proportion.
WINDOW_PORTAL = Mesh(
    np.array([[2.6, 1, 0.5], [2.6, 1, 1.5], [2.6, 2, 1.5], [2.6, 2, 0.5]]),
    np.array([[0, 1, 2], [0, 2, 3]]),
)


def even_sky(color: list[float]) -> Node:
    return {"type": "image", "pixels": [color] * 8, "width": 4}


def window(_: Path) -> Node:
    """A room that is lit only by the sky, through a small window."""
    return rooms.window() | {"environment": even_sky([EXPOSURE] * 3)}


def door_gap(_: Path) -> Node:
    """A room that is lit only by a bulb in the next one, through a door that is ajar."""
    scene = rooms.door_gap()
    (lamp,) = scene.pop("lights")
    radiance = EXPOSURE * lamp["intensity"] / (math.pi * BULB_RADIUS**2)
    glow = {"type": "emissive", "color": radiance, "sides": "front"}
    bulb = {"type": "sphere", "center": lamp["from"], "radius": BULB_RADIUS, "material": glow}
    scene["objects"].append(bulb)
    return scene


def caustic(_: Path) -> Node:
    """A glass ball that focuses a lamp about four degrees wide on the floor, under a dim sky."""
    glow = {"type": "emissive", "color": 700, "sides": "back"}
    glass = {"type": "glass", "ior": 1.5}
    return {
        "camera": {"from": [0.5, 2.6, 2.8], "at": [0.4, 0.25, 0], "fov": 26},
        "environment": even_sky([0.1, 0.15, 0.25]),
        "objects": [
            GROUND,
            {"type": "sphere", "center": [0, 0.501, 0], "radius": 0.5, "material": glass},
            {"type": "quad", "center": [-4, 3.7, -1], "size": 0.45, "material": glow},
        ],
    }


def glass_teapot(assets: Path) -> Node:
    """A hollow teapot and its lid, in clear glass, on the floor of a photographer's studio."""
    models, glass = assets / "pbrt/teapot-full/models", {"type": "glass", "ior": 1.5}
    panorama = assets / "env/studio_small_03/studio_small_03_1k.hdr"
    place = {"translate": [0, 0.01, 0]}
    parts = [
        {"type": "file", "path": str(models / name), "material": glass, "transform": place}
        for name in ("Mesh000.ply", "Mesh001.ply", "Mesh003.ply")
    ]
    return {
        "camera": {"from": [24, 15.7, 0], "at": [0, 3, 0], "fov": 22},
        "environment": {"type": "image", "path": str(panorama), "strength": 0.15},
        "objects": [GROUND, *parts],
    }
