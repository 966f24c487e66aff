"""Finds which flags would let a refused source compile, by trying them, and says so in the hints."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..formats.findings import Finding, Severity
from ..formats.model import Model
from .context import Context
from .errors import Refusal, Stop
from .files import Files
from .options import CompileOptions
from .pipeline import CHECK_RIG, run_stages

_LIMITS = frozenset({"SKIN_JOINT_LIMIT", "MODEL_SKIN_LIMIT", "MODEL_JOINT_LIMIT"})
_WIDE_MAY_MEND = _LIMITS | {"POSE_SINGULAR", "SKIN_MIXED_ORIENTATION"}
_FIT_MAY_MEND = _LIMITS | {
    "ACCESSOR_ANIMATION_INPUT_NEGATIVE",
    "ACCESSOR_ANIMATION_INPUT_NON_INCREASING",
    "ACCESSOR_INVALID_FLOAT",
    "ACCESSOR_INVALID_IBM",
    "ACCESSOR_JOINTS_INDEX_DUPLICATE",
    "ACCESSOR_JOINTS_INDEX_OOB",
    "ACCESSOR_SPARSE_INDICES_NON_INCREASING",
    "ACCESSOR_WEIGHTS_NEGATIVE",
    "ACCESSOR_WEIGHTS_NON_NORMALIZED",
    "ANIMATION_DUPLICATE_TARGETS",
    "ANIMATION_SAMPLER_INPUT_ACCESSOR_INVALID_FORMAT",
    "ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_FORMAT",
    "BUFFER_BYTE_LENGTH_MISMATCH",
    "BUFFER_MISSING_GLB_DATA",
    "BUFFER_VIEW_TOO_LONG",
    "DUPLICATE_ELEMENTS",
    "EXTENSION_UNSUPPORTED",
    "EXTRA_INFLUENCE_SET",
    "IBM_SINGULAR",
    "IMAGE_UNEXPECTED_EOS",
    "IMAGE_UNRECOGNIZED_FORMAT",
    "INVALID_URI",
    "IO_ERROR",
    "MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT",
    "MESH_PRIMITIVE_JOINTS_WEIGHTS_MISMATCH",
    "MESH_PRIMITIVE_MORPH_TARGET_INVALID_ATTRIBUTE_COUNT",
    "MESH_PRIMITIVE_UNEQUAL_ACCESSOR_COUNT",
    "NODE_MATRIX_NON_TRS",
    "NODE_SKIN_NO_SCENE",
    "ONE_OF_MISMATCH",
    "ROTATION_NON_UNIT",
    "SCENE_NON_ROOT_NODE",
    "SKIN_NO_COMMON_ROOT",
    "SKIN_SKELETON_INVALID",
    "UNKNOWN_ASSET_MINOR_VERSION",
    "UNRESOLVED_REFERENCE",
    "VALUE_NOT_IN_LIST",
}


def rescuing_flags(
    data: bytes, options: CompileOptions, files: Files, clips: Sequence[Model], findings: Sequence[Finding]
) -> tuple[str, ...]:
    codes = {finding.code for finding in findings if finding.severity is Severity.ERROR}
    can_fit, can_widen = not options.fit, options.profile != "wide"

    def compiles(**changes: object) -> bool:
        try:
            run_stages(data, files, Context(replace(options, **changes), clips, []), last=CHECK_RIG)
        except (Refusal, Stop, MemoryError):
            return False
        return True

    flags = []
    if can_fit and codes <= _FIT_MAY_MEND and compiles(fit=True):
        flags.append("--fit")
    if can_widen and codes <= _WIDE_MAY_MEND and compiles(profile="wide"):
        flags.append("--profile wide")
    both = can_fit and can_widen and codes <= _FIT_MAY_MEND | _WIDE_MAY_MEND
    if not flags and both and compiles(fit=True, profile="wide"):
        flags.append("--fit --profile wide")
    return tuple(flags)


def with_rescue_hints(findings: Sequence[Finding], flags: Sequence[str]) -> list[Finding]:
    offer = f" Or compile with {' or '.join(flags)}." if flags else ""
    return [replace(each, hint=each.hint + offer) if each.severity is Severity.ERROR else each for each in findings]
