"""--in-place and --in-place-turn: the clips stay where they start, and their way is kept as root motion."""

from ...formats.edit import put_tracks
from ...formats.findings import info
from ...formats.replacing import replace
from ...formats.root_motion import root_paths, with_root_paths
from ..clip_names import clip_names, listed_clips, matches, matching_clips
from ..context import Context
from ..draft import Draft
from ..root_motion import Extractor


def take_out_travel(draft: Draft, context: Context) -> Draft:
    """Leaves to `take_out_turn` the clips that both options name."""
    names, turning = clip_names(draft.model), context.options.in_place_turn
    chosen = matching_clips(draft.model, "--in-place", context.options.in_place, context.findings)
    clips = [clip for clip in chosen if not any(matches(names[clip], glob) for glob in turning)]
    return _in_place(draft, context, clips, turn=False)


def take_out_turn(draft: Draft, context: Context) -> Draft:
    clips = matching_clips(draft.model, "--in-place-turn", context.options.in_place_turn, context.findings)
    return _in_place(draft, context, clips, turn=True)


def _in_place(draft: Draft, context: Context, clips: list[int], *, turn: bool) -> Draft:
    if not clips:
        return draft
    model, extractor = draft.model, Extractor(draft.model)
    paths, tracks, still = root_paths(model), [], []
    for clip in clips:
        if found := extractor.extract(clip, turn=turn):
            paths[clip] = found[0]
            tracks += found[1]
        else:
            still.append(clip)
    if still:
        message = f"no root joint travels{' or turns' * turn} in {listed_clips(model, still)}"
        hint = "They stay as they are. Only a node that carries over a third of the model can be its root joint."
        context.findings.append(info("IN_PLACE_ALREADY", "/animations", message, hint, count=len(still)))
    return replace(draft, model=with_root_paths(put_tracks(model, tracks), paths)) if tracks else draft
