"""pbrt's media directives and subsurface materials."""

import numpy as np
import pytest
from pbrt_scenes import LAMP, ORTHOGRAPHIC, SKY, render, scene, square
from scenes import FRONT, pixel_centers

INTERFACE = 'Material "interface"\n'
BALL = 'Shape "sphere"\n'
# It sees the middle of the ball alone.
NARROW = f'{ORTHOGRAPHIC} "float screenwindow" [-0.001 0.001 -0.001 0.001]'


def ink(name, absorption, kind="homogeneous", more=""):
    return (
        f'MakeNamedMedium "{name}" "string type" "{kind}" "rgb sigma_s" [0 0 0]'
        f' "rgb sigma_a" [{absorption} {absorption} {absorption}] {more}\n'
    )


INK = ink("ink", 0.25, more='"float scale" 2')
FILLED = {
    "interface": (f'{INTERFACE} MediumInterface "ink" "" {BALL}', 1),
    "v3": (f'Material "" MediumInterface "ink" "" {BALL}', 1),
    "glass": (f'Material "dielectric" "float eta" 1 MediumInterface "ink" "" {BALL}', 1),
    "reversed": (f'{INTERFACE} ReverseOrientation MediumInterface "" "ink" {BALL}', 1),
    "mirrored": (f'{INTERFACE} Scale -1 1 1 MediumInterface "" "ink" {BALL}', 1),
    "no change": (f'{INTERFACE} MediumInterface "ink" {BALL}', 0),
    "out of scope": (f'{INTERFACE} AttributeBegin MediumInterface "ink" "" AttributeEnd {BALL}', 0),
    "instance": (
        f'ObjectBegin "o" {INTERFACE} MediumInterface "ink" "" {BALL} ObjectEnd'
        ' Scale 2 2 2 ObjectInstance "o"',
        2,
    ),
    "open": (
        f'{INTERFACE} MediumInterface "" "ink" {square()}'
        f' Translate 0 0 3 MediumInterface "ink" "" {square()}',
        1.5,
    ),
    "hollow": (
        f'{INTERFACE} MediumInterface "ink" "" {BALL}'
        ' MediumInterface "" "ink" Shape "sphere" "float radius" 0.25',
        0.75,
    ),
}


@pytest.mark.usefixtures("both_modes")
@pytest.mark.parametrize("name", FILLED)
def test_a_medium_lies_behind_its_interface(irradia, name):
    shapes, depth = FILLED[name]
    picture = render(irradia, f"{SKY}{shapes}\n{INK}", "--strict", camera=NARROW, spp=64)
    assert picture.mean() == pytest.approx(np.exp(-depth), rel=0.003)


def test_the_camera_is_in_the_outer_medium_of_its_directive(irradia):
    camera = f'{INK} MediumInterface "" "ink" {ORTHOGRAPHIC} MediumInterface "" ""'
    picture = render(irradia, f"{LAMP} ReverseOrientation {square()}", "--strict", camera=camera)
    assert picture == pytest.approx(np.exp(-2.5), rel=1e-3)


@pytest.mark.parametrize("kind", ["uniformgrid", "heterogeneous"])
def test_a_grid_is_placed_and_blended_as_in_pbrt(irradia, kind):
    box = '"integer nx" 2 "float density" [0 1] "point3 p0" [0 -1 0] "point3 p1" [1 1 1]'
    medium = f"AttributeBegin Translate -1 0 0 Scale 2 1 2 {ink('g', 1, kind, box)} AttributeEnd"
    world = f'{SKY}{medium} {INTERFACE} MediumInterface "g" "" Shape "sphere" "float radius" 4'
    x, y = pixel_centers(8)
    depth = np.interp(x, [-0.5, 0.5, 1], [0, 1, 0.5]) * (1 - abs(y) / 2) * 1.5
    picture = render(irradia, world, "--strict", "--filter", "none", spp=4096)
    assert picture[..., 0] == pytest.approx(np.exp(-depth), abs=0.02)


def test_a_grid_of_one_colour_is_the_same_as_an_rgbgrid(irradia):
    def picture(medium):
        named = f'MakeNamedMedium "m" "integer nx" 2 "string type" {medium}'
        return render(irradia, f'{SKY}{named} {INTERFACE} MediumInterface "m" "" {BALL}', spp=256)

    plain = picture(
        '"uniformgrid" "float density" [1 2] "rgb sigma_a" [1 2 4] "rgb sigma_s" [2 1 0]'
    )
    colored = picture('"rgbgrid" "rgb sigma_a" [1 2 4  2 4 8] "rgb sigma_s" [2 1 0  4 2 0]')
    assert plain.min() < 0.5
    assert colored == pytest.approx(plain, abs=0.01)


def test_a_preset_has_its_measured_coefficients(irradia):
    medium = 'MakeNamedMedium "m" "string type" "homogeneous" "string preset" "Merlot"'
    picture = render(
        irradia, f'{SKY}{medium} {INTERFACE} MediumInterface "m" "" {BALL}', camera=NARROW, spp=256
    )
    wanted = np.exp(-2 * np.array([0.11632, 0.25191, 0.29434]))
    assert picture.mean(axis=(0, 1)) == pytest.approx(wanted, rel=0.003)


def test_the_path_integrator_has_no_media(irradia):
    camera = f'Integrator "path" {NARROW}'
    assert render(irradia, SKY + INK + FILLED["glass"][0], camera=camera) == pytest.approx(1)
    assert "volpath" in irradia.error("scene.pbrt", "--strict")


