"""A capture of three million Gaussian splats with all their harmonics: flat ones of many sizes and
opacities, strewn over a lumpy ball so that each ray passes through dozens."""

import json
from pathlib import Path

import numpy as np
from peers.portable import Floats

from features.harness.feature import Feature

EYE, AT, FOV = (0, 1, 6), (0, 0, 0), 24
COUNT, CHUNK = 3_000_000, 100_000
COLUMNS = [
    *"xyz",
    *(f"f_dc_{i}" for i in range(3)),
    *(f"f_rest_{i}" for i in range(45)),
    "opacity",
    *(f"scale_{i}" for i in range(3)),
    *(f"rot_{i}" for i in range(4)),
]


def rows(rng: np.random.Generator, count: int) -> Floats:
    outward = rng.normal(size=(count, 3))
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    spacing = np.sqrt(4 * np.pi / COUNT)
    radius = 1 + 0.1 * np.sin(6 * outward).sum(axis=1) + rng.normal(0, 2 * spacing, count)
    colors = np.sin(25 * outward[:, [1, 2, 0]]) + rng.normal(0, 0.3, (count, 3))
    sizes = rng.normal(0, 0.5, (count, 1)) + rng.normal([0, 0, -2], 0.4, (count, 3))
    x, y, z = outward.T  # The quaternion turns z to the outward direction.
    columns = [outward * radius[:, None], colors, rng.normal(0, 0.03, (count, 45))]
    columns += [rng.normal(-0.5, 2, count), np.log(spacing) + sizes, 1 + z, -y, x, 0 * z]
    return np.column_stack(columns).astype("<f4")


def write(folder: Path) -> Path:
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {COUNT}\n"
    header += "".join(f"property float {name}\n" for name in COLUMNS) + "end_header\n"
    rng = np.random.default_rng(1)
    with open(folder / "capture.ply", "wb") as file:
        file.write(header.encode())
        for _ in range(COUNT // CHUNK):
            file.write(rows(rng, CHUNK).tobytes())
    # Irradia stands a capture upright by half a turn, which this undoes.
    scene = {
        "camera": {"from": EYE, "at": AT, "fov": FOV},
        "environment": {"type": "constant", "color": 0},
        "objects": [
            {"type": "file", "path": "capture.ply", "transform": {"rotate": [1, 0, 0, 180]}}
        ],
    }
    path = folder / "splats.yaml"
    path.write_text(json.dumps(scene))
    return path


def build_in_blender(folder: Path) -> None:
    import bpy

    from features.harness import stage

    stage.set_camera(EYE, AT, FOV)
    stage.set_even_sky((0, 0, 0))
    bpy.ops.wm.ply_import(filepath=str(folder / "capture.ply"))


FEATURE = Feature(
    "splats",
    write,
    build_in_blender,
    most_megabytes=2048,
    size=(256, 192),
    reference_spp=48,
    ways=({"use_light_tree": False},),
)
