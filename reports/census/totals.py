"""The census of many assets: their order, their totals, and what is repeated across them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from ...formats.census import Census
from ...formats.errors import OptionError
from ...formats.results import AssetResult
from ...schemas import suggestion
from ..output.summary import shown_name

if TYPE_CHECKING:
    from .details import Details

_STORED = [key for key in Census.__struct_fields__ if key != "engine_bytes"]
FIGURES = (*_STORED, "file_bytes", "measured_error", "glb_bytes", "engine_bytes")  # The order of the columns of CSV.
_LARGEST = ("largest_skin", "influences", "largest_texture", "measured_error")  # A sum of these means nothing.
_ALIASES = {"palette": "palette_matrices", "draw_calls": "draws", "error": "measured_error", "file": "name"}


class Pictures(NamedTuple):
    still: bytes | None = None  # PNG.
    moving: bytes | None = None  # WebP.
    caption: str = ""  # The clip that moves, or why there is no picture.


class Item(NamedTuple):
    asset: AssetResult
    details: "Details | None"  # None if it could not be read.
    pictures: Pictures = Pictures()


class Repeat(msgspec.Struct):
    """A texture or a clip with the same content in several files."""

    names: list[str]
    files: list[str]
    bytes: int  # Of one copy: an image's file, or a clip's decoded keys.
    spare_bytes: int  # What storing it once would save.


def figure(asset: AssetResult, key: str) -> float | None:
    value: float | None = getattr(asset.census if key in Census.__struct_fields__ else asset, key, None)
    return value


def totals(assets: Sequence[AssetResult]) -> dict[str, float | None]:
    """Sums, but the largest value for a figure that is itself a maximum."""
    result: dict[str, float | None] = {}
    for key in FIGURES:
        values = [value for asset in assets if (value := figure(asset, key)) is not None]
        result[key] = max(values, default=None if key == "measured_error" else 0) if key in _LARGEST else sum(values)
    return result


def sort_key(typed: str) -> str:
    key = typed.lower().replace("-", "_").replace(" ", "_")
    key = _ALIASES.get(key, key)
    if key not in ("name", *FIGURES):
        advice = suggestion(key, ("name", *FIGURES)) or f"; the columns are name, {', '.join(FIGURES)}"
        raise OptionError(f"cannot sort by {typed!r}{advice}")
    return key


def sorted_items(items: Iterable[Item], key: str) -> list[Item]:
    """By name, or with the largest figure first."""
    by_name = sorted(items, key=lambda item: shown_name(item.asset).casefold())
    return by_name if key == "name" else sorted(by_name, key=lambda item: -(figure(item.asset, key) or 0))


def repeated_textures(items: Sequence[Item]) -> list[Repeat]:
    """Files with external images already share one copy between them."""
    return _repeats(
        (t.sha256, t.name or f"{t.width}×{t.height}", t.file_bytes, asset, details.external_images)
        for asset, details, _ in items
        if details
        for t in details.textures
    )


def repeated_clips(items: Sequence[Item]) -> list[Repeat]:
    return _repeats(
        (clip.fingerprint, clip.name or f"clip {index}", clip.key_bytes, asset, False)
        for asset, details, _ in items
        if details
        for index, clip in enumerate(details.clips)
        if clip.tracks
    )


def _repeats(uses: Iterable[tuple[str, str, int, AssetResult, bool]]) -> list[Repeat]:
    groups: dict[str, tuple[Repeat, dict[int, bool]]] = {}
    for digest, name, size, asset, shared in uses:
        repeat, holders = groups.setdefault(digest, (Repeat([], [], size, 0), {}))
        if name not in repeat.names:
            repeat.names.append(name)
        if id(asset) not in holders:
            holders[id(asset)] = shared
            repeat.files.append(shown_name(asset))
    for repeat, holders in groups.values():
        copies = sum(not shared for shared in holders.values()) + any(holders.values())
        repeat.spare_bytes = repeat.bytes * (copies - 1)
    repeats = [repeat for repeat, _ in groups.values() if len(repeat.files) > 1]
    return sorted(repeats, key=lambda repeat: (-repeat.spare_bytes, repeat.names))
