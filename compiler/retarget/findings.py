"""What retargeting tells the user."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from ...formats.arrays import Bools
from ...formats.findings import Finding, info, warning
from ...formats.text import counted
from ...formats.units import format_distance
from ..errors import Refusal
from .figure import Figure
from .pairing import Pairing, Pairs
from .placing import Stray

_MOST_NAMED = 200
_SEE_THE_MAP = "To pair a joint yourself, add it to joint_map in rigc.toml."


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(map(repr, names[:_MOST_NAMED])) + (f" and {more} more" if more > 0 else "")


def _unpaired(figure: Figure, candidates: Bools, paired: Sequence[int]) -> list[str]:
    return [figure.label(node) for node in np.setdiff1d(np.flatnonzero(candidates), paired).tolist()]


def too_few_matches(title: str, ours: Figure, theirs: Figure, pairs: Pairs) -> Refusal:
    """Its hint is a map of every joint, to paste into rigc.toml."""
    joints = [node for node in ours.tree.order.tolist() if ours.is_joint[node]]
    entries = {ours.names[node]: theirs.names[pairs[node]] if node in pairs else "" for node in joints}
    entries.pop("", None)
    lines = [f"{_quoted(name)} = {_quoted(other)}" for name, other in list(entries.items())[:_MOST_NAMED]]
    free = _unpaired(theirs, theirs.is_joint | theirs.is_moved, list(pairs.values()))
    message = (
        f"only {sum(node in pairs for node in joints)} of the model's {counted(len(joints), 'joint')} have a partner "
        f"in {title}, whose other joints are {_listed(free) or 'none'}"
    )
    advice = 'Copy this into rigc.toml, and give each joint the name of its partner. One left at "" stays at rest.'
    return Refusal("RETARGET_TOO_FEW_JOINTS", "", message, "\n".join([advice, "[options.joint_map]", *lines]))


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False).replace("\x7f", "\\u007f")


def added(
    title: str, ours: Figure, theirs: Figure, pairs: Pairs, blended: list[int], *, is_exact: bool
) -> Iterator[Finding]:
    count = len(theirs.model.clips)
    how = "key for key, since the rigs have one shape" if is_exact else "as turns and travel, without scale or stretch"
    message = f"{counted(count, 'clip')} added from {title}, {how}"
    yield info("CLIPS_ADDED", "", message, "Nothing to do: --add-clips asks for it.", count=count)

    resting = _unpaired(ours, ours.is_joint, list(pairs))
    unused = _unpaired(theirs, theirs.is_moved, [*pairs.values(), *blended])
    parts = [f"these joints have no partner in {title} and stay at rest: {_listed(resting)}"] if resting else []
    parts += [f"no joint follows these, which {title} moves: {_listed(unused)}"] if unused else []
    if parts:
        yield info("RETARGET_UNMATCHED", "", "; ".join(parts), _SEE_THE_MAP, count=len(resting) + len(unused))


def doubts(title: str, pairing: Pairing) -> Iterator[Finding]:
    for side, subject in zip(pairing.sides or (), ("the model", title), strict=False):
        if side.is_swapped:
            message = (
                f"by the way its feet point, the joints that {subject} calls left are on its right, and are used so"
            )
            yield info("RETARGET_SIDES_SWAPPED", "", message, _SEE_THE_MAP)
        if not side.stance.is_neutral:
            message = f"{subject} has no even, upright bind or rest pose, so its T pose and its front are estimated"
            hint = (
                "Look at the result. To be sure, export the file with its skin, or with its nodes in a T or an A pose."
            )
            yield warning("RETARGET_POSE_GUESSED", "", message, hint)


def displaced(title: str, stray: Stray) -> Iterator[Finding]:
    ways = [f"{format_distance(stray.aside)} beside"] if stray.aside else []
    ways += [f"{format_distance(abs(stray.above))} {'above' if stray.above > 0 else 'below'}"] if stray.above else []
    if ways:
        message = (
            f"the clips added from {title} play {' and '.join(ways)} the model's usual place, "
            "since one of the two files does not rest where its own clips play"
        )
        hint = "Unless that is meant, export that file with its rest pose on the floor, where its clips start."
        yield warning("RETARGET_DISPLACED", "", message, hint)


def map_faults(faults: Sequence[str]) -> Finding:
    hint = "Correct the name; `rigc inspect FILE --table joints` lists them."
    return warning("JOINT_MAP_UNMATCHED", "", f"in joint_map, {'; '.join(faults)}", hint, count=len(faults))


def morphs_left_out(title: str, names: Sequence[str]) -> Finding:
    message = f"the morph tracks of {title} are left out for {_listed(names)}: no node here has its name and targets"
    hint = "Give the two meshes the same morph targets, and pair their nodes in joint_map."
    return warning("RETARGET_MORPHS_LEFT_OUT", "", message, hint, count=len(names))


def scale_evened(title: str, names: Sequence[str]) -> Finding:
    message = f"{title} stretches these joints along axes that they do not have here, so only roughly: {_listed(names)}"
    hint = "Look at the result. To be exact, key uniform scales, or give the two rigs the same bone axes."
    return warning("RETARGET_STRETCH_INEXACT", "", message, hint, count=len(names))


def renamed(names: Sequence[str]) -> Finding:
    message = "added under another name, since theirs is taken: " + _listed(names)
    hint = "Rename them with rename_clips in rigc.toml."
    return info("CLIP_NAME_TAKEN", "", message, hint, count=len(names))


def no_clips(title: str) -> Finding:
    return warning("RETARGET_NO_CLIPS", "", f"{title} has no clip", "Export it with its animations.")
