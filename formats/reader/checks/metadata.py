"""The META section."""

import msgspec

from ...errors import ArtifactError
from ...limits import MAX_JSON_BYTES, MAX_JSON_DEPTH, MAX_MORPH_TARGETS, MAX_NODES
from ...records import Json, Metadata
from ..faults import require
from ..sections import Sections

_DECODER = msgspec.json.Decoder(Metadata)
_NESTING = (dict, list)


def read_metadata(sections: Sections) -> Metadata:
    require("META" in sections, "section META is missing")
    text = sections.take("META", sections.row_count("META", MAX_JSON_BYTES))
    try:
        meta = _DECODER.decode(text.reshape(-1).data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ArtifactError("ARTIFACT_MALFORMED", f"section META is not valid: {error}") from None
    require(len(meta.node_names) <= MAX_NODES, f"there are more than {MAX_NODES:,} nodes", "RESOURCE_LIMIT")
    most_targets = max((mesh.target_count for mesh in meta.meshes), default=0)
    require(most_targets <= MAX_MORPH_TARGETS, f"a mesh has {most_targets:,} morph targets", "RESOURCE_LIMIT")
    provenance = meta.provenance
    require(provenance.source_nodes <= len(meta.node_names), "the source had more nodes than the artifact")
    require(len(provenance.node_sources) in (0, provenance.source_nodes), "the nodes' source map has the wrong length")
    require(provenance.unit_scale > 0, "the unit scale is not positive")
    if (accuracy := provenance.accuracy) is not None:
        require(accuracy.measured <= accuracy.tolerance, "the measured error is above the declared tolerance")
        require(accuracy.clip is None or accuracy.clip < len(meta.clips), "the worst error is in an unknown clip")
    _check_pruning(meta)
    _check_depth(meta)
    return meta


def _check_pruning(meta: Metadata) -> None:
    for mesh in meta.meshes:
        if dropped := list(mesh.dropped_targets):
            inside = dropped == sorted(set(dropped)) and dropped[-1] < mesh.target_count + len(dropped)
            require(inside, "a mesh's dropped targets are out of order or out of range")
    require(all(skin.added_joints <= skin.joint_count for skin in meta.skins), "a skin has too many added joints")
    for clip in meta.clips:
        if clip.rest_tracks:
            last = max(max(nodes, default=-1) for nodes in clip.rest_tracks)
            require(len(clip.rest_tracks) == 4 and last < len(meta.node_names), "a clip's rest tracks are out of range")


def _check_depth(meta: Metadata) -> None:
    """Deep JSON would exhaust the stack of whatever later copies or prints it."""
    level: list[Json] = [
        meta.provenance.extras,
        meta.provenance.asset_extras,
        meta.provenance.scene_extras,
        *(edit.value for edit in meta.provenance.edits),
        *meta.node_extras.values(),
        *meta.primitive_extras.values(),
        *(record.extras for records in (meta.meshes, meta.skins, meta.clips, meta.images) for record in records),
        *meta.materials,
        *meta.textures,
        *meta.samplers,
    ]
    for _ in range(MAX_JSON_DEPTH + 1):
        containers = [value for value in level if type(value) in _NESTING]
        if not containers:
            return
        level = [inner for value in containers for inner in (value.values() if isinstance(value, dict) else value)]
    raise ArtifactError("RESOURCE_LIMIT", f"JSON in META is nested more than {MAX_JSON_DEPTH} deep")
