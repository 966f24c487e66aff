"""A glTF file as a draft model."""

import numpy as np

from ...formats.findings import Finding
from ...formats.limits import PROFILES
from ...formats.model import Model
from ...formats.records import Provenance, Repair
from ..draft import Draft
from ..files import Files
from ..hierarchy import add_root
from ..options import CompileOptions
from ..rules.vertices import check_vertices
from .accessors import Accessors
from .buffers import Unreadable, Views
from .clips import REPEATED_TIMES, read_clips
from .container import split_container
from .document import carried, decode_document
from .extensions import check_required, report_left_out
from .meshes import read_meshes
from .nodes import read_nodes, select_scene
from .skins import read_skins
from .surfaces import read_surfaces


def read_draft(data: bytes, options: CompileOptions, files: Files, findings: list[Finding]) -> Draft:
    """A faulty part gets a finding and is left out. Raises Refusal or Unreadable if nothing can be made."""
    container = split_container(data, findings)
    document = decode_document(container.text, findings)
    if unsupported := check_required(document):
        findings += unsupported
        raise Unreadable
    scene = select_scene(document, options.scene)
    views = Views(document, container.binary, files, findings)
    accessors = Accessors(document, views)
    drawn = read_meshes(document, read_nodes(document, scene, findings), accessors, findings)
    skins, draws, bind_rows = read_skins(document, drawn.draws, accessors, findings)
    target_counts = np.array([*(mesh.target_count for mesh in drawn.meshes), 0])[drawn.nodes.meshes]
    clips = read_clips(document, accessors, target_counts, findings, part_repeated_times=options.fit)
    surfaces, geometry = read_surfaces(document, drawn.geometry, views, files, findings)
    findings += report_left_out(document)
    provenance = Provenance(
        source_nodes=len(document.nodes),
        scene=scene,
        scene_name=None if scene is None else document.scenes[scene].name,
        scene_extras=None if scene is None else carried(document.scenes[scene].extras, f"/scenes/{scene}/extras"),
        unit_scale=float(options.unit_scale),
        copyright=document.asset.copyright,
        asset_extras=carried(document.asset.extras, "/asset/extras"),
        extras=carried(document.extras, "/extras"),
        repairs=(Repair(REPEATED_TIMES),) if any(finding.code == REPEATED_TIMES for finding in findings) else (),
    )
    scaled = options.unit_scale != 1
    model = Model(
        profile=PROFILES[options.profile if len(skins) else "portable"],
        nodes=add_root(drawn.nodes, "rigc unit scale", options.unit_scale) if scaled else drawn.nodes,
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
    draft = Draft(
        model,
        source_vertices=drawn.source_vertices,
        influence_sets=drawn.influence_sets,
        weight_slacks=np.array(drawn.weight_slacks),
        bind_rows=bind_rows,
        unit_root=len(drawn.nodes) if scaled else None,
    )
    check_vertices(draft, drawn.given_normals, findings)
    return draft
