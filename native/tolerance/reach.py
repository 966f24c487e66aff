"""How far a unit of each stored value can move a vertex. See reach.h."""

from ..kernels import Kernel
from ..runtime.poser import POSING

_POINTS = "Tiles tiling", "Shape shape"

raise_gains = Kernel(
    "raise_gains",
    "inout f64 gains[nodes]",
    "inout f64 morph_loads[nodes]",
    *POSING,
    "i64 weight_offsets[nodes + 1] offsets weights",
    returns="status",
)
raise_own_reach = Kernel("raise_own_reach", "inout f64 own_reach[nodes, 3]", *_POINTS)
raise_axis_reach = Kernel(
    "raise_axis_reach", "inout f64 axis_reach[nodes, 3]", *POSING, "f64 own_reach[nodes, 3]", returns="status"
)
raise_levers = Kernel(
    "raise_levers",
    "inout f64 levers[sets]",
    *POSING,
    *_POINTS,
    "i64 tile_sets[tiles] in 0..sets",
    "size sets",
    returns="status",
)
