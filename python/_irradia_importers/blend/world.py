"""The world, as an environment."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .graph import Node, output_node
from .images import Images
from .materials import BOUNCED_RAY
from .media import medium
from .nodes import CAMERA_RAY, Evaluator
from .surfaces import ZERO, Surface, surface
from .textures import bake, fit_line, pixel_parameters, plain
from .values import (
    Array,
    Coordinates,
    Picture,
    Sky,
    Source,
    Value,
    constant,
    evaluate,
    mix,
    random_samples,
    sources_of,
    typical,
)

# From the axes of Irradia's panoramas to those of Blender's, which have +x in the middle, and to
# those of a stage with z up.
TO_PANORAMA = np.array([[0, 0, -1], [-1, 0, 0], [0, 1, 0]])
TO_STAGE = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
BAKED_HEIGHT, MOST_BAKED_HEIGHT = 256, 2048
# The light of Blender's skies over that of Irradia's, as measured on a white ball.
SUNNY_SKY, SUNLESS_SKY = np.array([52, 46, 41]), 37
OLD_SKIES = {"PREETHAM": 4, "HOSEK_WILKIE": 0.7}


@dataclass(frozen=True)
class World:
    environment: dict[str, Any]
    background: Any = "env"
    medium: dict[str, Any] | None = None


def convert_world(data: Any, images: Images) -> World:
    output = output_node(data) if data else None
    if not output:
        return World(_even(constant(data.color) if data else ZERO))
    tree = Evaluator(f"world '{data.name}'", images, ray=BOUNCED_RAY)
    environment = _environment(tree, _radiance(surface(tree, output, "Surface")))
    fog = medium(tree, output, "Volume").parameters() if tree.linked(output, "Volume") else None
    return World(environment, _background(tree, output) if tree.asks_about_ray else "env", fog)


def _even(radiance: Array) -> dict[str, Any]:
    return {"type": "constant", "color": plain(radiance.clip(min=0))}


def _radiance(made: Surface) -> Value:
    if made["type"] != "mix":
        return made.get("emission", ZERO)  # type: ignore[no-any-return]
    return mix(_radiance(made["a"]), _radiance(made["b"]), made["amount"])


def _background(tree: Evaluator, output: Node) -> Any:
    tree.see_as(CAMERA_RAY)
    radiance = _radiance(surface(tree, output, "Surface"))
    if isinstance(radiance, np.ndarray):
        return plain(radiance.clip(0, 1))
    tree.warn("the camera sees what lights the scene, since only a plain color can differ")
    return "env"


def _turned(matrix: Array) -> Array:
    """The transform of a panorama that is looked up through the matrix."""
    transform = np.eye(4)
    transform[:3, :3] = TO_STAGE.T @ np.linalg.pinv(matrix) @ TO_PANORAMA
    return transform


def _tint(radiance: Value, source: Source) -> Array | None:
    """What the source is multiplied by, if nothing else is done to it."""
    samples = {source: 100 * random_samples(source)[source] ** 4}
    line = fit_line(samples[source][:, :3], evaluate(radiance, samples))
    return line[0].clip(min=0) if line and not line[1].any() else None


def _environment(tree: Evaluator, radiance: Value) -> dict[str, Any]:
    sources = sources_of(radiance)
    if not sources:
        return _even(typical(radiance))
    if sky := next((one for one in sources if isinstance(one, Sky)), None):
        tint = _tint(radiance, sky)
        if tint is None or len(sources) > 1:
            tree.warn("of the nodes after its Sky Texture, only their brightness is kept")
            tint = 2 * typical(radiance).clip(min=0)
        return _sky(tree, sky.node, tint)
    if len(sources) == 1 and isinstance(picture := sources[0], Picture):
        matrix = picture.placement.matrix
        turn = matrix[:3, :3]
        is_turned = np.allclose(turn @ turn.T, np.eye(3), atol=1e-4) and not matrix[:3, 3].any()
        if is_turned and picture.projection == "EQUIRECTANGULAR":
            return _panorama(tree, radiance, picture) | {"transform": _turned(turn)}
    return _baked(tree, radiance)


def _panorama(tree: Evaluator, radiance: Value, picture: Picture) -> dict[str, Any]:
    tint, file = _tint(radiance, picture), tree.images.file(picture.image)
    if tint is not None and file and "path" in file:
        return {"type": "image", "strength": plain(tint)} | file
    pixels = bake(radiance, {picture: tree.images.pixels(picture.image)})
    return {"type": "image"} | pixel_parameters(pixels.clip(min=0))


def _sky(tree: Evaluator, node: Any, tint: Array) -> dict[str, Any]:
    tree.warn("the Sky Texture node becomes Irradia's own sky, with the same sun")
    if node.sky_type in OLD_SKIES:
        x, y, z = node.sun_direction
        elevation, rotation = math.atan2(z, math.hypot(x, y)), math.atan2(x, y)
        look = {"sun_size": 0, "strength": plain(tint * OLD_SKIES[node.sky_type])}
    else:
        elevation, rotation = node.sun_elevation, node.sun_rotation
        haze = node.aerosol_density if hasattr(node, "aerosol_density") else node.dust_density
        look = {
            "sun_size": min(math.degrees(node.sun_size), 30) if node.sun_disc else 0,
            "strength": plain(tint * (SUNNY_SKY if node.sun_disc else SUNLESS_SKY)),
            "haze": min(haze, 100),
            "ground_albedo": 0.3 if node.sky_type == "MULTIPLE_SCATTERING" else 0,
        }
        if node.sun_disc and node.sun_intensity != 1:
            tree.warn("the Sky Texture node's Sun Intensity is taken to be 1")
    if math.cos(elevation) < 0:  # It has passed the zenith.
        rotation += math.pi
    return look | {
        "type": "sky",
        "sun_elevation": max(math.degrees(math.asin(math.sin(elevation))), -10),
        "sun_azimuth": 180 - math.degrees(rotation),
    }


def _baked(tree: Evaluator, radiance: Value) -> dict[str, Any]:
    sources = sources_of(radiance)
    pictures = {one: tree.images.pixels(one.image) for one in sources if isinstance(one, Picture)}
    height = min(max([BAKED_HEIGHT, *map(len, pictures.values())]), MOST_BAKED_HEIGHT)
    steps = (np.arange(2 * height, dtype=np.float32) + 0.5) * math.pi / height
    azimuth, elevation = np.meshgrid(math.pi - steps, steps[:height] - math.pi / 2)
    level = np.cos(elevation)
    directions = np.dstack([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)])
    samples: dict[Source, Array] = {Coordinates("generated"): directions}
    samples |= {one: directions for one in sources if isinstance(one, Coordinates)}
    samples |= {one: _look_up(one, pixels, directions) for one, pixels in pictures.items()}
    if not samples.keys() >= set(sources):
        tree.warn("its noise and checkers are replaced by their mean; bake them to a panorama")
    pixels = pixel_parameters(bake(radiance, samples).clip(min=0))
    return {"type": "image", "transform": _turned(np.eye(3))} | pixels


def _look_up(picture: Picture, pixels: Array, directions: Array) -> Array:
    matrix = picture.placement.matrix.astype(np.float32)
    u, v, z = np.moveaxis(directions @ matrix[:3, :3].T + matrix[:3, 3], -1, 0)
    if picture.projection == "EQUIRECTANGULAR":
        u, v = 0.5 - np.arctan2(v, u) / math.tau, 0.5 + np.arctan2(z, np.hypot(u, v)) / math.pi
    height, width, _ = pixels.shape
    rows, columns = np.floor(v * height).astype(int) % height, np.floor(u * width).astype(int)
    return pixels[rows, columns % width]  # type: ignore[no-any-return]
