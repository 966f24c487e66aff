"""Checks that apply to many kinds of array."""

import numpy as np

from ...arrays import Array, Bools, Floats
from ...errors import ArtifactError
from ...limits import MAX_MAGNITUDE, SINGULAR_RATIO
from ..faults import require

_ONES = np.ones(4, np.float32)
# The six products of a 3 x 3 determinant, as the place of each one's factor in each row, and their signs.
_LEIBNIZ = np.array([[0, 1, 2, 2, 0, 1], [4, 5, 3, 4, 5, 3], [8, 6, 7, 6, 7, 8]])
_PARITIES = np.array([1.0, 1, 1, -1, -1, -1])


def check_range(values: Array, low: int, high: int, what: str) -> None:
    """Every value is at least `low` and below `high`."""
    if values.size and (values[values.argmin()] < low or values[values.argmax()] >= high):  # Thrice as fast as min.
        raise ArtifactError("ARTIFACT_INDEX", f"{what} is outside {low} to {high - 1}")


def check_finite(values: Floats | None, what: str) -> None:
    if values is not None and np.count_nonzero(np.isfinite(values)) < values.size:
        raise ArtifactError("ACCESSOR_INVALID_FLOAT", f"{what} hold NaN or infinity")


def check_magnitude(values: Floats | None, what: str) -> None:
    if values is not None and values.size and not (values.min() >= -MAX_MAGNITUDE and values.max() <= MAX_MAGNITUDE):
        check_finite(values, what)
        raise ArtifactError("NUMERIC_BUDGET", f"{what} exceed {MAX_MAGNITUDE:g} in magnitude")


def check_near(values: Floats, expected: Array | float, slack: float, message: str, code: str) -> None:
    require(np.count_nonzero(np.abs(values - expected) <= slack) == values.size, message, code)


def squared_lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.square(vectors) @ _ONES[: vectors.shape[1]]
    return lengths


def volumes(matrices: Floats) -> tuple[Floats, Bools]:
    """The determinant of each affine matrix, and whether it is singular."""
    linear = matrices[:, :3, :3].astype(np.float64)
    products = linear.reshape(-1, 9).take(_LEIBNIZ, axis=1)
    determinants = (products[:, 0] * products[:, 1] * products[:, 2]) @ _PARITIES
    longest = np.sqrt((_ONES[:3] @ np.square(linear)).max(axis=1))
    return determinants, ~(np.abs(determinants) > SINGULAR_RATIO * longest**3)
