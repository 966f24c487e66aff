"""Poses a skeleton at many instants. See poser.h."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..kernels import Bools, Filled, Floats, Ints, Kernel, Struct
from .curves import Curves

PROBE_TURNS = 6
LOCALS = "f64 translations[poses, nodes, 3]", "f64 rotations[poses, nodes, 4]", "f64 scales[poses, nodes, 3]"
WEIGHTS, WORLDS = "f64 morph_weights[poses, weights]", "f64 worlds[poses, nodes, 4, 4]"
POSING = "Skeleton skeleton", "Curves table", "Instants instants"


class Normalising(IntEnum):
    """Which rotations a loader gives unit length."""

    ALL = 0
    CUBIC = 1  # As Babylon.js does.
    NEAR = 2  # Also the blends of keys that are close, as three.js does.


Skeleton = Struct(
    "Skeleton",
    "size nodes",
    "size weights",
    "i32 parents[nodes] in -1..nodes",
    "i32 order[nodes] in 0..nodes",
    "f64 rest_translations[nodes, 3]",
    "f64 rest_rotations[nodes, 4]",
    "f64 rest_scales[nodes, 3]",
    "f64 rest_weights[weights]",
    "i64 targets[weights]",
    "i64 probe_groups[nodes]",
    "size turn_count",
    "bool slerp",
    "u8 normalising",
    private=("normalising",),
)
_Instants = Struct(
    "Instants",
    "size clips",
    "size poses",
    "i64 instant_clips[poses] in -1..clips",
    "f64 seconds[poses]",
    "i64 probes[poses]",
)
sample_locals = Kernel("sample_locals", *(f"out {each}" for each in (*LOCALS, WEIGHTS)), *POSING, returns="status")
sample_worlds = Kernel("sample_worlds", f"out {WORLDS}", f"out {WEIGHTS}", *POSING, returns="status")
compose_worlds = Kernel("compose_worlds", f"out {WORLDS}", "Skeleton skeleton", *LOCALS, "size poses", returns="status")
sample_drifts = Kernel(
    "sample_drifts",
    "out f64 node_drifts[poses, nodes, 3]",
    "out f64 weight_drifts[poses, weights]",
    "Curves table",
    "Instants instants",
    "f64 reach[poses]",
)


@dataclass(frozen=True, eq=False)
class Instants:
    """Each is a clip at a time. With a clip of -1 it is a probe, or with a probe of -1 too the rest pose."""

    clips: Ints
    seconds: Floats
    probes: Ints

    @classmethod
    def in_clips(cls, clips: Ints, seconds: Floats) -> "Instants":
        return cls(clips, seconds, np.full(len(clips), -1))

    @classmethod
    def of_probes(cls, probes: Ints) -> "Instants":
        return cls(np.full(len(probes), -1), np.zeros(len(probes)), probes)

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Instants":
        return Instants(self.clips[rows], self.seconds[rows], self.probes[rows])

    def __add__(self, later: "Instants") -> "Instants":
        clips, seconds = np.append(self.clips, later.clips), np.append(self.seconds, later.seconds)
        return Instants(clips, seconds, np.append(self.probes, later.probes))

    def struct(self, curves: Curves) -> Filled:
        count = len(curves.clip_offsets) - 1
        return _Instants(clips=count, instant_clips=self.clips, seconds=self.seconds, probes=self.probes)
