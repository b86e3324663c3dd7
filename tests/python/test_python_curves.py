"""Curves, against spheres that are swept in small steps, and against closed forms."""

import numpy as np
import pytest

import irradia

ALONG_X = [[-1, 0, 0], [1, 0, 0]]
FRONT = {"type": "orthographic", "from": [0, 0, 5], "at": [0, 0, 0], "size": 2}
ARCH = np.array([[-1, 0, 0], [-0.5, 1, 0], [0.7, 1.2, 0], [1, -0.3, 0]])

# Each row multiplies one of 1, t, t^2 and t^3.
BASES = {
    "bezier": np.array([[1, 0, 0, 0], [-3, 3, 0, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]),
    "bspline": np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6,
    "catmull-rom": np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2,
}


def scene_of(isa=None, **curves):
    scene = irradia.Scene(threads=2, isa=isa)
    scene["objects.strands"] = {"type": "curves", **curves}
    scene["environment"] = {"type": "constant"}
    scene["camera"] = FRONT
    scene["render"] = {"denoise": False}
    return scene


def entries(origins, directions, centers, radii):
    """The distance at which each ray first enters any of the spheres."""
    square = (directions**2).sum(-1)[:, None]
    closest = (directions @ centers.T - (directions * origins).sum(-1)[:, None]) / square
    apart = (centers**2).sum(-1) - 2 * origins @ centers.T + (origins**2).sum(-1)[:, None]
    inside = radii**2 - apart + closest**2 * square
    t = closest - np.sqrt(np.abs(inside) / square)
    return np.where((inside > 0) & (t > 0), t, np.inf).min(axis=1)


def swept(ends, radii, steps):
    w = np.linspace(0, 1, steps)[:, None]
    centers = ends[:, :1] * (1 - w) + ends[:, 1:] * w
    return centers.reshape(-1, 3), (radii[:, :1] * (1 - w.T) + radii[:, 1:] * w.T).ravel()


def rays_at(rng, targets, distance=6):
    origins = rng.normal(size=targets.shape)
    origins *= distance / np.linalg.norm(origins, axis=1, keepdims=True)
    return origins, (targets - origins) * rng.uniform(0.1, 3, (len(targets), 1))


def share_that_agrees(found, expected, tolerance):
    return np.isclose(found, expected, rtol=0, atol=tolerance).mean()


@pytest.mark.parametrize("isa", [None, "scalar"])
def test_a_segment_is_what_its_sphere_sweeps(isa):
    rng = np.random.default_rng(1)
    ends = rng.uniform(-1, 1, (12, 1, 3)) + rng.uniform(-0.4, 0.4, (12, 2, 3))
    radii = rng.uniform(0, 0.4, (12, 2))
    ends[0, 1], radii[1, 1] = ends[0, 0], 0  # One is a ball, and one a cone.
    scene = scene_of(isa, points=ends.reshape(-1, 3), counts=[2] * 12, radii=radii.ravel())
    origins, directions = rays_at(rng, rng.uniform(-1, 1, (1000, 3)))
    axes = np.concatenate([ends[1:, 0] - ends[1:, 1], ends[1:, 1] - ends[1:, 0]])
    origins[:22], directions[:22] = np.tile(ends[1:, 0], (2, 1)) - 40 * axes + 0.01, axes
    expected = entries(origins, directions, *swept(ends, radii, 400))
    assert 0.5 < np.isfinite(expected).mean() < 0.95
    hits = scene.intersect(origins, directions)
    assert share_that_agrees(hits.distance, expected, 2e-3) > 0.998
    assert share_that_agrees(hits.distance[:22], expected[:22], 2e-3) == 1
    assert (scene.occluded(origins, directions) == np.isfinite(hits.distance)).all()


@pytest.mark.parametrize("stretch", [1, [1, 2, 0.5]])
def test_long_thin_strands_that_lie_askew_are_all_found(stretch):
    rng = np.random.default_rng(2)
    roots, way = rng.uniform(-0.5, 0.5, (3000, 3)), rng.normal([1, 1, 1], 0.1, (3000, 3))
    radius = 2e-4
    points = np.stack([roots - way, roots + way], axis=1).reshape(-1, 3)
    scene = scene_of(points=points, counts=[2] * 3000, radius=radius, transform={"scale": stretch})
    origins, directions = rays_at(rng, roots[:300] + rng.normal(0, radius, (300, 3)))

    # By the quadratic of an endless cylinder.
    axis = way / np.linalg.norm(way, axis=1, keepdims=True)
    start, drift = np.cross(origins[:, None] - roots, axis), np.cross(directions[:, None], axis)
    a, b, c = (drift**2).sum(-1), (start * drift).sum(-1), (start**2).sum(-1) - radius**2
    t = (-b - np.sqrt(np.abs(b * b - a * c))) / a
    along = ((origins[:, None] + t[..., None] * directions[:, None] - roots) * way).sum(-1)
    is_hit = (b * b > a * c) & (np.abs(along) < (way**2).sum(-1))
    expected = np.where(is_hit, t, np.inf).min(axis=1)
    assert 0.5 < np.isfinite(expected).mean() < 0.95
    found = scene.intersect(origins * stretch, directions * stretch).distance
    assert share_that_agrees(found, expected, 1e-3) > 0.99


@pytest.mark.parametrize("basis", BASES)
def test_a_cubic_strand_follows_its_polynomial(basis):
    radii = np.array([0.05, 0.1, 0.03, 0.08])
    powers = np.linspace(0, 1, 1000)[:, None] ** np.arange(4)
    centers, widths = powers @ BASES[basis] @ ARCH, powers @ BASES[basis] @ radii
    rng = np.random.default_rng(3)
    origins, directions = rays_at(rng, centers + rng.normal(0, 0.05, centers.shape))
    scene = scene_of(points=ARCH, radii=radii, basis=basis)
    hits = scene.intersect(origins, directions)
    is_hit = np.isfinite(hits.distance)
    assert (is_hit == np.isfinite(entries(origins, directions, centers, widths))).mean() > 0.98
    gaps = np.linalg.norm(hits.point[is_hit, None] - centers, axis=-1) - widths
    assert np.abs(gaps.min(axis=1)).max() < 1e-3
    nearest = gaps.argmin(axis=1)
    outward = (hits.point[is_hit] - centers[nearest]) / widths[nearest, None]
    assert np.abs(hits.normal[is_hit] - outward).max() < 0.06
    assert np.abs(hits.uv[is_hit, 0] - nearest / 999).max() < 0.01
    low, high = scene.bounds("objects")
    assert low == pytest.approx((centers - widths[:, None]).min(axis=0), abs=1e-3)
    assert high == pytest.approx((centers + widths[:, None]).max(axis=0), abs=1e-3)


def test_a_flat_strand_faces_each_ray():
    scene = scene_of(points=ALONG_X, radius=0.2, profile="flat")
    offsets = np.array([-0.21, -0.1, 0, 0.19])
    for way in np.array([[0, 0, -1], [0.5, -0.6, 0.8]]):
        facing = -way * [0, 1, 1]
        targets = offsets[:, None] * np.cross(facing, [1, 0, 0])
        hits = scene.intersect(targets - 3 * way, way)
        assert hits.distance == pytest.approx([np.inf, 3, 3, 3], abs=1e-5)
        assert hits.normal[1:] == pytest.approx(np.tile(facing, (3, 1)), abs=1e-5)
        assert hits.uv[1:, 1] == pytest.approx(0.5 + offsets[1:] / 0.4, abs=1e-4)


@pytest.mark.parametrize("profile", ["round", "flat"])
def test_a_ray_from_inside_leaves_its_strand_unhindered(profile):
    x = np.linspace(-1, 1, 21)
    scene = scene_of(points=np.stack([x, 0 * x, 0 * x], 1), radius=0.1, profile=profile)
    rng = np.random.default_rng(4)
    origins = rng.uniform([-1, -0.07, -0.07], [1, 0.07, 0.07], (2000, 3))
    assert not scene.occluded(origins, rng.normal(size=(2000, 3))).any()
    assert scene.intersect([5, 0, 0], [-1, 0, 0]).distance == pytest.approx(
        3.9 if profile == "round" else np.inf
    )


def tuft(count=200, seed=5):
    rng = np.random.default_rng(seed)
    points = rng.uniform(-0.6, 0.6, (count, 1, 3)) + rng.normal(0, 0.2, (count, 4, 3))
    return {"points": points.reshape(-1, 3), "counts": [4] * count, "basis": "bspline"}


@pytest.mark.parametrize("profile", ["round", "flat"])
@pytest.mark.parametrize("material", ["diffuse", "hair"])
def test_a_white_tuft_vanishes_under_an_even_sky(material, profile):
    scene = scene_of(**tuft(), profile=profile, material={"type": material, "color": 1})
    frame = scene.render(size=32, spp=16, passes=["object"])
    assert frame.object.mean() > 0.1
    assert frame.color[frame.object == 1, :3].mean() == pytest.approx(1, abs=0.01)


def test_a_hair_scatters_alike_whether_it_is_round_or_flat():
    across = np.linspace(-0.0095, 0.0095, 9)
    seen = []
    for profile in "round", "flat":
        scene = scene_of(points=ALONG_X, profile=profile, material={"type": "hair"})
        scene["environment"] = {"type": "gradient"}
        seen.append(scene.radiance([[0, y, 1] for y in across], [0.3, 0, -1], spp=64))
    assert seen[1] == pytest.approx(seen[0], abs=0.002)


def test_a_lone_strand_does_not_shadow_itself():
    x = np.linspace(-2, 2, 41)
    points = np.stack([x, 0.3 * x, 0.5 * x], 1)
    scene = scene_of(points=points, radius=0.3, material={"type": "diffuse", "color": 0.5})
    assert scene.render(size=16, spp=64).color[7:9, 6:10, :3].mean() == pytest.approx(0.5, rel=0.01)


def test_light_finds_its_way_out_of_a_glass_strand():
    tinted = {"type": "glass", "ior": 1, "absorption_color": 0.5, "absorption_distance": 1}
    scene = scene_of(points=[[-2, 0, 0], [2, 0, 0]], radius=0.5, material=tinted)
    y = np.array([0, 0.3])
    seen = scene.radiance(np.stack([0 * y, y, 0 * y + 3], 1), [0, 0, -1], spp=4)[:, 0]
    assert seen == pytest.approx(0.5 ** (2 * np.sqrt(0.25 - y * y)), rel=0.005)


@pytest.mark.parametrize("width", [0.4, 1, 10])
def test_a_tube_has_the_surface_of_its_curve_at_a_corner(width):
    points = np.array([[-width, -0.5, 0], [0, 0.5, 0], [width, -0.5, 0]])
    positions = scene_of(points=points, radius=0.15).triangles("objects").positions
    gaps = []
    for start, way in zip(points, np.diff(points, axis=0), strict=False):
        w = np.clip((positions - start) @ way / (way @ way), 0, 1)
        gaps.append(np.linalg.norm(positions - start - np.outer(w, way), axis=1))
    assert np.min(gaps, axis=0) == pytest.approx(0.15, abs=0.001)
    assert positions[:, 1].max() == pytest.approx(0.65, abs=0.002)


def test_a_glowing_strand_is_sampled_as_a_lamp():
    """Under a long tube, the irradiance is pi L r / d."""
    scene = scene_of(points=[[-9, 1, 0], [9, 1, 0]], material={"type": "emissive", "color": 100})
    scene["environment"] = {"type": "constant", "color": 0}
    scene["objects.floor"] = {"type": "plane", "material": {"type": "diffuse", "color": 0.5}}
    seen = scene.radiance([0, 0.5, 1], [0, -0.5, -1], spp=8192)[0]
    assert scene.info()["lamps"] > 0
    assert seen == pytest.approx(0.5 * 100 * 0.01, rel=0.03)


def test_colours_and_uvs_are_for_points_or_for_strands():
    points = np.array([[-1, 0, 0], [1, 0, 0], [-1, 1, 0], [1, 1, 0]])
    shown = {"type": "principled", "unlit": True, "color": {"type": "vertex_color"}}
    rays = [[0.5, 0, 3], [-0.5, 1, 3]], [0, 0, -1]
    colors = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]]
    scene = scene_of(points=points, counts=[2, 2], colors=colors, material=shown)
    scene["objects.strands.uvs"] = [[0.1, 0.2], [0.3, 0.4]]
    seen = scene.radiance(*rays, spp=1)[:, :3]
    assert seen == pytest.approx(np.array([[0.25, 0.75, 0], [0.25, 0, 0.75]]), abs=1e-4)
    assert scene.intersect(*rays).uv == pytest.approx(np.array([[0.1, 0.2], [0.3, 0.4]]))
    scene["objects.strands.colors"] = colors[1:3]
    assert scene.radiance(*rays, spp=1)[:, :3] == pytest.approx(np.array(colors[1:3]), abs=1e-4)


