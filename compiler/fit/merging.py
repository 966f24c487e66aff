"""Makes skins smaller and fewer without moving a vertex: by dropping joints without weight, and by merging."""

import msgspec
import numpy as np

from ...formats.arrays import Bools, Ints
from ...runtime.transforms import determinants, multiply, rest_worlds
from ..draft import Draft
from ..parts import first_equal_rows
from ..pose_rules import weighted_joints
from ..skin_rules import joint_tops
from .motion import full_binds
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


def compatible_skins(draft: Draft) -> list[list[int]]:
    """Groups of skins under one root and of one orientation, which give no node two inverse binds."""
    skins, ids, tops = draft.model.skins, matrix_ids(draft), joint_tops(draft)
    mirrored = determinants(multiply(rest_worlds(draft.model.nodes)[skins.joints], skins.inverse_binds)) < 0
    groups: list[list[int]] = []
    unions: dict[tuple[int, bool], list[tuple[dict[int, int], list[int]]]] = {}
    for skin in range(len(skins)):
        span = skins.span(skin)
        own = dict(zip(skins.joints[span].tolist(), ids[span].tolist(), strict=True))
        rivals = unions.setdefault((int(tops[span.start]), bool(mirrored[span].all())), [])
        fitting = [each for each in rivals if all(each[0].get(node, matrix) == matrix for node, matrix in own.items())]
        if not fitting:
            fitting = [({}, [])]
            rivals += fitting
            groups.append(fitting[0][1])
        union, members = max(fitting, key=lambda each: len(each[0].keys() & own.keys()))
        union |= own
        members.append(skin)
    return groups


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
