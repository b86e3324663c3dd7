"""A scene at one size, with its reference and its stored runs."""

import argparse
import hashlib
import pickle
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from peers.error import error_of
from peers.export import export
from peers.job import Choices, Job, Run
from peers.modes import Mode
from peers.reference import Reference, reference_for
from peers.runners import IRRADIA, PEERS, TITLES, Irradia, processor, run_peer
from peers.scenes import Case


@dataclass(frozen=True)
class Trial:
    case: Case
    mode: Mode
    options: argparse.Namespace

    @cached_property
    def job(self) -> Job:
        """Its folder holds the scene's export."""
        options, folder = self.options, self.options.cache.resolve() / self.case.name
        folder.mkdir(parents=True, exist_ok=True)
        width, height = (side * self.mode.scale for side in self.case.size)
        job = Job(folder, (width, height), self.mode.spp, 1, options.threads, options.cpu_time)
        export(Irradia(options.build, {}), self.case, job)
        return job

    @cached_property
    def reference(self) -> Reference:
        return reference_for(self.case, self.job, self.mode, self.options.build)

    def store(self, renderer: str, settings: object) -> Path:
        """Only runs under the same conditions share a file."""
        job = self.job
        conditions = PEERS.get(renderer), settings, job.threads, job.uses_cpu_time, processor()
        key = hashlib.sha256(repr(conditions).encode()).hexdigest()[:16]
        return job.folder / f"{renderer}-{job.size[0]}x{job.size[1]}-{job.spp}-{key}.pickle"

    def irradia_run(self) -> Run:
        """A new one, unless Irradia is not among the renderers to run."""
        store = self.store(IRRADIA, self.options.settings)
        if IRRADIA in self.options.renderers or not store.exists():
            print(f"{self.case.name}: {TITLES[IRRADIA]}", file=sys.stderr)
            run = Irradia(self.options.build, self.options.settings).run(self.case, self.job)
            store.write_bytes(pickle.dumps(run))
        stored: Run = pickle.loads(store.read_bytes())
        return stored

    def peer_run(self, peer: str, choices: Choices) -> Run | None:
        """The stored one. If there is none, a new one where the peer is among those to run."""
        store = self.store(peer, sorted(choices.items()))
        if not store.exists() and peer in self.options.renderers:
            print(f"{self.case.name}: {TITLES[peer]}, {self.mode.name} size", file=sys.stderr)
            run = run_peer(PEERS[peer], replace(self.job, choices=choices))
            store.write_bytes(pickle.dumps(run))
        stored: Run | None = pickle.loads(store.read_bytes()) if store.exists() else None
        return stored

    def cost(self, run: Run) -> float:
        (frame,) = run.frames
        return frame.seconds * error_of(frame.pixels, self.reference).trimmed
