"""Finds each peer's best settings for a scene, and keeps them in best.json."""

import json
import math
from pathlib import Path

from peers.job import Choices
from peers.trial import Trial

BEST = Path(__file__).with_name("best.json")
LEAST_GAIN = 1.02

# The first of each is where the search starts. None of them biases the picture.
OPTIONS: dict[str, dict[str, list[str | int | bool]]] = {
    "cycles": {
        "use_light_tree": [False, True],
        "area_lights": [True, False],
        "point_lights": [True, False],
        "sampling_pattern": ["TABULATED_SOBOL", "BLUE_NOISE"],
        "min_light_bounces": [0, 2],
        "debug_use_spatial_splits": [False, True],
        "use_guiding": [False, True],
    },
    "mitsuba": {
        "variant": ["llvm_ad_rgb", "scalar_rgb"],
        "sampler": ["multijitter", "ldsampler", "independent"],
        "lights_by_power": [True, False],
        "rr_depth": [5, 8, 3],
    },
}


def best_choices(peer: str, scene: str) -> Choices:
    found: Choices = json.loads(BEST.read_text()).get(peer, {}).get(scene, {})
    return {name: values[0] for name, values in OPTIONS[peer].items()} | found


def is_too_slow(scene: str, choices: Choices) -> bool:
    """Mitsuba's LLVM variant has no picture of 10,000 instances after a minute of CPU time."""
    return scene == "instances" and choices.get("variant") == "llvm_ad_rgb"


def tune(peer: str, trial: Trial, names: list[str]) -> None:
    """Tries each other value of each named setting in turn, and keeps those that gain."""

    def cost(choices: Choices) -> float:
        run = trial.peer_run(peer, choices)
        return trial.cost(run) if run else math.inf

    scene = trial.case.name
    best = best_choices(peer, scene)
    least = cost(best)
    for name, values in OPTIONS[peer].items():
        for value in [x for x in values if x != best[name] and name in names]:
            other = best | {name: value}
            if is_too_slow(scene, other):
                continue
            ratio = cost(other) / least
            print(f"{scene}: {peer} with {name}={value} takes {ratio:.2f}x", flush=True)
            if ratio * LEAST_GAIN < 1:
                best, least = other, least * ratio
    stored = json.loads(BEST.read_text())
    first = best_choices(peer, "")
    stored[peer][scene] = {name: value for name, value in best.items() if value != first.get(name)}
    stored[peer] = {name: choices for name, choices in stored[peer].items() if choices}
    BEST.write_text(json.dumps(stored, indent=2) + "\n")
