"""A scene in the terms that both peers share, with y up. Its files lie in the export's folder."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Indices = NDArray[np.integer]
Color = list[float]


@dataclass(frozen=True)
class Texture:
    """An 8-bit image that repeats, with v running up it."""

    file: str
    is_srgb: bool


Value = Color | Texture  # A number is held in all three channels.


@dataclass(frozen=True)
class Material:
    """Irradia's types and inputs, and `plastic`: diffuse under a dielectric's gloss.

    Its `color` is the diffuse albedo; its `base` gives that albedo by reflections inside a coat.
    """

    type: str
    inputs: dict[str, Value]
    emission: Color | None = None  # From the front only. Such a material reflects nothing.

    def color(self, name: str) -> Color:
        value = self.inputs[name]
        if isinstance(value, Texture):
            raise ValueError(f"the {name} of a {self.type} material cannot be a texture")
        return value

    def number(self, name: str) -> float:
        return self.color(name)[0]


@dataclass(frozen=True)
class Mesh:
    positions: Floats
    triangles: Indices
    normals: Floats | None = None
    uvs: Floats | None = None

    def face_normals(self) -> Floats:
        """As long as twice the face's area."""
        a, b, c = self.positions[self.triangles.T]
        return np.asarray(np.cross(b - a, c - a))

    def write_ply(self, path: Path) -> None:
        columns = {"x y z": self.positions, "nx ny nz": self.normals, "u v": self.uvs}
        given = {names: array for names, array in columns.items() if array is not None}
        faces = np.empty(len(self.triangles), [("count", "u1"), ("corners", "<i4", 3)])
        faces["count"], faces["corners"] = 3, self.triangles
        header = [
            "ply\nformat binary_little_endian 1.0",
            f"element vertex {len(self.positions)}",
            *(f"property float {name}" for name in " ".join(given).split()),
            f"element face {len(faces)}",
            "property list uchar int vertex_indices\nend_header\n",
        ]
        vertices = np.hstack(list(given.values())).astype("<f4")
        path.write_bytes("\n".join(header).encode() + vertices.tobytes() + faces.tobytes())


@dataclass(frozen=True)
class Part:
    material: int
    mesh: Mesh
    file: str  # The same mesh, as PLY.


@dataclass(frozen=True)
class Prototype:
    parts: list[Part]
    matrices: list[Floats] = field(default_factory=list)  # 4x4, one for each instance.


@dataclass(frozen=True)
class Sun:
    direction: Floats  # Toward it.
    irradiance: Color
    angle: float  # Its diameter in radians.


@dataclass(frozen=True)
class Camera:
    matrix: Floats  # A rotation and a translation. It looks along -z, with y up.
    fov: float  # Horizontal, in radians.
    is_mirrored: bool  # The peers' pictures must be flipped from left to right.


@dataclass(frozen=True)
class Scene:
    camera: Camera
    bounces: int
    materials: dict[int, Material]
    parts: list[Part]
    spheres: dict[int, Floats]  # By material, rows of centre and radius.
    prototypes: list[Prototype]
    panorama: Floats | None  # Equirectangular, with -z in the middle and the top row first.
    suns: list[Sun]
    portal: Mesh | None = None  # A rectangle in a window, facing in.

    def save(self, folder: Path) -> None:
        (folder / "scene.pickle").write_bytes(pickle.dumps(self))

    @staticmethod
    def load(folder: Path) -> "Scene":
        scene: Scene = pickle.loads((folder / "scene.pickle").read_bytes())
        return scene
