"""What photons cost: where there are no caustics, where they are easy, and for each sample."""

import argparse
import json
import re
import resource
import statistics
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from peers.error import DARK, OUTLIERS
from peers.job import Frame
from peers.portable import Floats
from peers.runners import Irradia, output_of
from peers.scenes import ROOT, Case

from caustics.scenes import EASY, HARD, PLAIN, job_for

PLAIN_LIMIT, EASY_LIMIT, SAMPLE_LIMIT = 1.03, 1.03, 2.0  # Timing cannot tell 1.03 from 1.

Ratio = tuple[float, str]  # With a remark.


def spread(ratios: list[float]) -> Ratio:
    return statistics.median(ratios), f"{min(ratios):.2f} to {max(ratios):.2f}"


def cpu_seconds(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output_of(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def plain_cost(case: Case, options: argparse.Namespace) -> Ratio:
    """The whole program's cost with its defaults, over the earlier program's."""
    job = job_for(case, case.size, options.spp)
    words = [case.file(job.folder), "-o", job.folder / "plain.pfm", "--quiet", "--no-denoise"]
    words += ["--size", "{}x{}".format(*job.size), "--threads", 1, "--spp", job.spp]
    for path, value in case.settings.items():
        words += ["--set", f"{path}={json.dumps(value)}"]
    now, earlier = options.build / "irradia", options.earlier

    def instructions(program: Path) -> int:
        counts = job.folder / "instructions"
        counter = "valgrind", "--tool=cachegrind", "--cache-sim=no"
        output_of(*counter, f"--cachegrind-out-file={counts}", program, *words)
        return int(re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[0])

    if options.instructions:
        return instructions(now) / instructions(earlier), "in instructions"
    pairs = range(options.repeats)
    return spread([cpu_seconds(now, *words) / cpu_seconds(earlier, *words) for _ in pairs])


def with_and_without(case: Case, options: argparse.Namespace) -> tuple[list[Frame], list[Frame]]:
    """A frame for each seed, rendered in turn."""
    job = job_for(case, case.size, options.spp)
    sides = Irradia(options.build, {}), Irradia(options.build, {"render.photons": False})
    seeds = range(1, options.repeats + 1)
    frames = [side.render(case, job, job.spp, seed)[0] for seed in seeds for side in sides]
    return frames[::2], frames[1::2]


def time_ratio(on: list[Frame], off: list[Frame]) -> Ratio:
    return spread([a.total_seconds / b.total_seconds for a, b in zip(on, off, strict=True)])


def relative_variance(pictures: Floats, level: Floats) -> Floats:
    """Between the seeds' pictures: without the worst pixels, and with them all."""
    level = np.maximum(level, np.median(pictures, axis=0))
    errors = np.sort((pictures.var(axis=0, ddof=1) / (level**2 + DARK)).mean(axis=-1), axis=None)
    return np.array([errors[: round(len(errors) * (1 - OUTLIERS))].mean(), errors.mean()])


def easy_cost(case: Case, options: argparse.Namespace) -> Ratio:
    """The time to equal variance with photons allowed, over that without."""
    frames = with_and_without(case, options)
    time, times = time_ratio(*frames)
    on, off = (np.array([frame.pixels for frame in side], np.float64) for side in frames)
    if np.array_equal(on, off):
        return time, f"{times}; the same picture"
    level = np.median([*on, *off], axis=0)
    trimmed, whole = relative_variance(on, level) / relative_variance(off, level)
    return time * trimmed, (
        f"time {time:.2f} ({times}) x variance {trimmed:.2f}; with all pixels {time * whole:.2f}; "
        f"mean {on.mean() / off.mean() - 1:+.1%}"
    )


def sample_cost(case: Case, options: argparse.Namespace) -> Ratio:
    return time_ratio(*with_and_without(case, options))


Measure = Callable[[Case, argparse.Namespace], Ratio]
PARTS: dict[str, tuple[str, list[Case], Measure, float]] = {
    "plain": ("No caustics, over the earlier program", PLAIN, plain_cost, PLAIN_LIMIT),
    "easy": ("Easy caustics, time to equal error", EASY, easy_cost, EASY_LIMIT),
    "sample": ("A sample with photons at work", HARD, sample_cost, SAMPLE_LIMIT),
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=list(PARTS), default=list(PARTS))
    add("--scenes", nargs="+", metavar="NAME", help="only these")
    add("--earlier", type=Path, help="a program from before photons; plain is skipped without it")
    add("--instructions", action="store_true", help="for plain, count them with Valgrind")
    add("--size", type=int, default=256, help="the side of every picture")
    add("--spp", type=int, default=32)
    add("--repeats", type=int, default=5)
    add("--build", type=Path, default=ROOT / "build", help="Irradia's build folder")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    Irradia(options.build, {}).compile("irradia")
    has_missed = False
    for part in options.parts:
        title, cases, measure, limit = PARTS[part]
        if part == "plain" and not options.earlier:
            print("Skipped the scenes with no caustics, which need --earlier", file=sys.stderr)
            continue
        print(f"\n| {title} | Ratio (limit {limit:g}) | |\n| --- | ---: | --- |")
        for case in (x for x in cases if not options.scenes or x.name in options.scenes):
            ratio, remark = measure(replace(case, size=(options.size, options.size)), options)
            mark = "**" if ratio > limit else ""
            print(f"| {case.name} | {mark}{ratio:.3f}{mark} | {remark} |", flush=True)
            has_missed |= ratio > limit
    return int(has_missed)
