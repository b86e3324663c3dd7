"""pbrt's cameras, transforms and shapes, against where its definitions put them."""

import numpy as np
import pytest
from harness import write_pfm
from numpy.testing import assert_allclose
from pbrt_scenes import BLACK, HEADLIGHT, LAMP, SKY, VIEW, ply, render, square

GLOW = BLACK + 'AreaLightSource "diffuse" "bool twosided" true\n'
DOT = GLOW + 'Translate 0.5 0.25 0 Shape "sphere" "float radius" 0.1\n'


def centroid(picture):
    """Of the light, in shares of the width and height from the top left."""
    light = picture.sum(axis=2)
    y, x = (np.indices(light.shape) + 0.5) / np.reshape(light.shape, (2, 1, 1))
    return np.array([(x * light).sum(), (y * light).sum()]) / light.sum()


FOV = f'"float fov" {2 * np.degrees(np.arctan(1 / 5))}'  # It spans -1 to 1 at the origin.
PERSPECTIVE = f'{VIEW} Camera "perspective" {FOV}'


@pytest.mark.parametrize(
    ("camera", "size", "expected"),
    [
        (PERSPECTIVE, (40, 40), (0.75, 0.375)),
        (PERSPECTIVE, (80, 40), (0.625, 0.375)),
        (PERSPECTIVE, (40, 80), (0.75, 0.4375)),
        (f"Scale -1 1 1 {PERSPECTIVE}", (40, 40), (0.25, 0.375)),
        (f"Scale 0.5 1 1 {PERSPECTIVE}", (40, 40), (0.625, 0.375)),
        (f"Rotate 90 0 0 1 {PERSPECTIVE}", (40, 40), (0.375, 0.25)),
        (f'{PERSPECTIVE} "float screenwindow" [0 2 -0.5 0.5]', (40, 40), (0.25, 0.25)),
        (f'{PERSPECTIVE} "float screenwindow" [2 0 1 -1]', (40, 40), (0.75, 0.625)),
        (f'{PERSPECTIVE} "float frameaspectratio" 2', (40, 40), (0.625, 0.375)),
        (
            f'{VIEW} Camera "orthographic" "float screenwindow" [-1 3 -1 1]',
            (80, 40),
            (0.375, 0.375),
        ),
        (
            f"ActiveTransform EndTime Translate -1 0 0 ActiveTransform All {PERSPECTIVE}",
            (40, 40),
            (0.5, 0.375),
        ),
        ('Translate -0.5 -0.25 0.4 Camera "environment"', (80, 40), (0.25, 0.5)),
    ],
)
def test_the_camera_shows_a_point_where_pbrts_does(irradia, camera, size, expected):
    picture = render(irradia, DOT, "--strict", camera=camera, size=size, spp=128)
    assert_allclose(centroid(picture), expected, atol=0.006)


@pytest.mark.parametrize("up", ["0 1 0", "0 0 1"])
def test_a_moved_camera_stays_level_and_keeps_its_target(irradia, up):
    def picture(eye, *options):
        camera = f'LookAt {eye}  0 0 0  {up} Camera "perspective" {FOV}'
        return render(irradia, DOT, *options, camera=camera, size=(40, 40), spp=16)

    moved = picture("4 2 2.5", "--look-from", "-3,3,4")
    assert_allclose(centroid(moved), centroid(picture("-3 3 4")), atol=0.002)


def test_a_crop_window_keeps_its_part_of_the_picture(irradia):
    world, view = DOT + "Scale 3 3 3 " + DOT, {"camera": PERSPECTIVE, "size": (60, 40)}
    whole = render(irradia, world, **view)
    part = render(irradia, world, film='"rgb" "float cropwindow" [0.5 0.95 0.1 0.5]', **view)
    assert part.sum() > 0
    assert_allclose(part, whole[4:20, 30:57])


