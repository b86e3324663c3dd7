"""Which renders a checkpoint serves, and who may write it."""

import numpy as np
import pytest

import irradia

CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.float32)


def triangle(corners=CORNERS, texel=0.5, **more):
    scene = irradia.Scene(threads=1)
    scene["environment"] = {"type": "constant"}
    paint = {"type": "image", "pixels": np.full((2, 2, 3), texel, np.float32)}
    scene.add("objects", type="mesh", positions=corners, material={"color": paint}, **more)
    return scene


def samples(scene, spp):
    frame = scene.render(size=8, spp=spp, denoise=False, passes=["samples"], checkpoint="a.state")
    return frame.samples.max()


def test_objects_count_by_their_values_and_not_by_how_they_came_to_them():
    samples(triangle(), 3)
    scene = triangle(2 * CORNERS)
    scene.render(size=4, spp=1, seed=5, denoise=False)
    scene["objects.0.colors"] = CORNERS
    del scene["objects.0.colors"]
    scene["objects.0.positions"] = CORNERS
    assert samples(scene, 1) == 3


def test_other_arrays_are_another_render():
    samples(triangle(), 1)
    with pytest.raises(irradia.Error, match="differs in the geometry;"):
        samples(triangle(CORNERS + np.float32(1e-6)), 1)
    with pytest.raises(irradia.Error, match="differs in the textures;"):
        samples(triangle(texel=0.51), 1)


def test_a_checkpoint_is_locked_only_while_it_is_rendered(ball, command):
    command.write("a.yaml", "objects: [{type: sphere}]")
    said = []

    def intrude(fraction):
        if fraction > 0:
            said.append(command.error("a.yaml", "--size", 8, "--checkpoint", "a.state"))
            raise InterruptedError

    with pytest.raises(InterruptedError):
        ball.render(spp=1 << 24, checkpoint="a.state", progress=intrude)
    assert "another render is writing this checkpoint" in said[0]
    assert "is of another render" in command.error("a.yaml", "--checkpoint", "a.state")
