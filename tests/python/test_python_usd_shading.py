"""USD's materials, lights and cameras, and MaterialX, against their specifications' formulas."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from gltf_builder import encode_image
from harness import write_pfm
from probes import seen_at
from usd_text import at, bind, preview, prim, primvar, shader, square, stage, textured

import irradia

pytestmark = pytest.mark.usefixtures("_plain_children")

RED, GREEN, BLUE, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)
QUARTERS = encode_image(255 * np.array([[BLUE, WHITE], [RED, GREEN]]).repeat(8, 0).repeat(8, 1))


def plain(color):
    return encode_image(np.full((2, 2, 3), color))


def close(expected, tolerance=0.01):
    return pytest.approx(np.array(expected, float), abs=tolerance)


def load_package(*prims, files, metadata="metersPerUnit = 1"):
    with zipfile.ZipFile("a.usdz", "w") as package:
        for name, contents in {"scene/a.usda": stage(*prims, metadata=metadata), **files}.items():
            package.writestr(name, contents)
    return irradia.Scene.load("a.usdz", strict=True)


def test_a_packages_textures_are_placed_scaled_and_tiled():
    turn = "float inputs:rotation = 90; float2 inputs:scale = (0.5, 1); "
    turn += "float2 inputs:translation = (1, 0)"
    placing = shader(
        "Place",
        "UsdTransform2d",
        turn,
        "float2 inputs:in.connect = </Turned/Reader.outputs:result>",
    )
    placing += "\n" + shader("Reader", "UsdPrimvarReader_float2", 'string inputs:varname = "other"')
    other = primvar("texCoord2f", "other", [(0, 0), (1, 0), (1, 1), (0, 1)], "faceVarying")
    wide = [(0, 0), (2, 0), (2, 2), (0, 2)]
    tint = "float4 inputs:scale = (0.5, 1, 0, 1); float4 inputs:bias = (0, 0, 0.25, 0)"
    decode = "float4 inputs:scale = (2, -2, 2, 1); float4 inputs:bias = (-1, 1, -1, 0)"
    scene = load_package(
        square("A", bind("Turned"), other, uvs=[(0, 0)] * 4),
        textured(
            "Turned",
            "../maps/q.png",
            "float2 inputs:st.connect = </Turned/Place.outputs:result>",
            more=placing,
        ),
        square("B", bind("Tiles"), at(2), uvs=wide),
        textured("Tiles", "t.<UDIM>.png"),
        square("C", bind("Clamped"), at(4), uvs=wide),
        textured(
            "Clamped",
            "../maps/q.png",
            'token inputs:wrapS = "clamp"; token inputs:wrapT = "repeat"',
        ),
        square("D", bind("Encoded"), at(6)),
        textured("Encoded", "grey.png", tint),
        square("E", bind("Raw"), at(8)),
        textured("Raw", "grey.png", 'token inputs:sourceColorSpace = "raw"'),
        square("F", bind("Bumpy"), at(10)),
        preview(
            "Bumpy",
            "normal3f inputs:normal.connect = </Bumpy/Map.outputs:rgb>; "
            "float inputs:roughness.connect = </Bumpy/Map.outputs:g>",
            shader("Map", "UsdUVTexture", "asset inputs:file = @tilt.png@", decode),
        ),
        files={
            "maps/q.png": QUARTERS,
            "scene/grey.png": plain(128),
            "scene/tilt.png": plain((128, 51, 230)),
            **{
                f"scene/t.{tile}.png": plain(255 * np.array(color))
                for tile, color in {1001: RED, 1002: GREEN, 1011: BLUE, 1012: WHITE}.items()
            },
        },
    )
    expected = {(0.5, 0.25): GREEN, (0.5, 0.75): RED}  # (u, v) becomes (1 - v, u / 2).
    expected |= {(2.49, 0.49): RED, (2.51, 0.01): GREEN, (2.01, 0.51): BLUE, (2.99, 0.99): WHITE}
    expected |= {(4.6, 0.6): GREEN, (6.5, 0.5): (0.108, 0.216, 0.25), (8.5, 0.5): (0.502,) * 3}
    assert seen_at(scene, expected) == close(list(expected.values()))
    assert seen_at(scene, [(10.5, 0.5)], "normal") == close([(0, 0.6, 0.8)])
    assert seen_at(scene, [(10.5, 0.5)], "roughness").item() == pytest.approx(0.6, abs=0.01)


def test_lights_and_a_camera_have_usds_units():
    down = "float xformOp:rotateX = -90"
    ops = 'uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateX"]'
    lamp = f"double3 xformOp:translate = (0, 200, 0); {down}; {ops}"
    frames = {"Ball": 1, "Whole": 2, "Cone": 3, "Panel": 4, "Disk": 5, "Sun": 6}

    def light(kind, name, body):
        shown = ", ".join(
            f'{i}: "{"inherited" if i == frames[name] else "invisible"}"' for i in range(8)
        )
        return prim(kind, name, lamp, body, f"token visibility.timeSamples = {{{shown}}}")

    Path("a.usda").write_text(
        stage(
            light(
                "SphereLight",
                "Ball",
                "float inputs:radius = 10; float inputs:intensity = 50; float inputs:exposure = 1",
            ),
            light(
                "SphereLight", "Whole", "bool inputs:normalize = 1; float inputs:intensity = 160000"
            ),
            light(
                "SphereLight",
                "Cone",
                "float radius = 10; float intensity = 100; float shaping:cone:angle = 20",
            ),
            light(
                "RectLight",
                "Panel",
                "float inputs:width = 4; float inputs:height = 2; float inputs:intensity = 5000",
            ),
            light("DiskLight", "Disk", "float inputs:radius = 200; float inputs:intensity = 2"),
            light("DistantLight", "Sun", "float inputs:angle = 2; float inputs:intensity = 1000"),
            prim(
                "Camera",
                "Lens",
                lamp,
                "float focalLength = 50; float horizontalAperture = 100",
                "float verticalAperture = 50; float fStop = 2; float focusDistance = 300",
            ),
            prim(
                "Plane",
                "Floor",
                'uniform token axis = "Y"; double width = 900; double length = 900',
            ),
            metadata="timeCodesPerSecond = 1",
        )
    )
    scene = irradia.Scene.load("a.usda", strict=True, time=1)
    camera = scene["camera"]
    assert (camera["fov"], camera["axis"]) == (pytest.approx(90), "horizontal")
    assert scene["image.size"] == (1024, 512)
    assert [camera["aperture"], camera["focus_distance"]] == close([0.025, 3], 1e-6)
    scene["objects.Floor.material"] = {"type": "diffuse", "color": 1}
    ball = np.pi * 100 * (10 / 200) ** 2
    irradiances = {
        "Ball": [ball, ball / 2**1.5],
        "Whole": [1, 1 / 2**1.5],
        "Cone": [ball, 0],
        "Panel": [1, 1 / 4],
        "Disk": [np.pi, np.pi * (1 - 1 / np.sqrt(5))],
        "Sun": [1000 * np.pi * np.sin(np.radians(1)) ** 2] * 2,
    }
    for name, expected in irradiances.items():
        scene["import.time"] = frames[name]
        seen = scene.radiance([(0, 1, 0), (2, 1, 0)], (0, -1, 0), spp=1024, bounces=1)
        assert np.pi * seen[:, 1] == pytest.approx(expected, rel=0.02), name
        assert scene.info()["bounds"]["high"][1] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("up", ["Y", "Z"])
def test_a_dome_has_plus_z_in_the_middle_of_its_picture(up):
    sky = np.array([[BLUE, RED, RED, GREEN, GREEN, WHITE, WHITE, BLUE]] * 4, float)
    sky[0] = (1, 1, 0)
    write_pfm("sky.pfm", sky.repeat(4, 0).repeat(4, 1))
    scene = load_package(
        prim(
            "DomeLight", "Sky", "asset inputs:texture:file = @sky.pfm@; float inputs:intensity = 2"
        ),
        prim("Sphere", "Ball", at(9, 9, 9)),
        files={"scene/sky.pfm": Path("sky.pfm").read_bytes()},
        metadata=f'upAxis = "{up}"',
    )
    directions = [(0, 0, 1), (1, 0, 0), (-1, 0, 0), (0, 1, 0)]
    seen = scene.radiance((0, 0, 0), directions, spp=1, background="env", ground="none")
    assert seen[:, :3] / 2 == close([GREEN, RED, WHITE, (1, 1, 0)])


def node(category, name, type, **inputs):
    """An input is a type and a value, or with a third item, a type and that attribute's value."""
    listed = "".join(
        f'<input name="{key}" type="{kind}" {"".join(how) or "value"}="{value}"/>'
        for key, (kind, value, *how) in inputs.items()
    )
    return f'<{category} name="{name}" type="{type}">{listed}</{category}>\n'


