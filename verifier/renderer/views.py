"""Cameras as matrices, and culling against them. Depth is reversed, which keeps its precision at any distance."""

import math
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats
from ...runtime.scene.presentation import Camera

VIEW_STRIDE = 256  # Bytes; the alignment that every adapter accepts for a dynamic offset.

_NEAR = 1e-3  # Of the distance to the target.
_FURTHEST_NEAR = 0.01  # Metres. A target may only give a direction, from far beyond the subject.
_ORTHOGRAPHIC_DEPTH = 64  # Heights of the view: the least depth within which planes hide each other.
_CORNERS = np.array([[index >> axis & 1 for axis in range(3)] for index in range(8)])


def box_corners(boxes: Floats) -> Floats:
    """(..., 8, 3) from (..., 2, 3). Bit n of a corner's index is set where it takes the maximum along axis n."""
    return boxes[..., _CORNERS, np.arange(3)]


def basis(forward: Floats, up: Floats) -> Floats:
    """Rows that point right, up and forward."""
    forward = forward / np.linalg.norm(forward)
    right = np.cross(forward, up / np.abs(up).max())
    if np.linalg.norm(right) < 1e-6:  # Looking along `up`: any roll will do.
        right = np.cross(forward, (0, 0, -1) if abs(forward[2]) < 0.5 else (0, 1, 0))
    right /= np.linalg.norm(right)
    return np.array([right, np.cross(right, forward), forward])


class View(NamedTuple):
    eye: Floats
    axes: Floats  # See `basis`.
    reach: tuple[float, float]  # Half the frame's width and height; for a perspective view, at a distance of 1.
    size: tuple[int, int]  # Pixels.
    near: float = 0.0  # A perspective view has this and no far plane;
    far: float | None = None  # an orthographic one runs from the eye to here.

    def clip_from_world(self) -> Floats:
        right, up, forward = np.column_stack([self.axes, -self.axes @ self.eye])
        one = np.array([0.0, 0, 0, 1])
        depth, divisor = (one * self.near, forward) if self.far is None else (one - forward / self.far, one)
        return np.array([right / self.reach[0], up / self.reach[1], depth, divisor])

    def uniform(self) -> Floats:
        record = np.zeros((VIEW_STRIDE // 16, 4), np.float32)
        record[:4] = self.clip_from_world().T
        record[4:8, :3] = self.eye, self.axes[0] * self.reach[0], self.axes[1] * self.reach[1], self.axes[2]
        record[4:7, 3] = self.far is not None, *self.size
        return record

    def _clip(self, boxes: Floats) -> Floats:
        matrix = self.clip_from_world()
        clip: Floats = box_corners(boxes) @ matrix[:, :3].T + matrix[:, 3]
        return clip

    def sees(self, boxes: Floats) -> Bools:
        """False for each (2, 3) box that lies wholly beyond one side of the frustum."""
        clip = self._clip(boxes)
        beyond = np.concatenate([clip[..., :3], -clip[..., :2]], axis=-1) > clip[..., 3:]
        seen: Bools = np.asarray(~beyond.all(axis=-2).any(axis=-1))
        return seen

    def rectangle(self, box: Floats) -> tuple[int, int, int, int]:
        """Left, top, width and height of the pixels that a box may cover."""
        clip = self._clip(box)
        if (clip[:, 3] <= self.near).any():
            return 0, 0, *self.size
        pixels = (clip[:, :2] / clip[:, 3:] * (0.5, -0.5) + 0.5) * self.size
        left, top = np.clip(np.floor(pixels.min(axis=0)) - 1, 0, self.size).astype(int).tolist()
        right, bottom = np.clip(np.ceil(pixels.max(axis=0)) + 1, 0, self.size).astype(int).tolist()
        return left, top, right - left, bottom - top


def camera_view(camera: Camera, size: tuple[int, int], points: Floats | None = None) -> View:
    """An orthographic view is made deep enough for the (n, 3) points."""
    eye = np.array(camera.position, np.float64)
    way = camera.target - eye
    distance, aspect = float(np.linalg.norm(way)), size[0] / size[1]
    axes = basis(way, np.array(camera.up, np.float64))
    if camera.height is not None:
        half = camera.height / 2
        furthest = distance if points is None else float(((points - eye) @ axes[2]).max(initial=distance))
        return View(eye, axes, (half * aspect, half), size, far=max(2 * furthest, _ORTHOGRAPHIC_DEPTH * camera.height))
    half = math.tan(math.radians(camera.fov) / 2)
    return View(eye, axes, (half * aspect, half), size, near=min(distance * _NEAR, _FURTHEST_NEAR))
