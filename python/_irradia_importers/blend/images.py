"""Blender's images: as their files where Irradia can read those, and otherwise as pixels."""

import os
from typing import Any

import bpy
import numpy as np

from ..interface import Writer
from .values import Array

READABLE = {".png", ".jpg", ".jpeg", ".webp", ".exr", ".hdr", ".tif", ".tiff", ".tga", ".bmp"}
FLOAT_FORMATS = (".exr", ".hdr")
MOST_TILES = 16  # Each is looked up at every hit.
ENCODINGS = {"sRGB": "srgb", "Non-Color": "linear", "Linear Rec.709": "linear"}


def path_of(data: Any, path: str | None = None) -> str:
    """A path of the data's, with Blender's // made absolute."""
    written = (data.filepath if path is None else path).replace("\\", "/")
    return os.path.normpath(bpy.path.abspath(written, library=data.library))  # type: ignore[no-any-return]


def file_of(image: Any, tile: int | None = None) -> str:
    tile = tile or (image.tiles[0].number if image.source == "TILED" and image.tiles else 1001)
    u, v = (tile - 1001) % 10 + 1, (tile - 1001) // 10 + 1
    return path_of(image).replace("<UDIM>", str(tile)).replace("<UVTILE>", f"u{u}_v{v}")


def needs_file(image: Any) -> bool:
    return not image.packed_file and image.source not in ("GENERATED", "VIEWER")


def _encoding(image: Any) -> str | None:
    """An image that Blender has never read may have no colour space yet."""
    usual = "Non-Color" if image.filepath.lower().endswith(FLOAT_FORMATS) else "sRGB"
    return ENCODINGS.get(image.colorspace_settings.name or usual)


class Images:
    def __init__(self, out: Writer) -> None:
        self.out = out
        self.lost: dict[Any, str] = {}  # The paths of images that the importer has cut off.
        self._packed: dict[str, bytes] = {}

    def forget(self, name: str) -> None:
        self._packed.pop(name, None)

    def is_usable(self, image: Any) -> bool:
        """False after a warning."""
        image = image.original
        if image.source in ("SEQUENCE", "MOVIE"):
            self.out.warn(f"image '{image.name}': only its first frame is used")
        path = self.lost.get(image) or file_of(image)
        if not needs_file(image) or image.is_dirty or self.out.find_file(path):
            return True
        self.out.find_texture(path)  # It says why not.
        return False

    def tiles(self, image: Any) -> list[int]:
        """The numbers of a UDIM image's tiles. None are listed if only its first can be used."""
        image = image.original
        if image.source != "TILED":
            return []
        numbers = [tile.number for tile in image.tiles]
        if len(numbers) <= MOST_TILES and all(
            "path" in (self.file(image, n) or {}) for n in numbers
        ):
            return numbers
        self.out.warn(f"image '{image.name}': only its first tile is used; save up to {MOST_TILES}")
        return []

    def file(self, image: Any, tile: int | None = None) -> dict[str, Any] | None:
        """The parameters that give Irradia the image's own file, if that is what Blender shows."""
        image = image.original
        encoding = _encoding(image)
        extension = os.path.splitext(image.filepath)[1].lower()
        if not encoding or image.is_dirty or image.source == "GENERATED":
            return None
        if encoding == "srgb" and extension in FLOAT_FORMATS:  # Irradia takes floats as linear.
            return None
        if not image.packed_file:
            path = self.out.find_texture(file_of(image, tile)) if extension in READABLE else None
            return {"path": path, "encoding": encoding} if path else None
        if image.name_full not in self._packed:
            self._packed[image.name_full] = image.packed_file.data
        data = self._packed[image.name_full]
        is_readable = extension in READABLE or data.startswith((b"\x89PNG", b"\xff\xd8", b"RIFF"))
        return {"data": data, "encoding": encoding} if is_readable else None

    def pixels(self, image: Any) -> Array:
        """Linear RGBA, from the bottom row up."""
        image = image.original
        if needs_file(image):
            self.out.require_file(file_of(image))  # So that it counts among the inputs.
        width, height = image.size
        if width * height == 0:
            self.out.warn(f"image '{image.name}' cannot be read, so it is grey; save it again")
            return np.array([[[0.8, 0.8, 0.8, 1]]], np.float32)
        stored = np.empty((height, width, image.channels), np.float32)
        image.pixels.foreach_get(stored.reshape(-1))
        if image.channels < 4:
            stored = np.dstack([stored * np.ones(3, np.float32), np.ones_like(stored[..., 0])])
        encoding = _encoding(image)
        if not image.is_float and encoding != "linear":  # Blender has made floats linear.
            if not encoding:
                self.out.warn(f"image '{image.name}': its color space is taken to be sRGB")
            levels = np.linspace(0, 1, 256, dtype=np.float32)
            table = np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
            stored[..., :3] = table[(stored[..., :3] * 255 + 0.5).astype(np.uint8)]
        return stored
