"""Rooms whose light is hard to find, as scenes. All are 5 by 3 by 6, with the same furniture."""

from typing import Any

Scene = dict[str, Any]
Vector = list[float]


def box(low: Vector, high: Vector, color: float | Vector = 0.6) -> Scene:
    return {
        "type": "box",
        "size": [b - a for a, b in zip(low, high, strict=True)],
        "center": [(a + b) / 2 for a, b in zip(low, high, strict=True)],
        "material": {"type": "diffuse", "color": color},
    }


def shell(end: float) -> list[Scene]:
    """The floor, the ceiling and three walls. The side at x = `end` is open."""
    return [
        box([-2.6, -0.1, -3.1], [end, 0, 3.1]),
        box([-2.6, 3, -3.1], [end, 3.1, 3.1]),
        box([-2.6, 0, -3.1], [end, 3, -3]),
        box([-2.6, 0, 3], [end, 3, 3.1]),
        box([-2.6, 0, -3], [-2.5, 3, 3]),
    ]


def pierced_wall(near: float, far: float, bottom: float, top: float) -> list[Scene]:
    """The fourth wall, with an opening."""
    pieces = [(-3, near, 0, 3), (far, 3, 0, 3), (near, far, 0, bottom), (near, far, top, 3)]
    return [box([2.5, y0, z0], [2.6, y1, z1]) for z0, z1, y0, y1 in pieces]


def furnished(objects: list[Scene], **sections: object) -> Scene:
    ball = {"type": "sphere", "radius": 0.4, "center": [0.4, 0.4, -0.6]}
    furniture = [
        {**ball, "material": {"type": "diffuse", "color": [0.7, 0.3, 0.2]}},
        box([-1.7, 0, -2.3], [-0.7, 0.7, -1.7], [0.2, 0.4, 0.6]),
    ]
    camera = {"from": [-1, 1.4, 2.6], "at": [0.3, 0.8, -1], "fov": 55}
    return {"camera": camera, "objects": objects + furniture, **sections}


def window() -> Scene:
    return furnished(shell(2.6) + pierced_wall(0.5, 1.5, 1, 2), environment="constant")


def foggy_window() -> Scene:
    fog = {"type": "volume", "medium": {"scattering": 0.2}}
    scene = window()
    scene["objects"].append({**box([-2.4, 0.1, -2.9], [2.4, 2.9, 2.9]), "material": fog})
    return scene


def door_gap() -> Scene:
    next_room = [*shell(7), box([7, -0.1, -3.1], [7.1, 3.1, 3.1])]
    lamp = {"type": "point", "from": [5, 2.5, -1], "intensity": 300}
    return furnished(next_room + pierced_wall(1, 1.15, 0.01, 2.1), lights=[lamp])


def many_rooms() -> Scene:
    """49 rooms with two lamps each. The camera's are the dimmest."""
    places = [(5.3 * i, 6.3 * j) for i in range(-3, 4) for j in range(-3, 4)]
    lamps = [
        {"type": "point", "from": [x + step, 2.6, z + step], "intensity": 40 if x or z else 5}
        for x, z in places
        for step in (-0.5, 0.5)
    ]
    return furnished(
        [box([x - 2.5, 0, z - 3], [x + 2.5, 3, z + 3]) for x, z in places], lights=lamps
    )


def closed_room() -> Scene:
    return box([-2.5, 0, -3], [2.5, 3, 3])


def uplight() -> Scene:
    spot = {"type": "spot", "from": [2, 2.4, 2.5], "at": [2, 3, 2.5], "angle": 15, "intensity": 600}
    return furnished([closed_room()], lights=[spot])


def sconce() -> Scene:
    shade = box([2.37, 1.9, 1.8], [2.39, 2.3, 2.2])
    bulb = {"type": "point", "from": [2.46, 2.1, 2], "intensity": 20}
    return furnished([closed_room(), shade], lights=[bulb])


ROOMS = {
    make.__name__: make for make in (window, door_gap, many_rooms, uplight, sconce, foggy_window)
}
