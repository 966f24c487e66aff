"""Positions as 16-bit whole numbers, by KHR_mesh_quantization.

Their unit is a power of two, so folding it into an inverse bind or an added child changes no bit of a posed vertex.
"""

from typing import NamedTuple

import numpy as np

from ...native.compiler.linked_maxima import linked_maxima
from ..arrays import Floats
from ..model import Model
from .rows import grid_exponents
from .style import Style

_SHORT = np.iinfo(np.int16).max
# Loaders square a unit, and cube it for a determinant, in float32.
_FINEST, _COARSEST = -24, 24


class Units(NamedTuple):
    """What 1 stands for in a stored position; 0 where positions stay floats."""

    meshes: Floats
    skins: Floats


def position_units(model: Model, style: Style) -> Units:
    """All meshes of a skin have one unit, since they share its inverse binds."""
    geometry, draws, mesh_count = model.geometry, model.draws, len(model.meshes)
    units = np.zeros(mesh_count + len(model.skins), np.float32)
    if style.quantized and len(draws):
        owners, starts = geometry.primitives.meshes, 3 * geometry.primitives.vertex_offsets[:-1]
        drawn, skinned = owners[draws.primitives], draws.skins >= 0

        def linked(values: Floats) -> Floats:
            """The largest of any primitive, for each mesh and then each skin."""
            largest = np.full(len(units), -np.inf)
            np.maximum.at(largest, owners, values)
            return linked_maxima(largest, drawn[skinned], mesh_count + draws.skins[skinned])

        coordinates = geometry.positions.reshape(-1)
        exponents = -linked(-np.minimum.reduceat(grid_exponents(coordinates), starts).astype(np.float64))
        reaches = linked(np.maximum.reduceat(np.abs(coordinates), starts))
        # Code finds morph weights on the node that has the mesh, so a rigid one with targets does not move to a child.
        is_pinned = np.zeros(len(owners))
        is_pinned[draws.primitives[~skinned]] = geometry.primitives.target_counts[draws.primitives[~skinned]]
        steps = np.ldexp(1.0, exponents.clip(_FINEST, _COARSEST).astype(np.int32))
        fits = (exponents >= _FINEST) & (reaches <= _SHORT * steps) & (reaches > 0) & (linked(is_pinned) == 0)
        units[fits] = steps[fits]
    return Units(units[:mesh_count], units[mesh_count:])
