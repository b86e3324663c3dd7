"""USD's prims, against the positions that their definitions give."""

from pathlib import Path

import numpy as np
import pytest
from probes import seen_at
from usd_text import at, bind, mesh, preview, prim, primvar, square, stage, variants
from vdb_files import Grid, vdb

import irradia

pytestmark = pytest.mark.usefixtures("_plain_children")

BINDS = 'prepend apiSchemas = ["MaterialBindingAPI"]'
CUBE_POINTS = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
CUBE_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def load(*prims, metadata="metersPerUnit = 1", **options):
    Path("a.usda").write_text(stage(*prims, metadata=metadata))
    return irradia.Scene.load("a.usda", strict=True, **options)


def areas(scene, path):
    """Of each triangle, as seen from +z."""
    positions, indices = scene.triangles(path)
    a, b, c = positions[indices.T]
    return np.cross(b - a, c - a)[:, 2] / 2


def close(expected, tolerance=1e-5):
    return pytest.approx(np.array(expected, float), abs=tolerance)


def test_layers_compose_in_metres_and_hidden_prims_stay_out():
    Path("parts").mkdir()
    Path("parts/cube.usda").write_text(stage(prim("Cube", "Box", "double size = 20")))
    Path("parts/Moves.usda").write_text(stage(prim("over", "Outer", at(100))))
    uses = "prepend payload = @parts\\cube.usda@</Box>"
    scene = load(
        prim("Xform", "Outer", prim("", "Shown", at(0, 0, 50), metadata=uses)),
        prim("Xform", "Hidden", 'token visibility = "invisible"', prim("Sphere", "A")),
        prim("Xform", "Guides", 'uniform token purpose = "guide"', prim("Sphere", "B")),
        prim("Sphere", "Proxy", 'uniform token purpose = "proxy"'),
        prim("Sphere", "Inactive", metadata="active = false"),
        prim("class Sphere", "Class"),
        prim(
            "Cone",
            "Cone",
            'uniform token purpose = "render"; uniform token axis = "X"; double height = 8',
        ),
        prim("Capsule", "Capsule", "double radius = 2; double height = 6"),
        prim("Plane", "Plane", "double width = 2; double length = 6"),
        metadata='upAxis = "Z"\nsubLayers = [@parts/moves.usda@]',
    )
    assert scene["stage.up"] == "z"
    assert set(scene["objects"]) == {"Shown", "Cone", "Capsule", "Plane"}
    assert scene.bounds("objects.Shown") == close([[0.9, -0.1, 0.4], [1.1, 0.1, 0.6]])
    for name, half in {"Cone": [4, 1, 1], "Capsule": [2, 2, 5], "Plane": [1, 3, 0]}.items():
        assert scene.bounds(f"objects.{name}")[1] == close(np.array(half) / 100)
    assert len(scene.info()["files"]) == 3


