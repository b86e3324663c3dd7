"""A scene gives back the memory of what is replaced or removed, with no help from the user."""

import ctypes
import os

import numpy as np
import pytest

import irradia

POINTS = np.random.default_rng(1).random((30_000, 3))  # 360 kB as floats.
PIXELS = POINTS.reshape(100, 300, 3)

pytestmark = pytest.mark.skipif("LD_PRELOAD" in os.environ, reason="malloc has been replaced")


class MallocInfo(ctypes.Structure):
    _fields_ = (("counts", ctypes.c_size_t * 10),)


def allocated_bytes():
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = MallocInfo
    counts = mallinfo2().counts
    mapped, in_heaps = counts[4], counts[7]
    return mapped + in_heaps


def replace_the_environment(scene):
    scene["environment"] = {"type": "image", "pixels": PIXELS}


def replace_a_texture(scene):
    scene["materials.grey.color"] = {"pixels": PIXELS}


def add_measure_and_remove_a_mesh(scene):
    mesh = {"type": "mesh", "positions": POINTS, "indices": [[0, 1, 2]]}
    scene.add("objects", type="group", objects=[mesh])
    scene.rotate("objects.-1.objects.0", [0, 1, 0], 30)
    scene.transform("objects.-1")
    scene.array("objects.-1.objects.0.positions")
    scene.remove("objects.-1")


def be_refused(scene):
    with pytest.raises(irradia.Error):
        scene.add("objects", type="mesh", positions=POINTS, uvs=POINTS)
    scene.add("objects", type="mesh", positions=POINTS)
    with pytest.raises(irradia.Error):
        scene.translate(["objects.-1", "objects.missing"], [1, 0, 0])
    del scene["objects.-1"]


@pytest.mark.parametrize(
    "edit", [replace_the_environment, replace_a_texture, add_measure_and_remove_a_mesh, be_refused]
)
def test_edits_leave_no_arrays_behind(ball, edit):
    def use_after(count):
        for _ in range(count):
            edit(ball)
        ball.render(size=1, spp=1)
        return allocated_bytes()

    early = use_after(3)
    assert use_after(30) - early < 3 * POINTS.size * 4
