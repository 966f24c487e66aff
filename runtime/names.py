"""Finds clips and nodes by index or by name, and names them in messages."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .errors import SelectionError

_INTEGERS = (int, np.integer)


def checked_index(kind: str, index: object, count: int) -> int:
    """Negative indices are refused: -1 means "none" in a model, and must not select the last row."""
    if isinstance(index, bool) or not isinstance(index, _INTEGERS):
        raise SelectionError(f"{index!r} is not the index of a {kind}")
    if not 0 <= index < count:
        known = f"the indices are 0 to {count - 1}" if count else "the model has none"
        raise SelectionError(f"there is no {kind} {index}: {known}")
    return int(index)


class Names:
    def __init__(self, kind: str, names: Sequence[str | None]) -> None:
        self._kind = kind
        self._names = names

    @cached_property
    def owners(self) -> dict[str, list[int]]:
        """The indices that bear each name."""
        owners: dict[str, list[int]] = {}
        for index, name in enumerate(self._names):
            if name:
                owners.setdefault(name, []).append(index)
        return owners

    def find(self, key: int | str) -> int:
        if not isinstance(key, str):
            return checked_index(self._kind, key, len(self._names))
        owners = self.owners.get(key, [])
        if len(owners) == 1:
            return owners[0]
        if owners:
            raise SelectionError(f"{len(owners)} {self._kind}s are named {key!r}: use one of the indices {owners[:20]}")
        from difflib import get_close_matches

        nearest = get_close_matches(key, self.owners, 3, cutoff=0)
        known = f"the nearest names are {', '.join(map(repr, nearest))}" if nearest else f"no {self._kind} has a name"
        raise SelectionError(f"there is no {self._kind} named {key!r}: {known}")

    def describe(self, index: int) -> str:
        name = self._names[index]
        return f"{self._kind} {index} {name!r}" if name else f"{self._kind} {index}"
