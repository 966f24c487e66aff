import numpy as np
import pytest
from numpy.testing import assert_allclose

from rigc.runtime.errors import RigMismatchError
from support import rigs
from support.compiling import compiled
from support.gltf_builder import Gltf, Track, turn
from support.playing import player_of


def clip_file(*names):
    """A chain without a mesh, in another node order than the rig's. Its last joint turns 90 degrees in 1 s."""
    gltf = Gltf()
    parent = gltf.node("Armature")
    for name in names:
        parent = gltf.node(name, parent)
    gltf.clip("lent", Track(parent, "rotation", [0, 1], [turn("z", 0), turn("z", 90)]))
    return gltf


def test_clips_from_a_file_of_their_own_play_by_joint_name():
    own = player_of(rigs.limb(clip=False))
    player = own.with_clips(compiled(clip_file("joint0", "joint1")).artifact)
    assert (player.clip_names, own.clip_names) == (["lent"], [])
    assert_allclose(
        player.sample("lent", 0.6).positions(), player_of(rigs.limb()).sample(0, 0.6).positions(), atol=1e-9
    )
    assert_allclose(
        own.blend(own.sample(None), player.sample(0, 1), 0.6).palettes, player.sample(0, 0.6).palettes, atol=1e-6
    )


def test_a_mismatch_lists_the_joints_of_both_sides():
    with pytest.raises(RigMismatchError, match=r"the clips move 'Elbow'; the rig has 'joint1', 'joint2'") as caught:
        player_of(rigs.limb(3)).with_clips(player_of(clip_file("joint0", "Elbow")))
    assert caught.value.joints == ("Elbow", "joint1", "joint2")


def test_a_mesh_that_shares_a_joints_name_is_not_taken_for_it():
    gltf = rigs.limb(clip=False)
    gltf.json["nodes"][2]["name"] = "joint1"
    pose = player_of(gltf).with_clips(player_of(clip_file("joint0", "joint1"))).sample(0, 1)
    assert_allclose(pose.rotations[1:], [turn("z", 90), turn("z", 0)], atol=1e-7)


def test_joints_that_cannot_be_told_apart_are_a_mismatch():
    gltf = rigs.limb(clip=False)
    gltf.node("joint1", 0)
    with pytest.raises(RigMismatchError, match="joint1"):
        player_of(gltf).with_clips(player_of(clip_file("joint0", "joint1")))


@pytest.mark.parametrize("morph", [True, False])
def test_morph_tracks_play_where_the_rig_has_the_targets(morph):
    pose = player_of(rigs.limb(clip=False, morph=morph)).with_clips(player_of(rigs.limb(morph=True))).sample(0, 0.5)
    assert pose.morph_weights.tolist() == [0.5] * morph
    assert np.abs(pose.positions()[:, 2]).max() == pytest.approx(0.375 if morph else 0.25)
