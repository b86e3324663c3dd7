"""Building and editing scenes, from plain values and from arrays."""

import copy
import json
import pickle
import re
import warnings
from pathlib import Path

import numpy as np
import pytest
from gltf_builder import SQUARE, Gltf, encode_image
from harness import ROOT

import irradia
from irradia import _library

QUAD = [[0, 1, 2], [0, 2, 3]]
UVS = (SQUARE[:, :2] + 1) / 2


def test_the_prototypes_are_those_of_the_header():
    header = (ROOT / "include/irradia.h").read_text()
    scalars = {"size_t": "c_ulong", "uint32_t": "c_uint", "double": "c_double", "void": None}
    scalars |= dict.fromkeys(("ir_status", "ir_format", "int"), "c_int")
    for name, types in _library.PROTOTYPES.items():
        result, arguments = re.search(rf"IR_API ([^;(]*)\b{name}\(([^)]*)\)", header).groups()
        declared = [result, *(arguments.split(",") if arguments != "void" else ())]
        for words, type in zip(declared, types, strict=True):
            if "*" in words or "[" in words:
                assert _library.ctypes.sizeof(type) == 8, name
            else:
                assert (type and type.__name__) == scalars[words.split()[0]], name


def test_a_built_scene_has_the_bits_of_its_file(command):
    file = {
        "camera": {"from": [1, 2, 6], "at": [0, 0, 0], "fov": 40},
        "environment": {"type": "gradient"},
        "image": {"size": [24, 16]},
        "render": {"spp": 3, "denoise": False},
        "objects": [
            {"type": "torus", "transform": [{"rotate": [1, 0, 0, 45]}, {"scale": 0.7}]},
            {
                "type": "mesh",
                "positions": SQUARE,
                "indices": QUAD,
                "material": {"color": "#ff8000"},
            },
        ],
        "lights": [{"type": "point", "from": [0, 3, 3], "intensity": np.float32(9)}],
    }
    scene = irradia.Scene()
    for key, value in file.items():
        if isinstance(value, list):
            for member in value:
                scene.add(key, member)
        else:
            scene[key] = value
    expected = command.render(json.dumps(file, default=lambda array: array.tolist()))
    assert np.array_equal(scene.render().color[..., :3], expected)


def test_parameters_are_read_set_and_deleted(ball):
    assert ball["objects"] == ("ball",)
    assert ball["objects.ball"] == {"type": "sphere", "material": "grey"}
    assert ball["objects.ball.radius"] == 1
    ball["objects.ball.radius"] = 0.1 + 0.2
    assert ball["objects.0.radius"] == 0.1 + 0.2
    del ball["objects.ball.radius"]
    assert ball["objects.ball.radius"] == 1
    assert ball["render.denoise"] is False
    with pytest.raises(TypeError):
        ball["camera"]["fov"] = 10
    assert "objects.ball" in ball
    del ball["objects.ball"], ball["environment"], ball["camera"]
    assert "objects.ball" not in ball
    assert (ball["environment"], ball["camera.from"]) == (None, None)
    del ball["render"]
    assert ball["render"] == {}


def test_an_edit_reaches_the_next_picture(ball):
    for grey in (0.5, 0.25):
        ball["materials.grey.color"] = grey
        assert ball.render(spp=64).color[12, 16, :3] == pytest.approx(grey, rel=0.05)
    ball.add("objects", type="sphere", name="front.1", center=(0, 0, 3), radius=0.5)
    assert ball.render(passes=["depth"]).depth[12, 16] == pytest.approx(1.5)
    del ball["objects.front.1"]
    assert ball.render(passes=["depth"]).depth[12, 16] == pytest.approx(4)


def test_keywords_last_for_one_call(ball):
    before = ball.render().color
    other = ball.render(size=(7, 5), spp=2, seed=3, ground="plane", background="transparent")
    assert other.color.shape == (5, 7, 4)
    assert other.info["samples"] == 70
    with pytest.raises(irradia.Error, match="'spp' must be"):
        ball.render(size=3, seed=1, spp=-1)
    assert np.array_equal(ball.render(seed=None).color, before)


