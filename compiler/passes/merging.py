"""--merge-draws: one draw for all the primitives of a material and a skin, and for the rigid parts under its joints."""

from ...formats.findings import info
from ...formats.replacing import replace
from ...formats.text import counted
from ...runtime.rest import with_rest_data
from ..context import Context
from ..draft import Draft
from ..trim.batches import plan_batches
from ..trim.draws import merge_batches
from ..trim.palettes import Palettes
from ..trim.spared import spared_nodes

_HINT = "A merged part can no longer be hidden or swapped by its node. If a game does that, name it with --keep-nodes."


def merge_draws(draft: Draft, context: Context) -> Draft:
    before = draft.model
    if len(before.draws) < 2:
        return draft
    palettes = Palettes(before, context.clips)
    batches, left = plan_batches(before, spared_nodes(before, context.options.keep_nodes), palettes)
    after = with_rest_data(merge_batches(before, batches, palettes)) if batches else before
    parts = [f"--merge-draws made {counted(len(after.draws), 'draw')} of {len(before.draws):,}"]
    if added := sum(skin.added_joints for skin in after.skins.records):
        parts.append(counted(added, "rigid part is now a joint", "rigid parts are now joints"))
    parts += [f"{counted(count, 'draw stays', 'draws stay')} apart because {cause}" for cause, count in left.items()]
    if batches or left:
        context.findings.append(info("DRAWS_MERGED", "/meshes", "; ".join(parts), _HINT))
    return replace(draft, model=after) if batches else draft
