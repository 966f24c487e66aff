"""Places a camera so that a set of points fills the frame."""

import math

import numpy as np

from ..formats.arrays import Floats
from ..runtime.scene.presentation import Camera, Vector
from .renderer.views import basis


def as_vector(values: Floats) -> Vector:
    x, y, z = values.tolist()
    return x, y, z


def heading(azimuth: float, elevation: float) -> Floats:
    """A unit vector. Degrees: an azimuth of 0 is +Z, which glTF models face, and 90 is +X."""
    around, above = math.radians(azimuth), math.radians(elevation)
    return np.array([math.sin(around) * math.cos(above), math.sin(above), math.cos(around) * math.cos(above)])


# A point that is furthest along one of these is on the outline from some side.
_OUTLINE_DIRECTIONS = np.array([heading(around, above) for around in range(0, 180, 15) for above in range(-75, 91, 15)])


def outline(points: Floats) -> Floats:
    """A few of the points that frame the same as all of them."""
    if len(points) <= 2 * len(_OUTLINE_DIRECTIONS):
        return points
    centred = (points - points[0]).astype(np.float32).T
    extremes = [
        (along.argmin(), along.argmax()) for way in _OUTLINE_DIRECTIONS for along in [way.astype("f4") @ centred]
    ]
    return points[np.unique(extremes)]


def fit_camera(
    points: Floats, azimuth: float, elevation: float, aspect: float = 1.0, *, fov: float = 30.0, fill: float = 0.9
) -> Camera:
    """The nearest camera, looking from that heading, that keeps the (n, 3) points within `fill` of the frame."""
    up = heading(azimuth, elevation + 90)
    axes = basis(-heading(azimuth, elevation), up)
    local = axes @ np.asarray(points, np.float64).T if len(points) else np.zeros((3, 1))
    size = float(np.linalg.norm(np.ptp(local, axis=1))) or 1.0
    slopes = math.tan(math.radians(fov) / 2) * fill * np.array([aspect, 1.0])
    # Each pair of opposite frustum planes is slid in until both touch a point; the pair that is further back decides.
    high = (local[:2] - slopes[:, None] * local[2]).max(axis=1)
    low = (local[:2] + slopes[:, None] * local[2]).min(axis=1)
    depth = min(float(((low - high) / (2 * slopes)).min()), float(local[2].min()) - 0.02 * size)
    eye = np.array([*(low + high) / 2, depth]) @ axes
    distance = float(local[2].min() + local[2].max()) / 2 - depth
    return Camera(as_vector(eye), as_vector(eye + distance * axes[2]), as_vector(up), fov)