def test_polygons_are_covered_exactly_and_carry_their_primvars():
    comb = [(4, 2, 0), (3, 2, 0), (3, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (4, 0, 0)]
    dart = [(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 3, 0)]
    strip = [(x, y, 0) for x in range(4) for y in (0, 1)]
    quads = [(i, i + 2, i + 3, i + 1) for i in (0, 2, 4)]
    red, green, blue = (1, 0, 0), (0, 1, 0), (0, 0, 1)
    corners = primvar("color3f", "displayColor", [red, green, blue], "faceVarying")
    subset = 'uniform token familyName = "materialBind"; int[] indices = [1]'
    scene = load(
        mesh("Concave", comb + dart, [range(8), range(8, 12)], at(0, -9)),
        mesh("Left", dart, [range(4)], 'uniform token orientation = "leftHanded"', at(0, -19)),
        mesh(
            "Faces", strip, quads, primvar("color3f", "displayColor", [red, green, blue], "uniform")
        ),
        mesh(
            "Corners",
            strip,
            quads,
            corners,
            at(0, 2),
            "int[] holeIndices = [2]",
            f"int[] primvars:displayColor:indices = {[0, 1, 1, 0] + [2] * 8}",
        ),
        prim(
            "Xform",
            "Above",
            primvar("color3f", "displayColor", [green], "constant"),
            square("Heir", at(0, 4)),
        ),
        mesh(
            "Parts",
            strip,
            quads,
            bind("Red"),
            at(0, 6),
            prim("GeomSubset", "Middle", subset, bind("Blue"), metadata=BINDS),
        ),
        preview("Red", "color3f inputs:diffuseColor = (1, 0, 0)"),
        preview("Blue", "color3f inputs:diffuseColor = (0, 0, 1)"),
    )
    assert areas(scene, "objects.Concave").min() >= 0
    assert areas(scene, "objects.Concave").sum() == pytest.approx(6 + 4)
    assert areas(scene, "objects.Left").sum() == pytest.approx(-4)
    assert areas(scene, "objects.Corners").sum() == pytest.approx(2)
    expected = {(0.5, 0.5): red, (1.5, 0.5): green, (2.5, 0.5): blue, (0.5, 4.5): green}
    expected |= {(0.25, 2.5): (0.75, 0.25, 0), (1.1, 2.5): blue}
    expected |= {(0.5, 6.5): red, (1.5, 6.5): blue, (2.5, 6.5): red}
    assert seen_at(scene, expected) == close(list(expected.values()), 0.05)


def test_instances_share_prototypes_and_take_their_own_places_and_materials():
    shares = f"instanceable = true\nprepend references = </Tile>\n{BINDS}"
    scene = load(
        prim("class Xform", "Tile", square("Square")),
        prim("Xform", "First", bind("Red"), metadata=shares),
        prim("Xform", "Second", bind("Blue"), at(2), metadata=shares),
        prim("Xform", "Third", bind("Red"), at(4), metadata=shares),
        prim(
            "PointInstancer",
            "Field",
            at(0, 10),
            "rel prototypes = [</Field/Own/Square>, </Field/Own/Ball>]",
            "int[] protoIndices = [0, 1, 0, 0]; int64[] invisibleIds = [3]",
            "point3f[] positions = [(0, 0, 0), (5, 0, 0), (9, 0, 0), (50, 0, 0)]",
            "float3[] scales = [(1, 1, 1), (1, 1, 1), (2, 2, 2), (1, 1, 1)]",
            "quath[] orientations = [(1, 0, 0, 0), (1, 0, 0, 0), (0, 0, 0, 1), (1, 0, 0, 0)]",
            primvar(
                "color3f", "displayColor", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)], "vertex"
            ),
            prim("over", "Own", square("Square"), prim("Sphere", "Ball", at(0, 3))),
        ),
        preview("Red", "color3f inputs:diffuseColor = (1, 0, 0)"),
        preview("Blue", "color3f inputs:diffuseColor = (0, 0, 1)"),
    )
    assert scene.bounds("objects.Field") == close([[0, 8, -1], [9, 14, 1]])
    points = [(0.5, 0.5), (2.5, 0.5), (4.5, 0.5), (0.5, 10.5), (5, 13), (7.5, 8.5)]
    assert seen_at(scene, points).argmax(axis=1).tolist() == [0, 2, 0, 0, 1, 2]
    scene["objects.First.of.objects.0.transform"] = {"translate": [0, 0, 1]}
    assert scene.bounds("objects.Third")[0, 2] == 1


def test_points_and_curves_have_their_widths():
    ring = [(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)]
    spline = 'uniform token basis = "bspline"; int[] curveVertexCounts = [4]'
    even = 'float[] widths = [0.2] (interpolation = "constant")'
    line = [(x, 0, 0) for x in range(4)]
    scene = load(
        prim(
            "Points", "Dots", "point3f[] points = [(0, 9, 0), (3, 9, 0)]; float[] widths = [1, 2]"
        ),
        prim(
            "BasisCurves",
            "Loop",
            spline,
            even,
            f'uniform token wrap = "periodic"; point3f[] points = {ring}',
        ),
        prim(
            "BasisCurves",
            "Pinned",
            spline,
            even,
            f'uniform token wrap = "pinned"; point3f[] points = {line}',
            at(0, 3),
        ),
        prim("BasisCurves", "Open", spline, even, f"point3f[] points = {line}", at(0, 5)),
        prim(
            "BasisCurves",
            "Taper",
            f"int[] curveVertexCounts = [4]; point3f[] points = {line}",
            at(0, 7),
            'float[] widths = [0.2, 0.4] (interpolation = "varying")',
        ),
    )
    # A B-spline passes (a + 4b + c) / 6.
    heights = {(0, 9): 0.5, (3, 9): 1, (2 / 3, 0): 0.1, (0, -2 / 3): 0.1, (0, 2 / 3): 0.1}
    heights |= {(0.05, 3): 0.1, (2.95, 3): 0.1, (1.5, 5): 0.1, (1.5, 7): 0.15, (0.5, 5): -np.inf}
    hits = scene.intersect([(x, y, 2) for x, y in heights], [0, 0, -1])
    assert 2 - hits.distance == close(list(heights.values()), 0.003)


