"""Exports an artifact with what takes the player to compute: clip bounds, and the sizes of meshes."""

import numpy as np

from ..formats.arrays import Floats, offsets_of
from ..formats.export.glb import write_glb
from ..formats.export.style import Style
from ..formats.model import Model
from .clip_bounds import clip_bounds
from .rest import with_rest_data
from .sources import ArtifactInput, model_of


def export_glb(source: ArtifactInput, *, meshopt: bool = False) -> bytes:
    """The GLB file of an artifact, its bytes or its path. `meshopt` compresses without loss. Raises ArtifactError."""
    model = model_of(source)
    return write_glb(model, Style(meshopt), clip_bounds=clip_bounds(model), drawn_sizes=drawn_sizes(model))


def drawn_sizes(model: Model) -> Floats | None:
    """For each node, the diagonal of what it draws at rest, in metres. None for a model without levels of detail."""
    posed = with_rest_data(model, collision=True).collision if model.geometry.levels else None
    if posed is None:
        return None
    draws = model.draws
    starts = offsets_of(model.geometry.primitives.vertex_counts[draws.primitives])
    nodes, first_draws = np.unique(draws.nodes, return_index=True)
    low, high = (pick.reduceat(posed.vertices, starts[first_draws]) for pick in (np.minimum, np.maximum))
    x, y, z = (high - low).T.astype(np.float64)
    sizes = np.zeros(len(model.nodes))
    sizes[nodes] = np.sqrt(x * x + y * y + z * z)
    return sizes
