"""Ranks keys by the error that leaving them out would cause. See key_ranks.h."""

from ..kernels import Floats, Kernel
from ..runtime.curves import Curves

_rank_keys = Kernel("rank_keys", "out f32 importance[ranks]", "size ranks", "Curves table", "f64 floors[curves]")


def rank_keys(curves: Curves, floors: Floats) -> Floats:
    importance: Floats = _rank_keys(ranks=curves.total_keys, table=curves.table, floors=floors)
    return importance
