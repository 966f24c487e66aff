"""--add-clips: appends the clips of other files. compiler/retarget/ does the work."""

import msgspec

from ...formats.findings import has_error
from ...formats.records import Edit
from ..context import Context
from ..draft import Draft
from ..options import requested_edits
from ..retarget import retarget_all
from ..retarget.tracks import joined


def add_clips(draft: Draft, context: Context) -> Draft:
    if has_error(context.findings):
        return draft
    model, options = draft.model, context.options
    added = [each.clips for each in retarget_all(draft, context.added_clips, dict(options.joint_map), context.findings)]
    joint_map = [edit for edit in requested_edits(options) if edit.option == "joint_map"]
    edits = (*model.provenance.edits, Edit("add_clips", [len(clips) for clips in added]), *joint_map)
    provenance = msgspec.structs.replace(model.provenance, edits=edits)
    return draft.with_model(clips=joined([model.clips, *added]), provenance=provenance)
