"""The figures of a race, and how they stand against the targets."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from peers.error import Error, error_of
from peers.job import Choices, Run
from peers.reference import Reference
from peers.runners import IRRADIA, TITLES

MEAN_TARGETS = {"cycles": 10.0, "mitsuba": 5.0}  # For the headline.
SCENE_TARGETS = {"cycles": 2.0, "mitsuba": 1.0}
LANE_TARGET = 0.8
BRIGHTNESS_TOLERANCE = 0.05  # The material models differ by a few percent.


@dataclass(frozen=True)
class Figures:
    version: str
    choices: Choices
    seconds: float
    load_seconds: float
    build_seconds: float
    samples_per_second: float
    peak_bytes: int
    lane_use: float | None
    error: Error

    @property
    def cost(self) -> float:
        return self.seconds * self.error.trimmed


Row = dict[str, list[Figures]]  # By renderer, each way that it was run, from the best down.
Results = dict[str, Row]  # By scene.
Measure = Callable[[Error, Error], float]  # A peer's error over Irradia's.


def trimmed(peer: Error, own: Error) -> float:
    return peer.trimmed / own.trimmed


def whole(peer: Error, own: Error) -> float:
    return peer.whole / own.whole


def forgiving(peer: Error, own: Error) -> float:
    """Only Irradia is charged for its bias."""
    return (peer.trimmed - peer.bias) / own.trimmed


def figures_of(run: Run, reference: Reference) -> Figures:
    (frame,) = run.frames
    return Figures(
        version=run.version,
        choices=run.choices,
        seconds=frame.seconds,
        load_seconds=run.load_seconds,
        build_seconds=frame.setup_seconds,
        samples_per_second=frame.pixels[..., 0].size * frame.spp / frame.seconds,
        peak_bytes=run.peak_bytes,
        lane_use=run.lane_use,
        error=error_of(frame.pixels, reference),
    )


def peers_in(results: Results) -> list[str]:
    return [peer for peer in MEAN_TARGETS if any(peer in row for row in results.values())]


def leads(results: Results, peer: str, measure: Measure = trimmed) -> dict[str, float]:
    """By scene, the peer's time to equal error over Irradia's, in its best way by that measure."""

    def lead(way: Figures, own: Figures) -> float:
        return way.seconds / own.seconds * measure(way.error, own.error)

    return {
        scene: min(lead(way, row[IRRADIA][0]) for way in row[peer])
        for scene, row in results.items()
        if peer in row
    }


def uncertainty(row: Row, peer: str) -> float:
    """A lead's relative standard error, taking the tiles as a random sample of the picture."""
    return math.dist(row[peer][0].error.tile_shares, row[IRRADIA][0].error.tile_shares)


def headline(by_scene: dict[str, float]) -> float:
    """The geometric mean without the largest lead, unless that is the only one."""
    return statistics.geometric_mean(sorted(by_scene.values())[:-1] or by_scene.values())


def misses(results: Results) -> list[str]:
    found = []
    for peer in peers_in(results):
        by_scene = leads(results, peer)
        checks = [("the headline", headline(by_scene), MEAN_TARGETS[peer])]
        checks += [(scene, lead, SCENE_TARGETS[peer]) for scene, lead in by_scene.items()]
        found += [
            f"{name} is {lead:.2f}x {TITLES[peer]}, and the target is {target:.0f}x"
            for name, lead, target in checks
            if lead < target
        ]
    for scene, row in results.items():
        if (lanes := row[IRRADIA][0].lane_use or 0) < LANE_TARGET:
            found.append(f"{scene} fills {lanes:.0%} of lanes, and the target is {LANE_TARGET:.0%}")
        found += [
            f"{scene}'s mean is {gap:+.1%} off the reference's in {TITLES[renderer]}"
            for renderer, (best, *_) in row.items()
            if not abs(gap := best.error.mean_gap) <= BRIGHTNESS_TOLERANCE
        ]
    return found
