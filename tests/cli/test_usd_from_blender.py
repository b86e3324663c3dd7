"""A glTF model that Blender saves as USDZ gives the picture of the glTF itself."""

import numpy as np
import pytest
from gltf_builder import Gltf, turn

OPTIONS = ("--size", "32x32", "--spp", 96, "--orbit", "35,20", "--fov", 30, "--strict")


def check_round_trip(irradia, blender, model, *options, materialx=False):
    blender.call("usd.convert", str(model), str(irradia.folder / "saved.usdz"), materialx)
    own = irradia.render_file(model, *OPTIONS, "--background", "0,0,0", *options)
    saved = irradia.render_file("saved.usdz", *OPTIONS, "--background", "0,0,0")
    blocks = [picture.reshape(8, 4, 8, 4, 3).mean(axis=(1, 3)) for picture in (own, saved)]
    assert np.abs(blocks[0] - blocks[1]).sum() < 0.02 * blocks[0].sum()


@pytest.mark.parametrize("materialx", [False, True], ids=["preview", "materialx"])
def test_a_textured_model(irradia, blender, materialx):
    gltf, random = Gltf(), np.random.default_rng(1)
    color, rough = (gltf.texture(random.integers(0, 256, (4, 4, 3))) for _ in range(2))
    normal = gltf.texture(random.integers((60, 60, 220), (196, 196, 256), (4, 4, 3)))
    maps = {"baseColorTexture": {"index": color}, "metallicRoughnessTexture": {"index": rough}}
    material = gltf.add(
        "materials", pbrMetallicRoughness=maps, normalTexture={"index": normal}, doubleSided=True
    )
    gltf.place(gltf.square(material=material))
    gltf.place(gltf.square(material=material), rotation=turn([0, 1, 0], 70), translation=[2, 0, -1])
    model = irradia.write("model.glb", gltf.glb())
    check_round_trip(irradia, blender, model, materialx=materialx)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Duck", ()),
        ("CesiumMilkTruck", ()),
        ("TextureTransformTest", ()),
        ("Fox", ("--set", f"import.time={1 / 24}")),  # Blender saves its first frame.
    ],
)
def test_a_public_model(irradia, blender, test_data, name, options):
    model = min((test_data / "assets/gltf" / name).rglob("*.gl*"))
    check_round_trip(irradia, blender, model, *options)
