"""Ownership of GPU objects. Everything is made through an owner, so that it can be counted and freed as a group."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from ...formats.arrays import Array
from ...formats.errors import RigcError
from .device import Gpu, finish_work

T = TypeVar("T")


class Cancelled(RigcError):
    """The caller gave up on an allocation, and what it had made is freed."""


class Owner:
    """Counts are logical: what was asked for, not what the driver spends on it."""

    def __init__(self, device: Gpu, cancelled: Callable[[], bool] | None = None) -> None:
        self.device = device
        self.counts: Counter[str] = Counter()
        self._cancelled = cancelled
        self._objects: list[Gpu] = []

    def make(self, kind: str, **description: Any) -> Gpu:
        """Call the device's `create_<kind>`, and own the result."""
        if self._cancelled is not None and self._cancelled():
            raise Cancelled("the allocation was cancelled")
        made = getattr(self.device, f"create_{kind}")(**description)
        self._objects.append(made)
        self.counts[kind] += 1
        return made

    def buffer(self, size: int, usage: str) -> Gpu:
        made = self.make("buffer", size=size, usage=f"{usage}|COPY_DST")
        self.counts["bytes"] += size
        return made

    def filled_buffer(self, data: Array, usage: str) -> Gpu:
        made = self.buffer(data.nbytes, usage)
        self.device.queue.write_buffer(made, 0, np.ascontiguousarray(data))
        return made

    def texture(self, size: tuple[int, int, int], texel_format: str, usage: str, levels: int = 1) -> Gpu:
        """Every format in use has four bytes a texel."""
        made = self.make("texture", size=size, format=texel_format, usage=usage, mip_level_count=levels)
        width, height, layers = size
        self.counts["bytes"] += 4 * layers * sum(max(1, width >> n) * max(1, height >> n) for n in range(levels))
        return made

    def bind_group(self, layout: Gpu, resources: Sequence[Gpu]) -> Gpu:
        entries = [{"binding": binding, "resource": resource} for binding, resource in enumerate(resources)]
        return self.make("bind_group", layout=layout, entries=entries)

    def free(self) -> None:
        """Free everything, once the work that may use it has finished."""
        if self.counts["bytes"]:
            finish_work(self.device)
        while self._objects:
            made = self._objects.pop()
            if hasattr(made, "destroy"):  # Buffers and textures. The rest go with their last reference.
                made.destroy()
        self.counts.clear()

    @contextmanager
    def all_or_none(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.free()
            raise


class FrameStore:
    """What frames need beyond the catalog. An entry lasts as long as each frame asks for it again."""

    def __init__(self, device: Gpu) -> None:
        self.device = device
        self._entries: dict[Hashable, tuple[Owner, Any]] = {}
        self._wanted: set[Hashable] = set()

    @property
    def counts(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for owner, _ in self._entries.values():
            total.update(owner.counts)
        return total

    def get(self, key: Hashable, make: Callable[[Owner], T]) -> T:
        if key not in self._entries:
            owner = Owner(self.device)
            with owner.all_or_none():
                self._entries[key] = owner, make(owner)
        self._wanted.add(key)
        value: T = self._entries[key][1]
        return value

    def upload(self, name: Hashable, data: Array, usage: str) -> Gpu:
        buffer = self.get((name, data.nbytes), lambda owner: owner.buffer(data.nbytes, usage))
        self.device.queue.write_buffer(buffer, 0, np.ascontiguousarray(data))
        return buffer

    @contextmanager
    def frame(self) -> Iterator[None]:
        """A frame that is finished frees what it did not ask for. One that fails frees what it added."""
        kept, self._wanted = set(self._entries), set()
        try:
            yield
            kept = self._wanted
        finally:
            for key in self._entries.keys() - kept:
                self._entries.pop(key)[0].free()

    def free(self) -> None:
        while self._entries:
            self._entries.popitem()[1][0].free()
