"""How much sooner learned sampling reaches an error.

    .venv/bin/python bench/learning.py [--irradia build/irradia] [--before PROGRAM] [SCENE...]

Each scene is rendered under --unbiased on one thread with two seeds, whose difference gives its
relative variance. The gain is the ratio of variance times CPU time, with training and without
loading. The other side is the same program with render.learning=false, or else an earlier one.
"""

import argparse
import json
import resource
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt
from peers.scenes import ASSETS, ROOT, SPONZA
from rooms import ROOMS

Pixels = npt.NDArray[np.float64]

WIDTH, HEIGHT = 192, 144
FILES = {
    name: ASSETS / "pbrt" / name / "scene-v4.pbrt"
    for name in ("veach-ajar", "veach-bidir", "dining-room", "staircase2", "cornell-box", "coffee")
} | {
    "sponza": ASSETS / "mesh/sponza-dabrovic/sponza.obj",
    "chair": ASSETS / "gltf/SheenChair/glTF/SheenChair.gltf",
    "materials": ROOT / "examples/materials.yaml",
    "tori": ROOT / "examples/tori.yaml",
}
SETTINGS = {"sponza": SPONZA}


@dataclass(frozen=True)
class Side:
    pictures: list[Pixels]
    seconds: float


def render(command: list[str], folder: Path) -> Side:
    picture, stats = folder / "picture.pfm", folder / "stats.json"
    pictures, seconds = [], 0.0
    for seed in 1, 2:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        options = ["--seed", str(seed), "-o", str(picture), "--stats", str(stats)]
        subprocess.run(command + options, check=True)
        used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        times = {k: v for k, v in json.loads(stats.read_text()).items() if k.endswith("_seconds")}
        sampling = times.get("prepare_seconds", 0) + times["render_seconds"]
        seconds += used * sampling / sum(times.values())
        values = np.frombuffer(picture.read_bytes()[-12 * WIDTH * HEIGHT :], "<f4")
        pictures.append(values.reshape(HEIGHT, WIDTH, 3).astype(np.float64))
    return Side(pictures, seconds)


def squared_scale(side: Side) -> Pixels:
    """What a pixel's variance is relative to: the light around it or, in the dark, the mean."""
    padded = np.pad(np.mean(side.pictures, axis=(0, 3)), 3, "edge")
    around = np.lib.stride_tricks.sliding_window_view(padded, (7, 7)).mean(axis=(2, 3))
    typical = np.minimum(around, 10 * np.median(around) + 1e-9).mean()
    return np.asarray(around**2 + (typical / 3) ** 2)


def costs(side: Side, scale: Pixels) -> Pixels:
    """Variance times time: without the worst 0.1% of the pixels, and with them."""
    first, second = side.pictures
    variances = np.sort((((first - second) ** 2).mean(axis=2) / scale).ravel())
    trimmed = variances[: -len(variances) // 1000]
    return np.array([side.seconds * trimmed.mean(), side.seconds * variances.mean()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=[*ROOMS, *FILES], help="names, or files")
    parser.add_argument("--irradia", default="build/irradia")
    parser.add_argument("--before", help="an earlier program to compare with")
    parser.add_argument("--spp", default="128")
    given = parser.parse_args()
    plain = [given.before] if given.before else [given.irradia, "--set", "render.learning=false"]
    print("| Scene | Gain | With every pixel | Mean |\n| --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for scene in given.scenes:
            path = FILES.get(scene, Path(scene))
            if scene in ROOMS:
                path = folder / "room.yaml"
                path.write_text(json.dumps(ROOMS[scene]()))
            if not path.exists():
                print(f"| {scene} | skipped: there is no {path} | | |")
                continue
            options = [str(path), "--size", f"{WIDTH}x{HEIGHT}", "--spp", given.spp]
            options += ["--unbiased", "--threads", "1", "--quiet"]
            for setting, value in SETTINGS.get(scene, {}).items():
                options += ["--set", f"{setting}={json.dumps(value)}"]
            without, learned = (
                render(plain + options, folder),
                render([given.irradia, *options], folder),
            )
            scale = squared_scale(learned)
            trimmed, whole = costs(without, scale) / costs(learned, scale)
            change = np.mean(learned.pictures) / np.mean(without.pictures) - 1
            print(f"| {scene} | {trimmed:.3g}x | {whole:.3g}x | {change:+.1%} |", flush=True)


if __name__ == "__main__":
    main()
