"""Byte counts and lists, as people type and read them."""

import re
from collections.abc import Sequence

from ...formats.errors import OptionError

_SIZE = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(?:([kmg])(i?))?b\s*", re.IGNORECASE)


def parse_size(text: str) -> int:
    """Read "500kB" (powers of 1000) or "2 MiB" (powers of 1024) as bytes."""
    match = _SIZE.fullmatch(text)
    if not match or len(match[1]) > 20:
        raise OptionError(f"{text!r} is not a size: write a number and a unit, as in 500kB or 2MiB")
    power = "kmg".index(match[2].lower()) + 1 if match[2] else 0
    unit: int = (1024 if match[3] else 1000) ** power
    return round(float(match[1]) * unit)


def format_size(count: float) -> str:
    if abs(count) < 1024:
        return f"{count:.0f} B"
    if abs(count) < 1 << 20:
        return f"{count / 1024:.1f} KiB"
    return f"{count / (1 << 20):.1f} MiB" if abs(count) < 1 << 30 else f"{count / (1 << 30):,.2f} GiB"


def listing(names: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest
