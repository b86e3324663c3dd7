"""--set, where several members of a scene have one name."""

import numpy as np
import pytest

SCENE = """
camera: {type: orthographic, from: [0, 0, 5], at: [0, 0, 0], size: [4, 2]}
image: {size: [8, 4], filter: box}
render: {spp: 1}
objects:
  - {type: file, path: a.yaml, transform: {translate: [-1, 0, 0]}}
  - {type: file, path: b.yaml, transform: {translate: [1, 0, 0]}@}
"""
LAMP = """
materials: {paint: {type: TYPE, color: 0, emission: {type: checker, a: 1, b: 1}}}
objects: [{type: box, size: 1.9, material: paint}]
"""


def halves(irradia, setting, replacement=""):
    irradia.write("a.yaml", LAMP.replace("TYPE", "diffuse"))
    irradia.write("b.yaml", LAMP.replace("TYPE", "diffuse"))
    picture = irradia.render(SCENE.replace("@", replacement), *(f"--set={s}" for s in setting))
    return picture[2, [2, 5], 0]


@pytest.mark.parametrize(
    "replacement", ["", ", materials: {paint: {color: 0, emission: {type: checker, a: 1, b: 1}}}"]
)
@pytest.mark.parametrize(
    "setting",
    [
        ["materials.paint.emission=0.25"],
        ["materials.paint={type: diffuse, color: 0, emission: 0.25}"],
        ["materials.paint.emission.a=0.25", "materials.paint.emission.b=0.25"],
    ],
)
def test_a_name_stands_for_every_material_that_has_it(irradia, setting, replacement):
    assert np.allclose(halves(irradia, setting, replacement), 0.25, atol=0.01)


def test_a_position_stands_for_one(irradia):
    assert np.allclose(halves(irradia, ["materials.1.emission=0.25"]), [1, 0.25], atol=0.01)


def test_a_parameter_that_one_of_them_lacks_is_refused(irradia):
    irradia.write("a.yaml", LAMP.replace("TYPE", "principled"))
    irradia.write("b.yaml", LAMP.replace("TYPE", "diffuse"))
    scene = irradia.write("scene.yaml", SCENE.replace("@", ""))
    message = irradia.error(scene, "--set", "materials.paint.metallic=1", status=2)
    assert "stands for 2 objects" in message
    assert "diffuse has no parameter 'metallic'" in message


def test_the_same_goes_for_objects(irradia):
    text = 'WorldBegin ObjectBegin "ball" Shape "sphere" ObjectEnd Shape "disk" '
    scene = irradia.write("a.pbrt", text + 'ObjectInstance "ball" ' * 3)
    assert irradia.info(scene, "--set", "objects.ball=null")["objects"] == 1
