"""What a renderer is asked to do, what it answers, and the steps that are the same for all."""

import pickle
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from peers.portable import Floats

Choices = dict[str, str | float | bool]


@dataclass(frozen=True)
class Job:
    folder: Path  # The scene's export.
    size: tuple[int, int]
    spp: int
    seeds: int
    threads: int
    uses_cpu_time: bool  # CPU seconds for each thread, in place of wall seconds.
    picture_seconds: float = 0  # If not 0, one more picture is rendered in about this time.
    choices: Choices = field(default_factory=dict)  # A peer's settings.

    def clock(self) -> float:
        return time.process_time() / self.threads if self.uses_cpu_time else time.perf_counter()


@dataclass(frozen=True)
class Frame:
    pixels: Floats  # Linear RGB, from the top row down.
    spp: int
    seconds: float  # Of rendering, with any learning and photons.
    setup_seconds: float  # What else it took: building trees, and compiling.

    @property
    def total_seconds(self) -> float:
        return self.seconds + self.setup_seconds


@dataclass(frozen=True)
class Run:
    version: str
    choices: Choices
    frames: list[Frame]  # One for each seed.
    timed_picture: Frame | None
    load_seconds: float
    peak_bytes: int
    lane_use: float | None = None  # The share of its lanes that Irradia's shading fills.


Render = Callable[[int, int], Frame]  # From samples a pixel and a seed.


def render_frames(job: Job, render: Render) -> tuple[list[Frame], Frame | None]:
    frames = [render(job.spp, seed) for seed in range(1, job.seeds + 1)]
    if not job.picture_seconds:
        return frames, None
    spp = job.spp * job.picture_seconds / min(frame.seconds for frame in frames)
    return frames, render(max(1, round(spp)), 1)


def peak_bytes() -> int:
    """Of this program alone: getrusage would count the one that started it."""
    return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def serve(version: str, load: Callable[[Job], Render]) -> None:
    """A peer's whole process. Its argument is a file that holds a Job, and then the Run."""
    path = Path(sys.argv[1])
    job: Job = pickle.loads(path.read_bytes())
    start = job.clock()
    render = load(job)
    load_seconds = job.clock() - start
    frames, timed_picture = render_frames(job, render)
    run = Run(version, job.choices, frames, timed_picture, load_seconds, peak_bytes())
    path.write_bytes(pickle.dumps(run))
