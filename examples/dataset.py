#!/usr/bin/env python3
"""Makes a labelled dataset by randomising poses, materials and lights over one loaded scene.

    examples/dataset.py OUTPUT MODEL... [--count 24] [--size 256] [--spp 32] [--seed 0]

Each model is read once. For each picture, OUTPUT gets a PNG, its depth, normals and object IDs as
an NPZ, and a JSON file with the camera and each model's pose and bounds. But for its noise, a
picture depends only on the seed and its own number.
"""

import argparse
import json
from pathlib import Path

import numpy as np

import irradia

UP = (0, 1, 0)
SPACING = 1.5  # Between models, which fit the unit cube and so cannot touch as they turn.


def build(models: list[Path], size: int) -> irradia.Scene:
    scene = irradia.Scene()
    scene["image"] = {"size": size, "exposure": "incident"}
    for model in models:
        scene.add("objects", type="file", path=model)
    scene.add("objects", type="plane", name="floor")
    return scene


def random_material(random: np.random.Generator) -> dict[str, object]:
    return {
        "color": random.uniform(0.05, 0.9, 3),
        "roughness": random.uniform(0.1, 0.8),
        "metallic": float(random.random() < 0.3),
    }


def pose(scene: irradia.Scene, path: str, spot: np.ndarray, random: np.random.Generator) -> None:
    """Stands a model on the floor at `spot`, with a random size and heading."""
    del scene[f"{path}.transform"]
    low, high = scene.bounds(path)
    scene.scale(path, random.uniform(0.7, 1) / max(high - low))
    scene.rotate(path, UP, random.uniform(0, 360))
    low, high = scene.bounds(path)
    foot = (low + high) / 2
    foot[1] = low[1]
    scene.translate(path, spot - foot)


def randomise(scene: irradia.Scene, paths: list[str], random: np.random.Generator) -> None:
    side = int(np.ceil(np.sqrt(len(paths))))
    for path, cell in zip(paths, random.permutation(side * side), strict=False):
        pose(scene, path, SPACING * np.array([cell % side, 0, cell // side]), random)
        # None brings back the model's own materials.
        scene[f"{path}.material"] = random_material(random) if random.random() < 0.5 else None
    scene["objects.floor.material"] = {"type": "diffuse", "color": random.uniform(0.35, 0.65, 3)}
    scene["environment"] = {
        "type": "sky",
        "sun_elevation": random.uniform(10, 70),
        "sun_azimuth": random.uniform(0, 360),
    }
    scene["lights.lamp"] = {
        "type": "point",
        "from": scene.bounds(paths).mean(axis=0) + random.uniform([-2, 1.5, -2], [2, 3, 2]),
        "intensity": random.uniform(0, 6),
        "temperature": random.uniform(2500, 8000),
    }
    # With no `from`, the camera frames the models.
    scene["camera"] = {"orbit": random.uniform([0, 15], [360, 50]), "fov": 35}


def save(scene: irradia.Scene, models: dict[str, Path], frame: irradia.Frame, stem: Path) -> None:
    frame.save(stem.with_suffix(".png"))
    np.savez_compressed(stem, depth=frame.depth, normal=frame.normal, object=frame.object)
    objects = [
        {
            "id": id,
            "model": str(model),
            "pose": scene.transform(path).tolist(),
            "bounds": scene.bounds(path).tolist(),
        }
        for id, (path, model) in enumerate(models.items(), 1)
    ]
    labels = {"camera": frame.camera, "objects": objects}
    stem.with_suffix(".json").write_text(json.dumps(labels, indent=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=24)
    parser.add_argument("--size", type=int, default=256)
    parser.add_argument("--spp", type=int, default=32)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    models = {f"objects.{position}": model for position, model in enumerate(options.models)}
    options.output.mkdir(parents=True, exist_ok=True)
    try:
        scene = build(options.models, options.size)
        for number in range(options.count):
            randomise(scene, list(models), np.random.default_rng([options.seed, number]))
            frame = scene.render(spp=options.spp, passes=["depth", "normal", "object"])
            save(scene, models, frame, options.output / f"{number:05}")
    except irradia.Error as error:
        raise SystemExit(error) from None


if __name__ == "__main__":
    main()
