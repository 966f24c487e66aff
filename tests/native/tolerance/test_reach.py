"""Tiles, reach and levers, against closed forms and plain versions."""

from dataclasses import replace

import numpy as np
import pytest

from rigc.compiler.tolerance.points import NO_JOINT, find_points, with_sorted_lanes
from rigc.compiler.tolerance.reach import measure_reach, weight_levers
from rigc.compiler.tolerance.tiling import Tiling
from rigc.native.kernels import KernelError
from rigc.native.tolerance.tiles import cut_patches
from rigc.runtime.trial_poses import Sampler
from support import rigs
from support.compiling import model_of
from support.gltf_builder import Gltf
from support.lossy import dancer
from support.random_rigs import random_rig


def prepared(gltf):
    model = model_of(gltf, profile="wide")
    model = replace(model, geometry=with_sorted_lanes(model.geometry))
    points = find_points(model.geometry)
    tiling = Tiling(model, points)
    return Sampler(model), points, tiling, tiling.shape_of(model)


@pytest.mark.parametrize("spread", [0, 1], ids=["all in one spot", "scattered"])
def test_patches_are_small_and_stay_inside_their_runs(spread):
    positions, runs = (
        np.float32(np.random.default_rng(0).normal(size=(1000, 3)) * spread),
        np.array([0, 1, 65, 66, 1000]),
    )
    order, offsets = cut_patches(np.arange(1000), runs, positions)
    assert set(runs) <= set(offsets)
    assert (np.diff(offsets).min(), np.diff(offsets).max()) == (1, 64)
    assert [sorted(part) for part in np.split(order, runs[1:-1])] == [[0], [*range(1, 65)], [65], [*range(66, 1000)]]


def test_patches_of_a_line_do_not_overlap():
    positions = np.outer(np.random.default_rng(0).permutation(500), [0, 1, 0]).astype(np.float32)
    order, offsets = cut_patches(np.arange(500), np.array([0, 500]), positions)
    assert all(np.ptp(patch) == len(patch) - 1 for patch in np.split(positions[order, 1], offsets[1:-1]))


def test_a_shape_with_too_few_deltas_is_refused():
    sampler, _, tiling, _ = prepared(rigs.limb(morph=True))
    geometry = sampler.model.geometry
    with pytest.raises(KernelError, match="do not fit"):
        tiling.shape_of(
            replace(sampler.model, geometry=replace(geometry, morph_positions=geometry.morph_positions[:1]))
        )


@pytest.mark.parametrize("seed", range(3))
def test_a_gain_is_the_longest_axis_at_any_key(seed):
    sampler, _, tiling, shape = prepared(random_rig(seed))
    batch = sampler.pose(sampler.keys())
    reach = measure_reach(tiling, shape, [(sampler, sampler.keys())], 1)
    assert reach.gains == pytest.approx(np.linalg.norm(batch.worlds[:, :, :3, :3], axis=2).max(axis=(0, 2)))
    assert reach.morph_load == pytest.approx(max(np.linalg.norm(batch.morph_weights.reshape(-1, 2), axis=1).max(), 1))


@pytest.mark.parametrize("count", [3, 40])
def test_a_straight_arm_reaches_its_length_across_and_little_along(count):
    gltf, node = Gltf(), None
    for _ in range(count):
        node = gltf.node(None, node, translation=[0, 1, 0])
    gltf.node("prop", node, mesh=gltf.mesh(gltf.primitive([[0, 0, 0], [0, 0.5, 0], [0, 0.5, 1e-9]])))
    sampler, _, tiling, shape = prepared(gltf)
    rotations = measure_reach(tiling, shape, [(sampler, sampler.at_rest())], 1).rotations
    assert rotations[:count, 0] == pytest.approx(np.arange(count)[::-1] + 0.5)
    assert rotations[count - 2, 1] == pytest.approx(0.5)


@pytest.mark.parametrize("gltf", [dancer, lambda: rigs.limb(5)])
def test_a_lever_is_about_how_far_two_joints_part_a_vertex(gltf):
    sampler, points, tiling, shape = prepared(gltf())
    model, probes = sampler.model, sampler.joint_probes()
    levers = weight_levers(tiling, shape, len(points.sets), (sampler, probes), [])
    palettes = sampler.pose(probes).palettes(model.skins.joints, model.skins.inverse_binds)
    for chosen, joints in enumerate(points.sets):
        own = np.insert(model.geometry.positions[points.chosen == chosen], 3, 1, axis=1)
        placed = palettes[:, joints[joints < NO_JOINT]] @ own.T
        furthest = np.linalg.norm(placed - placed[:, :1], axis=2).max(initial=0)
        assert furthest / 1.1 <= levers[chosen] <= furthest + 1e-9
