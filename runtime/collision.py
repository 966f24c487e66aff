"""Collision triangles under a caller's placement."""

import numpy as np
from numpy.typing import ArrayLike

from ..formats.arrays import Floats
from ..formats.errors import OptionError
from ..formats.limits import AFFINE_SLACK, MAX_MAGNITUDE
from ..formats.model import Collision
from .transforms import determinants, is_singular


def checked_placement(placement: ArrayLike) -> Floats:
    """The top three rows of an affine 4×4 or 3×4 matrix that acts on column vectors."""
    try:
        matrix = np.array(placement, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise OptionError("a placement must be a 4×4 matrix of numbers") from None
    if matrix.shape not in ((4, 4), (3, 4)):
        raise OptionError(f"a placement must be a 4×4 matrix, not an array of shape {matrix.shape}")
    if not (np.abs(matrix) <= MAX_MAGNITUDE).all():
        raise OptionError("a placement's entries must be finite and at most 1e6 in magnitude")
    if (np.abs(matrix[3:] - [0, 0, 0, 1]) > AFFINE_SLACK).any():
        raise OptionError("a placement's last row must be 0 0 0 1; the translation belongs in the last column")
    if is_singular(matrix):
        raise OptionError("a placement must not be singular: this one flattens the model")
    return matrix[:3]


def place_collision(collision: Collision, placement: ArrayLike | None = None) -> Collision:
    """New arrays, with float64 vertices. Triangles stay counter-clockwise from outside under a reflection."""
    matrix = np.eye(3, 4) if placement is None else checked_placement(placement)
    corners = [0, 2, 1] if determinants(matrix) < 0 else [0, 1, 2]
    return Collision(collision.vertices @ matrix[:, :3].T + matrix[:, 3], collision.triangles[:, corners])
