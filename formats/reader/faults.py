"""How the reader refuses."""

from collections.abc import Mapping

from ..arrays import Array
from ..errors import ArtifactError
from ..limits import MAX_MAGNITUDE

# The code and the message of each fault that a kernel can name.
Wording = Mapping[str, tuple[str, str]]


def require(condition: object, message: str, code: str = "ARTIFACT_MALFORMED") -> None:
    if not condition:
        raise ArtifactError(code, message)


def refuse(fault: str | None, wording: Wording, **details: object) -> None:
    """Raise for a kernel's fault, if there is one. `details` fill the fields of its message."""
    if fault:
        code, message = wording[fault]
        raise ArtifactError(code, message.format(**details))


def number_faults(**subjects: str) -> Wording:
    """The two faults of each array of floats, from its name in the kernel and its name in a message."""
    wording = {}
    for name, what in subjects.items():
        wording[f"{name}_not_finite"] = "ACCESSOR_INVALID_FLOAT", f"{what} hold NaN or infinity"
        wording[f"{name}_too_large"] = "NUMERIC_BUDGET", f"{what} exceed {MAX_MAGNITUDE:g} in magnitude"
    return wording


def check_range(values: Array, low: int, high: int, what: str) -> None:
    """Every value is at least `low` and below `high`."""
    if values.size and (values[values.argmin()] < low or values[values.argmax()] >= high):  # Thrice as fast as min.
        raise ArtifactError("ARTIFACT_INDEX", f"{what} is outside {low} to {high - 1}")
