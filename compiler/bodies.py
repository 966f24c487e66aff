"""A model that plays a library's clips, and for which the library is therefore rounded."""

from typing import NamedTuple

from ..formats.model import Model


class Body(NamedTuple):
    model: Model  # Exact, with its rest data.
    tolerance: str | None  # Its own.
    is_own: bool = False  # It is what --only-clips has left out, so its nodes are the library's whatever their names.
