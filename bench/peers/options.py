"""The command line."""

import argparse
import json
import os
from pathlib import Path

from peers.install import CACHE
from peers.modes import DEFAULT, LONG, QUICK
from peers.runners import TITLES
from peers.scenes import CASES, ROOT
from peers.tuning import OPTIONS


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Measures time to equal error beside Cycles and Mitsuba 3. "
        "The exit status is 1 if a target is missed. docs/performance.md has the method."
    )
    add = parser.add_argument
    for mode, length in ((QUICK, "a few minutes"), (LONG, "hours")):
        add(f"--{mode.name}", dest="mode", action="store_const", const=mode, help=f"takes {length}")
    names = [case.name for case in CASES]
    add("--scenes", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    add(
        "--renderers",
        nargs="*",
        choices=list(TITLES),
        default=list(TITLES),
        help="which may run; the others' stored results stand in",
    )
    add("--cpu-time", action="store_true", help="count CPU seconds a thread, on a busy machine")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--set", action="append", default=[], metavar="PATH=JSON", help="a setting for Irradia")
    settings = [name for by_name in OPTIONS.values() for name in by_name]
    add(
        "--tune",
        nargs="*",
        choices=settings,
        metavar="SETTING",
        help=f"first search the peers' settings, or only these: {', '.join(settings)}",
    )
    add("--export-again", action="store_true", help="forget exports, references and results")
    add("--publish", action="store_true", help="rewrite the results in docs/performance.md")
    add("--build", type=Path, default=ROOT / "build", help="Irradia's build folder")
    add("--cache", type=Path, default=CACHE / "scenes", help="for exports and stored results")
    add("--output", type=Path, help="for the results (default: peers, in the build folder)")
    parser.set_defaults(mode=DEFAULT)
    options = parser.parse_args()
    if options.publish and (options.mode == QUICK or options.scenes != names or options.set):
        parser.error("--publish needs the whole race; leave out --quick, --scenes and --set")
    options.settings = {path: json.loads(x) for path, x in (y.split("=", 1) for y in options.set)}
    options.tune = settings if options.tune == [] else options.tune or []
    return options
