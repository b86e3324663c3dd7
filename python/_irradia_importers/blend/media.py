"""Volume shaders as Irradia's media, and volume objects."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .graph import Node, output_node
from .images import Images, path_of
from .nodes import Evaluator
from .textures import plain
from .values import Array, Source, VertexColor, constant, evaluate, product, sources_of

NONE = constant(0)
# A placed file is stood up as if its y were up, and Blender keeps its axes.
LAID_BACK = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]], float)
RADIANCE_AT_1000_KELVIN = 0.0567 / math.pi  # Of a black body in Cycles, for each unit of length.


@dataclass(frozen=True)
class Medium:
    """For each unit of length. `forward` is the scattering times its anisotropy."""

    scattering: Array
    absorption: Array
    emission: Array
    forward: float = 0
    more: dict[str, Any] = field(default_factory=dict)  # Its grids and temperature.

    def plus(self, other: "Medium") -> "Medium":
        coefficients = (a + b for a, b in zip(self._sums(), other._sums(), strict=True))
        return Medium(*coefficients, more=self.more | other.more)  # type: ignore[misc]

    def times(self, weight: float) -> "Medium":
        return Medium(*(weight * one for one in self._sums()), more=self.more)  # type: ignore[misc]

    def _sums(self) -> tuple[Any, ...]:
        return self.scattering, self.absorption, self.emission, self.forward

    def parameters(self) -> dict[str, Any]:
        anisotropy = self.forward / max(float(self.scattering.mean()), 1e-30)
        return {
            "type": "homogeneous",
            "scattering": plain(self.scattering.clip(min=0)),
            "absorption": plain(self.absorption.clip(min=0)),
            "emission": plain(self.emission.clip(min=0)) if self.emission.any() else None,
            "anisotropy": min(max(anisotropy, -0.999), 0.999),
        } | self.more


VACUUM = Medium(NONE, NONE, NONE)
DEFAULT_SMOKE = Medium(constant(0.5), constant(0.5), NONE)


def medium(tree: Evaluator, node: Node, identifier: str, grids: tuple[str, ...] = ()) -> Medium:
    """What is linked to a shader input. `grids` are those of the volume object that it is on."""
    source = tree.linked(node, identifier)
    if not source:
        return VACUUM
    kind = source.data.type
    if kind in ("ADD_SHADER", "MIX_SHADER"):
        a, b = (medium(tree, source, name, grids) for name in ("Shader", "Shader_001"))
        share = min(max(tree.number(source, "Fac"), 0), 1)
        return a.plus(b) if kind == "ADD_SHADER" else a.times(1 - share).plus(b.times(share))
    if kind == "EMISSION":
        glow, more = _by_grid(tree, source, ("Color", "Strength"), "emission_grid", grids)
        return Medium(NONE, NONE, glow, more=more)
    color = tree.uniform(source, "Color")
    density, more = _by_grid(tree, source, ("Density",), "density_grid", grids)
    emission = NONE
    if kind == "VOLUME_ABSORPTION":
        scattering, absorption = NONE, (1 - color) * density
    elif kind == "VOLUME_SCATTER":
        scattering, absorption = color * density, NONE
    elif kind == "PRINCIPLED_VOLUME":
        kept = np.sqrt(tree.uniform(source, "Absorption Color").clip(0, 1))
        scattering, absorption = color * density, (1 - color) * (1 - kept) * density
        if (name := source.input("Density Attribute").default_value) in grids:
            more = {"density_grid": name} | more
        emission, heat = _principled_glow(tree, source, grids)
        more |= heat
    elif kind == "VOLUME_COEFFICIENTS":
        names = (f"{name} Coefficients" for name in ("Scatter", "Absorption", "Emission"))
        scattering, absorption, emission = (tree.uniform(source, name) for name in names)
    else:
        tree.warn_of(source, "is not supported in a volume")
        return VACUUM
    forward = tree.number(source, "Anisotropy") * float(scattering.mean())
    return Medium(scattering, absorption, emission, forward, more)


def _by_grid(
    tree: Evaluator, node: Node, factors: tuple[str, ...], parameter: str, grids: tuple[str, ...]
) -> tuple[Array, dict[str, Any]]:
    """The product of some inputs, as a coefficient and the grid that it multiplies."""
    value = product(*[*tree.values(node, *factors), constant(1)][:2])
    sources = sources_of(value)
    grid = next((one for one in sources if getattr(one, "layer", None) in grids), None)

    def at(level: float) -> Array:
        samples: dict[Source, Array] = {grid: np.full(4, level, np.float32)} if grid else {}
        return evaluate(value, samples)

    if len(sources) > bool(grid) or (grid and not np.allclose(at(0.25), at(1) / 4, rtol=0.01)):
        tree.warn_of(node, f"has a {factors[-1]} that can only be even, or a multiple of a grid")
    return at(1), {parameter: grid.layer} if isinstance(grid, VertexColor) else {}


def _principled_glow(
    tree: Evaluator, node: Node, grids: tuple[str, ...]
) -> tuple[Array, dict[str, Any]]:
    factors = "Emission Color", "Emission Strength"
    glow, more = _by_grid(tree, node, factors, "emission_grid", grids)
    intensity = tree.number(node, "Blackbody Intensity")
    if intensity <= 0:
        return glow, more
    if glow.any():
        tree.warn_of(node, "gives off only its black body's light, and not its emission too")
    kelvin, heat = _by_grid(tree, node, ("Temperature",), "temperature_grid", grids)
    if (name := node.input("Temperature Attribute").default_value) in grids:
        heat = {"temperature_grid": name} | heat
    heat["temperature_scale" if heat else "temperature"] = max(float(kelvin[0]), 0)
    tint = tree.uniform(node, "Blackbody Tint")
    return tint * intensity * RADIANCE_AT_1000_KELVIN, heat | {"blackbody": "power"}


def convert_volume(owner: Any, matrix: Array, images: Images) -> dict[str, Any] | None:
    """A shape with its material, or None after a warning."""
    data, tree = owner.data, Evaluator(f"volume '{owner.name}'", images)
    if not data.filepath or data.packed_file or owner.modifiers:
        tree.warn("it is left out, since it is not just a file; save it as OpenVDB, and add that")
        return None
    data.grids.load()
    written = path_of(data, data.grids.frame_filepath if data.is_sequence else None)
    if data.is_sequence and not data.grids.frame_filepath:  # It has not begun, or is over.
        return None
    path, grids = images.out.require_file(written), tuple(grid.name for grid in data.grids)
    if not path or not grids:
        tree.warn(f"it is left out, since {written} is missing or has no grids")
        return None
    material = owner.material_slots[0].material if owner.material_slots else None
    output = output_node(material) if material else None
    made = medium(tree, output, "Volume", grids) if output else DEFAULT_SMOKE
    if output and "density_grid" not in made.more and made.scattering.any():
        tree.warn("its density is multiplied by a grid, though its material names none")
    if "emission_grid" not in made.more and "blackbody" not in made.more and made.emission.any():
        tree.warn("its emission is multiplied by its density")
    if data.render.space == "OBJECT":
        made = made.times(math.sqrt(3) / max(float(np.linalg.norm(matrix[:3, :3].sum(1))), 1e-9))
    made = replace(made, more=made.more | {"type": "grid", "path": path, "follow_file": True})
    inside = {"type": "volume", "medium": made.parameters()}
    file = {"type": "file", "path": path, "material": inside, "transform": LAID_BACK}
    return {"type": "instance", "of": file}
