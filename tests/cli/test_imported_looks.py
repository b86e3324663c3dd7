"""Materials and lights of Mitsuba and pbrt files, against those programs' formulas."""

import mitsuba_scenes as mitsuba
import numpy as np
import pbrt_scenes as pbrt
import pytest
from harness import write_pfm
from mitsuba_scenes import bsdf, plugin, shape, to_world
from PIL import Image

WHITE = bsdf("diffuse", reflectance=1.0)


def projected(irradia, *children, **properties):
    """On a white wall, from 1 in front of it. Its corners are 55 degrees off the axis."""
    pose = to_world('<lookat origin="0, 0, 1" target="0, 0, 0" up="0, 1, 0"/>')
    projector = plugin("emitter", "projector", pose, *children, **properties)
    return mitsuba.render(irradia, shape("rectangle", WHITE), projector, options=["--strict"])


def test_mitsubas_projector_lights_a_square_evenly(irradia):
    picture = projected(irradia, irradiance=(1, 0.5, 0.25), scale=2.0, fov=70.0)
    assert picture[1:7, 1:7] == pytest.approx(np.full((6, 6, 3), [2, 1, 0.5]), rel=0.005)
    assert picture[0].max() == picture[:, 7].max() == 0


@pytest.mark.parametrize("view", [{"fov": 90.0}, {"fov": 53.130102, "fov_axis": "y"}])
def test_mitsubas_projector_throws_its_picture_as_a_camera_would_see_it(irradia, view):
    slide = np.random.default_rng(1).uniform(0.5, 1, (4, 8, 3))
    write_pfm(irradia.folder / "a.pfm", slide)
    picture = projected(
        irradia, plugin("texture", "bitmap", name="irradiance", filename="a.pfm"), **view
    )
    assert picture[2:6] == pytest.approx(slide, rel=0.03)
    assert picture[:2].max() == picture[6:].max() == 0


def test_mitsubas_two_sided_normal_map_tilts_its_back_as_it_does_its_front(irradia):
    Image.new("RGB", (1, 1), (170, 200, 230)).save(irradia.folder / "a.png")
    normals = plugin("texture", "bitmap", name="normalmap", filename="a.png", raw=True)
    material = bsdf("twosided", bsdf("normalmap", normals, WHITE))
    mirrored = shape("rectangle", material, to_world('<scale z="-1"/>'))
    light = np.array([0.5, 0.2, 0.8])
    picture = mitsuba.render(
        irradia, mirrored, mitsuba.light_from(*light), options=["--bounces", 1]
    )
    # The frame is right-handed, so its y turns over with its normal.
    normal = (np.array([170, 200, 230]) / 127.5 - 1) * [1, -1, 1]
    cosine = normal @ light / np.linalg.norm(normal) / np.linalg.norm(light)
    assert picture == pytest.approx(cosine, rel=0.005)


@pytest.mark.parametrize(("alpha", "in_mitsuba"), [(0.3, 0.75), (0.5, 0.64)])
def test_mitsubas_cloudy_glass_loses_little_light_among_beckmanns_facets(
    irradia, alpha, in_mitsuba
):
    """The figures are Mitsuba 3.9.1's. GGX's single scattering gives 0.64 for the first."""
    milk = plugin("medium", "homogeneous", name="interior", albedo=0.99, sigma_t=5.0)
    ball = shape("sphere", bsdf("roughdielectric", alpha=alpha), milk, radius=1.4)
    picture = mitsuba.render(irradia, plugin("integrator", "volpath"), mitsuba.SKY, ball, spp=256)
    assert picture.mean() == pytest.approx(in_mitsuba, rel=0.08)


def test_mitsubas_plastic_tints_its_gloss_alone(irradia):
    tint = np.array([1, 0.5, 0])
    plastic = bsdf(
        "plastic", diffuse_reflectance=0.0, specular_reflectance=(1, 0.5, 0), int_ior=2.0
    )
    picture = mitsuba.render(
        irradia, mitsuba.SKY, shape("rectangle", plastic), spp=16, options=["--strict"]
    )
    assert picture.mean(axis=(0, 1)) == pytest.approx(tint / 9, abs=1e-3)


def test_mitsubas_coating_absorbs_on_the_way_in_and_out(irradia):
    def coated(**properties):
        coating = bsdf("coating", bsdf("diffuse"), intIOR=1.0, extIOR=1.0, **properties)
        picture = mitsuba.render(
            irradia, mitsuba.HEADLIGHT, shape("rectangle", coating), version="0.6.0"
        )
        return picture.mean(axis=(0, 1))

    left = coated(sigmaA=(0.1, 1, 2), thickness=0.25) / coated()
    assert left == pytest.approx(np.exp(-0.5 * np.array([0.1, 1, 2])), rel=0.01)


@pytest.mark.parametrize("degrees", [20, 45])
def test_rough_matte_surfaces_are_near_oren_and_nayars(irradia, degrees):
    """With the light at the camera, their formula is A cos + B sin^2."""
    variance, slant = np.radians(degrees) ** 2, np.radians(60)
    a, b = 1 - variance / 2 / (variance + 0.33), 0.45 * variance / (variance + 0.09)
    expected = 0.5 * (a * np.cos(slant) + b * np.sin(slant) ** 2)

    world = f'{pbrt.HEADLIGHT}Material "matte" "float sigma" {degrees}\nRotate 60 0 1 0\n'
    assert pbrt.render(irradia, world + pbrt.square(half=9)) == pytest.approx(expected, rel=0.1)
    rough = bsdf("roughdiffuse", alpha=float(np.sqrt(2 * variance)))
    wall = shape("rectangle", rough, to_world('<scale value="9"/><rotate y="1" angle="60"/>'))
    picture = mitsuba.render(irradia, mitsuba.HEADLIGHT, wall, version="0.6.0")
    assert picture == pytest.approx(expected, rel=0.1)


def test_pbrts_coat_has_a_roughness_along_u_and_one_along_v(irradia):
    """GGX's density of a facet falls as 1 / (cos^2 + (sin / alpha)^2)^2 with its lean."""
    coat = '"float uroughness" 0.1 "float vroughness" 0.3 "bool remaproughness" false'

    def highlight(x, y):
        light = f'LightSource "distant" "point3 from" [{x} {y} -1] "point3 to" [0 0 0]\n'
        material = f'Material "coateddiffuse" "rgb reflectance" [0 0 0] {coat}\n'
        return pbrt.render(irradia, light + material + pbrt.square(), "--strict").mean()

    lean = np.arctan(0.2) / 2
    along_u, along_v = (np.cos(lean) ** 2 + (np.sin(lean) / alpha) ** 2 for alpha in (0.1, 0.3))
    assert highlight(0.2, 0) / highlight(0, 0.2) == pytest.approx(
        (along_v / along_u) ** 2, rel=0.01
    )


def test_pbrts_white_balance_shows_light_of_its_temperature_as_white(irradia):
    world = 'LightSource "infinite" "blackbody L" 3200 "float scale" 0.3\n'
    text = pbrt.scene(world, film='"rgb" "float whitebalance" 3200')
    irradia.run(irradia.write("a.pbrt", text), "--spp", 1, "--strict", "-o", "a.png")
    color = np.asarray(Image.open(irradia.folder / "a.png").convert("RGB")).mean(axis=(0, 1))
    assert color == pytest.approx([color.mean()] * 3, abs=2)
