"""Twelve creased Catmull-Clark cages; and one displaced cage on displaced ground. Both renderers
dice by the screen, at their default rates."""

import json
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from features.harness.feature import Feature

EYE, AT, FOV = (0, 5, 7), (0, 0.4, 0), 30
GREY, SKY, LAMP, CANDELAS = (0.6, 0.6, 0.6), (0.3, 0.3, 0.3), (-6, 5, 3), 200
POINTS = np.array([(x, y, z) for z in (1, -1) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))])
QUADS = [(0, 1, 2, 3), (5, 4, 7, 6), (1, 5, 6, 2), (4, 0, 3, 7), (3, 2, 6, 7), (4, 5, 1, 0)]
CREASES = [(3, 2), (2, 6), (6, 7), (7, 3), (0, 3)]
# The middle and the sharpness of each.
CAGES = [((1.6 * (i % 4) - 2.4, 0.6, 1.6 * (i // 4) - 1.6), i / 4) for i in range(12)]
GROUND = [(-7, 0, 7), (7, 0, 7), (7, 0, -7), (-7, 0, -7)]
SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]
HEIGHTS, HEIGHT = "heights.png", 0.3


def write_heights(path: Path, side: int = 512) -> None:
    """Fractal hills that tile, as a 16-bit PNG."""
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(side, 1 / side)] * 2))
    noise = np.fft.fft2(np.random.default_rng(1).normal(size=(side, side)))
    hills = np.fft.ifft2(noise / (12 + frequency) ** 2.6).real
    rows = ((hills - hills.min()) / np.ptp(hills) * 65535).astype(">u2")
    chunks = [
        b"IHDR" + struct.pack(">2I5B", side, side, 16, 0, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(x) - 4) + x + struct.pack(">I", zlib.crc32(x)) for x in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def write_scene(path: Path, objects: list[dict[str, object]]) -> Path:
    scene = {
        "camera": {"from": EYE, "at": AT, "fov": FOV},
        "environment": {"type": "constant", "color": SKY},
        "materials": {"grey": {"type": "diffuse", "color": GREY}},
        "lights": [{"type": "point", "from": LAMP, "intensity": CANDELAS}],
        "objects": [{"type": "mesh", "material": "grey"} | x for x in objects],
    }
    path.write_text(json.dumps(scene))
    return path


def write_cages(folder: Path) -> Path:
    cage: dict[str, object] = {"corners": QUADS, "subdivision": "catmull-clark", "creases": CREASES}
    cages = [
        cage | {"positions": (0.6 * POINTS + middle).tolist(), "crease_sharpness": [sharpness]}
        for middle, sharpness in CAGES
    ]
    return write_scene(folder / "a.yaml", [{"positions": GROUND, "corners": [0, 1, 2, 3]}, *cages])


def write_displaced(folder: Path) -> Path:
    write_heights(folder / HEIGHTS)
    rough: dict[str, object] = {
        "displacement": {"path": HEIGHTS},
        "displacement_height": HEIGHT,
        "uvs": SQUARE,
    }
    ball = rough | {"positions": (1.3 * POINTS + AT).tolist(), "corners": QUADS}
    ball |= {"subdivision": "catmull-clark", "uv_corners": [0, 1, 2, 3] * 6, "linear_uvs": "all"}
    ground = rough | {"positions": GROUND, "corners": [0, 1, 2, 3]}
    return write_scene(folder / "a.yaml", [ground, ball])


def set_stage() -> Any:
    """Returns the material."""
    from peers.cycles_scene import place_light

    from features.harness import stage

    stage.set_camera(EYE, AT, FOV)
    stage.set_even_sky(SKY)
    place_light("POINT", [4 * np.pi * CANDELAS] * 3, stage.aimed(LAMP, AT), shadow_soft_size=0)
    return stage.diffuse(GREY)


def place_cage(points: Any, quads: Any, material: Any, scheme: str, sharpness: float = 0) -> None:
    import bpy
    from peers.cycles_scene import place

    mesh = bpy.data.meshes.new("cage")
    mesh.from_pydata(np.asarray(points).tolist(), [], quads)
    mesh.shade_smooth()
    mesh.uv_layers.new().uv.foreach_set("vector", np.ravel(SQUARE * len(quads)))
    creased = {frozenset(ends) for ends in CREASES}
    # Where Cycles dices, sharpness is 10 times the weight. Blender itself squares that first.
    weights = [sharpness / 10 * (frozenset(x.vertices) in creased) for x in mesh.edges]
    mesh.attributes.new("crease_edge", "FLOAT", "EDGE").data.foreach_set("value", weights)
    mesh.materials.append(material)
    modifier = place(mesh).modifiers.new("subdivision", "SUBSURF")
    modifier.subdivision_type, modifier.uv_smooth = scheme, "NONE"
    modifier.use_adaptive_subdivision = True


def build_cages(folder: Path) -> None:
    from features.harness import stage

    grey = set_stage()
    stage.place_quad(GROUND, grey)
    for middle, sharpness in CAGES:
        place_cage(0.6 * POINTS + middle, QUADS, grey, "CATMULL_CLARK", sharpness)


def build_displaced(folder: Path) -> None:
    import bpy

    grey = set_stage()
    tree = grey.node_tree
    image, rise = tree.nodes.new("ShaderNodeTexImage"), tree.nodes.new("ShaderNodeDisplacement")
    image.image = bpy.data.images.load(str(folder / HEIGHTS))
    image.image.colorspace_settings.name = "Non-Color"
    rise.inputs["Midlevel"].default_value, rise.inputs["Scale"].default_value = 0, HEIGHT
    tree.links.new(image.outputs["Color"], rise.inputs["Height"])
    tree.links.new(rise.outputs[0], tree.get_output_node("CYCLES").inputs["Displacement"])
    grey.displacement_method = "DISPLACEMENT"
    place_cage(GROUND, [(0, 1, 2, 3)], grey, "SIMPLE")
    place_cage(1.3 * POINTS + AT, QUADS, grey, "CATMULL_CLARK")


FEATURES = [
    Feature("subdivision", write_cages, build_cages),
    Feature("displacement", write_displaced, build_displaced),
]
