"""What one renderer did in a race."""

from dataclasses import dataclass

import numpy as np
from peers.error import error_of
from peers.job import Frame
from peers.portable import Floats
from peers.reference import Reference, tiles_of


@dataclass(frozen=True)
class Side:
    """Its frames' times are CPU seconds, and their set-up includes loading."""

    frames: dict[str, Frame]  # By way.
    halves: list[Floats]  # Of its own reference, from two other seeds.
    peak_bytes: int

    @property
    def reference(self) -> Floats:
        return np.asarray(np.mean(self.halves, axis=0))

    def error(self, frame: Frame) -> float:
        tiles = np.array([tiles_of(half, 1) for half in self.halves])
        return error_of(frame.pixels, Reference(1, tiles)).trimmed

    def best(self) -> tuple[str, Frame]:
        return min(self.frames.items(), key=lambda pair: pair[1].seconds * self.error(pair[1]))
