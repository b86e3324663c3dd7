#!/usr/bin/env python3
"""Races the Blender add-on against Cycles on five scenes, in CPU time to equal error.

Each time is that of a whole F12 on one thread, with the export, a fixed number of samples and no
denoising. Cycles does not clamp or blur, and may use its 12 bounces in any way, since those
shortcuts lose light. An engine's error is its relative variance between two seeds. Irradia takes
about as many samples as reach the error of Cycles, and its time is scaled by what is left of the
errors' ratio. The exit status is 1 if a target is missed.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from peers import install

ROOT = Path(__file__).resolve().parent.parent
TARGET_LEAD, MOST_MEAN_GAP = 3, 0.05


class Run(NamedTuple):
    seconds: float
    error: float
    picture: Any


def run(engine: str, samples: int) -> Run:
    import bpy
    import numpy as np
    from peers.cycles_run import read_picture
    from peers.error import DARK, OUTLIERS

    scene, pictures, seconds = bpy.context.scene, [], 0.0
    scene.render.engine = engine
    for seed in (1, 2):
        for settings in (scene.cycles, scene.irradia):
            settings.samples, settings.seed = samples, seed
        start = time.process_time()
        bpy.ops.render.render()
        seconds += (time.process_time() - start) / 2
        pictures.append(read_picture())
    mean = np.mean(pictures, axis=0)
    squares = ((pictures[0] - pictures[1]) ** 2 / 2 / (mean**2 + DARK)).mean(axis=-1)
    return Run(seconds, squares[squares <= np.quantile(squares, 1 - OUTLIERS)].mean(), mean)


def race(name: str, options: argparse.Namespace) -> bool:
    import addon_scenes
    import bpy
    import numpy as np
    from peers.error import BRIGHTEST

    bpy.ops.wm.read_homefile(use_empty=True)
    addon_scenes.SCENES[name]()
    scene, render = bpy.context.scene, bpy.context.scene.render
    render.resolution_x, render.resolution_y = options.width, options.width * 9 // 16
    render.threads_mode, render.threads = "FIXED", 1
    render.image_settings.file_format = "OPEN_EXR"
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    if not options.cycles_defaults:
        scene.cycles.sample_clamp_indirect = scene.cycles.blur_glossy = 0
        scene.cycles.diffuse_bounces = scene.cycles.glossy_bounces = scene.cycles.max_bounces
    scene.irradia.denoise, scene.irradia.device = False, "cpu"

    cycles = run("CYCLES", options.spp)
    first = run("IRRADIA", options.spp)
    samples = max(round(options.spp * first.error / cycles.error), 1)
    ours = first if samples == options.spp else run("IRRADIA", samples)
    seconds = ours.seconds * ours.error / cycles.error
    is_counted = np.maximum(first.picture, cycles.picture).max(axis=-1) < BRIGHTEST
    gap = first.picture[is_counted].mean() / cycles.picture[is_counted].mean() - 1
    lead = cycles.seconds / seconds
    print(f"| {name} | {lead:.1f}x | {seconds:.2f} | {cycles.seconds:.2f} | {gap:+.1%} |")
    print(f"{name}: Irradia took {samples} samples", file=sys.stderr)

    both = np.hstack([ours.picture, cycles.picture])[::-1]
    sheet = bpy.data.images.new(name, *both.shape[1::-1])
    sheet.pixels = np.dstack([both.clip(0, 1) ** (1 / 2.2), np.ones(both.shape[:2])]).ravel()
    sheet.save(filepath=str(options.extension.with_name(f"addon-{name}.png")))
    return bool(lead >= TARGET_LEAD and abs(gap) <= MOST_MEAN_GAP)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", help="all, unless some are named")
    parser.add_argument("--extension", type=Path, default=ROOT / "build/irradia-blender.zip")
    parser.add_argument("--width", type=int, default=256)
    parser.add_argument("--spp", type=int, default=32, help="for Cycles")
    parser.add_argument("--cycles-defaults", action="store_true", help="leave it those shortcuts")
    options = parser.parse_args()
    install.enter(install.CYCLES)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BLENDER_USER_RESOURCES"] = folder  # Before Blender starts.
        import addon_scenes
        import bpy

        bpy.ops.extensions.package_install_files(
            filepath=str(options.extension), repo="user_default", enable_on_install=True
        )
        print(
            "| Scene | Lead | Irradia, s | Cycles, s | Mean |\n| --- | ---: | ---: | ---: | ---: |"
        )
        wins = [race(name, options) for name in options.scenes or addon_scenes.SCENES]
        return int(not all(wins))


if __name__ == "__main__":
    sys.exit(main())
