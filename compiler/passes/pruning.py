"""--keep-nodes, --prune and --prune-nodes: leaves out what cannot change the picture."""

from ...formats.findings import info, warning
from ...formats.replacing import replace
from ...formats.text import counted
from ...runtime.rest import with_rest_data
from ...schemas import suggestion
from ..context import Context
from ..draft import Draft
from ..trim.attributes import drop_unread_attributes
from ..trim.materials import merge_equal_materials
from ..trim.morphs import drop_empty_targets
from ..trim.nodes import drop_idle_nodes
from ..trim.spared import named_nodes, spared_meshes
from ..trim.tracks import drop_rest_tracks

_MOST_NAMED = 5  # Nodes in one message.
# Findings of one code and place become one, so both passes give the same hint.
_HINT = (
    "If a game uses any of it, name its node with --keep-nodes. "
    "Keep --prune off a file whose exported clips are to play on a rig with another rest pose or other morph targets."
)


def check_kept_nodes(draft: Draft, context: Context) -> Draft:
    """Returns a new draft if a glob matches, so that the artifact records the option."""
    model, globs = draft.model, context.options.keep_nodes
    names = [name for name in model.nodes.names if name]
    if idle := [glob for glob in globs if not named_nodes(model, [glob]).any()]:
        parts = [f"--keep-nodes {glob!r} matches no node{suggestion(glob.strip('*'), names)}" for glob in idle]
        hint = "Correct the glob. Letter case counts."
        context.findings.append(
            warning("NODE_GLOB_UNMATCHED", "/nodes", "; ".join(parts), hint, count=len(idle), name=idle[0])
        )
    return draft if len(idle) == len(globs) else replace(draft)


def prune(draft: Draft, context: Context) -> Draft:
    spared = spared_meshes(draft.model, context.options.keep_nodes)
    model, attributes = drop_unread_attributes(draft.model, spared)
    model, targets = drop_empty_targets(model, spared)
    model, materials = merge_equal_materials(model, spared)
    model, tracks = drop_rest_tracks(model, context.clips)
    if not (gone := [*attributes, *targets, *materials, *tracks]):
        return draft
    context.findings.append(info("DATA_PRUNED", "", f"--prune left out {', '.join(gone)}", _HINT))
    return replace(draft, model=with_rest_data(model))


def prune_nodes(draft: Draft, context: Context) -> Draft:
    wanted = named_nodes(draft.model, context.options.keep_nodes)
    if draft.once_weighted is not None:
        wanted[draft.once_weighted] = True
    model, gone = drop_idle_nodes(draft.model, wanted)
    if not len(gone):
        return draft
    listed = ", ".join(map(draft.node_label, gone[:_MOST_NAMED].tolist()))
    more = f" and {len(gone) - _MOST_NAMED} more" if len(gone) > _MOST_NAMED else ""
    amount = counted(len(gone), "node that moves", "nodes that move")
    context.findings.append(info("DATA_PRUNED", "", f"--prune-nodes left out {amount} nothing: {listed}{more}", _HINT))
    return replace(draft, model=with_rest_data(model))
