import numpy as np
import pytest

from rigc.runtime.scene.objects import pose_objects
from support import rigs
from support.playing import player_of

MIRRORED_AND_MOVED = np.array([[-2, 0, 0, 5], [0, 2, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]])


def test_a_skinned_draw_has_its_palette_and_only_the_placement():
    player = player_of(rigs.limb(3))
    pose = player.sample(0, 0.5)
    (item,) = pose_objects(player.model, pose, "limb", name="left", placement=MIRRORED_AND_MOVED)
    assert (item.id, item.asset, item.draw, item.mirrored) == ("left/0", "limb", 0, True)
    assert np.array_equal(item.transform, MIRRORED_AND_MOVED[:3])
    assert np.array_equal(item.palette, pose.palettes[:, :3])


def test_a_rigid_draw_is_placed_after_its_node():
    player = player_of(rigs.crate())
    pose = player.sample(0, 0.5)
    (item,) = pose_objects(player.model, pose, "crate", placement=MIRRORED_AND_MOVED)
    assert (item.id, item.palette, len(item.morph_weights)) == ("crate/0", None, 2)
    assert item.transform == pytest.approx((MIRRORED_AND_MOVED @ pose.objects[0].world)[:3])
