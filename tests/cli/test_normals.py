"""Smooth normals, normal maps and bump maps, by the cosine that they give to a distant light."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import FRONT, SKY, blocks, coarse_sphere, matte, pixel_centers, render, wall


def lit_from(irradia, objects, direction, camera=FRONT, **more):
    """A white surface's picture is then the cosine between its normal and the direction."""
    light = {"type": "directional", "from": list(direction), "irradiance": np.pi}
    return render(
        irradia,
        objects,
        "--bounces",
        1,
        spp=1,
        camera=camera,
        lights=[light],
        image={"filter": "none"},
        **more,
    )[..., 0]


def unit(vector):
    return np.array(vector) / np.linalg.norm(vector)


def normal_map(normal):
    return {"type": "image", "pixels": [list(unit(normal) / 2 + 0.5)]}


LIGHT = unit([0.5, 0.3, 1])


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        ([], [0.4, 0.2, 1]),
        ([{"rotate": [0, 0, 1, 90]}], [-0.2, 0.4, 1]),
        ([{"scale": [-1, 1, 1]}], [-0.4, 0.2, 1]),
        (
            [{"rotate": [0, 1, 0, 180]}],
            [0.4, -0.2, 1],
        ),  # From behind, the whole normal is reversed.
    ],
)
@pytest.mark.parametrize("moves", [False, True], ids=["copied", "instanced"])
def test_a_normal_map_follows_the_tangents(irradia, transform, expected, moves):
    group = {
        "type": "group",
        "objects": [wall(matte(1, normal=normal_map([0.4, 0.2, 1])))],
        "transform": transform,
    }
    if moves:
        group["transform_end"] = [*transform, {"translate": [0, 0, 0.1]}]
    assert_allclose(lit_from(irradia, [group], LIGHT), unit(expected) @ LIGHT, rtol=1e-4)


def test_a_bump_map_tilts_the_normal_against_its_slope(irradia):
    ramp = {
        "type": "image",
        "pixels": [[0, 0, 0], [1, 1, 1]],
        "width": 2,
        "scale": 0.25,
        "offset": 0.3,
    }
    # The height rises by half of bump_height over the wall, which is 2 wide.
    objects = [wall(matte(1, bump=ramp, bump_height=1.2))]
    assert_allclose(lit_from(irradia, objects, LIGHT)[:, :7], unit([-0.3, 0, 1]) @ LIGHT, rtol=1e-3)


@pytest.mark.parametrize(
    "material",
    [
        {"type": "metal"},
        {"type": "metal", "roughness": 0.3},
        matte(1),
        {"color": 1, "roughness": 0.1},
    ],
)
def test_a_normal_map_at_a_grazing_angle_has_no_black_pixels(irradia, material):
    objects = [wall({**material, "normal": normal_map([-0.7, 0, 1])}, size=100)]
    camera = {"from": [10, 0, 1], "at": [0, 0, 0], "fov": 2}
    picture = render(irradia, objects, "--bounces", 64, spp=64, camera=camera, environment=SKY)
    assert picture.min() > 0.6
    assert picture.mean() == pytest.approx(1, abs=0.02)


TILT = unit([np.tan(np.radians(35)), 0, 1])


def tilted_wall(how, color):
    if how == "map":
        return wall(matte(color, normal=normal_map(TILT)), size=4)
    corners = [[-2, -2, 0], [2, -2, 0], [2, 2, 0], [-2, 2, 0]]
    mesh = {"positions": corners, "normals": [list(TILT)] * 4, "indices": [[0, 1, 2], [0, 2, 3]]}
    return {"type": "mesh", **mesh, "material": matte(color)}


