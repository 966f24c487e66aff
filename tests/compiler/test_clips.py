"""Keys are stored as they are, but for constant tracks and the length of rotations."""

import numpy as np
import pytest

from support import rigs
from support.compiling import compiled, model_of
from support.gltf_builder import Track, turn


def clips_of(*tracks):
    gltf = rigs.crate(clip=False)
    gltf.clip("clip", *tracks)
    return model_of(gltf).clips


@pytest.mark.parametrize(("interpolation", "number", "rows"), [("LINEAR", 0, 1), ("STEP", 1, 1), ("CUBICSPLINE", 2, 3)])
def test_keys_and_times_are_exact(interpolation, number, rows):
    chance = np.random.default_rng(4)
    times, values = np.sort(chance.random(7, np.float32)), chance.random((7 * rows, 3), np.float32)
    clips = clips_of(Track(1, "translation", times, values, interpolation))
    assert (clips.nodes.tolist(), clips.interpolations.tolist()) == ([1], [number])
    assert (clips.times.tolist(), clips.translations.tolist()) == (times.tolist(), values.tolist())
    assert clips.records[0].duration == times[-1]


def test_rotation_keys_are_normalised_and_keep_their_sign():
    keys = np.array([turn("y", 10), turn("y", 80)]) * [[1], [-1]]
    assert clips_of(Track(0, "rotation", [0, 1], keys * 1.003)).rotations == pytest.approx(keys, abs=1e-6)


def test_cubic_tangents_are_not_normalised():
    keys = np.float32([[[0, 0, 0, 0], [0, 0, 0, 1], [0, 3, 0, 0]], [[0, 0.25, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]]])
    assert clips_of(Track(0, "rotation", [0, 1], keys, "CUBICSPLINE")).rotations.tolist() == keys.reshape(6, 4).tolist()


def test_a_constant_track_folds_to_one_key_and_the_clip_keeps_its_duration():
    clips = clips_of(Track(0, "scale", [0, 1, 2.5], [[2, 2, 2]] * 3), Track(1, "weights", [0, 1], [[0.25, 1]] * 2))
    assert (clips.key_counts.tolist(), clips.records[0].duration) == ([1, 1], 2.5)
    assert (clips.scales.tolist(), clips.weights.tolist()) == ([[2, 2, 2]], [0.25, 1])


@pytest.mark.parametrize(
    "track",
    [
        pytest.param(Track(0, "scale", [0, 1, 2], [[1, 1, 1], [1, 1, 1 + 2**-23], [1, 1, 1]]), id="moves one bit"),
        pytest.param(Track(0, "translation", [0, 1, 2], np.ones((9, 3)), "CUBICSPLINE"), id="equal keys on a slope"),
        pytest.param(Track(1, "weights", [0, 1, 2], [[0, 0], [0, 0], [0, 1]]), id="last morph alone moves"),
    ],
)
def test_a_track_that_moves_at_all_is_not_folded(track):
    assert clips_of(track).key_counts.tolist() == [3]


def test_channels_may_share_a_sampler():
    gltf = rigs.crate(morph=False)
    gltf.json["animations"][0]["channels"].append({"sampler": 0, "target": {"node": 1, "path": "rotation"}})
    clips = model_of(gltf).clips
    assert clips.nodes.tolist() == [0, 1]
    assert clips.rotations[:3].tolist() == clips.rotations[3:].tolist()


def test_a_channel_that_is_left_out_is_named_and_clip_indices_stay():
    gltf = rigs.crate()
    gltf.use("KHR_animation_pointer")
    gltf.clip("glow", Track(0, "pointer", [0, 1], [[0, 0, 0], [1, 1, 1]]))
    pointer = {"KHR_animation_pointer": {"pointer": "/materials/0/emissiveFactor"}}
    gltf.json["animations"][1]["channels"][0]["target"] = {"path": "pointer", "extensions": pointer}
    gltf.clip("last", Track(0, "scale", [0], [[1, 2, 3]]))
    assert [(clip.name, clip.track_count) for clip in model_of(gltf).clips.records] == [
        ("spin", 2),
        ("glow", 0),
        ("last", 1),
    ]
    assert any(finding.pointer.startswith("/animations/1") for finding in compiled(gltf).findings)
