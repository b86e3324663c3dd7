"""How much sooner the light tree reaches an error than choosing lamps by power does.

    python3 bench/light_tree.py [--irradia build/irradia] [--bounces N]

The scene is a pillared hall with 1,000 small lamps. Each method is rendered at doubling sample
counts on one thread, and its relative MSE is taken against a long render with another seed. Times
are the whole process's CPU time, which other work on the machine disturbs least.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from peers.clock import children_seconds
from peers.hall import hall

TREE_SPP = 8
REFERENCE_SPP = 512
REPEATS = 2
REQUIRED_GAIN = 5.0


@dataclass(frozen=True)
class Result:
    spp: int
    seconds: float
    error: float


@dataclass(frozen=True)
class Bench:
    irradia: Path
    folder: Path
    bounces: int

    def write_scene(self) -> None:
        scene = hall() | {"image": {"size": [128, 72], "filter": "none"}}
        (self.folder / "hall.yaml").write_text(json.dumps(scene))

    def run(self, *arguments: object) -> str:
        command = [str(word) for word in (self.irradia, *arguments)]
        return subprocess.check_output(command, cwd=self.folder, text=True)

    def render(self, output: str, choice: str, spp: int, *options: object) -> float:
        before = children_seconds()
        self.run(
            *("hall.yaml", "-o", output, "--unbiased", "--quiet"),
            *("--spp", spp, "--bounces", self.bounces, "--set", f"render.light_choice={choice}"),
            *options,
        )
        return children_seconds() - before

    def measure(self, choice: str, spp: int) -> Result:
        """The least time and the mean error over a few seeds."""
        times, errors = [], []
        for seed in range(1, REPEATS + 1):
            times.append(self.render("trial.pfm", choice, spp, "--threads", 1, "--seed", seed))
            difference = json.loads(self.run("compare", "trial.pfm", "reference.pfm", "--json"))
            errors.append(difference["relative_mse"])
        result = Result(spp, min(times), sum(errors) / REPEATS)
        print(f"{choice:5} {spp:5} spp {result.seconds:8.3f} s  relative MSE {result.error:.5f}")
        return result


def seconds_to_reach(error: float, above: Result, below: Result) -> float:
    """Interpolates between two results, on logarithmic axes."""
    fraction = math.log(above.error / error) / math.log(above.error / below.error)
    return above.seconds * math.pow(below.seconds / above.seconds, fraction)


def gain(bench: Bench) -> float:
    bench.write_scene()
    bench.render("reference.pfm", "tree", REFERENCE_SPP, "--seed", 0)
    tree = bench.measure("tree", TREE_SPP)
    above, below = bench.measure("power", TREE_SPP), bench.measure("power", 2 * TREE_SPP)
    while below.error > tree.error:
        above, below = below, bench.measure("power", 2 * below.spp)
    return seconds_to_reach(tree.error, above, below) / tree.seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--irradia", type=Path, default=Path("build/irradia"))
    parser.add_argument("--bounces", type=int, default=4)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ratio = gain(Bench(options.irradia.resolve(), Path(folder), options.bounces))
    print(f"The tree reaches equal error {ratio:.1f}x sooner; {REQUIRED_GAIN:.0f}x is required.")
    return 0 if ratio >= REQUIRED_GAIN else 1


if __name__ == "__main__":
    sys.exit(main())