def test_subdivision_follows_the_scheme_and_its_creases():
    chains = "int[] creaseIndices = [1, 5, 7, 3, 1]; int[] creaseLengths = [5]; "
    chains += "float[] creaseSharpnesses = [10]"
    normals = f"normal3f[] normals = {CUBE_POINTS}"
    colors = primvar("color3f", "displayColor", [(0, 0, 1)] * 5 + [(1, 0, 0)], "uniform")
    scene = load(
        mesh("Smooth", CUBE_POINTS, CUBE_FACES, colors, scheme=None),
        mesh("Creased", CUBE_POINTS, CUBE_FACES, chains, at(3), scheme="catmullClark"),
        mesh("Exported", CUBE_POINTS, CUBE_FACES, normals, at(6), scheme=None),
    )
    scene["camera"] = {"from": [3, 0, 9], "at": [3, 0, 0], "fov": 60}
    hits = scene.intersect([(0, 0, 2), (3, 0, 2), (6.9, 0.9, 2)], [0, 0, -1])
    assert 2 - hits.distance == close([68 / 81, 1, 1], 0.002)  # The limit of a face's middle.
    assert seen_at(scene, [(0.3, 0.3), (0.75, 0)]).argmax(axis=1).tolist() == [0, 2]


def test_a_volume_is_its_named_field_in_the_stages_axes():
    other = Grid(np.ones((2, 2, 2)), corner=(40, 0, 0))
    Path("a.vdb").write_bytes(vdb(other, Grid(np.ones((4, 4, 16)), name="soot")))
    asset = 'asset filePath = @a.vdb@; token fieldName = "soot"'
    field = prim("OpenVDBAsset", "Field", asset, at(0, 100))
    volume = prim("Volume", "Smoke", "rel field:density = </Smoke/Field>", field)
    scene = load(volume, metadata='metersPerUnit = 1\nupAxis = "Z"')
    scene["environment"] = {"type": "constant"}
    origins = [(2, 90, 13), (2, 90, 19), (40.5, 90, 0.5)]
    seen = scene.radiance(origins, (0, 1, 0), spp=64, background="env", ground="none")
    assert seen[0, 0] < 0.7
    assert seen[1:, 0] == close([1, 1])


IDENTITY = ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))
SKELETON = prim(
    "SkelRoot",
    "Root",
    prim(
        "Skeleton",
        "Bones",
        at(0, 0, 5),
        'uniform token[] joints = ["hip", "hip/knee"]; rel skel:animationSource = </Root/Bend>',
        *(
            f"uniform matrix4d[] {name}Transforms = [{IDENTITY}, {IDENTITY}]"
            for name in ("bind", "rest")
        ),
        metadata='prepend apiSchemas = ["SkelBindingAPI"]',
    ),
    prim(
        "SkelAnimation",
        "Bend",
        'uniform token[] joints = ["hip/knee"]; uniform token[] blendShapes = ["wide"]',
        "float3[] translations = [(0, 0, 0)]; half3[] scales = [(1, 1, 1)]",
        "quatf[] rotations.timeSamples = {10: [(1, 0, 0, 0)], 30: [(0.707107, 0.707107, 0, 0)]}",
        "float[] blendShapeWeights.timeSamples = {10: [0], 30: [1]}",
    ),
    mesh(
        "Leg",
        [(0, 0, 0), (1, 0, 0), (0, 1, 0)],
        [range(3)],
        "normal3f[] normals = [(1, 0, 1), (0, 0, 1), (0, 0, 1)]",
        "rel skel:skeleton = </Root/Bones>",
        'uniform token[] skel:joints = ["hip/knee"]; uniform token[] skel:blendShapes = ["wide"]',
        primvar("int", "skel:jointIndices", [0], "constant"),
        primvar("float", "skel:jointWeights", [1], "constant"),
        "rel skel:blendShapeTargets = </Root/Leg/Wide>",
        prim(
            "BlendShape",
            "Wide",
            "uniform vector3f[] offsets = [(2, 0, 0)]; uniform int[] pointIndices = [1]",
        ),
    ).replace("MaterialBindingAPI", "SkelBindingAPI"),
)
TIMED = "metersPerUnit = 1\nstartTimeCode = 10\nendTimeCode = 30\ntimeCodesPerSecond = 10"
MOVING = (
    "double3 xformOp:translate.timeSamples = {10: (0, 0, 0), 30: (8, 0, 0)}; "
    'uniform token[] xformOpOrder = ["xformOp:translate"]'
)


