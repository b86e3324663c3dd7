"""Writes small OpenVDB and NanoVDB files, from what their makers' sources say of the formats."""

import ctypes
import ctypes.util
import struct
import zlib
from dataclasses import dataclass, field

import numpy as np

SIDES = (4096, 128, 8)  # In voxels: of an upper node, a lower node and a leaf.


@dataclass
class Grid:
    """`voxels` is indexed [x, y, z] from `corner`, and may hold vectors. Zeros are inactive, and so
    are the voxels that `inactive` marks. A tile is a corner, a side of 8 or 128, and a value."""

    voxels: np.ndarray
    name: str = "density"
    corner: tuple = (0, 0, 0)
    matrix: np.ndarray = field(default_factory=lambda: np.eye(4))
    tiles: tuple = ()
    is_level_set: bool = False
    inactive: np.ndarray | None = None

    def leaves(self):
        """By their corners: their values, and which are active."""
        corner = np.array(self.corner)
        before, shape = corner % 8, np.array(self.voxels.shape[:3])
        padding = list(zip(before, -(before + shape) % 8, strict=True))
        values = self.voxels.reshape(*shape, -1)
        active = values.any(axis=3) & (True if self.inactive is None else ~self.inactive)
        values = np.pad(values, [*padding, (0, 0)], constant_values=self.background)
        active = np.pad(active, padding)
        found = {}
        for place in 8 * np.array(list(np.ndindex(*np.array(active.shape) // 8))):
            cube = tuple(slice(x, x + 8) for x in place)
            if active[cube].any():
                key = tuple(int(x) for x in place + corner - before)
                found[key] = values[cube].reshape(512, -1), active[cube].ravel()
        return found

    @property
    def background(self):
        return 3 if self.is_level_set else 0

    @property
    def width(self):
        return 3 if self.voxels.ndim == 4 else 1

    def tree(self):
        """Upper nodes by their corners. A node maps a slot to a child or a tile's value."""
        uppers = {}
        tiles = [(corner, SIDES.index(side), value) for corner, side, value in self.tiles]
        for corner, depth, content in [(c, 2, leaf) for c, leaf in self.leaves().items()] + tiles:
            node = uppers.setdefault(tuple(x // 4096 * 4096 for x in corner), {})
            for level in range(depth):
                across = SIDES[level] // SIDES[level + 1]
                x, y, z = (c % SIDES[level] // SIDES[level + 1] for c in corner)
                slot = (x * across + y) * across + z
                node = node.setdefault(slot, content if level == depth - 1 else {})
        return dict(sorted(uppers.items()))

    def table(self, node, level):
        """A node's values, its masks of active tiles and of children, and those by their slots."""
        count = (SIDES[level] // SIDES[level + 1]) ** 3
        values = np.full((count, self.width), self.background, float)
        active, has_child = np.zeros((2, count), bool)
        children = {slot: x for slot, x in sorted(node.items()) if isinstance(x, dict | tuple)}
        for slot in node.keys() - children.keys():
            values[slot], active[slot] = node[slot], not self.is_level_set
        has_child[list(children)] = True
        return values, mask(active), mask(has_child), children


def mask(bits):
    return np.packbits(bits, bitorder="little").tobytes()


def text(words):
    data = words.encode() if isinstance(words, str) else words
    return struct.pack("<I", len(data)) + data


def vdb_grid(grid, number_type, zipped):
    """Its topology, and then its leaves' values."""

    def stored(values):
        data = values.astype(number_type).tobytes()
        packed = zlib.compress(data)
        return b"\6" + (struct.pack("<q", len(packed)) + packed if zipped else data)

    def topology(node, level):
        if level == 2:
            buffers.append(mask(node[1]) + stored(node[0]))
            return mask(node[1])
        values, active, has_child, children = grid.table(node, level)
        below = b"".join(topology(child, level + 1) for child in children.values())
        return has_child + active + stored(values) + below

    buffers, tree = [], grid.tree()
    metadata = [("name", "string", grid.name)]
    metadata += [("class", "string", "level set")] * grid.is_level_set
    metadata += [("is_saved_as_half_float", "bool", b"\1")] * (number_type == "<f2")
    data = struct.pack("<II", zipped, len(metadata))
    data += b"".join(text(x) for entry in metadata for x in entry)
    data += text("AffineMap") + np.asarray(grid.matrix, "<f8").T.tobytes() + struct.pack("<i", 1)
    data += np.full(grid.width, grid.background, np.promote_types(number_type, "<f4")).tobytes()
    data += struct.pack("<II", 0, len(tree))
    data += b"".join(struct.pack("<3i", *at) + topology(node, 0) for at, node in tree.items())
    return data, b"".join(buffers)


def vdb(*grids, number_type="<f4", zipped=False, streamed=False):
    """A file that was `streamed` does not say where its grids are."""
    data = b" BDV\0\0\0\0" + struct.pack("<III?", 224, 10, 0, not streamed)
    data += b"00000000-0000-0000-0000-000000000000" + struct.pack("<II", 0, len(grids))
    for number, grid in enumerate(grids):
        kind = "vec3s" if grid.width == 3 else "double" if number_type == "<f8" else "float"
        is_shared = sum(other.name == grid.name for other in grids) > 1
        data += text(grid.name + f"\x1e{number}" * is_shared)
        data += text(f"Tree_{kind}_5_4_3" + "_HalfFloat" * (number_type == "<f2")) + text("")
        topology, buffers = vdb_grid(grid, number_type, zipped)
        places = np.cumsum([len(data) + 24, len(topology), len(buffers)]) * (not streamed)
        data += struct.pack("<3q", *places) + topology + buffers
    return data


NANOVDB_VERSION = 32 << 21 | 4 << 10


def nanovdb_leaf(grid, values, active, quantised):
    head = bytes(16) + mask(active)
    if quantised:
        quantum = values.max() / 255
        codes = np.round(values / quantum).astype(np.uint8)
        return head + struct.pack("<ff8x", 0, quantum) + codes.tobytes()
    return head + bytes(16 if grid.width == 1 else 48) + values.astype("<f4").tobytes()


def nanovdb_node(grid, node, level, quantised):
    """With all that is below it."""
    if level == 2:
        return nanovdb_leaf(grid, *node, quantised)
    values, active, has_child, children = grid.table(node, level)
    table = np.zeros((len(values), 2 if grid.width == 1 else 4), "<f4")
    table[:, : grid.width] = values
    head, below = bytes(32) + active + has_child + bytes(32), b""
    for slot, child in children.items():
        table.view("<i8")[slot, 0] = len(head) + table.nbytes + len(below)
        below += nanovdb_node(grid, child, level + 1, quantised)
    return head + table.tobytes() + below


def nanovdb_grid(grid, quantised=False, magic=b"NanoVDB1"):
    tree, tiles, below = grid.tree(), b"", b""
    root_bytes = 64 if grid.width == 1 else 96
    for corner, node in tree.items():
        x, y, z = ((c & 0xFFFFFFFF) >> 12 for c in corner)
        child = root_bytes + 32 * len(tree) + len(below)
        tiles += struct.pack("<Qq16x", x << 42 | y << 21 | z, child)
        below += nanovdb_node(grid, node, 0, quantised)
    boxes = [(grid.corner, np.add(grid.corner, grid.voxels.shape[:3]) - 1)]
    boxes += [(corner, np.add(corner, side - 1)) for corner, side, _ in grid.tiles]
    root = struct.pack("<6iI", *np.min(boxes, (0, 1)), *np.max(boxes, (0, 1)), len(tree))
    body = struct.pack("<24xQ32x", 64) + root.ljust(root_bytes, b"\0") + tiles + below
    matrix = np.asarray(grid.matrix, "<f8")
    head = bytearray(672)
    struct.pack_into(
        "<8s8xI12xQ256s", head, 0, magic, NANOVDB_VERSION, 672 + len(body), grid.name.encode()
    )
    head[384:456], head[528:552] = matrix[:3, :3].tobytes(), matrix[:3, 3].tobytes()
    kind = 14 if quantised else 1 if grid.width == 1 else 6
    struct.pack_into("<II", head, 632, 1 if grid.is_level_set else 2, kind)
    return bytes(head) + body


def blosc(data):
    packed, size = ctypes.create_string_buffer(len(data) + 16), ctypes.c_size_t
    compress = ctypes.CDLL(ctypes.util.find_library("blosc")).blosc_compress_ctx
    count = compress(
        9, 1, size(4), size(len(data)), data, packed, size(len(packed)), b"lz4", size(0), 1
    )
    return packed[:count]


def nvdb(*grids, pack=None, quantised=False):
    codec = [None, zlib.compress, blosc].index(pack)
    head, body = b"NanoVDB0" + struct.pack("<IHH", NANOVDB_VERSION, len(grids), codec), b""
    for grid in grids:
        data, name = nanovdb_grid(grid, quantised, b"NanoVDB0"), grid.name.encode() + b"\0"
        stored = struct.pack("<Q", len(packed := pack(data))) + packed if pack else data
        head += struct.pack("<QQ120xI36x", len(data), len(stored), len(name)) + name
        body += stored
    return head + body
