"""How the reader refuses."""

from ..errors import ArtifactError


def require(condition: object, message: str, code: str = "ARTIFACT_MALFORMED") -> None:
    if not condition:
        raise ArtifactError(code, message)
