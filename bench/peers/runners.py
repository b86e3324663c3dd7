"""Starts each renderer in a process of its own."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from peers.install import CYCLES, MITSUBA, Peer, install, preloads
from peers.job import Frame, Job, Run
from peers.portable import Floats
from peers.scenes import ROOT, Case

IRRADIA = "irradia"
PEERS = {peer.name: peer for peer in (CYCLES, MITSUBA)}
TITLES = {IRRADIA: "Irradia", CYCLES.name: "Cycles", MITSUBA.name: "Mitsuba"}


def output_of(*words: object, environment: dict[str, str] | None = None) -> str:
    command = [str(word) for word in words]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if done.returncode != 0:
        sys.exit(
            f"{' '.join(command[:4])} ended with {done.returncode}:\n{done.stdout}{done.stderr}"
        )
    return done.stdout


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((x.split(": ")[1] for x in lines if x.startswith("model name")), "this CPU")


def read_pfm(path: Path) -> Floats:
    _, size, _, data = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(data, "<f4").reshape(height, width, 3)[::-1]


@dataclass(frozen=True)
class Irradia:
    build: Path
    extra_settings: dict[str, object]
    tile_step: int = 1  # It renders one tile in so many, and leaves the others black.

    def compile(self, *more_targets: str) -> None:
        targets = "bench_peers", *more_targets
        output_of("cmake", "-S", ROOT, "-B", self.build, "-DIRRADIA_BENCH=ON")
        output_of("cmake", "--build", self.build, "--parallel", 2, "--target", *targets)

    def call(self, command: str, output: Path, case: Case, job: Job, seed: int = 0) -> str:
        settings = case.settings | {
            "image.size": job.size,
            "image.filter": "box",
            "image.filter_radius": 0.5,
            "render.unbiased": True,
            "render.hide_backs": False,
            "render.spp": job.spp,
            "render.seed": seed,
        }
        pairs = (settings | self.extra_settings).items()
        words = [word for path, value in pairs for word in (path, json.dumps(value))]
        # As the child of a small program, its peak memory does not start from this one's.
        tool = ["timeout", "1h", self.build / "bench/peers-tool"]
        scene = case.file(job.folder)
        return output_of(*tool, command, output, job.threads, self.tile_step, scene, *words)

    def render(self, case: Case, job: Job, spp: int, seed: int) -> tuple[Frame, dict[str, float]]:
        with tempfile.TemporaryDirectory() as folder:
            picture = Path(folder) / "picture.pfm"
            one = replace(job, spp=spp)
            answer = json.loads(self.call("render", picture, case, one, seed))
            stats = answer["stats"]
            if job.uses_cpu_time:
                seconds = answer["cpu_seconds"] / job.threads
                setup = answer["setup_cpu_seconds"] / job.threads
            else:
                seconds = stats["prepare_seconds"] + stats["render_seconds"]
                setup = stats["build_seconds"]
            return Frame(read_pfm(picture), spp, seconds, setup), stats

    def run(self, case: Case, job: Job) -> Run:
        frame, stats = self.render(case, job, job.spp, seed=1)
        version = f"Irradia ({stats['isa']})"
        costs = stats["load_seconds"], int(stats["peak_bytes"]), stats["lane_use"]
        return Run(version, {}, [frame], None, *costs)


def run_peer(peer: Peer, job: Job) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "job.pickle"
        path.write_bytes(pickle.dumps(job))
        python = install(peer)
        environment = os.environ | {"PYTHONPATH": str(ROOT / "bench")} | preloads(peer)
        output_of(python, "-m", f"peers.{peer.name}_run", path, environment=environment)
        run: Run = pickle.loads(path.read_bytes())
        return run
