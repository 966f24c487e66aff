"""Makes skins smaller and fewer without moving a vertex: by dropping joints without weight, and by merging."""

import msgspec
import numpy as np

from ...formats.arrays import Bools, Ints
from ...native.compiler.equal_rows import first_equal_rows
from ..draft import Draft
from ..rules.poses import weighted_joints
from .drafts import full_binds
from .rebind import rebind


def matrix_ids(draft: Draft) -> Ints:
    """For each joint, the first one in any skin with the same node and inverse bind."""
    return first_equal_rows([draft.model.skins.joints, full_binds(draft) + 0])


def drop_unweighted(draft: Draft, chosen: Bools) -> Draft:
    """Drop the joints without weight from the chosen skins. Their nodes stay."""
    skins = draft.model.skins
    kept = weighted_joints(draft.model) | ~chosen.repeat(np.diff(skins.offsets))
    if kept.all():
        return draft
    spans = [skins.span(skin) for skin in range(len(skins))]
    rows = [span.start + np.flatnonzero(kept[span]) for span in spans]
    places = np.concatenate([(kept[span].cumsum() - 1) * kept[span] for span in spans])
    return rebind(draft, skins.records, rows, np.arange(len(skins)), places)


def equal_skins(draft: Draft) -> list[list[int]]:
    """Groups of skins with the same joints and inverse binds, in whatever order."""
    skins, ids = draft.model.skins, matrix_ids(draft)
    groups: dict[bytes, list[int]] = {}
    for skin in range(len(skins)):
        groups.setdefault(np.sort(ids[skins.span(skin)]).tobytes(), []).append(skin)
    return list(groups.values())


def overlapping_skins(draft: Draft) -> list[list[int]]:
    """Groups of skins that share joints and give none of them two inverse binds, as parts of one character do."""
    skins, ids = draft.model.skins, matrix_ids(draft)
    groups: list[tuple[dict[int, int], list[int]]] = []  # Each one's matrix for each node, and its skins.
    for skin in range(len(skins)):
        own = dict(zip(skins.joints[skins.span(skin)].tolist(), ids[skins.span(skin)].tolist(), strict=True))
        members, others = [skin], []
        for union, earlier in groups:
            shared = union.keys() & own.keys()
            if shared and all(union[node] == own[node] for node in shared):
                own, members = own | union, members + earlier
            else:
                others.append((union, earlier))
        groups = [*others, (own, members)]
    return sorted(sorted(members) for _, members in groups)


def merge_skins(draft: Draft, groups: list[list[int]]) -> Draft:
    """Each group becomes one skin, with the name of its first."""
    skins, ids = draft.model.skins, matrix_ids(draft)
    if len(groups) == len(skins):
        return draft
    records, rows = [], []
    heirs, places = np.zeros(len(skins), np.intp), np.zeros(len(ids), np.intp)
    for number, group in enumerate(groups):
        numbered: dict[int, int] = {}
        for skin in group:
            places[skins.span(skin)] = [
                numbered.setdefault(row, len(numbered)) for row in ids[skins.span(skin)].tolist()
            ]
        first = skins.records[group[0]]
        agreed = all(skins.records[skin].skeleton == first.skeleton for skin in group)
        records.append(first if agreed else msgspec.structs.replace(first, skeleton=None))
        rows.append(np.array(list(numbered)))
        heirs[group] = number
    return rebind(draft, records, rows, heirs, places)
