"""Ranges, ranks and thinning, against plain versions on seeded random tracks."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from rigc.native.tolerance.curve_ranges import curve_ranges
from rigc.native.tolerance.key_ranks import rank_keys
from rigc.native.tolerance.thinning import thin_curves
from rigc.runtime.animator import curves_of
from support.compiling import model_of
from support.gltf_builder import Gltf, Track, turn
from support.lossy import rows_of, wandering

ROTATION = 1
LINEAR, STEP, CUBIC = range(3)


def one_curve(*track):
    gltf = Gltf()
    gltf.clip("clip", Track(gltf.node("node"), *track))
    return curves_of(model_of(gltf))


def keys_of(curves, curve):
    first = curves.first_keys[curve]
    rows = rows_of(curves, curve)
    return curves.times[first : first + curves.key_counts[curve]], rows[1::3] if curves.interpolations[
        curve
    ] == CUBIC else rows


def distances(path, a, b):
    apart = np.linalg.norm(a - b, axis=-1)
    return 2 * np.minimum(apart, np.linalg.norm(a + b, axis=-1)) if path == ROTATION else apart


@pytest.mark.parametrize("seed", range(3))
def test_a_range_holds_the_keys_and_the_control_points(seed):
    curves = curves_of(wandering(seed))
    spreads, gaps, lows, highs, _ = curve_ranges(table=curves.table)
    for curve, path in enumerate(curves.paths):
        (times, values), rows = keys_of(curves, curve), rows_of(curves, curve)
        spans, hull = np.diff(times.astype(float))[:, None], values
        if curves.interpolations[curve] == CUBIC:
            hull = np.vstack([values, values[:-1] + rows[2:-3:3] * spans / 3, values[1:] - rows[3::3] * spans / 3])
        assert (spreads[curve], gaps[curve]) == pytest.approx(
            (distances(path, hull, hull[0]).max(), spans.max(initial=0))
        )
        axes = min(hull.shape[1], 3)
        assert np.allclose([lows[curve, :axes], highs[curve, :axes]], [hull.min(0)[:axes], hull.max(0)[:axes]])


@pytest.mark.parametrize(("degrees", "fragile"), [(170, False), (179, True), (181, True), (190, False)])
def test_only_a_half_turn_is_fragile(degrees, fragile):
    assert curve_ranges(table=one_curve("rotation", [0, 1], [turn("x", 0), turn("x", degrees)]).table)[4] == [fragile]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("threshold", [1e-3, 0.03])
def test_thinning_leaves_no_key_further_off_than_its_threshold(seed, threshold):
    model = wandering(seed)
    curves = curves_of(model)
    thresholds, still = np.full(len(curves), threshold), np.arange(len(curves)) % 7 == 6
    thinned = thin_curves(curves, rank_keys(curves, thresholds / 4), thresholds, still, model.nodes.rotations, 1)
    assert thinned.total_keys < curves.total_keys
    for curve, (path, kind) in enumerate(zip(curves.paths, curves.interpolations, strict=True)):
        (times, values), (kept_times, kept) = keys_of(curves, curve), keys_of(thinned, curve)
        if still[curve] or len(times) == 1:
            assert (len(kept), thinned.interpolations[curve] == CUBIC) == (1, False)
            times, values, between = times[:1], values[:1], kept
        elif kind != LINEAR:
            between = kept[kept_times.searchsorted(times, "right") - 1]
        elif path == ROTATION:
            assert (np.sum(kept[1:] * kept[:-1], axis=1) >= 0).all()
            between = Slerp(kept_times, Rotation.from_quat(kept))(times).as_quat()
        else:
            between = np.column_stack([np.interp(times, kept_times, column) for column in kept.T])
        assert distances(path, between, values).max() <= (threshold + 1e-6 if kind == LINEAR else 0)


def test_a_corner_ranks_by_its_height_and_a_straight_key_by_nothing():
    curves = one_curve("translation", range(5), np.outer([0, 1, 2, 1, 0], [1, 0, 0]))
    assert rank_keys(curves, np.zeros(1)).tolist() == [np.inf, 0, 2, 0, np.inf]
    assert np.isinf(rank_keys(curves, -np.ones(1))).all()


@pytest.mark.parametrize(("most_kept", "count"), [(0.6, 3), (0.5, 5)])
def test_a_curve_that_would_lose_few_keys_loses_none(most_kept, count):
    curves = one_curve("translation", range(5), np.outer([0, 1, 2, 1, 0], [1, 0, 0]))
    arguments = rank_keys(curves, np.zeros(1)), np.ones(1), np.zeros(1, bool), np.float32([[0, 0, 0, 1]]), most_kept
    assert thin_curves(curves, *arguments).key_counts.tolist() == [count]
