"""Awkward meshes give the picture of their clean twins, in each mesh format."""

import numpy as np
import pytest
from scenes import FRONT, pixel_centers

OPTIONS = ("--size", 24, "--spp", 64, "--up", "y")
POINTS = np.array([[0, 0, 0], [2, 0, 0], [2, 0, 2], [0, 0, 2], [1, 1.5, 1]], float)
FACES = [(0, 1, 2), (0, 2, 3), (1, 0, 4), (2, 1, 4), (3, 2, 4), (0, 3, 4)]


def words(numbers):
    return " ".join(repr(x) for x in np.asarray(numbers).tolist())


def as_obj(points, faces):
    lines = [f"v {words(p)}" for p in points] + [f"f {words(np.add(f, 1))}" for f in faces]
    return "\n".join(lines)


def as_ply(points, faces):
    lines = ["ply", "format ascii 1.0", f"element vertex {len(points)}"]
    lines += [f"property float {axis}" for axis in "xyz"]
    lines += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header"]
    return "\n".join(lines + [words(p) for p in points] + [f"3 {words(f)}" for f in faces])


def as_stl(points, faces):
    facets = ["facet " + " ".join(f"vertex {words(points[i])}" for i in f) for f in faces]
    return "\n".join(["solid", *facets, "endsolid"])


WRITERS = {"obj": as_obj, "ply": as_ply, "stl": as_stl}
TWINS = {
    "survey coordinates": (POINTS + np.array([5000000.3, 700.1, -4000000.7]), FACES),
    "millimetres": (POINTS * 1000, FACES),
    "kilometres": (POINTS / 1000, FACES),
    "inside out": (POINTS, [f[::-1] for f in FACES]),
    "mixed winding": (POINTS, [f[::-1] if i % 2 else f for i, f in enumerate(FACES)]),
    "both windings": (POINTS, FACES + [f[::-1] for f in FACES]),
    "degenerate triangles": (POINTS, [(0, 0, 0), (4, 1, 4), *FACES, (2, 4, 4)]),
}


def assert_same_picture(irradia, name, text):
    clean = irradia.render_file(irradia.write("clean.obj", as_obj(POINTS, FACES)), *OPTIONS)
    picture = irradia.render_file(irradia.write(name, text), *OPTIONS)
    assert clean.std() > 0.1
    assert np.abs(picture - clean).mean() < 0.01
    assert np.abs(picture - clean).max() < 0.15


@pytest.mark.parametrize("extension", WRITERS)
@pytest.mark.parametrize("twin", TWINS)
def test_an_awkward_mesh_looks_like_the_clean_one(irradia, extension, twin):
    assert_same_picture(irradia, f"twin.{extension}", WRITERS[extension](*TWINS[twin]))


@pytest.mark.parametrize("length", [0, -1, 1000])
def test_normals_may_be_zero_inverted_or_long(irradia, length):
    lines = [as_obj(POINTS, [])]
    for face in FACES:
        a, b, c = POINTS[list(face)]
        lines.append(f"vn {words(length * np.cross(b - a, c - a))}")
        lines.append("f " + " ".join(f"{i + 1}//-1" for i in face))
    assert_same_picture(irradia, "twin.obj", "\n".join(lines))


# Its rays miss the edge between the two triangles, on which they would meet both.
OFF_DIAGONAL = FRONT | {"from": [0, 0.01, 5], "at": [0, 0.01, 0]}
SQUARE = ["-1 -1 0", "-1 1 0", "1 1 0", "1 -1 0"]


def black_square(kind, alphas, number_type="uchar", has_face=True):
    """`alphas` are those of its left and right edges, or one for its face."""
    on_face = len(alphas) == 1
    rows = [p if on_face else f"{p} 0 0 0 {alphas[i // 2]}" for i, p in enumerate(SQUARE)]
    rows += ["4 0 3 2 1" + (f" 0 0 0 {alphas[0]}" if on_face else "")] * has_face
    if kind == "off":
        return "\n".join(["OFF" if on_face else "COFF", f"4 {has_face:d} 0", *rows])
    color = [f"property {number_type} {name}" for name in ("red", "green", "blue", "alpha")]
    header = ["ply", "format ascii 1.0", "element vertex 4"]
    header += [f"property float {axis}" for axis in "xyz"] + color * (not on_face)
    header += [f"element face {has_face:d}", "property list uchar int vertex_indices"]
    return "\n".join([*header, *color * on_face, "end_header", *rows])


@pytest.mark.parametrize("kind", ["ply", "off"])
@pytest.mark.parametrize(
    ("alphas", "number_type", "opacities"),
    [
        ((0, 204), "uchar", (0, 0.8)),
        ((0.25, 1), "float", (0.25, 1)),
        ((13107, 65535), "ushort", (0.2, 1)),
        ((102,), "uchar", (0.4, 0.4)),
        ((0, 0), "uchar", (1, 1)),
        ((0,), "uchar", (1, 1)),
        ((1, 1), "uchar", (1, 1)),
        ((255, 255), "uchar", (1, 1)),
    ],
)
def test_alpha_is_opacity_unless_it_is_only_a_default(
    irradia, kind, alphas, number_type, opacities
):
    irradia.write(f"a.{kind}", black_square(kind, alphas, number_type))
    picture = irradia.render(
        f"""
        camera: {OFF_DIAGONAL}
        objects:
          - {{type: file, path: a.{kind}}}
          - {{type: box, size: [4, 4, 1], center: [0, 0, -2], material: {{type: emissive}}}}
        """,
        *("--size", 8, "--spp", 2048, "--filter", "none", "--unbiased", "--strict"),
    )
    x, _ = pixel_centers(8)
    wanted = 1 - np.interp(x, [-1, 1], opacities) + np.zeros((8, 8))
    assert picture[..., 0].mean(axis=0) == pytest.approx(wanted.mean(axis=0), abs=0.02)


@pytest.mark.parametrize("kind", ["ply", "off"])
def test_points_warn_of_an_alpha_that_says_something(irradia, kind):
    irradia.write(f"a.{kind}", black_square(kind, (100, 255), has_face=False))
    assert "the alpha of points is ignored" in irradia.error(f"a.{kind}", "--strict")
    irradia.write(f"a.{kind}", black_square(kind, (255, 255), has_face=False))
    assert not irradia.info(f"a.{kind}")["warnings"]
