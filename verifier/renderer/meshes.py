"""A part's vertex buffers, plain and reflected, and what culling needs to know about it."""

from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Array, Floats
from ...formats.limits import EXTRA_VERTEX_BYTES, INDEX_BYTES, INFLUENCE_BYTES, INFLUENCES, VERTEX_BYTES
from ...runtime.scene.presentation_checks import draw_needs
from .assets import Part, Vertices
from .device import Gpu
from .resources import Owner

_serials = count()


class Variant(NamedTuple):
    vertices: Gpu  # Position, normal and UV.
    tangents: Gpu
    indices: Gpu


def has_extras(part: Part) -> bool:
    return part.colors is not None or part.uv1 is not None


def part_bytes(part: Part) -> int:
    each = 2 * VERTEX_BYTES + INFLUENCE_BYTES * (part.joints is not None) + EXTRA_VERTEX_BYTES * has_extras(part)
    return each * len(part.positions) + 2 * INDEX_BYTES * part.triangles.size


def pack_vertices(vertices: Vertices, uv: Floats | None, reflected: bool) -> tuple[Floats, Floats]:
    """The contents of a vertex buffer and a tangent buffer. The reflected variant is mirrored in X."""
    packed = np.empty((len(vertices.positions), 8), np.float32)
    packed[:, :3], packed[:, 3:6], packed[:, 6:] = vertices.positions, vertices.normals, 0 if uv is None else uv
    tangents = np.zeros((len(packed), 4), np.float32)
    if vertices.tangents is not None:
        tangents[:] = vertices.tangents
    if reflected:
        packed[:, 0:4:3] *= -1
        tangents[:, 0:4:3] *= -1
    return packed, tangents


def pack_extras(length: int, colors: Floats | None, uv1: Floats | None) -> Floats:
    packed = np.empty((length, 6), np.float32)
    packed[:, :4], packed[:, 4:] = 1 if colors is None else colors, 0 if uv1 is None else uv1
    return packed


def box_of(points: Floats) -> Floats:
    """Min and max of (n, 3) points, leaving out any that is not finite."""
    columns = np.ascontiguousarray(points.T)
    if not np.isfinite(columns).all():
        columns = columns[:, np.isfinite(columns).all(axis=0)]
    return np.array([columns.min(axis=1), columns.max(axis=1)], np.float64) if columns.size else np.zeros((2, 3))


class Mesh:
    def __init__(self, owner: Owner, part: Part) -> None:
        self.part = part
        self.serial = next(_serials)  # Tells it from any mesh of an earlier catalog.
        self.base = Vertices(part.positions, part.normals, part.tangents)
        self.targets = 0 if part.morph_positions is None else len(part.morph_positions)
        self.skinned_needs = draw_needs(part.joints, part.weights, self.targets)
        self.variants = [self._variant(owner, reflected) for reflected in (False, True) if len(part.triangles)]
        self.influences: Gpu = None
        self.extras: Gpu = None
        if self.variants and part.joints is not None and part.weights is not None:
            lanes: Array = np.empty((len(part.joints), 2 * INFLUENCES), np.uint32)
            # An idle lane must stay inside the palette.
            lanes[:, :INFLUENCES] = np.where(part.weights > 0, part.joints, 0)
            lanes.view(np.float32)[:, INFLUENCES:] = part.weights
            self.influences = owner.filled_buffer(lanes, "VERTEX")
        if self.variants and has_extras(part):
            self.extras = owner.filled_buffer(pack_extras(len(part.positions), part.colors, part.uv1), "VERTEX")

    def _variant(self, owner: Owner, reflected: bool) -> Variant:
        vertices, tangents = pack_vertices(self.base, self.part.uv0, reflected)
        triangles = self.part.triangles[:, [0, 2, 1]] if reflected else self.part.triangles
        return Variant(
            owner.filled_buffer(vertices, "VERTEX"),
            owner.filled_buffer(tangents, "VERTEX"),
            owner.filled_buffer(triangles.astype(np.uint32, copy=False), "INDEX"),
        )

    @cached_property
    def box(self) -> Floats:
        return box_of(self.part.positions)

    @cached_property
    def joint_boxes(self) -> Floats:
        """(n, 2, 3): for each weighted joint, the box of the vertices that follow it."""
        part, used = self.part, self.skinned_needs.joints
        assert part.joints is not None
        assert part.weights is not None
        assert used is not None
        rows, lanes = np.nonzero(part.weights > 0)
        joints = np.searchsorted(used, part.joints[rows, lanes])
        low, high = np.full((3, len(used)), np.inf), np.full((3, len(used)), -np.inf)
        for axis in range(3):
            values = part.positions[rows, axis].astype(np.float64)
            np.minimum.at(low[axis], joints, values)
            np.maximum.at(high[axis], joints, values)
        return np.stack([low.T, high.T], axis=1)
