from dataclasses import replace

import numpy as np
import pytest

from rigc.native.kernels import KernelError
from rigc.runtime.animator import Animator, curves_of
from rigc.runtime.trial_poses import Instants
from support.compiling import model_of
from support.lossy import wandering
from support.random_rigs import random_rig


@pytest.mark.parametrize("column", ["slots", "key_counts", "first_keys", "first_values", "strides", "paths"])
@pytest.mark.parametrize("value", [-1, 10**6])
def test_a_curve_outside_its_arrays_is_refused(column, value):
    curves = curves_of(wandering(0))
    changed = getattr(curves, column).astype(np.int64)
    changed[-1] = value
    with pytest.raises(KernelError):
        _ = replace(curves, **{column: changed}).table


@pytest.mark.parametrize("column", ["times", "values"])
def test_an_array_that_is_one_short_is_refused(column):
    curves = curves_of(wandering(0))
    with pytest.raises(KernelError, match=r"outside|must be from"):
        _ = replace(curves, **{column: getattr(curves, column)[:-1]}).table


@pytest.mark.parametrize("seed", range(6))
def test_no_value_gets_further_than_its_drift(seed):
    animator = Animator(model_of(random_rig(seed, density=1), profile="wide"))
    middles, reach = np.arange(8) / 4 + 0.1, np.full(8, 0.09)  # Keys are at quarters of a second.
    here = animator.clip(0, middles)
    nodes, weights = animator.drifts(Instants.in_clips(np.zeros(8, int), middles), reach)
    assert nodes.any()
    for share in np.linspace(-1, 1, 9):
        there = animator.clip(0, middles + share * reach)
        sines = np.sqrt(np.maximum(1 - np.sum(here.rotations * there.rotations, axis=2) ** 2, 0))
        moved = [np.linalg.norm(here[path] - there[path], axis=2) for path in (0, 2)]
        assert (np.stack([moved[0], 2 * sines, moved[1]], axis=2) <= nodes + 1e-7).all()
        assert (np.abs(here.weights - there.weights) <= weights + 1e-12).all()
