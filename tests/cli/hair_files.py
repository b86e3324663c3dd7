"""Writes Cem Yuksel's HAIR format."""

import struct

import numpy as np
from numpy.typing import ArrayLike


def hair(
    strands: list[ArrayLike],
    thickness: ArrayLike = 0.25,
    transparency: ArrayLike = 0,
    color: ArrayLike = (1, 1, 1),
) -> bytes:
    """Each of the last three is the header's default, or else has a value for each point."""
    points = [np.asarray(strand, "<f4") for strand in strands]
    segments = np.array([len(strand) - 1 for strand in points], "<u2")
    arrays = [segments.tobytes() if len(set(segments)) > 1 else b"", np.vstack(points).tobytes()]
    defaults = b""
    for values, dimensions in ((thickness, 0), (transparency, 0), (color, 1)):
        data = np.asarray(values, "<f4")
        is_default = data.ndim == dimensions
        arrays.append(b"" if is_default else data.tobytes())
        defaults += data.tobytes() if is_default else bytes(4 + 8 * dimensions)
    bits = sum(1 << i for i, array in enumerate(arrays) if array)
    header = struct.pack("<4s4I", b"HAIR", len(points), sum(map(len, points)), bits, segments[0])
    return header + defaults + bytes(88) + b"".join(arrays)
