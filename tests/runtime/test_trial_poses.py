from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rigc.runtime.trial_poses import Instants, Sampler
from support import rigs
from support.compiling import model_of
from support.gltf_builder import Track, local_matrix, turn
from support.plain_evaluator import posed_nodes
from support.random_rigs import random_rig


def labels(sampler, instants):
    return [batch.label(pose) for batch in sampler.batches(instants, 4) for pose in range(len(batch))]


def test_the_poses_are_rest_clips_probes_and_borrowed_clips():
    model = model_of(rigs.limb(morph=True))
    turns = [f"node {n} 'joint{n}' turned {d}° about {axis}" for n in (0, 1) for axis in "XYZ" for d in (45, -45)]
    keys = [f"clip 0 'bend' at {seconds} s" for seconds in (0, 0.5, 1)]
    sampler = Sampler(replace(model, geometry=None))
    every = sampler.at_rest() + sampler.keys((0.5,)) + sampler.joint_probes() + sampler.morph_probes()
    assert labels(sampler, every) == ["the rest pose", *keys, *turns, "morph target 0 at 1"]
    borrower = sampler.borrowing(model)
    assert labels(borrower, borrower.keys((0.5,))) == [f"borrowed {key}" for key in keys]


def test_instants_join_the_keys_of_a_clips_tracks():
    gltf = rigs.triangle()
    moves = np.eye(3)[:2] + 1
    gltf.clip("two", Track(0, "translation", [0, 2], moves), Track(0, "scale", [1, 2], moves))
    gltf.clip("still", Track(0, "translation", [3], moves[:1]))
    gltf.clip("late", Track(0, "translation", [4, 8], moves))
    sampler = Sampler(model_of(gltf))
    keys = sampler.keys((0.25,))
    assert (keys.clips.tolist(), keys.seconds.tolist()) == ([0] * 5 + [1] + [2] * 3, [0, 0.25, 1, 1.25, 2, 0, 4, 5, 8])
    assert sampler.keys(tracks=np.array([False, True, True, False])).seconds.tolist() == [1, 2, 0, 0]


@pytest.mark.parametrize("seed", range(4))
def test_keys_are_the_union_of_many_timelines(seed):
    rng, gltf = np.random.default_rng(seed), rigs.limb(11, clip=False)
    times = [np.unique(rng.integers(0, 60, 12)) / 4 for _ in range(11)]
    gltf.clip("many", *(Track(n, "translation", own, rng.normal(size=(len(own), 3))) for n, own in enumerate(times)))
    assert Sampler(model_of(gltf)).keys().seconds.tolist() == sorted(set(np.concatenate(times)))


@pytest.mark.parametrize("seed", range(6))
def test_a_batch_may_mix_clips(seed):
    gltf, rng = random_rig(seed, wild=True), np.random.default_rng(seed)
    clips, seconds = rng.integers(0, 2, 12), rng.uniform(-0.2, 2.2, 12)
    batch = Sampler(model_of(gltf)).pose(Instants.in_clips(clips, seconds))
    for pose, instant in enumerate(zip(clips, seconds, strict=True)):
        nodes = posed_nodes(gltf, *instant)
        assert_allclose(batch.worlds[pose], [node["world"] for node in nodes], atol=2e-5)
        weights = [node.get("weights", gltf.json["meshes"][node["mesh"]].get("weights", [0, 0])) for node in nodes[-3:]]
        assert_allclose(batch.morph_weights[pose], np.ravel(weights), atol=1e-6)


def test_a_probe_turns_one_joint_about_its_own_axis():
    gltf = rigs.limb(morph=True)
    gltf.json["nodes"][1]["rotation"] = turn([1, 2, 3], 70)
    rest = gltf.world_matrices()
    sampler = Sampler(model_of(gltf))
    batch = sampler.pose(sampler.joint_probes() + sampler.morph_probes())
    turns = [local_matrix({"rotation": turn(axis, degrees)}) for axis in "xyz" for degrees in (45, -45)]
    assert_allclose(batch.worlds[:6, 0], turns, atol=1e-6)
    assert_allclose(batch.worlds[6:12, 1], rest[1] @ turns, atol=1e-6)
    assert_allclose(batch.worlds[6:, 0], [rest[0]] * 7, atol=1e-6)
    assert_allclose(batch.worlds[12], rest, atol=1e-6)
    assert batch.morph_weights[:, 0].tolist() == [0] * 12 + [1]


def test_batches_stay_small():
    sampler = Sampler(model_of(rigs.chain(64, skins=2)))
    sizes = [batch.worlds.nbytes for batch in sampler.batches(sampler.joint_probes())]
    assert sum(sizes) > 12e6
    assert max(sizes) < 3e6
