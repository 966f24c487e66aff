import numpy as np
import pytest

from support import planted, rigs
from support.compiling import model_of
from support.gltf_builder import Track, turn
from support.verifying import errors, verdict_of


def wheel(seed, degrees=(0, 180, 360, 540)):
    """It is tilted, so the dot product of neighbouring keys is rounding noise of either sign."""
    *axis, w = turn(np.random.default_rng(seed).normal(size=3), 37 + seed)
    x, y, z = axis
    tilt = np.array([[w, -z, y, x], [z, w, -x, y], [-y, x, w, z], [-x, -y, -z, w]])  # Multiplies from the left.
    gltf = rigs.triangle()
    gltf.clip("roll", Track(0, "rotation", range(len(degrees)), [tilt @ turn("z", each) for each in degrees]))
    return gltf


@pytest.mark.parametrize("options", [{}, {"tolerance": "1mm"}], ids=["exact", "lossy"])
def test_half_turns_pass(options):
    assert [verdict_of(wheel(seed), **options).findings for seed in range(12)] == [()] * 12


@pytest.mark.parametrize("nudge", [-3e-7, 3e-7])
def test_either_way_round_is_right(nudge):
    model = model_of(gltf := wheel(0, (0, 180)))
    first, second = model.clips.rotations
    nudged = planted.changed(model, "clips", rotations=np.array([first, second + np.float32(nudge) * first]))
    assert verdict_of(gltf, nudged).findings == ()


def test_keys_that_are_just_short_of_half_a_turn_have_one_way():
    assert "VERIFY_POSITION" in errors(verdict_of(wheel(0, (0, 179.999)), model_of(wheel(0, (0, 180.001)))))
