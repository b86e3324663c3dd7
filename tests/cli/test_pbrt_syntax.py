"""pbrt files as people save, split and mistype them."""

import gzip
import re

import numpy as np
import pytest
from pbrt_scenes import LAMP, SKY, ply, render, scene, square

V4 = """# A ball on a wall.
LookAt 1 0.5 -5  0 0 0  0 1 0
Camera "perspective" "float fov" [ 30.5 ]
Film "rgb" "integer xresolution" [ 12 ] "integer yresolution" [ 8 ] "string filename" "own.png"
PixelFilter "box"
Sampler "sobol" "integer pixelsamples" [ 2 ]
WorldBegin
LightSource "point" "point3 from" [ 2 2 -3 ] "rgb I" [ 20 15 10 ]
Texture "grid" "spectrum" "checkerboard" "float uscale" [ 4 ] "float vscale" [ 4 ]
AttributeBegin
  Material "diffuse" "rgb reflectance" [ 0.8 0.25 0.1 ]
  Translate 0.5 0 -0.5
  Shape "sphere" "float radius" [ 0.5 ]
AttributeEnd
Material "diffuse" "texture reflectance" [ "grid" ]
Shape "trianglemesh" "point3 P" [ -2 -2 0  2 -2 0  2 2 0 ] "point2 uv" [ 0 0  1 0  1 1 ]
"""


def as_v3(text):
    for new, old in [
        ('Film "rgb"', 'Film "image"'),
        ('PixelFilter "box"', ""),
        ('"diffuse"', '"matte"'),
        ("reflectance", "Kd"),
        ("rgb ", "color "),
        ('"spectrum"', '"color"'),
        ("point3", "point"),
        ("point2 uv", "float st"),
    ]:
        text = text.replace(new, old)
    return text + "WorldEnd\n"


def defined_last(text):
    texture = re.search("Texture .*\n", text)[0]
    wall = 'Material "diffuse" "texture reflectance" [ "grid" ]'
    named = 'MakeNamedMaterial "wall" "string type" "diffuse" "texture reflectance" "grid"\n'
    return text.replace(texture, "").replace(wall, 'NamedMaterial "wall"') + named + texture


TWINS = {
    "crlf.pbrt": V4.replace("\n", "\r\n"),
    "cr.pbrt": V4.replace("\n", "\r"),
    "tabs.pbrt": V4.replace(" ", "\t"),
    "mark.pbrt": "\ufeff" + V4,
    "UPPER.PBRT": V4,
    "my scène ❤/a b.pbrt": V4,
    "packed.pbrt.gz": gzip.compress(V4.encode()),
    "tight.pbrt": V4.replace(" [ ", "[").replace(" ]", "]").replace("\n", "#\n").rstrip("#\n"),
    "bare.pbrt": re.sub(r"\[ (\S+) \]", r"\1", V4),
    "numbers.pbrt": V4.replace(" 0.5", " +.5").replace("30.5", "305e-1"),
    "old.pbrt": as_v3(V4),
    "late.pbrt": defined_last(V4),
    "inherited.pbrt": V4.replace(' "float radius" [ 0.5 ]', "").replace(
        "  Translate", '  Attribute "shape" "float radius" 0.5 "float height" 2 Translate'
    ),
}


@pytest.fixture
def clean(irradia):
    picture = irradia.render_file(irradia.write("clean.pbrt", V4), "--strict")
    assert picture.shape == (8, 12, 3)
    assert picture.std() > 0.05
    return picture


@pytest.mark.parametrize("name", TWINS)
def test_a_twin_gives_the_clean_files_picture(irradia, clean, name):
    picture = irradia.render_file(irradia.write(name, TWINS[name]), "--strict")
    np.testing.assert_array_equal(picture, clean)


def test_includes_are_found_from_the_main_file_and_may_be_packed(irradia, clean):
    head, rest = V4.split("AttributeBegin")
    ball, wall = rest.split("AttributeEnd")
    irradia.write("a/parts/ball.pbrt.gz", gzip.compress(("\ufeff" + ball).encode()))
    irradia.write("a/parts/all.pbrt", 'Import "parts\\ball.pbrt.gz"' + wall)
    main = irradia.write("a/main.pbrt", head + 'Include "parts/all.pbrt"')
    np.testing.assert_array_equal(irradia.render_file(main, "--strict"), clean)


