"""Holds a lossy library to the tolerance on a body that plays it."""

from dataclasses import replace

import msgspec
import numpy as np

from ..formats.findings import Finding, error
from ..formats.model import Model
from ..formats.root_motion import root_paths
from ..runtime.borrowing import borrow_clips
from .compare.probes import lent_clips
from .compare.trials import Subject
from .reference.donor import Donor
from .reference.source import Source
from .trimming import follow_trimming
from .verification import verify_model

_OF_POSES = ("VERIFY_POSITION", "VERIFY_NODE")  # What else can be wrong, each file answers for alone.


def verify_pair(source: Source, body: Model, donor: Donor, library: Model) -> tuple[list[Finding], float | None]:
    """The two artifacts, played together, against the two sources; and the metres of the worst vertex, if any moves.

    `donor` has the library's clips as its edits leave them. The tolerance is the body's, or the library's if the body
    is exact.
    """
    if not source.draws:
        return [], None
    source, _ = follow_trimming(source, body)
    if len(donor.clips) != len(library.clips) or len(source.hierarchy) != body.provenance.source_nodes:
        return [], None  # That is reported of the file at fault.
    source, clips = lent_clips(Subject(source, body), donor)
    if not any(clip.tracks for clip in clips):
        return [], None
    accuracy = body.provenance.accuracy or library.provenance.accuracy
    played = replace(
        borrow_clips(body, library), provenance=msgspec.structs.replace(body.provenance, accuracy=accuracy)
    )
    paths = root_paths(played)
    clips = [
        replace(clip, in_place=clip.in_place._replace(path=paths[at]) if clip.in_place and at in paths else None)
        for at, clip in enumerate(clips)
    ]
    verdict = verify_model(replace(source, clips=clips, trims=frozenset()), played)
    faults = [finding for finding in verdict.findings if finding.code in _OF_POSES]
    findings = [_pair_fault(donor.name, faults)] if faults else []
    return findings, verdict.details["worst_vertex"]["distance"]


def _pair_fault(library: str, faults: list[Finding]) -> Finding:
    worst = faults[int(np.argmax([fault.distance or 0 for fault in faults]))]
    hint = "Compile the library and its bodies together, with --clips."
    finding = error("VERIFY_PAIR", "", f"played with the clips of {library}, {worst.message}", hint, name=library)
    return msgspec.structs.replace(finding, distance=worst.distance)
