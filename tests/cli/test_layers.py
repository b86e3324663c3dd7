"""Data flows down the folders of docs/architecture.md, and no include climbs back."""

import re

import pytest
from harness import ROOT

# The folders of src/ that each may include, besides its own.
MAY_INCLUDE = {
    "api": {"formats", "render", "device", "compile", "scene", "image", "base"},
    "formats": {"compile", "scene", "world", "voxels", "image", "base"},
    "render": {"device", "compile", "scene", "kernel", "world", "bvh", "image", "base"},
    "device": {"kernel", "world", "plugins", "bvh", "base"},
    "compile": {"scene", "kernel", "world", "plugins", "bvh", "voxels", "image", "base"},
    "scene": {"world", "plugins", "image", "base"},
    "kernel": {"world", "plugins", "bvh", "base"},
    "world": {"plugins", "bvh", "image", "base"},
    "plugins": set(),
    "bvh": {"base"},
    "voxels": {"image", "base"},
    "image": {"base"},
    "base": set(),
}


def included_from(folder):
    """Each file, and the first part of each path that it includes in quotes."""
    for path in folder.rglob("*"):
        if path.suffix in (".c", ".h", ".cpp"):
            for name in re.findall(r'^#include "([^"/]*)', path.read_text(), re.M):
                yield str(path.relative_to(ROOT)), name


def test_the_layers_are_all_listed_in_order():
    order = list(MAY_INCLUDE)
    assert set(order) == {path.name for path in (ROOT / "src").iterdir() if path.is_dir()}
    assert order == re.findall(
        r"^\| `src/(\w+)/`", (ROOT / "docs/architecture.md").read_text(), re.M
    )
    for place, layer in enumerate(order):
        assert MAY_INCLUDE[layer] <= set(order[place + 1 :])


@pytest.mark.parametrize("layer", MAY_INCLUDE)
def test_a_layer_includes_only_from_those_below_it(layer):
    allowed = {layer, *MAY_INCLUDE[layer], *["irradia.h"] * (layer == "api")}
    assert [item for item in included_from(ROOT / "src" / layer) if item[1] not in allowed] == []


@pytest.mark.parametrize("program", ["cli", "viewer", "mpi"])
def test_a_front_end_sees_only_the_public_header(program):
    private = {*MAY_INCLUDE, ".."}
    assert [item for item in included_from(ROOT / program) if item[1] in private] == []


def test_no_stage_of_the_kernel_sees_the_whole_wave():
    stages = (ROOT / "src/kernel/integrator/stage").iterdir()
    assert [path.name for path in stages if re.search(r"\bWave\b|wave\.h", path.read_text())] == []
