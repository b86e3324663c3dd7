"""Optical flow, against closed forms and by warping one frame onto the next."""

import json
import struct

import numpy as np
import OpenImageIO as oiio
import pytest
from fbx_builder import Fbx, add_blend_shape, add_bone
from gltf_builder import SQUARE, SQUARE_UVS, Gltf, turn
from harness import read_pfm
from PIL import Image
from scenes import FACING_Z, FRONT, SKY, matte, pixel_centers, sphere, wall

SIZE = 32
UNIT = SIZE / 2  # Pixels, in the view of FRONT.
QUICK = ("--size", f"{SIZE}x{SIZE}", "--spp", 1, "--bounces", 0, "--strict")
GREY = matte(0.5)


def write(irradia, **scene):
    return irradia.write("a.yaml", json.dumps({"environment": SKY, **scene})).name


def read(irradia, name):
    pixels = read_pfm(irradia.folder / f"{name}.pfm")
    return pixels[..., :2] if "flow" in name else pixels


def passes(irradia, names, *options, **scene):
    irradia.run(write(irradia, **scene), *QUICK, "--passes", names, "-o", "{pass}.pfm", *options)
    return [read(irradia, name) for name in names.split(",")]


def series(irradia, path, *options):
    names = "flow,backward_flow,uv,position,object"
    return irradia.run(path, *QUICK, "--passes", names, "-o", "##{pass}.pfm", *options).stderr


def read_flo(path):
    data = path.read_bytes()
    tag, width, height = struct.unpack_from("<fii", data)
    assert tag == 202021.25
    return np.frombuffer(data, "<f4", offset=12).reshape(height, width, 2)


def landings(flow):
    """Where each pixel's centre goes, from the picture's top left corner."""
    height, width, _ = flow.shape
    return np.dstack(np.meshgrid(np.arange(width), np.arange(height))) + 0.5 + flow


def about_y(points, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return points @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])


def in_front_view(move):
    return move[..., :2] * [UNIT, -UNIT]


def warp(picture, flow, is_inside):
    """The picture where the flow leads, and whether all the pixels around there are inside."""
    place = landings(flow) - 0.5
    corner = np.clip(np.floor(place), 0, SIZE - 2).astype(int)
    share = place - corner
    result, is_known = 0, (abs(share - 0.5) <= 0.5).all(axis=2)
    for step in ((0, 0), (0, 1), (1, 0), (1, 1)):
        x, y = np.moveaxis(corner + step, 2, 0)
        weight = np.where(step, share, 1 - share).prod(axis=2, keepdims=True)
        result, is_known = result + weight * picture[y, x], is_known & is_inside[y, x]
    return result, is_known


def assert_uvs_follow_the_flow(irradia, frame):
    """A point keeps its UVs, however its surface is bent."""
    for name, step in (("flow", 1), ("backward_flow", -1)):
        flow, uv, ids = (read(irradia, f"{frame:02}{x}") for x in (name, "uv", "object"))
        other_uv, other_ids = (read(irradia, f"{frame + step:02}{x}") for x in ("uv", "object"))
        warped, is_known = warp(other_uv, flow, other_ids[..., 0] > 0)
        is_known &= ids[..., 0] > 0
        assert is_known.sum() > 60
        assert abs(flow[is_known]).max() > 1
        assert abs(warped - uv)[is_known].max() < 0.015  # The surface bends between pixels.
        assert abs(other_uv - uv)[is_known].max() > 0.05


# While the shutter is open.


@pytest.mark.parametrize("device", ["cpu", "emulated"])
def test_a_shape_flows_to_its_end_transform(irradia, device):
    card = wall(GREY, size=1) | {"transform_end": [FACING_Z, {"translate": [0.25, 0.5, 1]}]}
    scene = {"camera": FRONT, "objects": [card, wall(GREY, z=-1)]}
    flow, backward = passes(irradia, "flow,backward_flow", "--device", device, **scene)
    is_card = (abs(np.array(pixel_centers(SIZE))) < 0.5).all(axis=0)
    assert flow == pytest.approx(is_card[..., None] * [0.25 * UNIT, -0.5 * UNIT], abs=1e-4)
    assert backward == pytest.approx(-flow, abs=1e-4)


def test_a_spinning_ball_flows_though_its_outline_is_still(irradia):
    ball = sphere([0, 0, 0], 0.9, GREY, transform_end={"rotate": [0, 1, 0, 40]})
    names = "flow,backward_flow,position"
    flow, backward, points = passes(irradia, names, camera=FRONT, objects=[ball])
    assert flow == pytest.approx(in_front_view(about_y(points, 40) - points), abs=1e-3)
    assert backward == pytest.approx(in_front_view(about_y(points, -40) - points), abs=1e-3)


