"""A plume of smoke in the sun, and a fire that alone lights its smoke and the floor. Their grids
are in the test data."""

import json
import math
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from peers.scenes import ASSETS

from features.harness.feature import Feature

EYE, AT, FOV = (0, 1.5, 3.6), (0, 0.8, 0), 32
FLOOR, GREY = [(-6, 0, 6), (6, 0, 6), (6, 0, -6), (-6, 0, -6)], (0.5, 0.5, 0.5)
TO_SUN, SUN_DEGREES = (0.6, 0.64, 0.48), 2
# What Cycles' Principled Volume gives off at 1000 K, for a Blackbody Intensity of 1.
CYCLES_LUMINANCE = 5.670373e-2 / math.pi


@dataclass(frozen=True)
class Plume:
    file: str
    scale: float
    offset: tuple[float, float, float]  # After scaling.
    density: float
    albedo: float
    sun: float
    sky: float
    heat: float = 0

    def write(self, folder: Path) -> Path:
        shutil.copyfile(ASSETS / "vdb" / self.file, folder / self.file)
        medium: dict[str, object] = {"type": "grid", "path": self.file, "follow_file": True}
        medium |= {"density": self.density, "scattering": self.albedo}
        medium |= {"absorption": 1 - self.albedo}
        if self.heat:
            medium |= {"temperature_grid": "temperature", "blackbody": "power"}
            medium |= {"emission": CYCLES_LUMINANCE * self.heat}
        plume = {
            "type": "file",
            "path": self.file,
            "transform": [{"scale": self.scale}, {"translate": self.offset}],
            "material": {"type": "volume", "medium": medium},
        }
        floor = {"type": "mesh", "positions": FLOOR, "indices": [0, 1, 2, 0, 2, 3]}
        sun = {"type": "sun", "from": TO_SUN, "at": (0, 0, 0), "size": SUN_DEGREES}
        scene = {
            "camera": {"from": EYE, "at": AT, "fov": FOV},
            "environment": {"type": "constant", "color": self.sky},
            "lights": [sun | {"irradiance": self.sun}] if self.sun else [],
            "objects": [plume, floor | {"material": {"type": "diffuse", "color": GREY}}],
        }
        path = folder / "plume.yaml"
        path.write_text(json.dumps(scene))
        return path

    def build_in_blender(self, folder: Path) -> None:
        import bpy
        from peers.cycles_scene import place, place_sun, sphere_matrix
        from peers.portable import Sun

        from features.harness import stage

        stage.set_camera(EYE, AT, FOV)
        stage.place_quad(FLOOR, stage.diffuse(GREY))
        stage.set_even_sky((self.sky,) * 3)
        if self.sun:
            place_sun(Sun(np.array(TO_SUN), [self.sun] * 3, math.radians(SUN_DEGREES)))
        material, _ = stage.one_node_material(
            "ShaderNodeVolumePrincipled",
            "Volume",
            Color=(self.albedo,) * 3 + (1,),
            Density=self.density,
            Blackbody_Intensity=self.heat,
            Temperature=1,
        )
        volume = bpy.data.volumes.new("plume")
        volume.filepath, volume.render.space = str(folder / self.file), "WORLD"
        volume.materials.append(material)
        place(volume, sphere_matrix(np.array(self.offset), self.scale))


PLUMES = {
    "smoke": Plume("smoke.vdb", 0.017, (0.12, 0.22, 0), 12, 0.8, sun=2.5, sky=0.3),
    "fire": Plume("fire.vdb", 1, (-0.46, 0.01, -0.46), 3, 0.5, sun=0, sky=0, heat=20),
}
FEATURES = [
    Feature(
        name,
        plume.write,
        plume.build_in_blender,
        target=3,
        # Cycles takes the black body of one voxel at random, which is a tenth brighter than that of
        # their blend.
        most_mean_gap=0.12 if plume.heat else 0.05,
        size=(160, 200),
        spp=64,
        reference_spp=256,
        ways=({"use_light_tree": False},),
    )
    for name, plume in PLUMES.items()
]