@pytest.mark.parametrize("integrator", ["path", "reference"])
@pytest.mark.parametrize("how", ["map", "vertices"])
def test_a_tilted_normal_adds_no_light(irradia, how, integrator):
    def brightness(color, **lighting):
        objects, options = [tilted_wall(how, color)], ("--integrator", integrator)
        return render(irradia, objects, *options, spp=256, camera=FRONT, **lighting).mean()

    sun = {"type": "directional", "from": list(TILT), "irradiance": np.pi}
    assert brightness(1, lights=[sun]) == pytest.approx(1, abs=0.002)
    # Each side of a right-angled groove sees the sky above the face. Real grooves give 0.879.
    near, far = (1 + TILT[2]) / 2, (1 + TILT[0]) / 2
    expected = 0.9 * (near + (1 - near) * 0.9 * far)
    assert brightness(0.9, environment=SKY) == pytest.approx(expected, abs=0.004)


def test_a_coarse_sphere_in_hard_light_has_no_stepped_shadow_edge(irradia):
    light = unit([1, 0.4, 0.2])
    objects = [coarse_sphere(8, material=matte(1))]
    stepped, smooth = (
        lit_from(irradia, objects, light, size=128, unbiased=u) for u in (True, False)
    )
    settings = {"integrator": "simple", "ambient": 0, "light": list(light)}
    cosine = render(
        irradia, objects, size=128, spp=1, camera=FRONT, image={"filter": "none"}, render=settings
    )[..., 0]
    assert np.abs(stepped - cosine).max() > 0.1
    assert np.abs(smooth - cosine).max() < 0.03


@pytest.mark.parametrize(
    "material", [matte(1), {"type": "metal", "roughness": 0.5}, {"color": 1, "metallic": 0.5}]
)
def test_a_coarse_white_sphere_vanishes_under_an_even_sky(irradia, material):
    picture = render(
        irradia,
        [coarse_sphere(6, material=material)],
        "--bounces",
        64,
        spp=256,
        camera=FRONT,
        environment=SKY,
        unbiased=False,
    )
    assert_allclose(blocks(picture, 4), 1, atol=0.02)


@pytest.mark.parametrize("factor", [-1, 1e-3, 0])
def test_inverted_short_and_zero_normals_are_lit(irradia, factor):
    mesh = coarse_sphere(24, material=matte(1))
    mesh["normals"] = (factor * np.array(mesh["normals"])).tolist()
    x, y = pixel_centers(16)
    inside = x * x + y * y < 0.6
    cosine = np.dstack([x, y, np.sqrt(np.maximum(1 - x * x - y * y, 0))]) @ LIGHT
    assert_allclose(
        lit_from(irradia, [mesh], LIGHT)[inside], cosine[inside], atol=0.01 if factor else 0.08
    )


def test_the_camera_sees_through_a_hidden_back_but_not_its_twin(irradia):
    back = {
        "type": "group",
        "objects": [wall(matte(0.25, hide_back=True))],
        "transform": [{"scale": [1, 1, -1]}],
    }
    front = wall(matte(0.5, hide_back=True))
    for objects, hides, expected in [
        ([back], True, 1),
        ([back], False, 0.25),
        ([back, front], True, 0.5),
    ]:
        settings = {"hide_backs": hides, "light_sampling": "bsdf"}
        assert_allclose(
            render(irradia, objects, camera=FRONT, environment=SKY, render=settings),
            expected,
            rtol=1e-5,
        )


@pytest.mark.parametrize(
    ("size", "mapping"), [(2, "position"), (2000, "position"), (2, "uv"), (2000, "uv")]
)
def test_noise_bumps_follow_the_noise_on_a_surface_of_any_size(irradia, size, mapping):
    noise = {"type": "noise", "octaves": 1, "mapping": mapping}
    noise["scale"] = size if mapping == "uv" else 1
    heights = lit_from(irradia, [wall(matte(noise), size=size)], [0, 0, 1], size=64)
    slope_y, slope_x = (0.5 * 32 * slope for slope in np.gradient(heights))
    normals = np.dstack([-slope_x, slope_y, np.ones_like(heights)])
    expected = normals @ LIGHT / np.linalg.norm(normals, axis=2)
    objects = [wall(matte(1, bump=noise, bump_height=0.5), size=size)]
    bumped = lit_from(irradia, objects, LIGHT, size=64)
    assert_allclose(bumped[1:-1, 1:-1], expected[1:-1, 1:-1], atol=0.03)
