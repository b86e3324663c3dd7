"""Switching the variant of a glTF file that has been loaded."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from gltf_builder import SQUARE, SQUARE_UVS, Gltf, encode_image

import irradia

RED, GREEN, BLUE, GREY, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (0.5, 0.5, 0.5), (1, 1, 1)
PICTURE = {"size": [8, 2], "spp": 1, "filter": "none", "denoise": False, "passes": ["material"]}

# The left and right halves of the seat, and of the legs.
LOOKS = {
    None: [RED, RED, GREY, GREY],
    "Plain": [RED, RED, GREY, GREY],
    "Navy": [BLUE, BLUE, GREY, GREY],
    "Striped": [GREEN, WHITE, GREY, GREY],
    "Mirrored": [WHITE, GREEN, GREY, GREY],  # The same texture, on other coordinates.
}


def chair(folder="model", rise=False, stripes=None):
    """A seat and legs side by side, from x = -2 to 2. One texture is a file of its own."""
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "stripes.png").write_bytes(stripes or encode_image([[[0, 255, 0], [255] * 3]]))
    gltf = Gltf()
    image, nearest = gltf.add("images", uri="stripes.png"), gltf.add("samplers", magFilter=9728)
    texture = gltf.add("textures", source=image, sampler=nearest)
    others = [
        gltf.unlit(BLUE, name="Navy"),
        gltf.unlit(texture={"index": texture}),
        gltf.unlit(texture={"index": texture, "texCoord": 1}),
    ]
    mappings = [{"material": material, "variants": [i]} for i, material in enumerate(others, 1)]
    seat = gltf.square(material=gltf.unlit(RED, name="Red"))
    seat["attributes"]["TEXCOORD_1"] = gltf.accessor(1 - SQUARE_UVS)
    seat["extensions"] = {"KHR_materials_variants": {"mappings": mappings}}
    node = gltf.place(seat, name="seat", translation=[-1, 0, 0])
    gltf.place(gltf.square(SQUARE + np.array([1, 0, 0]), material=gltf.unlit(GREY, name="Legs")))
    if rise:
        gltf.animate(node, "translation", [0, 1], [[-1, 0, 0], [-1, 9, 0]])
    names = [{"name": name} for name in LOOKS if name]
    gltf.json["extensions"] = {"KHR_materials_variants": {"variants": names}}
    return gltf.save(Path(folder, "chair.gltf"))


def aimed(scene, width):
    scene["camera"] = {"type": "orthographic", "from": [0, 0, 5], "at": [0, 0, 0]}
    scene["camera.size"] = [width, 1]
    scene["image.background"] = 0
    return scene


def loaded(path, variant=None):
    return aimed(irradia.Scene.load(path, variant=variant, threads=1, strict=True), 4)


def placed(path, *variants):
    """Two chairs side by side."""
    scene = irradia.Scene(threads=1, strict=True)
    for x, variant in zip((-2, 2), variants, strict=True):
        place = {"translate": [x, 0, 0]}
        scene.add("objects", type="file", path=str(path), variant=variant, transform=place)
    return aimed(scene, 8)


def shows(scene, colors):
    row = scene.render(**PICTURE).color[0, :, :3]
    return np.allclose(row, np.repeat(colors, 8 // len(colors), axis=0), atol=1e-6)


def facts(scene):
    frame = scene.render(**PICTURE)
    return (
        frame.color.tolist(),
        frame.material.tolist(),
        frame.info["identity"],
        frame.info["names"],
    )


def test_a_switch_equals_a_fresh_load_even_when_the_files_have_gone():
    path = chair()
    fresh = {variant: facts(loaded(path, variant)) for variant in LOOKS}
    assert len({identity for _, _, identity, _ in fresh.values()}) == len(LOOKS)
    scene = loaded(path, "Navy")
    for _ in range(3):  # Long enough for the image cache to forget what is not shown.
        scene["import.variant"] = "Navy"
        scene.render(**PICTURE)
    shutil.rmtree("model")
    for variant in [*LOOKS, *reversed(LOOKS)]:
        scene["import.variant"] = variant
        assert shows(scene, LOOKS[variant])
        assert facts(scene) == fresh[variant]


def test_a_material_has_one_number_in_all_variants():
    scene = loaded(chair(), "Navy")
    assert scene["materials"][:3] == ("Red", "Legs", "Navy")
    assert scene.render(**PICTURE).material[0].tolist() == [3] * 4 + [2] * 4


def test_a_checkpoint_serves_the_variant_that_it_was_made_of():
    path = chair()
    loaded(path, "Navy").render(**PICTURE, checkpoint="a.state")
    scene = loaded(path)
    with pytest.raises(irradia.Error, match="variant"):
        scene.render(**PICTURE, checkpoint="a.state")
    scene["import.variant"] = "Navy"
    scene.render(**PICTURE, checkpoint="a.state")


def test_the_users_edits_survive_a_switch():
    scene = loaded(chair())
    scene["materials.Navy.color"] = GREEN  # It does not show yet.
    scene["materials.Legs.color"] = WHITE
    scene["import.variant"] = "Navy"
    assert shows(scene, [GREEN, WHITE])
    scene["objects.seat.of.material"] = "Legs"
    scene["import.variant"] = "Plain"
    assert shows(scene, [WHITE, WHITE])


def test_an_unknown_variant_is_an_error_until_it_is_put_right():
    scene = loaded(chair())
    scene["import.variant"] = "Teal"
    with pytest.raises(irradia.Error, match="no variant 'Teal'; the file has 'Plain', 'Navy'"):
        scene.render(**PICTURE)
    scene["import.variant"] = 1
    assert shows(scene, LOOKS["Navy"])


def test_only_the_images_that_show_are_decoded():
    scene = loaded(chair(stripes=encode_image([[[0, 0, 0]]])[:40]), "Navy")
    assert shows(scene, LOOKS["Navy"])
    scene["import.variant"] = "Striped"
    with pytest.raises(irradia.Error, match=r"stripes\.png"):
        scene.render(**PICTURE)


def test_shapes_of_one_file_switch_on_their_own():
    path = chair()
    pairs = [(None, "Navy"), ("Mirrored", "Navy"), ("Striped", "Striped"), ("Striped", None)]
    fresh = [facts(placed(path, *pair)) for pair in pairs]
    scene = placed(path, None, None)
    assert shows(scene, LOOKS[None] * 2)
    shutil.rmtree("model")
    for (left, right), expected in zip(pairs, fresh, strict=True):
        scene["objects.0.variant"], scene["objects.1.variant"] = left, right
        assert shows(scene, LOOKS[left] + LOOKS[right])
        assert facts(scene) == expected


def test_a_placed_files_replacements_apply_in_any_variant():
    scene = placed(chair(), None, None)
    scene["objects.0.materials"] = {"Navy": {"unlit": True, "color": GREEN}}
    assert shows(scene, LOOKS[None] * 2)
    scene["objects.0.variant"] = scene["objects.1.variant"] = "Navy"
    assert shows(scene, [GREEN, GREY, BLUE, GREY])


def test_shapes_in_different_variants_follow_the_animation():
    scene = placed(chair(rise=True), "Plain", "Navy")
    for time, colors in [(0, [RED, GREY, BLUE, GREY]), (1, [(0, 0, 0), GREY] * 2)]:
        scene["import.time"] = time
        assert shows(scene, colors)


def test_a_shape_with_an_unknown_variant_can_be_removed():
    scene = placed(chair(), "Navy", None)
    scene.render(**PICTURE)
    scene["objects.1.variant"] = "Teal"
    with pytest.raises(irradia.Error, match="no variant 'Teal'"):
        scene.render(**PICTURE)
    del scene["objects.1"]
    assert shows(scene, [BLUE, GREY, (0, 0, 0), (0, 0, 0)])
