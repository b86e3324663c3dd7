"""Finds each peer's best settings for a scene, and keeps them in best.json."""

import json
from dataclasses import replace
from pathlib import Path

from peers.error import relative_mse
from peers.job import Choices, Job
from peers.portable import Floats
from peers.runners import PEERS, run_peer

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


def tune(peer: str, scene: str, job: Job, yardstick: Floats) -> None:
    """Tries each other value of each setting in turn, and keeps those that gain."""

    def cost(choices: Choices) -> float:
        run = run_peer(PEERS[peer], replace(job, choices=choices, picture_seconds=0))
        return run.seconds * relative_mse(run.pictures, yardstick).trimmed

    best = best_choices(peer, scene)
    least = cost(best)
    for name, values in OPTIONS[peer].items():
        for value in [value for value in values if value != best[name]]:
            trial = cost(best | {name: value})
            print(f"{scene}: {peer} with {name}={value} takes {trial / least:.2f}x", flush=True)
            if trial * LEAST_GAIN < least:
                best, least = best | {name: value}, trial
    stored = json.loads(BEST.read_text())
    stored.setdefault(peer, {})[scene] = {
        name: value for name, value in best.items() if value != OPTIONS[peer][name][0]
    }
    BEST.write_text(json.dumps(stored, indent=2) + "\n")
