"""Compares two frames, forgiving edges that moved by a pixel."""

from collections.abc import Sequence

import numpy as np

from ...formats.arrays import Array, Bools

LEVELS = 12  # Of 255: how far a channel may be outside the range of the other frame's 3×3 neighbourhood.
MOST_PIXELS = 24  # How many may be that far out: a sliver thinner than a pixel comes and goes.


def _neighbourhoods(image: Array) -> Array:
    """The image shifted to each of the nine places of a 3×3 block."""
    height, width = image.shape[:2]
    padded = np.pad(image, [(1, 1), (1, 1), *[(0, 0)] * (image.ndim - 2)], mode="edge")
    return np.array([padded[y : y + height, x : x + width] for y in range(3) for x in range(3)])


def _outside(frame: Array, other: Array, levels: int) -> Bools:
    around = _neighbourhoods(other.astype(np.int16))
    return np.asarray(((frame < around.min(axis=0) - levels) | (frame > around.max(axis=0) + levels)).any(axis=2))


def wrong_pixels(reference: Array, result: Array, levels: int = LEVELS) -> Bools:
    """Both frames are uint8 (h, w, 3)."""
    if np.abs(reference.astype(np.int16) - result).max() <= levels:
        return np.zeros(reference.shape[:2], bool)
    return _outside(reference, result, levels) | _outside(result, reference, levels)


def unsettled_pixels(reference: Array, variants: Sequence[Array]) -> Bools:
    """Those in or beside which equally right frames of the reference differ, so that no result is wrong there."""
    differ = np.abs(np.array(variants, np.int16) - reference).max(axis=(0, 3)) > LEVELS // 3
    return np.asarray(_neighbourhoods(differ).any(axis=0))


def failure_images(reference: Array, result: Array, wrong: Bools) -> dict[str, bytes]:
    """PNG files by name. The difference is the reference faded, with small changes amber and wrong pixels red."""
    from PIL import Image

    from ..image_files import encode_still

    difference = np.repeat(reference.mean(axis=2, keepdims=True) * 0.35 + 165, 3, axis=2).astype(np.uint8)
    difference[(np.abs(reference.astype(np.int16) - result) > 2).any(axis=2)] = 250, 190, 70
    difference[wrong] = 215, 25, 40
    frames = {"reference": reference, "result": result, "difference": difference}
    return {name: encode_still(Image.fromarray(frame)) for name, frame in frames.items()}
