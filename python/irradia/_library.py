"""The functions of include/irradia.h. ctypes releases the GIL around each call."""

import ctypes
import os
import weakref
from collections.abc import Callable
from ctypes import c_char_p as text
from ctypes import c_double, c_int, c_size_t, c_ssize_t, c_uint32, c_uint64
from ctypes import c_void_p as pointer
from typing import Any

from numpy.typing import NDArray

from _irradia_command import installed_file

OK, ERROR, OUT_OF_MEMORY, CANCELLED = range(4)
FORMATS = {"uint8": 1, "uint16": 2, "uint32": 3, "int32": 4, "int64": 5, "float32": 6, "float64": 7}

WarningFunction = ctypes.CFUNCTYPE(None, c_ssize_t, text)
ProgressFunction = ctypes.CFUNCTYPE(None, pointer, c_double, c_uint64)

_status = c_int
_rays = (pointer, c_size_t, pointer, pointer)  # The render, the count, origins and directions.
_frame = (pointer, pointer, c_size_t)  # The context, and the bytes.

# Each one's result, and then its arguments.
PROTOTYPES = {
    "ir_version": (text,),
    "ir_context_create": (pointer,),
    "ir_context_destroy": (None, pointer),
    "ir_context_set": (_status, pointer, text, text),
    "ir_error": (text, pointer),
    "ir_on_warning": (None, pointer, WarningFunction, c_ssize_t),
    "ir_context_cancel_import": (None, pointer),
    "ir_context_trim": (None, pointer),
    "ir_describe_devices": (_status, pointer, pointer),
    "ir_describe_types": (_status, pointer, pointer),
    "ir_scene_create": (_status, pointer, pointer),
    "ir_scene_destroy": (None, pointer),
    "ir_scene_load": (_status, pointer, text),
    "ir_scene_find": (_status, pointer, text, pointer),
    "ir_scene_find_all": (_status, pointer, text, pointer, pointer),
    "ir_object_remove": (_status, pointer),
    "ir_object_release": (None, pointer),
    "ir_scene_begin_change": (_status, pointer),
    "ir_scene_end_change": (None, pointer, c_int),
    "ir_scene_set": (_status, pointer, text, text),
    "ir_scene_get": (_status, pointer, text, pointer),
    "ir_scene_set_camera": (_status, pointer, text),
    "ir_scene_describe": (_status, pointer, pointer),
    "ir_set_array": (_status, pointer, text, c_int, pointer, c_size_t, c_size_t),
    "ir_get_array": (_status, pointer, text, c_int, pointer, pointer),
    "ir_object_apply_transform": (_status, pointer, pointer),
    "ir_object_translate": (_status, pointer, pointer),
    "ir_object_rotate": (_status, pointer, pointer, c_double, pointer),
    "ir_object_scale": (_status, pointer, pointer, pointer),
    "ir_get_transform": (_status, pointer, pointer),
    "ir_get_bounds": (_status, pointer, pointer, pointer),
    "ir_get_triangles": (_status, *[pointer] * 5),
    "ir_render_create": (_status, pointer, pointer),
    "ir_render_destroy": (None, pointer),
    "ir_render_update": (_status, pointer, pointer),
    "ir_render_set_neighbors": (_status, pointer, pointer, pointer),
    "ir_render_size": (None, pointer, pointer, pointer),
    "ir_render_read": (_status, pointer, text, c_int, pointer, c_size_t),
    "ir_render_describe": (_status, pointer, pointer),
    "ir_render_on_progress": (None, pointer, pointer, pointer),
    "ir_render_run": (_status, pointer),
    "ir_render_cancel": (None, pointer),
    "ir_checkpoint_lock": (_status, pointer, text),
    "ir_checkpoint_unlock": (None, pointer, text),
    "ir_render_save_state": (_status, pointer, text),
    "ir_render_load_state": (_status, pointer, text),
    "ir_render_stats": (_status, pointer, pointer),
    "ir_render_frame": (_status, pointer, pointer, pointer),
    "ir_frame_read": (_status, *_frame, text, c_int, pointer, c_size_t),
    "ir_frame_save": (_status, *_frame, text),
    "ir_frame_describe": (_status, *_frame, pointer),
    "ir_intersect": (_status, *_rays, *[pointer] * 7),
    "ir_occluded": (_status, *_rays, pointer, pointer),
    "ir_radiance": (_status, *_rays, pointer, c_uint32, c_uint32, pointer),
}

ir = ctypes.CDLL(os.environ.get("IRRADIA_LIBRARY") or installed_file("lib/libirradia.so.1"))
for _name, (_result, *_arguments) in PROTOTYPES.items():
    getattr(ir, _name).restype = _result
    getattr(ir, _name).argtypes = _arguments

FilePath = str | os.PathLike[str]


def c_text(value: FilePath) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ValueError(f"{value!r} holds a null character")
    return encoded


class Address:
    """An array as an argument, which keeps it alive. NumPy's `ctypes` leaves cyclic garbage."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array = array
        self._as_parameter_ = array.ctypes.data


class Handle:
    """Owns one of the library's objects, and keeps alive until its end what that one `needs`."""

    def __init__(self, address: int, destroy: Callable[[int], None], needs: object) -> None:
        self._address = address
        self._end = weakref.finalize(self, lambda _: destroy(address), needs)
        self._end.atexit = False  # A daemon thread may still be rendering.

    @property
    def _as_parameter_(self) -> int:
        if not self._end.alive:  # As a __del__ finds it, among garbage that is collected together.
            raise ReferenceError("the scene has been freed")
        return self._address
