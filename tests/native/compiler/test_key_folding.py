import numpy as np
import pytest

from rigc.native.compiler.key_folding import (
    CONSTANT,
    LOOSE_ROTATION,
    NOT_FINITE,
    ZERO_ROTATION,
    fold_keys,
    keep_timelines,
)

ROTATION, ROUNDING, NOTICEABLE = 1, 1e-6, 0.015


def random_track(random):
    """Its path, and values as (keys, 1 or 3, width)."""
    path = random.integers(4)
    shape = random.integers(1, 5), random.choice([1, 1, 3]), (3, 4, 3, random.integers(1, 6))[path]
    values = random.normal(size=shape)
    values *= random.choice([1, 1, 1, 1.001, 2, 0], (*shape[:2], 1)) / np.linalg.norm(values, axis=2, keepdims=True)
    if random.random() < 0.4:
        values[1:] = values[0]
    if random.random() < 0.2:
        values.flat[random.integers(values.size)] = random.choice([np.nan, 0.5])
    return path, values.astype(np.float32)


def plainly_folded(path, values):
    keys, parts, _ = values.shape
    constant = keys == 1 or (parts == 1 and (values == values[0]).all())
    mark = CONSTANT * constant | NOT_FINITE * (not np.isfinite(values).all())
    values = values[:1, parts // 2, None].copy() if constant else values.copy()
    for key in values[:, values.shape[1] // 2] if path == ROTATION else ():
        if (error := abs(sum(key * key) - 1)) > ROUNDING:
            length = np.sqrt(sum(key.astype(float) ** 2))
            mark |= ZERO_ROTATION if length == 0 else LOOSE_ROTATION * (error > NOTICEABLE)
            key[:] = key.astype(float) / (length or 1)
    return values.ravel(), mark


@pytest.mark.parametrize("count", [1, 5, 400])
def test_tracks_are_folded_as_one_at_a_time(count):
    random = np.random.default_rng(count)
    paths, tracks = zip(*(random_track(random) for _ in range(count)), strict=True)
    kept, spans, marks, all_marks = fold_keys(
        values=np.concatenate([each.ravel() for each in tracks]),
        offsets=np.cumsum([0, *(each.size for each in tracks)]),
        key_counts=np.array([len(each) for each in tracks]),
        paths=np.array(paths),
        cubic=np.array([each.shape[1] == 3 for each in tracks]),
        rounding=ROUNDING,
        noticeable=NOTICEABLE,
    )
    folded, expected = zip(*map(plainly_folded, paths, tracks), strict=True)
    assert (marks.tolist(), all_marks) == (list(expected), np.bitwise_or.reduce(expected))
    for path, (start, stop) in enumerate(spans):
        own = [value for each, values in zip(paths, folded, strict=True) if each == path for value in values]
        np.testing.assert_array_equal(kept[start:stop], own)


@pytest.mark.parametrize("share_constant", [0, 0.5, 1])
def test_each_track_keeps_its_times_and_no_timeline_is_left_unused(share_constant):
    random = np.random.default_rng(0)
    offsets = np.cumsum([0, *random.integers(1, 5, 12)])
    times, of_track = random.random(offsets[-1], np.float32), random.integers(0, 12, 15)
    constant = random.random(15) < share_constant
    timelines, lengths, kept, (count, keys), numbers = keep_timelines(
        of_track=of_track, constant=constant, offsets=offsets, times=times
    )
    old = [*(each.tolist() for each in np.split(times, offsets[1:-1])), [0]]
    chosen = np.where(constant, 12, of_track).tolist()
    used = sorted(set(chosen))
    assert [each.tolist() for each in np.split(kept[:keys], lengths[: count - 1].cumsum())] == [old[at] for at in used]
    assert timelines.tolist() == [used.index(at) for at in chosen]
    assert np.flatnonzero(numbers >= 0).tolist() == used
