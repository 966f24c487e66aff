"""Repairs to where a skin's joints hang. None of them moves a vertex."""

import msgspec
import numpy as np

from ...formats.arrays import Ints
from ...formats.model import Nodes
from ...formats.replacing import replace
from ...runtime.rest import in_scene
from ..draft import Draft
from ..hierarchy import add_nodes
from ..rules.skins import joint_tops
from .log import RepairLog

ROOT_NAME = "rigc root"


def bring_into_scene(draft: Draft, log: RepairLog) -> Draft:
    if not (faults := log.faults("NODE_SKIN_NO_SCENE")):
        return draft
    nodes, skins = draft.model.nodes, draft.model.skins
    tops, outside = joint_tops(draft), ~in_scene(nodes)[skins.joints]
    spans = {f"/skins/{skin.source_index}/joints": skins.span(at) for at, skin in enumerate(skins.records)}
    for fault in faults:
        own = np.unique(tops[spans[fault.pointer]][outside[spans[fault.pointer]]])
        others = f" and {len(own) - 1} more" if len(own) > 1 else ""
        log.mended(fault, f"the scene gains the tree of {draft.node_label(own[0])}{others}, without meshes")
    return draft.with_model(nodes=_in_scene(nodes, np.unique(tops[outside]), draft.unit_root))


def add_common_root(draft: Draft, log: RepairLog) -> Draft:
    """One new node takes the trees of every skin that has several."""
    if not (faults := log.faults("SKIN_NO_COMMON_ROOT")):
        return draft
    skins, tops, starts = draft.model.skins, joint_tops(draft), draft.model.skins.offsets[:-1]
    apart = np.minimum.reduceat(tops, starts) != np.maximum.reduceat(tops, starts)
    gathered, root = np.unique(tops[apart.repeat(np.diff(skins.offsets))]), len(draft.model.nodes)
    nodes = add_nodes(draft.model.nodes, np.array([-1]), [ROOT_NAME])
    nodes.parents[gathered] = root
    nodes = replace(nodes, roots=nodes.roots[nodes.parents[nodes.roots] < 0])
    for fault in faults:
        log.mended(fault, f'node {root} "{ROOT_NAME}" is added above {len(gathered)} trees, and nothing moves')
    return draft.with_model(nodes=_in_scene(nodes, np.array([root]), draft.unit_root))


def drop_skeletons(draft: Draft, log: RepairLog) -> Draft:
    if not (faults := {fault.pointer: fault for fault in log.faults("SKIN_SKELETON_INVALID")}):
        return draft
    records = list(draft.model.skins.records)
    for number, skin in enumerate(records):
        if skin.skeleton is not None and (fault := faults.get(f"/skins/{skin.source_index}/skeleton")):
            log.mended(fault, f"`skeleton`, which named {draft.node_label(skin.skeleton)}, is dropped")
            records[number] = msgspec.structs.replace(skin, skeleton=None)
    return draft.with_model(skins=replace(draft.model.skins, records=records))


def _in_scene(nodes: Nodes, tops: Ints, unit_root: int | None) -> Nodes:
    if unit_root is None:
        return replace(nodes, roots=np.concatenate([nodes.roots, tops], dtype=np.int32))
    parents = nodes.parents.copy()
    parents[tops] = unit_root
    return replace(nodes, parents=parents)
