"""Shader nodes as Irradia's materials, whose parameters are still values."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .graph import Node
from .nodes import Evaluator
from .values import (
    Value,
    apply,
    complement,
    constant,
    is_constant,
    luminance,
    mix,
    product,
    scaled,
    total,
    typical,
)

Surface = dict[str, Any]

ZERO, ONE = constant(0), constant(1)
MIRROR = {"eta": ZERO, "k": constant(1000)}  # A conductor that reflects all, at every angle.


def surface(tree: Evaluator, node: Node, identifier: str) -> Surface:
    """What is linked to a shader input."""
    source = tree.linked(node, identifier)
    if not source:
        return {"type": "diffuse", "color": ZERO}
    if tree.graph.origin(node, identifier).socket.type != "SHADER":
        return _glow(tree.value(node, identifier))
    if source.data.type not in SHADERS:
        tree.warn_of(source, "is not supported, and is drawn matte; use a Principled BSDF")
        return {"type": "diffuse", "color": tree.value(source, "Color", 0.8)}
    made = SHADERS[source.data.type](tree, source)
    return made | _normal(tree, source, "Normal") if source.input("Normal") else made


def is_absent(made: Surface) -> bool:
    return is_constant(made.get("alpha", ONE), 0)


def _glow(radiance: Value) -> Surface:
    return {"type": "emissive", "emission": radiance}


def _inputs(tree: Evaluator, node: Node, **identifiers: str) -> Surface:
    return {name: tree.value(node, one) for name, one in identifiers.items() if node.input(one)}


def _normal(tree: Evaluator, node: Node, identifier: str) -> Surface:
    source = tree.linked(node, identifier)
    if not source or source.data.type in ("NEW_GEOMETRY", "TEX_COORD"):
        return {}
    data = source.data
    if data.type == "NORMAL_MAP" and data.space == "TANGENT":
        color = tree.value(source, "Color")
        if isinstance(color, np.ndarray):
            return {}
        if getattr(data, "convention", "") == "DIRECTX":
            color = total(product(color, constant([1, -1, 1])), constant([0, 1, 0]))
        return {"normal": color, "normal_strength": max(tree.number(source, "Strength"), 0)}
    if data.type == "BUMP":
        height = tree.number(source, "Distance") * (-1 if data.invert else 1)
        bump = product(*tree.values(source, "Height", "Strength"))
        return _normal(tree, source, "Normal") | {"bump": bump, "bump_height": height}
    tree.warn_of(source, "is ignored: a normal must be a Bump or a Normal Map in tangent space")
    return _normal(tree, source, "Normal") if source.input("Normal") else {}


def _stretch(roughness: Value, along: Value, across: Value) -> Surface:
    """From what Blender multiplies GGX's alpha by, along the tangent and across it."""

    def anisotropy(roughness: Any, along: Any, across: Any) -> Any:
        low, high = roughness**2 * across, np.minimum(roughness**2 * along, 1)
        return np.sqrt((high - low) / (1 - low))

    return {
        "roughness": apply(lambda r, across: r * np.sqrt(across), roughness, across),
        "anisotropy": apply(anisotropy, roughness, along, across),
    }


def _gloss(tree: Evaluator, node: Node, amount: str, rotation: str) -> Surface:
    made = _inputs(tree, node, roughness="Roughness")
    made["multiscatter"] = node.data.distribution == "MULTI_GGX"
    anisotropy = tree.value(node, amount)
    if is_constant(anisotropy, 0):
        return made
    if not tree.linked(node, "Tangent"):
        tree.warn_of(node, "stretches its highlight along U, and not around the object's Z")
    turn = scaled(tree.value(node, rotation), 360)
    if node.data.type == "BSDF_GLOSSY":
        across = apply(lambda a: 1 - np.minimum(abs(a), 0.99), anisotropy)
        turn = total(turn, apply(lambda a: 90.0 * (a > 0), anisotropy))
    else:
        across = apply(lambda a: np.sqrt(1 - 0.9 * np.clip(a, 0, 1)), anisotropy)
    along = apply(np.reciprocal, across)
    return made | _stretch(made["roughness"], along, across) | {"anisotropy_rotation": turn}


def _specular(tree: Evaluator, node: Node, is_clear: bool) -> Surface:
    """Blender's level scales the reflectance head-on by way of the index, but for glass."""
    ior, level, tint = tree.values(node, "IOR", "Specular IOR Level", "Specular Tint")
    if is_clear or not isinstance(level, np.ndarray):
        gain = ONE if is_constant(tree.value(node, "Transmission Weight"), 1) else scaled(level, 2)
        return {"ior": ior, "specular_color": product(tint, gain)}

    def adjusted(ior: Any) -> Any:
        amplitude = np.minimum(abs(ior - 1) / (ior + 1) * np.sqrt(2 * level), 0.99)
        return (1 + amplitude) / (1 - amplitude)

    return {"ior": ior if is_constant(level, 0.5) else apply(adjusted, ior), "specular_color": tint}


