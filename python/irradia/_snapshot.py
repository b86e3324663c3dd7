"""A state of a scene, for optical flow."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from ._context import Context
from ._job import Job
from ._library import FORMATS, Address, Handle, ir


class Snapshot:
    """A scene and its camera as they stood at `Scene.snapshot`. Later edits leave it alone."""

    _context: Context
    _scene: object  # Kept alive, or else another scene would be lent its context.
    _render: Handle

    @classmethod
    def _of(cls, context: Context, scene: object, render: Handle) -> "Snapshot":
        snapshot = cls()
        snapshot._context, snapshot._scene, snapshot._render = context, scene, render
        return snapshot

    def flow_to(self, other: "Snapshot") -> NDArray[np.float32]:
        """(H, W, 2): how many pixels right and down what each pixel sees is in the other one.

        The other may be earlier or later, and must be of the same scene and size.
        """
        job = Job(self._context, None)

        def work() -> NDArray[np.float32]:
            width, height = ctypes.c_int(), ctypes.c_int()
            ir.ir_render_size(self._render, ctypes.byref(width), ctypes.byref(height))
            flow = np.empty((height.value, width.value, 2), np.float32)
            into = (b"flow", FORMATS["float32"], Address(flow), flow.nbytes)
            with neighbors(self._context, self._scene, self._render, None, other):
                job.trace(self._render, lambda: ir.ir_render_read(self._render, *into))
            return flow

        return job.run(work)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a snapshot cannot be pickled or copied")


@contextmanager
def neighbors(
    context: Context,
    scene: object,
    render: Handle,
    previous: Snapshot | None,
    following: Snapshot | None,
) -> Iterator[None]:
    """The render has them only for a while, since it would keep their memory."""
    for given in (previous, following):
        if given is not None and not (isinstance(given, Snapshot) and given._scene is scene):
            raise ValueError("flow needs a snapshot of the same scene, from its snapshot()")
    handles = (given._render if given else None for given in (previous, following))
    context.check(ir.ir_render_set_neighbors(render, *handles))
    try:
        yield
    finally:
        ir.ir_render_set_neighbors(render, None, None)
