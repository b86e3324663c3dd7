"""USD and MaterialX files from the command line: variants, bad files, and the boundary."""

import ctypes

import importer_stand_ins as stand_ins
import pytest
from harness import ROOT, read_pfm
from usd_text import bind, mesh, prim, square, stage, textured, variants

BALL = stage(prim("Sphere", "Ball"))
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def test_every_variant_of_the_example_gets_its_own_picture(irradia):
    options = ("--size", 8, "--spp", 1, "--strict", "-o", "{variant}.pfm")
    irradia.run(ROOT / "examples/stool.usda", "--variant", "all", *options)
    red, blue = (
        read_pfm(irradia.folder / f"{name}.pfm").sum(axis=(0, 1)) for name in ("red", "blue")
    )
    assert red[0] > red[2]
    assert blue[2] > blue[0]


def test_text_as_windows_saves_it_is_read(irradia):
    irradia.write("é b.USD", "\ufeff" + BALL.replace("\n", "\r\n"))
    assert irradia.info("é b.USD")["spheres"] == 1


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.usda", BALL + "def Cube {\n", "a.usda:11: "),
        ("a.usdz", "PK\3\4 and no more", "damaged or cut short"),
        ("a.usda", stage(mesh("M", TRIANGLE, [(0, 1, 3)])), "/M: a face uses a point beyond the 3"),
        ("a.mtlx", "<materialx>\n<a>\n</materialx>", "a.mtlx:3: "),
    ],
    ids=["syntax", "package", "index", "xml"],
)
def test_a_bad_file_is_refused_with_its_cause(irradia, name, text, cause):
    irradia.write(name, text)
    assert cause in irradia.error("info", name)


def test_what_is_missing_or_outside_and_not_needed_is_left_out(irradia):
    irradia.write("other/ball.usda", BALL)
    irradia.write("other/map.ppm", "P3 1 1 255 255 0 0")
    far = prim("", "Far", metadata="references = @../other/ball.usda@</Ball>")
    metadata, body = variants("place", "near", near="", far=far)
    parts = [
        prim("Xform", "Choice", body, metadata=metadata),
        prim("", "Gone", metadata="references = @gone.usda@"),
        square("Square", bind("Paint")),
        textured("Paint", "../other/map.ppm"),
    ]
    irradia.write("job/parts.usda", stage(*parts))
    irradia.write("job/a.usda", stage(metadata="subLayers = [@parts.usda@]"))
    info = irradia.info("job/a.usda")
    assert (info["spheres"], info["textures"], len(info["warnings"])) == (0, 0, 2)
    assert "cannot find 'gone.usda'" in info["warnings"][0]
    assert "'../other/map.ppm' is outside the folder" in info["warnings"][1]
    assert "is outside the folder" in irradia.error("info", "job/a.usda", "--variant", "far")
    info = irradia.info("job/a.usda", "--variant", "far", "--confine", ".")
    assert (info["spheres"], info["textures"]) == (1, 1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.usda", stage(prim("Sphere", "Ball", metadata=(
            "clips = { dictionary default = { asset[] assetPaths = [@../ball.usda@]\n"
            'string primPath = "/Ball"\ndouble2[] active = [(0, 0)] } }')))),
        ("a.mtlx", '<materialx version="1.39"><xi:include href="../ball.usda"/></materialx>'),
    ],
    ids=["clip", "include"],
)  # fmt: skip
def test_other_ways_to_name_a_file_keep_to_the_boundary(irradia, name, text):
    irradia.write("ball.usda", BALL)
    assert "is outside the folder" in irradia.error("info", irradia.write(f"job/{name}", text))


def test_the_kernel_holds_a_library_to_the_confinement(irradia, monkeypatch):
    landlock_create_ruleset, get_version = 444, 1
    if ctypes.CDLL(None).syscall(landlock_create_ruleset, None, 0, get_version) < 0:
        pytest.skip("the kernel has no Landlock")
    irradia.write("notes.txt", "not the job's")
    (irradia.folder / "job").mkdir()
    model = stand_ins.install(irradia.folder / "job", monkeypatch, "open('../notes.txt')")
    assert "PermissionError" in irradia.error("info", model, "--confine", "job")