@pytest.mark.parametrize(
    "placing",
    [
        "Translate 0.5 0.25 0 {}",
        "Rotate 90 0 0 1 Scale 0.5 0.5 0.5 Translate 0.5 -1 0 Scale 2 2 2 {}",
        "Scale 9 9 9 Transform [0 1 0 0  -1 0 0 0  0 0 1 0  0.5 0.25 0 1] {}",
        "Translate 0.5 0 0 ConcatTransform [1 0 0 0  0 1 0 0  0 0 1 0  0 0.25 0 1] {}",
        'Translate 0.5 0.25 0 CoordinateSystem "a" Identity CoordSysTransform "a" {}',
        'CoordSysTransform "camera" Translate 0.5 0.25 5 {}',
        'Scale 9 9 9 CoordSysTransform "world" Translate 0.5 0.25 0 {}',
        'ObjectBegin "o" Translate 0.25 0 0 {} ObjectEnd Translate 0.25 0.25 0 ObjectInstance "o"',
        'Translate 0.25 0.125 0 ObjectInstance "o" ObjectBegin "o" {} ObjectEnd',
        "Translate 0.25 0.25 0 ActiveTransform EndTime Translate 0.5 0 0 {}",
    ],
)
def test_transforms_place_a_shape(irradia, placing):
    world = SKY + BLACK + placing.format('Shape "sphere" "float radius" 0.1')
    shadow = 1 - render(irradia, world, "--strict", size=(40, 40), spp=32)
    assert_allclose(centroid(shadow), (0.75, 0.375), atol=0.004)
    assert_allclose(shadow.mean(), np.pi * 0.1**2 / 4, rtol=0.05)


def test_the_shutter_sees_its_part_of_a_motion(irradia):
    camera = f'TransformTimes 1 5 {PERSPECTIVE} "float shutteropen" 4 "float shutterclose" 5'
    world = "ActiveTransform StartTime Translate -2 0 0 ActiveTransform All " + DOT
    picture = render(irradia, world, "--strict", camera=camera, size=(40, 40), spp=32)
    assert_allclose(centroid(picture), (0.625, 0.375), atol=0.004)


SIDEWAYS = "Rotate 90 1 0 0 Shape"
LINE = '"point3 P" [-1 0 0  -0.5 0 0  0.5 0 0  1 0 0] "float width" 0.5'


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        ('Shape "sphere"', np.pi),
        ('Shape "sphere" "float zmin" 0.6 "float phimax" 90', np.pi * 0.8**2 / 4),
        (f'{SIDEWAYS} "sphere" "float zmax" 0', np.pi / 2),
        ('Shape "disk" "float innerradius" 0.5 "float phimax" 270', np.pi * 0.75 * 0.75),
        (f'{SIDEWAYS} "cylinder" "float radius" 0.5 "float zmin" -0.25', 1.25),
        (f'{SIDEWAYS} "cone"', 1),
        (f'{SIDEWAYS} "paraboloid"', 4 / 3),
        ('Shape "hyperboloid" "point p1" [1 0 0] "point p2" [0 1 1]', np.pi / 2),
        ('Shape "bilinearmesh" "point3 P" [-1 0 0  1 0 0  0 1 0  1 1 3]', 1.5),
        ('Shape "heightfield" "integer nu" 3 "integer nv" 2 "float Pz" [0 1 0 2 1 2]', 1),
        (f'Shape "curve" {LINE} "string type" "ribbon" "normal N" [0 0 1  0 0 1]', 1),
        (f'Shape "curve" {LINE} "string basis" "bspline"', 5 / 12),
        (f'Shape "curve" {LINE} "string type" "cylinder"', 1),
        ('Shape "plymesh" "string filename" "quad.ply"', 1),
        (square('"float alpha" 0.25'), 1),
        ('Material "interface" Shape "sphere" ' + BLACK + square(half=0.5), 1),
    ],
)
def test_a_shape_hides_its_area_of_the_sky(irradia, shape, area):
    irradia.write("quad.ply", ply(["0 0 0", "1 0 0", "1 1 0", "0 1 0"], ["4 0 1 2 3"]))
    picture = render(irradia, SKY + BLACK + shape, size=(32, 32), spp=64)
    assert_allclose(4 * (1 - picture.mean()), area, rtol=0.02)


def polar(x, y):
    return np.arctan2(y, x) / (2 * np.pi) % 1


def sphere_uv(x, y):
    return polar(x, y), np.arcsin(np.hypot(x, y)) / np.pi


