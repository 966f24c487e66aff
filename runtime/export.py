"""Exports an artifact with its clip bounds, which take the player to compute."""

from ..formats.export.glb import write_glb
from ..formats.export.style import Style
from .clip_bounds import clip_bounds
from .sources import ArtifactInput, model_of


def export_glb(source: ArtifactInput, *, meshopt: bool = False) -> bytes:
    """The GLB file of an artifact, its bytes or its path. `meshopt` compresses without loss. Raises ArtifactError."""
    model = model_of(source)
    return write_glb(model, clip_bounds(model), Style(meshopt=meshopt))
