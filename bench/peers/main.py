"""Runs the renderers in turn on each scene, and writes the results."""

import argparse
import json
import shutil
from dataclasses import asdict

from peers import pictures, tables
from peers.contenders import runs_of
from peers.job import Frame
from peers.modes import QUICK
from peers.options import parse_options
from peers.results import Results, figures_of, headline, leads, misses, peers_in
from peers.runners import IRRADIA, PEERS, TITLES, Irradia, processor
from peers.scenes import CASES, ROOT, WIDE
from peers.trial import Trial
from peers.tuning import tune

NON_COMMERCIAL = {"sponza"}  # Their licences keep their pictures out of the docs.
CHART, CROPS = "equal-error.svg", "equal-samples.jpg"


def describe_conditions(options: argparse.Namespace, absent: list[str]) -> str:
    mode = options.mode
    clock = "CPU seconds for each thread" if options.cpu_time else "wall seconds"
    width, height = (side * mode.scale for side in WIDE)
    return (
        f"{options.threads} threads of {processor()}; {clock}.\n{width}x{height} or about as many "
        f"pixels, at {mode.spp} samples each; the references have {mode.reference_spp:,}."
    ) + (f"\nNot run, so not counted: {', '.join(absent)}." if absent else "")


def write(
    results: Results,
    frames: dict[str, dict[str, Frame]],
    conditions: str,
    options: argparse.Namespace,
) -> None:
    output = options.output or options.build / "peers"
    output.mkdir(parents=True, exist_ok=True)
    text = tables.markdown(results, conditions)
    print(text)
    (output / "results.md").write_text(text)
    everything = {
        "conditions": conditions,
        "headline": {peer: headline(leads(results, peer)) for peer in peers_in(results)},
        "leads": {peer: leads(results, peer) for peer in peers_in(results)},
        "misses": misses(results),
        "scenes": results,
    }
    (output / "results.json").write_text(json.dumps(everything, indent=2, default=asdict) + "\n")
    (output / CHART).write_text(pictures.chart(results))
    hidden = NON_COMMERCIAL if options.publish else set()
    pictures.save_crops({x: row for x, row in frames.items() if x not in hidden}, output / CROPS)
    if options.publish:
        tables.rewrite(ROOT / "docs/performance.md", text)
        for name in (CHART, CROPS):
            shutil.copy(output / name, ROOT / "docs/images")


def main() -> int:
    options = parse_options()
    Irradia(options.build, {}).compile()
    results: Results = {}
    frames, absent = {}, []
    for case in (case for case in CASES if case.name in options.scenes):
        if options.export_again:
            shutil.rmtree(options.cache / case.name, ignore_errors=True)
        for peer in PEERS:
            if options.tune and peer in options.renderers:
                tune(peer, Trial(case, QUICK, options), options.tune)
        trial = Trial(case, options.mode, options)
        found = {IRRADIA: [trial.irradia_run()]}
        for peer in PEERS:
            by_way = runs_of(peer, trial)
            found[peer] = [run for run in by_way.values() if run]
            absent += [f"{case.name} ({TITLES[peer]}, {x})" for x, run in by_way.items() if not run]
        runs = {renderer: sorted(x, key=trial.cost) for renderer, x in found.items() if x}
        results[case.name] = {
            renderer: [figures_of(run, trial.reference) for run in x]
            for renderer, x in runs.items()
        }
        frames[case.name] = {renderer: x[0].frames[0] for renderer, x in runs.items()}
    write(results, frames, describe_conditions(options, absent), options)
    return 1 if misses(results) else 0
