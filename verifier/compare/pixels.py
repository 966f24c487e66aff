"""Compares two frames, forgiving edges that moved by a pixel."""

import numpy as np

from ...formats.arrays import Array, Bools

LEVELS = 12  # Of 255: how far a channel may be outside the range of the other frame's 3×3 neighbourhood.
MOST_PIXELS = 24  # How many may be that far out: a sliver thinner than a pixel comes and goes.


def _outside(frame: Array, other: Array) -> Bools:
    height, width = frame.shape[:2]
    padded = np.pad(other, ((1, 1), (1, 1), (0, 0)), mode="edge").astype(np.int16)
    shifted = np.array([padded[y : y + height, x : x + width] for y in range(3) for x in range(3)])
    outside: Bools = ((frame < shifted.min(axis=0) - LEVELS) | (frame > shifted.max(axis=0) + LEVELS)).any(axis=2)
    return outside


def wrong_pixels(reference: Array, result: Array) -> Bools:
    """Both frames are uint8 (h, w, 3)."""
    if np.abs(reference.astype(np.int16) - result).max() <= LEVELS:
        return np.zeros(reference.shape[:2], bool)
    return _outside(reference, result) | _outside(result, reference)


def failure_images(reference: Array, result: Array) -> dict[str, bytes]:
    """PNG files by name. The difference is the reference faded, with small changes amber and wrong pixels red."""
    from PIL import Image

    from ..image_files import encode_still

    difference = np.repeat(reference.mean(axis=2, keepdims=True) * 0.35 + 165, 3, axis=2).astype(np.uint8)
    difference[(np.abs(reference.astype(np.int16) - result) > 2).any(axis=2)] = 250, 190, 70
    difference[wrong_pixels(reference, result)] = 215, 25, 40
    frames = {"reference": reference, "result": result, "difference": difference}
    return {name: encode_still(Image.fromarray(frame)) for name, frame in frames.items()}
