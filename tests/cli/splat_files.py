"""Writes one set of Gaussian splats in each format, by the formats' own descriptions."""

import gzip
import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

C0 = 0.28209479177387814


@dataclass
class Splats:
    """The arrays of the `splats` shape, but with (count, terms, 3) harmonics."""

    centers: NDArray[np.float64]
    scales: NDArray[np.float64]
    rotations: NDArray[np.float64]
    opacities: NDArray[np.float64]
    colors: NDArray[np.float64]
    harmonics: NDArray[np.float64]

    @property
    def wxyz(self) -> NDArray[np.float64]:
        return np.roll(self.rotations, 1, axis=1)

    @property
    def f_rest(self) -> NDArray[np.float64]:
        return self.harmonics.transpose(0, 2, 1).reshape(len(self.centers), -1)


def random_splats(count: int = 300, degree: int = 0) -> Splats:
    rng = np.random.default_rng(1)
    rotations = rng.normal(size=(count, 4))
    return Splats(
        rng.uniform(-1, 1, (count, 3)),
        np.exp(rng.uniform(-4, -2, (count, 3))),
        rotations / np.linalg.norm(rotations, axis=1, keepdims=True),
        rng.uniform(0.1, 0.9, count),
        rng.uniform(0, 1, (count, 3)),
        rng.uniform(-0.9, 0.9, (count, degree * (degree + 2), 3)),
    )


def balls(centers: NDArray[np.float64], radius: float, color: float = 0.5) -> Splats:
    """Round, nearly opaque ones."""
    ones = np.ones((len(centers), 1))
    unturned, no_harmonics = ones * [0, 0, 0, 1], np.zeros((len(centers), 0, 3))
    scales, colors = ones * radius * [1, 1, 1], ones * color * [1, 1, 1]
    return Splats(centers, scales, unturned, 0.99 * ones[:, 0], colors, no_harmonics)


Columns = dict[str, NDArray[np.float64]]


def numbered(prefix: str, values: NDArray[np.float64]) -> Columns:
    return {f"{prefix}_{i}": column for i, column in enumerate(values.T)}


def ply_columns(splats: Splats) -> Columns:
    return {
        **dict(zip("xyz", splats.centers.T, strict=True)),
        **dict.fromkeys(("nx", "ny", "nz"), 0 * splats.opacities),
        **numbered("f_dc", (splats.colors - 0.5) / C0),
        **numbered("f_rest", splats.f_rest),
        "opacity": np.log(splats.opacities / (1 - splats.opacities)),
        **numbered("scale", np.log(splats.scales)),
        **numbered("rot", 2 * splats.wxyz),  # Training leaves them with any length.
    }


def ply(
    *elements: tuple[str, str, Columns], form: str = "binary_little_endian", remark: str = ""
) -> bytes:
    """Each element is its name, the type of all its properties, and their columns."""
    header, body = f"ply\nformat {form} 1.0\n{remark}", b""
    for name, kind, columns in elements:
        rows = np.column_stack(list(columns.values()))
        header += f"element {name} {len(rows)}\n"
        header += "".join(f"property {kind} {column}\n" for column in columns)
        code = {"float": "f4", "double": "f8", "uint": "u4", "uchar": "u1"}[kind]
        if form == "ascii":
            body += "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()
        else:
            body += rows.astype(("<" if "little" in form else ">") + code).tobytes()
    return f"{header}end_header\n".encode() + body


def plain_ply(splats: Splats, **options: str) -> bytes:
    return ply(("vertex", "float", ply_columns(splats)), **options)


def to_bytes(values: NDArray[np.float64]) -> NDArray[np.uint8]:
    return np.clip(np.round(values), 0, 255).astype(np.uint8)


def join_fields(fields: NDArray[np.float64], bits: list[int]) -> NDArray[np.int64]:
    """The first field is the highest."""
    words = np.zeros(len(fields), np.int64)
    for field, width in zip(np.round(fields).astype(int).T, bits, strict=True):
        words = words << width | field
    return words


