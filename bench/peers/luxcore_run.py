"""The process that renders with LuxCore. It is stopped by the clock, so it makes only the timed
picture. A job's choices are LuxCore's own properties."""

import pickle
import sys
import time
from pathlib import Path

import numpy as np
import pyluxcore  # type: ignore[import-not-found]

from peers.job import Frame, Job, Run, peak_bytes
from peers.luxcore_scene import Node, build, properties, under
from peers.portable import Scene

POLL_SECONDS = 0.1


def configuration(scene: Scene, job: Job) -> Node:
    depth = scene.bounces + 1
    return {
        "film.width": job.size[0],
        "film.height": job.size[1],
        "film.filter.type": "NONE",
        "film.hw.enable": False,
        "film.imagepipelines.0.0.type": "NOP",
        "native.threads.count": job.threads,
        "renderengine.seed": 1,
        "sampler.sobol.adaptive.strength": 0,
        "sampler.random.adaptive.strength": 0,
        "path.maxdepth": depth,
        "light.maxdepth": depth,
        **under("path.pathdepth", dict.fromkeys(["total", "diffuse", "glossy", "specular"], depth)),
        **job.choices,
    }


def render(job: Job) -> Frame:
    """Timed from the session's start, which traces the first photons."""
    scene = Scene.load(job.folder)
    world = build(scene, job)
    config = pyluxcore.RenderConfig(properties(configuration(scene, job)), world)
    session = pyluxcore.RenderSession(config)
    start = job.clock()
    session.Start()
    while job.clock() - start < job.picture_seconds:
        time.sleep(POLL_SECONDS)
    session.Stop()
    seconds, film = job.clock() - start, session.GetFilm()
    pixels = np.empty((job.size[1], job.size[0], 3), np.float32)
    film.GetOutputFloat(pyluxcore.FilmOutputType.RGB, pixels)
    spp = round(film.GetStats().Get("stats.film.spp").GetFloat())
    return Frame(pixels[::-1, :: -1 if scene.camera.is_mirrored else 1], spp, seconds, 0)


def main() -> None:
    path = Path(sys.argv[1])
    job: Job = pickle.loads(path.read_bytes())
    pyluxcore.Init()
    frame = render(job)
    run = Run(f"LuxCore {pyluxcore.Version()}", job.choices, [], frame, 0, peak_bytes())
    path.write_bytes(pickle.dumps(run))


if __name__ == "__main__":
    main()