def test_parallax_goes_as_one_over_depth_far_from_the_origin_too(irradia):
    z = 5e6
    camera = {"from": [0, 0, z], "at": [0, 0, 0], "fov": 90}
    camera |= {"from_end": [0.5, 0, z], "at_end": [0.5, 0, 0]}
    walls = [wall(GREY, z=z - 2), wall(GREY, z=z - 8, size=12)]
    flow, depth = passes(irradia, "flow,depth", camera=camera, objects=walls)
    assert set(depth.round(3).flat) == {0, 2, 8}
    nearness = np.divide(1, depth[..., :1], out=np.zeros((SIZE, SIZE, 1)), where=depth[..., :1] > 0)
    assert flow == pytest.approx(nearness * [-0.5 * UNIT, 0], abs=1e-3)


def test_the_sky_flows_as_the_camera_turns_and_a_backdrop_does_not(irradia):
    camera = {"type": "equirectangular", "from": [0, 0, 0], "at": [0, 0, -1], "at_end": [1, 0, -1]}
    scene = {"camera": camera, "objects": [sphere([0, 0, -9], 2, GREY)]}
    (flow,) = passes(irradia, "flow", **scene)
    assert flow == pytest.approx(np.tile([-SIZE / 8, 0], (SIZE, SIZE, 1)), abs=1e-3)
    flow, ids = passes(irradia, "flow,object", "--background", "1,1,1", **scene)
    assert np.array_equal(flow.any(axis=2), ids[..., 0] > 0)


def test_a_point_that_ends_behind_the_camera_has_no_flow(irradia):
    card = wall(GREY, size=1) | {"transform_end": [FACING_Z, {"translate": [0, 0, 9]}]}
    scene = {"camera": {"from": [0, 0, 5], "at": [0, 0, 0]}, "objects": [card]}
    flow, ids = passes(irradia, "flow,object", "-o", "a.flo", **scene)
    assert np.array_equal(np.isnan(flow), ids[..., :2] > 0)
    assert np.array_equal(read_flo(irradia.folder / "a.flo"), 1e10 * ids[..., :2])


def test_a_still_picture_has_no_flow_and_a_warning(irradia):
    path = write(irradia, objects=[sphere([0, 0, 0], 1, GREY)])
    assert "nothing moves" in irradia.run(path, "--size", 8, "--spp", 1, "-o", "a.flo").stderr
    assert not read_flo(irradia.folder / "a.flo").any()


# Series.

LENSES = {
    "pinhole": {"fov": 70, "shift": [0.1, -0.2], "mirror": True},
    "distorted": {"fov": 70, "k1": -0.2, "k2": 0.05, "k4": 0.1, "p1": 0.02, "p2": -0.01},
    "fisheye": {"type": "fisheye", "fov": 200, "k1": 0.03},
    "orthographic": {"type": "orthographic", "size": 5},
    "equirectangular": {"type": "equirectangular"},
}


@pytest.mark.parametrize("lens", LENSES)
def test_on_a_turntable_each_point_is_found_where_it_flows_to(irradia, lens):
    camera = {"from": [1, 1, 3], "at": [0, 0, 0], **LENSES[lens]}
    path = write(irradia, camera=camera, objects=[sphere([0, 0, 0], 9, GREY)])
    series(irradia, path, "--turntable", 12)
    for name, frame, other in (("flow", 11, 0), ("backward_flow", 0, 11), ("flow", 3, 4)):
        flow, points = (read(irradia, f"{frame:02}{x}") for x in (name, "position"))
        target = read(irradia, f"{other:02}position")
        warped, is_known = warp(target, np.nan_to_num(flow, nan=99), target.any(axis=2))
        is_known &= points.any(axis=2)
        assert is_known.sum() > 100
        assert np.linalg.norm(warped - points, axis=2)[is_known].max() < 0.1


def test_a_camera_path_flows_from_view_to_view_and_ends(irradia):
    poses = [np.eye(4) + np.outer([x, 0, 4, 0], [0, 0, 0, 1]) for x in (0, 0.25, 1)]
    frames = [{"transform_matrix": pose.tolist()} for pose in poses]
    irradia.write("path.json", json.dumps({"camera_angle_x": np.pi / 2, "frames": frames}))
    series(irradia, write(irradia, objects=[wall(GREY, size=99)]), "--camera", "path.json")
    for name, moves in (("flow", [0.25, 0.75, 0]), ("backward_flow", [0, -0.25, -0.75])):
        for view, move in enumerate(moves):
            flow = read(irradia, f"{view:02}{name}")
            assert flow == pytest.approx(np.tile([-move / 4 * UNIT, 0], (SIZE, SIZE, 1)), abs=1e-3)


