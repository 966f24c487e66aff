"""Everything that a player publishes of a pose. See player.h."""

from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Filled, Floats, Ints, Kernel, Struct, address_of, require
from .poser import LOCALS, WEIGHTS, WORLDS

Skins = Struct(
    "Skins",
    *(f"size {name}" for name in ("nodes", "joints", "matrices", "watched", "origins")),
    "i32 joint_nodes[joints] in 0..nodes",
    "f32 inverse_binds[joints, 3, 4]",
    "i64 watched_matrices[watched] in 0..matrices",
    "f64 rest_signs[watched]",
    "i64 origin_nodes[origins] in 0..nodes",
    "f64 largest_entry",
    "f64 singular_ratio",
)
_PLAYING = "Skeleton skeleton", "Curves table", "Skins skins", "Boxes shapes", "i64 clip"
_play = Kernel(
    "play",
    *(f"out {each}" for each in (*LOCALS, WEIGHTS, WORLDS)),
    "out f64 joint_worlds[poses, joints, 4, 4]",
    "out f64 palettes[poses, joints, 4, 4]",
    "out f64 bounds[poses, 2, 3]",
    "out u8 doubtful[poses]",
    *_PLAYING,
    "f64 seconds[poses]",
    "size poses",
    returns="status",
)
_play_one = Kernel("play_one", "out f64 block[numbers]", *_PLAYING, "f64 seconds", returns="status")
_bind_palettes = Kernel(
    "bind_palettes",
    "out f64 palettes[poses, joints, 3, 4]",
    WORLDS,
    "i64 joint_nodes[joints] in 0..nodes",
    "f64 binds[joints, 4, 4]",
    *(f"size {name}" for name in ("poses", "nodes", "joints")),
)
_blend_rotations = Kernel(
    "blend_rotations",
    "out f64 blends[count, 4]",
    "f64 first[count, 4]",
    "f64 second[count, 4]",
    "size count",
    "f64 fractions[count]",
    "bool slerp",
)


class Playback:
    """Gives local transforms, morph weights, world matrices, those of the joints, palettes, bounds and doubts."""

    def __init__(self, skeleton: Filled, table: Filled, skins: Filled, shapes: Filled) -> None:
        sizes = skins.sizes
        require(sizes["matrices"] == sizes["joints"] + sizes["nodes"], "the matrices are the joints and the nodes")
        self._structs = {"skeleton": skeleton, "table": table, "skins": skins, "shapes": shapes}
        self._clips = table.sizes["clips"]
        # This checks the structs against each other, and shows the shapes for `one`.
        outputs = zip(_play.parameters, self.many(-1, np.zeros(0)), strict=False)
        fields = [(parameter.name, array.dtype, array.shape[1:]) for parameter, array in outputs]
        self._record = np.dtype(fields, align=True)
        self._split = itemgetter(*(name for name, _, _ in fields))
        self._addresses = [struct.address for struct in self._structs.values()]

    def __reduce__(self) -> tuple[Any, ...]:
        return Playback, tuple(self._structs.values())

    def many(self, clip: int, seconds: Floats) -> list[NDArray[Any]]:
        """A clip of -1 is the rest pose."""
        require(-1 <= clip < self._clips, "there is no such clip")
        return list(_play(**self._structs, clip=clip, seconds=seconds))

    def one(self, clip: int, seconds: float) -> tuple[NDArray[Any], ...]:
        """The same without the first axis. Checking nine new arrays would take longer than the pose."""
        require(-1 <= clip < self._clips, "there is no such clip")
        block = np.empty(self._record.itemsize, np.uint8)
        if _play_one.unchecked(address_of(block), *self._addresses, clip, seconds):
            raise MemoryError("the kernel play_one could not allocate")
        arrays: tuple[NDArray[Any], ...] = self._split(np.ndarray((), self._record, block))
        return arrays


def bind_palettes(worlds: Floats, joint_nodes: Ints, binds: Floats) -> Floats:
    """(poses, joints, 3, 4) from (poses, nodes, 4, 4) and a 3 × 4 or 4 × 4 bind for each joint."""
    square = np.zeros((len(binds), 4, 4))
    square[:, 3, 3] = 1
    square[:, : binds.shape[1]] = binds
    palettes: Floats = _bind_palettes(worlds=worlds, joint_nodes=joint_nodes, binds=square)
    return palettes


def blend_rotations(first: Floats, second: Floats, fractions: Floats, *, slerp: bool) -> Floats:
    """Shortest-path NLERP of (n, 4) unit quaternions; with `slerp`, at a constant angular speed."""
    blends: Floats = _blend_rotations(first=first, second=second, fractions=fractions, slerp=slerp)
    return blends
