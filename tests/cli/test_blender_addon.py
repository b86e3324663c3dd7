"""The extension, installed in bpy from its zip. Cycles is what its pictures are compared with."""

import numpy as np
import OpenImageIO
import pytest
from test_blend_files import block_error

pytestmark = pytest.mark.slow


def misfits(pairs, most_error):
    errors = {name: block_error(*pair) for name, pair in pairs.items()}
    return {name: error for name, error in errors.items() if not error < most_error}


def test_nodes_give_the_colors_of_cycles(addon):
    assert misfits(addon.call("charts.nodes"), 0.035) == {}


def test_shaders_reflect_as_in_cycles(addon):
    pairs = addon.call("charts.shaders")
    assert misfits(pairs, 0.035).keys() <= {"subsurface", "dusty wax"}  # The two walks differ.
    assert misfits(pairs, 0.07) == {}


def test_lights_worlds_cameras_and_objects_are_those_of_cycles(addon):
    pairs = addon.call("scenes.compare_all")
    region = pairs.pop("render region")
    pairs["render region"] = [picture[:12, :28] for picture in region]
    assert region[0].shape == region[1].shape
    assert abs(np.subtract(*pairs["transparent film"])[..., 3]).mean() < 0.01
    assert misfits(pairs, 0.045) == {}


def test_the_sky_has_the_sun_of_cycles(addon):
    assert block_error(*addon.call("scenes.sky")) < 0.1


def test_noise_has_the_mean_and_contrast_of_cycles(addon):
    ours, theirs = (picture[..., 0] for picture in addon.call("scenes.noise"))
    assert ours.mean() == pytest.approx(theirs.mean(), abs=0.02)
    assert ours.std() == pytest.approx(theirs.std(), rel=0.2)


def test_nodes_that_are_not_supported_are_named(addon):
    addon.call("scenes.unsupported")
    assert "material 'Wood': the Voronoi Texture node is not supported" in addon.printed
    assert "material 'Wood': the Toon BSDF node is not supported" in addon.printed


def channels_of(path):
    file, channels, part = OpenImageIO.ImageInput.open(str(path)), {}, 0
    while file.seek_subimage(part, 0):
        pixels = np.moveaxis(file.read_image("float"), -1, 0)
        channels |= zip(file.spec().channelnames, pixels, strict=True)
        part += 1
    return channels


def test_passes_are_those_of_cycles(addon, tmp_path):
    addon.call("engine.passes", str(tmp_path))
    ours, theirs = (channels_of(tmp_path / f"{name}.exr") for name in ("IRRADIA", "CYCLES"))
    assert ours.keys() == theirs.keys()
    assert len(ours) == 19
    for name in ours:
        # They differ at edges, where Cycles filters some that Irradia does not.
        assert np.isclose(ours[name], theirs[name], rtol=0.03, atol=0.1).mean() > 0.8, name
    indices = {name: set(np.unique(pixels)) for name, pixels in ours.items() if "Index" in name}
    assert sorted(map(sorted, indices.values())) == [[0, 3], [0, 7]]


def test_denoising_takes_blenders_own_library(addon):
    noisy, denoised, reference = addon.call("engine.denoising")
    assert np.square(denoised - reference).mean() < 0.7 * np.square(noisy - reference).mean()


def test_the_frames_of_an_animation_are_its_stills(addon):
    frames, stills = addon.call("engine.animation")
    assert abs(frames[0] - frames[2]).max() > 0.2
    for frame, still in zip(frames, stills, strict=True):
        assert block_error(frame, still) < 0.02


def test_a_render_reports_progress_and_can_be_cancelled(addon):
    assert 0 < addon.call("engine.cancelled")[-1] < 0.5


def test_the_viewport_follows_edits_and_sends_only_meshes_that_change(addon):
    before = None
    for name, (arrays, picture, fresh) in addon.call("engine.viewport").items():
        assert block_error(picture, fresh) < 1e-3, name
        assert before is None or block_error(picture, before) > 0.005, name
        assert bool(arrays) == name.startswith("reshape"), name
        before = picture
