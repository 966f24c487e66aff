"""The C player against the conformance set and the Python player, which is itself held to three.js."""

import math

import numpy as np
import pytest
from conformance import stored
from numpy.testing import assert_allclose, assert_array_equal

import rigc
from support import engine, golden, rigs
from support.compiling import compiled
from support.engine import Pose, floats
from support.gltf_builder import Track, turn
from support.random_rigs import DURATION, random_rig

PUPPET = (golden.FOLDER / "released" / "every_section.rig").read_bytes()


def both(source, **options):
    data = source if isinstance(source, bytes) else compiled(source, **options).artifact
    return engine.load(data), rigc.ModelSkeletonPlayer.create(data)


def assert_same(own, expected):
    slack = 2e-5 * max(np.abs(expected.node_worlds).max(), np.abs(expected.positions()).max())
    assert_allclose(own.node_worlds, expected.node_worlds[:, :3], rtol=0, atol=slack)
    assert_allclose(own.palettes, expected.palettes[:, :3], rtol=0, atol=slack)
    assert_allclose(own.morph_weights, expected.morph_weights, rtol=0, atol=1e-5)
    assert_allclose(own.positions(), expected.positions(), rtol=0, atol=slack)


@pytest.mark.parametrize("name", stored.posed_cases())
def test_the_poses_and_root_motion_of_the_conformance_set(name):
    case = stored.posed_cases()[name]
    model = engine.load(stored.bytes_at(case["file"]))
    stored.assert_poses(case, Pose(model).sample)
    for step in case["steps"]:
        own = engine.root_motion(model, step["clip"], step["start"], step["end"], step["loop"])
        assert own == pytest.approx((step["x"], step["z"], step["turn"]), abs=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_wild_rigs_have_the_python_players_matrices_bounds_and_mirroring(seed):
    model, player = both(random_rig(seed, wild=True, density=0.7), profile="wide")
    own = Pose(model)
    for clip, seconds in [(None, 0), *((at % 2, DURATION * at / 7 - 0.3) for at in range(10)), (0, 1), (1, 0.25)]:
        expected = player.sample(clip, seconds)
        assert_same(own.sample(clip, seconds), expected)
        assert own.fault() is None
        (low, high), positions = own.bounds(), own.positions()
        assert ((low <= positions) & (positions <= high)).all()
        for each in expected.objects:
            assert_allclose(own.bounds(each.draw), each.bounds, rtol=0, atol=1e-4 * np.abs(each.bounds).max())
            assert own.lib.rig_pose_is_mirrored(own.c, each.draw) == each.mirrored


@pytest.mark.parametrize("degrees", [0, 0.01, 5, 25, 90, 179, 181, 359])
def test_a_turn_takes_the_shortest_path_at_a_steady_speed(degrees):
    gltf = rigs.crate(clip=False)
    gltf.clip("turn", Track(0, "rotation", [0, 1], [turn("y", 0), turn("y", degrees)]))
    world = Pose(both(gltf)[0]).sample(0, 0.25).node_worlds[0]
    shortest = math.radians(degrees if degrees < 180 else degrees - 360)
    assert math.atan2(world[0, 2], world[0, 0]) == pytest.approx(shortest / 4, abs=1e-6)


def test_a_half_turn_goes_the_way_round_that_it_does_in_python():
    starts = np.random.default_rng(0).normal(size=(200, 4))
    starts /= np.linalg.norm(starts, axis=1, keepdims=True)
    ends = starts[:, [1, 0, 3, 2]] * [0.6, -0.6, 0.6, -0.6] + starts[:, [2, 3, 0, 1]] * [0.8, -0.8, -0.8, 0.8]
    gltf = rigs.crate(clip=False)
    for index, keys in enumerate([[[0, 0, 0, 1], [-0.0, -1, -0.0, -0.0]], *zip(starts, ends, strict=True)]):
        gltf.clip(f"half {index}", Track(0, "rotation", [0, 1], keys))
    model, player = both(gltf)
    for clip in range(model.clip_count):
        assert_allclose(
            Pose(model).sample(clip, 0.5).node_worlds, player.sample(clip, 0.5).node_worlds[:, :3], atol=1e-5
        )


def test_the_cursor_never_changes_a_result():
    model, _ = both((golden.FOLDER / "released" / "tolerance_every_codec.rig").read_bytes())
    played, rng = Pose(model), np.random.default_rng(0)
    forward = [(0, frame / 60) for frame in range(150)]
    scattered = zip(rng.integers(model.clip_count, size=100).tolist(), rng.uniform(-2, 4, 100), strict=True)
    for clip, seconds in [*forward, *forward[::-3], *scattered]:
        fresh = Pose(model).sample(clip, seconds, True)
        assert_array_equal(played.sample(clip, seconds, True).node_worlds, fresh.node_worlds)


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 0.5, 1), (-1, 1, 1), (1, 0, 1), (0, 0, 0)], ids=str)
def test_normals_and_tangents_are_the_python_players(scale):
    gltf = golden.puppet()
    gltf.clip("squash", Track(0, "scale", [0], [scale]), Track(3, "weights", [0], [[0.75]]))
    model, player = both(gltf, profile="wide")
    expected = player.sample("squash").vertices()
    _, normals, tangents = Pose(model).sample(2).vertices()
    assert_allclose(normals, expected.normals, atol=1e-4)
    assert_allclose(tangents, expected.tangents, atol=1e-4)


