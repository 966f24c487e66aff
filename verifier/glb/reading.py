"""A GLB as a model with the artifact's nodes, meshes, skins and clips, but with the GLB's own values."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from ...formats.model import Model, Nodes
from ...runtime.rest import with_rest_data
from ..reference.document import Document
from ..reference.errors import SourceError, reading
from ..reference.source import Source, reference_of
from .clips import read_clips
from .draws import Drawn, find_draws
from .geometry import read_geometry, read_skins
from .levels import COVERAGE_KEY, read_levels
from .surfaces import read_surfaces

_TRANSFORMS = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def read_glb(path: Path, artifact: Model, roots: Sequence[Path]) -> tuple[Model, set[tuple[int, int]]]:
    """Also returns the source's meshes and places of the primitives that have no normals. Raises SourceError."""
    document = Document(path, roots)
    glb = reference_of(document)
    with reading(""):
        drawn = find_draws(document, glb, artifact)
        skins, skin_units = read_skins(glb, artifact, drawn)
        geometry, firsts = read_geometry(artifact, drawn, skin_units)
        levels, stand_ins = read_levels(document, artifact, drawn, firsts)
        meshes = list(artifact.meshes)
        for owner, each in zip(geometry.primitives.meshes.tolist(), firsts, strict=True):
            meshes[owner] = msgspec.structs.replace(meshes[owner], **glb.labels["meshes"][each.draw.mesh]._asdict())
        nodes = _nodes(document, glb, artifact, drawn)
        clips, sections = read_clips(document, artifact, drawn, stand_ins)
        provenance = msgspec.structs.replace(
            artifact.provenance, **glb.file_labels, required_extensions=tuple(glb.required_extensions)
        )
        model = replace(
            artifact,
            nodes=nodes,
            meshes=meshes,
            geometry=replace(geometry, levels=levels),
            skins=skins,
            clips=clips,
            surfaces=read_surfaces(document, glb, artifact),
            provenance=provenance,
            optional_sections=sections,
        )
    table = geometry.primitives
    places = zip(table.meshes.tolist(), table.source_indices.tolist(), firsts, strict=True)
    flat = {(meshes[mesh].source_index, place) for mesh, place, each in places if each.draw.primitive.is_flat}
    return with_rest_data(model, collision=False), flat


def _nodes(document: Document, glb: Source, artifact: Model, drawn: list[Drawn]) -> Nodes:
    """Without those that were added to draw a mesh or to time a clip. Rotations stay as they are stored."""
    count = len(artifact.nodes)
    written, parents = document.items("nodes")[:count], glb.hierarchy.parents[:count]
    if len(written) < count or (parents >= count).any() or glb.hierarchy.is_matrix[:count].any():
        raise SourceError("the nodes are not those of the artifact", "/nodes")
    translations, rotations, scales = (
        np.array([node.get(key, default) for node in written], np.float32).reshape(count, len(default))
        for key, default in _TRANSFORMS.items()
    )
    weights, offsets = np.zeros_like(artifact.nodes.morph_weights), artifact.morph_weight_offsets
    seen: dict[int, list[float]] = {}
    for each in drawn:
        own = glb.morph_weights.get(each.draw.node, np.zeros(0)).tolist()
        if seen.setdefault(each.owner, own) != own:
            raise SourceError("the parts of one mesh have different morph weights", f"/nodes/{each.draw.node}")
        weights[offsets[each.owner] : offsets[each.owner + 1]] = own
    extras = {at: _own_extras(node) for at, node in enumerate(written)}
    return replace(
        artifact.nodes,
        parents=parents.astype(np.int32),
        translations=translations,
        rotations=rotations,
        scales=scales,
        morph_weights=weights,
        roots=np.flatnonzero((parents < 0) & glb.in_scene[:count]).astype(np.int32),
        names=glb.hierarchy.names[:count],
        extras={at: each for at, each in extras.items() if each is not None},
    )


def _own_extras(node: dict[str, object]) -> object:
    extras = node.get("extras")
    if "extensions" in node and isinstance(extras, dict):
        return {key: value for key, value in extras.items() if key != COVERAGE_KEY}
    return extras
