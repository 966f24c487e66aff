"""The forms in which the runtime takes an artifact."""

import os

from ..formats.errors import OptionError
from ..formats.model import Artifact, Model
from ..formats.reader import read_artifact

ArtifactInput = bytes | bytearray | memoryview | str | os.PathLike[str] | Artifact


def model_of(source: ArtifactInput) -> Model:
    """Raises ArtifactError. An Artifact's model is returned as it is, and not copied."""
    if isinstance(source, Artifact):
        return source.model
    if not isinstance(source, bytes | bytearray | memoryview | str | os.PathLike):
        raise OptionError(f"an artifact must be bytes, a path or an Artifact, not {type(source).__name__}")
    return read_artifact(source).model
