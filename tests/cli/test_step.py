"""STEP files, against the cylinders that they describe."""

import numpy as np
import pytest
from harness import read_pfm
from step_builder import rods


@pytest.mark.parametrize(("unit", "metres"), [("mm", 0.001), ("inch", 0.0254), ("m", 1)])
def test_an_assembly_places_its_reused_part_in_metres(irradia, unit, metres):
    irradia.write("rack.STEP", rods([(0, 0, 0), (50, 0, 5)], unit=unit))
    info = irradia.info("rack.STEP")
    low, high = np.array([[-10, -10, 0], [60, 10, 45]]) * metres
    assert info["bounds"]["low"] == pytest.approx(low, abs=0.02 * metres)
    assert info["bounds"]["high"] == pytest.approx(high, abs=0.02 * metres)
    assert info["names"]["objects"] == ["rod0", "rod1"]


def test_a_part_is_round_smooth_upright_and_of_its_colour(irradia):
    irradia.write("rod.stp", rods(color=(1, 0.5, 0.2)))
    options = ("--size", 48, "--spp", 1, "--set", "image.filter=none")
    irradia.run("rod.stp", *options, "--passes", "position,normal,albedo", "-o", "{pass}.pfm")
    position, normal, albedo = (
        read_pfm(irradia.folder / f"{name}.pfm") for name in ("position", "normal", "albedo")
    )
    side = (position[..., 2] > 0.001) & (position[..., 2] < 0.039)
    assert side.sum() > 300
    assert np.ptp(np.nonzero(side)[0]) > 1.5 * np.ptp(np.nonzero(side)[1])
    radial = position[side][:, :2]
    pixel = np.linalg.norm([0.02, 0.02, 0.04]) / 4096
    assert np.abs(np.linalg.norm(radial, axis=1) - 0.01).max() < pixel / 2
    assert np.abs(normal[side][:, :2] - radial / 0.01).max() < 0.002
    assert np.median(albedo[side], axis=0) == pytest.approx([1, 0.214, 0.033], abs=0.05)


def test_a_file_from_a_program_with_y_up_keeps_that(irradia):
    irradia.write("rod.stp", rods(program="SolidWorks 2022"))
    irradia.write("scene.yaml", "objects: [{type: file, path: rod.stp}]")
    assert irradia.info("scene.yaml")["bounds"]["high"] == pytest.approx([0.01, 0.01, 0.04], 0.01)


def test_a_file_as_windows_saves_it_is_the_same(irradia):
    irradia.write("a.stp", rods())
    irradia.write("b é.stp", "\ufeff" + rods().replace("\n", "\r\n") + "\x1a")
    assert irradia.info("b é.stp")["triangles"] == irradia.info("a.stp")["triangles"]


def test_parts_in_other_files_are_not_opened(irradia):
    secret = irradia.write("elsewhere/long.stp", rods(height=900))
    irradia.write("job/rack.stp", rods(other=secret))
    assert "in other files are left out" in irradia.run("info", "job/rack.stp").stdout
    assert irradia.info("job/rack.stp")["bounds"]["high"][2] == pytest.approx(0.04)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (rods()[:2000], "cut short"),
        ("solid a\nendsolid a\n", "is not STEP"),
        ("ISO-10303-21;\n(((\nEND-ISO-10303-21;\n", "no solid or surface"),
    ],
    ids=["cut", "other", "damaged"],
)
def test_a_bad_file_is_refused_with_its_cause(irradia, text, cause):
    irradia.write("bad.step", text)
    message = irradia.error("info", "bad.step")
    assert "bad.step" in message
    assert cause in message


def test_a_public_assembly_has_all_its_parts(irradia, test_data):
    info = irradia.info(test_data / "assets/step/as1-oc-214.stp")
    assert info["objects"] == 18  # A plate, a rod, two brackets, six bolts and eight nuts.
    assert info["materials"] == 5
