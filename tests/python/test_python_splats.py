"""Gaussian splats, against a rasteriser's formula and closed forms."""

from math import factorial

import numpy as np
import pytest

import irradia

EYE, SIDE, FOCAL = np.array([0, 0, 8.0]), 48, 150
CAMERA = {"from": EYE, "at": [0, 0, 0], "fov": np.degrees(2 * np.arctan(SIDE / 2 / FOCAL))}
DOWN = [0, 0, -1]


def decode(x):
    return np.where(x <= 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4)


def scene_of(isa=None, **splats):
    scene = irradia.Scene(threads=2, isa=isa)
    scene["objects.capture"] = {"type": "splats", **splats}
    scene["environment"] = {"type": "constant", "color": 0}
    scene["camera"] = CAMERA
    scene["image"] = {"size": SIDE, "tonemap": "none"}
    return scene


def one(**more):
    return {"centers": [[0, 0, 0]], "scales": [[0.3] * 3], "colors": [[1, 0.5, 0.25]], **more}


def capture(count=300, degree=3, seed=1):
    rng = np.random.default_rng(seed)
    return {
        "centers": rng.uniform(-0.8, 0.8, (count, 3)),
        "scales": np.exp(rng.uniform(np.log(0.04), np.log(0.2), (count, 3))),
        "rotations": rng.normal(size=(count, 4)),
        "opacities": rng.uniform(0, 1, count),
        "colors": rng.uniform(0, 0.9, (count, 3)),
        "harmonics": rng.normal(0, 0.05, (count * ((degree + 1) ** 2 - 1), 3)),
    }


def real_harmonics(directions, degree):
    """From Legendre's polynomials, with the Condon-Shortley sign."""
    x, y, z = directions.T
    for n in range(1, degree + 1):
        for m in range(-n, n + 1):
            k = abs(m)
            norm = np.sqrt((2 * n + 1) / (4 * np.pi) * factorial(n - k) / factorial(n + k))
            around = (x + 1j * y) ** k * (np.sqrt(2) if m else 1)
            slope = np.polynomial.Legendre.basis(n).deriv(k)(z)
            yield (-1) ** k * norm * slope * (around.imag if m < 0 else around.real)


def turn(quaternion):
    axis, w = np.split(quaternion / np.linalg.norm(quaternion), [3])
    across = np.cross(np.eye(3), axis)
    return np.eye(3) + 2 * w * across + 2 * across @ across


def splatted(splats, pixels):
    """Kerbl and others' picture at those points: encoded colours times alpha, and alpha."""
    offsets = splats["centers"] - EYE
    harmonics = splats["harmonics"].reshape(len(offsets), -1, 3)
    toward = offsets / np.linalg.norm(offsets, axis=1, keepdims=True)
    basis = list(real_harmonics(toward, round(np.sqrt(harmonics.shape[1] + 1)) - 1))
    colors = np.maximum(splats["colors"] + np.einsum("kn,nkc->nc", basis, harmonics), 0)
    color, clear = np.zeros((len(pixels), 3)), np.ones(len(pixels))
    for i in np.argsort(-offsets[:, 2]):
        x, y, depth = offsets[i] * [1, 1, -1]
        jacobian = np.array([[1, 0, x / depth], [0, 1, y / depth]]) * FOCAL / depth
        shape = jacobian @ turn(splats["rotations"][i]) * splats["scales"][i]
        gap = pixels - np.array([x, y]) * FOCAL / depth
        power = np.einsum("pi,ij,pj->p", gap, np.linalg.inv(shape @ shape.T), gap)
        alpha = np.minimum(splats["opacities"][i] * np.exp(-power / 2), 0.99)
        alpha[alpha < 1 / 255] = 0
        color += (clear * alpha)[:, None] * colors[i]
        clear *= 1 - alpha
    return color, 1 - clear


