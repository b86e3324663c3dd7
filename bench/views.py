#!/usr/bin/env python3
"""Shows where the time goes over many views, that memory stays flat, and that the denoiser starts
once. It exits with 1 if a target is missed.

    bench/views.py MODEL [--irradia build/irradia] [--count N] [--size N] [--spp N]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

LEAST_USEFUL_SHARE = 0.9
MOST_GROWTH = 1.05
USEFUL = ("render_seconds", "denoise_seconds", "save_seconds")


def measure(options: argparse.Namespace, count: int) -> Any:
    settings = ["--views", count, "--size", options.size, "--spp", options.spp, "--denoise"]
    command = [options.irradia.resolve(), options.model.resolve(), *settings]
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        output = subprocess.check_output(
            [*map(str, command), "--stats", "stats.json"],
            cwd=folder,
            env=os.environ | {"OIDN_VERBOSE": "1"},  # Each device then introduces itself.
            text=True,
        )
        seconds = time.monotonic() - start
        stats = json.loads(Path(folder, "stats.json").read_text())
    return stats | {"seconds": seconds, "starts": output.count("Open Image Denoise")}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.split(".")[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("--irradia", type=Path, default=Path("build/irradia"))
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--size", type=int, default=64)
    parser.add_argument("--spp", type=int, default=8)
    options = parser.parse_args()
    few, many = measure(options, max(options.count // 50, 1)), measure(options, options.count)
    for stats in (few, many):
        print(f"Over {stats['pictures']:5} views the peak is {stats['peak_bytes'] / 2**20:.1f} MiB")
    print("Starts of the denoiser:", many["starts"])
    for key in ("load_seconds", "build_seconds", "prepare_seconds", *USEFUL):
        print(f"{key:16} {many[key]:7.2f} {many[key] / many['seconds']:6.1%}")
    share = sum(many[key] for key in USEFUL) / many["seconds"]
    print(f"Rendering, denoising and encoding are {share:.1%} of {many['seconds']:.1f} s")
    is_flat = many["peak_bytes"] <= MOST_GROWTH * few["peak_bytes"]
    return 0 if is_flat and many["starts"] == 1 and share >= LEAST_USEFUL_SHARE else 1


if __name__ == "__main__":
    sys.exit(main())
