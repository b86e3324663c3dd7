#!/usr/bin/env python3
"""Times --frames on a small thing that moves before still scenery, and measures repeated shapes.

    bench/frames.py [--irradia build/irradia] [--frames N]

The scenery is a grid of a million triangles. The repeated shapes are 10,000 cylinders.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

FLOAT, UNSIGNED_INT = 5126, 5125


def write_animation(path: Path, side: int) -> None:
    x, z = np.meshgrid(*[np.linspace(-5, 5, side + 1)] * 2)
    hills = np.stack([x, 0.3 * np.sin(3 * x) * np.cos(2 * z), z], axis=-1).reshape(-1, 3)
    corner = np.arange(side * (side + 1)).reshape(side, -1)[:, :-1].reshape(-1, 1)
    triangles = corner + np.array([0, side + 1, 1, 1, side + 1, side + 2])
    arrays = [
        (hills.astype(np.float32), "VEC3", FLOAT),
        (triangles.astype(np.uint32).ravel(), "SCALAR", UNSIGNED_INT),
        (np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.float32), "VEC3", FLOAT),
        (np.array([0, 2], np.float32), "SCALAR", FLOAT),
        (np.array([[-4, 1, 0], [4, 1, 0]], np.float32), "VEC3", FLOAT),
    ]
    data = b""
    views, accessors = [], []
    for number, (array, kind, component) in enumerate(arrays):
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        accessors.append(
            {"bufferView": number, "count": len(array), "type": kind, "componentType": component}
        )
        data += array.tobytes()
    path.with_suffix(".bin").write_bytes(data)
    channel = {"sampler": 0, "target": {"node": 1, "path": "translation"}}
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": path.with_suffix(".bin").name, "byteLength": len(data)}],
        "bufferViews": views,
        "accessors": accessors,
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]},
            {"primitives": [{"attributes": {"POSITION": 2}}]},
        ],
        "nodes": [{"mesh": 0}, {"mesh": 1}],
        "scenes": [{"nodes": [0, 1]}],
        "animations": [{"samplers": [{"input": 3, "output": 4}], "channels": [channel]}],
    }
    path.write_text(json.dumps(document))


def write_cylinders(path: Path) -> None:
    shapes = [
        {"type": "cylinder", "radius": 0.3, "center": [i % 100, 0, i // 100]} for i in range(10000)
    ]
    path.write_text(json.dumps({"environment": {"type": "sky"}, "objects": shapes}))


def run(program: Path, scene: Path, *options: str) -> dict[str, Any]:
    stats = scene.with_name("stats.json")
    small = ["--size", "64", "--spp", "1", "--no-denoise", "--quiet", "--stats", str(stats)]
    start = time.perf_counter()
    subprocess.run([program, scene, *small, *options], cwd=scene.parent, check=True)
    return {"seconds": time.perf_counter() - start, **json.loads(stats.read_text())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--irradia", type=Path, default=Path("build/irradia"))
    parser.add_argument("--frames", type=int, default=48)
    options = parser.parse_args()
    program = options.irradia.resolve()
    with tempfile.TemporaryDirectory() as folder:
        animation, cylinders = Path(folder, "hills.gltf"), Path(folder, "cylinders.yaml")
        write_cylinders(cylinders)
        peak = run(program, cylinders)["peak_bytes"] / 1e6
        print(f"10,000 cylinders: {peak:.0f} MB at the peak" + "   MISSED" * (peak >= 100))
        write_animation(animation, side=708)
        for count in (1, options.frames):
            stats = run(program, animation, "--frames", f"0:{count - 1}", "-o", "####.png")
            print(
                f"{count} frames: {stats['seconds']:.2f} s, "
                f"of which {stats['build_seconds']:.2f} s building"
            )


if __name__ == "__main__":
    main()
