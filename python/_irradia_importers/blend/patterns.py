"""Evaluates texture nodes. Importing this module adds them to the rules of nodes.py."""

import math
from dataclasses import replace
from functools import reduce

import numpy as np

from . import formulas
from .graph import Node
from .nodes import Evaluator, color_or_alpha, rule
from .values import (
    Array,
    Checker,
    Coordinates,
    Noise,
    Picture,
    Placement,
    Sky,
    Value,
    apply,
    as_three,
    constant,
    evaluate,
    mix,
    product,
    scaled,
    sources_of,
    total,
)

MOST_OCTAVES = 12
NOISE_DEVIATION = 0.926  # Of an octave of Blender's noise, over that of Irradia's.


def _vector(tree: Evaluator, node: Node, default: Coordinates) -> Value:
    vector = tree.value(node, "Vector") if tree.linked(node, "Vector") else default
    own = node.data.texture_mapping
    steps = map(constant, (own.translation, own.rotation, own.scale))
    return apply(formulas.MAPPINGS[own.vector_type], vector, *steps)


def _placement(tree: Evaluator, node: Node, vector: Value) -> Placement:
    """The affine map that agrees with the vector, or else that comes nearest."""
    sources = sources_of(vector)
    coordinates = next((one for one in sources if isinstance(one, Coordinates)), Coordinates("uv"))
    points = np.random.default_rng(0).random((32, 3))
    results = np.broadcast_to(evaluate(vector, {coordinates: points}), points.shape)
    affine = np.column_stack([points, np.ones(len(points))])
    rows = np.linalg.lstsq(affine, results.astype(float), rcond=None)[0].T
    tolerance = 1e-5 * max(abs(results).max(), 1)
    if len(sources) > 1 or abs(affine @ rows.T - results).max() > tolerance:
        tree.warn_of(node, "is not distorted by the nodes that lead to its Vector")
    rows[abs(rows) < 1e-6 * abs(rows).max()] = 0  # Rounding has left these.
    rows = np.where(abs(rows - rows.round()) < 1e-6 * abs(rows), rows.round(), rows)
    return Placement.of(coordinates, np.vstack([rows, [0, 0, 0, 1]]))


def _scaled_vector(tree: Evaluator, node: Node) -> Value:
    return product(_vector(tree, node, Coordinates("generated")), tree.value(node, "Scale", 1))


@rule("TEX_IMAGE", "TEX_ENVIRONMENT")
def _image(tree: Evaluator, node: Node, output: str) -> Value:
    data = node.data
    if not data.image or not tree.images.is_usable(data.image):
        return constant(1 if output == "Alpha" else 0.8)
    default = Coordinates("uv" if data.type == "TEX_IMAGE" else "generated")
    placement = _placement(tree, node, _vector(tree, node, default))
    if data.projection not in ("FLAT", "BOX", "EQUIRECTANGULAR"):
        tree.warn_of(node, f"has no {data.projection.replace('_', ' ').title()} projection")
    if output == "Alpha" and data.image.alpha_mode == "NONE":
        return constant(1)
    extension = getattr(data, "extension", "REPEAT")
    picture = Picture(data.image, placement, data.projection, data.interpolation, extension)
    tiles = [_tile(picture, number) for number in tree.images.tiles(data.image)]
    return reduce(total, [color_or_alpha(one, output) for one in tiles or [picture]])


def _tile(picture: Picture, number: int) -> Picture:
    """Black outside its own square."""
    matrix = picture.placement.matrix
    matrix[:2, 3] -= divmod(number - 1001, 10)[::-1]
    placement = Placement.of(picture.placement.coordinates, matrix)
    return replace(picture, placement=placement, extension="CLIP", tile=number)


@rule("TEX_SKY")
def _sky(tree: Evaluator, node: Node, output: str) -> Value:
    return Sky(node.data)


@rule("TEX_CHECKER")
def _checker(tree: Evaluator, node: Node, output: str) -> Value:
    # A floor that lies between two layers of cubes shows the one that is nearer the origin.
    is_odd = Checker(_placement(tree, node, scaled(_scaled_vector(tree, node), 0.9998)))
    if output == "Fac":
        return is_odd
    return mix(tree.value(node, "Color2"), tree.value(node, "Color1"), is_odd)


@rule("TEX_NOISE")
def _noise(tree: Evaluator, node: Node, output: str) -> Value:
    tree.warn_of(node, "becomes noise of the same scale and strength, but another pattern")
    octaves = min(max(round(tree.number(node, "Detail")), 0) + 1, MOST_OCTAVES)
    gain = min(max(tree.number(node, "Roughness"), 0), 1)
    # Blender divides by the sum of the amplitudes, and Irradia by the root of their squares' sum.
    amplitudes = gain ** np.arange(octaves)
    contrast = float(NOISE_DEVIATION * np.linalg.norm(amplitudes) / amplitudes.sum())
    return Noise(_placement(tree, node, _scaled_vector(tree, node)), octaves, gain, contrast)


