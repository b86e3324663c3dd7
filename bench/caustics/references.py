"""Converged pictures, and a check of Irradia's against another renderer's."""

import sys
from dataclasses import replace

import mitsuba as mi  # type: ignore[import-not-found]
import numpy as np
from peers.job import Job
from peers.portable import Floats
from peers.runners import Irradia
from peers.scenes import ASSETS, Case

from caustics.accuracy import Accuracy, accuracy_of, shrink
from caustics.scenes import WATER_CAUSTIC

ENLARGEMENT = 2  # Photons are gathered over a few pixels, so a larger picture is less blurred.
HALF_FLOAT_MAX = 65504  # Tungsten's picture has one glint that overflows.
TUNGSTEN_BOUNCES = 9


def reference(irradia: Irradia, case: Case, job: Job, spp: int) -> Floats:
    """A long render by Irradia, with a seed of its own. It is stored."""
    side = job.size[0]
    path = job.folder / f"reference-{side}-{spp}.npy"
    if not path.exists():
        print(f"{case.name}: the reference", file=sys.stderr)
        large = replace(job, size=(side * ENLARGEMENT, side * ENLARGEMENT))
        frame, _ = irradia.render(case, large, spp // ENLARGEMENT**2, seed=0)
        np.save(path, shrink(frame.pixels, side))
    return np.asarray(np.load(path))


def beside_tungsten(irradia: Irradia, job: Job, spp: int) -> Accuracy:
    """Irradia's water-caustic at the depth of the picture that comes with that scene."""
    bitmap = mi.Bitmap(str(ASSETS / "pbrt/water-caustic/TungstenRender.exr"))
    tungsten = shrink(np.array(bitmap)[..., :3].clip(max=HALF_FLOAT_MAX), job.size[0])
    case = replace(WATER_CAUSTIC, settings={"render.bounces": TUNGSTEN_BOUNCES})
    return accuracy_of(irradia.render(case, job, spp, seed=0)[0].pixels, tungsten)
