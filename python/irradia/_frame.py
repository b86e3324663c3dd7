"""A finished picture."""

import ctypes
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._context import Context, Error
from ._job import Job
from ._library import FORMATS, Address, FilePath, Handle, c_text, ir

WHOLE_PASSES = {"object", "material", "samples"}


class Frame:
    """A picture and its passes, as `Scene.render` gives them. It needs no scene, and pickles.

    Each pass is an attribute: an array with row 0 at the top. A frame has `color`, and those that
    `passes` asked for. The arrays are yours: changing them does not change what is shown or saved.
    """

    color: NDArray[np.float32]
    """(H, W, 4): linear premultiplied RGBA."""
    noisy: NDArray[np.float32]
    """(H, W, 4): the colour before denoising."""
    alpha: NDArray[np.float32]
    """(H, W): the share of the pixel that surfaces cover."""
    depth: NDArray[np.float32]
    """(H, W): along the view axis; 0 where nothing is hit."""
    normal: NDArray[np.float32]
    """(H, W, 3): in the world's axes."""
    albedo: NDArray[np.float32]
    """(H, W, 3)"""
    position: NDArray[np.float32]
    """(H, W, 3)"""
    uv: NDArray[np.float32]
    """(H, W, 2)"""
    object: NDArray[np.int32]
    """(H, W): ID n is `info["names"]["objects"][n - 1]`, and 0 is none."""
    material: NDArray[np.int32]
    """(H, W): likewise, in `info["names"]["materials"]`."""
    samples: NDArray[np.int32]
    """(H, W): how many the pixel took."""
    roughness: NDArray[np.float32]
    """(H, W)"""
    metalness: NDArray[np.float32]
    """(H, W)"""
    flow: NDArray[np.float32]
    """(H, W, 2): in pixels, right and down, to the `next` state."""
    backward_flow: NDArray[np.float32]
    """(H, W, 2): likewise, to the `previous` one."""

    info: dict[str, Any]
    """The camera, settings, names, bounds, exposure, counts and times, as JSON would hold them."""

    _bytes: NDArray[np.uint8]
    _channels: dict[str, int]
    _size: tuple[int, int]  # Height and width.

    @classmethod
    def _of(cls, context: Context, render: Handle, job: Job) -> "Frame":
        frame = cls()
        size = ctypes.c_size_t()
        context.check(ir.ir_render_frame(render, None, ctypes.byref(size)))
        frame._bytes = np.empty(size.value, np.uint8)
        into = (Address(frame._bytes), ctypes.byref(size))
        job.trace(render, lambda: ir.ir_render_frame(render, *into))
        description = context.json(ir.ir_frame_describe, *frame._arguments(context))
        frame._channels = description["passes"]
        frame.info = (
            description["metadata"]
            | context.json(ir.ir_render_stats, render)
            | context.json(ir.ir_render_describe, render)
        )
        frame._size = frame.camera["h"], frame.camera["w"]
        return frame

    @property
    def camera(self) -> dict[str, Any]:
        """The camera's size, intrinsics and pose, which `scene["camera"]` takes back.

        OpenCV's are `K` and `world_to_camera`. OpenGL's and NeRF's are `transform_matrix`, which is
        camera to world, and `fl_x`, `fl_y`, `cx` and `cy`. Matrices are lists of rows.
        """
        camera: dict[str, Any] = self.info["camera"]
        return camera

    @property
    def passes(self) -> tuple[str, ...]:
        """The names of the passes that the frame has."""
        return tuple(self._channels)

    def to_uint8(self, name: str = "color") -> NDArray[np.uint8]:
        """(H, W, 4): tone-mapped sRGB with straight alpha, or a likeness of another pass."""
        return self._read(name, np.uint8, 4)

    def save(self, path: FilePath) -> None:
        """Saves the picture in the format that the extension names.

        The passes become layers of an EXR or, where the path holds `{pass}`, a file each. If
        denoising failed, the noisy picture is saved, and then an Error says so.
        """
        context = Context()
        arguments = (*self._arguments(context), c_text(path))
        context.use(lambda: context.check(ir.ir_frame_save(*arguments)))

    def _arguments(self, context: Context) -> tuple[Any, ...]:
        # Unpickling may leave the bytes anywhere.
        aligned = self._bytes if self._bytes.ctypes.data % 16 == 0 else self._bytes.copy()
        return context.handle, Address(aligned), aligned.size

    def _read(self, name: str, dtype: type[Any], channels: int) -> NDArray[Any]:
        shape = (*self._size, channels)
        pixels = np.empty(shape if channels > 1 else shape[:2], dtype)
        context = Context()
        into = (FORMATS[pixels.dtype.name], Address(pixels), pixels.nbytes)
        context.check(ir.ir_frame_read(*self._arguments(context), c_text(name), *into))
        return pixels

    if not TYPE_CHECKING:  # Or else any name would pass.

        def __getattr__(self, name):
            if name.startswith("_") or name not in self._channels:
                advice = "; ask for it in passes" if name in Frame.__annotations__ else ""
                raise AttributeError(f"the frame has no '{name}'{advice}")
            if name in WHOLE_PASSES:
                pixels = self._read(name, np.uint32, 1).view(np.int32)
            else:
                pixels = self._read(name, np.float32, self._channels[name])
            return vars(self).setdefault(name, pixels)

    def __repr__(self) -> str:
        return f"<irradia.Frame {self._size[1]}x{self._size[0]}: {', '.join(self.passes)}>"

    def _repr_png_(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "frame.png")
            try:
                self.save(path)
            except Error:
                if not path.exists():  # Else it only has its noise, as `render` has warned.
                    raise
            return path.read_bytes()
