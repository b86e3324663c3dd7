"""--variant all, and {variant} in the names of files."""

import json
import re

import numpy as np
import pytest
from gltf_builder import SQUARE, Gltf
from harness import read_pfm

SMALL = ("--size", 8, "--spp", 2, "--filter", "none", "--orbit", "0,60")
NAMES = ("Red", "Green", "Deep Blue")
LABELS = ("Red", "Green", "Deep_Blue")


def sofa(irradia, names=NAMES, path="sofa.glb"):
    """A moving square. Its variants are red, green and blue in turn, and ever dimmer."""
    gltf = Gltf()
    square = gltf.square(SQUARE[:, [0, 2, 1]], material=gltf.unlit(doubleSided=True))
    colors = [np.eye(3)[i % 3] * 0.8**i for i in range(len(names))]
    materials = [gltf.unlit(color, doubleSided=True) for color in colors]
    gltf.variants(square, list(zip(names, materials, strict=True)))
    gltf.animate(gltf.place(square), "translation", [0, 1], [[0, 0, 0], [4, 0, 0]])
    irradia.write(path, gltf.glb())
    return path


def files(irradia, pattern):
    found = irradia.folder.glob(pattern)
    return {str(path.relative_to(irradia.folder)): path.read_bytes() for path in found}


def stamps(irradia, pattern):
    return {path.name: path.stat().st_ino for path in irradia.folder.glob(pattern)}


def test_each_variant_gets_a_picture_in_its_own_colour(irradia):
    irradia.run(sofa(irradia), *SMALL, "--variant", "all", "-o", "new/{variant}.pfm")
    for i, label in enumerate(LABELS):
        middle = read_pfm(irradia.folder / f"new/{label}.pfm")[4, 4]
        assert np.allclose(middle, np.eye(3)[i] * 0.8**i)
    irradia.run("sofa.glb", *SMALL, "--variant", "all")
    assert set(files(irradia, "*.png")) == {f"sofa-{label}.png" for label in LABELS}


@pytest.mark.parametrize(
    "series",
    [
        (),
        ("--views", 2, "--exposure", "auto", "--env", "none"),
        ("--turntable", 2),
        ("--frames", "0:1", "--exposure", "auto"),
    ],
    ids=["still", "views", "turntable", "frames"],
)
def test_all_gives_the_files_of_one_run_for_each_variant(irradia, series):
    options = (sofa(irradia), *SMALL, *series, "-o", "out/{variant}-##.png")
    options += ("--save-cameras", "out/{variant}.json", "--checkpoint", "{variant}-##.state")
    for name in NAMES:
        irradia.run(*options, "--variant", name)
    expected = files(irradia, "out/*")
    assert len(set(expected.values())) >= 6
    for resumes in True, False:
        for path in [*expected, *([] if resumes else files(irradia, "*.state"))]:
            (irradia.folder / path).unlink()
        irradia.run(*options, "--variant", "all", "--strict")
        assert files(irradia, "out/*") == expected


def test_skip_existing_makes_only_the_variants_that_are_missing(irradia):
    options = (sofa(irradia), *SMALL, "--variant", "all", "--turntable", 2, "--skip-existing")
    irradia.run(*options)
    expected, before = files(irradia, "*.png"), stamps(irradia, "*.png")
    (irradia.folder / "sofa-Green-0001.png").rename(irradia.folder / "moved")
    irradia.run(*options)
    assert files(irradia, "*.png") == expected
    assert {name for name, _ in stamps(irradia, "*.png").items() - before.items()} == {
        "sofa-Green-0001.png"
    }


def test_one_checkpoint_name_serves_every_variant(irradia):
    options = (sofa(irradia), "--size", 8, "--variant", "all", "--checkpoint", "night.state")
    irradia.run(*options, "--spp", 3)
    assert set(files(irradia, "*.state")) == {f"night-{label}.state" for label in LABELS}
    irradia.run(*options, "--spp", 1, "--passes", "samples", "-o", "{variant}-{pass}.pfm")
    assert (read_pfm(irradia.folder / "Green-samples.pfm") == 3).all()


def test_a_batch_may_mix_models_with_and_without_variants(irradia):
    irradia.write("bare.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    models = (sofa(irradia), "bare.obj", "gone.glb", sofa(irradia, ["Oak"], "table.glb"))
    options = ("--variant", "all", "--strict", "--stats", "{stem}-{variant}.json")
    said = irradia.error(*models, *SMALL, *options)
    assert "bare.obj has no variants, so it is rendered once" in said
    assert "1 of 4 scenes failed" in said
    stems = {*(f"sofa-{label}" for label in LABELS), "bare-default", "table-Oak"}
    assert set(files(irradia, "*.png")) == {f"{stem}.png" for stem in stems}
    assert json.loads(files(irradia, "*.json")["sofa-Green.json"])["pictures"] == 1


def test_no_variant_replaces_a_file_that_another_scene_reads(irradia):
    irradia.write("sofa-Green.png", "precious")
    irradia.write("room.yaml", "environment: {type: image, path: sofa-Green.png}")
    said = irradia.error(sofa(irradia), "room.yaml", *SMALL, "--variant", "all")
    assert "sofa-Green.png: room.yaml reads this file" in said


@pytest.mark.parametrize("option", ["-o", "--stats", "--save-cameras"])
def test_a_name_without_the_mark_is_refused_before_any_render(irradia, option):
    name = "a.png" if option == "-o" else "a.json"
    said = irradia.error(sofa(irradia), *SMALL, "--variant", "all", option, name, status=2)
    assert re.search(f"two variants of sofa.glb would both write .*{name}; put {{variant}}", said)
    assert list(files(irradia, "*")) == ["sofa.glb"]


def test_names_are_made_safe_and_distinct(irradia):
    labels = {
        "../../up": "up",
        "-a/b: {pass} ##.c": "a_b_pass_c",
        "Oak": "Oak",
        "oak!": "oak-3",
        "": "4",
        "\n\x85": "5",
        "Grün": "Grün",
        "é" * 99: "é" * 32,
    }
    names = [*labels, "Oak", "8"]
    model = sofa(irradia, names)
    irradia.run(model, *SMALL, "--variant", "all", "-o", "out/{variant}.pfm")
    assert len(files(irradia, "out/*")) == len(names)
    for i, label in enumerate([*labels.values(), "Oak-8", "8"]):
        assert read_pfm(irradia.folder / f"out/{label}.pfm")[4, 4].max() == pytest.approx(0.8**i)


def test_one_variant_has_the_same_label_by_name_or_position(irradia):
    for choice, label in [(("--variant", 2), "Deep_Blue"), ((), "default")]:
        irradia.run(sofa(irradia), *SMALL, *choice, "-o", "{variant}.png")
        assert f"{label}.png" in files(irradia, "*.png")


def test_a_variant_that_is_named_all_is_meant_unless_names_hold_the_mark(irradia):
    model = sofa(irradia, ["Red", "all"])
    assert np.allclose(irradia.render_file(model, *SMALL, "--variant", "all")[4, 4], [0, 0.8, 0])
    irradia.run(model, *SMALL, "--variant", "all", "-o", "{variant}.png")
    assert set(files(irradia, "*.png")) == {"Red.png", "all.png"}
