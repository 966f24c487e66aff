"""--merge-draws: one draw for all the primitives of a material and a skin, and for the rigid parts under its joints."""

from collections import Counter
from collections.abc import Sequence

from ...formats.arrays import Bools
from ...formats.findings import info
from ...formats.model import Model
from ...formats.replacing import replace
from ...formats.text import counted
from ...runtime.rest import with_rest_data
from ..context import Context
from ..draft import Draft
from ..trim.batches import NO_ROOM, plan_batches
from ..trim.draws import merge_batches
from ..trim.nodes import without_unweighted_joints
from ..trim.palettes import Palettes
from ..trim.spared import spared_nodes

_HINT = "A merged part can no longer be hidden or swapped by its node. If a game does that, name it with --keep-nodes."


def merge_draws(draft: Draft, context: Context) -> Draft:
    before = draft.model
    if len(before.draws) < 2:
        return draft
    spared, idle = spared_nodes(before, context.options.keep_nodes), 0
    after, left = _merged(before, spared, context.clips)
    if NO_ROOM in left and (lean := without_unweighted_joints(before)) is not before:
        fewer, still_left = _merged(lean, spared, context.clips)
        if len(fewer.draws) < len(after.draws):
            after, left, idle = fewer, still_left, len(before.skins.joints) - len(lean.skins.joints)
    parts = [f"--merge-draws made {counted(len(after.draws), 'draw')} of {len(before.draws):,}"]
    if added := sum(skin.added_joints for skin in after.skins.records):
        parts.append(counted(added, "rigid part is now a joint", "rigid parts are now joints"))
    if idle:
        subject = counted(idle, "joint without weight leaves its skin", "joints without weight leave their skins")
        parts.append(f"to make room, {subject} but not the hierarchy")
    parts += [f"{counted(count, 'draw stays', 'draws stay')} apart because {cause}" for cause, count in left.items()]
    if after is not before or left:
        context.findings.append(info("DRAWS_MERGED", "/meshes", "; ".join(parts), _HINT))
    return draft if after is before else replace(draft, model=with_rest_data(after))


def _merged(model: Model, spared: Bools, donors: Sequence[Model]) -> tuple[Model, Counter[str]]:
    palettes = Palettes(model, donors)
    batches, left = plan_batches(model, spared, palettes)
    return merge_batches(model, batches, palettes) if batches else model, left
