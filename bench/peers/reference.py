"""A converged picture of some of a scene's tiles, which is where every renderer is judged."""

import itertools
import math
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from peers.job import Job
from peers.modes import Mode
from peers.portable import Floats
from peers.runners import Irradia
from peers.scenes import Case

TILE = 16  # Irradia's.
SEEDS = (1001, 1002)  # The race uses neither.


def tiles_of(picture: Floats, step: int) -> Floats:
    """Those that Irradia renders with that step, but for any that the picture's edge cuts."""
    height, width, _ = picture.shape
    corners = list(itertools.product(range(0, height, TILE), range(0, width, TILE)))
    tiles = (picture[y : y + TILE, x : x + TILE] for y, x in corners[::step])
    return np.array([tile for tile in tiles if tile.shape[:2] == (TILE, TILE)], np.float64)


@dataclass(frozen=True)
class Reference:
    """Its halves are independent, so their noise can be told from that of another picture."""

    tile_step: int
    halves: Floats  # By half, tile, row, column and channel.

    @property
    def tiles(self) -> Floats:
        return np.asarray(self.halves.mean(axis=0))


def even_step(least: int, across: int) -> int:
    """The first step that spreads tiles nearly as well as a square grid, and not in lines."""

    def spacing(step: int) -> float:
        shifts = ((down, down * across % step) for down in range(1, step + 1))
        return min(math.hypot(down, min(shift, step - shift)) for down, shift in shifts)

    return next(step for step in itertools.count(least) if spacing(step) > 0.8 * math.sqrt(step))


def reference_for(case: Case, job: Job, mode: Mode, build: Path) -> Reference:
    """Rendered once and stored, so that it stays the same while Irradia changes."""
    (width, height), spp = job.size, mode.reference_spp
    step = even_step(case.tile_step, math.ceil(width / TILE)) if mode.is_partial else 1
    path = job.folder / f"reference-{width}x{height}-{spp}-{step}.npy"
    if not path.exists():
        print(f"{case.name}: the reference", file=sys.stderr)
        frames = (Irradia(build, {}, step).render(case, job, spp // 2, seed)[0] for seed in SEEDS)
        np.save(path, np.array([tiles_of(frame.pixels, step) for frame in frames], np.float32))
    return Reference(step, np.load(path).astype(np.float64))