def test_a_count_alone_overrules_the_scenes_other_stopping_rules(ball):
    ball["render"] = {"noise": 0.5, "time": 1e-9}
    assert (ball.render(spp=70, passes="samples").samples == 70).all()


@pytest.mark.parametrize(
    "convert",
    [
        lambda a: a.astype(">f4"),
        lambda a: a.astype(np.float16),
        lambda a: a.astype(np.int8),
        np.asfortranarray,
        lambda a: np.repeat(a, 2, axis=1)[:, ::2],
        lambda a: a.ravel(),
        lambda a: a.tolist(),
    ],
)
def test_arrays_of_any_type_and_layout_give_the_same_mesh(convert):
    scene = irradia.Scene()
    mesh = {"type": "mesh", "positions": convert(SQUARE), "indices": convert(np.array(QUAD))}
    scene.add("objects", type="group", objects=[{"type": "sphere", "center": [9, 9, 9]}, mesh])
    hits = scene.intersect([[0.9, -0.5, 2], [-0.9, 0.5, 2], [1.1, 0, 2]], [0, 0, -1])
    assert hits.distance.tolist() == [2, 2, np.inf]
    assert hits.primitive.tolist() == [0, 1, 0]


def test_a_matrix_is_a_transform(ball):
    matrix = np.eye(4)
    matrix[:3, 3] = 0, 0, 2
    ball["objects.ball.transform"] = matrix
    assert ball.intersect([0, 0, 5], [0, 0, -1]).distance == pytest.approx(2)
    assert np.array_equal(ball["objects.ball.transform"]["matrix"], matrix)


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"positions": np.zeros((6, 2))}, "rows of 3"),
        ({"positions": np.zeros(7)}, "rows of 3"),
        ({"positions": SQUARE * np.nan}, "out of range"),
        ({"positions": SQUARE.astype(complex)}, "must hold numbers"),
        ({"positions": SQUARE, "indices": [[0, 1, -2]]}, "holds -2"),
        ({"positions": SQUARE, "colors": np.full((4, 3), 255, np.uint8)}, "linear floats"),
        ({"positions": SQUARE, "radii": [1]}, "no parameter 'radii'"),
        ({"positions": SQUARE, "material": {"color": {"pixels": np.ones((2, 2, 4))}}}, "1 or 3"),
        ({"positions": SQUARE, "material": {"color": {"pixels": [[1, 2], [3, 4]]}}}, "int64"),
    ],
)
def test_a_bad_array_is_refused_and_adds_nothing(ball, arrays, words):
    with pytest.raises(irradia.Error, match=words):
        ball.add("objects", arrays, type="mesh")
    assert ball["objects"] == ("ball",)


def screen(material):
    """A square that just fills the picture, with a texel to a pixel."""
    scene = irradia.Scene()
    scene["camera"] = {"type": "orthographic", "size": [2, 2], "from": [0, 0, 1], "at": [0, 0, 0]}
    scene["image"] = {"size": [5, 3], "filter": "none", "tonemap": "none"}
    scene["render"] = {"spp": 1, "denoise": False}
    scene["materials.screen"] = material
    scene.add("objects", type="mesh", positions=SQUARE, indices=QUAD, uvs=UVS, material="screen")
    return scene


def test_pictures_become_textures_the_right_way_up():
    random = np.random.default_rng(1)
    scene = screen({"type": "emissive", "color": {"filter": "nearest"}})
    for shape in [(3, 5, 3), (3, 5), (3, 5, 1)]:
        linear = random.uniform(0, 4, shape).astype(np.float32)
        scene["materials.screen.color.pixels"] = linear
        assert np.allclose(scene.render().color[..., :3], np.atleast_3d(linear), rtol=1e-5)
        srgb = random.integers(0, 256, shape, np.uint8)
        scene["materials.screen.color.pixels"] = srgb
        assert (scene.render().to_uint8()[..., :3] == np.atleast_3d(srgb)).all()


