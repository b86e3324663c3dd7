"""The scenes of the race."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from peers import generated, hard
from peers.hall import hall
from peers.portable import Mesh

ROOT = Path(__file__).resolve().parents[2]
ASSETS = Path(os.environ.get("IRRADIA_TEST_DATA", ROOT.parent / "shared")).resolve() / "assets"
EIGHT_BOUNCES: dict[str, object] = {"render.bounces": 8}
SIXTEEN_BOUNCES: dict[str, object] = {"render.bounces": 16}


@dataclass(frozen=True)
class Case:
    name: str
    source: str | Callable[[Path], generated.Node]  # A file among the assets, or its maker.
    size: tuple[int, int]  # In the quick mode. Five times each side gives 921,600 pixels or more.
    settings: dict[str, object] = field(default_factory=dict)  # As for --set.
    tile_step: int = 27  # About one tile in so many is judged; more where error lies in patches.
    is_hard: bool = False  # Its light is hard to find, so Cycles always gets to try guiding.
    portal: Mesh | None = None  # A hint that only Cycles takes.

    def file(self, folder: Path) -> Path:
        if isinstance(self.source, str):
            return ASSETS / self.source
        path = folder / "scene.yaml"
        if not path.exists():
            path.write_text(json.dumps(self.source(folder)))
        return path


SPONZA = EIGHT_BOUNCES | {
    "camera": {"from": [-12, 1.8, 0.8], "at": [0, 4, -0.5], "fov": 55},
    "environment": {"type": "sky", "sun_elevation": 68, "sun_azimuth": 50, "strength": 4},
    "stage.ground": "none",
    "image.background": "env",
}
BOTTLE = EIGHT_BOUNCES | {
    "camera": {"from": [0.25, 0.16, 0.4], "at": [0, 0, 0], "fov": 34},
    "environment": {"type": "image", "path": str(ASSETS / "env/lebombo/lebombo_1k.hdr")},
    "materials.0.emission": 0,  # Mitsuba would pay dearly for its tiny, textured display.
    "stage.ground": "plane",
    "image.background": "env",
}

WIDE = (256, 144)

CASES = [
    Case("cornell-box", "pbrt/cornell-box/scene-v4.pbrt", (192, 192)),
    Case("veach-mis", "pbrt/veach-mis/scene-v4.pbrt", WIDE, tile_step=11),
    Case("coffee", "pbrt/coffee/scene-v4.pbrt", (172, 215), tile_step=11),
    Case("dining-room", "pbrt/dining-room/scene-v4.pbrt", WIDE),
    Case("sponza", "mesh/sponza-dabrovic/sponza.obj", WIDE, SPONZA),
    Case(
        "water-bottle", "gltf/WaterBottle/glTF/WaterBottle.gltf", (153, 241), BOTTLE, tile_step=11
    ),
    Case("spheres", generated.sphere_field, WIDE, EIGHT_BOUNCES),
    Case("lamps", lambda _: hall(), WIDE, EIGHT_BOUNCES),
    Case("triangles", generated.dense_mesh, WIDE, EIGHT_BOUNCES),
    Case("instances", generated.instances, WIDE, EIGHT_BOUNCES),
    Case("veach-ajar", "pbrt/veach-ajar/scene-v4.pbrt", WIDE, is_hard=True),
    Case("window", hard.window, WIDE, EIGHT_BOUNCES, is_hard=True, portal=hard.WINDOW_PORTAL),
    Case("door-gap", hard.door_gap, WIDE, EIGHT_BOUNCES, is_hard=True),
    Case("caustic", hard.caustic, WIDE, EIGHT_BOUNCES, tile_step=5, is_hard=True),
    Case("glass-teapot", lambda _: hard.glass_teapot(ASSETS), WIDE, SIXTEEN_BOUNCES, tile_step=11),
]
