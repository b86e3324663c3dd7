"""Gives a scene Python's values: arrays as they are in memory, and all else as JSON."""

import ctypes
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _tables as tables
from ._context import Context, Error
from ._library import FORMATS, Address, c_text, ir

Arrays = list[tuple[tuple[str, ...], NDArray[Any]]]  # Each with the steps that lead to it.

POSES = {"transform_matrix", "world_to_camera"}
INTRINSICS = {"K", "fl_x", "fl_y", "camera_angle_x", "camera_angle_y", "x_fov", "y_fov"}


def _json_default(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    raise TypeError(f"a scene cannot hold a {type(value).__name__}")


def to_json(value: object) -> bytes:
    return json.dumps(value, default=_json_default, ensure_ascii=False).encode()


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple)


def _is_array(value: object) -> bool:
    return _is_list(value) or isinstance(value, bytes) or np.ndim(value) > 0  # type: ignore[arg-type]


def _take_arrays(name: str, value: Any, steps: tuple[str, ...], arrays: Arrays) -> Any:
    """The value as a scene file would have it, but with null for each array."""
    if isinstance(value, Mapping):
        return {
            key: _take_arrays(key, member, (*steps, str(key)), arrays)
            for key, member in value.items()
        }
    if _is_list(value) and any(isinstance(member, Mapping) for member in value):
        return [_take_arrays("", one, (*steps, str(i)), arrays) for i, one in enumerate(value)]
    if name == "passes" and value is not None and not isinstance(value, str):
        return ",".join(value)
    if name in tables.TRANSFORMS and _is_array(value) and len(value) > 0:
        return {"matrix": value}
    if name in tables.ARRAYS and _is_array(value):
        is_file = isinstance(value, bytes)
        arrays.append((steps, np.frombuffer(value, np.uint8) if is_file else np.asarray(value)))
        return None
    return value


