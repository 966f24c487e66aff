"""A glTF file as a draft model."""

from functools import partial

import numpy as np

from ...formats.findings import Finding
from ...formats.limits import PORTABLE
from ...formats.model import Model, Nodes
from ...formats.records import Provenance
from ..draft import Draft
from ..errors import Stop
from ..files import Files
from .accessors import Accessors
from .buffers import Views
from .clips import read_clips
from .container import split_container
from .document import carried, decode_document
from .extensions import INSTANCING, POINTER, check_required, report_left_out, still_required
from .holders import find_holders
from .meshes import read_meshes
from .nodes import read_nodes
from .scenes import has_other_paths, select_scene
from .schema import Document
from .skins import read_skins, read_undrawn_skins
from .surfaces import read_surfaces


def read_draft(
    data: bytes, wanted_scene: int | str | None, files: Files, findings: list[Finding], *, mend_images: bool
) -> Draft:
    """A faulty part gets a finding and is left out. Raises Refusal or Stop if nothing can be made."""
    container = split_container(data, findings)
    document = decode_document(container.text, findings)
    if unsupported := check_required(document):
        findings += unsupported
        raise Stop
    if pointed := has_other_paths(document) and POINTER.encode() in container.text:
        from .pointers import resolve_pointers

        resolve_pointers(document, findings)
    scene = select_scene(document, wanted_scene)
    views = Views(document, container.binary, files, findings)
    accessors = Accessors(document, views)
    drawn = read_meshes(document, *_read_scene(document, scene, accessors, findings), accessors, findings)
    skins, draws, bind_rows = read_skins(document, drawn.draws, accessors, findings)
    target_counts = np.array([*(mesh.target_count for mesh in drawn.meshes), 0])[drawn.nodes.meshes]
    clips, key_times = read_clips(document, accessors, target_counts, findings)
    surfaces, geometry = read_surfaces(document, drawn.geometry, views, files, findings, mend_images)
    findings += report_left_out(document)
    provenance = Provenance(
        source_nodes=len(document.nodes),
        scene=scene,
        scene_name=None if scene is None else document.scenes[scene].name,
        scene_extras=None if scene is None else carried(document.scenes[scene].extras, f"/scenes/{scene}/extras"),
        copyright=document.asset.copyright,
        asset_extras=carried(document.asset.extras, "/asset/extras"),
        extras=carried(document.extras, "/extras"),
        required_extensions=still_required(document, surfaces),
    )
    model = Model(
        profile=PORTABLE,
        nodes=drawn.nodes,
        meshes=drawn.meshes,
        geometry=geometry,
        draws=draws,
        skins=skins,
        clips=clips,
        surfaces=surfaces,
        rest_bounds=np.zeros((2, 3), np.float32),
        collision=None,
        provenance=provenance,
    )
    if pointed:
        from .single_weights import with_single_weights

        model = with_single_weights(model, document, accessors, findings)
    primitives = drawn.vertices.primitives
    return Draft(
        model,
        source_vertices=np.zeros(0, np.int32),
        influence_sets=np.array([each.influence_sets for each in primitives], np.int32),
        weight_slacks=np.array([each.weight_slack for each in primitives]),
        given_normals=np.array(["NORMAL" in each.streams for each in primitives], np.bool_),
        bind_rows=bind_rows,
        unordered=drawn.vertices,
        key_times=key_times,
        extensions=document.extensions,
        undrawn_skins=partial(read_undrawn_skins, document, accessors) if document.skins and not len(skins) else None,
    )


def _read_scene(
    document: Document, scene: int | None, accessors: Accessors, findings: list[Finding]
) -> tuple[Nodes, list[int]]:
    """The nodes, and those of them whose meshes are drawn."""
    nodes = read_nodes(document, scene, findings)
    holders = find_holders(document, nodes, findings)
    if instanced := [node for node in holders if INSTANCING in (document.nodes[node].extensions or ())]:
        from .instances import expand_instances

        first = len(document.nodes)
        expand_instances(document, instanced, accessors, findings)
        nodes = read_nodes(document, scene, findings)
        holders = [*sorted(set(holders).difference(instanced)), *range(first, len(document.nodes))]
    return nodes, holders
