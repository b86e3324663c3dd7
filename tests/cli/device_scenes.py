"""Scenes that between them use every feature, and so every kernel of a GPU.

Each is the sections of a scene file, which may leave out the camera.
"""

import json
from pathlib import Path

import numpy as np
from cages import CUBE_FACES, CUBE_POINTS, cage
from optics import floor, glass, sun
from scenes import SKY, coarse_sphere, lamp, matte, sphere
from test_learning import inside_a_ball, skylit_box, uplight

EXAMPLES = Path(__file__).parents[2] / "examples"
SLIDE = str(Path(__file__).parents[1] / "stored/0.1.0/view-00.png")
CAMERA = {"from": [0, 2.5, 7], "at": [0, 0.5, 0], "fov": 35}
GRADIENT = {"type": "gradient"}
BULB = {"type": "point", "from": [0, 3, 2], "intensity": 9}
SHADOW = {"stage": {"ground": "shadow"}, "environment": {"type": "studio"}}
BYTES = np.random.default_rng(1).integers(0, 256, 8 * 8 * 4).tolist()
PICTURE = {"type": "image", "data": BYTES, "width": 8, "channels": 4}
FLOATS = {"type": "image", "pixels": np.random.default_rng(2).random((32, 3)).tolist(), "width": 8}
FOG = {"type": "volume", "medium": {"type": "homogeneous", "scattering": 0.4, "anisotropy": 0.5}}
CLOUD = {"type": "grid", "resolution": 2, "voxels": [1, 5, 0, 2, 9, 1, 0, 3], "low": [-1, 0, -1]}


def row_of(*materials):
    """Balls on a floor."""
    step = 5 / len(materials)
    return [floor(0.5)] + [
        sphere([step * (i + 0.5) - 2.5, 0.6, 0], min(0.6, step / 2), material)
        for i, material in enumerate(materials)
    ]


def box(material, **more):
    return {"type": "box", "center": [0, 0.51, 0], "material": material, **more}


def nested_texture(depth):
    inner = nested_texture(depth - 1) if depth > 1 else FLOATS
    return {"type": "mix", "a": inner, "b": 0.7, "amount": 0.1}


def rods():
    """Slivers that lie askew, so that the tree has oriented nodes."""
    middles = np.random.default_rng(3).uniform(-1, 1, (1500, 1, 3))
    corners = middles + np.array([[-2, -2, -2], [2, 2, 2], [2.01, 2, 1.99]])
    return {"type": "mesh", "positions": corners.reshape(-1, 3).tolist()}


def tuft(seed, **more):
    rng = np.random.default_rng(seed)
    points = rng.uniform(-1, 1, (60, 1, 3)) + rng.normal([0, 1, 0], 0.4, (60, 4, 3))
    strands = {"points": points.reshape(-1, 3).tolist(), "counts": [4] * 60, "radius": 0.03}
    return {"type": "curves", **strands, **more}


def haze(count=400):
    """Splats so faint that a ray passes through many."""
    rng = np.random.default_rng(6)
    return {
        "type": "splats",
        "centers": rng.normal([0, 1, 0], 0.4, (count, 3)).tolist(),
        "scales": rng.uniform(0.05, 0.4, (count, 3)).tolist(),
        "rotations": rng.normal(size=(count, 4)).tolist(),
        "opacities": rng.uniform(0, 0.2, count).tolist(),
        "colors": rng.random((count, 3)).tolist(),
        "harmonics": rng.normal(0, 0.2, (3 * count, 3)).tolist(),
    }


def copies(count):
    """So many that they are instanced."""
    places = np.random.default_rng(4).uniform(-2, 2, (count, 3)).tolist()
    return [{"type": "instance", "of": "ring", "transform": {"translate": at}} for at in places]


def lamps(count):
    places = np.random.default_rng(5).uniform([-3, 1, -3], [3, 3, 1], (count, 3)).tolist()
    return [sphere(at, 0.1, lamp(30)) for at in places]