def pixel_points(within=1):
    steps = (np.arange(SIDE * within) + 0.5) / within - SIDE / 2
    return np.stack(np.meshgrid(steps, -steps), -1).reshape(-1, 2)


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_the_picture_is_the_usual_splatting_formulas(degree):
    splats = capture(degree=degree)
    color, alpha = splatted(splats, pixel_points(2))
    expected = np.column_stack([color, alpha]).reshape(SIDE, 2, SIDE, 2, 4).mean(axis=(1, 3))
    scene = scene_of(**splats)
    frame = scene.render(spp=16, filter="box", background="transparent", denoise=False)
    found = frame.to_uint8() / 255
    found[..., :3] *= found[..., 3:]
    assert 0.3 < alpha.mean() < 0.8
    assert np.abs(found - expected).mean() < 0.004
    assert found.mean(axis=(0, 1)) == pytest.approx(expected.mean(axis=(0, 1)), abs=0.003)


@pytest.mark.parametrize("isa", [None, "scalar"])
def test_any_number_of_faint_layers_are_blended_in_order(isa):
    count = 700
    rng = np.random.default_rng(2)
    z, colors = rng.permutation(count) / count, rng.uniform(0, 1, (count, 3))
    colors[z > 0.7] *= 0.2
    scene = scene_of(
        isa,
        centers=np.outer(z, [0, 0, 1]),
        scales=np.full((count, 3), 0.3),
        opacities=np.full(count, 0.005),
        colors=colors,
    )
    weights = 0.005 * 0.995 ** np.arange(count)
    blend = weights @ colors[np.argsort(-z)] / weights.sum()
    seen = scene.radiance(EYE, DOWN, spp=256)[:3]
    assert seen == pytest.approx(decode(blend) * weights.sum(), rel=0.006)


def test_depth_is_where_half_of_the_light_has_been_stopped():
    z = np.array([1, 0.5, 0, -0.5])
    scene = scene_of(
        centers=np.outer(z, [0, 0, 1]), scales=np.full((4, 3), 0.3), opacities=[0.2, 0.2, 0.3, 0.9]
    )
    frame = scene.render(size=49, spp=1, denoise=False, passes=["depth", "object"])
    assert frame.depth[24, 24] == pytest.approx(8)
    assert (frame.object[24, 24], frame.object[24, 40]) == (1, 0)


def test_a_surface_among_splats_hides_those_behind_it():
    scene = scene_of(
        centers=[[0, 0, 1], [0, 0, -1]],
        scales=np.full((2, 3), 0.3),
        opacities=[0.25, 1],
        colors=[[1, 0, 0], [0, 1, 0]],
    )
    blue = {"type": "emissive", "color": [0, 0, 1]}
    scene["objects.ball"] = {"type": "sphere", "radius": 0.2, "material": blue}
    assert scene.radiance(EYE, DOWN, spp=256)[:3] == pytest.approx([0.25, 0, 0.75], abs=0.005)


def test_splats_cast_a_shadow_as_dark_as_they_are_opaque():
    scene = scene_of(**one(centers=[[0, 3, 0]], opacities=[0.8], colors=[[0, 0, 0]]))
    scene["objects.floor"] = {"type": "plane", "material": {"type": "diffuse", "color": 1}}
    scene["lights.sun"] = {"type": "directional", "from": [0, 1, 0], "irradiance": np.pi}
    x = np.array([0, 0.3, 0.6, 2])
    seen = scene.radiance(np.stack([x, 0 * x + 1, 0 * x + 1], 1), [0, -1, -1], spp=4096)[:, 0]
    assert seen == pytest.approx(1 - 0.8 * np.exp(-0.5 * (x / 0.3) ** 2), abs=0.02)


@pytest.mark.parametrize("spectral", [False, True])
def test_splats_show_in_a_mirror_and_through_glass(spectral):
    scene = scene_of(**one(centers=[[0, 2, 0]], strength=3))
    scene["objects.mirror"] = {"type": "plane", "material": {"type": "metal", "color": 1}}
    scene["objects.pane"] = {"type": "box", "center": [0, 2, 3], "material": {"type": "glass"}}
    rays = [[4, 2, 0], [0, 2, 5]], [[-1, -1, 0], DOWN]
    mirrored, refracted = scene.radiance(*rays, spp=2048, spectral=spectral)[:, :3]
    own = 3 * 0.99 * decode(np.array([1, 0.5, 0.25]))
    assert mirrored == pytest.approx(own, rel=0.02, abs=0.01)
    assert refracted == pytest.approx(own * 0.96 / 1.04, rel=0.02, abs=0.01)


