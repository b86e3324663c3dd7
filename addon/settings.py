"""What a .blend file stores of Irradia's, as `scene.irradia`."""

from typing import Any

import bpy
from bpy import props

import irradia

DEVICES = [
    ("auto", "Automatic", "An NVIDIA GPU where that is quicker, and otherwise the CPU"),
    ("cpu", "CPU", ""),
    ("cuda", "GPU", "An NVIDIA GPU"),
]


class Settings(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = {
        "device": props.EnumProperty(name="Device", items=DEVICES),
        "samples": props.IntProperty(
            name="Samples",
            description="The most for each pixel. At 0, a render goes on until its noise is low",
            min=0,
            max=2**24,
        ),
        "noise": props.FloatProperty(
            name="Noise Threshold",
            description="Pixels stop once their noise is this share of white. 0 sets no target",
            min=0,
            max=1,
            precision=3,
        ),
        "time": props.FloatProperty(
            name="Time Limit", description="0 sets no limit", min=0, subtype="TIME_ABSOLUTE"
        ),
        "viewport_samples": props.IntProperty(name="Viewport", default=64, min=1, max=2**24),
        "denoise": props.BoolProperty(name="Denoise", default=True),
        "spectral": props.BoolProperty(
            name="Spectral", description="Trace wavelengths, so that glass can disperse light"
        ),
        "photons": props.BoolProperty(
            name="Caustics", description="Find those of small lights with photons", default=True
        ),
        "seed": props.IntProperty(name="Seed", min=0),
    }


def options(scene: Any) -> irradia.Options:
    is_fixed = scene.render.threads_mode == "FIXED"
    return {"device": scene.irradia.device, "threads": scene.render.threads if is_fixed else None}


def render_settings(scene: Any) -> dict[str, Any]:
    own = scene.irradia
    return {
        "spp": own.samples or None,
        "noise": own.noise or None,
        "time": own.time or None,
        "denoise": None if own.denoise else False,
        "spectral": own.spectral,
        "photons": own.photons,
        "seed": own.seed,
    }
