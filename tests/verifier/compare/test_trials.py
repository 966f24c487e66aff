from dataclasses import replace

import numpy as np
import pytest

from rigc.formats.model import Interpolation
from rigc.verifier.compare.trials import sample_times
from support import planted, rigs
from support.compiling import model_of
from support.gltf_builder import Track
from support.verifying import errors, verdict_of


def test_samples_hold_every_key_and_fall_inside_every_gap():
    keys = np.array([0.5, 0.51, 4.0])
    times = sample_times(keys, 1)
    assert set(keys) | {0} <= set(times)
    assert np.histogram(np.setdiff1d(times, [0, *keys]), [0, *keys])[0].tolist() == [8, 1, 8]


def test_a_fault_that_shows_only_between_keys_is_found():
    gltf = rigs.limb()
    model = model_of(gltf)
    stepped = planted.changed(model, "clips", interpolations=np.full(1, Interpolation.STEP, np.int32))
    assert "VERIFY_POSITION" in errors(verdict_of(gltf, stepped))


def test_a_key_that_only_the_artifact_has_is_sampled():
    def blinking(times, heights):
        gltf = rigs.triangle()
        gltf.clip("blink", Track(0, "translation", times, np.outer(heights, [0, 1, 0])))
        return gltf

    verdict = verdict_of(blinking([0, 1], [0, 0]), model_of(blinking([0, 0.5, 0.5001, 0.5002, 1], [0, 0, 1, 0, 0])))
    assert verdict.details["worst_vertex"]["seconds"] == pytest.approx(0.5001)


def test_a_repeated_key_time_is_a_jump_on_both_sides():
    gltf = rigs.triangle()
    gltf.clip("jump", Track(0, "translation", [0, 1, 1, 2], np.outer([0, 1, 5, 6], [0, 1, 0])))
    assert verdict_of(gltf, fit=True).findings == ()


def test_a_wrong_cubic_tangent_is_found():
    gltf = rigs.limb(interpolation="CUBICSPLINE")
    model = model_of(gltf)
    rotations = model.clips.rotations.copy()
    rotations[2, 2] = 0.01
    assert "VERIFY_POSITION" in errors(
        verdict_of(gltf, replace(model, clips=replace(model.clips, rotations=rotations)))
    )
