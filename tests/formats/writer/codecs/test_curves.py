from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import rigc
from rigc.compiler.tolerance.clips import clips_of
from rigc.formats.writer import write_artifact
from rigc.formats.writer.codecs.curves import RoundedCurves
from rigc.native.tolerance.thinning import thin_curves
from rigc.runtime.animator import curves_of
from support.lossy import rows_of, wandering

CODE, STEP = 208, 2**-10
ROTATION, CUBIC = 1, 2


def rounded(model, codes=CODE):
    """The curves without gaps, and their rounding."""
    curves = curves_of(model)
    every = np.full(curves.total_keys, np.inf, np.float32), np.zeros(len(curves)), curves.key_counts == 1
    curves = thin_curves(curves, *every, model.nodes.rotations, 1)
    codes, axis_codes = np.resize(codes, len(curves)), np.zeros((len(model.nodes), 3), int)
    return curves, RoundedCurves(curves, codes, np.full(len(curves), CODE), axis_codes, model.nodes)


@pytest.mark.parametrize("seed", range(3))
def test_every_key_is_within_half_a_step_however_long_the_curve(seed):
    curves, done = rounded(wandering(seed))
    for curve, path in enumerate(curves.paths):
        before, after = rows_of(curves, curve), rows_of(done.decoded, curve)
        if curves.interpolations[curve] == CUBIC:
            tangents = [row for row in range(1, len(before) - 1) if row % 3 != 1]
            assert np.abs(before - after)[tangents].max() <= STEP / 2 + 1e-6
            before, after = before[1::3], after[1::3]
        if path == ROTATION:
            turns = (Rotation.from_quat(before).inv() * Rotation.from_quat(after)).magnitude()
            assert turns.max() <= 4 * np.sqrt(3) * STEP / 2 * 1.001
            assert (np.sum(before * after, axis=1) > 0).all()
        else:
            assert np.abs(before - after).max() <= STEP / 2 + 1e-6


@pytest.mark.parametrize("seed", range(3))
def test_the_reader_decodes_the_very_bits_that_were_measured(seed):
    model = wandering(seed)
    _, done = rounded(model, [CODE, 0, CODE + 13, 1, CODE - 22])
    clips = clips_of(model, done.decoded)
    read = rigc.read_artifact(write_artifact(replace(model, clips=clips), encoded=done.sections())).model.clips
    assert [read.values(path).tobytes() for path in range(4)] == [clips.values(path).tobytes() for path in range(4)]


@pytest.mark.parametrize("code", [0, 1], ids=["no step", "too fine a step"])
def test_a_curve_keeps_its_floats(code):
    curves, done = rounded(wandering(0), code)
    moving = np.flatnonzero(curves.key_counts > 1)
    assert all(np.array_equal(rows_of(curves, curve), rows_of(done.decoded, curve)) for curve in moving)


def test_a_finer_step_costs_more_bits():
    model = wandering(0)
    assert (
        rounded(model, CODE - 8)[1].bits.sum() > rounded(model)[1].bits.sum() > rounded(model, CODE + 8)[1].bits.sum()
    )
