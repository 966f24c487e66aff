"""Poses laid out for the kernels of --fit, in blocks of four."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Filled, Kernel, Struct, require
from ..posing.four_poses import BLOCK_POSES, aligned_floats

_ROW_BYTES = 12 * BLOCK_POSES * 8

_deal_to_blocks = Kernel(
    "deal_to_blocks",
    "out u32 row_of[blocks, joints]",
    "inout f64 matrices[rows, 12, 4]",
    "f64 palettes[poses, joints, 12]",
    "size taken",
    "size rows",
    "size blocks",
    "size poses",
    "size joints",
    returns="size",
)
_PoseTable = Struct(
    "PoseTable",
    "f64 matrices[rows, 12, 4]",
    "u32 row_of[blocks, joints] in 0..rows",
    "f64 morph_weights[blocks, weights, 4]",
    "i64 numbers[blocks, 4]",
    "size rows",
    "size blocks",
    "size joints",
    "size weights",
)


class TableBuilder:
    """Gathers batches of poses into a table, which is full at about `most_bytes`. Each batch starts a new block."""

    def __init__(self, joints: int, batch_poses: int, batches: int, most_bytes: int) -> None:
        batch_rows = joints * _blocks_for(batch_poses)
        rows = joints + min(batches * batch_rows, most_bytes // _ROW_BYTES + batch_rows)
        self._matrices, self._joints, self._most_bytes = aligned_floats(rows, 12, BLOCK_POSES), joints, most_bytes
        self.start_over()

    def start_over(self) -> None:
        """The next table takes the memory of the last, which must no longer be in use."""
        self._taken, self._spare_bytes = 0, self._most_bytes
        self._parts: list[tuple[NDArray[Any], ...]] = []

    @property
    def is_full(self) -> bool:
        return self._taken * _ROW_BYTES >= self._spare_bytes

    def add(self, palettes: NDArray[Any], morph_weights: NDArray[Any], first_number: int) -> None:
        """(poses, joints, 3, 4) matrices and (poses, weights), for poses that are numbered on from `first_number`."""
        poses, blocks = len(palettes), _blocks_for(len(palettes))
        needed = max(self._taken, self._joints) + blocks * self._joints
        require(poses and needed <= len(self._matrices), "the batch is empty, or the table is full")
        palettes = palettes.reshape(poses, self._joints, 12)
        row_of, self._taken = _deal_to_blocks(
            matrices=self._matrices, palettes=palettes, taken=self._taken, blocks=blocks
        )
        places = np.arange(blocks * BLOCK_POSES).reshape(blocks, BLOCK_POSES)
        dealt_weights = morph_weights.take(places, axis=0, mode="clip").transpose(0, 2, 1)
        self._parts.append((row_of, dealt_weights, np.where(places < poses, first_number + places, -1)))
        self._spare_bytes -= sum(part.nbytes for part in self._parts[-1])

    def table(self) -> Filled:
        require(self._parts, "a table needs a pose")
        row_of, morph_weights, numbers = map(np.concatenate, zip(*self._parts, strict=True))
        matrices = self._matrices[: self._taken]
        return _PoseTable(matrices=matrices, row_of=row_of, morph_weights=morph_weights, numbers=numbers)


def _blocks_for(poses: int) -> int:
    return -(-poses // BLOCK_POSES)
