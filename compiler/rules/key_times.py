"""The rules for the times of keys, and what --fit does about a time that repeats or lies before 0."""

import numpy as np

from ...formats.replacing import replace
from ..context import Context
from ..draft import Draft

_NOT_RISING = "ACCESSOR_ANIMATION_INPUT_NON_INCREASING"


def check_key_times(draft: Draft, context: Context) -> Draft:
    keys = draft.key_times
    assert keys is not None
    draft, times = replace(draft, key_times=None), keys.times
    steps = np.empty(len(times), np.float32)  # From the key before; 1 for the first of a timeline.
    np.subtract(times[1:], times[:-1], out=steps[1:])
    steps[keys.offsets[:-1]] = 1
    if not len(times) or (steps.min() > 0 and times.min() >= 0 and times.max() < np.inf):  # NaN fails each test.
        return draft
    finite, early, repeated = np.isfinite(times), times < 0, steps == 0
    keys.report(~finite, "ACCESSOR_INVALID_FLOAT", "has a time that is not finite")
    keys.report(steps < 0, _NOT_RISING, "has times that do not rise")
    keys.report(repeated, _NOT_RISING, "repeats a time", change="it is moved on by the least step")
    change = "what lies before 0 s is cut off, and from there on it plays as it did"
    keys.report(early, "ACCESSOR_ANIMATION_INPUT_NEGATIVE", "starts before 0", change=change)
    if not context.options.fit or not finite.all() or steps.min() < 0:
        return draft

    from ..curves import parted
    from ..passes.early_keys import without_early_keys

    if repeated.any():
        draft = draft.with_model(clips=keys._replace(times=parted(times, keys.offsets)).retime(draft.model.clips))
    return replace(draft, model=without_early_keys(draft.model))