def test_bytes_with_alpha_and_a_files_contents_agree():
    rgba = np.random.default_rng(2).integers(0, 256, (3, 5, 4), np.uint8)
    for source in ({"pixels": rgba}, {"data": encode_image(rgba)}):
        scene = screen({"type": "emissive", "color": source | {"channel": "a"}})
        assert np.allclose(scene.render().color[..., 0], rgba[..., 3] / 255, atol=1e-5)


def test_each_new_file_in_a_textures_data_is_decoded():
    scene = screen({"type": "emissive", "color": {"encoding": "linear"}})
    for level in range(0, 200, 40):
        for _ in range(2):  # The second takes the memory of the one that was last rendered.
            scene["materials.screen.color.data"] = encode_image(np.full((3, 5, 3), level, np.uint8))
        assert np.allclose(scene.render().color[..., 0], level / 255, atol=1e-5)


def test_an_array_lights_the_scene(ball):
    sky = np.zeros((8, 16, 3), np.float32)
    sky[:4] = 2
    ball["environment"] = {"type": "image", "pixels": sky}
    assert ball.radiance([3, 0, 0], [[0, 1, 0], [0, -1, 0]], spp=1)[:, 0] == pytest.approx([2, 0])


def test_an_array_of_voxels_is_indexed_by_z_y_and_x(ball):
    voxels = np.zeros((2, 3, 4))
    voxels[:, 0, 3] = 1
    grid = {"type": "grid", "voxels": voxels, "scattering": 0, "absorption": 50}
    ball["stage.medium"] = grid | {"low": [2, 2, 0], "high": [6, 5, 2]}
    x, y = np.meshgrid(np.arange(4) + 2.5, np.arange(3) + 2.5)
    seen = ball.radiance(np.stack([x, y, np.full_like(x, 5)], -1), [0, 0, -1], spp=4)
    assert np.allclose(seen[..., 0], 1 - voxels[0], atol=0.01)


def test_a_grid_takes_its_temperatures_from_an_array(ball):
    kelvins = np.zeros((2, 3, 4))
    kelvins[:, 0, 3] = 2000
    grid = {"type": "grid", "voxels": 0 * kelvins, "temperatures": kelvins, "blackbody": "power"}
    ball["stage.medium"] = grid | {"low": [2, 2, 0], "high": [6, 5, 2], "emission": 0.5}
    x, y = np.meshgrid(np.arange(4) + 2.5, np.arange(3) + 2.5)
    seen = ball.radiance(np.stack([x, y, np.full_like(x, 5)], -1), [0, 0, -1], spp=64)
    assert np.allclose(seen @ [0.2126, 0.7152, 0.0722, 0], 1 + (kelvins[0] / 1000) ** 4, rtol=0.02)


def test_frames_of_one_load_have_the_bits_of_separate_loads(chair):
    scene, settings = irradia.Scene.load(chair), {"size": 24, "spp": 2, "denoise": False}
    first = scene.render(**settings).color
    expected = irradia.Scene.load(chair, time=0.5).render(**settings).color
    chair.unlink()
    scene["import.time"] = 0.5
    assert np.array_equal(scene.render(**settings).color, expected)
    assert not np.array_equal(first, expected)
    assert scene.info()["bounds"]["high"][1] == pytest.approx(4)


def test_still_lines_thicken_as_an_animation_spreads_the_model():
    gltf = Gltf()
    gltf.place({"attributes": {"POSITION": gltf.accessor([[0, 0, -5], [0, 0, 5]])}, "mode": 1})
    gltf.animate(gltf.place(gltf.square()), "translation", [0, 1], [[0, 0, 0], [99, 0, 0]])
    path = gltf.save(Path("lines.glb"))
    scene = irradia.Scene.load(path, time=0)
    thin = scene.info()["bounds"]
    scene["import.time"] = 1
    assert scene.info()["bounds"] == irradia.Scene.load(path, time=1).info()["bounds"]
    assert scene.info()["bounds"]["high"][2] > thin["high"][2] + 0.1


