"""The process that renders with Cycles."""

import re
import tempfile
from pathlib import Path

import bpy
import numpy as np

from peers.cycles_scene import SCENE_CHOICES, build
from peers.job import Frame, Job, Render, serve
from peers.portable import Floats, Scene


def configure(bounces: int, job: Job) -> None:
    render, cycles = bpy.context.scene.render, bpy.context.scene.cycles
    render.engine = "CYCLES"
    render.resolution_x, render.resolution_y = job.size
    render.threads_mode, render.threads = "FIXED", job.threads
    render.use_persistent_data = True
    render.use_texture_cache = False  # It would filter textures, which the others do not.
    render.image_settings.file_format = "OPEN_EXR"
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    cycles.pixel_filter_type = "BOX"
    for kind in ("max", "diffuse", "glossy", "transmission"):
        setattr(cycles, f"{kind}_bounces", bounces - 1)  # Its 0 is direct light.
    for name in job.choices.keys() - SCENE_CHOICES:
        setattr(cycles, name, job.choices[name])


def read_picture() -> Floats:
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "picture.exr")
        bpy.data.images["Render Result"].save_render(path)
        image = bpy.data.images.load(path)
        return np.array(image.pixels[:], np.float32).reshape(*image.size[:][::-1], 4)[::-1, :, :3]


def timed_renderer(job: Job, is_mirrored: bool = False) -> Render:
    """Of the scene that Blender holds."""
    messages: list[tuple[float, str]] = []
    bpy.app.handlers.render_stats.append(lambda text, *_: messages.append((job.clock(), text)))

    def render(spp: int, seed: int) -> Frame:
        """Timed from Cycles' own report of its first sample to that of its last."""
        bpy.context.scene.cycles.samples, bpy.context.scene.cycles.seed = spp, seed
        bpy.context.scene.update_tag()
        messages.clear()
        start = job.clock()
        bpy.ops.render.render()
        first, last = (
            next(time for time, text in messages if re.search(rf"Sample {count}/{spp}\b", text))
            for count in (0, spp)
        )
        pixels = read_picture()
        return Frame(pixels[:, ::-1] if is_mirrored else pixels, spp, last - first, first - start)

    return render


def load(job: Job) -> Render:
    scene = Scene.load(job.folder)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    build(scene, job)
    configure(scene.bounces, job)
    return timed_renderer(job, scene.camera.is_mirrored)


if __name__ == "__main__":
    serve(f"Cycles (Blender {bpy.app.version_string})", load)
