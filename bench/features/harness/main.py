"""The command line, and the table of results."""

import argparse
import pkgutil
import sys
from pathlib import Path

import numpy as np
from peers.error import BRIGHTEST
from peers.export_materials import to_srgb
from peers.install import CACHE
from peers.job import Job
from peers.scenes import ROOT
from PIL import Image

import features
from features.harness.feature import Feature, features_of
from features.harness.race import Race
from features.harness.side import Side

HEADING = """\
| Feature | Lead | Target | Irradia, s | Cycles, s | Mean | Irradia, MB | Cycles, MB |
| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |"""


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Measures each feature's CPU time to equal error beside Cycles. "
        "The exit status is 1 if a target is missed. docs/performance.md has the method."
    )
    modules = [x.name for x in pkgutil.iter_modules(features.__path__) if not x.ispkg]
    add = parser.add_argument
    add("modules", nargs="*", default=modules, metavar="NAME", help=", ".join(modules))
    add("--quick", action="store_true", help="a tiny race, which only shows that the scenes agree")
    add("--irradia", type=Path, default=ROOT / "build/irradia", help="the program")
    add("--cache", type=Path, default=CACHE / "features", help="for scenes and Cycles' results")
    add("--output", type=Path, default=ROOT / "build/features", help="for the pictures")
    options = parser.parse_args()
    for name in set(options.modules) - set(modules):
        parser.error(f"there is no race named {name}; choose from {', '.join(modules)}")
    return options


def run(module: str, feature: Feature, options: argparse.Namespace) -> tuple[Side, Side]:
    """Irradia's side, and Cycles'."""
    folder = options.cache.resolve() / feature.name
    folder.mkdir(parents=True, exist_ok=True)
    (width, height), shrink = feature.size, 3 if options.quick else 1
    spp = min(feature.spp, 4) if options.quick else feature.spp
    job = Job(folder, (width // shrink, height // shrink), spp, 1, threads=1, uses_cpu_time=True)
    race = Race(module, feature, job, options.irradia, feature.write(folder))
    cycles = race.cycles()
    return race.irradia(cycles.error(cycles.best()[1])), cycles


def report(feature: Feature, irradia: Side, cycles: Side) -> tuple[str, bool]:
    """A row of the table, with misses in bold, and whether it has any."""
    (_, ours), (way, theirs) = irradia.best(), cycles.best()
    for title, side, frame in (("Irradia", irradia, ours), (f"Cycles ({way})", cycles, theirs)):
        print(
            f"{feature.name}: {title}: error {side.error(frame):.3g} at {frame.spp} spp, "
            f"{frame.setup_seconds:.2f} s to set up and {frame.seconds:.2f} s to render",
            file=sys.stderr,
        )
    seconds = ours.setup_seconds + ours.seconds * irradia.error(ours) / cycles.error(theirs)
    lead, megabytes = theirs.total_seconds / seconds, irradia.peak_bytes / 1e6
    is_counted = np.maximum(irradia.reference, cycles.reference).max(axis=-1) < BRIGHTEST
    gap = irradia.reference[is_counted].mean() / cycles.reference[is_counted].mean() - 1
    cells = [
        (feature.name, False),
        (f"{lead:.1f}x", lead < feature.target),
        (f"{feature.target:g}x", False),
        (f"{seconds:.2f}", False),
        (f"{theirs.total_seconds:.2f}", False),
        (f"{gap:+.1%}", abs(gap) > feature.most_mean_gap),
        (f"{megabytes:.0f}", megabytes > (feature.most_megabytes or megabytes)),
        (f"{cycles.peak_bytes / 1e6:.0f}", False),
    ]
    row = " | ".join(f"**{text}**" if is_miss else text for text, is_miss in cells)
    return f"| {row} |", any(is_miss for _, is_miss in cells)


def save_picture(path: Path, *sides: Side) -> None:
    """The references, over the pictures of equal error."""
    rows = [[x.reference for x in sides], [x.best()[1].pixels for x in sides]]
    sheet = np.vstack([np.hstack(row) for row in rows])
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((255 * to_srgb(sheet) + 0.5).astype(np.uint8)).save(path)


def main() -> int:
    options, results = parse_options(), []
    for module in options.modules:
        for feature in features_of(module):
            sides = run(module, feature, options)
            save_picture(options.output / f"{feature.name}.png", *sides)
            results.append(report(feature, *sides))
    print(HEADING, *(row for row, _ in results), sep="\n")
    return int(any(is_miss for _, is_miss in results))
