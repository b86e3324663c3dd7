"""A ball of wavy fur on a floor, under a sun and an even sky. The strands are the same straight,
round segments in both renderers."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from peers.portable import Floats

from features.harness.feature import Feature

EYE, AT, FOV = (0, 2, 7), (0, 1.3, 0), 26
CENTER, BALL_RADIUS, LENGTH, POINTS = np.array([0, 1.4, 0]), 0.9, 0.55, 6
SKY, SUN, SUN_FROM, GREY = (0.6, 0.7, 0.9), 4.0, (-2, 3, 2), (0.4, 0.4, 0.4)
FLOOR = [(-30, 0, 30), (30, 0, 30), (30, 0, -30), (-30, 0, -30)]
REDNESS, BOUNCES = 0.3, 16


def strands(count: int) -> tuple[Floats, Floats]:
    """Points as (strands, POINTS, 3), and their radii. More strands are thinner."""
    rng = np.random.default_rng(1)
    outward = rng.standard_normal((count, 1, 3), np.float32)
    outward /= np.linalg.norm(outward, axis=2, keepdims=True)
    along = np.linspace(0, 1, POINTS, dtype=np.float32)[:, None]
    wave = 0.3 * np.sin(7 * outward[..., [1, 2, 0]]) + rng.normal([0, -0.5, 0], 0.12, (count, 1, 3))
    points = CENTER + BALL_RADIUS * outward + LENGTH * along * (outward + along * wave)
    radii = np.broadcast_to(0.5 / np.sqrt(count) * (1 - 0.7 * along.T), (count, POINTS))
    return points.astype(np.float32), radii.astype(np.float32)


def write_hair_file(path: Path, points: Floats, radii: Floats) -> None:
    """Cem Yuksel's format, with points and thicknesses. It has z up."""
    counts = np.array([len(points), radii.size, 2 | 4, POINTS - 1], "<u4")
    header = (b"HAIR" + counts.tobytes()).ljust(128, b"\0")
    path.write_bytes(
        header
        + (points[..., [0, 2, 1]] * np.array([1, -1, 1], np.float32)).tobytes()
        + (2 * radii).tobytes()
    )


def writer(count: int, melanin: float) -> Callable[[Path], Path]:
    def write(folder: Path) -> Path:
        write_hair_file(folder / "fur.hair", *strands(count))
        hair = {"type": "hair", "melanin": melanin, "redness": REDNESS}
        scene = {
            "camera": {"from": EYE, "at": AT, "fov": FOV},
            "environment": {"type": "constant", "color": SKY},
            "materials": {"grey": {"type": "diffuse", "color": GREY}},
            "lights": [{"type": "directional", "from": SUN_FROM, "irradiance": SUN}],
            "objects": [
                {
                    "type": "mesh",
                    "positions": FLOOR,
                    "indices": [0, 1, 2, 0, 2, 3],
                    "material": "grey",
                },
                {
                    "type": "sphere",
                    "center": CENTER.tolist(),
                    "radius": BALL_RADIUS,
                    "material": "grey",
                },
                {"type": "file", "path": "fur.hair", "material": hair},
            ],
        }
        path = folder / "hair.yaml"
        path.write_text(json.dumps(scene))
        return path

    return write


def builder(count: int, melanin: float) -> Callable[[Path], None]:
    def build_in_blender(folder: Path) -> None:
        import bpy
        from peers.cycles_scene import place, place_light, place_points, set_attribute

        from features.harness import stage

        stage.set_camera(EYE, AT, FOV)
        stage.set_even_sky(SKY)
        place_light("SUN", [SUN] * 3, stage.aimed(SUN_FROM, (0, 0, 0)), angle=0)
        grey = stage.diffuse(GREY)
        stage.place_quad(FLOOR, grey)
        place_points(np.array([(*CENTER, BALL_RADIUS)]), grey)

        numbers = np.fromfile(folder / "fur.hair", "<f4", offset=128)
        points, widths = np.split(numbers, [3 * POINTS * count])
        upright = points.reshape(-1, 3)[:, [0, 2, 1]] * np.array([1, 1, -1], np.float32)
        curves = bpy.data.hair_curves.new("fur")
        curves.add_curves([POINTS] * count)
        curves.set_types(type="POLY")
        set_attribute(curves, "position", "FLOAT_VECTOR", "POINT", upright)
        set_attribute(curves, "radius", "FLOAT", "POINT", widths / 2)
        material, node = stage.one_node_material("ShaderNodeBsdfHairPrincipled")
        node.model, node.parametrization = "CHIANG", "MELANIN"
        node.inputs["Melanin"].default_value = melanin
        node.inputs["Melanin Redness"].default_value = REDNESS
        curves.materials.append(material)
        place(curves)
        bpy.context.scene.cycles_curves.shape = "THICK_LINEAR"

    return build_in_blender


def race(name: str, count: int, melanin: float) -> Feature:
    return Feature(
        name,
        writer(count, melanin),
        builder(count, melanin),
        target=3,
        most_megabytes=1024,
        size=(256, 192),
        reference_spp=48,
        bounces=BOUNCES,
        ways=({"use_light_tree": False},),
    )


FEATURES = [race("hair-million", 1_000_000, 0.7), race("hair-blond", 50_000, 0.2)]
