#!/usr/bin/env python3
"""Times the import of five million triangles from USD, beside usd-core's own reading of them.

    .venv/bin/python bench/usd_import.py [--irradia build/irradia] [--side 1582]

Each is a new process, so both start Python and load the library. The library then opens the stage,
and gets the mesh's arrays into NumPy. Irradia does all of `ir_scene_load`. It fails if Irradia
takes more than twice the CPU time.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from peers.clock import children_seconds
from pxr import Sdf, Usd, UsdGeom, Vt

ROOT = Path(__file__).resolve().parents[1]
TARGET, RUNS = 2, 3

LIBRARY = """
import sys, numpy
from pxr import Usd, UsdGeom
stage = Usd.Stage.Open(sys.argv[1])
arrays = [numpy.asarray(one.Get()) for one in stage.GetPrimAtPath("/hills").GetAuthoredAttributes()]
for array in arrays:  # A mapped file's pages are not read until they are touched.
    array.ndim and array.reshape(-1)[::1024].sum()
"""

IRRADIA = """
import ctypes, sys
ir = ctypes.CDLL(sys.argv[2])
ir.ir_context_create.restype = ctypes.c_void_p
scene = ctypes.c_void_p()
ir.ir_scene_create(ctypes.c_void_p(ir.ir_context_create()), ctypes.byref(scene))
sys.exit(ir.ir_scene_load(scene, sys.argv[1].encode()))
"""


def write_hills(path: Path, side: int, values_at: str) -> None:
    """A grid with normals and UVs, at its vertices or, as Blender writes them, at its corners."""
    uvs = np.stack(np.meshgrid(*[np.linspace(0, 1, side + 1, dtype=np.float32)] * 2), 2).reshape(
        -1, 2
    )
    points = np.stack([uvs[:, 0], np.sin(40 * uvs).prod(axis=1) / 40, uvs[:, 1]], 1)
    slopes = np.cos(40 * uvs) * np.sin(40 * uvs[:, ::-1])
    normals = np.stack([-slopes[:, 0], np.ones(len(uvs), np.float32), -slopes[:, 1]], 1)
    first = np.arange(len(uvs), dtype=np.int32).reshape(side + 1, -1)[:-1, :-1].reshape(-1, 1)
    corners = (first + np.array([0, side + 1, 1, 1, side + 1, side + 2], np.int32)).reshape(-1)
    if values_at == "faceVarying":
        uvs, normals = uvs[corners], normals[corners]
    stage = Usd.Stage.CreateNew(str(path))
    mesh = UsdGeom.Mesh.Define(stage, "/hills")
    mesh.CreateSubdivisionSchemeAttr("none")
    mesh.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(points))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(corners))
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(corners) // 3, 3, np.int32)))
    mesh.CreateNormalsAttr(Vt.Vec3fArray.FromNumpy(normals))
    mesh.SetNormalsInterpolation(values_at)
    st = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar(
        "st", Sdf.ValueTypeNames.TexCoord2fArray, values_at
    )
    st.Set(Vt.Vec2fArray.FromNumpy(uvs))
    stage.Save()


def seconds(code: str, *arguments: Path) -> tuple[float, float]:
    """The least CPU time of a few runs, that of children included, and the least on the clock."""
    variables = os.environ | {"IRRADIA_PYTHON": sys.executable, "OPENBLAS_NUM_THREADS": "1"}
    cpu, clock = [], []
    for _ in range(RUNS):
        before, start = children_seconds(), time.perf_counter()
        subprocess.run([sys.executable, "-c", code, *arguments], check=True, env=variables)
        clock.append(time.perf_counter() - start)
        cpu.append(children_seconds() - before)
    return min(cpu), min(clock)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--irradia", type=Path, default=ROOT / "build/irradia")
    parser.add_argument("--side", type=int, default=1582, help="quads along a side of the grid")
    options = parser.parse_args()
    ratios = []
    print(f"{2 * options.side**2:,} triangles")
    for values_at in ("vertex", "faceVarying"):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "hills.usdc"
            write_hills(path, options.side, values_at)
            library = seconds(LIBRARY, path)
            ours = seconds(IRRADIA, path, options.irradia.resolve().with_name("libirradia.so.1"))
            ratios.append(ours[0] / library[0])
            print(
                f"{values_at}, {path.stat().st_size / 1e6:.0f} MB: "
                f"usd-core {library[0]:.2f} s of CPU, "
                f"Irradia {ours[0]:.2f} s, {ratios[-1]:.1f} times; "
                f"on the clock {library[1]:.2f} s and {ours[1]:.2f} s"
            )
    sys.exit(max(ratios) > TARGET)


if __name__ == "__main__":
    main()
