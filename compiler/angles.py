"""Sines, cosines and arc tangents from arithmetic and square roots alone, so that stored values may come from them."""

import numpy as np

from ..formats.arrays import Floats

_HALVINGS = 4  # These bring any angle of a circle to where eight terms of a series are exact in float64.
_TERMS = 8


def cosine_and_sine(radians: Floats) -> tuple[Floats, Floats]:
    small = (radians - 2 * np.pi * np.rint(radians / (2 * np.pi))) / 2**_HALVINGS
    cosine, sine = np.ones_like(small), np.ones_like(small)
    for term in range(_TERMS, 0, -1):
        cosine = 1 - cosine * small * small / (2 * term * (2 * term - 1))
        sine = 1 - sine * small * small / (2 * term * (2 * term + 1))
    sine = sine * small
    for _ in range(_HALVINGS):
        cosine, sine = cosine * cosine - sine * sine, 2 * cosine * sine
    return cosine, sine


def angle_of(x: Floats, y: Floats) -> Floats:
    """Radians from -π to π, from the x axis to each (x, y); 0 for the origin."""
    ahead = np.abs(x)
    for _ in range(_HALVINGS):
        ahead = ahead + np.sqrt(ahead * ahead + y * y)
    tangent = y / np.where(ahead > 0, ahead, 1)
    series = np.zeros_like(tangent)
    for term in range(_TERMS, -1, -1):
        series = 1 / (2 * term + 1) - series * tangent * tangent
    radians: Floats = series * tangent * 2**_HALVINGS
    return np.where(x < 0, np.where(y < 0, -np.pi, np.pi) - radians, radians)
