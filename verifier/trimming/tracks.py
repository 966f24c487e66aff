"""A clip must list the tracks that it lacks, or they would be missed where it plays on another rig.

That they only repeated the rest pose is for the poses to show.
"""

from collections.abc import Iterator

from ...formats.findings import Finding, error
from ...formats.model import Model
from ..compare.hints import REPORT
from ..compare.trials import named
from ..reference.root_motion import held_nodes
from ..reference.source import Source

_PATHS = ("translation", "rotation", "scale", "weights")


def check_rest_tracks(source: Source, model: Model) -> Iterator[Finding]:
    clips = model.clips
    if len(source.clips) != len(clips) or len(source.hierarchy) != model.provenance.source_nodes:
        return  # That is reported, and then nothing else can be compared.
    for number, (clip, record) in enumerate(zip(source.clips, clips.records, strict=True)):
        span = clips.tracks(number)
        written = {(node, _PATHS.index(group.path)) for group in clip.tracks for node in group.nodes.tolist()}
        stored = set(zip(clips.nodes[span].tolist(), clips.paths[span].tolist(), strict=True))
        listed = {(node, path) for path, nodes in enumerate(record.rest_tracks) for node in nodes}
        if clip.in_place:  # Taking out root motion makes tracks that the source lacks, and those may be pruned too.
            made = {(node, path) for node in held_nodes(source, clip).nonzero()[0].tolist() for path in (0, 1)}
            listed -= made - written
        if wrong := sorted((written - stored) ^ listed):
            node, path = wrong[0]
            fault = "wrongly lists as pruned" if wrong[0] in listed else "lacks, and does not list as pruned,"
            track = f"the {_PATHS[path]} track of {named('node', node, model.nodes.names[node])}"
            message = f"{named('clip', clip.index, clip.name)} {fault} {track}"
            yield error("VERIFY_STRUCTURE", f"/animations/{clip.index}", message, REPORT, count=len(wrong))
