#!/usr/bin/env python3
"""Shows that memory stays flat as one large scene is edited and rendered again and again.

    bench/edit_memory.py [--edits 40] [--triangles 1000000] [--only KIND]

The scene has a million triangles and an environment of 2048x1024 pixels. Each kind of edit runs in
a process of its own, with a small render after every edit. It fails if the memory in use after the
last is more than 2% above that after the second. It finds the package as python_memory.py does.
"""

import argparse
import gc
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from python_memory import allocated_bytes, resident_mib

import irradia

MOST_GROWTH = 1.02


def terrain(triangles: int, phase: float = 0) -> dict[str, object]:
    side = int(np.sqrt(triangles / 2)) + 1
    x, z = np.meshgrid(*[np.linspace(-1, 1, side, dtype=np.float32)] * 2)
    corner = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).reshape(-1, 1)
    return {
        "type": "mesh",
        "positions": np.stack([x, np.sin(9 * x + phase) * np.sin(7 * z) / 9, z], -1).reshape(-1, 3),
        "indices": (corner + np.array([0, side, 1, 1, side, side + 1])).reshape(-1, 3),
    }


def panorama(brightness: float) -> dict[str, object]:
    return {"type": "image", "pixels": np.full((1024, 2048, 3), brightness, np.float32)}


def write_ply(path: Path, mesh: dict[str, object]) -> Path:
    positions, indices = np.asarray(mesh["positions"], "<f4"), np.asarray(mesh["indices"])
    faces = np.zeros(len(indices), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, indices
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(positions)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    path.write_bytes(header.encode() + positions.tobytes() + faces.tobytes())
    return path


def edits_of(
    scene: irradia.Scene, triangles: int, folder: Path
) -> dict[str, Callable[[int], None]]:
    def environment(number: int) -> None:
        scene["environment"] = panorama(1 + number / 100)

    def texture(number: int) -> None:
        scene["objects.land.material"] = {"color": {"pixels": panorama(number / 100)["pixels"]}}

    def positions(number: int) -> None:
        scene["objects.land.positions"] = terrain(triangles, number)["positions"]

    def mesh(number: int) -> None:
        del scene["objects.0"]
        scene.add("objects", terrain(triangles, number), name=f"land{number}")

    def file(number: int) -> None:
        path = write_ply(folder / f"{number % 2}.ply", terrain(triangles, number))
        scene["objects.land"] = {"type": "file", "path": path}

    def move(number: int) -> None:
        scene["objects.land.transform"] = [{"translate": [number / 100, 0, 0]}]

    return {edit.__name__: edit for edit in (environment, texture, positions, mesh, file, move)}


def measure(kind: str, options: argparse.Namespace, folder: Path) -> bool:
    gc.disable()
    scene = irradia.Scene()
    scene["environment"] = panorama(1)
    scene["objects.land"] = terrain(options.triangles)
    edit = edits_of(scene, options.triangles, folder)[kind]
    usage = []
    for number in range(options.edits):
        edit(number)
        scene.render(size=16, spp=1, denoise=False)
        usage.append((allocated_bytes() / 2**20, resident_mib()))
    (first, first_resident), (last, last_resident) = usage[1], usage[-1]
    print(f"| {kind} | {first:.1f} | {last:.1f} | {first_resident:.0f} | {last_resident:.0f} |")
    return last <= MOST_GROWTH * first


def main() -> None:
    kinds = list(edits_of(irradia.Scene(), 0, Path()))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--edits", type=int, default=40)
    parser.add_argument("--triangles", type=int, default=1_000_000)
    parser.add_argument("--only", choices=kinds)
    options = parser.parse_args()
    if options.edits < 3:
        parser.error("there must be at least 3 edits")
    if options.only:
        with tempfile.TemporaryDirectory() as folder:
            sys.exit(not measure(options.only, options, Path(folder)))
    print(f"| Edit | MiB in use after 2 | after {options.edits} | Resident after 2 | at the end |")
    print("| --- | ---: | ---: | ---: | ---: |", flush=True)
    runs = [subprocess.run([sys.executable, *sys.argv, "--only", kind]) for kind in kinds]
    sys.exit(any(run.returncode for run in runs))


if __name__ == "__main__":
    main()
