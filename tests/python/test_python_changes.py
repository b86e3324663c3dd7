"""Changes that are refused or shared, and the files that a frame must leave alone."""

import os
import pickle
from pathlib import Path

import numpy as np
import pytest

import irradia

TRIANGLE = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
SMALL = {"size": 8, "spp": 2, "denoise": False}


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("render", {"seed": 9, "spp": -1}),
        ("image", {"exposure": 3, "tonemap": "nonsense"}),
        ("objects.sail", {"type": "mesh", "positions": TRIANGLE * 2, "uvs": np.zeros((3, 5))}),
        ("objects.new", {"type": "mesh", "positions": np.zeros((3, 2))}),
        ("environment", {"type": "image", "pixels": np.ones((2, 2, 2))}),
        ("materials.cloth.color.pixels", np.zeros((2, 2, 4))),
        ("materials.cloth.color.pixels", np.zeros((2, 0, 3))),
        ("materials.cloth", {"roughness": 1, "color": {"pixels": np.full((2, 2), np.nan)}}),
        ("camera", {"transform_matrix": np.ones((4, 4)), "fov": 10}),
    ],
)
def test_a_refused_change_changes_nothing(path, value):
    scene = irradia.Scene()
    scene["environment"] = "gradient"
    scene["materials.cloth"] = {"color": {"pixels": np.full((2, 2, 3), 0.3)}}
    scene["objects.sail"] = {"type": "mesh", "positions": TRIANGLE, "material": "cloth"}
    parts = "objects objects.sail materials.cloth materials.cloth.color environment camera"

    def state():
        return [scene[part] for part in (*parts.split(), "image", "render")]

    before, picture = state(), scene.render(**SMALL).color
    with pytest.raises(irradia.Error):
        scene[path] = value
    assert state() == before
    scene["render.seed"] = scene["render.seed"]  # So that it is built again.
    assert np.array_equal(scene.render(**SMALL).color, picture)


def test_an_array_goes_to_every_material_of_the_name(tmp_path):
    scene = irradia.Scene()
    for x in range(2):
        part = tmp_path / f"{x}.yaml"
        part.write_text("materials: {paint: {}}\nobjects: [{type: sphere, material: paint}]")
        scene.add("objects", type="file", path=part)
    scene.info()
    scene["materials.paint.color"] = {"pixels": np.ones((2, 3, 3))}
    assert [scene[f"materials.{i}.color.pixels"] for i in range(2)] == ["<array of 6>"] * 2


def test_a_frame_spares_what_its_scene_names_wherever_it_is_saved_from(tmp_path, monkeypatch):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    monkeypatch.chdir(folder)
    Path("a.yaml").write_text("objects: [{type: sphere}]\ntextures: {spare: {path: kept.png}}")
    Path("kept.png").write_text("kept")
    frame = pickle.loads(pickle.dumps(irradia.Scene.load("a.yaml").render(**SMALL)))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(irradia.Error, match="names it"):
        frame.save(folder / "kept.png")
    assert (folder / "kept.png").read_text() == "kept"