def smallest_three(
    quaternions: NDArray[np.float64],
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    largest = abs(quaternions).argmax(axis=1)
    is_largest = np.arange(4) == largest[:, None]
    positive = quaternions * np.sign(quaternions[is_largest])[:, None]
    return largest, positive[~is_largest].reshape(-1, 3) * np.sqrt(2)


def compressed_ply(splats: Splats, has_color_ranges: bool = True) -> bytes:
    count, chunks = len(splats.centers), {}

    def fractions(values: NDArray[np.float64], names: list[str]) -> NDArray[np.float64]:
        starts, chunk = np.arange(0, count, 256), np.arange(count) // 256
        low, high = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        for end, bound in (("min", low), ("max", high)):
            chunks.update({f"{end}_{name}": bound[:, i] for i, name in enumerate(names)})
        return np.asarray((values - low[chunk]) / (high - low)[chunk])

    centers = fractions(splats.centers, list("xyz"))
    scales = fractions(np.log(splats.scales), [f"scale_{axis}" for axis in "xyz"])
    colors = fractions(splats.colors, list("rgb")) if has_color_ranges else splats.colors
    largest, rest = smallest_three(splats.wxyz)
    words = {
        "packed_position": join_fields(centers * [2047, 1023, 2047], [11, 10, 11]),
        "packed_rotation": join_fields(np.c_[largest, (rest + 1) / 2 * 1023], [2, 10, 10, 10]),
        "packed_scale": join_fields(scales * [2047, 1023, 2047], [11, 10, 11]),
        "packed_color": join_fields(np.c_[colors, splats.opacities] * 255, [8] * 4),
    }
    elements = [
        ("chunk", "float", chunks),
        ("vertex", "uint", {k: v * 1.0 for k, v in words.items()}),
    ]
    if splats.harmonics.size:
        elements.append(
            ("sh", "uchar", numbered("f_rest", np.floor((splats.f_rest / 8 + 0.5) * 256)))
        )
    return ply(*elements)


def dot_splat(splats: Splats) -> bytes:
    floats = np.c_[splats.centers, splats.scales].astype("<f4").view(np.uint8)
    rgba = to_bytes(np.c_[splats.colors, splats.opacities] * 255)
    return np.hstack([floats, rgba, to_bytes(splats.wxyz * 128 + 128)]).tobytes()


def zstd_frame(data: bytes) -> bytes:
    """With one block, which is not compressed."""
    block = (len(data) << 3 | 1).to_bytes(3, "little")
    return struct.pack("<IBI", 0xFD2FB528, 0xA0, len(data)) + block + data


def spz(splats: Splats, version: int, system: int = 0) -> bytes:
    fixed = np.round(splats.centers * 4096).astype("<i4").view(np.uint8).reshape(-1, 4)[:, :3]
    largest, rest = smallest_three(splats.rotations)
    fields = np.c_[largest, np.round(abs(rest) * 511) + 512 * (rest < 0)]
    first_three = splats.rotations[:, :3] * np.sign(splats.rotations[:, 3:])
    arrays = [
        splats.centers.astype("<f2") if version == 1 else fixed,
        to_bytes(splats.opacities * 255),
        to_bytes(((splats.colors - 0.5) / C0 * 0.15 + 0.5) * 255),
        to_bytes((np.log(splats.scales) + 10) * 16),
        to_bytes((first_three + 1) * 127.5)
        if version < 3
        else join_fields(fields, [2, 10, 10, 10]).astype("<u4"),
        to_bytes(splats.harmonics * 128 + 128),
    ]
    streams = [array.tobytes() for array in arrays if array.size]
    extension = struct.pack("<3I", 0xADBE0003, 4, system) if system else b""
    degree = round(np.sqrt(splats.harmonics.shape[1] + 1)) - 1
    header = struct.pack(
        "<4sII3B", b"NGSP", version, len(splats.centers), degree, 12, 2 * bool(system)
    )
    if version < 4:
        return gzip.compress(header + b"\0" + b"".join(streams) + extension, mtime=0)
    header += struct.pack("<BI12x", len(streams), 32 + len(extension)) + extension
    table = b"".join(struct.pack("<QQ", len(zstd_frame(data)), len(data)) for data in streams)
    return header + table + b"".join(map(zstd_frame, streams))
