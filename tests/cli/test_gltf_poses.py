"""Nodes, animations, skins and morph targets, against closed forms."""

import numpy as np
import pytest
from gltf_builder import SQUARE, Gltf, turn
from gltf_viewer import Viewer

X, Y, Z = np.eye(3)


def about_z(degrees: float) -> np.ndarray:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def assert_spans(viewer: Viewer, gltf: Gltf, points: np.ndarray, *options: str) -> None:
    expected = [np.min(points, axis=0), np.max(points, axis=0)]
    assert np.allclose(viewer.bounds(gltf, *options), expected, rtol=0, atol=2e-4)


def at(time: float) -> tuple[str, str]:
    return "--set", f"import.time={time}"


# With no symmetry, so that its bounds tell which way it has turned.
KITE = np.array([[1, 0, 0], [4, 0, 0], [3, 2, 0], [1, 1, 0]], dtype=float)


def kite(**node: object) -> Gltf:
    gltf = Gltf()
    gltf.place(gltf.square(KITE), **node)
    return gltf


def test_a_node_scales_then_turns_then_moves_inside_its_parent(viewer: Viewer) -> None:
    gltf = kite(scale=[2, 3, 1], rotation=turn(Z, 30), translation=[1, 2, 3])
    matrix = np.array([[1, 0.5, 0, 7], [0, 0, 2, 8], [0, -1, 0, 9], [0, 0, 0, 1]])
    gltf.add("nodes", children=[0], matrix=list(matrix.T.flat))
    inner = (KITE * [2, 3, 1]) @ about_z(30).T + [1, 2, 3]
    assert_spans(viewer, gltf, inner @ matrix[:3, :3].T + matrix[:3, 3])


@pytest.mark.slow
def test_a_deep_hierarchy(viewer: Viewer) -> None:
    depth = 100_000
    gltf = kite()
    for child in range(depth):
        gltf.add("nodes", children=[child], translation=[0, 0, 1 / depth])
    assert_spans(viewer, gltf, KITE + Z)


def test_unused_vertices_do_not_count(viewer: Viewer) -> None:
    gltf = Gltf()
    positions = gltf.accessor([[99, 99, 99], *KITE])
    gltf.place({"attributes": {"POSITION": positions}, "indices": gltf.accessor([2, 3, 4], "u1")})
    assert_spans(viewer, gltf, KITE[1:])


def test_scenes_choose_their_nodes(viewer: Viewer) -> None:
    gltf = kite()
    gltf.add("scenes", nodes=[0], name="Low")
    gltf.add("scenes", nodes=[gltf.add("nodes", mesh=0, translation=[0, 5, 0])])
    assert_spans(viewer, gltf, KITE)
    assert_spans(viewer, gltf, KITE + 5 * Y, "--set", "import.scene=1")
    gltf.json["scene"] = 1
    assert_spans(viewer, gltf, KITE + 5 * Y)
    assert_spans(viewer, gltf, KITE, "--set", "import.scene=Low")


def test_a_hidden_node_hides_the_meshes_and_lights_below_it(viewer: Viewer) -> None:
    gltf = kite()
    shown = {"KHR_node_visibility": {"visible": True}}
    children = [gltf.add("nodes", mesh=0, translation=[9, 9, 9], extensions=shown)]
    children += [gltf.light({"type": "point"}), gltf.front_camera()]
    gltf.add("nodes", children=children, extensions={"KHR_node_visibility": {"visible": False}})
    assert_spans(viewer, gltf, KITE)
    summary = viewer.describe(gltf)
    assert (summary["lights"], len(summary["cameras"])) == (0, 1)


def test_a_node_scaled_to_nothing_is_not_an_error(viewer: Viewer) -> None:
    gltf = Gltf()
    gltf.place(gltf.square(material=gltf.unlit()), scale=[1, 1, 0])
    gltf.add("nodes", mesh=0, scale=[0, 0, 0])
    gltf.front_camera()
    assert np.allclose(viewer.draw(gltf), 1)