def _layers(tree: Evaluator, node: Node) -> Surface:
    made: Surface = {}

    def has(identifier: str) -> bool:
        return not is_constant(tree.value(node, identifier), 0)

    if has("Subsurface Weight"):
        radius = product(*tree.values(node, "Subsurface Radius", "Subsurface Scale"))
        made |= _inputs(tree, node, subsurface="Subsurface Weight") | {"subsurface_radius": radius}
    if has("Coat Weight"):
        made |= _inputs(
            tree, node, coat="Coat Weight", coat_roughness="Coat Roughness", coat_ior="Coat IOR"
        )
        made["coat_normal"] = _normal(tree, node, "Coat Normal").get("normal")
        made |= {"emission_under_coat": True, "coat_darkening": ZERO}
    if has("Thin Film Thickness"):
        made |= {"iridescence": ONE} | _inputs(
            tree, node, iridescence_thickness="Thin Film Thickness", iridescence_ior="Thin Film IOR"
        )
    if has("Transmission Dispersion Scale"):
        abbe = tree.number(node, "Transmission Dispersion Abbe Number")
        made["abbe"] = max(abbe / tree.number(node, "Transmission Dispersion Scale"), 1)
    return made


def _principled(tree: Evaluator, node: Node) -> Surface:
    made = _inputs(tree, node, metallic="Metallic", alpha="Alpha")
    color, transmission = tree.values(node, "Base Color", "Transmission Weight")
    is_clear = not is_constant(transmission, 0)
    if is_clear:
        made |= {"transmission": transmission, "thin": tree.number(node, "Thin Wall") != 0}
        if not made["thin"]:  # Blender's colour is for two crossings.
            clear = product(transmission, complement(made["metallic"]))
            color = mix(color, apply(np.sqrt, color), clear)
    emission = product(*tree.values(node, "Emission Color", "Emission Strength"))
    return (
        {"type": "principled", "color": color, "emission": emission}
        | made
        | _gloss(tree, node, "Anisotropic", "Anisotropic Rotation")
        | _specular(tree, node, is_clear)
        | _layers(tree, node)
        | _openpbr(tree, node, color)
    )


def _openpbr(tree: Evaluator, node: Node, color: Value) -> Surface:
    """For what only OpenPBR's layers have. Otherwise glTF's are nearer to Blender's."""
    roughness, sheen, tint = tree.values(node, "Diffuse Roughness", "Sheen Weight", "Coat Tint")
    is_tinted = not is_constant(tint, 1) and not is_constant(tree.value(node, "Coat Weight"), 0)
    if is_constant(roughness, 0) and is_constant(sheen, 0) and not is_tinted:
        return {}
    made = {"base_diffuse_roughness": roughness, "coat_color": tint, "fuzz_weight": sheen}
    made |= _inputs(tree, node, fuzz_color="Sheen Tint", fuzz_roughness="Sheen Roughness")
    for layer in ("Transmission", "Subsurface"):
        if not is_constant(tree.value(node, f"{layer} Weight"), 0):
            made[f"{layer.lower()}_color"] = color
    return made


def _diffuse(tree: Evaluator, node: Node) -> Surface:
    color, roughness = tree.values(node, "Color", "Roughness")
    if is_constant(roughness, 0):
        return {"type": "diffuse", "color": color}
    return _matte(tree, node, color="Color", base_diffuse_roughness="Roughness")


def _metallic(tree: Evaluator, node: Node) -> Surface:
    is_measured = node.data.fresnel_type == "PHYSICAL_CONDUCTOR"
    names = {"eta": "IOR", "k": "Extinction"} if is_measured else {"color": "Base Color"}
    gloss = _gloss(tree, node, "Anisotropy", "Rotation")
    return {"type": "metal"} | _inputs(tree, node, **names) | gloss


def _glossy(tree: Evaluator, node: Node) -> Surface:
    gloss = _gloss(tree, node, "Anisotropy", "Rotation")
    return {"type": "metal"} | MIRROR | _inputs(tree, node, color="Color") | gloss


def _glass(tree: Evaluator, node: Node) -> Surface:
    if node.data.type == "BSDF_REFRACTION":
        tree.warn_of(node, "also reflects, as glass does")
    gloss = _gloss(tree, node, "Anisotropy", "Rotation")
    return {"type": "glass"} | _inputs(tree, node, color="Color", ior="IOR") | gloss


def _transparent(tree: Evaluator, node: Node) -> Surface:
    color = tree.value(node, "Color")
    if is_constant(color, 1):
        return {"type": "diffuse", "alpha": ZERO}
    return {"type": "glass", "thin": True, "ior": ONE, "nested": False, "color": color}


