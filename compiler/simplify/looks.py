"""What shades a vertex, in the units in which the simplifier compares it with a distance."""

import numpy as np

from ...formats.arrays import Floats
from ...formats.materials import texture_slots, uv_set_of
from ...formats.model import Model
from ...native.compiler.equal_rows import first_equal_rows
from ...native.simplify.simplify import TRAITS
from ..vectors import dot
from .bodies import Body

_SLIP = 0.5  # A texture may slide over the surface twice as far as the surface moves.
_UNREAD = 0.25  # What a set of UVs that the material does not read counts for, against one that it reads.
_WIDEST_UV = 64  # Model sizes to a unit of UV, where faces have no area in it, as on a palette.
_COLOR = 0.05  # Of the model's size, for a change of 1 in a channel.
_TANGENT, _HAND = 0.5, 2.0  # Against the normal, in the choice among the vertices at a point.


def looks_of(model: Model, body: Body, scale: float, size: float) -> Floats:
    """(vertices, TRAITS) in metres: both sets of UVs, and the colour. `scale` is the metres to a unit of POSITION."""
    geometry, looks = model.geometry, np.zeros((len(body.vertices), TRAITS), np.float32)
    for number, stored in enumerate((geometry.uv0, geometry.uv1)):
        if stored is not None:
            uvs = stored[body.vertices]
            factors = _SLIP * _metres_to_uv(body, uvs, scale, size) * _worth(model, body, uvs, number)
            looks[:, 2 * number : 2 * number + 2] = uvs * factors[body.owners, None]
    if geometry.colors is not None:
        looks[:, 4:] = geometry.colors[body.vertices] * (_COLOR * size)
    return looks + np.float32(0)


def frames_of(model: Model, body: Body) -> Floats:
    """(vertices, TRAITS): the normal, and the tangent with its hand."""
    geometry, frames = model.geometry, np.zeros((len(body.vertices), TRAITS), np.float32)
    frames[:, :3] = geometry.normals[body.vertices]
    if geometry.tangents is not None:
        frames[:, 3:7] = geometry.tangents[body.vertices] * np.array([_TANGENT, _TANGENT, _TANGENT, _HAND])
    return frames


def _metres_to_uv(body: Body, uvs: Floats, scale: float, size: float) -> Floats:
    """By primitive of the model: the length of its edges on the surface, to that in the UVs."""
    places, corners = (
        body.positions[body.point_of[body.corners]].astype(np.float64),
        uvs[body.corners].astype(np.float64),
    )
    owners = body.owners[body.corners[:, 0]].repeat(3)
    edges = (each - np.roll(each, 1, axis=1) for each in (places, corners))
    on_surface, in_uv = (np.bincount(owners, np.sqrt(dot(each, each)).reshape(-1)) for each in edges)
    ratios: Floats = np.minimum(scale * on_surface / np.maximum(in_uv, 1e-30), _WIDEST_UV * size)
    return ratios


def _worth(model: Model, body: Body, uvs: Floats, number: int) -> Floats:
    """By primitive of the model. Unread UVs that are mostly seams are an exporter's default, and count for nothing."""
    places = [body.owners.astype(np.int32), body.point_of.astype(np.int32)]
    rows = np.arange(len(uvs))
    points, with_uvs = (np.bincount(body.owners, first_equal_rows(each) == rows) for each in (places, [*places, uvs]))
    worth: Floats = np.where(with_uvs < 2 * points, _UNREAD, 0)
    materials = model.geometry.primitives.materials[: len(worth)]
    for material in np.unique(materials[body.primitives]).tolist():
        slots = texture_slots(model.surfaces.materials[material]) if material >= 0 else ()
        if any(uv_set_of(slot) == number for _, slot in slots):
            worth[materials == material] = 1
    return worth