def test_morphs_alone_add_the_weighted_deltas():
    model, player = both(PUPPET)
    geometry, limb = player.model.geometry, slice(0, model.primitives[0].vertex_count)
    positions, normals, tangents = Pose(model).vertices("morph")
    assert_allclose(positions[limb], geometry.positions[limb] + 0.25 * geometry.morph_positions, atol=1e-6)
    assert_allclose(normals[limb], geometry.normals[limb] + 0.25 * geometry.morph_normals, atol=1e-6)
    assert_allclose(tangents[limb, :3], geometry.tangents[limb, :3] + 0.25 * geometry.morph_tangents, atol=1e-6)


@pytest.mark.parametrize(
    ("scale", "code"),
    [
        ((1e-15, 1e-15, 1e-15), None),
        ((1, 0, 1), "POSE_SINGULAR"),
        ((1, -1, 1), "SKIN_MIXED_ORIENTATION"),
        ((3e6, 3e6, 3e6), "NUMERIC_BUDGET"),
    ],
)
def test_the_portable_profiles_rules_give_their_codes(scale, code):
    gltf = rigs.limb(3, clip=False)
    gltf.clip("odd", Track(1, "scale", [0], [scale]), Track(0, "rotation", [0], [np.array([1, 2, 3, 4]) / 30**0.5]))
    assert Pose(both(gltf)[0]).sample(0).fault() == code


def test_without_a_mesh_the_bounds_hold_the_origins():
    model, player = both((golden.FOLDER / "released" / "no_mesh.rig").read_bytes())
    assert_allclose(Pose(model).sample(0, 0.5).bounds(), player.sample(0, 0.5).bounds, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_masked_blends_and_layers_are_the_python_players(seed):
    model, player = both(random_rig(seed, density=1), profile="wide")
    instants = [(0, 0.3), (1, 1.1), (1, 0.1)]
    (a, b, c), (first, second, third) = (
        [Pose(model).sample(*at) for at in instants],
        [player.sample(*at) for at in instants],
    )
    mask, result = np.zeros(model.node_count, np.float32), Pose(model)
    branches = {1: 0.5, 3: 1, model.node_count - 1: 0.25}
    for node, weight in branches.items():
        assert result.lib.rig_mask_branch(floats(mask), model, node, weight)
    assert_array_equal(mask, player.mask(branches))
    assert_same(result.after("blend", a, b, 0.3, None), player.blend(first, second, 0.3))
    assert_same(result.after("blend", a, b, 0.8, floats(mask)), player.blend(first, second, 0.8, mask))
    assert_same(result.after("add", a, b, None, 1, None), player.add(first, second))
    assert_same(a.after("add", a, b, c, 0.6, floats(mask)), player.add(first, second, 0.6, mask, third))


def test_wrong_arguments_are_refused_and_change_nothing():
    ffi, lib = engine.interface()
    model = engine.load(PUPPET)
    pose, foreign, wild = Pose(model).sample(0, 0.5), Pose(engine.load(PUPPET)), np.full(5, 2, np.float32)
    before, null = pose.positions(), ffi.NULL
    results = [
        *(lib.rig_pose_sample(pose.c, *each, False) for each in ((2, 0), (-2, 0), (0, math.inf), (0, math.nan))),
        *(lib.rig_pose_blend(pose.c, pose.c, pose.c, weight, null) for weight in (-0.1, 1.1, math.nan)),
        lib.rig_pose_blend(pose.c, pose.c, pose.c, 0.5, floats(wild)),
        lib.rig_pose_blend(pose.c, pose.c, foreign.c, 0.5, null),
        lib.rig_pose_add(pose.c, pose.c, pose.c, foreign.c, 0.5, null),
        lib.rig_mask_branch(floats(wild), model, 5, 1),
        lib.rig_pose_bounds(ffi.new("RigBounds*"), pose.c, 2),
        lib.rig_pose_skin(null, null, null, pose.c, -1),
        lib.rig_pose_skin(null, null, floats(wild), pose.c, 0),
        lib.rig_root_motion(ffi.new("RigStep*"), model, -1, 0, 1, False),
    ]
    lib.rig_pose_update(pose.c)
    assert not any(results)
    assert_array_equal(pose.positions(), before)
