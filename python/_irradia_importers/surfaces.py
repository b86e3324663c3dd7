"""Plain materials and colours that the importers share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# What the readers in C give a shape that has no material, and one that has only vertex colours.
CLAY: dict[str, Any] = {"type": "principled", "color": (0.42, 0.40, 0.37), "roughness": 0.42}
PAINTED: dict[str, Any] = {
    "type": "principled",
    "color": {"type": "vertex_color"},
    "roughness": 0.6,
}


def linear_to_srgb(linear: ArrayLike) -> NDArray[np.float64]:
    x = np.asarray(linear, np.float64)
    return np.where(x <= 0.0031308, 12.92 * x, 1.055 * np.abs(x) ** (1 / 2.4) - 0.055)


def srgb_to_linear(encoded: ArrayLike) -> NDArray[np.float64]:
    x = np.asarray(encoded, np.float64)
    return np.where(x <= 0.04045, x / 12.92, np.abs((x + 0.055) / 1.055) ** 2.4)