def test_gpu_instances_come_before_their_node(viewer: Viewer) -> None:
    gltf = kite(scale=[2, 2, 2])
    rotations = np.round(np.array([turn(Z, 0), turn(Z, 180)]) * 32767)
    attributes = {
        "TRANSLATION": gltf.accessor([[0, 0, 1], [0, -1, 0]]),
        "ROTATION": gltf.accessor(rotations, "i2", normalized=True),
        "SCALE": gltf.accessor([[1, 1, 1], [3, 1, 1]]),
    }
    gltf.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    assert_spans(viewer, gltf, 2 * np.vstack([KITE + Z, KITE * [-3, -1, 1] - Y]))


@pytest.mark.parametrize(
    ("how", "time", "height"),
    [
        ("LINEAR", -1, 10),
        ("LINEAR", 1.5, 12.5),
        ("LINEAR", 3, 20),
        ("LINEAR", 3.25, 15),
        ("LINEAR", 9, 0),
        ("STEP", 2.9, 10),
        ("STEP", 3, 20),
    ],
)
def test_keys_interpolate_and_hold_at_the_ends(
    viewer: Viewer, how: str, time: float, height: float
) -> None:
    gltf = kite()
    gltf.animate(0, "translation", [1, 3, 4], [10 * Z, 20 * Z, 0 * Z], how)
    assert_spans(viewer, gltf, KITE + height * Z, *at(time))


def test_a_cubic_spline_reproduces_a_cubic(viewer: Viewer) -> None:
    cubic = np.polynomial.Polynomial([1, -2, 0.5, 0.25])
    slope, unused = cubic.deriv(), 99
    keys = [unused, cubic(1), slope(1), slope(4), cubic(4), unused]
    gltf = kite()
    gltf.animate(0, "translation", [1, 4], np.outer(keys, Z), "CUBICSPLINE")
    assert_spans(viewer, gltf, KITE + cubic(1.7) * Z, *at(1.7))
    assert_spans(viewer, gltf, KITE + cubic(4) * Z, *at(5))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_rotation_turns_steadily_by_the_short_way(viewer: Viewer, sign: int) -> None:
    gltf = kite()
    gltf.animate(0, "rotation", [0, 1], [turn(Z, 0), sign * np.array(turn(Z, 160))])
    assert_spans(viewer, gltf, KITE @ about_z(40).T, *at(0.25))


def test_a_splined_rotation_is_normalised(viewer: Viewer) -> None:
    gltf, flat = kite(), [0] * 4
    keys = [flat, turn(Z, 0), flat, flat, turn(Z, 140), flat]
    gltf.animate(0, "rotation", [0, 1], keys, "CUBICSPLINE")
    assert_spans(viewer, gltf, KITE @ about_z(70).T, *at(0.5))


def test_animations_are_chosen_by_name_or_position(viewer: Viewer) -> None:
    gltf = kite()
    gltf.animate(0, "translation", [0], [Z])
    gltf.animate(0, "scale", [0], [[2, 2, 2]], name="Grow")
    assert viewer.describe(gltf)["animations"] == ["0", "Grow"]
    assert_spans(viewer, gltf, KITE)
    assert_spans(viewer, gltf, KITE + Z, *at(0))
    assert_spans(viewer, gltf, KITE * 2, "--animation", "Grow")
    assert_spans(viewer, gltf, KITE * 2, "--animation", "1")
    assert "no animation 'Run'; the file has '0', 'Grow'" in viewer.error(
        gltf, "--animation", "Run"
    )


def test_morph_weights_come_from_the_animation_the_node_or_the_mesh(viewer: Viewer) -> None:
    gltf = kite()
    lift = gltf.add(
        "accessors", type="VEC3", componentType=5126, count=4, sparse=gltf.sparse([2], [Z])
    )
    mesh = gltf.json["meshes"][0]
    mesh["primitives"][0]["targets"] = [{"POSITION": gltf.accessor(KITE)}, {"POSITION": lift}]
    gltf.animate(0, "weights", [0, 2], [0, 0, 4, 8])

    def morphed(growth: float, height: float) -> np.ndarray:
        return KITE * (1 + growth) + np.outer([0, 0, height, 0], Z)

    assert_spans(viewer, gltf, KITE)
    mesh["weights"] = [0.5, 2]
    assert_spans(viewer, gltf, morphed(0.5, 2))
    gltf.json["nodes"][0]["weights"] = [0, -1]
    assert_spans(viewer, gltf, morphed(0, -1))
    assert_spans(viewer, gltf, morphed(1, 2), *at(0.5))
    gltf.add("nodes", mesh=0)
    assert_spans(viewer, gltf, np.vstack([morphed(0, -1), morphed(0.5, 2)]))
    gltf.animate(0, "weights", [0, 2], [0, 4])
    assert "the mesh has 2 targets" in viewer.error(gltf, "--animation", "1")