# The rest are plain functions of their coordinates, which textures.py bakes.


def _radius(p: Array) -> Array:
    return formulas.UNARY["LENGTH"](p)


GRADIENTS: dict[str, formulas.Formula] = {
    "LINEAR": lambda p: p[..., :1],
    "QUADRATIC": lambda p: p[..., :1].clip(min=0) ** 2,
    "EASING": lambda p: formulas.smoothstep(p[..., :1].clip(0, 1)),
    "DIAGONAL": lambda p: (p[..., :1] + p[..., 1:2]) / 2,
    "RADIAL": lambda p: np.arctan2(p[..., 1:2], p[..., :1]) / math.tau + 0.5,
    "SPHERICAL": lambda p: 1 - _radius(p),
    "QUADRATIC_SPHERE": lambda p: (1 - _radius(p)).clip(min=0) ** 2,
}
WAVES: dict[str, formulas.Formula] = {
    "SIN": lambda phase: 0.5 - 0.5 * np.cos(phase),
    "SAW": lambda phase: formulas.fraction(phase / math.tau),
    "TRI": lambda phase: 2 * abs(formulas.fraction(phase / math.tau + 0.5) - 0.5),
}


@rule("TEX_GRADIENT")
def _gradient(tree: Evaluator, node: Node, output: str) -> Value:
    shape = GRADIENTS[node.data.gradient_type]
    vector = _vector(tree, node, Coordinates("generated"))
    return apply(lambda p: shape(as_three(p)).clip(0, 1), vector)


@rule("TEX_WAVE")
def _wave(tree: Evaluator, node: Node, output: str) -> Value:
    data = node.data
    if tree.number(node, "Distortion") != 0:
        tree.warn_of(node, "has no Distortion; bake it to an image")
    is_bands, profile = data.wave_type == "BANDS", WAVES[data.wave_profile]
    direction = data.bands_direction if is_bands else data.rings_direction
    axis = np.array([direction == name for name in "XYZ"], np.float32)

    def wave(p: Array, offset: Array) -> Array:
        if not is_bands:
            return profile(20 * _radius(p * (1 - axis)) + offset)
        return profile((p * (20 * axis if axis.any() else 10)).sum(-1, keepdims=True) + offset)

    return apply(wave, _scaled_vector(tree, node), tree.value(node, "Phase Offset"))


def _brick_tint(row: Array, column: Array) -> Array:
    """From 0 to 1. It is the integer hash that Blender uses, so the same bricks are dark."""
    n: Array = ((row.astype(np.int64) << 16) + (column.astype(np.int64) & 0xFFFF)).astype(np.uint32)
    n = (n + np.uint32(1013)) & np.uint32(0x7FFFFFFF)
    n ^= n >> np.uint32(13)
    n = n * (n * n * np.uint32(60493) + np.uint32(19990303)) + np.uint32(1376312589)
    return (n & np.uint32(0x7FFFFFFF)) / 2**31


@rule("TEX_BRICK")
def _brick(tree: Evaluator, node: Node, output: str) -> Value:
    names = "Mortar Size", "Mortar Smooth", "Bias", "Brick Width", "Row Height"
    gap, smoothness, bias, full_width, height = (tree.number(node, name) for name in names)
    squash, squash_every = node.data.squash, node.data.squash_frequency
    offset, offset_every = node.data.offset, node.data.offset_frequency

    def tint_and_mortar(p: Array) -> Array:
        x, y, _ = np.split(as_three(p), 3, axis=-1)
        row = np.floor(y / height)
        width = full_width * np.where(row % squash_every == 0, squash, 1)
        x = x + np.where(row % offset_every == 0, width * offset, 0)
        column = np.floor(x / width)
        x, y = x - column * width, y - row * height
        to_edge = np.minimum(np.minimum(x, width - x), np.minimum(y, height - y))
        depth = np.clip((1 - to_edge / max(gap, 1e-9)) / max(smoothness, 1e-9), 0, 1)
        return np.concatenate([_brick_tint(row, column) + bias, formulas.smoothstep(depth)], -1)

    both = apply(tint_and_mortar, _scaled_vector(tree, node))
    tint, mortar = apply(lambda x: x[..., :1], both), apply(lambda x: x[..., 1:], both)
    if output == "Fac":
        return mortar
    first, second, mortar_color = tree.values(node, "Color1", "Color2", "Mortar")
    return mix(mix(first, second, tint), mortar_color, mortar)
