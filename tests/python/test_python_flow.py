"""Optical flow between two states of a scene."""

import numpy as np
import pytest

import irradia

UNIT = 8  # Pixels.
CARD = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float)


@pytest.fixture
def scene(ball):
    ball["camera"] = {"type": "orthographic", "from": [0, 0, 5], "at": [0, 0, 0], "size": 4}
    ball["image"] = {"size": [32, 32]}
    return ball


def test_a_ball_that_is_moved_and_turned_flows_both_ways(scene):
    points = scene.render(passes="position").position
    before = scene.snapshot()
    scene.rotate("objects.ball", [0, 0, 1], 90)
    scene.translate("objects.ball", [0.5, 0, 0])
    x, y, z = np.moveaxis(points, 2, 0)
    expected = (z > 0)[..., None] * np.dstack([0.5 - y - x, y - x]) * UNIT
    assert before.flow_to(scene.snapshot()) == pytest.approx(expected, abs=1e-3)
    frame = scene.render(passes="flow,backward_flow,position", previous=before, next=before)
    x, y, z = np.moveaxis(frame.position, 2, 0)
    expected = (z > 0)[..., None] * np.dstack([y - x, y + x - 0.5]) * UNIT
    assert frame.backward_flow == pytest.approx(expected, abs=1e-3)
    assert np.array_equal(frame.flow, frame.backward_flow)


def test_shapes_are_matched_when_others_come_and_go(scene):
    scene.add(
        "objects", type="mesh", name="card", positions=CARD * 2, indices=[[0, 1, 2], [0, 2, 3]]
    )
    frame = scene.render(passes="object,position")
    before = scene.snapshot()
    scene.remove("objects.ball")
    scene.add("objects", type="box")
    scene["objects.card.positions"] = CARD * [3, 2, 1]
    flow = before.flow_to(scene.snapshot())
    is_ball = frame.object == 1
    assert np.array_equal(np.isnan(flow).all(axis=2), is_ball)
    expected = frame.position[..., :2] * [UNIT / 2, 0]
    assert flow[~is_ball] == pytest.approx(expected[~is_ball], abs=1e-3)


def test_a_shape_is_matched_once_it_has_become_an_instance(scene):
    scene.add("objects", type="group", name="set", objects=[{"type": "box", "size": 3}])
    before = scene.snapshot()
    lifted = {"translate": [0, 1, 0]}
    scene["objects.set.transform"] = lifted
    scene["objects.set.transform_end"] = {"translate": [9, 0, 0]}
    after = scene.snapshot()
    assert before.flow_to(after)[16, 16] == pytest.approx([0, -UNIT])
    assert after.flow_to(before)[16, 16] == pytest.approx([0, UNIT])


def test_each_of_many_spheres_follows_its_own_centre(scene):
    scene["objects.ball"] = {"type": "spheres", "centers": [[-1, 0, 0], [1, 0, 0]], "radius": 0.5}
    before = scene.snapshot()
    scene["objects.ball.centers"] = [[-1, 1, 0], [0, 0, 0]]
    flow = before.flow_to(scene.snapshot())
    assert flow[16, [8, 24]] == pytest.approx(np.array([[0, -UNIT], [-UNIT, 0]]), abs=1e-3)


def test_a_strand_that_bends_is_followed_along_its_length(scene):
    def strands(bend):
        points = [[x, y + bend * (abs(x) < 1), 0] for y in (-1, 1) for x in (-1.5, -0.5, 0.5, 1.5)]
        return {
            "type": "curves",
            "basis": "bezier",
            "points": points,
            "counts": [4, 4],
            "radius": 0.07,
        }

    scene["objects.ball"] = strands(0)
    points = scene.render(passes="position").position
    before = scene.snapshot()
    scene["objects.ball.points"] = strands(-0.8)["points"]
    is_strand = (points[..., 2] > 0) & (abs(points[..., 0]) < 1.5)
    t = points[is_strand][:, 0] / 3 + 0.5
    expected = np.outer(0.8 * 3 * t * (1 - t), [0, UNIT])
    assert is_strand.sum() > 80
    assert before.flow_to(scene.snapshot())[is_strand] == pytest.approx(expected, abs=0.4)


def test_splats_follow_their_centres_and_their_shapes_transform(scene):
    centers = np.array([[-1, 0, 0], [1, 0, 0]])
    scene["objects.ball"] = {"type": "splats", "centers": centers, "scales": [[0.3, 0.2, 0.1]] * 2}
    before = scene.snapshot()
    scene["objects.ball.centers"] = [[-1, 1, 0], [1, 0, 0]]
    scene.translate("objects.ball", [0.5, 0, 0])
    flow = before.flow_to(scene.snapshot())
    assert flow[16, [8, 24]] == pytest.approx(np.array([[0.5, -1], [0.5, 0]]) * UNIT, abs=1e-3)


def test_a_mesh_with_other_vertices_follows_its_transform_with_a_warning(scene):
    scene["objects.ball"] = {"type": "mesh", "positions": CARD, "indices": [[0, 1, 2], [0, 2, 3]]}
    before = scene.snapshot()
    scene["objects.ball.indices"] = [[0, 1, 2]]
    scene["objects.ball.positions"] = CARD[:3]
    scene.translate("objects.ball", [1, 0, 0])
    with pytest.warns(irradia.SceneWarning, match="number of vertices"):
        assert before.flow_to(scene.snapshot())[16, 16] == pytest.approx([UNIT, 0])


def test_a_cage_that_deforms_is_followed_or_else_gives_a_warning(scene):
    cage = {
        "type": "mesh",
        "positions": CARD,
        "corners": [0, 1, 2, 3],
        "subdivision": "catmull-clark",
    }
    scene["objects.ball"] = cage
    before = scene.snapshot()
    scene["objects.ball.positions"] = np.add(CARD, [0.5, 0, 0])
    with pytest.warns(irradia.SceneWarning, match="has no 'levels'"):
        before.flow_to(scene.snapshot())
    scene["objects.ball"] = cage | {"levels": 2}
    before = scene.snapshot()
    scene["objects.ball.positions"] = np.add(CARD, [0.5, 0, 0])
    assert before.flow_to(scene.snapshot())[16, 16] == pytest.approx([UNIT / 2, 0], abs=1e-4)


def test_a_state_of_another_size_or_scene_is_refused(scene):
    with pytest.raises(irradia.Error, match="give both the same size"):
        scene.render(passes="flow", next=scene.snapshot(size=8))
    other = irradia.Scene()
    other.add("objects", type="sphere")
    with pytest.raises(ValueError, match="of the same scene"):
        scene.snapshot().flow_to(other.snapshot())
