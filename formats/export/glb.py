"""A model as a GLB file."""

import msgspec

from ... import __version__
from ..arrays import Floats
from ..glb_container import BUILD_MARK, pack_glb
from ..model import Model
from .buffers import MESHOPT, Buffers
from .clips import export_clips
from .fields import present
from .levels import LOD
from .nodes import export_nodes, export_skins
from .style import Style
from .surfaces import export_surfaces
from .units import position_units

QUANTIZATION = "KHR_mesh_quantization"


def write_glb(
    model: Model, style: Style, *, clip_bounds: Floats | None = None, drawn_sizes: Floats | None = None
) -> bytes:
    """Raises RigcError. `clip_bounds` is (clips, 2, 3), and goes into each animation's extras.

    Levels of detail are written if there are `drawn_sizes`: for each node, the metres across what it draws.
    """
    origin, buffers, units = model.provenance, Buffers(style), position_units(model, style)
    graph = export_nodes(model, units, drawn_sizes, buffers)
    skins = export_skins(model, units, buffers)
    animations = export_clips(model, graph, buffers, clip_bounds)
    surfaces = export_surfaces(model.surfaces, buffers, origin.required_extensions)
    storage, binary = buffers.finish()
    packing = {MESHOPT} if len(storage["buffers"]) > 1 else set()
    if units.meshes.any() or style.filter_inputs.keys() & {"normals", "tangents"}:
        packing.add(QUANTIZATION)
    generator = f"rigc {__version__} {BUILD_MARK}" if style.compact else f"rigc {__version__}"
    document = present(
        asset=present(generator=generator, version="2.0", copyright=origin.copyright, extras=origin.asset_extras),
        extensionsUsed=sorted(surfaces.used | packing | (set() if drawn_sizes is None else {LOD})),
        extensionsRequired=sorted(surfaces.required | packing),
        scene=0,
        scenes=[present(name=origin.scene_name, nodes=graph.roots, extras=origin.scene_extras)],
        nodes=graph.nodes,
        meshes=graph.meshes,
        skins=skins,
        animations=animations,
        **surfaces.lists,
        **storage,
        extras=origin.extras,
    )
    return pack_glb(msgspec.json.encode(document), binary)