def material(name, category, **inputs):
    surface = node(category, f"{name}_surface", "surfaceshader", **inputs)
    link = ("surfaceshader", f"{name}_surface", "nodename")
    return surface + node("surfacematerial", name, "material", surfaceshader=link)


def document(*nodes):
    return (
        '<materialx version="1.39" colorspace="lin_rec709">\n' + "".join(nodes) + "</materialx>\n"
    )


def test_materialx_graphs_reach_usd_by_reference_and_inline():
    graph = (
        node(
            "tiledimage",
            "tiles",
            "color3",
            file=("filename", "q.png"),
            uvtiling=("vector2", "2, 2"),
        )
        + node(
            "extract",
            "red",
            "float",
            **{"in": ("color3", "tiles", "nodename")},
            index=("integer", 0),
        )
        + node(
            "mix",
            "blend",
            "color3",
            bg=("color3", "0, 0, 0.5"),
            fg=("color3", "tiles", "nodename"),
            mix=("float", "red", "nodename"),
        )
        + node(
            "multiply", "dimmed", "color3", in1=("color3", "blend", "nodename"), in2=("float", 0.5)
        )
    )
    graph += node("min", "capped", "float", in1=("float", "red", "nodename"), in2=("float", 0.75))
    dimmed = ("color3", "dimmed", "nodename")
    matte = {"metallic": ("float", 0), "specular": ("float", 0)}
    matte["roughness"] = ("float", "capped", "nodename")
    inline = prim(
        "Material",
        "Inline",
        "token outputs:mtlx:surface.connect = </Inline/Surface.outputs:out>",
        shader(
            "Surface",
            "ND_open_pbr_surface_surfaceshader",
            "token outputs:out; float inputs:specular_roughness = 0.7",
        ),
    )
    scene = load_package(
        prim("", "X", metadata="references = @looks.mtlx@</MaterialX/Materials>"),
        square("A", bind("X/Graph")),
        square("B", bind("Inline"), at(2)),
        inline,
        files={
            "scene/looks.mtlx": document(
                '<xi:include href="graph.mtlx"/>',
                material("Graph", "gltf_pbr", base_color=dimmed, **matte),
            ),
            "scene/graph.mtlx": document(graph),
            "scene/q.png": QUARTERS,
        },
    )
    expected = {(0.1, 0.1): (0.5, 0, 0), (0.4, 0.1): (0, 0, 0.25), (0.9, 0.9): (0.5, 0.5, 0.5)}
    assert seen_at(scene, expected) == close(list(expected.values()))
    roughness = seen_at(scene, [(0.1, 0.1), (0.4, 0.1), (2.5, 0.5)], "roughness")
    assert roughness.ravel() == close([0.75, 0, 0.7])