def test_a_transform_carries_shapes_and_harmonics_with_it():
    splats = capture(40)
    splats["opacities"] = np.ones(40)
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([-2 * turn(np.array([1.0, 2, 3, 4])), [1e5, 5, 6]])
    directions = splats["centers"] - EYE
    still = scene_of(**splats).radiance(EYE, directions, spp=256)
    moved = scene_of(**splats, transform=matrix)
    origin = matrix[:3] @ [*EYE, 1]
    seen = moved.radiance(origin, directions @ matrix[:3, :3].T, spp=256)
    assert seen == pytest.approx(still, abs=0.01)


def test_instances_and_other_captures_blend_as_one_capture_does():
    first, second = capture(30, seed=3), capture(30, seed=4)
    shifts = np.random.default_rng(5).uniform(-0.3, 0.3, (12, 3))
    apart = scene_of(**first)
    apart["shapes.other"] = {"type": "splats", **second}
    for shift in shifts:
        apart.add("objects", type="instance", of="other", transform={"translate": shift})
    copies = [first] + [second | {"centers": second["centers"] + shift} for shift in shifts]
    whole = scene_of(**{name: np.concatenate([c[name] for c in copies]) for name in first})
    assert apart.info()["splats"] == whole.info()["splats"] == 390
    pictures = [scene.render(spp=8, denoise=False).color for scene in (apart, whole)]
    assert np.abs(pictures[0] - pictures[1]).mean() < 1e-3


def test_a_moving_splat_is_blurred_along_its_way():
    ends = {"transform": {"translate": [-2, 0, 0]}, "transform_end": {"translate": [2, 0, 0]}}
    seen = scene_of(**one(opacities=[0.5], **ends)).radiance(EYE, DOWN, spp=8192)[0]
    assert seen == pytest.approx(0.5 * 0.3 * np.sqrt(2 * np.pi) / 4, rel=0.05)


def test_an_edited_scene_has_the_bits_of_a_new_one():
    steps = [
        ("objects.box", {"type": "box", "size": 0.5}),
        ("objects.capture.transform", {"rotate": [1, 2, 3, 40]}),
        ("objects.capture.strength", 2),
        ("objects.box.material", {"type": "metal"}),
        ("objects.capture.opacities", np.full(300, 0.1)),
        ("objects.capture", {"type": "sphere"}),
    ]
    edited = scene_of(**capture())
    edited.render(spp=1, denoise=False)
    for count, (path, value) in enumerate(steps, 1):
        edited[path] = value
        new = scene_of(**capture())
        for path, value in steps[:count]:
            new[path] = value
        pictures = [scene.render(spp=2, denoise=False).color for scene in (edited, new)]
        assert (pictures[0] == pictures[1]).all()


def test_splats_with_no_size_or_no_opacity_do_not_show():
    scales = [[0, 0, 0], [1, 1, 1], [0.3, 0.3, 0], [1e-38] * 3]
    scene = scene_of(centers=np.zeros((4, 3)), scales=scales, opacities=[1, 0, 0.5, 1])
    assert scene.radiance(EYE, DOWN, spp=256)[0] == pytest.approx(0.5 * decode(0.5), rel=0.01)


@pytest.mark.parametrize(
    ("splats", "message"),
    [
        ({"centers": [[0, 0, 0]]}, "need 'centers' and 'scales'"),
        (one(opacities=[1, 1]), "2 opacities for 1 centers"),
        (one(harmonics=np.zeros((4, 3))), "give 3, 8 or 15 for each"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(splats, message):
    with pytest.raises(irradia.Error, match=message):
        scene_of(**splats).render(size=1)