class Editor:
    """A scene of the library. The caller holds its context's lock."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.handle = context.make(ir.ir_scene_create, ir.ir_scene_destroy, context.handle)

    def get(self, path: str) -> Any:
        return self.context.json(ir.ir_scene_get, self.handle, c_text(path))

    def has(self, path: str) -> bool:
        try:
            self.get(path)
        except Error:
            return False
        return True

    def set(self, path: str, value: object) -> None:
        """Sets all of the value, or else none of it."""
        with self.change():
            self._set(path, value)

    @contextmanager
    def change(self) -> Iterator[None]:
        """Takes back every edit in the block if it ends in an exception."""
        is_whole = False
        try:
            self.context.check(ir.ir_scene_begin_change(self.handle))
            yield
            is_whole = True
        finally:
            ir.ir_scene_end_change(self.handle, is_whole)

    @contextmanager
    def find_first(self, path: str) -> Iterator[ctypes.c_void_p]:
        """A handle to the first object that the path stands for, until the block ends."""
        handle = ctypes.c_void_p()
        try:
            self.context.check(ir.ir_scene_find(self.handle, c_text(path), ctypes.byref(handle)))
            yield handle
        finally:
            ir.ir_object_release(handle)

    @contextmanager
    def find(self, paths: Iterable[str]) -> Iterator[list[int]]:
        """Handles to the objects that the paths stand for, each once, until the block ends."""
        held: list[ctypes.Array[ctypes.c_void_p]] = []
        try:
            for path in paths:
                count = ctypes.c_size_t()
                arguments = (self.handle, c_text(path))
                self.context.check(ir.ir_scene_find_all(*arguments, None, ctypes.byref(count)))
                held.append((ctypes.c_void_p * count.value)())
                self.context.check(ir.ir_scene_find_all(*arguments, held[-1], ctypes.byref(count)))
            yield list(dict.fromkeys(handle for handles in held for handle in handles if handle))
        finally:
            for handles in held:
                for handle in handles:
                    ir.ir_object_release(handle)

    def _set(self, path: str, value: object) -> None:
        if path == "camera" and isinstance(value, Mapping) and POSES & value.keys():
            return self._set_camera(value)
        arrays: Arrays = []
        value = _take_arrays(path.rpartition(".")[2], value, (), arrays)
        if value is not None or not arrays:
            self._set_json(path, value)
        path = path.removesuffix("+") + "-1" if path.endswith(".+") else path
        for steps, array in arrays:
            owner, _, name = ".".join((path, *steps)).rpartition(".")
            self._set_array(owner, name, array)

    def _set_json(self, path: str, value: object) -> None:
        self.context.check(ir.ir_scene_set(self.handle, c_text(path), to_json(value)))

    def _set_camera(self, camera: Mapping[str, object]) -> None:
        # The command line knows its output's size by now, and has a lens to fall back on.
        if INTRINSICS & camera.keys() and not {"w", "h"} <= camera.keys():
            raise Error("a camera's intrinsics need 'w' and 'h', the size of its picture")
        if not (INTRINSICS | {"fov", "type"}) & camera.keys():
            raise Error("a camera's pose needs a lens: 'K', 'fl_x', 'camera_angle_x' or 'fov'")
        parameters = {key: camera[key] for key in tables.CAMERA & camera.keys()}
        if camera.get("type") == "fisheye":  # Its `fov` can be too wide for any other.
            parameters["type"] = "fisheye"
        self._set_json("camera", parameters)
        self.context.check(ir.ir_scene_set_camera(self.handle, to_json(camera)))

    def _set_array(self, owner: str, name: str, array: NDArray[Any]) -> None:
        type = self.get(owner).get("type")
        if (type, name) not in tables.WIDTHS:  # The library says what is wrong, if anything.
            return self._set_json(f"{owner}.{name}", array)
        if name == "pixels" and array.ndim in (2, 3):
            return self._set_picture(owner, array)
        if name in ("voxels", "temperatures", "emissions") and array.ndim == 3:
            self._set_json(f"{owner}.resolution", array.shape[::-1])
        self._copy(owner, name, array, tables.WIDTHS[type, name])

    def _set_picture(self, owner: str, picture: NDArray[Any]) -> None:
        _, width, channels = np.atleast_3d(picture).shape
        takes_bytes = self.has(f"{owner}.channels")
        if picture.dtype == np.uint8 and takes_bytes:
            self._set_json(f"{owner}.channels", channels)
            self._copy(owner, "data", picture, 1)
            self._set_json(f"{owner}.pixels", None)
        elif picture.dtype.kind in "fb" and channels in (1, 3):
            rgb = np.broadcast_to(np.atleast_3d(picture), (len(picture), width, 3))
            self._copy(owner, "pixels", rgb, 3)
        else:
            raise Error(
                f"'pixels' must be linear floats in 1 or 3 channels{', or uint8' * takes_bytes}, "
                f"not {picture.dtype} of shape {picture.shape}"
            )
        self._set_json(f"{owner}.width", width)

    def _copy(self, owner: str, name: str, array: NDArray[Any], width: int) -> None:
        if array.dtype.kind not in "fiub":
            raise Error(f"'{name}' must hold numbers, not {array.dtype}")
        if name in ("colors", "alphas") and array.dtype in (np.uint8, np.uint16):
            raise Error(f"'{name}' must be linear floats from 0 to 1, not {array.dtype}")
        if name in ("voxels", "emissions") and array.dtype == np.uint8:  # As in a file.
            array = array / np.float32(255)
        if array.size % width or (width > 1 and array.ndim > 1 and array.shape[-1] != width):
            raise Error(f"'{name}' must have rows of {width} numbers, not the shape {array.shape}")
        format = array.dtype.name if array.dtype.name in FORMATS else "float64"
        array = np.ascontiguousarray(array, format)
        rows = array.size // width
        with self.find([owner]) as handles:
            for handle in handles:
                self.context.check(
                    ir.ir_set_array(handle, c_text(name), FORMATS[format], Address(array), rows, 0)
                )
