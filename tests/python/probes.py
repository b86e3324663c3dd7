"""Reads values off the surfaces of a scene that lies in the plane z = 0."""

import numpy as np


def seen_at(scene, points, name="albedo"):
    """A pass's value at each (x, y)."""
    values = []
    for x, y in points:
        scene["camera"] = {"type": "orthographic", "from": [x, y, 9], "at": [x, y, 0], "size": 1e-3}
        frame = scene.render(size=1, spp=1, passes=[name], denoise=False, ground="none")
        values.append(getattr(frame, name)[0, 0])
    return np.array(values)
