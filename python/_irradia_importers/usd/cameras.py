"""Cameras, whose lenses and film USD measures in tenths of the stage's unit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .stage import Matrix, Moment

TENTH = 0.1


def _unit(vector: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(vector / (np.linalg.norm(vector) or 1))


def camera(
    moment: Moment, prim: Any, matrix: Matrix, middle: NDArray[Any] | None
) -> dict[str, Any]:
    """It is aimed at the depth of `middle`, which is what a viewer then turns about."""

    def get(name: str) -> Any:
        return moment.get(prim, name)

    position = matrix[:3, 3]
    right, up, back = map(_unit, matrix[:3, :3].T)
    vertical = np.eye(3)[2 if moment.z_is_up else 1]
    is_level = abs(right @ vertical) < 1e-5 and up @ vertical > 0.1
    depth = 0 if middle is None else (position - middle) @ back
    film = np.maximum([get("horizontalAperture"), get("verticalAperture")], 1e-9)
    shift = [get("horizontalApertureOffset"), get("verticalApertureOffset")] / film
    near, focal_length = get("clippingRange")[0] * moment.metres, max(get("focalLength"), 1e-9)
    common = {
        "from": position,
        "at": position - back * (depth if depth > max(near, 1e-6) else 1),
        "up": vertical if is_level else up,
        "axis": "horizontal",
        "aspect": film[0] / film[1],
        "shift": shift,
        "near": near,
    }
    if get("fStop") > 0 and get("focusDistance") > 0:
        common["aperture"] = focal_length * TENTH * moment.metres / get("fStop")
        common["focus_distance"] = get("focusDistance") * moment.metres
    if get("projection") == "orthographic":
        size = film[0] * TENTH * np.linalg.norm(matrix[:3, 0])
        return common | {"type": "orthographic", "size": size}
    return common | {
        "type": "perspective",
        "fov": np.degrees(2 * np.arctan(film[0] / 2 / focal_length)),
    }