def test_an_edited_scene_has_the_bits_of_a_new_one():
    beads = {"type": "spheres", "centers": tuft(20, 6)["points"], "radius": 0.05}
    steps = [
        ("objects.beads", beads),
        ("objects.strands", {"type": "curves", **tuft()}),
        ("objects.box", {"type": "box", "size": 0.3}),
        ("objects.strands.transform", {"rotate": [1, 2, 3, 40]}),
        ("objects.strands.profile", "flat"),
        ("objects.strands.material", {"type": "glass"}),
    ]
    edited = scene_of(points=ALONG_X)
    del edited["objects.strands"]
    for count, (path, value) in enumerate(steps, 1):
        edited[path] = value
        new = scene_of(points=ALONG_X)
        del new["objects.strands"]
        for path, value in steps[:count]:
            new[path] = value
        assert (edited.render(size=32, spp=2).color == new.render(size=32, spp=2).color).all()


def test_strands_that_were_cut_away_are_left_out():
    scene = scene_of(points=[[0, 5, 0], *ALONG_X], counts=[0, 1, 2])
    assert (scene.info()["strands"], scene.info()["spheres"]) == (1, 0)
    assert scene.bounds("objects")[1] == pytest.approx([1.01, 0.01, 0.01])


@pytest.mark.parametrize(
    ("curves", "message"),
    [
        ({}, "need 'points'"),
        ({"points": ARCH, "counts": [2, 3]}, "add up to 5, but there are 4 points"),
        ({"points": ARCH, "counts": [2**31 - 1] * 2 + [6]}, "add up to 4294967300"),
        ({"points": ARCH[:3], "basis": "bezier"}, "has 3 points, but a Bezier curve has 4, 7"),
        ({"points": ARCH[:3], "basis": "bspline"}, "at least 4"),
        ({"points": ARCH, "radii": [1, 1]}, "2 radii; give one for each of the 4 points"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(curves, message):
    with pytest.raises(irradia.Error, match=message):
        scene_of(**curves).render(size=1)
