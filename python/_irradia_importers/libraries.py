"""Which importer reads each format, and what it needs. Any Python 3 must be able to read this."""

from typing import NamedTuple


class Library(NamedTuple):
    extensions: str
    title: str
    importer: str  # A module of this package.
    modules: str  # That must be there, besides NumPy.
    extra: str  # In pyproject.toml,
    packages: str  # where it stands for these.


LIBRARIES = [
    Library("usd usda usdc usdz", "USD", "usd", "pxr", "usd", "usd-core materialx"),
    Library("mtlx", "MaterialX", "materialx", "MaterialX", "materialx", "materialx"),
    Library("step stp", "STEP", "step", "cascadio", "step", "cascadio"),
    Library("blend", ".blend", "blend", "bpy", "blender", "bpy"),
]
