"""How large and how long a race is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mode:
    name: str
    scale: int  # Of each scene's width and height.
    spp: int  # A power of 4, which suits every sampler.
    reference_spp: int
    is_partial: bool  # The reference has only some of the tiles.


QUICK = Mode("quick", 1, 16, 128, is_partial=False)
DEFAULT = Mode("default", 5, 16, 1024, is_partial=True)
LONG = Mode("long", 5, 256, 16384, is_partial=True)
