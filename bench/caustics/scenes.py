"""The scenes. Floors in the race are small, since the peers spread a sun over everything."""

import math
import random
from pathlib import Path

import numpy as np
from peers.generated import Node, metal
from peers.install import CACHE
from peers.job import Job
from peers.portable import Mesh
from peers.scenes import CASES, Case

SIZE = (256, 256)


def floor(size: float, color: object) -> Node:
    return {"type": "quad", "size": size, "material": {"type": "diffuse", "color": color}}


def ball(_: Path) -> Node:
    """A glass ball in the sun, under an even blue sky."""
    glass = {"type": "glass", "ior": 1.5}
    return {
        "camera": {"from": [0.5, 3.4, 3.6], "at": [0.4, 0.2, 0], "fov": 30},
        "environment": {"type": "image", "pixels": [[0.1, 0.15, 0.25]] * 8, "width": 4},
        "lights": [{"type": "sun", "from": [-1, 0.8, -0.25], "irradiance": 3}],
        "objects": [
            floor(6, 0.5),
            {"type": "sphere", "center": [0, 0.501, 0], "radius": 0.5, "material": glass},
        ],
    }


def ripples(side: float, cells: int) -> Mesh:
    """A square of water at a height of 1, crossed by a dozen waves."""
    draw = random.Random(1).uniform
    places = np.stack(np.meshgrid(*[np.linspace(-side / 2, side / 2, cells + 1)] * 2), -1)
    places = places.reshape(-1, 2)
    heights, slopes = np.ones(len(places)), np.zeros_like(places)
    for _ in range(12):
        heading, wavenumber = draw(0, math.tau), math.tau / draw(0.25, 0.6)
        wave = wavenumber * np.array([math.cos(heading), math.sin(heading)])
        phases, amplitude = places @ wave + draw(0, math.tau), 1.2 / wavenumber**2
        heights += amplitude * np.sin(phases)
        slopes += amplitude * np.cos(phases)[:, None] * wave
    normals = np.insert(-slopes, 1, 1, axis=1)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    a = np.arange(len(places)).reshape(cells + 1, -1)[:-1, :-1]
    b, c, d = a + cells + 1, a + cells + 2, a + 1
    triangles = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    return Mesh(np.insert(places, 1, heights, axis=1), triangles, normals)


def pool(folder: Path) -> Node:
    """The floor of a sunlit pool, seen only through its water."""
    ripples(4, 200).write_ply(folder / "water.ply")
    water = {"type": "file", "path": "water.ply", "material": {"type": "glass", "ior": 1.33}}
    return {
        "camera": {"from": [0, 5, 1.8], "at": [0, 0.8, 0], "fov": 26},
        "lights": [{"type": "sun", "from": [1, 2, 1.2], "irradiance": 3}],
        "objects": [floor(4, [0.35, 0.6, 0.7]), water],
    }


def still_life(environment: str, *lamps: Node) -> Node:
    """Balls of clear glass, polished gold and frosted glass."""
    materials = [{"type": "glass"}, metal("gold", 0), {"type": "glass", "roughness": 0.15}]
    balls = [
        {"type": "sphere", "center": [1.2 * (i - 1), 0.501, 0], "radius": 0.5, "material": material}
        for i, material in enumerate(materials)
    ]
    return {
        "camera": {"from": [0.5, 3.5, 5], "at": [0, 0.3, 0], "fov": 38},
        "environment": environment,
        "objects": [floor(20, 0.5), *balls, *lamps],
    }


def softbox(_: Path) -> Node:
    """Glass and metal under one large lamp."""
    glow = {"type": "emissive", "color": 8, "sides": "back"}
    lamp = {"type": "quad", "center": [-2, 4, -1], "size": 3, "material": glow}
    return still_life("none", lamp)


def job_for(case: Case, size: tuple[int, int], spp: int = 1) -> Job:
    """On one thread, in CPU time."""
    folder = CACHE / "caustics" / case.name
    folder.mkdir(parents=True, exist_ok=True)
    return Job(folder, size, spp, seeds=1, threads=1, uses_cpu_time=True)


def public(name: str) -> Case:
    return Case(name, f"pbrt/{name}/scene-v4.pbrt", SIZE)


def general(*names: str) -> list[Case]:
    return [case for case in CASES if case.name in names]


# LuxCore limits each end of a joined path, and not the whole, so these limits are too high to
# matter. They are no higher than that, since its samplers pay for every bounce allowed.
BALL = Case("ball", ball, SIZE, {"render.bounces": 12})
POOL = Case("pool", pool, SIZE, {"render.bounces": 12})
WATER_CAUSTIC = Case(
    "water-caustic", "pbrt/water-caustic/scene-v4.pbrt", SIZE, {"render.bounces": 24}
)
RACED = [BALL, POOL, WATER_CAUSTIC]

PLAIN = general("cornell-box", "sponza", "lamps")
EASY = [Case("studio", lambda _: still_life("studio"), SIZE), Case("softbox", softbox, SIZE)]
EASY += general("veach-mis", "coffee", "dining-room", "water-bottle", "spheres")
HARD = [*RACED, public("volumetric-caustic"), public("veach-bidir")]
