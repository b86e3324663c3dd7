"""What a race is made of. A module of bench/features names its own `FEATURE`, or has several in
`FEATURES`."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from peers.job import Choices

LIGHT_TREE_OR_NOT: tuple[Choices, ...] = ({"use_light_tree": False}, {"use_light_tree": True})


@dataclass(frozen=True)
class Feature:
    """The picture's linear values should be near 1, since error is relative only above 0.1."""

    name: str
    # Writes into a folder all that either renderer reads, and returns Irradia's scene. Not timed.
    write: Callable[[Path], Path]
    # Builds the scene in Blender from that folder. It alone may import bpy, and stage.py. It runs
    # after the settings are made, so it may change them.
    build_in_blender: Callable[[Path], None]
    target: float = 1  # The least lead.
    most_megabytes: float | None = None  # For Irradia.
    most_mean_gap: float = 0.05
    size: tuple[int, int] = (256, 144)
    spp: int = 16  # Cycles'. Irradia must reach the error of that picture.
    reference_spp: int = 128
    bounces: int = 8
    ways: tuple[Choices, ...] = LIGHT_TREE_OR_NOT  # For `scene.cycles`. The best one counts.
    settings: dict[str, object] = field(default_factory=dict)  # For Irradia, as for --set.


def features_of(module: str) -> list[Feature]:
    names = vars(importlib.import_module(f"features.{module}"))
    return list(names["FEATURES"]) if "FEATURES" in names else [names["FEATURE"]]
