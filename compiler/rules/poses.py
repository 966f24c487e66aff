"""The rules that bind poses: errors for the rest pose, and warnings for clips."""

from collections.abc import Iterator

import numpy as np

from ...formats.arrays import Bools, Floats, offsets_of, run_indices
from ...formats.findings import Finding, error, warning
from ...formats.limits import MAX_MAGNITUDE, SINGULAR_RATIO
from ...formats.model import Interpolation, Model, TrackPath
from ...native.compiler.joint_rules import ENTRY_HUGE, ENTRY_MIRRORED, ENTRY_SINGULAR, ENTRY_UNSOUND, mark_palette
from ...native.runtime.tree import Tree
from ..context import Context
from ..draft import Draft
from ..errors import label
from .skins import joint_findings
from .vertices import SHRINK_HINT


def weighted_joints(model: Model) -> Bools:
    """Which of the skins' joints have weight on some vertex. The influences need not be valid."""
    geometry, draws, skins = model.geometry, model.draws, model.skins
    weighted = np.zeros(len(skins.joints), np.bool_)
    if geometry.joints is not None and geometry.weights is not None:
        for primitive, skin in set(zip(draws.primitives.tolist(), draws.skins.tolist(), strict=True)):
            if skin >= 0:
                span, own = geometry.primitives.vertices(primitive), weighted[skins.span(skin)]
                used = geometry.joints[span][geometry.weights[span] > 0]
                own |= np.bincount(used, minlength=len(own))[: len(own)] > 0
    return weighted


def check_rest_pose(draft: Draft, context: Context) -> Draft:
    context.findings += _rest_faults(draft, context.rest_worlds(draft.model.nodes))
    return draft


def _rest_faults(draft: Draft, worlds: Floats) -> Iterator[Finding]:
    model, skins = draft.model, draft.model.skins
    if np.count_nonzero(within := np.abs(worlds) <= MAX_MAGNITUDE) < worlds.size:
        huge = np.flatnonzero(~within.all(axis=(1, 2)))
        message = f"the world matrix of {draft.node_label(huge[0])} has an entry beyond {MAX_MAGNITUDE:g} at rest"
        pointer = f"/nodes/{huge[0]}" if huge[0] < model.provenance.source_nodes else "/nodes"
        yield error(
            "NUMERIC_BUDGET", pointer, message, SHRINK_HINT, count=len(huge), name=model.nodes.names[huge[0]] or ""
        )
        return
    if not len(skins):
        return
    marks, all_marks = mark_palette(
        worlds=worlds,
        joint_nodes=skins.joints,
        inverse_binds=skins.inverse_binds,
        max_magnitude=MAX_MAGNITUDE,
        singular_ratio=SINGULAR_RATIO,
    )
    if not all_marks:
        return
    beyond, singular, mirrored = (marks & mark != 0 for mark in (ENTRY_HUGE, ENTRY_SINGULAR, ENTRY_MIRRORED))
    fault = f"with a palette entry beyond {MAX_MAGNITUDE:g} at rest"
    yield from joint_findings(draft, beyond, "NUMERIC_BUDGET", "joints", fault, SHRINK_HINT)
    if model.profile.any_orientation:
        return
    weighted = weighted_joints(model) & (marks != ENTRY_UNSOUND)  # A faulty inverse bind has its own finding.
    hint = "Give the bone and its parents a non-zero scale in the rest pose."
    yield from joint_findings(draft, weighted & singular, "POSE_SINGULAR", "joints", "scaled to nothing at rest", hint)
    weighted &= ~singular
    upright = np.logical_or.reduceat(weighted & ~mirrored, skins.offsets[:-1]).repeat(np.diff(skins.offsets))
    fault, hint = (
        "mirrored at rest, unlike the others",
        "Apply the negative scale to the bone, and bind the mesh again.",
    )
    yield from joint_findings(draft, weighted & mirrored & upright, "SKIN_MIXED_ORIENTATION", "joints", fault, hint)


def check_scale_keys(draft: Draft, context: Context) -> Draft:
    """Warn of the first key in each clip that flattens or mirrors a weighted joint. Needs the rest data."""
    context.findings += _scale_faults(draft.model)
    return draft


def _scale_faults(model: Model) -> Iterator[Finding]:
    clips, nodes = model.clips, model.nodes
    if model.profile.any_orientation or not len(model.skins) or not clips.scales.size:
        return
    if clips.scales.min() > 0 and nodes.scales.min() > 0:
        return
    weighted = model.skins.joints[np.isfinite(model.skins.influence_bounds[:, 0, 0])]
    carrying = Tree(nodes.parents).at_or_above(weighted)
    tracks = np.flatnonzero((clips.paths == TrackPath.SCALE.value) & carrying[clips.nodes])
    counts = clips.key_counts[tracks]
    owners, keys = tracks.repeat(counts), np.arange(counts.sum()) - offsets_of(counts)[:-1].repeat(counts)
    kinds = clips.interpolations[owners]
    signs = np.sign(
        clips.scales[model.value_offsets[owners] + np.where(kinds == Interpolation.CUBICSPLINE, 3 * keys + 1, keys)]
    )
    times = clips.times[run_indices(clips.timeline_offsets[clips.timelines[tracks]], counts)]
    crossed = (keys > 0) & (kinds != Interpolation.STEP) & (signs * np.roll(signs, 1, axis=0) < 0).any(axis=1)
    flipped = signs.prod(axis=1) * np.sign(nodes.scales[clips.nodes[owners]]).prod(axis=1) < 0
    hint = "The portable profile cannot draw that instant. Key a small positive scale, or compile with --profile wide."
    sources = model.source_clips
    for code, bad, fault in (
        ("POSE_SINGULAR", (signs == 0).any(axis=1), "is zero"),
        ("SKIN_MIXED_ORIENTATION", crossed | flipped, "changes sign"),
    ):
        rows = np.flatnonzero(bad)
        found, firsts, amounts = np.unique(
            clips.track_offsets.searchsorted(owners[rows], "right") - 1, return_index=True, return_counts=True
        )
        for clip, row, amount in zip(found.tolist(), rows[firsts].tolist(), amounts.tolist(), strict=True):
            node, name = int(clips.nodes[owners[row]]), clips.records[clip].name
            joint = label("joint", node, nodes.names[node])
            source = sources[clip]
            message = f"in {label('clip', source, name)}, the scale of {joint} {fault} at {times[row]:.4g} s"
            yield warning(code, f"/animations/{source}", message, hint, count=amount, name=name or "")


def check_borrowed_clips(draft: Draft, context: Context) -> Draft:
    """Warn where the clips of another file would be measured with tracks missing."""
    for number, donor in enumerate(context.clips):
        from ...runtime.borrowing import match_nodes

        moved = np.unique(donor.clips.nodes)
        if (stray := moved[match_nodes(draft.model.nodes, donor.nodes)[moved] < 0]).size:
            message = (
                f"{len(stray)} of the {len(moved)} nodes that file {number + 1} of --clips moves have no partner of "
                f"the same name; the first is {label('node', stray[0], donor.nodes.names[stray[0]])}"
            )
            hint = "Give both files the same bone names."
            context.findings.append(warning("CLIPS_UNMATCHED", "", message, hint, count=len(stray)))
    return draft
