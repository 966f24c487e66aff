import json
from dataclasses import replace

import numpy as np
import pytest

from rigc.native.runtime.poser import Instants, Normalising, sample_worlds
from rigc.runtime.animator import Animator
from support import rigs
from support.compiling import model_of
from support.gltf_builder import Track, turn
from support.playing import player_of
from support.references import run_node


def played(track, times, rotation="slerp"):
    gltf = rigs.triangle()
    gltf.clip("clip", track)
    return player_of(gltf, rotation).sample_many(0, times).node_world(0)


def degrees_about_z(worlds):
    return np.degrees(np.arctan2(worlds[:, 1, 0], worlds[:, 0, 0]))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_quarter_of_the_way_along_the_short_arc(sign):
    track = Track(0, "rotation", [0, 1], [turn("z", 0), sign * np.array(turn("z", 120))])
    assert degrees_about_z(played(track, [0.25])) == pytest.approx([30], abs=1e-5)
    plain = 2 * np.degrees(np.arctan2(0.25 * np.sin(np.pi / 3), 0.75 + 0.25 * np.cos(np.pi / 3)))
    assert degrees_about_z(played(track, [0.25], "nlerp")) == pytest.approx([plain], abs=1e-5)


@pytest.mark.parametrize("degrees", [1e-3, 1, 30, 120, 179.9])
def test_slerp_turns_at_a_steady_speed(degrees):
    stored = np.float32(turn("z", degrees)).astype(float)
    whole, times = 2 * np.degrees(np.arctan2(stored[2], stored[3])), np.linspace(0, 1, 11)
    track = Track(0, "rotation", [0, 1], [turn("z", 0), stored])
    # A float32 key is of unit length to 6e-8 only, which bends the speed by as much.
    assert degrees_about_z(played(track, times)) == pytest.approx(whole * times, rel=1e-7)


def test_a_pose_does_not_depend_on_those_sampled_with_it():
    track = Track(0, "rotation", [0, 1, 2], [turn("z", 0), turn("z", 1), turn("x", 170)])
    times = [0.3, 1.6, 1, 0.9, 7]
    assert played(track, times).tolist() == [played(track, [time])[0].tolist() for time in times]


def test_equal_and_opposite_keys_hold_still():
    q = np.array(turn("z", 40))
    track = Track(0, "rotation", [0, 1, 2, 3], [q, q, -q, turn("z", 0)])
    assert degrees_about_z(played(track, [0.3, 1.5])) == pytest.approx([40, 40], abs=1e-5)


def test_a_step_changes_at_its_key_and_clamps_at_both_ends():
    track = Track(0, "translation", [1, 2, 3], [[5, 0, 0], [6, 0, 0], [7, 0, 0]], "STEP")
    assert played(track, [0, 1, np.nextafter(2, 0), 2, 3, 4])[:, 0, 3].tolist() == [5, 5, 5, 6, 7, 7]


def test_cubic_tangents_scale_by_the_length_of_the_segment():
    # x = t³ over 0 to 2 s. The first in-tangent and the last out-tangent must play no part.
    keys = np.array([[99, 0, 0], [12, 8, 99]])[..., None] * [1, 0, 0]
    worlds = played(Track(0, "translation", [0, 2], keys, "CUBICSPLINE"), [-1, 0.5, 1.5, 3])
    assert worlds[:, 0, 3] == pytest.approx([0, 0.125, 3.375, 8])


def test_cubic_rotation_keys_keep_their_sign():
    zero = [0, 0, 0, 0]
    keys = [[zero, turn("z", 0), zero], [zero, -np.array(turn("z", 90)), zero]]
    assert degrees_about_z(played(Track(0, "rotation", [0, 1], keys, "CUBICSPLINE"), [0.5])) == pytest.approx([-135])


def test_a_cubic_through_the_zero_quaternion_stays_finite():
    keys = np.array([[0, 1, 0], [0, -1, 0]])[..., None] * [0, 0, 0, 1]
    assert played(Track(0, "rotation", [0, 1], keys, "CUBICSPLINE"), [0.5])[0].tolist() == np.eye(4).tolist()


@pytest.mark.parametrize("kind", ["LINEAR", "STEP"])
def test_keys_without_unit_length_are_played_as_three_js_plays_them(tools, kind):
    keys = np.float32([turn("xyz"[at % 3], degrees) for at, degrees in enumerate((80, 150, 0, 0.5, 0.5))])
    keys[4] = keys[3]
    gltf, times = rigs.triangle(), [-1, 0, 0.3, 1.6, 2.5, 3.5, 4, 9]
    gltf.clip("clip", Track(0, "rotation", range(5), keys, kind))
    keys *= np.float32([[0.999], [1.001], [1.0002], [0.9999], [0.9999]])
    model = model_of(gltf)
    animator = Animator(replace(model, clips=replace(model.clips, rotations=keys)))
    posing = animator.posing(Instants.in_clips(np.full(len(times), len(model.clips) - 1), np.array(times, float)))
    worlds, _ = sample_worlds(**posing | {"skeleton": animator.loose_skeleton(Normalising.NEAR)})
    script = """
        import * as THREE from 'three';
        const [keys, kind, times] = JSON.parse(process.argv[1]);
        const mode = kind === 'STEP' ? THREE.InterpolateDiscrete : THREE.InterpolateLinear;
        const curve = new THREE.QuaternionKeyframeTrack('', [0, 1, 2, 3, 4], keys, mode).createInterpolant();
        const turns = times.map((time) => new THREE.Quaternion().fromArray(curve.evaluate(time)));
        console.log(JSON.stringify(turns.map((q) => new THREE.Matrix4().makeRotationFromQuaternion(q).elements)));"""
    printed = run_node("--input-type=module", "-e", script, json.dumps([keys.ravel().tolist(), kind, times]))
    assert np.abs(worlds[:, 0] - np.reshape(json.loads(printed), (-1, 4, 4)).swapaxes(1, 2)).max() < 1e-6
