"""Learned sampling lowers the noise, and changes nothing else."""

import json

import numpy as np
import pytest
from harness import PLAIN_PROGRAM, Irradia, read_pfm
from scenes import lamp, matte, sphere
from test_checkpoints import KEPT

UNLEARNED = ("--set", "render.learning=false")
RADIUS, ALBEDO = 2, 0.6
BLACK_WALLS = {"type": "cylinder", "radius": 9, "height": 4, "caps": False, "material": matte(0)}


def inside_a_ball(*objects, **sections):
    """The camera looks down, at the inside of a matte ball."""
    camera = {"from": [0, 0, 0], "at": [0, -1, 0], "up": [0, 0, 1], "fov": 70}
    shell = sphere([0, 0, 0], RADIUS, matte(ALBEDO))
    return json.dumps(
        {"camera": camera, "image": {"size": 32}, "objects": [shell, *objects], **sections}
    )


def uplight(degrees):
    beam = {"angle": degrees, "inner_angle": degrees}
    return {"type": "spot", "from": [0, 0, 0], "at": [0, 1, 0], "intensity": 100, **beam}


def bounced_radiance(power, bounces=np.inf):
    """In a ball, light that has bounced once is spread evenly, wherever it first fell."""
    irradiance = power / (4 * np.pi * RADIUS**2) * (ALBEDO - ALBEDO**bounces) / (1 - ALBEDO)
    return ALBEDO / np.pi * irradiance


def beam_power(degrees):
    return 100 * 2 * np.pi * (1 - np.cos(np.radians(degrees)))


@pytest.mark.parametrize(
    ("options", "bounces"),
    [((), np.inf), (("--spectral",), np.inf), (("--bounces", 3), 3)],
    ids=["plain", "spectral", "3 bounces"],
)
def test_a_bright_patch_lights_a_ball_evenly_and_with_little_noise(irradia, options, bounces):
    scene = inside_a_ball(lights=[uplight(6)])
    picture = irradia.render(scene, "--unbiased", "--spp", 96, *options).mean(axis=2)
    truth = bounced_radiance(beam_power(6), bounces)
    assert picture.mean() == pytest.approx(truth, rel=0.02)
    plain = irradia.render(scene, "--unbiased", "--spp", 96, *options, *UNLEARNED).mean(axis=2)
    assert picture.std() < 0.4 * plain.std()


def test_lamps_behind_a_wall_take_few_samples(irradia):
    own = {"type": "point", "from": [0, 0, 0], "intensity": 1}
    others = [
        {"type": "point", "from": [3 * np.cos(i), -1 - i % 3, 3 * np.sin(i)], "intensity": 20}
        for i in range(24)
    ]
    scene = inside_a_ball(lights=[own, *others])
    learned = irradia.render(scene, "--unbiased", "--spp", 32)
    plain = irradia.render(scene, "--unbiased", "--spp", 32, *UNLEARNED)
    assert learned.mean() == pytest.approx(bounced_radiance(4 * np.pi) / ALBEDO, rel=0.015)
    assert learned.std() < 0.4 * plain.std()


def test_a_sconce_is_learned_though_its_rare_paths_hide_how_noisy_it_is(irradia):
    room = {"type": "box", "size": [5, 3, 6], "center": [0, 1.5, 0], "material": matte(0.6)}
    shade = {**room, "size": [0.02, 0.4, 0.4], "center": [2.38, 2.1, 2]}
    bulb = {"type": "point", "from": [2.46, 2.1, 2], "intensity": 20}
    camera = {"from": [-1, 1.4, 2.6], "at": [0.3, 0.8, -1], "fov": 55}
    scene = json.dumps({"camera": camera, "objects": [room, shade], "lights": [bulb]})
    for seed in range(6):
        options = ("--unbiased", "--size", 64, "--spp", 8, "--seed", seed)
        picture = irradia.render(scene, *options)
        assert np.median(picture) > 0.55 * picture.mean()  # Unlearned, lucky pixels hold the light.


def skylit_box(**sections):
    """Only the floor reflects. A point in its middle sees the sky through a square hole."""

    def roof(x, z):
        return {"type": "box", "size": [20, 0.001, 20], "center": [x, 2, z], "material": matte(0)}

    floor = {"type": "quad", "size": 1, "material": matte(ALBEDO)}
    around = [roof(10.15, 0), roof(-10.15, 0), roof(0, 10.15), roof(0, -10.15)]
    camera = {"from": [0, 1, 0], "at": [0, 0, 0], "up": [0, 0, 1], "fov": 2}
    scene = {"camera": camera, "image": {"size": 32}, "objects": [floor, BLACK_WALLS, *around]}
    return json.dumps({**scene, "environment": {"type": "constant", "color": 1}, **sections})


