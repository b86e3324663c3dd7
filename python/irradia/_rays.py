"""The user's own rays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import Address


@dataclass(frozen=True, eq=False, kw_only=True)
class Hits:
    """What each ray met first. A miss has an infinite distance, and zeros."""

    distance: NDArray[np.float64]
    """In lengths of the ray's direction."""
    point: NDArray[np.float64]
    normal: NDArray[np.float32]
    """The smooth unit normal, on the surface's front side."""
    uv: NDArray[np.float32]
    object: NDArray[np.int32]
    """The position in the scene's objects, from 1."""
    primitive: NDArray[np.int32]
    """The triangle, sphere, knot or splat within its shape, from 0."""


class Rays:
    """Origins, directions and limits, broadcast to one shape and packed."""

    def __init__(self, origins: ArrayLike, directions: ArrayLike, limits: ArrayLike | None) -> None:
        starts, ways = np.asarray(origins, np.float64), np.asarray(directions, np.float64)
        if starts.shape[-1:] != (3,) or ways.shape[-1:] != (3,):
            raise ValueError(
                f"origins and directions must have the shape (..., 3), not {starts.shape} and "
                f"{ways.shape}"
            )
        ends = None if limits is None else np.asarray(limits, np.float64)
        self.shape = np.broadcast_shapes(
            starts.shape[:-1], ways.shape[:-1], () if ends is None else ends.shape
        )
        self.limits = None if ends is None else Address(self._packed(ends))
        self.arguments = (
            int(np.prod(self.shape)),
            Address(self._packed(starts, 3)),
            Address(self._packed(ways, 3)),
        )

    def _packed(self, array: NDArray[np.float64], *width: int) -> NDArray[np.float64]:
        return np.require(np.broadcast_to(array, (*self.shape, *width)), requirements=("C", "A"))

    def answers(self, dtype: type[Any], *width: int) -> NDArray[Any]:
        return np.empty((*self.shape, *width), dtype)
