"""Reads and rewrites checkpoints, as another version of Irradia might have saved them."""

import zlib

import numpy as np


def read_chunks(path):
    data, chunks, at = path.read_bytes(), {}, 12
    while at < len(data) - 4:
        size = int.from_bytes(data[at + 24 : at + 32], "little")
        chunks[data[at : at + 24].rstrip(b"\0").decode()] = data[at + 32 : at + 32 + size]
        at += 32 + size
    return chunks


def write_chunks(path, chunks):
    data = path.read_bytes()[:12]
    for name, body in chunks.items():
        data += name.encode().ljust(24, b"\0") + len(body).to_bytes(8, "little") + body
    path.write_bytes(data + zlib.crc32(data).to_bytes(4, "little"))


def counts(path):
    """Each block's samples."""
    return np.frombuffer(read_chunks(path)["counts"], "<u4")


def give_to_another_build(path, chunk="identity", changes=None):
    """`changes` gives marks of that chunk another value and source, or None to take them out."""
    chunks = read_chunks(path)
    texts = chunks[chunk].decode().split("\0")[:-1]
    marks = {texts[i]: texts[i + 1 : i + 3] for i in range(0, len(texts), 3)} | (changes or {})
    lines = ("\0".join((name, *rest, "")) for name, rest in marks.items() if rest)
    chunks[chunk] = "".join(lines).encode()
    chunks["maker"] = b"another".ljust(32, b"\0") + chunks["maker"][32:]
    write_chunks(path, chunks)