SCENES = {
    "plain triangles": {
        "environment": SKY,
        "objects": [floor(0.5), coarse_sphere(5, material=matte([0.8, 0.3, 0.1]))],
    },
    "materials": {
        "environment": {"type": "sky"},
        "objects": row_of(
            {"type": "principled", "coat": 1, "sheen_color": 0.5, "iridescence": 1},
            {"metallic": 0.5, "anisotropy": 0.7, "diffuse_transmission": 0.5},
            {"type": "metal", "preset": "gold", "roughness": 0.3},
            {"type": "metal"},
            glass(roughness=0.2),
            {"type": "mix", "a": matte(0.3), "b": {"transmission": 1, "roughness": 0}},
        ),
    },
    "hair": {
        "environment": GRADIENT,
        "lights": [sun(50)],
        "objects": row_of(
            {"type": "hair", "melanin": 0.2},
            {"type": "hair", "color": PICTURE, "roughness": 0.6},
            glass(),
        ),
    },
    "OpenPBR": {
        "environment": GRADIENT,
        "objects": row_of(
            {"fuzz_weight": 1, "base_diffuse_roughness": 1, "specular_weight": 2},
            {"base_metalness": 1, "specular_color": 0.5, "specular_roughness_anisotropy": 0.8},
            {"coat_weight": 1, "coat_color": PICTURE, "coat_roughness_anisotropy": 0.5},
            {"transmission_weight": 1, "transmission_depth": 1, "transmission_scatter": 0.8},
            {"subsurface_weight": 0.5, "subsurface_color": [0.9, 0.3, 0.1]},
            {"sheen_color": 0.5},
        ),
    },
    "textures": {
        "environment": FLOATS,
        "objects": [
            *row_of(
                {"color": PICTURE, "normal": PICTURE | {"filter": "bicubic", "wrap": "mirror"}},
                matte({"type": "checker", "b": {"type": "noise"}, "scale": 4}, bump=FLOATS),
                matte({"type": "scale", "texture": nested_texture(12), "exponent": 2}),
                lamp(PICTURE | {"filter": "nearest"}),
                matte({"type": "spectrum", "values": [[400, 0.1], [700, 0.9]]}),
            ),
            {
                "type": "spheres",
                "centers": [[0, 1.6, 0]],
                "radius": 0.4,
                "colors": [[1, 0.5, 0]],
                "material": matte({"type": "vertex_color"}),
            },
        ],
    },
    "lights": {
        "objects": [
            *row_of(matte(0.8)),
            *lamps(30),
            {"type": "quad", "center": [0, 4, 0], "material": lamp(4)},
        ],
        "lights": [
            BULB,
            sun(40),
            {"type": "spot", "from": [2, 3, 2], "intensity": 20},
            {"type": "sun", "from": [-1, 2, 1]},
            {"type": "directional", "from": [1, 2, 3], "irradiance": 0.5},
        ],
    },
    "luminaires": {
        "objects": row_of(matte(0.8), glass()),
        "lights": [
            {
                "type": "point",
                "from": [1, 3, 0],
                "ies": str(EXAMPLES / "downlight.ies"),
                "intensity": 0.02,
            },
            BULB | {"radius": 0.5},
            {"type": "projector", "from": [-1, 3, 2], "intensity": 9, "path": SLIDE},
            {"type": "goniometric", "from": [2, 2, 1], "intensity": 9, "path": SLIDE},
        ],
    },
    "lamps by power, with a bounce limit": {
        "objects": row_of(matte(0.8)) + lamps(5),
        "render": {"light_choice": "power", "light_sampling": "light", "bounces": 2},
    },
    "lens and motion": {
        "camera": CAMERA | {"type": "perspective", "aperture": 0.2, "from_end": [0.3, 2.5, 7]},
        "environment": GRADIENT,
        "objects": [
            *row_of(glass()),
            box(matte(0.6), transform_end={"translate": [1, 0.5, 0]}),
        ],
    },
    "a distorted lens": {
        "camera": CAMERA | {"fov": 70, "k1": -0.3, "k4": 0.1, "p1": 0.01, "p2": -0.02},
        "environment": GRADIENT,
        "objects": row_of(matte(0.5)),
    },
    "a fisheye in fog": {
        "camera": CAMERA
        | {"type": "fisheye", "fov": 220, "max_fov": 200, "k1": 0.02, "aperture": 0.1},
        "environment": GRADIENT,
        "objects": [floor(0.5), box(FOG, size=16)],
    },
    "instances and slivers": {
        "camera": {"type": "orthographic", "from": [0, 2.5, 7], "at": [0, 0, 0], "size": 5},
        "environment": GRADIENT,
        "shapes": {"ring": {"type": "torus", "radius": 0.3, "tube_radius": 0.1}},
        "objects": [rods(), *copies(40)],
    },
    "alpha and hidden backs": {
        "environment": GRADIENT,
        "lights": [BULB],
        "objects": [
            *row_of(matte(0.7, alpha=0.5), matte(0.7, alpha=PICTURE, alpha_cutoff=0.5)),
            sphere([0, 2.5, 7], 1, matte(0.5, hide_back=True, alpha=0.8)),
            sphere([1, 1, 2], 0.7, matte(0.5, hide=True)),
        ],
    },
    "panes": {
        "lights": [sun(30), BULB],
        "objects": [
            floor(0.5),
            box(glass(absorption_color=[0.5, 0.8, 0.9]), size=[3, 0.2, 3]),
            {"type": "quad", "size": 2, "center": [1, 1.5, 0], "material": glass(thin=True)},
        ],
    },
    "curves": {
        "environment": GRADIENT,
        "objects": [
            floor(0.5),
            tuft(1, basis="bezier", material=matte(PICTURE)),
            tuft(2, profile="flat", material={"type": "metal"}, transform={"scale": [2, 1, 1]}),
        ],
    },
    "splats": {
        "environment": GRADIENT,
        "lights": [BULB],
        "objects": [*row_of(glass(thin=True), {"type": "metal"}), haze()],
    },
    "media": {
        "environment": GRADIENT,
        "lights": [BULB],
        "objects": [
            floor(0.5),
            box({"type": "volume", "medium": CLOUD}, size=2),
            sphere([2, 0.7, 0], 0.6, glass(medium={"scattering": 4})),
        ],
    },
    "fire and glowing gas": {
        "lights": [BULB],
        "objects": [
            floor(0.5),
            box({"type": "volume", "medium": CLOUD | {"temperatures": CLOUD["voxels"]}}, size=2),
            sphere([2, 0.7, 0], 0.6, glass(thin=True, medium={"emission": [1, 2, 3]})),
        ],
    },
    "from inside fog and water": {
        "camera": {"type": "equirectangular", "from": [0, 1, 0], "at": [0, 1, -1]},
        "environment": GRADIENT,
        "objects": [floor(0.5), sphere([0, 1, 0], 0.5, glass(ior=1.33)), box(FOG, size=6)],
    },
    "subsurface": {
        "environment": GRADIENT,
        "objects": row_of({"subsurface": 1, "subsurface_radius": [0.3, 0.1, 0.05]}, matte(0.5)),
    },
    "shadow on a backdrop": SHADOW
    | {
        "image": {"background": "transparent"},
        "objects": row_of(glass(color=[0.9, 0.5, 0.5]), matte(0.5))[1:],
    },
    "shadow from underneath": SHADOW
    | {"camera": {"orbit": [20, -30]}, "objects": [box(matte(0.5))]},
    "photons": {
        "lights": [sun(50), BULB],
        "objects": [
            *row_of(glass(preset="sf11"), {"type": "metal", "roughness": 0.1}),
            box(FOG, size=[3, 1, 3]),
        ],
    },
    "photons on the shadow's ground": SHADOW
    | {"lights": [sun(50)], "image": {"background": 1}, "objects": row_of(glass())[1:]},
    "learned bounces and branches": json.loads(
        inside_a_ball(sphere([0, -1.5, 0], 0.3, FOG), lights=[uplight(3)])
    ),
    "learned sky and lamps": json.loads(
        skylit_box(
            lights=[{"type": "point", "from": [x, 3, 0], "intensity": 500} for x in (3, 4, 5)]
        )
    ),
    "subdivision and displacement": {
        "environment": GRADIENT,
        "objects": [
            cage(CUBE_POINTS, CUBE_FACES, creases=[[0, 1]]),
            box(matte(PICTURE), center=[2, 0.5, 0], displacement=FLOATS),
        ],
    },
    "the simple integrator": SHADOW
    | {"render": {"integrator": "simple"}, "objects": row_of(matte(PICTURE), lamp(1))[1:]},
}


def write_scene(irradia, name):
    return irradia.write("a.yaml", json.dumps({"camera": CAMERA} | SCENES[name])).name
