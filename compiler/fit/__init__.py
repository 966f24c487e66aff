"""The repairs that --fit makes."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from ...formats.findings import Finding, warning
from ...formats.model import Model
from ..draft import Draft
from ..options import CompileOptions


def repair(
    draft: Draft, faults: Sequence[Finding], options: CompileOptions, clips: Sequence[Model], findings: list[Finding]
) -> Draft:
    """Mend what can be mended, with a finding for each repair. The rules are checked again on the result."""
    stray = {fault.pointer for fault in faults if fault.code == "SKIN_SKELETON_INVALID"}
    findings += [warning("SKIN_SKELETON_INVALID", pointer, "`skeleton` is dropped", "") for pointer in sorted(stray)]
    records = [
        msgspec.structs.replace(skin, skeleton=None) if f"/skins/{skin.source_index}/skeleton" in stray else skin
        for skin in draft.model.skins.records
    ]
    return replace(draft, model=replace(draft.model, skins=replace(draft.model.skins, records=records)))
