"""The optional section of root motion."""

import numpy as np

from ...arrays import offsets_of
from ...model import Model
from ..faults import require

_KEY_BYTES = 16


def check_root_motion(model: Model) -> None:
    if (data := model.optional_sections.get("RMOT")) is None:
        return
    clips = model.clips.records
    require(len(data) >= 4 * len(clips), "section RMOT lacks the key count of a clip")
    counts = np.frombuffer(data, "<u4", len(clips)).astype(np.int64)
    require(len(data) == 4 * len(clips) + _KEY_BYTES * int(counts.sum()), "section RMOT has another number of keys")
    keys = np.frombuffer(data, "<f4", offset=4 * len(clips)).reshape(-1, 4)
    require(bool(np.isfinite(keys).all()), "a key of root motion is not finite", "ACCESSOR_INVALID_FLOAT")
    is_first = np.zeros(len(keys), np.bool_)
    is_first[offsets_of(counts)[:-1][counts > 0]] = True
    require(not keys[is_first].any(), "root motion does not start with a key of zeros")
    require(bool(((np.diff(keys[:, 0]) > 0) | is_first[1:]).all()), "the key times of root motion do not rise")
    durations = np.array([clip.duration for clip in clips], np.float64).repeat(counts)
    require(bool((keys[:, 0] <= durations).all()), "root motion outlasts its clip's duration")
