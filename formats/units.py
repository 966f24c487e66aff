"""Distances as people type them."""

import math
import re
from typing import NamedTuple

from .errors import OptionError

_METRES = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "µm": 1e-6, "μm": 1e-6}
_DISTANCE = re.compile(r"\s*((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(m|cm|mm|um|µm|μm|%)\s*")


class Distance(NamedTuple):
    value: float  # Metres, or a fraction of the model's size if `relative`.
    relative: bool

    def metres(self, model_size: float) -> float:
        return self.value * model_size if self.relative else self.value


def parse_distance(text: str) -> Distance:
    """Read "0.5mm", "2 cm" or "0.05%". A bare number is refused, since its unit would be a guess."""
    match = _DISTANCE.fullmatch(text) if isinstance(text, str) else None
    if not match or not math.isfinite(float(match[1])):
        raise OptionError(f"{text!r} is not a distance: write a number and a unit (m, cm, mm, um or %), as in 0.5mm")
    number, unit = float(match[1]), match[2]
    return Distance(number / 100, True) if unit == "%" else Distance(number * _METRES[unit], False)


def format_distance(metres: float) -> str:
    """Three significant digits, in the unit that an artist would use."""
    if metres >= 999.5:
        return f"{metres:,.0f} m"
    if metres >= 1 or metres == 0:
        return f"{metres:.3g} m"
    if metres < 1e-5:
        return f"{metres * 1e6:.3g} um"
    return f"{metres * 100:.3g} cm" if metres >= 0.01 else f"{metres * 1000:.3g} mm"