def test_the_file_does_not_choose_where_its_picture_goes(irradia):
    irradia.run(irradia.write("ball.pbrt", V4))
    assert {path.name for path in irradia.folder.iterdir()} == {"ball.pbrt", "ball-render.png"}


def test_a_placed_file_brings_shapes_and_lamps_but_no_camera(irradia, clean):
    irradia.write("part.pbrt", V4.replace("30.5", "90"))
    picture = irradia.render("""
camera: {from: [1, 0.5, -5], at: [0, 0, 0], fov: 30.5, mirror: true}
image: {size: [12, 8], filter: box}
render: {spp: 2, bounces: 5}
objects: [{type: file, path: part.pbrt}]
""")
    np.testing.assert_allclose(picture, clean, atol=1e-3)


def test_in_v3_a_name_that_is_defined_again_lasts_for_its_block(irradia):
    world = f"""{SKY}
MakeNamedMaterial "m" "string type" "mirror" "color Kr" [1 0 0]
AttributeBegin
  MakeNamedMaterial "m" "string type" "mirror" "color Kr" [0 1 0]
  NamedMaterial "m"  Translate -1 0 0  {square()}
AttributeEnd
TransformBegin  NamedMaterial "m"  Translate 0 9 0  TransformEnd
Translate 1 0 0  {square()}"""
    picture = render(irradia, world, film='"image"')
    np.testing.assert_allclose(picture[4, [1, 6]], [[0, 1, 0], [1, 0, 0]], atol=1e-3)


TRIANGLE = '"point3 P" [0 0 0  1 0 0  0 1 0]'
BALL = 'Shape "sphere"'
MISTAKES = [
    ('Shap "sphere"', "did you mean 'Shape'"),
    ('Shape "spere"', "did you mean 'sphere'"),
    ("Shape sphere", "in double quotes"),
    ('Shape "sphere\n', "not closed"),
    (f'{BALL} "radius" 1', "type and name"),
    (f'{BALL} "flaot radius" 1', "did you mean 'float'"),
    (f'{BALL} "float radius" [1', "cut short"),
    (f'{BALL} "float radius" [1 2]', "one float"),
    (f'{BALL} "string radius" "1"', "one float"),
    (f'{BALL} "float radius" 1,5', "decimals with a point"),
    (f'{BALL} "float radius" 1e99', "too large"),
    (f'{BALL} "float radius" nan', "expected a number"),
    (f'{BALL} "float radius" -1', "negative"),
    (f"{BALL}\0{BALL}", "NUL"),
    (f'Shape "trianglemesh" {TRIANGLE} "integer indices" [0 1 3]', "points are 0 to 2"),
    (f'Shape "trianglemesh" {TRIANGLE} "integer indices" [0 1]', "groups of 3"),
    (f'Shape "loopsubdiv" {TRIANGLE} "integer levels" 20', 'lower "levels"'),
    ('Shape "plymesh" "string filename" "gone.ply"', "gone.ply"),
    ('Shape "plymesh" "string filename" "cloud.ply"', "no faces"),
    (f'Material "conductor" "spectrum k" "gold" {BALL}', "named spectrum"),
    ('Shape "curve" "point3 P" [0 0 0  1 1 1]', "whole segments"),
    ('Shape "heightfield" "integer nu" 9999 "integer nv" 9999 "float Pz" 1', '"nu" times "nv"'),
    ("Translate 1 2", "number 3 of 3"),
    ("Transform [1 0 0 5  0 1 0 0  0 0 1 0  0 0 0 1]", "column by column"),
    ("LookAt 0 0 0  0 1 0  0 1 0", "an up"),
    ('Camera "perspective"', "before WorldBegin"),
    ("AttributeBegin", "no AttributeEnd"),
    ('ObjectBegin "a" AttributeEnd', "meets the ObjectBegin"),
    ('ObjectInstance "tree"', 'no object named "tree"'),
    (f'NamedMaterial "oak" {BALL}', 'no material named "oak"'),
    (f'Material "difuse" {BALL}', "did you mean 'diffuse'"),
    (f'Material "diffuse" "rgb reflectance" [1 1] {BALL}', "three rgb values"),
    (f'Material "diffuse" "spectrum reflectance" [500 1 400 1] {BALL}', "rising wavelength"),
    (f'Material "diffuse" "texture reflectance" "t" {BALL}', 'no texture named "t"'),
    (
        f'Texture "t" "float" "scale" "texture tex" "t" {BALL} "texture alpha" "t"',
        "refers to itself",
    ),
    (
        f'MakeNamedMaterial "m" "string type" "mix" "string materials" ["m" "m"] '
        f'NamedMaterial "m" {BALL}',
        "refers to itself",
    ),
    ('LightSource "spot" "point3 to" [0 0 0]', "no direction"),
    ('Include "gone.pbrt"', "gone.pbrt"),
    ('Include "part.pbrt"', "circle"),
]


