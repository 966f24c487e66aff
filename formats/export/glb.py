"""A model as a self-contained GLB file."""

import msgspec
import pygltflib

from ... import __version__
from ..arrays import Floats
from ..errors import RigcError
from ..model import Model
from ..records import Json
from .buffers import MESHOPT, Buffers
from .clips import ClipExporter
from .fields import present
from .nodes import export_nodes, export_skins
from .surfaces import export_surfaces

_MAX_GLB_BYTES = 2**32 - 64  # Its length field has 32 bits, and counts the headers.


class _Container(pygltflib.GLTF2):  # type: ignore[misc]
    """pygltflib frames the chunks, but is given them ready made.

    Its own JSON encoder copies every object and removes empty values from users' extras, and its buffer packer
    would merge away the second buffer that EXT_meshopt_compression needs.
    """

    def __init__(self, document: str, binary: bytes) -> None:
        super().__init__()
        self._document, self._binary = document, binary

    def gltf_to_json(self, separators: object = None, indent: object = None) -> str:
        return self._document

    def buffers_to_binary_blob(self) -> bytes:
        return self._binary


def write_glb(model: Model, clip_bounds: Floats | None = None, *, meshopt: bool = False) -> bytes:
    """`clip_bounds` is (clips, 2, 3), and goes into each animation's extras."""
    document, binary = _document(model, clip_bounds, Buffers(meshopt=meshopt))
    text = msgspec.json.encode(document)
    if len(text) + len(binary) > _MAX_GLB_BYTES:
        raise RigcError(f"the model needs {len(text) + len(binary):,} bytes, and a GLB file holds at most 4 GiB")
    return b"".join(_Container(text.decode(), binary).save_to_bytes())


def _document(model: Model, clip_bounds: Floats | None, buffers: Buffers) -> tuple[dict[str, Json], bytes]:
    origin = model.provenance
    graph = export_nodes(model, buffers)
    skins = export_skins(model, buffers)
    clips = ClipExporter(model, graph, buffers)
    animations = [clips.export(i, None if clip_bounds is None else clip_bounds[i]) for i in range(len(model.clips))]
    surfaces = export_surfaces(model.surfaces, buffers, origin.required_extensions)
    storage, binary = buffers.finish()
    compression = {MESHOPT} if len(storage["buffers"]) > 1 else set()
    roots = model.nodes.roots.tolist() + ([] if clips.timer is None else [clips.timer])
    asset = present(
        version="2.0", generator=f"rigc {__version__}", copyright=origin.copyright, extras=origin.asset_extras
    )
    document = present(
        asset=asset,
        extensionsUsed=sorted(surfaces.used | compression),
        extensionsRequired=sorted(surfaces.required | compression),
        scene=0,
        scenes=[present(name=origin.scene_name, nodes=roots, extras=origin.scene_extras)],
        nodes=graph.nodes,
        meshes=graph.meshes,
        skins=skins,
        animations=animations,
        **surfaces.lists,
        **storage,
        extras=origin.extras,
    )
    return document, binary
