"""--only-clips: makes a library of a character. Its meshes go, but --tolerance is still measured on them."""

import msgspec
import numpy as np

from ...formats.edit import select_nodes
from ...formats.findings import Finding, info, warning
from ...formats.model import Model, Surfaces, TrackPath
from ...formats.replacing import replace
from ...formats.text import counted
from ...runtime.borrowing import match_nodes
from ...runtime.rest import with_rest_data
from ..bodies import Body
from ..clip_names import listed_clips
from ..context import Context
from ..draft import Draft
from .skinning import normalize_influences


def keep_only_clips(draft: Draft, context: Context) -> Draft:
    model, count = draft.model, len(draft.model.nodes)
    if not (model.meshes or model.surfaces.materials or model.surfaces.images):
        return draft
    if len(model.draws):
        context.bodies = [*context.bodies, Body(as_body(draft, context), context.options.tolerance, is_own=True)]
    library = select_nodes(model, np.ones(count, np.bool_), holders=np.zeros(count, np.bool_)).model
    provenance = msgspec.structs.replace(library.provenance, required_extensions=())
    library = replace(library, surfaces=Surfaces([], [], [], []), provenance=provenance)
    left_out = f"{counted(len(model.meshes), 'mesh', 'meshes')} and {counted(len(model.surfaces.images), 'image')}"
    context.findings.append(info("MESHES_DROPPED", "/meshes", f"left out {left_out}", "Nothing to do."))
    if not len(model.clips):
        hint = "To set it for some models only, use an [[override]] in rigc.toml."
        context.findings.append(
            warning("CLIP_GLOB_UNMATCHED", "/animations", "--only-clips finds no clip to keep", hint)
        )
    context.findings += [*_lost_morphs(model), *_nameless(draft, library)]
    nothing = np.zeros(0, np.intp)
    return draft.following(library, nothing, nothing)


def as_body(draft: Draft, context: Context) -> Model:
    """For a draft that has passed the rules of skins. Its normals and tangents do not matter, and may be missing."""
    return with_rest_data(normalize_influences(draft, context).model, collision=False)


def _lost_morphs(model: Model) -> list[Finding]:
    tracks = np.flatnonzero(model.clips.paths == TrackPath.WEIGHTS.value)
    if not len(tracks):
        return []
    clips = np.unique(model.clips.track_offsets.searchsorted(tracks, "right") - 1).tolist()
    message = f"{counted(len(tracks), 'morph track')} went with the meshes, in {listed_clips(model, clips)}"
    hint = "Keep those clips in the body, or compile the library without --only-clips."
    return [warning("MORPH_TRACKS_DROPPED", "/animations", message, hint, count=len(tracks))]


def _nameless(draft: Draft, library: Model) -> list[Finding]:
    moved = np.unique(library.clips.nodes[library.clips.key_counts > 1])
    if not len(stray := moved[match_nodes(draft.model.nodes, library.nodes)[moved] != moved]):
        return []
    message = (
        f"{len(stray)} of the {len(moved)} nodes that the clips move have no name of their own, so no body can play "
        f"their tracks; the first is {draft.node_label(int(stray[0]))}"
    )
    return [warning("CLIPS_UNMATCHED", "/nodes", message, "Give each bone a name of its own.", count=len(stray))]
