"""Builds small glTF files for the tests."""

import base64
import io
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

Json = dict[str, Any]

COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}

# Faces +z, and fills the view of `Gltf.front_camera`.
SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], dtype=float)
SQUARE_UVS = np.array([[0, 1], [1, 1], [1, 0], [0, 0]], dtype=float)
SQUARE_INDICES = [0, 1, 2, 0, 2, 3]


def encode_image(pixels: ArrayLike, kind: str = "png") -> bytes:
    stream = io.BytesIO()
    Image.fromarray(np.asarray(pixels, dtype=np.uint8)).save(stream, kind, lossless=True)
    return stream.getvalue()


def data_uri(data: bytes) -> str:
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def turn(axis: ArrayLike, degrees: float) -> list[float]:
    """The quaternion of a turn about a unit axis."""
    half = np.radians(degrees) / 2
    return [*(np.asarray(axis) * np.sin(half)), np.cos(half)]


class Gltf:
    """A document and its one buffer. The methods that add an item return its index."""

    def __init__(self) -> None:
        self.json: Json = {"asset": {"version": "2.0"}}
        self.buffer = b""

    def add(self, kind: str, **item: Any) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data: bytes, **extra: Any) -> int:
        start = len(self.buffer)
        self.buffer += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **extra)

    def accessor(self, values: ArrayLike, dtype: str = "f4", **extra: Any) -> int:
        array = np.asarray(values).astype(dtype)
        return self.add(
            "accessors",
            bufferView=self.view(array.tobytes()),
            componentType=COMPONENTS[dtype],
            count=len(array),
            type=TYPES[array[0].size],
            **extra,
        )

    def sparse(self, indices: list[int], values: ArrayLike) -> Json:
        return {
            "count": len(indices),
            "indices": {"bufferView": self.view(bytes(indices)), "componentType": 5121},
            "values": {"bufferView": self.view(np.asarray(values, dtype="f4").tobytes())},
        }

    def square(self, positions: ArrayLike = SQUARE, **extra: Any) -> Json:
        """A primitive, for the caller to change and put in a mesh."""
        attributes = {"POSITION": self.accessor(positions), "TEXCOORD_0": self.accessor(SQUARE_UVS)}
        return {"attributes": attributes, "indices": self.accessor(SQUARE_INDICES, "u2"), **extra}

    def place(self, *primitives: Json, **node: Any) -> int:
        return self.add("nodes", mesh=self.add("meshes", primitives=list(primitives)), **node)

    def texture(self, pixels: ArrayLike, **sampler: int) -> int:
        image = self.add("images", bufferView=self.view(encode_image(pixels)), mimeType="image/png")
        return self.add("textures", source=image, sampler=self.add("samplers", **sampler))

    def unlit(self, color: ArrayLike = (1, 1, 1), texture: Json | None = None, **extra: Any) -> int:
        pbr: Json = {"baseColorFactor": [*np.asarray(color, dtype=float), 1][:4]}
        if texture:
            pbr["baseColorTexture"] = texture
        extensions: Json = {"KHR_materials_unlit": {}}
        return self.add("materials", pbrMetallicRoughness=pbr, extensions=extensions, **extra)

    def variants(self, primitive: Json, materials: list[tuple[str, int]]) -> None:
        """Gives the file these variants, by name, and the primitive a material in each."""
        name = "KHR_materials_variants"
        mappings = [{"material": pair[1], "variants": [i]} for i, pair in enumerate(materials)]
        primitive.setdefault("extensions", {})[name] = {"mappings": mappings}
        names = [{"name": pair[0]} for pair in materials]
        self.json.setdefault("extensions", {})[name] = {"variants": names}

    def front_camera(self) -> int:
        lens = {"xmag": 1, "ymag": 1, "znear": 0.01, "zfar": 100}
        camera = self.add("cameras", type="orthographic", orthographic=lens)
        return self.add("nodes", camera=camera, translation=[0, 0, 5])

    def light(self, light: Json, **node: Any) -> int:
        name = "KHR_lights_punctual"
        lights = self.json.setdefault("extensions", {}).setdefault(name, {"lights": []})["lights"]
        lights.append(light)
        return self.add("nodes", extensions={name: {"light": len(lights) - 1}}, **node)

    def animate(
        self,
        node: int,
        path: str,
        times: ArrayLike,
        values: ArrayLike,
        how: str = "LINEAR",
        **extra: Any,
    ) -> int:
        sampler = {"input": self.accessor(times), "output": self.accessor(values)}
        return self.add(
            "animations",
            samplers=[{**sampler, "interpolation": how}],
            channels=[{"sampler": 0, "target": {"node": node, "path": path}}],
            **extra,
        )

    def text(self, **buffer: Any) -> str:
        buffers = [{"byteLength": len(self.buffer), **buffer}]
        return json.dumps({"buffers": buffers, **self.json}, indent=1, ensure_ascii=False)

    def glb(self, padding: bytes = b" ") -> bytes:
        text = self.text().encode()
        text += padding * (4 - len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.buffer), b"BIN") + self.buffer
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def save(self, path: Path) -> Path:
        """Writes a .glb, or else a .gltf with its buffer in a data URI."""
        is_binary = path.suffix.lower() == ".glb"
        path.write_bytes(self.glb() if is_binary else self.text(uri=data_uri(self.buffer)).encode())
        return path
