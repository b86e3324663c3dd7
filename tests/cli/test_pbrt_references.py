"""Public scenes against pbrt-v4's own pictures of them, and Tungsten's."""

import numpy as np
import OpenImageIO
import pytest
from harness import read_pfm
from optics import cells

# The samples are enough to keep noise well inside the limits.
SCENES = {
    "coffee": ("coffee/scene-v4.pbrt", 256),
    "cornell-box": ("cornell-box/scene-v4.pbrt", 128),
    "dining-room": ("dining-room/scene-v4.pbrt", 256),
    "killeroo-coated-gold": ("killeroos/killeroo-coated-gold.pbrt", 128),
    "killeroo-gold": ("killeroos/killeroo-gold.pbrt", 128),
    "killeroo-moving": ("killeroos/killeroo-moving.pbrt", 128),
    "killeroo-simple": ("killeroos/killeroo-simple.pbrt", 128),
    "material-testball": ("material-testball/scene-v4.pbrt", 128),
    "staircase2": ("staircase2/scene-v4.pbrt", 256),
    "teapot-full": ("teapot-full/scene-v4.pbrt", 128),
    "veach-mis": ("veach-mis/scene-v4.pbrt", 256),
}


def capped(picture):
    """Both pictures are noisy, and a lamp's edge would outweigh the rest."""
    return np.minimum(picture, 4)


def block_sums(picture):
    height, width, _ = picture.shape
    return picture.reshape(height // 8, 8, width // 8, 8, 3).sum(axis=(1, 3))


def differences(picture, reference):
    """Of the means, and the median over 8x8 blocks, both as shares of the reference."""
    a, b = (block_sums(capped(each)) / 64 for each in (picture, reference))
    blocks = np.abs(a - b).sum(axis=2) / (b.sum(axis=2) + 0.03)
    return a.mean() / b.mean() - 1, np.median(blocks)


def best_shift(picture, reference):
    """The move, of up to a pixel each way, that best lines up the edges."""

    def misfit(shift):
        moved = np.roll(capped(picture), shift, axis=(0, 1))
        return np.abs(moved - capped(reference))[1:-1, 1:-1].mean()

    return min(((y, x) for y in (-1, 0, 1) for x in (-1, 0, 1)), key=misfit)


def render_like(irradia, path, reference, spp, *options):
    size = f"{reference.shape[1]}x{reference.shape[0]}"
    return irradia.render_file(
        path, "--unbiased", "--filter", "box", "--size", size, "--spp", spp, *options
    )


@pytest.mark.parametrize("name", SCENES)
@pytest.mark.usefixtures("both_modes")
def test_a_scene_gives_pbrts_picture(irradia, test_data, name):
    path, spp = SCENES[name]
    reference = read_pfm(test_data / "references" / f"{name}.pfm")
    picture = render_like(irradia, test_data / "assets/pbrt" / path, reference, spp, "--strict")
    mean, blocks = differences(picture, reference)
    print(f"{name}{', spectral' * irradia.is_spectral}: mean {mean:+.1%}, blocks {blocks:.1%}")
    assert abs(mean) < (0.02 if irradia.is_spectral else 0.04)
    assert blocks < (0.05 if irradia.is_spectral else 0.06)
    assert best_shift(picture, reference) == (0, 0)


def test_the_v3_cornell_box_is_the_v4_one(irradia, test_data):
    options = ("--strict", "--size", 32, "--spp", 8, "--bounces", 5)
    old = irradia.render_file(test_data / "assets/pbrt/v3-cornell-box/scene.pbrt", *options)
    new = irradia.render_file(test_data / "assets/pbrt/cornell-box/scene-v4.pbrt", *options)
    assert np.max(np.abs(differences(old, new))) < 1e-3


def test_the_v3_killeroos_stand_where_the_v4_ones_do(irradia, test_data):
    """Their materials differ, but the floor and wall that fill most blocks do not."""
    reference = read_pfm(test_data / "references/killeroo-simple.pfm")
    path = test_data / "assets/pbrt/v3-killeroo-simple/killeroo-simple.pbrt"
    picture = render_like(irradia, path, reference, 32)
    assert differences(picture, reference)[1] < 0.06
    assert best_shift(picture, reference) == (0, 0)


def test_the_v3_glass_scene_has_its_sky_and_spot_light(irradia, test_data):
    path = test_data / "assets/pbrt/v3-caustic-glass/glass.pbrt"
    picture = irradia.render_file(path, "--unbiased", "--size", "56x80", "--spp", 16)
    dim, bright = np.percentile(picture.mean(axis=2), [5, 95])
    assert dim == pytest.approx(0.64 * 0.1 * 1.5, rel=0.2)  # The floor, the sky and the film.
    assert bright > 1.5 * dim


# Tungsten's own scene of the fog allows six segments, one of which ends at the box's unseen
# front. That is four bounces, where the pbrt file asks for seven.
CAUSTIC_SCENES = {"water-caustic": (), "volumetric-caustic": ("--bounces", 4), "veach-bidir": ()}


@pytest.mark.slow
@pytest.mark.parametrize("name", CAUSTIC_SCENES)
def test_a_caustic_scene_gives_tungstens_picture(irradia, test_data, name):
    """Radiance is capped at 1, since a few glints of the lamp outweigh all else on the water."""
    folder = test_data / "assets/pbrt" / name
    whole = OpenImageIO.ImageBuf(str(folder / "TungstenRender.exr")).get_pixels(OpenImageIO.FLOAT)
    options = ("--strict", "--size", 128, "--spp", 32, *CAUSTIC_SCENES[name])
    picture = irradia.render_file(folder / "scene-v4.pbrt", *options)
    a, b = (cells(np.minimum(each, 1), 8) for each in (picture, cells(whole[..., :3], 128)))
    mean = a.mean() / b.mean() - 1
    blocks = np.median(np.abs(a - b).sum(axis=2) / b.sum(axis=2))
    print(f"{name}: mean {mean:+.1%}, blocks {blocks:.1%}")
    assert abs(mean) < 0.05
    assert blocks < 0.06
