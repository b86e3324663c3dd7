"""Moves, measures and removes the objects that paths stand for."""

import ctypes
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _tables as tables
from ._context import Error
from ._editor import Editor
from ._library import FORMATS, Address, c_text, ir

Doubles = NDArray[np.float64]


class Triangles(NamedTuple):
    """A mesh in the scene's coordinates."""

    positions: NDArray[np.float64]
    """(N, 3): the vertices."""
    indices: NDArray[np.uint32]
    """(M, 3): each triangle's vertices, anticlockwise from its front."""


def doubles(name: str, value: ArrayLike, *shape: int) -> Doubles:
    array = np.array(value, np.float64, order="C")
    if array.shape != shape:
        wanted = "x".join(map(str, shape))
        raise ValueError(f"{name} must be {wanted} numbers, not of the shape {array.shape}")
    return array


class Objects:
    """All that some paths stand for. The caller holds the lock of the scene's context.

    It holds handles only during a call, so none can outlive its object.
    """

    def __init__(self, editor: Editor, paths: Sequence[str]) -> None:
        self._editor = editor
        self._check = editor.context.check
        self._paths = paths

    def move(self, move: Callable[[int], int]) -> None:
        """Calls the library on each object. If it refuses one, none has moved."""
        with self._find() as handles:
            if len(handles) == 1:  # Outside a change, the library can bring poses up to date.
                return self._check(move(handles[0]))
            with self._editor.change():
                for handle in handles:
                    self._check(move(handle))

    def move_about(
        self, about: ArrayLike | None, move: Callable[[int, Address | None], int]
    ) -> None:
        """The same around a point, which by default is the middle of them all."""
        pivot = None if about is None else Address(doubles("about", about, 3))
        with self._find() as handles:
            if about is None and len(handles) > 1:
                pivot = Address(self.bounds().mean(axis=0))
        self.move(lambda handle: move(handle, pivot))

    def remove(self) -> None:
        with self._find() as handles, self._editor.change():
            for handle in reversed(handles):  # The rest of a list then need not move up.
                self._check(ir.ir_object_remove(handle))

    def bounds(self) -> Doubles:
        with self._find() as handles:
            boxes = np.empty((len(handles), 2, 3))
            for handle, (low, high) in zip(handles, boxes, strict=True):
                self._check(ir.ir_get_bounds(handle, Address(low), Address(high)))
        low, high = boxes[:, 0].min(0, initial=np.inf), boxes[:, 1].max(0, initial=-np.inf)
        if low[0] > high[0]:
            names = ", ".join(self._paths) or "an empty list"
            raise Error(f"there are no bounds to {names}: it is empty, or has only endless planes")
        return np.array([low, high])

    def transform(self) -> Doubles:
        matrix = np.empty((4, 4))
        with self._editor.find_first(self._paths[0]) as handle:
            self._check(ir.ir_get_transform(handle, Address(matrix)))
        return matrix

    def triangles(self) -> Triangles:
        positions, indices = [np.empty((0, 3))], [np.empty((0, 3), np.uint32)]
        vertex_count = 0
        with self._find() as handles:
            for handle in handles:
                part = self._triangles_of(handle)
                positions.append(part.positions)
                indices.append(part.indices + np.uint32(vertex_count))
                vertex_count += len(part.positions)
        return Triangles(np.concatenate(positions), np.concatenate(indices))

    def array(self, name: str) -> NDArray[Any]:
        count = ctypes.c_size_t()
        with self._editor.find_first(self._paths[0]) as handle:
            arguments = (handle, c_text(name))
            self._check(ir.ir_get_array(*arguments, FORMATS["float64"], None, ctypes.byref(count)))
            owner = self._editor.get(self._paths[0])
            dtype, width = tables.DTYPES[owner["type"], name], tables.WIDTHS[owner["type"], name]
            array = np.empty((count.value, width) if width > 1 else count.value, dtype)
            self._check(
                ir.ir_get_array(*arguments, FORMATS[dtype], Address(array), ctypes.byref(count))
            )
        return _as_grid(array, name, owner)

    def _triangles_of(self, handle: int) -> Triangles:
        vertices, triangles = ctypes.c_size_t(), ctypes.c_size_t()

        def read(positions: Address | None, indices: Address | None) -> None:
            arguments = (positions, ctypes.byref(vertices), indices, ctypes.byref(triangles))
            self._check(ir.ir_get_triangles(handle, *arguments))

        read(None, None)
        mesh = Triangles(np.empty((vertices.value, 3)), np.empty((triangles.value, 3), np.uint32))
        read(Address(mesh.positions), Address(mesh.indices))
        return mesh

    def _find(self) -> AbstractContextManager[list[int]]:
        return self._editor.find(self._paths)


def _as_grid(array: NDArray[Any], name: str, owner: dict[str, Any]) -> NDArray[Any]:
    """Pixels and voxels in the shape that they are set in, if the owner's other numbers fit it."""
    if name == "pixels":
        row = (owner.get("width", 1), 3)
    elif name == "data" and owner.get("channels"):
        row = (owner.get("width", 1), owner["channels"])
    elif name in ("voxels", "temperatures", "emissions") and "resolution" in owner:
        x, y, _ = np.broadcast_to(owner["resolution"], 3)
        row = (int(y), int(x))
    else:
        return array
    return array.reshape(-1, *row) if array.size % (row[0] * row[1]) == 0 else array
