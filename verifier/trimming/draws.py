"""Joins the source's draws that the artifact says it has merged, if they may be. No vertex of the reference moves.

A rigid draw becomes one that follows its own node alone. Each draw is stored in the artifact's frame, under inverse
binds that undo that frame whatever it is, so the poses still hold the artifact to the source's own draws.
"""

from dataclasses import replace

import numpy as np

from ...formats.arrays import Array, Bools, Floats, offsets_of
from ...formats.findings import Finding, error
from ...formats.model import Model
from ..compare.hints import REPORT
from ..compare.labels import difference
from ..reference.influences import Influences
from ..reference.primitives import Primitive, no_deltas
from ..reference.source import Draw, Skin, Source
from ..reference.vectors import unit
from .homes import Homes, node_origins

# What stands in for an array that only some have: glTF's white, the UVs that engines assume, and an open tangent.
_FILLS = {"tangents": np.nan, "uv0": 0.0, "uv1": 0.0, "colors": 1.0}
_SAME_FRAME = 1e-9


def with_draws_merged(source: Source, model: Model, homes: Homes, spared: Bools, findings: list[Finding]) -> Source:
    draws = {(draw.node, draw.place): draw for draw in source.draws}
    for group in model.provenance.merged_draws:
        if not group or len(set(group)) < len(group) or not draws.keys() >= set(group):
            findings.append(
                error("VERIFY_STRUCTURE", "/meshes", "the artifact merges draws that the source lacks", REPORT)
            )
            continue
        members = [draws[key] for key in group]
        if faults := [(draw, fault) for draw in members if (fault := _obstacle(source, draw, members[0], spared))]:
            (draw, fault), message = faults[0], "this primitive is merged with others, although it"
            findings.append(
                error("VERIFY_STRUCTURE", draw.pointer, f"{message} {fault}", REPORT, name=source.mesh_name(draw))
            )
            continue
        if binds := _inverse_binds(model, homes[group[0]]):
            members = [_rebound(draw, binds) for draw in members]
        elif any(draw.skin or draw.node != members[0].node for draw in members):
            continue  # One rigid draw cannot stand for these, as pairing them will say.
        for key in group[1:]:
            del draws[key]
        draws[group[0]] = _joined(members)
    return replace(source, draws=list(draws.values()))


def _obstacle(source: Source, draw: Draw, host: Draw, spared: Bools) -> str | None:
    material, labels = draw.primitive.material, source.labels["meshes"]
    if spared[draw.node]:
        return "is named by --keep-nodes"
    if len(draw.primitive.morph_positions):
        return "has morph targets"
    if material != host.primitive.material:
        return "has another material"
    if material is not None and source.surfaces.materials[material].get("alphaMode") == "BLEND":
        return "is blended"
    own, hosts = ((each.primitive.extras, labels[each.mesh].extras) for each in (draw, host))
    return "has other extras" if any(map(difference, own, hosts)) else None


def _inverse_binds(model: Model, rows: list[int]) -> dict[int, Floats]:
    """By the source's node, for the joints that have weight in these draws of the artifact."""
    geometry, origins, binds = model.geometry, node_origins(model), {}
    for primitive, skin in zip(model.draws.primitives[rows].tolist(), model.draws.skins[rows].tolist(), strict=True):
        if skin >= 0 and geometry.joints is not None and geometry.weights is not None:
            vertices = geometry.primitives.vertices(primitive)
            for place in np.unique(geometry.joints[vertices][geometry.weights[vertices] > 0]).tolist():
                joint = model.skins.offsets[skin] + place
                binds[int(origins[model.skins.joints[joint]])] = np.vstack(
                    [model.skins.inverse_binds[joint], [0, 0, 0, 1]]
                )
    return binds


