"""Prepares colours for a codec that keeps chroma at half size."""

from functools import cache

import numpy as np

from ..kernels import Floats, Ints, Kernel

_STEPS = 3

_sharpen_chroma = Kernel(
    "sharpen_chroma",
    "inout u8 pixels[height, width, 4]",
    "u8 wanted[height, width, 4]",
    "f32 light[256]",
    "f32 coded[4096]",
    "size height",
    "size width",
    returns="status",
)


def with_sharp_chroma(wanted: Ints) -> Ints:
    """RGBA bytes that look more like `wanted` after 4:2:0 sampling than `wanted` itself does."""
    pixels, (light, coded) = wanted.copy(), _tables()
    for _ in range(_STEPS):
        _sharpen_chroma(pixels=pixels, wanted=wanted, light=light, coded=coded)
    return pixels


@cache
def _tables() -> tuple[Floats, Floats]:
    """float32 rounds away libm's last bits."""
    levels, lights = [step / 255 for step in range(256)], [(step / 4095) ** 2 for step in range(4096)]
    light = [x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in levels]
    coded = [255 * (x * 12.92 if x <= 0.0031308 else 1.055 * x ** (1 / 2.4) - 0.055) for x in lights]
    return np.array(light, np.float32), np.array(coded, np.float32)