@pytest.mark.parametrize(
    ("shape", "uv_at"),
    [
        ('Shape "sphere"', sphere_uv),
        ('Shape "sphere" "float zmax" 0', lambda x, y: np.multiply(sphere_uv(x, y), (1, 2))),
        ('Shape "disk"', lambda x, y: (polar(x, y), 1 - np.hypot(x, y))),
        (f'{SIDEWAYS} "cylinder"', lambda x, y: (polar(x, -np.sqrt(1 - x * x)), (1 - y) / 2)),
        (
            'Shape "bilinearmesh" "point3 P" [-1 -1 0  1 -1 0  -1 1 0  1 1 1]',
            lambda x, y: ((x + 1) / 2, (y + 1) / 2),
        ),
        (
            'Shape "trianglemesh" "point3 P" [-2 -1 0  2 -1 0  2 5 0]',
            lambda x, y: ((x + 2) / 4, (y + 1) / 6),
        ),
    ],
)
def test_a_shape_has_pbrts_uvs(irradia, shape, uv_at):
    ramp = (np.arange(64) + 0.5) / 64
    u, v = np.meshgrid(ramp, ramp[::-1])
    write_pfm(irradia.folder / "uv.pfm", np.dstack([u, v, np.ones_like(u)]))
    world = f"""{HEADLIGHT} Texture "uv" "spectrum" "imagemap" "string filename" "uv.pfm"
        Material "diffuse" "texture reflectance" "uv" {shape}"""
    picture = render(irradia, world, "--strict", "--bounces", 1)
    for row, column in [(2, 5), (2, 2), (5, 1), (6, 4)]:
        red, green, blue = picture[row, column]
        expected = uv_at((column + 0.5) / 4 - 1, 1 - (row + 0.5) / 4)
        assert_allclose([red / blue, green / blue], expected, atol=0.005)


TOWARD = '"normal N" [0 0 -1  0 0 -1  0 0 -1  0 0 -1]'
TETRAHEDRON = (
    '"point3 P" [4 4 4  4 -4 -4  -4 4 -4  -4 -4 4] "integer indices" [0 1 2  0 3 1  0 2 3  1 3 2]'
)
FRONTS = [
    (square(), False),
    ("Scale -1 1 1 " + square(), False),
    ("Scale 1 1 -1 " + square(), True),
    (square(TOWARD), True),
    ("Scale -1 1 1 " + square(TOWARD), True),
    ("Scale 1 1 -1 " + square(TOWARD), False),
    ('Shape "sphere"', True),
    ('Shape "sphere" "float zmax" 0', True),
    ('Shape "disk"', False),
    (f'{SIDEWAYS} "cylinder"', True),
    ('Shape "bilinearmesh" "point3 P" [-1 -1 0  1 -1 0  -1 1 0  1 1 0]', False),
    (f'Shape "loopsubdiv" {TETRAHEDRON}', False),  # pbrt has these face the clockwise side.
]


@pytest.mark.parametrize("reverse", ["", "ReverseOrientation "])
@pytest.mark.parametrize(("shape", "faces_camera"), FRONTS)
def test_a_lamp_shines_from_pbrts_front(irradia, shape, faces_camera, reverse):
    picture = render(irradia, LAMP + reverse + shape, "--strict")
    assert_allclose(picture[3, 4], float(faces_camera != bool(reverse)))


@pytest.mark.parametrize(
    ("shape", "is_entered"),
    [
        (square(TOWARD, half=9), True),
        (square(half=9), False),
        ('Translate 0 0 2 Shape "sphere" "float radius" 2', True),
        ('Translate 0 0 2 ReverseOrientation Shape "sphere" "float radius" 2', False),
    ],
)
def test_glass_is_denser_behind_pbrts_front(irradia, shape, is_entered):
    """Radiance from a lamp just behind the surface changes by the square of the index."""
    world = f"""AttributeBegin {GLOW} Translate 0 0 0.5 {square()} AttributeEnd
        Material "dielectric" "float eta" 1.5 {shape}"""
    picture = render(irradia, world, "--bounces", 1, spp=256)
    assert_allclose(picture[3:5, 3:5].mean(), 0.96 * 1.5 ** (-2 if is_entered else 2), rtol=0.02)
