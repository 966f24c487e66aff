"""How far a skeleton turns between two keys. See turns.h."""

from ..kernels import Kernel
from ..runtime.poser import POSING

gap_turns = Kernel(
    "gap_turns",
    "out f64 chain_turns[poses]",
    "out f64 node_turns[poses]",
    *POSING,
    "f64 reach[poses]",
    "f64 shifts[nodes]",
    returns="status",
)