@pytest.mark.parametrize(
    "lights",
    [
        [],
        [{"type": "sun", "from": [1, 1, 0], "irradiance": 50}],
        [{"type": "point", "from": [3, 3, 0], "intensity": 500}],
    ],
    ids=["alone", "with a hidden sun", "with a hidden lamp"],
)
def test_the_sky_is_found_through_a_hole(irradia, lights):
    side = 0.15 / np.hypot(2, 0.15)
    form_factor = 4 / np.pi * side * np.arctan(side)
    picture = irradia.render(skylit_box(lights=lights), "--unbiased", "--spp", 64)
    assert picture.mean() == pytest.approx(ALBEDO * form_factor, rel=0.015)
    assert picture.std() < 0.2 * picture.mean()  # Unlearned, it is about 1.


def test_a_few_very_bright_training_paths_do_not_make_every_path_branch(irradia):
    def wall(size, center):
        return {"type": "box", "size": size, "center": center, "material": matte(ALBEDO)}

    room = [wall([4, 0.1, 4], [0, -1, 0])]
    for side in -1, 1:
        room += [wall([0.1, 2, 4], [2 * side, 0, 0]), wall([4, 2, 0.1], [0, 0, 2 * side])]
        room += [
            wall([1.7, 0.1, 4], [1.15 * side, 1, 0]),
            wall([0.6, 0.1, 1.7], [0, 1, 1.15 * side]),
        ]
    prism = sphere([0, -0.5, 0], 0.4, {"type": "glass", "abbe": 10})
    scene = {
        "camera": {"from": [1.5, 0, 1.5], "at": [0, -0.6, 0], "fov": 70},
        "objects": [*room, prism, sphere([0, 3, 0], 0.3, lamp(100))],
        "environment": "constant",
    }
    for seed in range(4):
        options = ("--size", 24, "--spp", 2, "--seed", seed, "--stats", "stats.json")
        irradia.render(json.dumps(scene), "--spectral", "--unbiased", *options)
        rays = json.loads((irradia.folder / "stats.json").read_text())["rays"]
        assert rays / (24 * 24 * 2) < 40  # Unlearned, it is 9.


WHITE_THINGS = {
    "mirror": {"type": "metal"},
    "glass": {"type": "glass"},
    "fog": {"type": "volume", "medium": {"scattering": 2}},
    "mist": {"type": "volume", "medium": {"scattering": 4, "anisotropy": 0.6}},
    "mix": {"type": "mix", "a": matte(1), "b": {"type": "metal"}},
    "varnish": {"color": 1, "roughness": 0.4, "coat": 1},
    "wax": {"color": 1, "subsurface": 0.5, "subsurface_radius": 0.2, "specular": 0},
}


@pytest.mark.parametrize("thing", WHITE_THINGS)
def test_other_things_get_the_light_that_they_do_unlearned(irradia, thing):
    scene = inside_a_ball(sphere([0, -1.2, 0], 0.35, WHITE_THINGS[thing]), lights=[uplight(12)])
    learned = irradia.render(scene, "--unbiased", "--spp", 32)
    plain = Irradia(irradia.folder, PLAIN_PROGRAM).render(
        scene, "--unbiased", "--spp", 512, *UNLEARNED
    )
    assert learned.mean() == pytest.approx(plain.mean(), rel=0.03)
    assert learned.std() < 2.5 * plain.std()  # Unlearned, with a sixteenth of the samples, it is 4.


def test_a_glowing_surface_where_paths_branch_counts_once(irradia):
    scene = json.loads(inside_a_ball(lights=[uplight(6)]))
    scene["objects"][0]["material"] = matte(ALBEDO, emission=0.005, sides="both")
    truth = bounced_radiance(beam_power(6)) + 0.005 / (1 - ALBEDO)
    picture = irradia.render(json.dumps(scene), "--unbiased", "--spp", 32)
    assert picture.mean() == pytest.approx(truth, rel=0.015)


def test_nothing_is_kept_from_a_handful_of_lucky_paths(irradia):
    def rays(*options):
        irradia.render(scene, "--unbiased", "--spp", 2, "--stats", "stats.json", *options)
        return json.loads((irradia.folder / "stats.json").read_text())["rays"]

    scene = inside_a_ball(lights=[uplight(0.4)])
    for seed in range(4):
        assert rays("--seed", seed) == rays("--seed", seed, *UNLEARNED)


def test_light_is_found_in_fog_too(irradia):
    """The floor is black, so all that the camera sees is the sky's light, scattered once."""
    scene = json.loads(skylit_box())
    scene["objects"][0] |= {"size": 20, "material": matte(0)}
    fog = {"type": "volume", "medium": {"scattering": 4}}
    scene["objects"].append({"type": "box", "size": 0.2, "center": [0, 0.5, 0], "material": fog})
    depth = (np.arange(1000) + 0.5) * 0.2 / 1000
    hole = 4 * np.arcsin(0.15**2 / (0.15**2 + (1.4 + depth) ** 2))
    truth = 0.2 * np.mean(4 * np.exp(-2 * 4 * depth) * hole / (4 * np.pi))
    picture = irradia.render(json.dumps(scene), "--unbiased", "--spp", 64, "--bounces", 1)
    assert picture.mean() == pytest.approx(truth, rel=0.02)
    assert picture.std() < 0.3 * picture.mean()  # Unlearned, it is about 2.


