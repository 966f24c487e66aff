"""Gives the reference the triangles of a simplified artifact, so that every vertex that stayed is compared in full.

Which triangles those are is the artifact's word here. `distances` and `frames` hold them to the source's surface.
"""

from dataclasses import replace

import numpy as np

from ...formats.arrays import Ints
from ...formats.model import Model
from ..compare.allowance import Allowance
from ..compare.pairs import matcher_of
from ..compare.structure import pair_draws
from ..reference.influences import Influences
from ..reference.posing import rest_pose
from ..reference.primitives import Primitive, is_stored, no_deltas
from ..reference.source import Source


def reduced_like(source: Source, model: Model) -> Source:
    """Each vertex of the artifact stands for the source's that is most like it. A wrong guess can only fail."""
    allowance, rest = Allowance.of(model), rest_pose(source)
    shared: dict[object, Primitive] = {}
    reduced = {}
    for draw, rows in pair_draws(source, model)[0]:
        if (key := (draw.primitive, model.draws.primitives[rows].tobytes())) not in shared:
            matcher = matcher_of(source, model, draw, rows, allowance, rest)
            shared[key] = _taken(draw.primitive, matcher.source_vertices(), matcher.sides[1].triangles)
        reduced[draw] = replace(draw, primitive=shared[key])
    return replace(source, draws=[reduced.get(draw, draw) for draw in source.draws])


def _taken(primitive: Primitive, vertices: Ints, triangles: Ints) -> Primitive:
    changes = {}
    for name in ("positions", "normals", "tangents", "uv0", "uv1", "colors"):
        if (values := getattr(primitive, name)) is not None:
            changes[name] = values[vertices]
    for name in ("morph_positions", "morph_normals", "morph_tangents"):
        deltas = getattr(primitive, name)
        changes[name] = np.take(deltas, vertices, 1) if is_stored(deltas) else no_deltas(len(deltas), len(vertices))
    if (own := primitive.influences) is not None:
        changes["influences"] = Influences(
            own.joints[vertices], own.weights[vertices], own.undefined[vertices], own.crowded[vertices]
        )
    later_uvs = {number: uvs[vertices] for number, uvs in primitive.later_uvs.items()}
    return replace(primitive, triangles=triangles, later_uvs=later_uvs, **changes)
