"""Light transport against closed forms, and each way of computing it against the others."""

import json

import numpy as np
import pytest
from harness import ROOT
from numpy.testing import assert_allclose, assert_array_equal
from scenes import FRONT, SKY, blocks, lamp, looking_at, matte, render, sphere, wall

ESTIMATORS = ["mis", "light", "bsdf"]
# Scale, and offset.
PLACES = [(1, 0), (1e-4, 0), (1e5, 0), (1, 5e6)]


def placed(objects, camera, scale, offset):
    """The same scene, scaled about the origin and then moved."""
    shift = np.array([offset, -offset / 2, offset / 3])
    transform = [{"scale": scale}, {"translate": list(shift)}]
    moved = {key: list(np.array(camera[key]) * scale + shift) for key in ("from", "at")}
    return [{"type": "group", "objects": objects, "transform": transform}], {**camera, **moved}


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("room", [{"type": "box", "size": [2, 3, 4]}, {"type": "sphere"}])
@pytest.mark.usefixtures("both_modes")
def test_a_closed_glowing_room_of_albedo_one_half_gives_two(irradia, room, estimator):
    objects = [{**room, "material": matte(0.5, emission=1)}]
    camera = looking_at([1, 0.3, -1], [0.1, 0.2, 0.3], fov=90)
    settings = {"bounces": 64, "light_sampling": estimator}
    picture = render(irradia, objects, spp=256, camera=camera, render=settings)
    assert picture.mean() == pytest.approx(2, rel=0.005)


@pytest.mark.parametrize("bounces", [0, 1, 2, 5])
@pytest.mark.usefixtures("both_modes")
def test_each_bounce_adds_one_term_of_the_series(irradia, bounces):
    objects = [{"type": "box", "size": 2, "material": matte(0.5, emission=1)}]
    camera = looking_at([0, 0, -1], [0, 0, 0], fov=90)
    picture = render(irradia, objects, "--bounces", bounces, spp=128, camera=camera)
    assert picture.mean() == pytest.approx(2 - 0.5**bounces, rel=0.004)


def panel_form_factor(half_width, half_depth, height):
    """From a point under the middle of a parallel rectangle."""
    x, y = half_width / height, half_depth / height
    a, b = np.hypot(1, x), np.hypot(1, y)
    return 2 / np.pi * (x / a * np.arctan(y / a) + y / b * np.arctan(x / b))


LAMPS = {
    # Under a sphere, the form factor is (radius / distance)^2 times the cosine.
    "sphere": (sphere([1, 2, 0], 0.75, lamp(10)), 0.75**2 / 5 * 2 / np.sqrt(5)),
    "panel": (
        {"type": "quad", "size": [2, 1], "center": [0, 1.5, 0], "material": lamp(10)},
        panel_form_factor(1, 0.5, 1.5),
    ),
    "disk": ({"type": "disk", "center": [0, 2, 0], "material": lamp(10)}, 1 / 5),
}


@pytest.mark.parametrize(("scale", "offset"), PLACES)
@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("name", LAMPS)
@pytest.mark.usefixtures("both_modes")
def test_a_lamp_lights_a_floor_by_its_form_factor(irradia, name, estimator, scale, offset):
    shape, form_factor = LAMPS[name]
    objects = [shape, {"type": "quad", "size": 10, "material": matte(0.5)}]
    objects, camera = placed(objects, looking_at([0, 0, 0], [-2, 1, 3]), scale, offset)
    settings = {"light_sampling": estimator}
    picture = render(irradia, objects, size=4, spp=4096, camera=camera, render=settings)
    assert picture.mean() == pytest.approx(0.5 * 10 * form_factor, rel=0.01)


SOLIDS = ["sphere", "box", "cylinder", "torus", "tetrahedron", "dodecahedron", "icosahedron"]


@pytest.mark.parametrize("stretch", [1, [1, 0.5, 2]])
@pytest.mark.parametrize("shape", SOLIDS)
@pytest.mark.usefixtures("both_modes")
def test_any_shape_is_a_lamp_that_is_seen_and_counted_once(irradia, shape, stretch):
    # A lamp as bright as the sky behind it cannot be told from the sky, by the camera or the floor.
    transform = [{"scale": stretch}, {"rotate": [1, 1, 0, 40]}, {"translate": [0, 2.5, 0]}]
    objects = [
        {"type": shape, "material": lamp(1), "transform": transform},
        {"type": "plane", "material": matte(1)},
    ]
    camera = looking_at([0, 1, 0], [0, 4, 8], fov=40)
    picture = render(irradia, objects, spp=128, camera=camera, environment=SKY)
    assert_allclose(blocks(picture, 8), 1, atol=0.01)


@pytest.mark.usefixtures("both_modes")
def test_a_plane_is_a_lamp(irradia):
    objects = [{"type": "plane", "material": lamp(2)}, sphere([0, 3, 0], 1, matte(0.5))]
    camera = looking_at([1, 3, 0], [5, 3, 0])
    # The sphere's side faces half a sky of lamp.
    assert render(irradia, objects, spp=256, camera=camera).mean() == pytest.approx(0.5, rel=0.01)