def test_a_skin_on_a_mesh_with_no_joints_is_ignored(viewer: Viewer) -> None:
    gltf = kite(translation=[0, 0, 1], skin=0)
    gltf.add("skins", joints=[gltf.add("nodes", translation=[9, 9, 9])])
    assert_spans(viewer, gltf, KITE + Z)


def add_skin(gltf: Gltf, elbow_weights: np.ndarray, sets: int = 1) -> int:
    """Gives node 0 a shoulder at the origin and an elbow at x = 2. Returns the elbow."""
    elbow = gltf.add("nodes", translation=[2, 0, 0])
    shoulder = gltf.add("nodes", children=[elbow])
    to_elbow = np.eye(4)
    to_elbow[3, 0] = -2
    binds = gltf.accessor([np.eye(4), to_elbow])
    gltf.json["nodes"][0]["skin"] = gltf.add(
        "skins", joints=[shoulder, elbow], inverseBindMatrices=binds
    )
    weights = np.outer(1 - elbow_weights, [1, 0, 0, 0]) + np.outer(elbow_weights, [0, 0, 0, 1])
    attributes = gltf.json["meshes"][0]["primitives"][0]["attributes"]
    for n in range(sets):
        attributes[f"JOINTS_{n}"] = gltf.accessor([[0, 200, 200, 1]] * 4, "u1")
        attributes[f"WEIGHTS_{n}"] = gltf.accessor(weights * (np.arange(4) * sets // 4 == n))
    return elbow


@pytest.mark.parametrize(("sets", "place"), [(1, 0), (2, 0), (1, 5e6 + 0.1)])
def test_a_skin_follows_its_joints_after_morphing_and_ignores_its_node(
    viewer: Viewer, sets: int, place: float
) -> None:
    gltf = kite(translation=[50, 50, 50], weights=[1])
    gltf.json["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": gltf.accessor([Y] * 4)}]
    share = np.array([0, 1, 0.25, 0.5])
    elbow = add_skin(gltf, share, sets)
    gltf.json["nodes"][elbow + 1]["translation"] = [0, 0, place]
    gltf.animate(elbow, "rotation", [0, 1], [turn(Z, 0), turn(Z, 120)])
    straight = KITE + Y
    bent = (straight - 2 * X) @ about_z(60).T + 2 * X
    assert_spans(viewer, gltf, straight + share[:, None] * (bent - straight) + place * Z, *at(0.5))


@pytest.mark.parametrize("scale", [[1, 0.5, 2], [-1, 0.5, 2]])
def test_a_rigid_skin_shades_as_the_same_node_transform(viewer: Viewer, scale: list[float]) -> None:
    def draw(is_skinned: bool) -> np.ndarray:
        gltf = Gltf()
        bumps = {"index": gltf.texture([[[150, 170, 240]]])}
        pbr = {"metallicFactor": 0}
        primitive = gltf.square(
            SQUARE * 9,
            material=gltf.add("materials", normalTexture=bumps, pbrMetallicRoughness=pbr),
        )
        primitive["attributes"]["NORMAL"] = gltf.accessor([[0, 0.28, 0.96]] * 4)
        primitive["attributes"]["TANGENT"] = gltf.accessor([[1, 0, 0, 1]] * 4)
        children = [gltf.place(primitive)]
        if is_skinned:
            children.append(add_skin(gltf, np.ones(4)) + 1)
        gltf.add("nodes", children=children, scale=scale, rotation=turn(Y, 20))
        gltf.light({"type": "directional"}, rotation=turn([0.6, 0.8, 0], -30))
        gltf.front_camera()
        return viewer.draw(gltf)

    rigid = draw(False)
    assert rigid.min() > 0.02
    assert np.allclose(draw(True), rigid, rtol=0.01)
