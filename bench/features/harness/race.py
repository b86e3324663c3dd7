"""Runs both sides of one race."""

import hashlib
import json
import os
import pickle
import tempfile
from dataclasses import dataclass
from pathlib import Path

from peers.clock import children_seconds
from peers.install import CYCLES, install
from peers.job import Frame, Job
from peers.reference import SEEDS
from peers.runners import output_of, processor, read_pfm
from peers.scenes import ROOT

from features.harness.feature import Feature
from features.harness.side import Side


@dataclass(frozen=True)
class Race:
    module: str
    feature: Feature
    job: Job  # Its folder holds what the feature wrote.
    program: Path
    scene: Path

    def cycles(self) -> Side:
        """Stored, until the module changes."""
        source = (ROOT / f"bench/features/{self.module}.py").read_text()
        key = hashlib.sha256(repr((source, self.job, CYCLES, processor())).encode()).hexdigest()
        store = self.job.folder / f"cycles-{key[:16]}.pickle"
        if not store.exists():
            message = store.with_suffix(".part")
            message.write_bytes(pickle.dumps((self.module, self.feature.name, self.job)))
            environment = os.environ | {"PYTHONPATH": str(ROOT / "bench")}
            command = install(CYCLES), "-m", "features.harness.cycles_run", message
            output_of(*command, environment=environment)
            message.rename(store)
        side: Side = pickle.loads(store.read_bytes())
        return side

    def render(self, spp: int, seed: int) -> tuple[Frame, int]:
        """With Irradia, and its peak bytes. Set-up is all of the program's time but its samples."""
        settings = {
            "image.size": self.job.size,
            "image.filter": "box",
            "image.filter_radius": 0.5,
            "render.bounces": self.feature.bounces,
        } | self.feature.settings
        words = [x for path, y in settings.items() for x in ("--set", f"{path}={json.dumps(y)}")]
        words += ["--unbiased", "--device", "cpu", "--threads", "1"]
        with tempfile.TemporaryDirectory() as folder:
            picture, report = Path(folder) / "picture.pfm", Path(folder) / "stats.json"
            words += ["--spp", str(spp), "--seed", str(seed), "--stats", str(report)]
            start = children_seconds()
            # As the child of a small program, its peak memory does not start from this one's.
            output_of("timeout", "1h", self.program, self.scene, *words, "-o", picture)
            total = children_seconds() - start
            stats = json.loads(report.read_text())
            phases = sum(x for name, x in stats.items() if name.endswith("_seconds"))
            seconds = total * stats["render_seconds"] / phases
            return Frame(read_pfm(picture), spp, seconds, total - seconds), stats["peak_bytes"]

    def irradia(self, error: float) -> Side:
        """Its frame has about that error. A first one tells how many samples that takes."""
        reference_spp = self.job.spp * self.feature.reference_spp // self.feature.spp
        halves = [self.render(reference_spp // 2, seed)[0].pixels for seed in SEEDS]
        first, peak_bytes = self.render(self.job.spp, 1)
        spp = round(first.spp * Side({}, halves, 0).error(first) / error)
        spp = min(max(spp, 1), reference_spp)
        frame, peak_bytes = (first, peak_bytes) if spp == first.spp else self.render(spp, 1)
        return Side({"": frame}, halves, peak_bytes)
