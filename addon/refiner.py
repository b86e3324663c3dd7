"""Renders a changing scene again and again on a thread of its own, each time a little better."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import irradia

from .writer import Edit

DRAFT_SECONDS = 1 / 20
MOST_SHRINK = 16
LEAST_DENOISED = 16  # Samples.
DRAFT: dict[str, Any] = {"spp": 1, "denoise": False, "learning": False, "photons": False}


@dataclass(frozen=True)
class Goal:
    size: tuple[int, int]
    settings: dict[str, Any]  # Of the last picture.


@dataclass(frozen=True)
class Picture:
    pixels: NDArray[np.float32] | None  # Linear RGBA, from the bottom row up.
    status: str


class _Outdated(Exception):
    pass


class Refiner:
    """Its thread ends when there is nothing more to do, and touches nothing of Blender's."""

    def __init__(self, options: irradia.Options) -> None:
        self.picture = Picture(None, "Starting")
        self._scene = irradia.Scene(**options)
        self._lock = threading.Lock()
        self._edits: list[Edit] = []
        self._goal: Goal | None = None  # Until the thread takes it up.
        self._is_closed = False
        self._shrink = 4  # Of the first draft, which follows the time that it takes.
        self.is_busy = False

    def restart(self, edits: list[Edit], goal: Goal) -> None:
        with self._lock:
            self._edits += edits
            self._goal = goal
            if not self.is_busy:
                self.is_busy = True
                threading.Thread(target=self._work, name="irradia viewport", daemon=True).start()

    def close(self) -> None:
        self._is_closed = True

    def _work(self) -> None:
        while True:
            with self._lock:
                edits, goal, self._edits, self._goal = self._edits, self._goal, [], None
                if not goal or self._is_closed:
                    self.is_busy = False
                    return
            try:
                self._apply(edits)
                self._refine(goal)
            except _Outdated:
                pass
            except (irradia.Error, MemoryError) as error:
                self.picture = replace(self.picture, status=f"Error: {error}")

    def _apply(self, edits: list[Edit]) -> None:
        """One that is refused does not hold up the others, which will not be given again."""
        errors = []
        for edit in edits:
            try:
                edit(self._scene)
            except irradia.Error as error:
                errors.append(error)
        if errors:
            raise errors[0]

    def _refine(self, goal: Goal) -> None:
        """The first draft is never dropped, so that a scene that keeps changing is still shown."""
        start = time.monotonic()
        draft_size = [max(side // self._shrink, 1) for side in goal.size]
        self._show(self._scene.render(size=draft_size, **goal.settings | DRAFT), "Draft")
        seconds = time.monotonic() - start
        if seconds > DRAFT_SECONDS:
            self._shrink = min(self._shrink + 1, MOST_SHRINK)
        elif seconds < DRAFT_SECONDS / 2:
            self._shrink = max(self._shrink - 1, 1)
        self._wait_for_rest()
        for settings in _steps(goal.settings):
            frame = self._scene.render(size=goal.size, progress=self._go_on, **settings)
            self._show(frame, f"Sample {settings['spp']}/{goal.settings['spp']}")

    def _wait_for_rest(self) -> None:
        """A larger picture takes a moment to stop, which would make a drag stutter."""
        end = time.monotonic() + DRAFT_SECONDS
        while time.monotonic() < end:
            self._go_on()
            time.sleep(0.002)

    def _go_on(self, _fraction: float = 0) -> None:
        if self._goal or self._is_closed:
            raise _Outdated

    def _show(self, frame: irradia.Frame, status: str) -> None:
        self.picture = Picture(np.ascontiguousarray(frame.color[::-1]), status)


def _steps(settings: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each has four times the samples of the last, so all that came before cost a third of it."""
    samples = 1
    while samples < settings["spp"]:
        yield settings | (DRAFT if samples < LEAST_DENOISED else {}) | {"spp": samples}
        samples *= 4
    yield settings