def test_the_three_surfaces_agree_and_a_file_serves_as_a_material():
    gold, rough, one = ("color3", "0.9, 0.6, 0.2"), ("float", 0.4), ("float", 1)
    text = document(
        material(
            "Standard", "standard_surface", base_color=gold, metalness=one, specular_roughness=rough
        ),
        material(
            "Open",
            "open_pbr_surface",
            base_color=gold,
            base_metalness=one,
            specular_roughness=rough,
        ),
        material("Gltf", "gltf_pbr", base_color=gold, roughness=rough),
    )
    Path("gold é.MTLX").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    scene = irradia.Scene.load("gold é.MTLX", strict=True)
    assert scene["objects"] == ("Standard", "Open", "Gltf")
    scene["environment"] = {"type": "gradient"}
    scene["stage.ground"] = "none"
    scene.add(
        "objects",
        type="sphere",
        name="Own",
        material={"type": "metal", "color": [0.9, 0.6, 0.2], "roughness": 0.4},
    )
    scene.add("objects", type="sphere", name="Named", material="gold é.MTLX#Open")
    for i, name in enumerate(scene["objects"]):
        scene[f"objects.{name}.center"] = [100 * i, 0, 0]
    seen = scene.radiance([(100 * i, 0.3, 5) for i in range(5)], (0, 0, -1), spp=2048)[:, :3]
    assert seen == pytest.approx(np.tile(seen[3], (5, 1)), rel=0.03)
    with pytest.raises(irradia.Error, match="has 3 materials; choose one"):
        scene["objects.Own.material"] = "gold é.MTLX"
