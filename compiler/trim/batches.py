"""Decides which draws become one."""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

import msgspec
import numpy as np

from ...formats.arrays import Bools
from ...formats.model import Attribute, Model
from ..passes.vertex_order import is_blended
from .palettes import Palettes

NO_ROOM = "the skin has no room for another joint (--profile wide has)"
_SCALED = "of a scale that a skin could not follow"


class Batch(NamedTuple):
    draws: list[int]
    skin: int  # -1 if they are rigid, and then of one node.


def plan_batches(model: Model, spared: Bools, palettes: Palettes) -> tuple[list[Batch], Counter[str]]:
    """Grows the palettes to hold them. `spared` marks nodes. Also counts the draws that were left out, by cause."""
    draws, left = model.draws, Counter[str]()
    by_look: dict[Hashable, list[int]] = {}
    for draw, (node, primitive) in enumerate(zip(draws.nodes.tolist(), draws.primitives.tolist(), strict=True)):
        if spared[node]:
            left["of --keep-nodes"] += 1
        elif model.target_counts[node]:
            left["of morph targets"] += 1
        elif is_blended(model.surfaces.materials, int(model.geometry.primitives.materials[primitive])):
            left["of blending"] += 1
        else:
            by_look.setdefault(_look(model, primitive), []).append(draw)
    _unite_skins([sorted(set(draws.skins[alike].tolist()) - {-1}) for alike in by_look.values()], palettes)
    batches = [batch for alike in by_look.values() for batch in _batches(model, alike, palettes, left)]
    return batches, left


def _look(model: Model, primitive: int) -> Hashable:
    """Missing UVs and colours can be filled in with what an engine assumes for them. Tangents cannot."""
    table = model.geometry.primitives
    extras = msgspec.json.encode(
        [table.extras.get(primitive), model.meshes[table.meshes[primitive]].extras], order="sorted"
    )
    return int(table.materials[primitive]), int(table.attributes[primitive]) & Attribute.TANGENTS, extras


def _unite_skins(sharing_a_look: list[list[int]], palettes: Palettes) -> None:
    """Exporters often give each part of a character its own copy of the skin."""
    heirs = set()
    for skins in sharing_a_look:
        firsts: list[int] = []
        for skin in sorted({palettes.heirs[each] for each in skins}, key=lambda each: (each not in heirs, each)):
            heir = None if skin in heirs else next((first for first in firsts if palettes.take_in(first, skin)), None)
            if heir is None:
                firsts.append(skin)
            else:
                heirs.add(heir)


def _batches(model: Model, alike: list[int], palettes: Palettes, left: Counter[str]) -> list[Batch]:
    nodes, skins = model.draws.nodes, model.draws.skins
    by_skin: dict[int, list[int]] = {}
    rigid: dict[int, list[int]] = {}  # By node.
    for draw in alike:
        if skins[draw] >= 0:
            by_skin.setdefault(palettes.heirs[skins[draw]], []).append(draw)
        else:
            rigid.setdefault(int(nodes[draw]), []).append(draw)
    causes: dict[int, str] = {}
    hanging = {node: palettes.above(node) for node in rigid}
    for skin in dict.fromkeys([*by_skin, *(skin for above in hanging.values() for skin in above)]):
        joining, more = {}, 0
        for node in (node for node in rigid if skin in hanging[node]):
            new = node not in palettes.binds[skin]
            if not palettes.has_room(skin, more + new):
                causes[node] = NO_ROOM
            elif (bind := palettes.bind_for(skin, node)) is None:
                causes[node] = _SCALED
            else:
                joining[node], more = bind, more + new
        if skin in by_skin or len(joining) > 1:  # A part that would be alone gains nothing.
            for node, bind in joining.items():
                palettes.add(skin, node, bind)
                by_skin.setdefault(skin, []).extend(rigid.pop(node))
    left.update(causes[node] for node, own in rigid.items() if node in causes for _ in own)
    found = [*(Batch(sorted(own), skin) for skin, own in by_skin.items()), *(Batch(own, -1) for own in rigid.values())]
    places = model.geometry.primitives.source_indices[model.draws.primitives]
    return [batch for batch in found if np.ptp(nodes[batch.draws]) or np.ptp(places[batch.draws])]