@pytest.mark.parametrize(
    ("sides", "front", "back"), [("both", 3, 3), ("front", 3, 0), ("back", 0, 3)]
)
def test_a_lamp_shines_from_the_sides_that_it_names(irradia, sides, front, back):
    objects = [wall(lamp(3, sides=sides))]
    assert_array_equal(render(irradia, objects, camera=FRONT), front)
    assert_array_equal(render(irradia, objects, camera={**FRONT, "from": [0, 0, -5]}), back)


MIXED = {
    "camera": looking_at([0, 0.6, 0], [0, 2, 6], fov=35),
    "environment": {"type": "gradient", "bottom": 0.1, "top": [0.2, 0.3, 0.5]},
    "lights": [{"type": "point", "from": [-2, 3, 2], "intensity": 4}],
}
MIXED_OBJECTS = [
    {"type": "plane", "material": matte({"type": "checker"})},
    sphere([-1.2, 0.5, 0], 0.5, {"type": "metal", "color": 0.9}),
    sphere([0, 0.5, 1], 0.5, {"type": "glass", "absorption_color": [0.9, 0.5, 0.3]}),
    sphere([1.4, 2, -1], 0.7, lamp([4, 3, 2])),
    {"type": "box", "center": [1.2, 0.5, 0], "material": {"color": [0.7, 0.2, 0.2], "coat": 1}},
    {
        "type": "torus",
        "radius": 0.5,
        "center": [0, 0.25, -1],
        "material": {
            "type": "mix",
            "a": matte(0.8),
            "b": {"type": "metal", "roughness": 0.4},
            "alpha": 0.7,
        },
    },
    {
        "type": "quad",
        "size": 1.5,
        "center": [-1, 2.5, 0],
        "material": lamp({"type": "checker", "a": 6, "scale": 2}),
    },
]


def render_mixed(irradia, *options, **more):
    return render(irradia, MIXED_OBJECTS, *options, **{**MIXED, **more})


@pytest.fixture(scope="module")
def oracles():
    """The reference integrator's pictures so far, by whether they are spectral."""
    return {}


@pytest.mark.parametrize(
    ("estimator", "is_spectral"), [*((name, False) for name in ESTIMATORS), ("mis", True)]
)
@pytest.mark.slow
def test_each_estimator_agrees_with_the_reference_integrator(
    irradia, oracles, estimator, is_spectral
):
    irradia.is_spectral = is_spectral
    if is_spectral not in oracles:
        oracles[is_spectral] = render_mixed(irradia, "--integrator", "reference", spp=1024)
    oracle = oracles[is_spectral]
    # The reference has no photons, and so lacks the point lamp's caustics.
    settings = {"light_sampling": estimator, "photons": False}
    picture = render_mixed(irradia, spp=2048, render=settings)
    assert_allclose(picture.mean(axis=(0, 1)), oracle.mean(axis=(0, 1)), rtol=0.01)
    assert_allclose(blocks(picture, 4), blocks(oracle, 4), rtol=0.06)


@pytest.mark.parametrize("uses_photons", [False, True])
@pytest.mark.usefixtures("both_modes")
def test_every_lane_width_agrees(irradia, uses_photons):
    scene = {"spp": 64, "render": {"photons": uses_photons}}
    fastest = render_mixed(irradia, **scene)
    offered = irradia.run("scene.yaml", "--isa", "?", status=2).stderr
    names = [name for name in ("avx2", "sse4.1", "neon", "scalar") if name in offered]
    assert "scalar" in names
    for name in names:
        # The samples are the same; rounding sends a rare path another way.
        difference = np.abs(render_mixed(irradia, "--isa", name, **scene) - fastest)
        assert uses_photons or np.median(difference) < 1e-5  # A stray photon reaches many pixels.
        assert difference.mean() < 1e-3
        if name == "avx2":  # AVX-512 rounds as it does.
            assert not difference.any()


@pytest.mark.parametrize(
    ("isa", "is_spectral"), [("auto", False), ("scalar", False), ("auto", True)]
)
@pytest.mark.parametrize("unbiased", [True, False])
def test_the_bits_do_not_depend_on_threads_or_batch_size(irradia, unbiased, isa, is_spectral):
    irradia.is_spectral = is_spectral
    pictures = [
        render_mixed(
            irradia,
            "--threads",
            threads,
            "--batch",
            batch,
            "--isa",
            isa,
            size=[37, 21],
            spp=11,
            unbiased=unbiased,
        )
        for threads, batch in [(1, 1024), (2, 1), (3, 13), (7, 4096)]
    ]
    for picture in pictures[1:]:
        assert_array_equal(picture, pictures[0])


def test_the_seed_changes_only_the_noise(irradia):
    a, b = (render_mixed(irradia, "--seed", seed, spp=256) for seed in (1, 2))
    assert not np.array_equal(a, b)
    assert a.mean() == pytest.approx(b.mean(), rel=0.01)


