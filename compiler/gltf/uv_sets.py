"""An artifact has two UV sets. A material that samples a later one gets the sets that it samples, renumbered."""

import re

from ...formats.findings import Finding, info
from ...formats.materials import TextureSlot, texture_slots
from ...formats.records import Json
from ..errors import Refusal, label
from .document import carried, convert
from .leniency import tidy
from .schema import Document

STORED = ("TEXCOORD_0", "TEXCOORD_1")

_UV_SET = re.compile(r"TEXCOORD_(0|[1-9][0-9]{0,8})")
# If more than two sets are sampled, those of these textures come first.
_MOST_SEEN = ("baseColorTexture", "diffuseTexture", "normalTexture", "emissiveTexture", "metallicRoughnessTexture")


def renumber_uv_sets(document: Document, meshes: list[int], findings: list[Finding]) -> dict[int, list[str]]:
    """Changes such materials in the document. Returns, for each, the source's attributes that become STORED."""
    primitives = [primitive for mesh in meshes for primitive in document.meshes[mesh].primitives]
    later = {key for each in primitives for key in each.attributes if key[:9] == "TEXCOORD_" and key not in STORED}
    if not later:
        return {}
    present: dict[int, set[int]] = {}
    for each in primitives:
        if 0 <= each.material < len(document.materials):
            matches = filter(None, map(_UV_SET.fullmatch, each.attributes))
            present.setdefault(each.material, set()).update(int(match[1]) for match in matches)
    chosen = {}
    for index, numbers in present.items():
        pointer = f"/materials/{index}"
        try:
            material = tidy(carried(document.materials[index], pointer), ("materials", index), findings)
            slots = [(path[-1], slot, convert(slot, TextureSlot, "").uv_set) for path, slot in texture_slots(material)]
        except Refusal:
            continue  # Reading the material reports it.
        slots.sort(key=lambda each: (*_MOST_SEEN, each[0]).index(each[0]))
        sampled = list(dict.fromkeys(number for _, _, number in slots))
        kept = sorted([number for number in sampled if number in numbers][: len(STORED)])
        if max(kept, default=0) < len(STORED):
            continue
        others = [number for number in sampled if number not in kept]
        for _, slot, number in slots:
            _point_at(slot, kept.index(number) if number in kept else len(STORED) + others.index(number))
        document.materials[index], chosen[index] = material, [f"TEXCOORD_{number}" for number in kept]
        name = material["name"] if isinstance(material.get("name"), str) else ""
        moves = " and ".join(f"{old} is stored as {new}" for old, new in zip(chosen[index], STORED, strict=False))
        hint = "Nothing to do, unless a shader of your own names the sets."
        message = f"where {label('material', index, name)} is used, {moves}"
        findings.append(info("UV_SETS_RENUMBERED", pointer, message, hint, name=name))
    return chosen


def _point_at(slot: dict[str, Json], number: int) -> None:
    slot["texCoord"] = number
    slot.get("extensions", {}).get("KHR_texture_transform", {}).pop("texCoord", None)
