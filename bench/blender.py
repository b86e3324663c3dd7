#!/usr/bin/env python3
"""Times one picture of a glTF model, from starting the program to a PNG, beside Blender's Cycles.

    bench/blender.py [--blender PROGRAM]

Without --blender, the first run installs the bpy package outside the checkout.

Both get the same camera, panorama, size, samples and bounces, a floor that shows only its shadow,
and all the processors. Neither denoises or samples adaptively. The figures are the medians of runs
that take turns, after one run each to fill the disk cache. The two catch shadows in different ways;
`--ground none` leaves that out of the comparison.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
ASSETS = Path(os.environ.get("IRRADIA_TEST_DATA", ROOT.parent / "shared")) / "assets"
BOUNCES = 12  # Blender's default.
FOV_DEGREES = 30
EXPOSURE_STOPS = -2  # The default panorama is bright.
TARGET_TIME_RATIO = 5
TARGET_MEMORY_RATIO = 3


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: list[str]) -> Cost:
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            log.seek(0)
            sys.exit(f"{command[0]} failed:\n{log.read().decode(errors='replace')}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def render_in_blender(job: dict[str, Any]) -> None:
    """Runs inside Blender, whose up is z."""
    import bpy
    from mathutils import Vector  # type: ignore[import-not-found]

    def z_up(point: list[float]) -> Any:
        return Vector((point[0], -point[2], point[1]))

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=job["model"])
    scene = bpy.context.scene

    eye, target = z_up(job["from"]), z_up(job["at"])
    bpy.ops.object.camera_add(
        location=eye, rotation=(eye - target).to_track_quat("Z", "Y").to_euler()
    )
    scene.camera = bpy.context.object
    scene.camera.data.angle = math.radians(FOV_DEGREES)
    if job["ground"] == "shadow":
        extent = 100 * (eye - target).length
        bpy.ops.mesh.primitive_plane_add(size=extent, location=(0, 0, job["floor"]))
        bpy.context.object.is_shadow_catcher = True

    scene.world = bpy.data.worlds.new("panorama")
    if not scene.world.node_tree:  # Before Blender 5.
        scene.world.use_nodes = True
    tree = scene.world.node_tree
    panorama = tree.nodes.new("ShaderNodeTexEnvironment")
    panorama.image = bpy.data.images.load(job["panorama"])
    panorama.texture_mapping.rotation[2] = -math.pi / 2  # Its middle is +x, and Irradia's is +y.
    tree.links.new(panorama.outputs["Color"], tree.nodes["Background"].inputs["Color"])

    scene.render.engine = "CYCLES"
    scene.cycles.samples = job["spp"]
    scene.cycles.max_bounces = BOUNCES
    scene.cycles.use_denoising = False
    scene.cycles.use_adaptive_sampling = False
    scene.render.film_transparent = True
    scene.view_settings.view_transform = "Standard"
    scene.view_settings.exposure = EXPOSURE_STOPS
    scene.render.resolution_x = scene.render.resolution_y = job["size"]
    scene.render.filepath = job["output"]
    bpy.ops.render.render(write_still=True)


def frame(irradia: Path, model: Path) -> dict[str, Any]:
    """A three-quarter view of the model's bounding sphere."""
    info = subprocess.check_output([irradia, "info", model, "--json"])
    bounds = json.loads(info)["bounds"]
    at = [(low + high) / 2 for low, high in zip(bounds["low"], bounds["high"], strict=True)]
    distance = (
        math.dist(bounds["low"], bounds["high"]) / 2 / math.tan(math.radians(FOV_DEGREES / 2))
    )
    eye = [x + distance * toward for x, toward in zip(at, (0.54, 0.34, 0.77), strict=True)]
    return {"from": eye, "at": at, "floor": bounds["low"][1]}


def make_commands(options: argparse.Namespace) -> dict[str, list[str]]:
    view = frame(options.irradia, options.model)
    settings = {
        "-o": options.pictures / "irradia.png",
        "--size": f"{options.size}x{options.size}",
        "--spp": options.spp,
        "--bounces": BOUNCES,
        "--env": options.panorama,
        "--background": "transparent",
        "--ground": options.ground,
        "--tonemap": "none",
        "--exposure": EXPOSURE_STOPS,
        "--look-from": ",".join(map(str, view["from"])),
        "--look-at": ",".join(map(str, view["at"])),
        "--fov": FOV_DEGREES,
    }
    irradia = [options.irradia, options.model, "--no-denoise"]
    irradia += [x for pair in settings.items() for x in pair]
    job = {**vars(options), **view, "output": options.pictures.resolve() / "blender.png"}
    is_module = Path(options.blender).name.startswith("python")
    flags = [] if is_module else ["--background", "--python-exit-code", "1", "--python"]
    blender = [options.blender, *flags, __file__, "--", json.dumps(job, default=str)]
    return {"Irradia": list(map(str, irradia)), "Blender": blender}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--blender", help="Blender, or a Python that has bpy")
    parser.add_argument("--irradia", type=Path, default=ROOT / "build/irradia")
    parser.add_argument(
        "--model", type=Path, default=ASSETS / "gltf/SheenChair/glTF/SheenChair.gltf"
    )
    parser.add_argument(
        "--panorama", type=Path, default=ASSETS / "env/studio_small_03/studio_small_03_1k.hdr"
    )
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--spp", type=int, default=32)
    parser.add_argument("--ground", choices=["shadow", "none"], default="shadow")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--pictures", type=Path, default=ROOT / "build", help="where they go")
    options = parser.parse_args()
    if not options.blender:
        from peers import install  # Not at the top, where Blender would look for it too.

        options.blender = str(install.install(install.CYCLES))
    for path in (options.irradia, options.model, options.panorama):
        if not path.exists():
            parser.error(f"{path} does not exist")
    options.model, options.panorama = options.model.resolve(), options.panorama.resolve()
    return options


def main() -> int:
    options = parse_options()
    commands = make_commands(options)
    rounds = [
        {name: measure(command) for name, command in commands.items()}
        for _ in range(1 + options.runs)
    ][1:]
    costs = {}
    print(f"{'':8}{'wall s':>9}{'CPU s':>9}{'peak MB':>9}")
    for name in commands:
        columns = zip(*(vars(each[name]).values() for each in rounds), strict=True)
        cost = costs[name] = Cost(*map(statistics.median, columns))
        print(f"{name:8}{cost.seconds:9.2f}{cost.cpu_seconds:9.2f}{cost.megabytes:9.0f}")
    time_ratio = costs["Blender"].seconds / costs["Irradia"].seconds
    memory_ratio = costs["Blender"].megabytes / costs["Irradia"].megabytes
    print(f"Blender takes {time_ratio:.1f}x the time (target: {TARGET_TIME_RATIO}x)")
    print(f"and {memory_ratio:.1f}x the memory (target: {TARGET_MEMORY_RATIO}x).")
    return 0 if time_ratio >= TARGET_TIME_RATIO and memory_ratio >= TARGET_MEMORY_RATIO else 1


if __name__ == "__main__":
    if sys.argv[-2:-1] == ["--"]:
        render_in_blender(json.loads(sys.argv[-1]))
    else:
        sys.exit(main())
