"""The rules for the times of keys, and what --fit does about a time that repeats."""

from dataclasses import replace

import msgspec
import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.findings import Severity
from ...formats.records import Repair
from ..context import Context
from ..draft import Draft

_NOT_RISING = "ACCESSOR_ANIMATION_INPUT_NON_INCREASING"


def check_key_times(draft: Draft, context: Context) -> Draft:
    keys, fit = draft.key_times, context.options.fit
    assert keys is not None
    draft, times = replace(draft, key_times=None), keys.times
    steps = np.ones(len(times), np.float32)  # From the key before; 1 for the first of a timeline.
    np.subtract(times[1:], times[:-1], out=steps[1:])
    steps[keys.offsets[:-1]] = 1
    keys.report(~np.isfinite(times), "ACCESSOR_INVALID_FLOAT", "has a time that is not finite")
    keys.report(times < 0, "ACCESSOR_ANIMATION_INPUT_NEGATIVE", "starts before 0")
    keys.report(steps < 0 if fit else steps <= 0, _NOT_RISING, "has times that do not rise")
    if not (fit and (steps == 0).any() and steps.min() >= 0 and times.min() >= 0):
        return draft
    keys.report(steps == 0, _NOT_RISING, "repeats a time, which is moved on by the least step", Severity.WARNING)
    model, parted = draft.model, keys._replace(times=_parted(times, keys.offsets))
    provenance = msgspec.structs.replace(model.provenance, repairs=(*model.provenance.repairs, Repair(_NOT_RISING)))
    return draft.with_model(clips=parted.retime(model.clips), provenance=provenance)


def _parted(times: Floats, offsets: Ints) -> Floats:
    """Each time at least one float32 step after the one before it in its timeline. None may be negative."""
    bits = np.abs(times).view(np.int32)  # These count up as the floats do.
    timelines = np.arange(len(offsets) - 1).repeat(np.diff(offsets))
    # Less this ramp, rising strictly is not falling, and each timeline lies above all those before it.
    ramp = np.arange(len(times)) - (timelines << 32)
    parted: Floats = (np.maximum.accumulate(bits - ramp) + ramp).astype(np.int32).view(np.float32)
    return parted
