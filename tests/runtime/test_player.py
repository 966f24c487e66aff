import pickle
from dataclasses import fields

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rigc
from rigc.formats.errors import OptionError
from rigc.runtime.errors import SelectionError
from support import rigs, shapes
from support.compiling import compiled
from support.gltf_builder import Gltf, Track, turn
from support.plain_evaluator import posed_nodes, posed_vertices
from support.playing import player_of
from support.random_rigs import random_rig
from support.references import cloud_distance


def arrays_of(pose):
    return [value for field in fields(pose) if isinstance(value := getattr(pose, field.name), np.ndarray)]


def slider(times=(0, 2)):
    gltf = rigs.triangle()
    gltf.clip("slide", Track(0, "translation", times, [[time, 0, 0] for time in times]))
    return gltf


@pytest.mark.parametrize("rotation", ["slerp", "nlerp"])
@pytest.mark.parametrize("seed", range(12))
def test_random_rigs_pose_as_the_specification_says(seed, rotation):
    gltf = random_rig(seed, wild=True)
    player = player_of(gltf, rotation, profile="wide")
    for clip, seconds in [(None, 0), (0, -1), (0, 0.5), (0, 0.83), (1, 0.1), (1, 1.37), (1, 2), (1, 9)]:
        pose, nlerp = player.sample(clip, seconds), rotation == "nlerp"
        worlds = [node["world"] for node in posed_nodes(gltf, clip, seconds, nlerp)]
        assert_allclose(pose.node_worlds, worlds, atol=2e-5)
        assert cloud_distance(pose.positions(), posed_vertices(gltf, clip, seconds, nlerp)) < 5e-5


def test_a_palette_entry_is_joint_world_times_inverse_bind():
    pose = player_of(rigs.limb(), unit_scale=0.5).sample("bend", 1)
    assert_allclose(pose.joint_worlds[1], [[0, -0.5, 0, 0], [0.5, 0, 0, 0.5], [0, 0, 0.5, 0], [0, 0, 0, 1]], atol=1e-7)
    assert_allclose(pose.palettes[1] @ [0, 2, 0, 1], [-0.5, 0.5, 0, 1], atol=1e-7)


@pytest.mark.parametrize(
    ("seconds", "loop", "expected"),
    [(2.5, False, 2), (-1, False, 0), (2.5, True, 0.5), (-0.5, True, 1.5), (2, True, 0), (1e300, False, 2)],
)
def test_time_clamps_or_loops(seconds, loop, expected):
    assert player_of(slider()).sample(0, seconds, loop).node_world(0)[0, 3] == pytest.approx(expected)


def test_a_clip_of_no_length_loops():
    gltf = rigs.triangle()
    gltf.clip("still", Track(0, "translation", [0], [[3, 0, 0]]))
    assert player_of(gltf).sample(0, 7.5, True).node_world(0)[0, 3] == 3


def test_a_sample_starts_from_rest_and_belongs_to_the_caller():
    data = bytearray(compiled(random_rig(1)).artifact)
    player = rigc.ModelSkeletonPlayer.create(data)
    data[:] = bytes(len(data))
    for clip in (None, 0):
        expected = [array.copy() for array in arrays_of(player.sample(clip, 0.7))]
        for spoiled in (player.sample(clip, 0.7), player.sample(1, 1.2), player.sample_many(clip, [0.7, 1])):
            for array in arrays_of(spoiled):
                array[...] = np.nan
        for array, wanted in zip(arrays_of(player.sample(clip, 0.7)), expected, strict=True):
            assert_array_equal(array, wanted)


def test_create_takes_bytes_a_path_or_an_artifact(tmp_path):
    data = compiled(slider()).artifact
    (path := tmp_path / "a.rig").write_bytes(data)
    for source in (data, memoryview(data), path, str(path), rigc.read_artifact(data)):
        assert rigc.ModelSkeletonPlayer.create(source).duration("slide") == 2
    with pytest.raises(rigc.ArtifactError):
        rigc.ModelSkeletonPlayer.create(data[:-1])
    with pytest.raises(OptionError, match="'slerp' or 'nlerp'"):
        rigc.ModelSkeletonPlayer.create(data, rotation="cubic")
    with pytest.raises(OptionError, match="bytes, a path"):
        rigc.ModelSkeletonPlayer.create(None)


def test_a_player_can_be_sent_to_another_process():
    player = player_of(slider())
    player.sample(0, 1)
    assert pickle.loads(pickle.dumps(player)).sample(0, 1).node_world(0)[0, 3] == 1


@pytest.mark.parametrize("count", [0, 1, 5_000])
def test_sample_many_equals_sample(count):
    player, times = player_of(random_rig(3)), np.linspace(-1, 5, count)
    poses = player.sample_many("second", times, loop=True)
    assert len(poses) == len(poses.palettes) == len(poses.positions()) == count
    for index in range(0, count, 499):
        single = player.sample(1, times[index], True)
        assert poses[index].seconds == single.seconds
        for array, wanted in zip(arrays_of(poses[index]), arrays_of(single), strict=True):
            assert_allclose(array, wanted, atol=1e-12)
    if count:
        assert_allclose(poses.positions()[-1], poses[-1].positions(), atol=1e-12)


