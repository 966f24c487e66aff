"""Numbers the pairs of joints that share a point."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel, require

_joint_pairs = Kernel(
    "joint_pairs",
    "out u32 pair_of[points, choice, lanes]",
    "out u32 pairs[room, 2]",
    "out i64 count[1]",
    "u32 slots[points, lanes] in 0..joints",
    "size points",
    "size choice",
    "size lanes",
    "size joints",
    "size room",
    returns="status",
)


def joint_pairs(slots: NDArray[Any], choice: int) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """The (pairs, 2) joints, and (points, choice, lanes): the pair of each of a point's first lanes with each lane."""
    joints = int(slots.max(initial=0)) + 1
    room = min(slots.size * choice, joints * (joints + 1) // 2)
    require(choice <= slots.shape[1] and room < 2**32, "too few lanes, or too many pairs")
    pair_of, pairs, (count,) = _joint_pairs(slots=slots, choice=choice, joints=joints, room=room)
    return pairs[:count], pair_of