def test_a_placed_file_is_surrounded_by_the_stages_medium(irradia):
    irradia.write("a.pbrt", scene(INK + FILLED["interface"][0]))
    picture = irradia.render(
        f"""
        camera: {FRONT | {"size": 0.001}}
        stage: {{medium: {{scattering: 0, absorption: 0.1}}, medium_radius: 3}}
        environment: {{type: constant, color: 1}}
        objects: [{{type: file, path: a.pbrt}}]
        """,
        *("--size", 4, "--spp", 1),
    )
    assert picture == pytest.approx(np.exp(-1.4), rel=1e-3)


def waxy_ball(irradia, material):
    world = f'{SKY}{material} Shape "sphere" "float radius" 1.5'
    return render(irradia, world, "--strict", "--bounces", 1000, spp=512).mean(axis=(0, 1))


@pytest.mark.parametrize(
    ("coefficients", "as_medium"),
    [
        ('"string name" "Skin1" "float scale" 40', '"string preset" "Skin1" "float scale" 40'),
        ('"rgb sigma_s" [20 20 20] "rgb sigma_a" [0.1 0.5 2] "float g" 0.5', None),
    ],
)
def test_a_subsurface_material_looks_like_glass_full_of_its_medium(
    irradia, coefficients, as_medium
):
    medium = f'MakeNamedMedium "m" "string type" "homogeneous" {as_medium or coefficients}'
    glass = f'{medium} MediumInterface "m" "" Material "dielectric" "float eta" 1.33'
    walked = waxy_ball(irradia, f'Material "subsurface" {coefficients}')
    assert walked == pytest.approx(waxy_ball(irradia, glass), abs=0.02)


@pytest.mark.parametrize("material", ['"subsurface" "rgb reflectance"', '"kdsubsurface" "rgb Kd"'])
def test_a_subsurface_material_shows_its_reflectance(irradia, material):
    rest = '[0.2 0.5 0.8] "rgb mfp" [1 1 1] "float scale" 0.005 "float eta" 1'
    assert waxy_ball(irradia, f"Material {material} {rest}") == pytest.approx(
        [0.2, 0.5, 0.8], abs=0.02
    )


@pytest.mark.parametrize(
    ("medium", "words"),
    [
        ("", 'needs a "string type"'),
        ('"string type" "homogenous"', "'homogeneous'"),
        ('"string type" "homogeneous" "string preset" "Merlo"', "'Merlot'"),
        ('"string type" "homogeneous" "rgb sigma_a" [-1 0 0]', "0 or more"),
        ('"string type" "homogeneous" "float scale" -1', "0 or more"),
        ('"string type" "uniformgrid"', '"float density"'),
        ('"string type" "uniformgrid" "float density" [1 2]', "nx * ny * nz"),
        ('"string type" "uniformgrid" "float density" -1', "0 or more"),
        ('"string type" "uniformgrid" "integer nx" 0', '"nx"'),
        ('"string type" "uniformgrid" "float density" 1 "point3 p1" [0 1 1]', "flat"),
        ('"string type" "rgbgrid"', '"rgb sigma_s"'),
    ],
)
def test_a_bad_medium_is_refused_with_its_line(irradia, medium, words):
    irradia.write("a.pbrt", scene(f'MakeNamedMedium "m" {medium}\nMediumInterface "m" "" {BALL}'))
    message = irradia.error("a.pbrt")
    assert "a.pbrt:5: " in message
    assert words in message


def test_a_medium_that_is_never_defined_is_refused(irradia):
    irradia.write("a.pbrt", scene(f'MediumInterface "fog" "" {BALL}'))
    assert 'a.pbrt:5: there is no medium named "fog"' in irradia.error("a.pbrt")


RAMP = '"integer nx" 2 "float density" [0 1] "point3 p0" [-1 -1 -1] "point3 p1" [1 1 1]'
SMOKE = f'{ink("g", 1, "uniformgrid", RAMP)} {INTERFACE} MediumInterface "g" ""'
# Enough triangles that a second copy is an instance. They lie out of sight, behind the camera.
BALLAST = 'Material "diffuse" Translate 0 0 50' + ' Shape "cylinder"' * 600


def placed(path, *steps):
    return {"type": "file", "path": path, "transform": list(steps)}


@pytest.mark.parametrize("ballast", ["", BALLAST], ids=["copied", "instanced"])
@pytest.mark.parametrize("path", ["a.pbrt", "between.yaml"])
def test_a_grid_goes_wherever_its_file_is_placed(irradia, path, ballast):
    ball = 'Shape "sphere" "float radius" 1.9'
    irradia.write("a.pbrt", scene(f"AttributeBegin {SMOKE} {ball} AttributeEnd {ballast}"))
    irradia.write("between.yaml", f"objects: [{placed('a.pbrt', {'scale': [1, 1, 2]})}]")
    objects = [
        placed(path, {"translate": [-2, 0, 0]}),
        placed(path, {"rotate": [0, 0, 1, 180]}, {"translate": [2, 0, 0]}),
    ]
    picture = irradia.render(
        f"""
        camera: {FRONT | {"size": 8}}
        environment: {{type: constant, color: 1}}
        objects: {objects}
        """,
        *("--size", 16, "--spp", 4096, "--filter", "none", "--unbiased", "--strict"),
    )
    x, y = (4 * axis for axis in pixel_centers(16))
    along = 2 - abs(x)
    depth = np.interp(along, [-0.5, 0.5, 1], [0, 1, 0.5]) * (1 - abs(y) / 2) * 1.5
    depth *= (along < 1) * (abs(y) < 1) * (1 if path == "a.pbrt" else 2)
    assert picture[..., 0] == pytest.approx(np.exp(-depth), abs=0.02)
