import pickle

import numpy as np
import pytest

from rigc.runtime.errors import PoseError
from support import rigs
from support.gltf_builder import Gltf, Track
from support.playing import player_of


def scaled(node, scale, gltf=None, **options):
    gltf = gltf or rigs.limb(clip=False)
    gltf.clip("squash", Track(node, "scale", [0, 1], [[1, 1, 1], scale]))
    return player_of(gltf, **options)


@pytest.mark.parametrize(
    ("node", "seconds", "code", "words"),
    [
        (1, 0.5, "POSE_SINGULAR", "no volume"),
        (1, 0.75, "SKIN_MIXED_ORIENTATION", "mirrored against its skin"),
        (0, 0.75, "SKIN_MIXED_ORIENTATION", "changed orientation"),
    ],
)
def test_portable_refuses_an_instant_and_wide_takes_it(node, seconds, code, words):
    player = scaled(node, [-1, 1, 1])
    with pytest.raises(PoseError, match=f"clip 0 'squash' at {seconds} s, joint 'joint{node}'.*{words}") as caught:
        player.sample_many(0, [0.1, seconds, 1])
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.node, error.joint, error.clip, error.seconds) == (code, node, f"joint{node}", 0, seconds)
    assert np.isfinite(player.sample(0, 0.25).bounds).all()
    wide = scaled(node, [-1, 1, 1], profile="wide").sample(0, seconds)
    assert np.isfinite(wide.normals()).all()
    assert wide.objects[0].mirrored == (node == 0)


def test_a_blend_is_held_to_the_same_rules():
    gltf = rigs.limb(clip=False)
    player = scaled(1, [-1, -1, 1], gltf)
    with pytest.raises(PoseError, match="POSE_SINGULAR: in a blend"):
        player.blend(player.sample(None), player.sample(0, 1), 0.5)


def test_a_matrix_beyond_the_budget_is_refused():
    gltf = rigs.limb(clip=False)
    gltf.json["nodes"][0]["scale"] = [1e3] * 3
    with pytest.raises(PoseError, match=r"NUMERIC_BUDGET.*joint1"):
        scaled(1, [1e4] * 3, gltf).sample(0, 1)


def test_a_tiny_scale_is_not_singular():
    assert np.ptp(scaled(0, [1e-6] * 3).sample(0, 1).positions()[:, 1]) == pytest.approx(2e-6)


def test_the_rules_spare_unweighted_joints_and_rigid_draws():
    assert scaled(3, [0, -1, 1], rigs.chain(3, weighted=2, clip=False)).sample(0, 1).objects[0].mirrored is False
    player = scaled(0, [-1, 1, 1], rigs.triangle())
    assert [pose.objects[0].mirrored for pose in player.sample_many(0, [0, 0.5, 1])] == [False, False, True]


def test_scales_that_overflow_are_refused_under_any_profile():
    gltf = Gltf()
    chain = rigs.add_joint_chain(gltf, 80, 1.0)
    gltf.node("tip", chain[-1], mesh=gltf.mesh(gltf.primitive(np.eye(3))))
    gltf.clip("grow", *(Track(node, "scale", [0, 1], [[1] * 3, [1e5] * 3]) for node in chain))
    player = player_of(gltf, profile="wide")
    with pytest.raises(PoseError, match=r"NUMERIC_BUDGET.*tip"):
        player.sample(0, 1)
    assert player.clip_bounds(0).tolist() == [[-np.inf] * 3, [np.inf] * 3]