def test_time_poses_skins_and_samples_and_keeps_the_users_edits():
    scene = load(
        SKELETON,
        prim(
            "Cube",
            "Car",
            MOVING,
            bind("Paint"),
            metadata=BINDS,
        ),
        prim("Sphere", "Late", 'token visibility.timeSamples = {10: "invisible", 20: "inherited"}'),
        preview(
            "Paint",
            "float inputs:roughness = 0.5; float inputs:metallic.timeSamples = {10: 0, 30: 1}",
        ),
        metadata=TIMED,
    )
    assert scene.info()["animation_seconds"] == 2
    assert scene["objects"] == ("Leg", "Car")
    scene["materials.Paint.roughness"] = 0.9
    scene.translate("objects.Car", [0, 10, 0])

    scene["import.time"] = 1
    half = np.sqrt(0.5)
    assert scene.triangles("objects.Leg").positions == close(
        [[0, 0, 5], [2, 0, 5], [0, half, 5 + half]]
    )
    assert scene.array("objects.Leg.normals") == close([[x, -half, half] for x in (1, 0, 0)])
    assert scene.bounds("objects.Car").mean(axis=0) == close([4, 10, 0])
    assert scene["objects"] == ("Leg", "Car", "Late")
    assert (scene["materials.Paint.roughness"], scene["materials.Paint.metallic"]) == (0.9, 0.5)

    scene["import.time"] = 0
    assert scene.bounds("objects.Car").mean(axis=0) == close([0, 10, 0])
    assert scene["objects"] == ("Leg", "Car")


def test_the_option_to_subdivide_lasts_through_an_animation():
    cage = mesh("Cage", CUBE_POINTS, CUBE_FACES, MOVING, scheme="catmullClark")
    scene = load(cage, metadata=TIMED, subdivide="none")
    scene["import.time"] = 2
    assert scene.bounds("objects.Cage") == close([[7, -1, -1], [9, 1, 1]])
    assert scene["objects.Cage.subdivision"] == "none"


def test_placed_files_each_have_their_own_variant_and_time():
    metadata, body = variants(
        "form", "ball", ball=prim("Sphere", "A"), box=prim("Cube", "B", "double size = 6")
    )
    Path("toy.usda").write_text(
        stage(prim("Xform", "Toy", MOVING, body, metadata=metadata), metadata=TIMED)
    )
    scene = irradia.Scene(strict=True)
    scene.add("objects", type="file", name="plain", path="toy.usda")
    scene.add("objects", type="file", name="other", path="toy.usda", variant="form=box", time=1)
    assert scene.bounds("objects.plain") == close([[-1, -1, -1], [1, 1, 1]])
    assert scene.bounds("objects.other") == close([[1, -3, -3], [7, 3, 3]])
    scene["objects.other.variant"] = "ball"
    assert scene.bounds("objects.other") == close([[3, -1, -1], [5, 1, 1]])
    scene["objects.other.variant"] = "boat"
    with pytest.raises(irradia.Error, match="no variant 'boat'; the file has 'ball', 'box'"):
        scene.info()

    def children():
        return "".join(
            path.read_text() for path in Path("/proc/self/task").glob("*/children")
        ).split()

    scene["objects.other.variant"] = "box"
    scene.info()
    waiting = len(children())
    scene.remove("objects.other")
    scene.info()
    assert len(children()) == waiting - 1
