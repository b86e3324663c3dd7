"""`hide`: the camera sees through a surface, and all other rays meet it."""

import pytest

SCENE = """
camera: {type: orthographic, from: [0, 9, 0], at: [0, 0, 0], up: [0, 0, -1], size: 0.01}
materials:
  lamp: {type: emissive, color: 8, hide: true}
  dark: {type: diffuse, color: 0, hide: true}
objects:
  - {type: plane, material: {type: diffuse, color: 0.5}}
  - {type: sphere, center: [0, 2, 0], material: %s}
"""


@pytest.mark.parametrize("integrator", ["path", "reference"])
@pytest.mark.parametrize(
    ("material", "sky", "expected"),
    [("lamp", 0, 1), ("dark", 1, 0.375), ("{type: mix, a: lamp, b: dark}", 0, 0.5)],
)
def test_a_hidden_ball_lights_and_shades_the_floor(irradia, integrator, material, sky, expected):
    """It is a quarter of what the floor sees, by the cosine."""
    scene = SCENE % material + f"environment: {{type: constant, color: {sky}}}"
    picture = irradia.render(scene, "--size", 8, "--spp", 64, "--integrator", integrator)
    assert picture.mean() == pytest.approx(expected, rel=0.02)
