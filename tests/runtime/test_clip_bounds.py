import numpy as np
import pytest
from numpy.testing import assert_allclose

from rigc.runtime.clip_bounds import clip_bounds
from support import rigs
from support.gltf_builder import Gltf, Track, turn
from support.plain_evaluator import posed_vertices
from support.playing import player_of
from support.random_rigs import DURATION, random_rig, random_track


def assert_encloses(bounds, expected, slack):
    excess = (bounds - expected) * [[-1], [1]]
    assert (excess >= 0).all(), bounds
    assert (excess <= slack).all(), bounds


@pytest.mark.parametrize("rounds", [1, None], ids=["first bound", "refined"])
@pytest.mark.parametrize("seed", range(16))
def test_clip_bounds_hold_every_vertex_at_every_instant(seed, rounds, monkeypatch):
    if rounds:  # Refinement samples so densely that it would hide a bound on travel that is too small.
        monkeypatch.setattr("rigc.runtime.clip_bounds._ROUNDS", rounds)
    gltf = random_rig(seed, wild=seed % 2, density=0.5 if seed % 4 < 2 else 0.05)
    boxes = clip_bounds(player_of(gltf, profile="wide").model)
    keys = np.linspace(0, DURATION, 9)
    times = np.concatenate([keys, keys - 1e-9, np.random.default_rng(seed).uniform(0, DURATION, 30)])
    for clip, (low, high) in enumerate(boxes):
        points = np.concatenate([posed_vertices(gltf, clip, time, nlerp=seed % 3 == 0) for time in times])
        assert (low <= points).all()
        assert (points <= high).all()


@pytest.mark.parametrize("kind", ["LINEAR", "CUBICSPLINE"])
@pytest.mark.parametrize("path", ["translation", "rotation", "scale", "weights"])
def test_the_first_bound_covers_each_kind_of_track_alone(path, kind, monkeypatch):
    monkeypatch.setattr("rigc.runtime.clip_bounds._ROUNDS", 1)
    rng = np.random.default_rng(0)
    targets = [{"POSITION": [offset] * 3} for offset in ([1, 0, 0], [0, 1, 0])]
    gltf = rigs.triangle(positions=np.eye(3) * 1e-3 + [1, 0, 0], targets=targets)
    for _ in range(6):
        gltf.clip(None, random_track(rng, 0, path, True, kind))
    for clip, (low, high) in enumerate(clip_bounds(player_of(gltf).model)):
        points = np.concatenate([posed_vertices(gltf, clip, time) for time in np.linspace(0, DURATION, 41)])
        assert ((low <= points) & (points <= high)).all()


def speck(track):
    gltf = rigs.triangle(positions=np.eye(3) * 1e-3 + [1, 0, 0])
    gltf.clip("clip", track)
    return player_of(gltf).clip_bounds("clip")


def test_an_arc_between_two_keys():
    bounds = speck(Track(0, "rotation", [0, 1], [turn("z", -60), turn("z", 90)]))
    assert_encloses(bounds, [[0, -(0.75**0.5), 0], [1, 1, 0]], 0.04)


def test_a_cubic_that_overshoots_equal_keys():
    keys = np.array([[0, 0, 27], [0, 0, 0]])[..., None] * [0, 1, 0]  # 27 s (1 - s)² peaks at 4, a third of the way.
    assert_encloses(speck(Track(0, "translation", [0, 1], keys, "CUBICSPLINE")), [[1, 0, 0], [1, 4, 0]], 0.1)


def test_a_step_at_the_last_key():
    bounds = speck(Track(0, "translation", [0, 1], [[0, 0, 0], [0, 0, 7]], "STEP"))
    assert_allclose(bounds, [[1, 0, 0], [1, 0, 7]], atol=2e-3)


def test_a_rig_without_a_mesh_is_bounded_by_its_joints():
    gltf = Gltf()
    rigs.add_joint_chain(gltf, 2, 1.0)
    gltf.clip("swing", Track(0, "rotation", [0, 1], [turn("z", -30), turn("z", 90)]))
    assert_encloses(player_of(gltf).clip_bounds(0), [[-1, 0, 0], [0.5, 1, 0]], 0.04)


def test_a_model_without_clips_has_no_boxes():
    assert clip_bounds(player_of(rigs.limb(clip=False)).model).shape == (0, 2, 3)
