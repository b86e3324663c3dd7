"""Turns the arrays that Irradia dumps into a portable scene. It refuses what would be lost."""

import json
import math
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from peers.export_materials import MaterialReader, require
from peers.export_sky import read_panorama, read_sun
from peers.job import Job
from peers.portable import Camera, Floats, Indices, Mesh, Part, Prototype, Scene, Texture
from peers.runners import Irradia
from peers.scenes import Case


def full_matrix(rows: list[list[float]]) -> Floats:
    return np.array([*rows, [0, 0, 0, 1]])


def read_camera(camera: dict[str, Any]) -> Camera:
    require(camera["is_plain"], "a camera that is not a still, centred pinhole")
    matrix = full_matrix(camera["matrix"])
    is_mirrored = bool(np.linalg.det(matrix) < 0)
    matrix[:, 0] *= -1 if is_mirrored else 1
    return Camera(matrix, 2 * math.atan(camera["half_width"]), is_mirrored)


class GeometryReader:
    def __init__(self, dump: Path, description: dict[str, Any], materials: MaterialReader) -> None:
        self.dump, self.materials = dump, materials
        self.part_materials = np.array(description["part_materials"])
        self.vertices = np.fromfile(dump / "vertices", np.float32).reshape(-1, 8)
        self.triangles = np.fromfile(dump / "triangles", np.uint32).reshape(-1, 4)
        self.prototypes = np.fromfile(dump / "prototypes", np.uint32).reshape(-1, 4)

    def mesh(self, corners: Indices, material_number: int) -> Mesh:
        """With only the attributes that matter, so that the peers interpolate no others."""
        used, triangles = np.unique(corners, return_inverse=True)
        vertices, triangles = self.vertices[used], triangles.reshape(-1, 3).astype(np.int32)
        material = self.materials.get(material_number)
        if self.materials.emits_back_only(material_number):
            triangles = triangles[:, ::-1]
        flat, normals = Mesh(vertices[:, :3], triangles), vertices[:, 4:7]
        faces = flat.face_normals()[:, None]
        is_smooth = (
            np.linalg.norm(np.cross(normals[triangles], faces), axis=-1)
            > 1e-4 * np.linalg.norm(faces, axis=-1)
        ).any()
        has_uvs = any(isinstance(value, Texture) for value in material.inputs.values())
        uvs = vertices[:, [3, 7]] if has_uvs else None
        return Mesh(flat.positions, triangles, normals if is_smooth else None, uvs)

    def parts(self, prototype: int, replacement: int = -1) -> list[Part]:
        """A replacement that is not negative is the material of them all."""
        first, count, _, sphere_count = self.prototypes[prototype]
        require(prototype == 0 or sphere_count == 0, "a sphere in an instance")
        triangles = self.triangles[first : first + count]
        parts = []
        for number in np.unique(triangles[:, 3]):
            material = int(self.part_materials[number]) if replacement < 0 else replacement
            mesh = self.mesh(triangles[triangles[:, 3] == number, :3], material)
            parts.append(Part(material, mesh, f"part-{number}-{material}.ply"))
            mesh.write_ply(self.materials.folder / parts[-1].file)
        return parts

    def spheres(self) -> dict[int, Floats]:
        spheres = np.fromfile(self.dump / "spheres", np.float32).reshape(-1, 4)
        materials = self.part_materials[np.fromfile(self.dump / "sphere_parts", np.uint32)]
        return {int(number): spheres[materials == number] for number in np.unique(materials)}


def read_scene(dump: Path, folder: Path) -> Scene:
    description = json.loads((dump / "scene.json").read_text())
    materials = MaterialReader(dump, folder, description)
    geometry = GeometryReader(dump, description, materials)
    parts, spheres = geometry.parts(0), geometry.spheres()
    prototypes: dict[tuple[int, int], Prototype] = {}
    for instance in description["instances"]:
        require(instance["is_still"], "a moving instance")
        key = instance["prototype"], instance["material"]
        if key not in prototypes:
            prototypes[key] = Prototype(geometry.parts(*key))
        prototypes[key].matrices.append(full_matrix(instance["matrix"]))
    return Scene(
        camera=read_camera(description["camera"]),
        bounces=description["bounces"],
        materials=materials.known | {number: materials.get(number) for number in spheres},
        parts=parts,
        spheres=spheres,
        prototypes=list(prototypes.values()),
        panorama=read_panorama(dump, description["environment"]),
        suns=[read_sun(sun) for sun in description["suns"]],
    )


def export(irradia: Irradia, case: Case, job: Job) -> None:
    """Does nothing where the job's folder has the scene already."""
    if not (job.folder / "scene.pickle").exists():
        with tempfile.TemporaryDirectory() as dump:
            irradia.call("export", Path(dump), case, job)
            replace(read_scene(Path(dump), job.folder), portal=case.portal).save(job.folder)
