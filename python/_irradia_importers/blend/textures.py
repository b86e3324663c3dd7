"""Turns the value of a socket into a constant or a texture."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from .nodes import Evaluator
from .values import (
    Array,
    Checker,
    Coordinates,
    Noise,
    Operation,
    Picture,
    Placement,
    Source,
    Value,
    VertexColor,
    apply,
    as_three,
    evaluate,
    luminance,
    mix,
    random_samples,
    sources_of,
    total,
    typical,
)

Texture = dict[str, Any]
Input = Texture | list[float] | float

FILTERS = {"Closest": "nearest", "Cubic": "bicubic", "Smart": "bicubic"}
WRAPS = {"EXTEND": "clamp", "CLIP": "black", "MIRROR": "mirror"}
BAKED_SIDE, BAKED_LENGTH = 1024, 4096  # Texels of a pattern in two dimensions, and in one.
MOST_SEGMENTS = 6  # Of a curve. Each looks its texture up again.
MOST_PARTS = 40  # In one input. With their curves, they stay near the limit on textures.


@dataclass(frozen=True)
class Projection:
    """UVs that a mesh makes from its positions, so that they follow it and its instances."""

    placement: Placement
    is_box: bool


UvSet = Coordinates | Projection


def plain(array: Array) -> list[float] | float:
    return float(array[0]) if (array == array[0]).all() else [float(x) for x in array]


def fit_line(x: Array, y: Array) -> tuple[Array, Array] | None:
    """The factor and bias that make y of x in each channel, if any do."""
    x, y = np.broadcast_arrays(as_three(x).astype(float), as_three(y).astype(float))
    spread = x - x.mean(0)
    factor = (spread * y).sum(0) / np.maximum((spread * spread).sum(0), 1e-30)
    bias = y.mean(0) - factor * x.mean(0)
    if abs(x * factor + bias - y).max() > 1e-4 * abs(y).max():
        return None
    return factor.round(6), np.where(abs(bias) < 1e-6 * abs(y).max(), 0, bias).round(6)


def pixel_parameters(rgb: Array) -> Texture:
    """For rows from the bottom up."""
    return {"pixels": as_three(rgb)[::-1], "width": rgb.shape[1]}


def bake(value: Value, samples: dict[Source, Array]) -> Array:
    """Goes by strips of rows, which keeps the arrays between the nodes small."""
    height, width, _ = next(iter(samples.values())).shape
    result = np.empty((height, width, 3), np.float32)
    for row in range(0, height, 32):
        rows = slice(row, row + 32)
        result[rows] = evaluate(value, {source: one[rows] for source, one in samples.items()})
    return result


def _affine(texture: Input, factor: Array, bias: Array) -> Input:
    if not bias.any():
        is_same = (factor == 1).all()
        return texture if is_same else {"type": "scale", "texture": texture, "by": plain(factor)}
    doubled = {"type": "scale", "texture": texture, "by": plain(2 * factor)}
    return {"type": "mix", "a": plain(2 * bias), "b": doubled}


def _curve(function: Callable[[Array], Array], texture: Input) -> Input:
    """A function from 0 to 1 of a grey texture, in straight segments. A mix clamps its amount."""
    x = np.linspace(0, 1, 257)
    y = as_three(np.broadcast_to(function(x[:, None]), (len(x), 3)))
    knots = [0, len(x) - 1]
    while len(knots) <= MOST_SEGMENTS:
        lines = np.transpose([np.interp(x, x[knots], column) for column in y[knots].T])
        errors = abs(lines - y).max(1)
        if errors.max() <= 0.005 * abs(y).max():
            break
        knots = sorted([*knots, int(errors.argmax())])
    result: Input = plain(y[0])
    for start, end in pairwise(knots):
        if (y[start] != y[end]).any():
            low, high = (np.array([0, 1]) - x[start]) / (x[end] - x[start])
            amount = {"type": "mix", "a": float(low), "b": float(high), "amount": texture}
            result = {"type": "mix", "a": result, "b": plain(y[end]), "amount": amount}
    return result


class Textures:
    """Those of one material. It notes which of a mesh's attributes they need."""

    def __init__(self, tree: Evaluator) -> None:
        self.tree = tree
        self.uv_sets: list[UvSet] = []
        self.color_layer: str | None = None
        self._parts = 0

    def input(self, value: Value) -> Input:
        self._parts = 0
        return self._convert(value)

    def _convert(self, value: Value) -> Input:
        sources = sources_of(value)
        self._parts += 1
        if not sources:
            return plain(typical(value))
        if len(sources) == 1:
            return self._of_one(value, sources[0])
        assert isinstance(value, Operation)
        if self._parts < MOST_PARTS and (found := self._of_several(value)):
            return found
        self.tree.warn("its textures are combined in a way that keeps only one; bake them")
        kept = next((one for one in sources if isinstance(one, Picture)), sources[0])
        return self._of_one(value, kept)

    def _of_several(self, value: Operation) -> Input | None:
        if value.kind:
            a, b, *amount = map(self._convert, value.inputs)
            if value.kind == "product":
                return {"type": "scale", "texture": a, "by": b}
            blend = {"type": "mix", "a": a, "b": b, "amount": amount[0] if amount else 0.5}
            return blend if amount else {"type": "scale", "texture": blend, "by": 2}
        varying = [one for one in value.inputs if sources_of(one)]
        if len(varying) == 1 and (found := self._of_function(value, varying[0])):
            return found
        pictures = [one for one in value.sources if isinstance(one, Picture)]
        placements = {(one.placement, one.projection) for one in pictures}
        is_aligned = len(pictures) == len(value.sources) and len(placements) == 1
        return self._baked_pictures(value, pictures) if is_aligned else None

    def _of_function(self, value: Operation, argument: Value) -> Input | None:
        def call(x: Value) -> Value:
            return apply(value.function, *(x if one is argument else one for one in value.inputs))

        samples = random_samples(value)
        x = evaluate(argument, samples)
        if line := fit_line(x, evaluate(value, samples)):
            return _affine(self._convert(argument), *line)
        if x.shape[-1] == 1:
            low, span = x.min(0), np.ptp(x, axis=0)
            unit = _affine(self._convert(argument), 1 / span, -low / span)
            return _curve(lambda t: typical(call(low + span * t)), unit)
        if isinstance(argument, Operation) and argument.kind in ("mix", "sum"):
            a, b, *amount = argument.inputs  # A linear function can be applied to each.
            blend = mix(call(a), call(b), *amount) if amount else total(call(a), call(b))
            if np.allclose(evaluate(blend, samples), evaluate(value, samples), atol=1e-4):
                return self._convert(blend)
        return None

    def _of_one(self, value: Value, source: Source) -> Input:
        def at(x: Array) -> Array:
            return evaluate(value, {source: x})

        if isinstance(source, Picture):
            file, reading = (
                self.tree.images.file(source.image, source.tile),
                _reading(value, source),
            )
            if file and reading:
                return self._lookup(source) | file | reading
            return self._baked_pictures(value, [source])
        if isinstance(source, VertexColor):
            return self._vertex_color(value, source)
        if isinstance(source, Checker):
            sides = {"a": plain(at(np.zeros(1))), "b": plain(at(np.ones(1)))}
            return {"type": "checker"} | sides | self._solid_mapping(source.placement)
        if isinstance(source, Noise):
            shape = {"octaves": source.octaves, "gain": source.gain, "contrast": source.contrast}
            return _curve(at, {"type": "noise"} | shape | self._solid_mapping(source.placement))
        if isinstance(source, Coordinates):
            return self._baked_pattern(value, source)
        self.tree.warn("a Sky Texture works only in the world")
        return plain(typical(value))

    def _vertex_color(self, value: Value, source: VertexColor) -> Input:
        if self.color_layer not in (None, source.layer):
            self.tree.warn("it uses several attributes, and gets the first for all")
        self.color_layer = source.layer if self.color_layer is None else self.color_layer
        if reading := _reading(value, source):
            return {"type": "vertex_color"} | reading
        self.tree.warn("the nodes after its attribute see only its brightness")
        grey = {"type": "vertex_color", "channel": "mean"}
        return _curve(lambda x: evaluate(value, {source: x.repeat(4, -1)}), grey)

    # Baking.

    def _baked_pictures(self, value: Value, pictures: list[Picture]) -> Texture:
        every = [self.tree.images.pixels(picture.image) for picture in pictures]
        height, width = (max(pixels.shape[axis] for pixels in every) for axis in (0, 1))
        samples: dict[Source, Array] = {}
        for picture, pixels in zip(pictures, every, strict=True):
            rows = np.arange(height) * pixels.shape[0] // height
            columns = np.arange(width) * pixels.shape[1] // width
            is_full = pixels.shape[:2] == (height, width)
            samples[picture] = pixels if is_full else pixels[rows][:, columns]
        return self._lookup(pictures[0]) | pixel_parameters(bake(value, samples))

    def _baked_pattern(self, value: Value, source: Coordinates) -> Input:
        """Over the square of UVs, or else over the two longest sides of the box that it fills."""
        low, size = self._extent(source)
        points = low + size * np.random.default_rng(0).random((1024, 3))
        results = evaluate(value, {source: points})

        def varies_along(axis: int) -> bool:
            moved = np.where(np.arange(3) == axis, points[::-1], points)
            return not np.allclose(evaluate(value, {source: moved}), results, atol=1e-3)

        axes = [axis for axis in range(3) if varies_along(axis)]
        if not axes:
            return plain(as_three(results).reshape(-1, 3)[0])
        if len(axes) == 3:
            self.tree.warn("a pattern that varies in three dimensions is projected along one")
            axes.remove(int(np.argmin(self.tree.owner.size)))
        counts = (BAKED_LENGTH, 1) if len(axes) == 1 else (BAKED_SIDE, BAKED_SIDE)
        grid = np.meshgrid(*((np.arange(count) + 0.5) / count for count in counts))
        texels = np.full((*counts[::-1], 3), low + size / 2, np.float32)
        matrix = np.diag([0.0, 0, 0, 1])
        for row, axis in enumerate(axes):
            texels[..., axis] = low[axis] + size[axis] * grid[row]
            matrix[row, [axis, 3]] = 1 / size[axis], -low[axis] / size[axis]
        extension = "REPEAT" if source.space == "uv" and len(axes) == 2 else "EXTEND"
        picture = Picture(None, Placement.of(source, matrix), "FLAT", "Linear", extension)
        return self._lookup(picture) | pixel_parameters(bake(value, {source: texels}))

    def _extent(self, source: Coordinates) -> tuple[Array, Array]:
        if source.space not in ("object", "world"):
            return np.zeros(3), np.array([1.0, 1, source.space == "generated"])
        owner = self.tree.owner
        low, size = np.array(owner.low), np.array(owner.size)
        if source.space == "object":
            return low, size
        matrix = np.array(owner.matrix)
        reach = abs(matrix[:3, :3]) @ size
        return matrix[:3, :3] @ (low + size / 2) + matrix[:3, 3] - reach / 2, reach

    # Coordinates.

    def _lookup(self, picture: Picture) -> Texture:
        placement = picture.placement
        if placement.coordinates.space in ("generated", "object"):
            mapping = self._uv_mapping(Projection(placement, picture.projection == "BOX"))
        else:
            mapping = self._solid_mapping(placement)
        lookup = {
            "filter": FILTERS.get(picture.interpolation),
            "wrap": WRAPS.get(picture.extension),
        }
        return {"type": "image"} | lookup | mapping

    def _solid_mapping(self, placement: Placement) -> Texture:
        space, matrix = placement.coordinates.space, placement.matrix
        if space in ("uv", "strand"):
            transform = None if (matrix == np.eye(4)).all() else matrix
            return self._uv_mapping(placement.coordinates) | {"transform": transform}
        if space == "generated":
            owner = self.tree.owner
            box = np.diag([*np.maximum(owner.size, 1e-9), 1])
            box[:3, 3] = owner.low
            matrix = matrix @ np.linalg.inv(box)
        if space != "world":
            matrix = matrix @ np.linalg.pinv(np.array(self.tree.owner.matrix))
        return {"mapping": "position", "transform": np.vstack([matrix[:3], [0, 0, 0, 1]])}

    def _uv_mapping(self, uv_set: UvSet) -> Texture:
        if uv_set not in self.uv_sets:
            if len(self.uv_sets) == 2:
                self.tree.warn("it uses more than two sets of coordinates; the rest get the first")
                return {}
            self.uv_sets.append(uv_set)
        return {"mapping": "uv2"} if self.uv_sets.index(uv_set) else {}


def _reading(value: Value, source: Source) -> Texture | None:
    """The channel, factor and bias that give the value, if any do."""
    rgba = random_samples(source)[source]
    result = evaluate(value, {source: rgba})
    rgb = rgba[:, :3]
    choices = [("rgb", rgb), *zip("rgba", np.split(rgba, 4, axis=1), strict=True)]
    # Maps whose luminance Blender takes are nearly always grey, so the mean stands for it.
    choices += [("mean", rgb.mean(1, keepdims=True)), ("mean", luminance(rgb))]
    for name, read in choices:
        if line := fit_line(read, result):
            return {"channel": name, "factor": plain(line[0]), "bias": plain(line[1])}
    return None