def test_a_skinned_and_morphed_gltf_warps_onto_its_next_frame(irradia):
    gltf = Gltf()
    primitive = gltf.square(
        SQUARE * 0.6, targets=[{"POSITION": gltf.accessor(SQUARE * [0.3, 0, 0])}]
    )
    primitive["attributes"]["JOINTS_0"] = gltf.accessor([[0, 1, 0, 0]] * 4, "u1")
    primitive["attributes"]["WEIGHTS_0"] = gltf.accessor([[v, 1 - v, 0, 0] for _, v in SQUARE_UVS])
    joints = [gltf.add("nodes"), gltf.add("nodes")]
    card = gltf.place(primitive, skin=gltf.add("skins", joints=joints), weights=[0])
    gltf.front_camera()
    gltf.animate(joints[1], "rotation", [0, 1], [turn([0, 0, 1], 0), turn([0, 0, 1], 30)])
    gltf.animate(card, "weights", [0, 1], [0, 1])
    first, second = gltf.json["animations"]
    first["samplers"] += second["samplers"]
    first["channels"].append(second["channels"][0] | {"sampler": 1})
    series(irradia, gltf.save(irradia.folder / "a.glb"), "--frames", "0:2", "--fps", 2)
    assert_uvs_follow_the_flow(irradia, 1)


def test_an_fbx_flows_with_its_bone_and_its_blend_shape(irradia):
    fbx = Fbx()
    geometry = fbx.geometry(fbx.model())
    arm, stack = fbx.model(subclass="LimbNode"), fbx.stack("Reach")
    add_bone(fbx, fbx.add("Deformer", "Skin", geometry), arm, dict.fromkeys(range(4), 1))
    fbx.animate(stack, arm, "Lcl Translation", {0: 0, 1: 0.5})
    channel = add_blend_shape(fbx, geometry, {100: (0, 1, 0)}, (2, 3))
    fbx.animate(stack, channel, "DeformPercent", {0: 0, 1: 100}, "DeformPercent")
    irradia.write("a.fbx", fbx.binary())
    path = write(irradia, camera=FRONT, objects=[{"type": "file", "path": "a.fbx"}])
    series(irradia, path, "--frames", 0, "--fps", 4)
    x, y = pixel_centers(SIZE)
    move = np.dstack([np.full_like(x, 0.5), (y + 1) / 2]) / 4
    assert read(irradia, "00flow") == pytest.approx(in_front_view(move), abs=1e-3)


def test_the_frames_flow_leaves_their_pictures_and_a_floor_alone(irradia):
    gltf = Gltf()
    gltf.animate(gltf.place(gltf.square()), "translation", [0, 1], [[0, 0, 0], [9, 0, 0]])
    options = (gltf.save(irradia.folder / "a.glb"), "--frames", "1:2", "--ground", "plane")
    assert "no flow from frame 2 to 3" in series(irradia, *options)
    irradia.run(*options, *QUICK, "-o", "##plain.pfm")
    assert np.array_equal(read(irradia, "02color"), read(irradia, "02plain"))
    is_card = read(irradia, "01object")[..., 0] > 0
    assert np.array_equal(read(irradia, "01flow").any(axis=2), is_card)
    assert not read(irradia, "02flow").any()


# Files.

SLIDING = {
    "camera": FRONT | {"from_end": [-1, 0, 5], "at_end": [-1, 0, 0]},
    "objects": [wall(GREY)],
}


def test_flo_exr_and_png_hold_the_flow(irradia):
    outputs = ("-o", "{pass}.flo", "-o", "a.exr", "--size", "5x3")
    names = "flow,backward_flow,depth"
    flow, backward, _ = passes(irradia, names, *outputs, **SLIDING)
    assert flow[1, 2] == pytest.approx([1.5, 0])
    assert sorted(path.stem for path in irradia.folder.glob("*.flo")) == ["backward_flow", "flow"]
    assert np.array_equal(read_flo(irradia.folder / "flow.flo"), flow)
    assert np.array_equal(read_flo(irradia.folder / "backward_flow.flo"), backward)
    layers = oiio.ImageBuf(str(irradia.folder / "a.exr"))
    channel = layers.spec().channelnames.index("backward_flow.U")
    assert np.array_equal(layers.get_pixels()[..., channel : channel + 2], backward)
    irradia.run("a.yaml", "--size", 2, "--spp", 1, "--passes", "flow", "-o", "{pass}.png")
    assert Image.open(irradia.folder / "flow.png").getpixel((0, 0)) == (255, 0, 0)


def test_a_lone_flo_holds_the_one_flow_that_is_listed(irradia):
    options = (write(irradia, **SLIDING), *QUICK, "-o", "a.flo", "--passes")
    irradia.run(*options, "backward_flow")
    assert read_flo(irradia.folder / "a.flo")[9, 9] == pytest.approx([-UNIT, 0])
    assert "put {pass} in its name" in irradia.error(*options, "flow,backward_flow")


def test_finished_flo_files_are_skipped_and_a_missing_one_is_made(irradia):
    options = (write(irradia, objects=[wall(GREY)]), *QUICK, "--turntable", 3, "--skip-existing")
    options += ("--passes", "flow,backward_flow", "-o", "{pass}/##.flo")
    irradia.run(*options)
    lost, kept = irradia.folder / "backward_flow/01.flo", irradia.folder / "flow/02.flo"
    before, inode = lost.read_bytes(), kept.stat().st_ino
    lost.unlink()
    irradia.run(*options)
    assert (lost.read_bytes(), kept.stat().st_ino) == (before, inode)
