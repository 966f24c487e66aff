"""What is in one artifact, beyond its census. schemas/census.json describes the records."""

import msgspec
import numpy as np

from ...formats.limits import INFLUENCES
from ...formats.materials import image_sources, texture_slots
from ...formats.model import Artifact, Model
from ...formats.records import Accuracy, Edit, ImageEncoding, Json, Repair
from ...formats.writer.census import image_gpu_bytes as texture_bytes
from ...runtime.skinning import DrawnVertices
from ..skeleton import joint_nodes, node_labels
from .fingerprints import clip_fingerprints

Box = list[list[float]]  # Min and max, in metres.


class JointRow(msgspec.Struct):
    node: int
    name: str
    parent: int | None  # A node id; None at the top of the tree.
    depth: int
    vertices: int  # Drawn vertices that it has weight on.
    meshes: int  # Rigid primitives that hang on it.
    clips: int  # Clips with a track for it.


class ClipRow(msgspec.Struct, omit_defaults=True):
    name: str | None
    duration: float
    tracks: int
    keys: int
    key_bytes: int
    fingerprint: str
    bounds: Box | None
    source_index: int | None = None  # If it is not the clip's own.
    travel: float | None = None  # Metres. These three come with the bounds.
    speed: float | None = None  # Metres a second.
    seam_gap: float | None = None  # Metres.


class MaterialRow(msgspec.Struct):
    name: str | None
    alpha_mode: str
    double_sided: bool
    draws: int
    textures: dict[str, int]  # The image in each slot.
    extensions: list[str]


class TextureRow(msgspec.Struct, omit_defaults=True):
    name: str | None
    mime_type: str
    width: int
    height: int
    file_bytes: int
    gpu_bytes: int
    sha256: str
    encoding: ImageEncoding | None = None


class LevelRow(msgspec.Struct):
    triangles: int
    vertices: int  # That its triangles use.
    error: float  # Metres from the full surface.


class SectionRow(msgspec.Struct):
    tag: str
    codec: int
    stored_bytes: int
    decoded_bytes: int


class Details(msgspec.Struct, omit_defaults=True):
    format: str
    rest_bounds: Box
    size: float
    unit_scale: float
    external_images: bool
    accuracy: Accuracy | None
    repairs: tuple[Repair, ...]
    influences: list[int]  # Stored vertices that follow no joint, one, two, three and four.
    joints: list[JointRow]  # Parents first, as a tree is read.
    unused_joints: list[str]  # In a skin, but with no weight.
    clips: list[ClipRow]
    materials: list[MaterialRow]
    textures: list[TextureRow]
    sections: list[SectionRow]
    edits: tuple[Edit, ...] = ()
    levels: list[LevelRow] = []  # From level 0, the mesh itself; none if it is whole and alone.
    full_triangles: int | None = None  # Before the mesh itself was simplified.


def details_of(artifact: Artifact, *, bounds: bool, motion: bool = False) -> Details:
    """`bounds` adds each clip's box and travel, which takes some tenths of a second on a large character.

    `motion` adds only the travel, which is quick.
    """
    model = artifact.model
    weights = model.geometry.weights
    lanes = np.zeros(len(model.geometry.positions), np.intp) if weights is None else (weights > 0).sum(axis=1)
    joints, skinned = _joint_rows(model), set(model.skins.joints.tolist())
    images = [image.info for image in model.surfaces.images]
    return Details(
        artifact.format.name,
        model.rest_bounds.tolist(),
        model.size,
        model.provenance.unit_scale,
        artifact.external_images,
        model.provenance.accuracy,
        model.provenance.repairs,
        np.bincount(lanes, minlength=INFLUENCES + 1).tolist(),
        joints,
        [joint.name for joint in joints if joint.node in skinned and not joint.vertices],
        _clip_rows(model, bounds, bounds or motion),
        _material_rows(model),
        [
            TextureRow(
                i.name,
                i.mime_type,
                i.width,
                i.height,
                i.byte_count,
                texture_bytes(i.width, i.height),
                i.sha256,
                i.encoding,
            )
            for i in images
        ],
        [SectionRow(s.tag, s.codec, s.stored_bytes, s.decoded_bytes) for s in artifact.sections],
        model.provenance.edits,
        levels=_level_rows(model),
        full_triangles=model.provenance.simplified.full_triangles if model.provenance.simplified else None,
    )


