"""Runs the renderers in turn on each scene, and writes the results."""

import argparse
import json
import pickle
import shutil
import sys
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from peers import pictures, tables
from peers.export import export
from peers.job import Job, Run
from peers.options import parse_options
from peers.portable import Floats
from peers.results import Results, figures_of, mean_leads, misses
from peers.runners import IRRADIA, PEERS, TITLES, Irradia, run_peer
from peers.scenes import CASES, ROOT, Case
from peers.tuning import best_choices, tune

YARDSTICK_SPP = 256
NON_COMMERCIAL = {"sponza"}  # Their licences keep their pictures out of the docs.


def prepare(case: Case, options: argparse.Namespace) -> tuple[Job, Floats]:
    """Exports the scene and renders its yardstick, unless both are stored."""
    mode, folder = options.mode, options.cache.resolve() / case.name
    if options.export_again:
        shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    width, height = (side * mode.scale for side in case.size)
    job = Job(folder, (width, height), mode.spp, mode.seeds, options.threads, options.cpu_time)
    irradia, yardstick = Irradia(options.build, {}), folder / f"yardstick-{width}x{height}.npy"
    export(irradia, case, job)
    if not yardstick.exists():
        np.save(yardstick, irradia.render(case, job, YARDSTICK_SPP, seed=0)[0].pixels)
    return replace(job, picture_seconds=mode.picture_seconds), np.load(yardstick)


def store_of(renderer: str, job: Job) -> Path:
    """Only runs under the same conditions share a file."""
    clock = "cpu" if job.uses_cpu_time else "wall"
    conditions = (renderer, *job.size, job.spp, job.seeds, job.threads, clock)
    return job.folder / f"{'-'.join(map(str, conditions))}.pickle"


def race(case: Case, job: Job, options: argparse.Namespace) -> dict[str, Run]:
    settings = {path: json.loads(value) for path, value in (x.split("=", 1) for x in options.set)}
    runs = {}
    for renderer in TITLES:
        store = store_of(renderer, job)
        if renderer in options.renderers or (renderer == IRRADIA and not store.exists()):
            print(f"{case.name}: {TITLES[renderer]}", file=sys.stderr)
            run = (
                Irradia(options.build, settings).run(case, job)
                if renderer == IRRADIA
                else run_peer(
                    PEERS[renderer], replace(job, choices=best_choices(renderer, case.name))
                )
            )
            store.write_bytes(pickle.dumps(run))
        if store.exists():
            runs[renderer] = pickle.loads(store.read_bytes())
    return runs


def describe_conditions(options: argparse.Namespace) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    processor = next((x.split(": ")[1] for x in lines if x.startswith("model name")), "this CPU")
    clock = "CPU seconds for each thread" if options.cpu_time else "wall seconds"
    return (
        f"{options.threads} threads of {processor}; {options.mode.seeds} seeds of "
        f"{options.mode.spp} samples a pixel; {clock}."
    )


def write(results: Results, runs: dict[str, dict[str, Run]], options: argparse.Namespace) -> None:
    output, conditions = options.output or options.build / "peers", describe_conditions(options)
    output.mkdir(parents=True, exist_ok=True)
    text = tables.markdown(results, conditions)
    print(text)
    (output / "results.md").write_text(text)
    everything = {
        "conditions": conditions,
        "geometric_means": mean_leads(results),
        "misses": misses(results),
        "scenes": results,
    }
    (output / "results.json").write_text(json.dumps(everything, indent=2, default=asdict) + "\n")
    (output / "equal-error.svg").write_text(pictures.chart(results))
    frames = {
        scene: {renderer: run.timed_picture for renderer, run in row.items() if run.timed_picture}
        for scene, row in runs.items()
        if not (options.publish and scene in NON_COMMERCIAL)
    }
    pictures.save_crops(frames, output / "equal-time.png")
    if options.publish:
        tables.rewrite(ROOT / "docs/performance.md", text)
        (ROOT / "docs/images").mkdir(exist_ok=True)
        for name in ("equal-error.svg", "equal-time.png"):
            shutil.copy(output / name, ROOT / "docs/images")


def main() -> int:
    options = parse_options()
    Irradia(options.build, {}).compile()
    results: Results = {}
    runs = {}
    for case in (case for case in CASES if case.name in options.scenes):
        job, yardstick = prepare(case, options)
        for peer in PEERS:
            if options.tune and peer in options.renderers:
                tune(peer, case.name, job, yardstick)
        runs[case.name] = race(case, job, options)
        results[case.name] = {x: figures_of(run, yardstick) for x, run in runs[case.name].items()}
    write(results, runs, options)
    return 1 if misses(results) else 0