def _matte(tree: Evaluator, node: Node, **identifiers: str) -> Surface:
    return {"type": "principled", "specular": ZERO} | _inputs(tree, node, **identifiers)


def _subsurface(tree: Evaluator, node: Node) -> Surface:
    radius = product(*tree.values(node, "Radius", "Scale"))
    return _matte(tree, node, color="Color") | {"subsurface": ONE, "subsurface_radius": radius}


def _translucent(tree: Evaluator, node: Node) -> Surface:
    sheet = {"diffuse_transmission": ONE, "thin": True}
    return _matte(tree, node, diffuse_transmission_color="Color") | sheet


def _sheen(tree: Evaluator, node: Node) -> Surface:
    fuzz = _matte(tree, node, fuzz_color="Color", fuzz_roughness="Roughness")
    return fuzz | {"fuzz_weight": ONE, "color": ZERO}


def _hair(tree: Evaluator, node: Node) -> Surface:
    if node.data.type == "BSDF_HAIR":
        tree.warn_of(node, "is drawn as a Principled Hair BSDF of its color")
        return {"type": "hair"} | _inputs(tree, node, color="Color")
    if node.data.model != "CHIANG":
        tree.warn_of(node, "has Chiang's model in place of Huang's")
    pigments = {
        "COLOR": {"color": "Color"},
        "MELANIN": {"melanin": "Melanin", "redness": "Melanin Redness", "color": "Tint"},
        "ABSORPTION": {"absorption": "Absorption Coefficient"},
    }[node.data.parametrization]
    shape = {"roughness": "Roughness", "azimuthal_roughness": "Radial Roughness", "ior": "IOR"}
    tilt = scaled(tree.value(node, "Offset"), 180 / math.pi)
    return {"type": "hair", "tilt": tilt} | _inputs(tree, node, **pigments, **shape)


def _mix(tree: Evaluator, node: Node) -> Surface:
    amount = tree.value(node, "Fac")
    if isinstance(amount, np.ndarray) and not 0 < amount[0] < 1:
        return surface(tree, node, "Shader" if amount[0] <= 0 else "Shader_001")
    a, b = surface(tree, node, "Shader"), surface(tree, node, "Shader_001")
    if is_absent(a) or is_absent(b):
        there, share = (b, amount) if is_absent(a) else (a, complement(amount))
        return there | {"alpha": product(there.get("alpha", ONE), share)}
    return {"type": "mix", "a": a, "b": b, "amount": amount}


def _add(tree: Evaluator, node: Node) -> Surface:
    names = [name for name in ("Shader", "Shader_001") if tree.linked(node, name)]
    if len(names) < 2:
        return surface(tree, node, [*names, "Shader"][0])
    a, b = sorted((surface(tree, node, name) for name in names), key=_is_glow)
    if _is_glow(b):
        if is_absent(a):
            a = {"type": "glass", "thin": True, "ior": ONE, "nested": False}
        return a | {"emission": total(a.get("emission", ZERO), b["emission"])}
    # A mix of the two, each made as much brighter as its share is small.
    albedos = [max(float(luminance(typical(one.get(_tint(one), ONE)))[0]), 1e-3) for one in (a, b)]
    if sum(albedos) > 1:
        tree.warn_of(node, "would reflect more light than arrives, and is dimmed")
    for one, albedo in zip((a, b), albedos, strict=True):
        if _tint(one) in one:
            one[_tint(one)] = scaled(one[_tint(one)], min(sum(albedos), 1) / albedo)
    return {"type": "mix", "a": a, "b": b, "amount": constant(albedos[1] / sum(albedos))}


def _is_glow(made: Surface) -> bool:
    return made.keys() == {"type", "emission"}


def _tint(made: Surface) -> str:
    return "diffuse_transmission_color" if "diffuse_transmission" in made else "color"


SHADERS: dict[str, Callable[[Evaluator, Node], Surface]] = {
    "BSDF_PRINCIPLED": _principled,
    "BSDF_DIFFUSE": _diffuse,
    "BSDF_METALLIC": _metallic,
    "BSDF_GLOSSY": _glossy,
    "BSDF_GLASS": _glass,
    "BSDF_REFRACTION": _glass,
    "BSDF_TRANSPARENT": _transparent,
    "BSDF_TRANSLUCENT": _translucent,
    "BSDF_SHEEN": _sheen,
    "SUBSURFACE_SCATTERING": _subsurface,
    "BSDF_HAIR": _hair,
    "BSDF_HAIR_PRINCIPLED": _hair,
    "EMISSION": lambda tree, node: _glow(product(*tree.values(node, "Color", "Strength"))),
    "MIX_SHADER": _mix,
    "ADD_SHADER": _add,
}
SHADERS["BACKGROUND"] = SHADERS["EMISSION"]
