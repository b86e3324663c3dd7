#!/usr/bin/env python3
"""Checks that denoising takes bounded memory, and that Ctrl-C ends a 1080p picture promptly.

    bench/denoising.py [WIDTHxHEIGHT...]

The scene is a ball on a shadow ground, so that colour and alpha are both denoised. It exits with 1
if the process's peak is over the budget, or if it takes over a second to stop.
"""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scaling import PROGRAM

SCENE = """
environment: constant
stage: {ground: shadow}
image: {background: transparent}
objects: [{type: sphere}]
"""
FIXED_BYTES, BYTES_A_PIXEL = 550e6, 120
MOST_SECONDS_TO_STOP = 1
COMMAND = [str(PROGRAM), "a.yaml", "--denoise", "--quiet", "-o", "a.png"]


def keeps_to_budget(folder: Path, size: str) -> bool:
    options = ["--size", size, "--spp", "1", "--stats", "a.json"]
    subprocess.run([*COMMAND, *options], cwd=folder, check=True)
    stats = json.loads((folder / "a.json").read_text())
    peak: int = stats["peak_bytes"]
    budget: float = FIXED_BYTES + BYTES_A_PIXEL * stats["camera"]["w"] * stats["camera"]["h"]
    print(
        f"{size}: {peak / 1e6:.0f} MB of {budget / 1e6:.0f} allowed, "
        f"{stats['denoise_seconds']:.1f} s of denoising"
    )
    return peak <= budget


def stops_promptly(folder: Path, stage: str, samples: int) -> bool:
    options = ["--size", "1920x1080", "--spp", str(samples)]
    with subprocess.Popen([*COMMAND, *options], cwd=folder, stderr=subprocess.DEVNULL) as process:
        time.sleep(2)
        start = time.monotonic()
        process.send_signal(signal.SIGINT)
        process.wait()
    seconds = time.monotonic() - start
    print(f"Ctrl-C while {stage}: {seconds:.2f} s, exit status {process.returncode}")
    return seconds <= MOST_SECONDS_TO_STOP


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", nargs="*", default=["1024x768", "2048x1600", "3840x2160"])
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "a.yaml").write_text(SCENE)
        results = [keeps_to_budget(folder, size) for size in sizes]
        results.append(stops_promptly(folder, "sampling", 1 << 20))
        results.append(stops_promptly(folder, "denoising", 1))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
