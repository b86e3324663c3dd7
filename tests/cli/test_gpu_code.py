"""The GPU's code, as far as it can be checked without running it: NVIDIA's assembler takes each
kernel within its budget, its arithmetic is exact, and the driver's calls are those of cuda.h."""

import importlib.util
import re
import subprocess
from pathlib import Path

import pytest
from devices import PTX_FOLDER, needs_ptx
from harness import PLAIN_PROGRAM, PROGRAM, ROOT

LIST = (ROOT / "src/device/kernel_list.h").read_text()
MATERIALS = re.findall(
    r'"plugins/material/(\w+)\.h"', (ROOT / "src/plugins/materials.h").read_text()
)
SHADING_REGISTERS = int(re.search(r"#define SHADING_REGISTERS (\d+)", LIST)[1])
REGISTERS = {name: int(most) for name, most in re.findall(r"^KERNEL\((\w+), (\d+)\)", LIST, re.M)}
REGISTERS |= {f"shade_{name}": SHADING_REGISTERS for name in MATERIALS}

TEXTURE_FRAME_BYTES = int(
    re.search(r"TEXTURE_FRAME_BYTES = (\d+)", (ROOT / "src/device/cuda/cuda.c").read_text())[1]
)

# The most bytes of spill stores in a kernel's own code, and of its stack with all that it calls but
# textures. Each is about a fifth above what it takes, in the worse of RGB and spectral light.
BUDGETS = {
    "turn": (0, 0),
    "start": (0, 0),
    "closest_plain": (0, 1700),
    "closest_shapes": (0, 1700),
    "closest_curves": (0, 1700),
    "closest_filtered": (650, 2150),
    "any_plain": (0, 1700),
    "any_shapes": (0, 1700),
    "any_curves": (0, 1700),
    "any_filtered": (650, 2150),
    "splats": (0, 2350),
    "see_past": (50, 3950),
    "locate": (3300, 4200),
    "sort": (200, 250),
    "fly": (1450, 4450),
    "walk": (350, 4000),
    "resume": (0, 50),
    "escape": (0, 250),
    "ground": (400, 3850),
    "medium": (150, 550),
    "attenuate": (2400, 5750),
    "advance": (0, 0),
    "add_samples": (0, 0),
    "preview": (300, 800),
    "note": (1200, 5000),
    "follow_mirrors": (0, 0),
    "add_guides": (0, 0),
    "survey": (250, 4100),
    "shade_principled": (3500, 2600),
    "shade_diffuse": (1450, 950),
    "shade_metal": (1850, 1700),
    "shade_glass": (2000, 1750),
    "shade_emissive": (150, 150),
    "shade_mix": (0, 0),
    "shade_volume": (0, 0),
    "shade_hair": (1300, 1600),
}
NEW_MATERIAL = BUDGETS["shade_glass"]


def from_nvidia(package, path):
    """A file of NVIDIA's own wheels, which scripts/setup installs."""
    try:
        spec = importlib.util.find_spec(f"nvidia.{package}")
    except ModuleNotFoundError:
        spec = None
    if not spec:
        pytest.skip("NVIDIA's assembler and header are not installed; run scripts/setup --test")
    return Path(spec.submodule_search_locations[0]) / path


def assemble(module, registers, folder):
    """The registers that it takes on an H100, and each function's stack and spill stores."""
    command = [from_nvidia("cuda_nvcc", "bin/ptxas"), "-v", "-arch=sm_90", module]
    command += [f"-maxrregcount={registers}", "-o", folder / "kernel.cubin"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    functions = re.findall(
        r"properties for (\w+)\s+(\d+) bytes stack frame, (\d+) bytes spill", log
    )
    return int(re.search(r"Used (\d+) registers", log)[1]), {
        name: (int(stack), int(spills)) for name, stack, spills in functions
    }


@needs_ptx
@pytest.mark.slow
@pytest.mark.parametrize("colors", ["rgb", "spectral"])
@pytest.mark.parametrize("kernel", REGISTERS)
def test_a_kernel_assembles_within_its_budget(kernel, colors, tmp_path):
    if PLAIN_PROGRAM != PROGRAM:
        pytest.skip("a sanitizer's build has the same PTX as the plain one")
    module = PTX_FOLDER / f"{kernel}.{colors}.ptx"
    registers, functions = assemble(module, REGISTERS[kernel], tmp_path)
    stack, spills = functions[f"irradia_{kernel}"]
    most_spills, most_stack = BUDGETS.get(kernel, NEW_MATERIAL)
    assert registers <= REGISTERS[kernel]
    assert spills <= most_spills
    assert stack <= most_stack
    # Only that function recurses. Another driver's assembler may give it a larger frame.
    assert functions.get("texture_value", (0, 0))[0] <= 0.75 * TEXTURE_FRAME_BYTES


@needs_ptx
def test_arithmetic_is_rounded_and_flushed_as_on_the_cpu():
    """With no rounding named, the assembler is free to fuse a product with a sum."""
    modules = list(PTX_FOLDER.glob("*.ptx"))
    assert len(modules) >= 2 * len(REGISTERS)
    pattern = re.compile(r"^\s*((?:add|sub|mul|mad|fma|div|rcp|r?sqrt)\.[\w.]*f(?:32|64))\s", re.M)
    used = {name for module in modules for name in pattern.findall(module.read_text())}
    assert {"fma.rn.ftz.f32", "div.rn.ftz.f32", "sqrt.rn.ftz.f32"} < used
    assert [name for name in used if not name.endswith((".rn.ftz.f32", ".rn.f64"))] == []


@needs_ptx
def test_no_kernel_needs_a_library_or_calls_through_a_pointer():
    for module in PTX_FOLDER.glob("*.ptx"):
        assert not re.search(r"\.extern|\.callprototype", module.read_text()), module.name


def test_the_drivers_calls_and_constants_are_those_of_nvidias_header(tmp_path):
    header = from_nvidia("cuda_runtime", "include/cuda.h")
    source = tmp_path / "check.c"
    source.write_text(
        f"""#include "{header}"
        #include "device/cuda/calls.h"
        #define SAME_VALUE(name, value) _Static_assert(name == value, #name);
        #define SAME_TYPE(name, parameters) CUresult (*own_##name) parameters = name;
        CUDA_CONSTANTS(SAME_VALUE)
        CUDA_CALLS(SAME_TYPE)
        """
    )
    command = ["cc", "-Werror", f"-I{ROOT}/src", source]
    subprocess.run([*command, "-fsyntax-only"], check=True)
    # The header renames a call that has a newer version, and the driver would give the older one.
    pairs = re.findall(
        r"own_(\w+)\).*?= (\w+);", subprocess.check_output([*command, "-E"], text=True)
    )
    assert len(pairs) > 20
    assert [pair for pair in pairs if pair[0] != pair[1]] == []
