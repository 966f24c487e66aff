"""Root motion as a model holds it: the optional section RMOT, of docs/format.md."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .arrays import Floats, offsets_of
from .model import Model
from .replacing import replace

ROOT_MOTION = "RMOT"


class RootPath(NamedTuple):
    """Where a clip has carried the model at each key: turned about +Y through its origin, and then moved.

    Each is float32 (keys,). All start at 0, and blend linearly.
    """

    times: Floats  # Seconds.
    x: Floats  # Metres.
    z: Floats
    turns: Floats  # Radians, counting whole turns.


def root_paths(model: Model) -> dict[int, RootPath]:
    """By clip, for those that have one. The reader has checked the section."""
    if (data := model.optional_sections.get(ROOT_MOTION)) is None:
        return {}
    counts = np.frombuffer(data, "<u4", len(model.clips))
    keys, offsets = np.frombuffer(data, "<f4", offset=counts.nbytes).reshape(-1, 4), offsets_of(counts)
    return {clip: RootPath(*keys[offsets[clip] : offsets[clip + 1]].T) for clip in np.flatnonzero(counts).tolist()}


def with_root_paths(model: Model, paths: Mapping[int, RootPath]) -> Model:
    """They take the place of all that it has."""
    sections = {tag: data for tag, data in model.optional_sections.items() if tag != ROOT_MOTION}
    if paths:
        counts = np.array([len(paths[clip].times) if clip in paths else 0 for clip in range(len(model.clips))], "<u4")
        keys = np.concatenate([np.column_stack(paths[clip]) for clip in sorted(paths)]).astype("<f4")
        sections[ROOT_MOTION] = counts.tobytes() + keys.tobytes()
    return replace(model, optional_sections=sections)