def test_bounces_find_a_bright_room_through_a_slit(irradia):
    """The slit lies askew, and shows an even white ceiling that no light sample knows of."""
    width, length, height = 0.04, 1, 2

    def roof(size, x, z):
        return {"type": "box", "size": size, "center": [x, height, z], "material": matte(0)}

    pieces = [roof([20, 0.001, 20], side * (10 + width / 2), 0) for side in (-1, 1)]
    pieces += [roof([width, 0.001, 20], 0, side * (10 + length / 2)) for side in (-1, 1)]
    turned = {"type": "group", "objects": pieces, "transform": {"rotate": [0, 1, 0, 35]}}
    ceiling = {"type": "quad", "size": 40, "center": [0, 4, 0], "material": matte(1)}
    # The sun is so low that it shines in between the roof and the ceiling.
    sun = {"type": "sun", "from": [1, -0.05, 0], "irradiance": 1000}
    floor = {"type": "quad", "size": 1, "material": matte(ALBEDO)}
    camera = {"from": [0, 1, 0], "at": [0, 0, 0], "up": [0, 0, 1], "fov": 10}
    scene = {"camera": camera, "image": {"size": 32}, "environment": "none", "lights": [sun]}
    scene["objects"] = [floor, BLACK_WALLS, turned, ceiling]
    picture = irradia.render(json.dumps(scene), "--unbiased", "--spp", 32, "--bounces", 2)
    x, z = np.array([width, length]) / (2 * height)
    form_factor = sum(
        2 / np.pi * a / np.hypot(1, a) * np.arctan(b / np.hypot(1, a)) for a, b in ((x, z), (z, x))
    )
    ceiling_radiance = 1000 * 0.05 / np.hypot(1, 0.05) / np.pi
    assert picture.mean() == pytest.approx(ALBEDO * form_factor * ceiling_radiance, rel=0.02)
    assert picture.std() < 0.25 * picture.mean()  # Unlearned, it is about 3.


def test_an_open_scene_learns_nothing(irradia):
    floor = {"type": "quad", "size": 20, "material": matte(ALBEDO)}
    objects = [floor, sphere([0, 1, 0], 1, matte(ALBEDO))]
    scene = json.dumps({"image": {"size": 32}, "environment": "sky", "objects": objects})
    options = ("--unbiased", "--spp", 8)
    plain = irradia.render(scene, *options, *UNLEARNED)
    assert np.array_equal(irradia.render(scene, *options), plain)


def test_a_large_picture_of_a_mild_room_learns_after_its_first_samples(irradia):
    def render(spp, *options):
        usual = ("--unbiased", "--size", "1280x720", "--spp", spp)
        return irradia.render_file(*options, *usual)

    # A speck before the lens covers all but a strip of the picture, which keeps the test short.
    cover = {"type": "quad", "size": 0.01, "center": [0, -0.001, 0.0045], "material": lamp(1e-6)}
    irradia.write("a.yaml", inside_a_ball(cover, lights=[uplight(50)]))
    plain = render(4, "a.yaml", *UNLEARNED)
    render(3, *KEPT)
    assert np.array_equal(render(4, *KEPT), plain)
    whole = render(8, "a.yaml")
    assert np.array_equal(render(8, *KEPT, "--threads", 3), whole)
    first, rest = plain[-80:], 2 * whole[-80:] - plain[-80:]
    assert rest.mean() == pytest.approx(bounced_radiance(beam_power(50)), rel=0.005)
    assert rest.std() < 0.8 * first.std()


class TestBits:
    RULE = ("--spp", 12)

    @pytest.fixture
    def usual(self, irradia):
        ball = sphere([0, -1.2, 0], 0.35, WHITE_THINGS["wax"])
        irradia.write("a.yaml", inside_a_ball(ball, lights=[uplight(8)]))
        return irradia.render_file("a.yaml", *self.RULE, "--threads", 1)

    def test_threads_and_batches_leave_them(self, irradia, usual):
        assert not np.array_equal(irradia.render_file("a.yaml", *self.RULE, *UNLEARNED), usual)
        other = irradia.render_file("a.yaml", *self.RULE, "--threads", 3, "--batch", 37)
        assert np.array_equal(other, usual)

    def test_a_resume_leaves_them(self, irradia, usual):
        irradia.run(*KEPT, "--spp", 5)
        assert np.array_equal(irradia.render_file(*KEPT, *self.RULE), usual)

    def test_merged_parts_have_them(self, irradia, usual):
        for k in 1, 2:
            irradia.run("a.yaml", *self.RULE, "--part", f"{k}/2", "--checkpoint", f"{k}.state")
        irradia.run("merge", "2.state", "1.state", "-o", "merged.pfm")
        assert np.array_equal(read_pfm(irradia.folder / "merged.pfm"), usual)
