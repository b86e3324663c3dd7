"""Image nodes, and the nodes that place them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import values as v
from .graph import Filename, gamut_of, is_encoded
from .values import Coordinates, Value

if TYPE_CHECKING:
    from .patterns import Inputs

WRAPS = {"clamp": "clamp", "mirror": "mirror", "black": "black", "constant": "black"}
FILTERS = {"closest": "nearest", "cubic": "bicubic"}
UDIM = "<UDIM>"
FIRST_TILE, TILES_IN_A_ROW, MOST_TILE_ROWS = 1001, 10, 20
STEP = {
    "type": "image",
    "pixels": [0, 0, 0, 1, 1, 1],
    "width": 2,
    "filter": "nearest",
    "wrap": "clamp",
}

Tiles = dict[tuple[int, int], Value]


def _choose_tile(tiles: Tiles, at: Coordinates, placed: Callable[[Coordinates], Any]) -> Value:
    """A tree of blends, each all or nothing, so that a point looks up only its own tile."""
    if len(tiles) == 1:
        return next(iter(tiles.values()))
    axis = int(len({v for _, v in tiles}) > 1)
    lines = sorted({tile[axis] for tile in tiles})
    border = lines[len(lines) // 2]
    across = at.moved(degrees=-90 * axis, offset=(0.5 - border, 0))
    below, above = (
        _choose_tile({t: tiles[t] for t in tiles if (t[axis] >= border) == side}, at, placed)
        for side in (False, True)
    )
    return v.mix(below, above, v.source(STEP | placed(across), "r"))


def _look_up(inputs: "Inputs", at: Coordinates, wraps: tuple[str, str], space: str) -> Value | None:
    """RGBA. None where there is no picture."""
    file, shading = inputs.raw("file"), inputs.shading
    if not isinstance(file, Filename) or not file.name:
        return None
    space = space or file.color_space
    common = {
        "type": "image",
        "encoding": "srgb" if is_encoded(space) else "linear" if space else None,
        "filter": FILTERS.get(inputs.text("filtertype")),
    }

    def image(name: str, where: Coordinates, u: str, v_: str) -> Value | None:
        picture = shading.files.picture(name, file.beside)
        wrap = {"wrap": WRAPS.get(u, "repeat"), "wrap_v": WRAPS.get(v_, "repeat")}
        return v.source(common | picture | wrap | shading.place(where), "rgba") if picture else None

    tiles: Tiles = {}
    for i in range(TILES_IN_A_ROW * MOST_TILE_ROWS if UDIM in file.name else 0):
        name, (row, column) = (
            file.name.replace(UDIM, str(FIRST_TILE + i)),
            divmod(i, TILES_IN_A_ROW),
        )
        if shading.files.find(name, file.beside):
            tile = image(name, at.moved(offset=(-column, -row)), "clamp", "clamp")
            tiles |= {} if tile is None else {(column, row): tile}
    rgba = _choose_tile(tiles, at, shading.place) if tiles else image(file.name, at, *wraps)
    gamut = gamut_of(space)
    if rgba is None or gamut is None:
        return rgba
    with_alpha = np.eye(4)
    with_alpha[:3, :3] = gamut
    return v.transform(rgba, with_alpha)


def _image_at(inputs: "Inputs", at: Coordinates, width: int) -> Value:
    wraps = inputs.text("uaddressmode"), inputs.text("vaddressmode")
    is_color = inputs.node.type.startswith("color") or inputs.node.category == "gltf_colorimage"
    rgba = _look_up(inputs, at, wraps, "" if is_color else "raw")
    return v.pick(inputs.value("default", 0.5) if rgba is None else rgba, list(range(width)))


def image(inputs: "Inputs") -> Value:
    return _image_at(inputs, inputs.coordinates("texcoord"), inputs.width)


def tiledimage(inputs: "Inputs") -> Value:
    at = inputs.coordinates("texcoord")
    at = at.moved(inputs.constant("uvtiling", 1), offset=-inputs.constant("uvoffset", 0))
    size = inputs.constant("realworldtilesize", 1) / inputs.constant("realworldimagesize", 1)
    return _image_at(inputs, at.moved(np.nan_to_num(size)), inputs.width)


def _place(
    at: Coordinates, pivot: Any, scale: Any, degrees: float, offset: Any, order: float
) -> Coordinates:
    at = at.moved(offset=-pivot)
    if order == 0:
        return at.moved(scale, degrees, offset + pivot)
    return at.moved(offset=offset).moved(degrees=degrees).moved(scale, offset=pivot)


def place2d(inputs: "Inputs") -> Value:
    """It moves the picture, so the coordinates go the other way."""
    return _place(
        inputs.coordinates("texcoord"),
        inputs.constant("pivot", 0),
        np.nan_to_num(1 / inputs.constant("scale", 1), posinf=0, neginf=0),
        -inputs.number("rotate", 0),
        -inputs.constant("offset", 0),
        inputs.number("operationorder", 0),
    )


def _gltf_image(inputs: "Inputs", width: int, order: int = 0) -> Value:
    at = _place(
        inputs.coordinates("texcoord"),
        inputs.constant("pivot", 0, 1),
        inputs.constant("scale", 1),
        inputs.number("rotate", 0),
        inputs.constant("offset", 0) * [1, -1],
        inputs.number("operationorder", order),
    )
    return _image_at(inputs, at, width)


def gltf_image(inputs: "Inputs") -> Value:
    return v.multiply(_gltf_image(inputs, inputs.width), inputs.value("factor", 1))


def gltf_colorimage(inputs: "Inputs") -> Value:
    tint = v.multiply(inputs.value("color", 1), inputs.value("geomcolor", 1))
    return v.multiply(_gltf_image(inputs, 4, order=1), tint)


def gltf_normalmap(inputs: "Inputs") -> Value:
    return v.subtract(v.multiply(_gltf_image(inputs, 3), v.constant(2)), v.constant(1))


def usd_texture(inputs: "Inputs") -> Value:
    space = inputs.text("sourceColorSpace")
    wraps = inputs.text("wrapS"), inputs.text("wrapT")
    rgba = _look_up(inputs, inputs.coordinates("st"), wraps, "" if space == "auto" else space)
    if rgba is not None:
        return v.add(v.multiply(rgba, inputs.value("scale", 1)), inputs.value("bias", 0))
    fallback = inputs.constant("fallback", 0)
    if not fallback[:3].any():  # USD's own is black, which would hide the shape.
        raise Missing
    return fallback


def usd_transform(inputs: "Inputs") -> Value:
    return inputs.coordinates("in").moved(
        inputs.constant("scale", 1), inputs.number("rotation", 0), inputs.constant("translation", 0)
    )


class Missing(Exception):
    """A picture is left out, so what it feeds keeps its default."""