def slot_image(model: Model, slot: Json) -> int | None:
    """The image that a material's texture reference leads to."""
    sources = image_sources(model.surfaces.textures[slot["index"]])
    return int(sources[0]["source"]) if sources else None


def _level_rows(model: Model) -> list[LevelRow]:
    geometry, simplified = model.geometry, model.provenance.simplified
    if not simplified and not geometry.levels:
        return []
    rows = [LevelRow(len(geometry.triangles), len(geometry.positions), simplified.error if simplified else 0.0)]
    for level in geometry.levels:
        used = level.triangles + geometry.primitives.vertex_offsets[:-1].repeat(level.triangle_counts)[:, None]
        rows.append(LevelRow(len(used), len(np.unique(used)), level.error))
    return rows


def _joint_rows(model: Model) -> list[JointRow]:
    joints, labels, parents = joint_nodes(model), node_labels(model), model.nodes.parents.tolist()
    if not joints:
        return []
    count, clips = len(labels), model.clips
    drawn = DrawnVertices(model, np.flatnonzero(model.draws.skins >= 0))
    vertices = np.bincount(model.skins.joints[drawn.matrices[drawn.weights > 0]], minlength=count).tolist()
    rigid = model.draws.nodes[model.draws.skins < 0]
    holders = np.where(np.isin(rigid, list(joints)), rigid, model.nodes.parents[rigid])
    meshes = np.bincount(holders[holders >= 0], minlength=count).tolist()
    owners = np.repeat(np.arange(len(clips)), np.diff(clips.track_offsets))
    moved = np.bincount(np.unique(owners * count + clips.nodes) % count, minlength=count).tolist()
    children: dict[int | None, list[int]] = {}
    for node in sorted(joints, reverse=True):
        children.setdefault(parents[node] if parents[node] in joints else None, []).append(node)
    rows, waiting = [], [(node, 0) for node in children[None]]
    while waiting:
        node, depth = waiting.pop()
        parent = parents[node] if depth else None
        rows.append(JointRow(node, labels[node], parent, depth, vertices[node], meshes[node], moved[node]))
        waiting += [(child, depth + 1) for child in children.get(node, ())]
    return rows


def _clip_rows(model: Model, bounds: bool, travel: bool) -> list[ClipRow]:
    clips = model.clips
    boxes: list[Box | None] = [None] * len(clips)
    motions: list[tuple[float | None, ...]] = [()] * len(clips)
    if travel and len(clips):
        from .motion import clip_motions

        motions = list(clip_motions(model))
    if bounds and len(clips):
        from ...runtime.clip_bounds import clip_bounds

        boxes = [box.tolist() if np.isfinite(box).all() else None for box in clip_bounds(model)]
    keys = [int(clips.key_counts[clips.tracks(index)].sum()) for index in range(len(clips))]
    return [
        ClipRow(clip.name, clip.duration, clip.track_count, count, size, digest, box, clip.source_index, *motion)
        for clip, count, (digest, size), box, motion in zip(
            clips.records, keys, clip_fingerprints(model), boxes, motions, strict=True
        )
    ]


def _material_rows(model: Model) -> list[MaterialRow]:
    materials = model.surfaces.materials
    used = model.geometry.primitives.materials[model.draws.primitives]
    draws = np.bincount(used[used >= 0], minlength=len(materials)).tolist()
    return [
        MaterialRow(
            material.get("name"),
            material.get("alphaMode", "OPAQUE"),
            material.get("doubleSided", False),
            count,
            {
                path[-1].removesuffix("Texture"): image
                for path, slot in texture_slots(material)
                if (image := slot_image(model, slot)) is not None
            },
            sorted(material.get("extensions", ())),
        )
        for material, count in zip(materials, draws, strict=True)
    ]