def _rebound(draw: Draw, binds: dict[int, Floats]) -> Draw:
    """Skinned, and stored in the frame that the artifact's inverse binds expect."""
    primitive, count = draw.primitive, len(draw.primitive.positions)
    skin = draw.skin or Skin(np.array([draw.node]), np.eye(4)[None])
    alone = Influences(np.zeros((count, 1), np.int64), np.ones((count, 1)), *np.zeros((2, count), bool))
    influences = primitive.influences or alone
    weighted = np.unique(influences.joints[influences.weights > 0]).tolist()
    place = next((place for place in weighted if skin.joints[place] in binds), None)
    frame = np.eye(4) if place is None else np.linalg.solve(binds[int(skin.joints[place])], skin.inverse_binds[place])
    if draw.skin and np.abs(frame - np.eye(4)).max() < _SAME_FRAME:
        return draw
    undone, hand, tangents = np.linalg.inv(frame), -1 if np.linalg.det(frame) < 0 else 1, primitive.tangents
    if tangents is not None:
        tangents = np.column_stack([unit(tangents[:, :3] @ frame[:3, :3].T), tangents[:, 3] * hand])
    moved = replace(
        primitive,
        triangles=primitive.triangles[:, ::hand],
        positions=primitive.positions @ frame[:3, :3].T + frame[:3, 3],
        normals=unit(primitive.normals @ undone[:3, :3]),
        tangents=tangents,
        influences=influences,
    )
    return replace(draw, primitive=moved, skin=Skin(skin.joints, skin.inverse_binds @ undone))


def _joined(draws: list[Draw]) -> Draw:
    """All are skinned, or none is."""
    primitives = [draw.primitive for draw in draws]
    counts = [len(primitive.positions) for primitive in primitives]

    def filled(arrays: list[Floats | None], fill: float) -> Floats | None:
        if not (widths := [values.shape[1] for values in arrays if values is not None]):
            return None
        pairs = zip(arrays, counts, strict=True)
        return np.vstack([np.full((count, widths[0]), fill) if values is None else values for values, count in pairs])

    influences, skin = _joined_skinning(draws)
    later = {number for primitive in primitives for number in primitive.later_uvs}
    later_uvs = {number: filled([each.later_uvs.get(number) for each in primitives], 0) for number in later}
    nothing = no_deltas(0, sum(counts))
    whole = Primitive(
        triangles=np.vstack(
            [each.triangles + start for each, start in zip(primitives, offsets_of(counts), strict=False)]
        ),
        positions=np.vstack([each.positions for each in primitives]),
        normals=np.vstack([each.normals for each in primitives]),
        influences=influences,
        morph_positions=nothing,
        morph_normals=nothing,
        morph_tangents=nothing,
        material=primitives[0].material,
        later_uvs={number: uvs for number, uvs in later_uvs.items() if uvs is not None},
        extras=primitives[0].extras,
        is_flat=all(each.is_flat for each in primitives),
        **{name: filled([getattr(each, name) for each in primitives], fill) for name, fill in _FILLS.items()},
    )
    return replace(draws[0], primitive=whole, skin=skin)


def _joined_skinning(draws: list[Draw]) -> tuple[Influences | None, Skin | None]:
    """The skins are laid end to end, each once."""
    given = [(each.primitive.influences, each.skin) for each in draws if each.primitive.influences and each.skin]
    if not given:
        return None, None
    skins = list(dict.fromkeys(skin for _, skin in given))
    starts = dict(zip(skins, offsets_of([len(skin.joints) for skin in skins]), strict=False))
    lanes = max(own.joints.shape[1] for own, _ in given)

    def widened(values: Array) -> Array:
        return np.pad(values, ((0, 0), (0, lanes - values.shape[1])))

    influences = Influences(
        np.vstack([widened((own.joints + starts[skin]) * (own.weights > 0)) for own, skin in given]),
        np.vstack([widened(own.weights) for own, _ in given]),
        np.concatenate([own.undefined for own, _ in given]),
        np.concatenate([own.crowded for own, _ in given]),
    )
    joints, binds = zip(*((skin.joints, skin.inverse_binds) for skin in skins), strict=True)
    return influences, Skin(np.concatenate(joints), np.concatenate(binds))