def test_errors_carry_the_librarys_words(ball):
    Path("bad é.yaml").write_text("version: 1\nobjects:\n  - {type: spere}\n")
    with pytest.raises(irradia.Error, match=r"bad é\.yaml:3: .*did you mean 'sphere'"):
        irradia.Scene.load("bad é.yaml")
    with pytest.raises(irradia.Error, match="did you mean 'radius'"):
        ball["objects.ball.raduis"] = 2
    with pytest.raises(irradia.Error, match="did you mean 'grey'"):
        ball["materials.gray"]
    with pytest.raises(irradia.Error, match="no option 'thread'"):
        irradia.Scene(thread=2)
    with pytest.raises(irradia.Error, match="nothing to render"):
        irradia.Scene().render()
    with pytest.raises(TypeError, match="Did you mean 'bounces'"):
        ball.render(bounce=2)
    with pytest.raises(TypeError, match=r"Links.* scene\[PATH\]"):
        ball.render(medium="fog")
    with pytest.raises(ValueError, match="null character"):
        irradia.Scene.load("a.obj\0b")
    with pytest.raises(TypeError, match="cannot be pickled"):
        copy.copy(ball)


def test_warnings_point_at_the_users_line_and_strict_makes_them_errors():
    Path("a.obj").write_text("mtllib absent.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.warns(irradia.SceneWarning, match=r"absent\.mtl") as caught:
        scene = irradia.Scene.load("a.obj")
    scene["objects.0.material"] = {"color": {"path": Path("absent.png")}}
    with pytest.warns(irradia.SceneWarning, match=r"absent\.png") as later:
        scene.render(size=4, spp=1, denoise=False)
    assert {warning.filename for warning in [*caught, *later]} == {__file__}
    with warnings.catch_warnings(action="error"), pytest.raises(irradia.Error, match="absent"):
        irradia.Scene.load("a.obj", strict=True)


def test_confine_keeps_reading_inside_a_folder(chair):
    Path("inner").mkdir()
    irradia.Scene.load(chair, confine=chair.parent)
    with pytest.raises(irradia.Error, match="outside"):
        irradia.Scene.load(chair, confine=Path("inner"))


def test_a_loaded_model_needs_its_files_no_more():
    files = {
        "a.obj": b"mtllib a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
        "a.mtl": b"newmtl red\nmap_Kd red.png\n",
        "red.png": encode_image(np.full((2, 2, 3), [255, 0, 0])),
    }
    for name, contents in files.items():
        Path(name).write_bytes(contents)
    scene = irradia.Scene.load("a.obj", strict=True)
    for name in files:
        Path(name).unlink()
    frame = scene.render(size=16, spp=1, denoise=False, passes=["albedo", "object"])
    assert np.median(frame.albedo[frame.object == 1], axis=0) == pytest.approx([1, 0, 0], abs=0.1)


def test_what_is_read_back_can_be_logged_and_sent(ball):
    wanted = {"type": "diffuse", "color": 0.5}
    sent = pickle.loads(pickle.dumps(ball["materials.grey"]))
    assert json.loads(json.dumps(ball["materials.grey"])) == json.loads(json.dumps(sent))
    assert json.loads(json.dumps(sent)).items() >= wanted.items()


def test_editing_a_frames_camera_leaves_its_pixels_alone(ball):
    frame = ball.render()
    frame.camera.update(w=99, h=99)
    assert np.array_equal(frame.color, ball.render().color)


def test_voxels_as_bytes_stand_for_0_to_1(ball):
    pictures = []
    for voxels in (np.full((2, 2, 2), 255, np.uint8), np.ones((2, 2, 2))):
        ball["stage.medium"] = {
            "type": "grid",
            "voxels": voxels,
            "low": [0, 0, 1],
            "high": [1, 1, 2],
        }
        pictures.append(ball.render().color)
    assert np.array_equal(*pictures)


def test_normalizing_warns_of_a_files_camera():
    Path("a.yaml").write_text(
        "{camera: {from: [0, 0, 9]}, environment: sky, objects: [{type: box}]}"
    )
    scene = irradia.Scene.load("a.yaml")
    with pytest.warns(irradia.SceneWarning, match="normalized"):
        scene.render(size=2, spp=1, normalize=True)
    del scene["camera"]
    with warnings.catch_warnings(action="error"):
        scene.render(size=2, spp=1, normalize=True)
