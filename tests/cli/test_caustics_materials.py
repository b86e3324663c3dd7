"""Caustics that have no closed form, against long renders that use no photons.

The lamp is wide enough for paths to find, and so bright that photons bring most of its light. The
long renders have a million paths in each quarter of the picture, so their means are stored. After a
change to a scene or a material's model, store them again:

    .venv/bin/python tests/cli/test_caustics_materials.py [NAME...]
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, Irradia
from numpy.testing import assert_allclose
from optics import WATER, Patch, cells, glass, mirror, scene_text, slab
from scenes import coarse_sphere, lamp, matte, sphere

LAMP = sphere([0.3, 4, 0.2], 0.4, lamp(100))
PATCH = Patch(0, 1.2)
RAISED = [{"translate": [0, 1.2, 0]}]


def ball(material, radius=1, **more):
    return sphere([0, 1.2, 0], radius, material, **more)


def pane(material):
    return slab(1, 1.2, material, width=3)


def reflector(material):
    """The patch is shaded from the lamp, and sees it in this."""
    shade = {"type": "quad", "size": [1, 1.4], "center": [0.25, 1.2, 0], "material": matte(0)}
    return [
        {
            "type": "group",
            "objects": [mirror() | {"material": material}],
            "transform": [{"translate": [-0.8, 0, 0]}],
        },
        shade,
    ]


def water(height):
    return {"type": "plane", "center": [0, height, 0], "material": glass(ior=WATER)}


def moving(shape):
    return shape | {"transform_end": [{"translate": [0.8, 0.2, 0]}]}


def instance(name, *steps):
    return {"type": "instance", "of": name, "transform": [*steps, *RAISED]}


SHAPES = {"exact": sphere([0, 0, 0], 1, glass()), "coarse": coarse_sphere(8, material=glass())}
SHEET = {"type": "quad", "size": 9, "center": [0, 3, 0], "material": glass(thin=True, color=0.6)}
MILK = {"scattering": 0.7, "absorption": 0.1, "anisotropy": 0.5}
CASES = {
    "ball": [ball(glass())],
    "frosted ball": [ball(glass(roughness=0.15))],
    "rough pane": [pane(glass(roughness=0.4))],
    "principled glass": [pane({"color": 0.9, "transmission": 0.7, "roughness": 0.1})],
    "absorbing": [ball(glass(absorption_color=[0.9, 0.6, 0.4]))],
    "nested": [ball(glass()), ball(glass(ior=WATER, priority=1), radius=0.8)],
    "ball under water": [water(2.5), ball(glass(ior=1.8))],
    "lamp under water": [water(5), ball(glass(ior=1.8))],
    "endless water": [water(1)],
    "behind a thin sheet": [ball(glass()), SHEET],
    "mixed": [pane({"type": "mix", "a": glass(), "b": {"type": "metal"}, "amount": 0.3})],
    "cloudy": [pane(glass(medium=MILK))],
    "stretched instance": [instance("exact", {"scale": [1.3, 0.6, 0.9]})],
    "smooth normals": [instance("coarse", {"scale": [-1, 0.8, 1]})],
    "moving": [moving(ball(glass()))],
    "satin metal": reflector({"type": "metal", "roughness": 0.1}),
    "rough metal": reflector({"type": "metal", "preset": "gold", "roughness": 0.25}),
    "brushed metal": reflector({"type": "metal", "roughness": 0.1, "anisotropy": 0.5}),
    "coat": reflector({"color": 0.02, "coat": 1, "coat_ior": 2.5}),
}


def scene_of(objects, camera=None, ground=None):
    objects = [{"type": "plane", "material": ground or matte(0.5)}, *objects, LAMP]
    return {"objects": objects, "camera": camera or PATCH.camera(), "shapes": SHAPES}


ASLANT = PATCH.camera() | {"from": [0, 0.5, 1], "up": [0, 1, 0], "size": 0.5}
SCENES = {name: scene_of(objects) for name, objects in CASES.items()} | {
    "on rough metal": scene_of([ball(glass())], ASLANT, {"type": "metal", "roughness": 0.5}),
    "on a coated floor": scene_of([ball(glass())], ASLANT, {"color": 0.5, "coat": 1}),
    "on a glossy floor": scene_of([ball(glass())], ASLANT, {"roughness": 0.2}),
    "seen through the ball": scene_of([ball(glass())], Patch(-0.3, 0.4).camera(height=2.5)),
}
NO_PHOTONS = ("--set", "render.photons=false")
STORED = ROOT / "tests/stored/caustics.json"


@pytest.mark.parametrize("name", SCENES)
def test_photons_bring_the_light_that_paths_would(irradia, name):
    wanted = np.reshape(json.loads(STORED.read_text())[name], (2, 2, 3))
    # Paths bring more of the light in those, with their noise.
    spp = 256 if "metal" in name or "glossy" in name else 64
    picture = irradia.render(scene_text(size=32, **SCENES[name]), "--spp", spp)
    assert_allclose(picture.mean(axis=(0, 1)), wanted.mean(axis=(0, 1)), rtol=0.03)
    assert_allclose(cells(picture, 2), wanted, rtol=0.05)


def test_photons_make_a_caustic_far_less_noisy(irradia):
    def noise(*options):
        scene = scene_text(size=32, **scene_of([water(1)], Patch(0, 0.3).camera()))
        picture = irradia.render(
            scene, "--unbiased", "--spp", 16, "--set", "render.learning=false", *options
        )
        return np.std(picture) / np.mean(picture)

    assert noise() < noise(*NO_PHOTONS) / 2


def store(names):
    quarters = json.loads(STORED.read_text())
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            options = ("--unbiased", *NO_PHOTONS, "--spp", 1 << 16)
            picture = Irradia(Path(folder)).render(scene_text(size=8, **SCENES[name]), *options)
            quarters[name] = [float(f"{x:.4g}") for x in cells(picture, 2).ravel()]
            lines = (f"{json.dumps(key)}: {quarters[key]}" for key in SCENES if key in quarters)
            STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    store(sys.argv[1:] or SCENES)
