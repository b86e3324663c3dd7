"""A shading graph, whichever kind of file holds it."""

from collections.abc import Hashable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..surfaces import srgb_to_linear


class Node(Protocol):
    key: Hashable
    category: str  # As MaterialX names it: "image", "UsdPreviewSurface".
    type: str  # Of its output: "color3".

    def input(self, name: str) -> Any:
        """A Port, a Filename, text, a flat array of doubles, or None where it is unset."""


class Port(NamedTuple):
    node: Node
    output: str = "out"


class Filename(NamedTuple):
    name: str
    beside: str  # The location of the document that names it.
    color_space: str = ""


# From each gamut to that of sRGB, in linear light.
GAMUTS = {
    ("acescg", "ap1"): [
        [1.70505, -0.62179, -0.08326],
        [-0.13026, 1.14080, -0.01055],
        [-0.02400, -0.12897, 1.15297],
    ],
    ("displayp3", "p3d65"): [
        [1.22494, -0.22494, 0],
        [-0.04206, 1.04206, 0],
        [-0.01964, -0.07864, 1.09827],
    ],
    ("adobergb",): [[1.39836, -0.39836, 0], [0, 1, 0], [0, -0.04293, 1.04293]],
}


def gamut_of(color_space: str) -> NDArray[np.float64] | None:
    known = (matrix for names, matrix in GAMUTS.items() if any(n in color_space for n in names))
    return next(map(np.array, known), None)


def is_encoded(color_space: str) -> bool:
    """The gamma curves count as sRGB's."""
    return color_space.lower().startswith(("srgb", "g22", "g18", "gamma", "rec709_d", "adobergb"))


def to_working_space(color: NDArray[np.float64], color_space: str) -> NDArray[np.float64]:
    rgb = srgb_to_linear(color[:3]) if is_encoded(color_space) else color[:3]
    gamut = gamut_of(color_space)
    return np.concatenate([rgb if gamut is None else gamut @ rgb, color[3:]])
