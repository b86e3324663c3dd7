"""The process that renders a race with Cycles. Its argument is a file that holds the module's name,
the feature's and a Job, and then the Side."""

import pickle
import sys
from dataclasses import replace
from pathlib import Path

import bpy
from peers.cycles_run import configure, timed_renderer
from peers.job import Choices, Frame, Job, peak_bytes
from peers.reference import SEEDS

from features.harness.feature import Feature, features_of
from features.harness.side import Side

FIRST_CHOICES: Choices = {"sampling_pattern": "TABULATED_SOBOL", "transparent_max_bounces": 1024}


def run(feature: Feature, job: Job) -> Side:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    choices = FIRST_CHOICES | {"volume_bounces": feature.bounces - 1}
    configure(feature.bounces, replace(job, choices=choices))
    start = job.clock()
    feature.build_in_blender(job.folder)
    load_seconds = job.clock() - start
    render, cycles = timed_renderer(job), bpy.context.scene.cycles

    frames: dict[str, Frame] = {}
    for way in feature.ways:
        for name, value in way.items():
            setattr(cycles, name, value)
        frames[", ".join(f"{name}={value}" for name, value in way.items())] = render(job.spp, 1)
    # Only the first picture builds the trees, which Cycles then keeps.
    setup_seconds = load_seconds + next(iter(frames.values())).setup_seconds
    frames = {way: replace(frame, setup_seconds=setup_seconds) for way, frame in frames.items()}
    half_spp = job.spp * feature.reference_spp // feature.spp // 2
    return Side(frames, [render(half_spp, seed).pixels for seed in SEEDS], peak_bytes())


if __name__ == "__main__":
    path = Path(sys.argv[1])
    module, feature_name, asked = pickle.loads(path.read_bytes())
    (named,) = (x for x in features_of(module) if x.name == feature_name)
    path.write_bytes(pickle.dumps(run(named, asked)))
