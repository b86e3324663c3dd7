"""Cameras, lights, variants, points and lines; and the Khronos sample models."""

from pathlib import Path

import numpy as np
import pytest
from gltf_builder import SQUARE, Gltf, turn
from gltf_viewer import Viewer
from PIL import Image


def test_cameras_keep_the_files_order_angle_and_aspect(viewer: Viewer) -> None:
    gltf = Gltf()
    gltf.place(gltf.square(SQUARE / 2, material=gltf.unlit(doubleSided=True)))
    lens = {"yfov": 2 * np.arctan(1 / 4), "aspectRatio": 2, "znear": 0.1}
    wide = gltf.add("cameras", type="perspective", perspective=lens, name="Wide")
    gltf.json["nodes"][gltf.front_camera()]["name"] = "Flat"
    gltf.add(
        "nodes",
        camera=wide,
        translation=[-0.5, 0, -4],
        rotation=turn([0, 1, 0], 180),
        scale=[9] * 3,
    )
    assert viewer.describe(gltf)["cameras"] == ["Wide", "Flat"]

    expected = np.zeros((8, 16))
    expected[2:6, 4:8] = 1
    assert np.allclose(viewer.draw(gltf)[..., 0], expected)
    expected = np.pad(np.ones((8, 8)), 4)
    assert np.allclose(viewer.draw(gltf, "--camera", "Flat", "--size", "16x16")[..., 0], expected)


def test_a_tilted_camera_is_still_level_when_it_is_moved(viewer: Viewer) -> None:
    gltf = Gltf()
    gltf.place(gltf.square(material=gltf.unlit(doubleSided=True)))
    lens = gltf.add("cameras", type="perspective", perspective={"yfov": 0.8, "znear": 0.1})
    gltf.add("nodes", camera=lens, translation=[0, 3, 3], rotation=turn([1, 0, 0], -45))
    picture = viewer.draw(gltf, "--look-from", "3,0,3", "--look-at", "0,0,0")
    assert picture.any()
    assert np.array_equal(picture, picture[::-1])


def white_wall() -> Gltf:
    gltf = Gltf()
    matte = {"KHR_materials_specular": {"specularFactor": 0}}
    material = gltf.add("materials", pbrMetallicRoughness={"metallicFactor": 0}, extensions=matte)
    gltf.place(gltf.square(material=material))
    gltf.front_camera()
    return gltf


def test_a_directional_light_is_in_lux(viewer: Viewer) -> None:
    gltf = white_wall()
    light = {"type": "directional", "intensity": 4, "color": [1, 0.5, 0.25]}
    gltf.light(light, rotation=turn([0, 1, 0], 60), scale=[5, 5, 5])
    assert np.allclose(viewer.draw(gltf), np.array([1, 0.5, 0.25]) * 4 * 0.5 / np.pi, rtol=0.01)


@pytest.mark.parametrize("kind", ["point", "spot"])
def test_point_and_spot_lights_are_in_candela(viewer: Viewer, kind: str) -> None:
    gltf = white_wall()
    inner, outer, height = 0.2, 0.5, 2
    cone = {"innerConeAngle": inner, "outerConeAngle": outer}
    gltf.light(
        {"type": kind, "intensity": 7, "spot": cone}, translation=[0, 0, height], scale=[3] * 3
    )
    x = (np.arange(16) + 0.5) / 8 - 1
    cos = height / np.sqrt(x**2 + x[:, None] ** 2 + height**2)
    expected = 7 * cos**3 / height**2 / np.pi
    if kind == "spot":
        expected *= np.clip((cos - np.cos(outer)) / (np.cos(inner) - np.cos(outer)), 0, 1) ** 2
    assert np.allclose(viewer.draw(gltf)[..., 1], expected, rtol=0.01, atol=1e-4)


@pytest.mark.parametrize("kind", ["point", "spot"])
def test_a_light_ends_at_its_range_whatever_its_nodes_scale(viewer: Viewer, kind: str) -> None:
    gltf = white_wall()
    height, reach = 1, 1.4
    cone = {"innerConeAngle": 1.4, "outerConeAngle": 1.5}
    light = {"type": kind, "intensity": 7, "range": reach, "spot": cone}
    gltf.light(light, translation=[0, 0, height], scale=[3] * 3)
    x = (np.arange(16) + 0.5) / 8 - 1
    distance = np.sqrt(x**2 + x[:, None] ** 2 + height**2)
    expected = 7 * height / distance**3 / np.pi * np.maximum(1 - (distance / reach) ** 4, 0)
    assert np.allclose(viewer.draw(gltf, "--strict")[..., 1], expected, rtol=0.01, atol=1e-4)


