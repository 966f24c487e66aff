"""Levels of detail as MSFT_lod: further nodes, outside the scene, whose meshes differ only in their indices."""

from collections.abc import Sequence

import numpy as np

from ..model import Level, Model
from ..records import Json
from .buffers import Buffers
from .fields import numbers
from .primitives import store_indices

LOD = "MSFT_lod"
COVERAGE_KEY = "MSFT_screencoverage"

_SCREEN_WIDTH, _SCREEN_HEIGHT = 1920, 1080  # Pixels. A level is shown once its error is at most one of them.
_DISC = 0.785398  # Of the square around it.


def level_mesh(model: Model, mesh: dict[str, Json], primitives: Sequence[int], level: int, buffers: Buffers) -> Json:
    """`mesh` is the full one, made of these primitives. `level` counts from 1."""
    chosen, counts = model.geometry.levels[level - 1], model.geometry.primitives.vertex_counts
    reduced = [
        full | {"indices": store_indices(chosen.triangles_of(at), int(counts[at]), buffers)}
        for full, at in zip(mesh["primitives"], primitives, strict=True)
    ]
    return mesh | {"primitives": reduced} | ({"name": f"{mesh['name']}_LOD{level}"} if "name" in mesh else {})


def name_levels(node: dict[str, Json], stand_ins: list[int], levels: Sequence[Level], size: float) -> None:
    """`node` draws the full mesh, which is `size` metres across."""
    node["extensions"] = {LOD: {"ids": stand_ins}}
    node["extras"] = node.get("extras", {}) | {COVERAGE_KEY: _screen_coverages(levels, size)}


def _screen_coverages(levels: Sequence[Level], size: float) -> Json:
    """The share of the screen down to which each level is shown."""
    pixels = size / np.array([max(level.error, 1e-30) for level in levels])
    shares = np.minimum(_DISC * pixels * pixels / (_SCREEN_WIDTH * _SCREEN_HEIGHT), 1)
    return numbers(np.append(shares, 0))  # The last level never vanishes.
