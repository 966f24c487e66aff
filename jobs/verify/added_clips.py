"""Gives the verifier the retargeted clips of an artifact, as they were before any edit or rounding."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...compiler.api import read_donor as decode_donor
from ...compiler.context import Context
from ...compiler.errors import Refusal, Stop
from ...compiler.files import FileProblem, Files, FolderFiles, read_source
from ...compiler.options import CompileOptions
from ...compiler.pipeline import CHECK_DATA, run_stages
from ...compiler.retarget import retarget_all
from ...formats.findings import Finding
from ...formats.records import Provenance
from ...formats.replacing import replace
from ...verifier.added_clips import Claim, with_added_clips
from ...verifier.reference.donor import read_donor
from ...verifier.reference.errors import SourceError, reading
from ...verifier.reference.source import Source


def add_to_reference(
    source: Source, path: Path, roots: Sequence[Path], donor_paths: Sequence[Path], provenance: Provenance
) -> tuple[Source, list[Finding], float]:
    """As `with_added_clips`. `roots` are the source's folder, then any asset root. Raises SourceError."""
    with reading(""):
        joint_map = dict(next((edit.value for edit in provenance.edits if edit.option == "joint_map"), ()))
    donors = [read_donor(each, roots=[each.parent, *roots[1:]]) for each in donor_paths]
    options = CompileOptions(fit=True, scene=provenance.scene, unit_scale=provenance.unit_scale)
    try:
        with np.errstate(all="ignore"):
            draft = run_stages(*_opened(path, roots), Context(options, (), []), last=CHECK_DATA)
            drafts = [
                decode_donor("--add-clips", number, *_opened(each, [each.parent, *roots[1:]]), options)
                for number, each in enumerate(donor_paths)
            ]
            results = retarget_all(draft, drafts, joint_map, [])
    except (Refusal, Stop, FileProblem) as problem:
        raise SourceError(
            f"the clips of --add-clips cannot be made again: {str(problem) or 'the source is refused'}"
        ) from None
    claims = [
        Claim(replace(draft.model, clips=each.clips), each.turn, each.limbs, each.legs, each.up) for each in results
    ]
    return with_added_clips(source, donors, claims, joint_map)


def _opened(path: Path, roots: Sequence[Path]) -> tuple[bytes, Files]:
    return read_source(path), FolderFiles(path.parent, roots[0], roots[-1])
