"""Exports an artifact with its clip bounds, which take the player to compute."""

import os

from ..formats.export.glb import write_glb
from ..formats.model import Artifact
from ..formats.reader import read_artifact
from .clip_bounds import clip_bounds


def export_glb(source: Artifact | bytes | str | os.PathLike[str], *, meshopt: bool = False) -> bytes:
    """The GLB file of an artifact, its bytes or its path. `meshopt` compresses without loss. Raises ArtifactError."""
    model = (source if isinstance(source, Artifact) else read_artifact(source)).model
    return write_glb(model, clip_bounds(model), meshopt=meshopt)
