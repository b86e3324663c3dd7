"""A portable scene as Mitsuba's dictionaries."""

import math
from pathlib import Path
from typing import Any

import mitsuba as mi  # type: ignore[import-not-found]
import numpy as np

from peers.job import Job
from peers.portable import Color, Floats, Material, Part, Scene, Texture, Value

Node = dict[str, Any]

HALF_TURN = np.diag([-1.0, 1, -1, 1])  # Its cameras look along +z, the middle of its panoramas.
MIRROR_ALPHA = 1e-3  # Irradia takes anything smoother for a mirror.


def transform(matrix: Floats) -> Any:
    return mi.ScalarTransform4f(matrix.tolist())


def spectrum(value: Value, folder: Path) -> Node:
    if isinstance(value, Texture):
        upright = transform(np.diag([1.0, -1, 1, 1]))
        path = str(folder / value.file)
        return {"type": "bitmap", "filename": path, "raw": not value.is_srgb, "to_uv": upright}
    return {"type": "rgb", "value": value}


def microfacet(kind: str, material: Material) -> Node:
    alpha = material.number("roughness") ** 2
    if alpha < MIRROR_ALPHA:
        return {"type": kind}
    return {"type": f"rough{kind}", "distribution": "ggx", "alpha": alpha}


def plain_bsdf(material: Material, folder: Path) -> Node:
    inputs = {name: spectrum(value, folder) for name, value in material.inputs.items()}
    if material.type == "diffuse":
        return {"type": "diffuse", "reflectance": inputs["color"]}
    if material.type == "metal":
        return microfacet("conductor", material) | {"eta": inputs["eta"], "k": inputs["k"]}
    ior = material.number("ior")
    indices = {"int_ior": ior, "ext_ior": 1.0}
    if material.type == "glass":
        return microfacet("dielectric", material) | indices
    if material.type == "plastic":
        base = {"diffuse_reflectance": inputs["base"], "nonlinear": True}
        return microfacet("plastic", material) | indices | base
    layers = {name: inputs[name] for name in ("roughness", "metallic")}
    return {"type": "principled", "base_color": inputs["color"], "eta": ior} | layers


def bsdf(material: Material, folder: Path) -> Node:
    node = plain_bsdf(material, folder)
    if "normal" in material.inputs:
        normals = spectrum(material.inputs["normal"], folder)
        node = {"type": "normalmap", "normalmap": normals, "bsdf": node}
    return node if material.type == "glass" else {"type": "twosided", "bsdf": node}


class Builder:
    def __init__(self, scene: Scene, job: Job) -> None:
        self.scene, self.job = scene, job
        black = {"type": "diffuse", "reflectance": spectrum([0, 0, 0], job.folder)}
        self.bsdfs = {"black": black} | {
            f"material{number}": bsdf(material, job.folder)
            for number, material in scene.materials.items()
            if not material.emission
        }
        corners = np.vstack([part.mesh.positions for part in scene.parts])
        self.cross_section = float(np.median(np.ptp(corners, axis=0))) ** 2

    def emitter(self, kind: str, power: float, **parameters: object) -> Node:
        weight = power if self.job.choices["lights_by_power"] else 1.0
        return {"type": kind, "sampling_weight": weight, **parameters}

    def surface(self, number: int, area: float) -> Node:
        radiance: Color | None = self.scene.materials[number].emission
        if not radiance:
            return {"bsdf": {"type": "ref", "id": f"material{number}"}}
        power = math.pi * area * float(np.mean(radiance))
        glow = self.emitter("area", power, radiance=spectrum(radiance, self.job.folder))
        return {"bsdf": {"type": "ref", "id": "black"}, "emitter": glow}

    def mesh(self, part: Part) -> Node:
        path, is_flat = str(self.job.folder / part.file), part.mesh.normals is None
        is_lamp = self.scene.materials[part.material].emission
        area = float(np.linalg.norm(part.mesh.face_normals(), axis=1).sum()) / 2 if is_lamp else 0
        shape = {"type": "ply", "filename": path, "face_normals": is_flat}
        return shape | self.surface(part.material, area)

    def shapes(self) -> list[Node]:
        shapes = [self.mesh(part) for part in self.scene.parts]
        for number, spheres in self.scene.spheres.items():
            for *center, radius in spheres.tolist():
                shape = {"type": "sphere", "center": center, "radius": radius}
                shapes.append(shape | self.surface(number, 4 * math.pi * radius**2))
        return shapes

    def instances(self) -> Node:
        nodes: Node = {}
        for i, prototype in enumerate(self.scene.prototypes):
            parts = {f"part{j}": self.mesh(part) for j, part in enumerate(prototype.parts)}
            nodes[f"group{i}"] = {"type": "shapegroup"} | parts
            instance = {"type": "instance", "group": {"type": "ref", "id": f"group{i}"}}
            for j, matrix in enumerate(prototype.matrices):
                nodes[f"instance{i}_{j}"] = instance | {"to_world": transform(matrix)}
        return nodes

    def distant_lights(self) -> list[Node]:
        """Mitsuba has no disk in the sky, so a sun is parallel light, which is less noisy."""
        lights = [
            self.emitter(
                "directional",
                self.cross_section * float(np.mean(sun.irradiance)),
                direction=(-sun.direction).tolist(),
                irradiance=spectrum(sun.irradiance, self.job.folder),
            )
            for sun in self.scene.suns
        ]
        if (pixels := self.scene.panorama) is not None:
            power = self.cross_section * math.pi * float(pixels.mean())
            bitmap, turn = mi.Bitmap(pixels), transform(HALF_TURN)
            lights.append(self.emitter("envmap", power, bitmap=bitmap, to_world=turn))
        return lights

    def sensor(self) -> Node:
        width, height = self.job.size
        return {
            "type": "perspective",
            "fov": math.degrees(self.scene.camera.fov),
            "near_clip": 1e-3,
            "far_clip": 1e7,
            "to_world": transform(self.scene.camera.matrix @ HALF_TURN),
            "film": {
                "type": "hdrfilm",
                "width": width,
                "height": height,
                "rfilter": {"type": "box"},
            },
        }

    def whole(self) -> Node:
        depths = {"max_depth": self.scene.bounces + 1, "rr_depth": self.job.choices["rr_depth"]}
        items = {f"item{i}": item for i, item in enumerate(self.shapes() + self.distant_lights())}
        integrator = {"type": self.job.choices.get("integrator", "path")} | depths
        root = {"type": "scene", "integrator": integrator}
        return root | self.bsdfs | items | self.instances()