@pytest.mark.parametrize("seconds", [np.nan, np.inf, -np.inf, "1", None, [1.0], 1j, 10**400])
def test_a_bad_time_is_refused(seconds):
    player = player_of(slider())
    with pytest.raises(OptionError, match="time"):
        player.sample(0, seconds)
    with pytest.raises(OptionError, match="time"):
        player.sample_many(0, [0, seconds])


@pytest.mark.parametrize("clip", [1, -1, 0.0, True, "slid"])
def test_a_bad_clip_is_refused(clip):
    with pytest.raises(SelectionError, match="clip"):
        player_of(slider()).sample(clip, 0)


def test_a_blend_takes_the_shortest_path():
    gltf = rigs.crate(clip=False)
    for name, degrees, x, weights in (("a", 170, 0, [1, 0]), ("b", -150, 4, [0, 1])):
        tracks = [(0, "rotation", turn("y", degrees)), (0, "translation", [x, 0, 0]), (1, "weights", weights)]
        gltf.clip(name, *(Track(node, path, [0], [value]) for node, path, value in tracks))
    player = player_of(gltf)
    first, second = player.sample("a"), player.sample("b")
    blend = player.blend(first, second, 0.25)
    assert_allclose(blend.node_world("base"), [[-1, 0, 0, 1], [0, 1, 0, 0], [0, 0, -1, 0], [0, 0, 0, 1]], atol=1e-6)
    assert_allclose(blend.morph_weights, [0.75, 0.25])
    assert blend.positions()[:, 1].max() == pytest.approx(1.75)
    assert_allclose(player.blend(first, second, 1).positions(), second.positions(), atol=1e-12)


def test_a_blend_refuses_bad_weights_and_foreign_poses():
    player = player_of(rigs.limb())
    rest = player.sample(None)
    for weight in (-0.1, 1.1, np.nan, "half"):
        with pytest.raises(OptionError, match="from 0 to 1"):
            player.blend(rest, rest, weight)
    for other in (player_of(rigs.crate()).sample(None), player.sample_many(0, [0]), None):
        with pytest.raises(OptionError, match="this player's model"):
            player.blend(rest, other, 0.5)


def test_the_bind_pose_of_a_hand_in_bone_space_lies_at_the_wrist():
    gltf, box = Gltf(), shapes.box()
    body = gltf.node("body", mesh=gltf.mesh(gltf.primitive(**box)), translation=[0, 1, 0])
    wrist = gltf.node("wrist", body, translation=[2, 0, 0], rotation=turn("z", 90))
    hand = (
        box | {"positions": box["positions"] * [0.1, 0.2, 0.3]} | rigs.chain_influences(box["positions"][:, 0] * 0, 1)
    )
    gltf.node("hand", mesh=gltf.mesh(gltf.primitive(**hand)), skin=gltf.skin([wrist], None), translation=[9, 9, 9])
    gltf.clip("wave", Track(wrist, "translation", [0, 1], [[2, 0, 0], [2, 5, 0]]))
    player = player_of(gltf)
    rigid, skinned = player.sample("wave", 1).objects
    assert_array_equal(player.bind_pose(rigid.draw), rigid.geometry.positions)
    x, y, z = skinned.geometry.positions.T
    player.bind_pose(skinned.draw)[:] = 0
    assert_allclose(player.bind_pose(skinned.draw), np.column_stack([2 - y, 1 + x, z]), atol=1e-6)


def test_each_skin_of_one_mesh_has_its_own_bind_pose():
    gltf = rigs.limb(1, clip=False)
    gltf.node("twin", mesh=0, skin=gltf.skin([gltf.node("far", translation=[5, 0, 0])], None))
    player = player_of(gltf)
    assert_allclose(player.bind_pose(1), player.bind_pose(0) + np.array([5, 0, 0]), atol=1e-6)


def test_a_model_without_a_mesh_is_bounded_by_its_scene_nodes():
    gltf = Gltf()
    rigs.add_joint_chain(gltf, 3, 1.0)
    gltf.node("elsewhere", in_scene=False, translation=[9, 9, 9])
    gltf.clip("lean", Track(0, "rotation", [0, 1], [turn("z", 0), turn("z", -90)]))
    pose = player_of(gltf).sample(0, 1)
    assert (pose.objects, pose.positions().shape, pose.triangles().shape) == ((), (0, 3), (0, 3))
    assert pose.normals().shape == (0, 3)
    assert_allclose(pose.bounds, [[0, 0, 0], [2, 0, 0]], atol=1e-6)


def test_a_slice_of_many_poses_is_the_poses_at_those_times():
    player = player_of(rigs.limb(morph=True))
    sliced, expected = player.sample_many(0, [0, 0.25, 0.5, 0.75])[1::2], player.sample_many(0, [0.25, 0.75])
    assert sliced.seconds.tolist() == [0.25, 0.75]
    np.testing.assert_allclose(sliced.positions(), expected.positions(), atol=1e-12)


def test_a_looped_time_stays_below_the_duration():
    assert player_of(rigs.limb()).sample(0, -1e-20, loop=True).seconds == 0