@pytest.mark.parametrize(("mistake", "words"), MISTAKES)
def test_a_mistake_is_reported_at_its_line_in_the_included_file(irradia, mistake, words):
    irradia.write("part.pbrt", f"# Sound so far.\r\nIdentity\n{mistake}")
    irradia.write("cloud.ply", ply(["0 0 0", "1 0 0", "1 1 0"], []))
    irradia.write("main.pbrt", scene('Include "part.pbrt"\n'))
    message = irradia.error("main.pbrt")
    assert "part.pbrt:3: " in message
    assert words in message


def test_a_circle_of_includes_is_refused_however_it_is_spelt(irradia):
    irradia.write("a.pbrt", 'Include "./b.pbrt"')
    irradia.write("b.pbrt", 'Include "parts/../a.pbrt"')
    irradia.write("parts/unused", "")
    assert "circle" in irradia.error("a.pbrt")


@pytest.mark.slow
def test_includes_that_double_at_each_level_are_refused(irradia):
    for level in range(40):
        irradia.write(f"{level}.pbrt", f'Include "{level + 1}.pbrt"\n' * 2)
    irradia.write("40.pbrt", "Identity")
    assert "included more than" in irradia.error(irradia.write("a.pbrt", scene('Include "0.pbrt"')))


def test_a_long_chain_of_textures_is_refused(irradia):
    chain = "".join(f'Texture "{i}" "float" "scale" "texture tex" "{i + 1}"\n' for i in range(9999))
    path = irradia.write("a.pbrt", scene(f'{chain}{BALL} "texture alpha" "0"'))
    assert "nested more than" in irradia.error(path)


APPROXIMATIONS = [
    (f'{BALL} "float raduis" 2', '"raduis"'),
    *[
        (f'MakeNamedMedium "m" "string type" {rest} MediumInterface "m" "" {BALL}', words)
        for rest, words in [
            ('"cloud"', "cloud"),
            ('"rgbgrid" "rgb sigma_s" [1 2 3]', "one colour"),
        ]
    ],
    (f'Material "measured" "string filename" "a.bsdf" {BALL}', "measured"),
    (f'Material "dielectric" "spectrum eta" "glass-BK7" {BALL}', "dispersion"),
    *[
        (f'Material "{name}" {BALL}', name)
        for name in ["plastic", "uber", "substrate", "translucent", "disney"]
    ],
    *[
        (f'Texture "t" "float" "{name}" {BALL} "texture alpha" "t"', name)
        for name in ["fbm", "wrinkled", "windy", "marble", "dots", "directionmix", "ptex"]
    ],
    (
        f'Texture "t" "float" "imagemap" "string filename" "x.png" {BALL} "texture alpha" "t"',
        "x.png",
    ),
    (f'Material "diffuse" "rgb reflectance" [255 0 0] {BALL}', "0 to 1"),
    ('Shape "nurbs"', "left out"),
    ('LightSource "projection"', "projection"),
    ('CoordSysTransform "nowhere"', "nowhere"),
]


@pytest.mark.parametrize(("line", "words"), APPROXIMATIONS)
def test_an_approximation_gets_one_warning_with_its_first_line(irradia, line, words):
    irradia.write("a.pbrt", scene(f"{line}\n{line}\n{LAMP}{square()}"))
    (warning,) = irradia.run("a.pbrt", "--spp", 1).stderr.splitlines()
    assert "a.pbrt:5: " in warning
    assert words in warning
    assert words in irradia.error("a.pbrt", "--strict")
