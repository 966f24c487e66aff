"""Clips as a table of curves. See curves.h."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ..kernels import Bools, Filled, Floats, Ints, Kernel, Struct, require

PADDING = 3  # Floats that must follow the last value.
WIDTHS = np.array([3, 4, 3, 1])  # Components of a value, for each path.
_CUBIC = 2

_Curves = Struct(
    "Curves",
    *(f"size {name}" for name in ("clips", "nodes", "weights", "curves", "keys", "numbers")),
    "i64 clip_offsets[clips + 1] offsets curves",
    "u8 paths[curves] in 0..4",
    "u8 interpolations[curves] in 0..3",
    "i64 slots[curves]",
    "i64 key_counts[curves] in 1..keys + 1",
    "i64 first_keys[curves] in 0..keys",
    "i64 first_values[curves] in 0..numbers",
    "i64 strides[curves] in 1..numbers",
    "f32 times[keys]",
    "f32 values[numbers]",
    private=("keys", "numbers"),
)
_are_sound = Kernel("curves_are_sound", "Curves table", returns="bool")
_key_instants = Kernel(
    "key_instants",
    "out i64 instant_clips[room]",
    "out f64 seconds[room]",
    "size room",
    "Curves table",
    "optional u8 chosen[curves]",
    returns="i64",
)


@dataclass(frozen=True, eq=False)
class Curves:
    nodes: int
    weights: int
    clip_offsets: Ints
    paths: Ints
    interpolations: Ints
    slots: Ints
    key_counts: Ints
    first_keys: Ints
    first_values: Ints
    strides: Ints
    times: Floats  # float32
    values: Floats  # float32, flat.

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def table(self) -> Filled:
        members = {field.name: getattr(self, field.name) for field in fields(self)}
        table = _Curves(**members | {"slots": self.slots.copy()})  # The struct copies only what it checks itself.
        require(_are_sound(table=table), "a curve lies outside its arrays")
        return table

    @cached_property
    def owners(self) -> Ints:
        """Each curve's clip."""
        return np.arange(len(self.clip_offsets) - 1).repeat(self.clip_offsets[1:] - self.clip_offsets[:-1])

    @cached_property
    def widths(self) -> Ints:
        """The components of each curve's values."""
        return WIDTHS.take(self.paths)

    @cached_property
    def number_counts(self) -> Ints:
        """The floats of each curve: a cubic has two tangents beside each value."""
        counts: Ints = self.key_counts * self.widths * np.where(self.interpolations == _CUBIC, 3, 1)
        return counts

    @cached_property
    def total_keys(self) -> int:
        return int(self.key_counts.sum())

    @cached_property
    def total_numbers(self) -> int:
        return int(self.number_counts.sum())

    def key_instants(self, chosen: Bools | None = None) -> tuple[Ints, Floats]:
        """Clips and times, in order: every key of the curves that move. A clip without any has the time 0."""
        room = self.total_keys + len(self.clip_offsets)
        marks = None if chosen is None else chosen.view(np.uint8)
        clips, seconds, count = _key_instants(room=room, table=self.table, chosen=marks)
        if count < 0:
            raise MemoryError("the kernel key_instants could not allocate")
        return clips[:count].copy(), seconds[:count].copy()
