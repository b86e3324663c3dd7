"""The process that renders with Mitsuba 3."""

import time

import drjit as dr  # type: ignore[import-not-found]
import mitsuba as mi  # type: ignore[import-not-found]
import numpy as np

from peers.job import Frame, Job, Render, serve
from peers.mitsuba_scene import Builder
from peers.portable import Scene


def load(job: Job) -> Render:
    mi.set_variant(job.choices["variant"])
    dr.set_thread_count(job.threads)
    dr.set_flag(dr.JitFlag.KernelHistory, True)
    builder = Builder(Scene.load(job.folder), job)
    scene, view = mi.load_dict(builder.whole()), builder.sensor()
    is_mirrored = builder.scene.camera.is_mirrored

    def render(spp: int, seed: int) -> Frame:
        """With LLVM, only the time in which kernels run counts, and not tracing or compiling."""
        # Its other samplers would round the count of a timed picture far up.
        kind = job.choices["sampler"] if spp == job.spp else "multijitter"
        sensor = mi.load_dict(view | {"sampler": {"type": kind, "sample_count": spp}})
        dr.kernel_history()
        start = job.clock()
        scene.integrator().render(scene, sensor, seed, develop=False, evaluate=False)
        traced = job.clock()
        before = time.thread_time()
        dr.eval()  # Compiles on this thread, and starts the kernel on the others.
        compiling_share = (time.thread_time() - before) / job.threads
        dr.sync_thread()
        end, kernels = job.clock(), dr.kernel_history()
        if not kernels:
            seconds = end - start
        elif job.uses_cpu_time:
            seconds = end - traced - compiling_share
        else:
            seconds = sum(kernel["execution_time"] for kernel in kernels) / 1000
        compiling = sum(kernel.get("backend_time", 0) for kernel in kernels) / 1000
        setup_seconds = traced - start + compiling if kernels else 0
        pixels = np.array(sensor.film().develop())
        taken = sensor.sampler().sample_count()
        return Frame(pixels[:, ::-1] if is_mirrored else pixels, taken, seconds, setup_seconds)

    return render


if __name__ == "__main__":
    serve(f"Mitsuba {mi.__version__}", load)
