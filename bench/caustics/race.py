"""Each peer renders for a fixed time. Irradia then takes more samples until its error is less."""

import argparse
import hashlib
import pickle
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from peers.export import export
from peers.job import Frame, Job
from peers.portable import Floats
from peers.runners import Irradia, run_peer
from peers.scenes import ROOT, Case

from caustics import report
from caustics.accuracy import accuracy_of
from caustics.contenders import CONTENDERS, Contender
from caustics.references import beside_tungsten, reference
from caustics.report import Entry
from caustics.scenes import RACED, SIZE, WATER_CAUSTIC, job_for

TRIAL_SPP = 4  # From which Cycles and Mitsuba work out the samples that fit the time.


def peer_frame(contender: Contender, case: Case, job: Job, seconds: float) -> Frame:
    """Stored, for as long as the job and the peer's version stay the same."""
    job = replace(job, spp=TRIAL_SPP, picture_seconds=seconds, choices=contender.choices(case.name))
    key = hashlib.sha256(repr((contender.peer, job)).encode()).hexdigest()[:16]
    store = job.folder / f"{contender.peer.name}-{key}.pickle"
    if not store.exists():
        print(f"{case.name}: {contender.title}", file=sys.stderr)
        store.write_bytes(pickle.dumps(run_peer(contender.peer, job).timed_picture))
    frame: Frame = pickle.loads(store.read_bytes())
    return frame


def ladder(irradia: Irradia, case: Case, job: Job, truth: Floats, goal: Entry) -> list[Entry]:
    """Doubles the samples until Irradia is right and below the goal's error, or out of its time."""
    steps: list[Entry] = []
    while True:
        frame, _ = irradia.render(case, job, 1 << len(steps), seed=1)
        accuracy = accuracy_of(frame.pixels, truth)
        steps.append(Entry("Irradia", frame, frame.total_seconds, accuracy))
        has_won = accuracy.is_right and accuracy.error < goal.accuracy.error
        if has_won or frame.total_seconds > goal.seconds:
            return steps


def race(irradia: Irradia, case: Case, options: argparse.Namespace) -> report.Race:
    job = job_for(case, (options.size, options.size))
    export(irradia, case, job)
    truth = reference(irradia, case, job, options.reference_spp)
    peers = []
    for contender in CONTENDERS:
        frame = peer_frame(contender, case, job, options.seconds)
        pixels = np.nan_to_num(frame.pixels)
        peers.append(Entry(contender.title, frame, frame.seconds, accuracy_of(pixels, truth)))
    goal = min(peers, key=lambda entry: entry.accuracy.error)
    return report.Race(case.name, truth, ladder(irradia, case, job, truth, goal), peers)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add, names = parser.add_argument, [case.name for case in RACED]
    add("--scenes", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    add("--size", type=int, choices=[64, 128, 256, 512, 1024], default=SIZE[0], help="each side")
    add("--seconds", type=float, default=20, help="of CPU time, for each peer's picture")
    add("--reference-spp", type=int, default=512)
    add("--tungsten", type=int, metavar="SPP", help="only compare water-caustic with Tungsten's")
    add("--build", type=Path, default=ROOT / "build", help="Irradia's build folder")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    irradia = Irradia(options.build, {})
    irradia.compile()
    if options.tungsten:
        job = job_for(WATER_CAUSTIC, (options.size, options.size))
        accuracy = beside_tungsten(irradia, job, options.tungsten)
        print(accuracy)
        return int(not accuracy.is_right)
    races = [race(irradia, case, options) for case in RACED if case.name in options.scenes]
    print(report.markdown(races))
    report.save_pictures(races, options.build / "caustics.png")
    return int(not all(x.meets_target for x in races))
