"""STEP, which Open CASCADE tessellates, and cascadio hands over as binary glTF."""

import itertools
import json
import re
import struct
from collections.abc import Iterator
from typing import Any

import cascadio
import numpy as np
from numpy.typing import NDArray

from .interface import FileError, Link, Request, Writer
from .surfaces import CLAY, linear_to_srgb

LEAST_PIXELS = 4096  # A picture may be made larger after the model has been read.
MOST_PIXELS_OFF = 0.5  # Between a facet and its surface, where the model fills the picture.
MOST_RADIANS = 0.3  # Between neighbouring facets, so that small parts stand a close look.
MILLIMETRE = 1e-3  # Open CASCADE's unit. Its glTF is in metres.

# STEP has no up. These programs model with Y up, and most others with Z.
Y_UP_PROGRAMS = re.compile(rb"SolidWorks|Autodesk Inventor|Creo Parametric|Pro/ENGINEER", re.I)


class Model:
    """What Open CASCADE writes of glTF: one buffer, packed accessors, and nodes with matrices."""

    def __init__(self, glb: bytes) -> None:
        (length,) = struct.unpack_from("<I", glb, 12)
        self.json = json.loads(glb[20 : 20 + length].decode(errors="replace"), strict=False)
        self._buffer = memoryview(glb)[28 + length :]

    def array(self, number: int) -> NDArray[Any]:
        accessor = self.json["accessors"][number]
        start = self.json["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        dtype = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        count = accessor["count"] * (3 if accessor["type"] == "VEC3" else 1)
        return np.frombuffer(self._buffer, dtype, count, start + accessor.get("byteOffset", 0))

    def faces(self) -> Iterator[tuple[str | None, NDArray[np.float64], dict[str, Any]]]:
        """Each placed set of triangles of one colour, with its part's name and transform."""
        scenes = self.json.get("scenes") or [{}]
        stack = [(node, np.eye(4), None) for node in reversed(scenes[0].get("nodes", []))]
        while stack:
            number, outer, outer_name = stack.pop()
            node = self.json["nodes"][number]
            matrix = outer @ np.reshape(node.get("matrix", np.eye(4)), (4, 4)).T
            mesh = self.json["meshes"][node["mesh"]] if "mesh" in node else {}
            name = next(filter(_is_a_name, (node.get("name"), mesh.get("name"))), outer_name)
            for primitive in mesh.get("primitives", []):
                if primitive.get("mode", 4) == 4 and "indices" in primitive:
                    yield name, matrix, primitive
            stack += [(child, matrix, name) for child in reversed(node.get("children", []))]

    def diagonal(self) -> float:
        corners = []
        for _, matrix, primitive in self.faces():
            box = self.json["accessors"][primitive["attributes"]["POSITION"]]
            own = np.array(list(itertools.product(*zip(box["min"], box["max"], strict=True))))
            corners.append(own @ matrix[:3, :3].T + matrix[:3, 3])
        return float(np.linalg.norm(np.ptp(np.concatenate(corners), axis=0))) if corners else 0


def _is_a_name(name: str | None) -> bool:
    """Exporters number what has none."""
    return bool(name) and not re.match(r"\d+$|NAUO\d|=>|Open CASCADE STEP", name or "")


def _without_other_files(data: bytes, out: Writer) -> bytes:
    """Open CASCADE would open the files that these two entities name, wherever they are."""
    links = rb"\b(APPLIED_DOCUMENT_REFERENCE|APDCRF|PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS|PDWAD)\b"  # noqa: E501
    capitals = data.upper()
    if not any(word in capitals for word in (b"DOCUMENT", b"APDCRF", b"PDWAD")):
        return data
    if re.search(rb"DOCUMENT\w*\s*\([^;]{0,999}\.STE?P'", capitals):
        out.warn("parts that are in other files are left out; export the assembly as one file")
    definition = rb"PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS\s*(\([^;]{0,999}?),\s*\([^;()']*\)"
    data = re.sub(definition, rb"PRODUCT_DEFINITION\1", data)
    return re.sub(links, b"LEFT_OUT", data, flags=re.I)


def _tessellate(data: bytes, **tolerances: Any) -> Model:
    glb = cascadio.load(data, **tolerances)
    if not glb:
        raise FileError("Open CASCADE finds no solid or surface that it can read; export it again")
    return Model(glb)


def _material(model: Model, number: int | None) -> tuple[str, dict[str, Any]]:
    if number is None:
        return "default", CLAY
    factors = model.json["materials"][number].get("pbrMetallicRoughness", {})
    *color, alpha = factors.get("baseColorFactor", [1, 1, 1, 1])
    name = bytes(np.rint(255 * linear_to_srgb(np.clip(color, 0, 1))).astype(np.uint8)).hex()
    paint = {"type": "principled", "color": color, "roughness": CLAY["roughness"]}
    return f"color_{name}", paint | {"alpha": alpha if alpha < 1 else None}


def read(request: Request, out: Writer) -> None:
    with open(request.path, "rb") as file:
        data = file.read().removeprefix(b"\xef\xbb\xbf").rstrip(b"\0\x1a")
    if b"ISO-10303-21" not in data[:4096]:
        raise FileError("the file is not STEP; check its contents and its extension")
    if b"END-ISO-10303-21" not in data[-65536:]:
        raise FileError("the file is cut short; copy or export it again")
    out.describe(z_is_up=not Y_UP_PROGRAMS.search(data[:4096].partition(b"ENDSEC")[0]))
    data = _without_other_files(data, out)

    # cascadio tells a model's size only by tessellating it.
    diagonal = _tessellate(data, tol_linear=0.1, tol_angular=1, tol_relative=True).diagonal()
    if diagonal == 0:
        return
    pixel = diagonal / MILLIMETRE / max(request.pixels, LEAST_PIXELS)
    model = _tessellate(data, tol_linear=MOST_PIXELS_OFF * pixel, tol_angular=MOST_RADIANS)

    materials: dict[int | None, Link] = {}
    parts: dict[str, Link] = {}
    for i, (name, matrix, primitive) in enumerate(model.faces()):
        number, attributes = primitive.get("material"), primitive["attributes"]
        if number not in materials:
            label, material = _material(model, number)
            materials[number] = out.add("materials", str(number), material, label)
        key = f"{attributes['POSITION']} {number}"
        if key not in parts:
            mesh = {
                "type": "mesh",
                "positions": model.array(attributes["POSITION"]),
                "normals": model.array(attributes["NORMAL"]) if "NORMAL" in attributes else None,
                "indices": model.array(primitive["indices"]),
                "material": materials[number],
            }
            parts[key] = out.add("shapes", key, mesh)
        out.add(
            "objects", str(i), {"type": "instance", "of": parts[key], "transform": matrix}, name
        )