def test_exposure_follows_a_models_own_lights(viewer: Viewer) -> None:
    def level(lux: float) -> float:
        gltf = white_wall()
        gltf.light({"type": "directional", "intensity": lux})
        viewer.irradia.run(viewer.path(gltf), "--size", 16, "--spp", 64, "-o", "wall.png")
        return np.median(Image.open(viewer.folder / "wall.png"))

    lamp, sun = level(3), level(1e5)
    assert sun == pytest.approx(lamp, abs=5)
    assert 180 < sun < 250  # Far above middle grey, at 118, and not burnt out.


def test_variants_swap_only_the_materials_that_they_map(viewer: Viewer) -> None:
    gltf = Gltf()
    mappings = [{"material": gltf.unlit([0, 0, 1]), "variants": [1, 2]}]
    extensions = {"KHR_materials_variants": {"mappings": mappings}}
    gltf.place(gltf.square(material=gltf.unlit([1, 0, 0]), extensions=extensions))
    gltf.front_camera()
    names = ["Plain", "Sky", "Deep Sea"]
    gltf.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": n} for n in names]}}
    assert viewer.describe(gltf)["variants"] == names
    assert np.allclose(viewer.draw(gltf), [1, 0, 0])
    assert np.allclose(viewer.draw(gltf, "--variant", "Plain"), [1, 0, 0])
    assert np.allclose(viewer.draw(gltf, "--variant", "Deep Sea"), [0, 0, 1])
    assert "the file has 'Plain', 'Sky', 'Deep Sea'" in viewer.error(gltf, "--variant", "Red")


@pytest.mark.parametrize(("mode", "edges"), [(0, ""), (1, "BT"), (2, "BRTL"), (3, "BRT")])
def test_points_and_lines_show_where_they_lie(viewer: Viewer, mode: int, edges: str) -> None:
    gltf = Gltf()
    # The corners fall on the centres of the picture's corner pixels.
    attributes = {
        "POSITION": gltf.accessor(SQUARE * 1500),
        "COLOR_0": gltf.accessor([[0, 0.5, 0]] * 4),
    }
    gltf.place(
        {"attributes": attributes, "mode": mode, "material": gltf.unlit()}, scale=[1 / 1600] * 3
    )
    gltf.front_camera()
    expected = np.zeros((16, 16))
    expected[::15, ::15] = 0.5
    for edge in edges:
        expected[{"B": np.s_[-1], "T": np.s_[0], "L": np.s_[:, 0], "R": np.s_[:, -1]}[edge]] = 0.5
    assert np.allclose(viewer.draw(gltf)[..., 1], expected, atol=1e-4)


def test_a_dense_cloud_just_closes_up(viewer: Viewer) -> None:
    gltf, steps = Gltf(), np.linspace(-1, 1, 201)
    positions = gltf.accessor([[x, y, 0] for x in steps for y in steps])
    gltf.place({"attributes": {"POSITION": positions}, "mode": 0, "material": gltf.unlit()})
    gltf.front_camera()
    assert viewer.draw(gltf).mean() > 0.95
    assert viewer.bounds(gltf)[1, 2] < steps[1] - steps[0]


@pytest.mark.slow
def test_every_sample_model_loads(viewer: Viewer, test_data: Path) -> None:
    models = [*test_data.glob("assets/gltf/*/*/*.gltf"), *test_data.glob("assets/gltf/*/*/*.glb")]
    assert models
    for model in models:
        summary = viewer.describe(model)
        assert summary["triangles"] > 0, model
        assert not summary["warnings"], model


def difference(a: np.ndarray, b: np.ndarray) -> float:
    return np.abs(a - b).mean() / b.mean()


def test_the_duck_is_the_same_in_five_encodings(viewer: Viewer, test_data: Path) -> None:
    options = ("--size", "96", "--integrator", "simple", "--filter", "box", "--spp", "16")
    ducks = {
        path.parent.name: viewer.draw(path, *options)
        for path in test_data.glob("assets/gltf/Duck/*/Duck.gl*")
    }
    assert ducks["glTF"].mean() > 0.005
    assert np.array_equal(ducks["glTF-Binary"], ducks["glTF"])
    assert np.array_equal(ducks["glTF-Embedded"], ducks["glTF"])
    assert difference(ducks["glTF-Draco"], ducks["glTF"]) < 0.01
    assert difference(ducks["glTF-Quantized"], ducks["glTF"]) < 0.01


def test_the_fox_runs_the_same_when_compressed(viewer: Viewer, test_data: Path) -> None:
    plain, packed = (
        test_data / f"assets/gltf/Fox/glTF-{kind}/Fox.glb" for kind in ("Binary", "Meshopt")
    )
    running = ("--animation", "Run", "--set", "import.time=0.4")
    assert np.allclose(viewer.bounds(packed, *running), viewer.bounds(plain, *running), atol=0.5)
    assert not np.allclose(viewer.bounds(plain), viewer.bounds(plain, *running), atol=5)