@pytest.mark.parametrize(("scale", "offset"), PLACES)
def test_curved_and_tilted_surfaces_do_not_shadow_themselves(irradia, scale, offset):
    tilt = [{"rotate": [1, 2, 3, 25]}]
    stretched = [{"scale": [1, 0.3, 2]}, *tilt]
    for shape in [
        {"type": "sphere"},
        {"type": "sphere", "transform": stretched},
        {"type": "icosahedron", "transform": tilt},
        {"type": "quad", "size": 50, "transform": tilt},
        {"type": "plane", "transform": tilt},
    ]:
        objects, camera = placed(
            [{**shape, "material": matte(0.5)}],
            looking_at([0, 0, 0], [1, 6, 2], fov=8),
            scale,
            offset,
        )
        # From a convex shape every bounce escapes, so each sample is exactly the albedo.
        picture = render(
            irradia, objects, camera=camera, environment=SKY, render={"light_sampling": "bsdf"}
        )
        assert_allclose(picture, 0.5, rtol=1e-5)


@pytest.mark.parametrize("stretch", [1, 1000, -1000])
@pytest.mark.parametrize("corners", [[0, 1, 2], [1, 2, 0], [2, 0, 1]])
def test_slivers_do_not_shadow_themselves(irradia, stretch, corners):
    # A flat fan. Once stretched, its triangles are a thousand times as long as they are wide.
    rim = [[3 / stretch, 0, z] for z in np.linspace(3, -3, 1001)]
    fan = {
        "type": "mesh",
        "positions": [[-3 / stretch, 0, 0], *rim],
        "indices": [[(0, i, i + 1)[k] for k in corners] for i in range(1, len(rim))],
        "transform": [{"scale": [stretch, 1, 1]}, {"rotate": [1, 2, 3, 25]}],
        "material": matte(0.5),
    }
    settings = {"camera": looking_at([0, 0, 0], [1, 6, 2], fov=8), "environment": SKY}
    picture = render(irradia, [fan], **settings, render={"light_sampling": "bsdf"})
    assert_allclose(picture, 0.5, rtol=1e-5)


@pytest.mark.parametrize(("scale", "offset"), PLACES)
@pytest.mark.usefixtures("both_modes")
def test_no_light_crosses_a_wall_that_is_4e_5_away(irradia, scale, offset):
    tilt = [{"rotate": [1, 2, 3, 25]}]
    objects = [
        {"type": "box", "size": 1, "material": matte(0.9), "transform": tilt},
        {"type": "box", "size": 1 + 8e-5, "material": lamp(1000), "transform": tilt},
    ]
    objects, camera = placed(objects, looking_at([1, 1, 1], [0, 0, 0], fov=100), scale, offset)
    assert_array_equal(render(irradia, objects, spp=64, camera=camera, environment=SKY), 0)


@pytest.mark.usefixtures("both_modes")
def test_a_sample_that_is_not_finite_is_dropped_and_counted(irradia):
    objects = [wall(lamp(3e38, strength=3e38), size=1)]
    picture = render(irradia, objects, "--stats", "stats.json", camera=FRONT, environment=SKY)
    assert np.isfinite(picture).all()
    assert picture[0, 0, 0] == 1
    assert json.loads((irradia.folder / "stats.json").read_text())["bad_samples"] == 8 * 8 * 16


@pytest.mark.usefixtures("both_modes")
def test_the_firefly_limit_spares_direct_light_in_any_units(irradia):
    def pictures(strength, *options):
        objects = [
            {"type": "plane", "material": matte(0.5)},
            sphere([0, 0.6, 0], 0.6, {"type": "metal"}),
            sphere([2, 3, 1], 0.15, lamp(strength)),
        ]
        camera = looking_at([0, 0, 0], [0, 6, 3], fov=40)
        scene = {"size": 64, "spp": 64, "camera": camera, "render": {"photons": False}}
        return [
            render(irradia, objects, *options, unbiased=unbiased, **scene) / strength
            for unbiased in (True, False)
        ]

    assert np.array_equal(*pictures(1, "--bounces", 1))
    true, limited = pictures(1)
    assert limited.mean() == pytest.approx(true.mean(), rel=1e-4)
    assert limited.max() == pytest.approx(
        true.max(), rel=0.02
    )  # The lamp's own image in the mirror.
    fireflies = [(picture > 4 * np.median(true)).sum() for picture in (true, limited)]
    assert fireflies[1] < fireflies[0] / 4
    assert_allclose(pictures(2.0**20)[1], limited, rtol=1e-3, atol=1e-9)


def test_the_four_spheres_match_their_reference(irradia, test_data):
    from PIL import Image

    irradia.run(ROOT / "examples/four-spheres.yaml", "-o", "four.png")
    ours, theirs = (
        np.asarray(Image.open(path).convert("RGB")).astype(int)
        for path in (irradia.folder / "four.png", test_data / "references/four-spheres.png")
    )
    assert (np.abs(ours - theirs).max(axis=2) <= 1).mean() >= 0.999


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda p: p.stem)
def test_each_example_renders_without_a_warning(irradia, path):
    picture = irradia.render_file(path, "--strict", "--size", 32, "--spp", 2)
    assert picture.std() > 0.01
