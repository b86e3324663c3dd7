"""Settings that have no effect are still accepted, so that old scenes and commands work."""

import numpy as np
import pytest
from harness import ROOT

SCENE = """
camera: {from: [0, 3, 6], at: [0, 0.5, 0]}
image: {size: 8}
objects:
  - {type: plane}
  - {type: sphere, center: [0, 1, 0], material: {type: glass}}
  - {type: sphere, center: [2, 1, 0], material: {type: metal}}
lights: [{type: point, from: [1, 4, 0]}]
"""


@pytest.mark.parametrize(
    ("name", "value", "notices"),
    [
        ("roughen", "0.3", 1),
        ("roughen", "0", 0),
        ("light_through_glass", "true", 1),
        ("light_through_glass", "false", 0),
    ],
)
def test_a_retired_setting_changes_nothing_and_says_so_once(irradia, name, value, notices):
    usual = irradia.render(SCENE, "--spp", 4)
    irradia.write("old.yaml", f"{SCENE}render: {{{name}: {value}}}")
    assert np.array_equal(irradia.render_file("old.yaml", "--spp", 4, "--strict"), usual)
    for scene in ("old.yaml",), ("scene.yaml", "--set", f"render.{name}={value}"):
        series = ("--turntable", 2, "--spp", 1, "--strict", "-o", "##.pfm")
        lines = irradia.run(*scene, *series).stderr.splitlines()
        assert [f"render.{name} has no effect" in line for line in lines] == [True] * notices


def test_the_reference_leaves_them_out():
    assert "roughen" not in (ROOT / "docs/scene-reference.md").read_text()
