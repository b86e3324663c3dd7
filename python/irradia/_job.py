"""Long work runs on a thread of its own, so that the user's is free for Ctrl-C and progress."""

import math
import os
import threading
import time
from collections.abc import Callable
from ctypes import byref, c_int
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ._context import Context, Error
from ._library import CANCELLED, FORMATS, Address, Handle, ProgressFunction, ir

T = TypeVar("T")

Preview = Callable[[NDArray[np.float32]], object]

POLL_SECONDS = 0.1
PREVIEW_SECONDS = 1
MOST_PREVIEW_SHARE = 0.02  # Of the time, for large pictures.


class _Stopped(Exception):
    """Nobody is waiting for the result."""


class Job:
    def __init__(
        self,
        context: Context,
        progress: Callable[[float], object] | None,
        preview: Preview | None = None,
    ) -> None:
        self._context = context
        self._progress = progress
        self._preview = preview
        self._previews: list[NDArray[np.float32]] = []  # That the user has yet to get.
        self._preview_at = math.inf
        self._fraction = 0.0
        self._render: Handle | None = None  # While it traces.
        self._is_working = False  # It has the context, and is not waiting for another job.
        self._is_stopped = False
        self._pause_at = math.inf

    # On the user's thread.

    def run(self, work: Callable[[], T]) -> T:
        results: list[T] = []
        errors: list[BaseException] = []
        done = threading.Event()

        def noted_work() -> T:
            self._is_working = True
            try:
                return work()
            finally:
                self._is_working = False

        def run_locked() -> None:
            try:
                results.append(self._context.locked(noted_work))
            except _Stopped:
                pass
            except BaseException as error:
                errors.append(error)
            done.set()

        try:
            threading.Thread(target=run_locked, name="irradia").start()
            while not done.wait(POLL_SECONDS):
                self._tick()
        except BaseException:
            self._is_stopped = True
            if self._is_working:
                ir.ir_context_cancel_import(self._context.handle)
            if self._cancel():  # A build cannot be cancelled, so it is left to end by itself.
                done.wait()
            raise
        finally:
            self._context.give_warnings()
        if errors:
            raise errors.pop()
        if self._progress:
            self._progress(1.0)
        return results.pop()

    def _tick(self) -> None:
        if time.monotonic() >= self._pause_at:
            self._cancel()
        if self._progress:
            self._progress(self._fraction)
        if self._preview and self._previews:
            self._preview(self._previews.pop())

    def _cancel(self) -> bool:
        render = self._render
        if render:
            ir.ir_render_cancel(render)
        return render is not None

    # On the job's thread.

    def trace(
        self, render: Handle, call: Callable[[], int], pause: Callable[[], None] = lambda: None
    ) -> None:
        """Repeats the call until it is not cancelled, as it may be by a job that ended before."""
        self._render = render
        try:
            while not self._is_stopped:
                status = call()
                if status != CANCELLED:
                    self._context.check(status)
                    return pause()
                pause()
            raise _Stopped
        finally:
            self._render = None

    def render(self, render: Handle, checkpoint: bytes | None, seconds_apart: float) -> None:
        def note_progress(_user: None, fraction: float, _samples: int) -> None:
            self._fraction = max(self._fraction, fraction)
            if time.monotonic() >= self._preview_at and fraction < 1:
                ir.ir_render_cancel(render)

        def save() -> None:
            self._pause_at = math.inf
            self._context.check(ir.ir_render_save_state(render, checkpoint))
            self._pause_at = time.monotonic() + seconds_apart

        def save_or_warn() -> None:
            try:
                save()
            except Error as error:  # A full disk costs the checkpoints, but not the picture.
                self._context.warn(str(error))
                self._pause_at = time.monotonic() + seconds_apart

        def pause() -> None:
            if checkpoint:
                save_or_warn()
            if time.monotonic() >= self._preview_at and self._fraction < 1:
                self._take_preview(render)

        on_progress = ProgressFunction(note_progress) if self._progress or self._preview else None
        if self._preview:
            self._preview_at = time.monotonic() + PREVIEW_SECONDS
        if checkpoint:
            self._context.check(ir.ir_checkpoint_lock(self._context.handle, checkpoint))
        try:
            if checkpoint:
                if os.path.exists(checkpoint):
                    self._context.check(ir.ir_render_load_state(render, checkpoint))
                save()
            ir.ir_render_on_progress(render, on_progress, None)
            self.trace(render, lambda: ir.ir_render_run(render), pause)
        finally:
            self._pause_at = math.inf
            ir.ir_render_on_progress(render, None, None)
            if checkpoint:
                ir.ir_checkpoint_unlock(self._context.handle, checkpoint)

    def _take_preview(self, render: Handle) -> None:
        start, width, height = time.monotonic(), c_int(), c_int()
        ir.ir_render_size(render, byref(width), byref(height))
        pixels = np.empty((height.value, width.value, 4), np.float32)
        into = (FORMATS["float32"], Address(pixels), pixels.nbytes)
        if (status := ir.ir_render_read(render, b"noisy", *into)) != CANCELLED:
            self._context.check(status)
            self._previews[:] = [pixels]
        end = time.monotonic()
        self._preview_at = end + max(PREVIEW_SECONDS, (end - start) / MOST_PREVIEW_SHARE)
