"""Downlights from an IES file, each with a radius, wash a wall and shade a row of balls."""

import json
import shutil
from pathlib import Path

import numpy as np

from features.harness.feature import Feature

IES = Path(__file__).resolve().parents[2] / "examples/downlight.ies"
EYE, AT, FOV = (0, 1.4, 7), (0, 1.2, 0), 34
LAMPS = [(x, 2.7, z) for x in (-2.7, -0.9, 0.9, 2.7) for z in (0.4, 2)]
BALLS = [(x, 0.6, 0.5) for x in (-2.6, -1, 1, 2.6)]
LAMP_RADIUS, BALL_RADIUS, DIMMING, GREY = 0.1, 0.3, 0.02, (0.6, 0.6, 0.6)
FLOOR = [(-6, 0, 8), (6, 0, 8), (6, 0, 0), (-6, 0, 0)]
WALL = [(-6, 0, 0), (6, 0, 0), (6, 5, 0), (-6, 5, 0)]
# Cycles reads a candela as 4 pi / 177.83 W, and a point of 1 W has an intensity of 1 / (4 pi).
CYCLES_STRENGTH = 177.83


def write(folder: Path) -> Path:
    shutil.copy(IES, folder)
    lamp = {"type": "point", "ies": IES.name, "radius": LAMP_RADIUS, "intensity": DIMMING}
    quad = {"type": "mesh", "indices": [0, 1, 2, 0, 2, 3], "material": "grey"}
    ball = {"type": "sphere", "radius": BALL_RADIUS, "material": "grey"}
    scene = {
        "camera": {"from": EYE, "at": AT, "fov": FOV},
        "environment": {"type": "constant", "color": 0},
        "materials": {"grey": {"type": "diffuse", "color": GREY}},
        "lights": [lamp | {"from": x} for x in LAMPS],
        "objects": [quad | {"positions": x} for x in (FLOOR, WALL)]
        + [ball | {"center": x} for x in BALLS],
    }
    path = folder / "lamps.yaml"
    path.write_text(json.dumps(scene))
    return path


def build_in_blender(folder: Path) -> None:
    from peers.cycles_scene import place_light, place_points

    from features.harness import stage

    stage.set_camera(EYE, AT, FOV)
    grey = stage.diffuse(GREY)
    for corners in FLOOR, WALL:
        stage.place_quad(corners, grey)
    place_points(np.array([(*x, BALL_RADIUS) for x in BALLS]), grey)
    for x, y, z in LAMPS:
        down = stage.aimed((x, y, z), (x, 0, z), up=(0, 0, -1))
        power = [DIMMING * CYCLES_STRENGTH] * 3
        light = place_light("POINT", power, down, shadow_soft_size=LAMP_RADIUS)
        tree = light.node_tree
        profile = tree.nodes.new("ShaderNodeTexIES")
        profile.mode, profile.filepath = "EXTERNAL", str(folder / IES.name)
        tree.links.new(profile.outputs[0], tree.nodes["Emission"].inputs["Strength"])


FEATURE = Feature("lamps", write, build_in_blender)
