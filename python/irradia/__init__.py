"""Irradia: a physically based ray tracer.

    scene = irradia.Scene.load("chair.glb")
    frame = scene.render(size=(512, 512), spp=64, passes=["depth"])
    frame.save("chair.png")

docs/python.md is the manual, and docs/scene-reference.md lists every type and parameter.
"""

from ._context import Error, SceneWarning
from ._devices import devices
from ._frame import Frame
from ._library import ir as _ir
from ._objects import Triangles
from ._rays import Hits
from ._scene import Options, Scene
from ._snapshot import Snapshot

__all__ = [
    "Error",
    "Frame",
    "Hits",
    "Options",
    "Scene",
    "SceneWarning",
    "Snapshot",
    "Triangles",
    "devices",
]
__version__: str = _ir.ir_version().decode()

# Pickles and tracebacks then hold only names that will last.
for _public in (Error, Frame, Hits, Options, Scene, SceneWarning, Snapshot, Triangles, devices):
    _public.__module__ = __name__
