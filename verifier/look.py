"""How a model or a world is photographed, and at which times. Loads no mesh code."""

from dataclasses import dataclass
from typing import Literal

from ..runtime.scene.presentation import Presentation, Vector

TURNTABLE_SECONDS = 4.0


@dataclass(frozen=True)
class Look:
    size: tuple[int, int] = (512, 512)
    azimuth: float = 30.0  # Degrees from the front (+Z) towards +X.
    elevation: float = 15.0
    spin: bool = False  # Go once around the model over the frames.
    bones: bool = False
    bounds: bool = False
    weights: int | str | None = None  # The node whose weights are painted.
    cpu_skinning: bool = False
    noise: Literal["bind", "world"] | None = None
    ground: bool = True
    background: Vector = Presentation.background
    samples: int = 2  # Along each side of a pixel.


def loop_times(seconds: float, frames: int) -> list[float]:
    """Evenly spaced and without the end, which is the start of the next round."""
    return [seconds * index / frames for index in range(frames)]
