import numpy as np
import pytest
from numpy.testing import assert_allclose

from support import rigs
from support.plain_evaluator import posed_vertices
from support.playing import player_of
from support.random_rigs import DURATION, random_rig


def holds(bounds, points):
    return (bounds[0] <= points).all() and (points <= bounds[1]).all()


@pytest.mark.parametrize("seed", range(30))
def test_pose_bounds_hold_every_vertex(seed):
    gltf = random_rig(seed, wild=seed % 2)
    player = player_of(gltf, profile="wide")
    for clip in (None, 0, 1):
        for pose in player.sample_many(clip, np.random.default_rng(seed).uniform(0, DURATION, 6)):
            assert holds(pose.bounds, posed_vertices(gltf, clip, pose.seconds))
        assert all(holds(each.bounds, pose.positions(each.draw)) for each in pose.objects)


def test_bounds_follow_the_pose_closely():
    player = player_of(rigs.crate())
    assert_allclose(player.sample(None).bounds, [[-0.5, 0, -0.5], [0.5, 1, 0.5]], atol=1e-5)
    assert_allclose(player.sample("spin", 1).bounds, [[-0.5, 0, -0.5], [0.5, 2, 0.5]], atol=1e-5)


def test_bounds_hold_what_a_float32_shader_computes_far_from_the_origin():
    gltf = rigs.limb(4)
    gltf.json["nodes"][0]["translation"] = [54_321.1, -98_765.4, 33_333.3]
    for pose in player_of(gltf).sample_many(0, np.linspace(0, 1, 50)):
        geometry = pose.objects[0].geometry
        blended = (pose.palettes.astype(np.float32)[geometry.joints] * geometry.weights[..., None, None]).sum(axis=1)
        assert holds(pose.bounds, (blended[:, :3, :3] @ geometry.positions[..., None])[..., 0] + blended[:, :3, 3])
