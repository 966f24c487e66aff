"""Everything in a source that can change its picture and that no artifact holds.

The list is made from the source alone, so it does not depend on what the compiler has noticed.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .channels import driven_by, pointer_of
from .document import COMPRESSION, Document, Object
from .errors import reading
from .primitives import draws_triangles
from .scene import Scene
from .surfaces import IMAGE_CHOICES, Surfaces

_MORPHED = ("POSITION", "NORMAL", "TANGENT")
# These are read, or cannot be seen.
_NO_LOSS = {*COMPRESSION, *IMAGE_CHOICES, "EXT_mesh_gpu_instancing", "KHR_node_visibility", "FB_ngon_encoding"}
_NO_LOSS |= {"KHR_xmp", "KHR_xmp_json_ld"}
_USED_ELSEWHERE = {"KHR_lights_punctual", "KHR_materials_variants"}  # At the root, they only list what nodes may use.
_IN_WORDS = {"KHR_lights_punctual": "the lights of", "KHR_materials_variants": "the material variants of"}


class Omission(NamedTuple):
    pointer: str
    what: str  # Follows "the artifact lacks".


def list_omissions(document: Document, scene: Scene, surfaces: Surfaces) -> list[Omission]:
    with reading(""):
        shown = [(index, node) for index, node in enumerate(document.items("nodes")) if scene.shown[index]]
        found = [each for index, node in shown for each in _extensions(node, f"/nodes/{index}")]
        for mesh in sorted({document.index("meshes", node["mesh"]) for _, node in shown if "mesh" in node}):
            found += _of_mesh(document.item("meshes", mesh), f"/meshes/{mesh}")
        for index, texture in enumerate(surfaces.textures):
            found += _extensions(texture, f"/textures/{index}")
        for index, material in enumerate(surfaces.materials):
            found += _extensions(material, f"/materials/{index}", only=surfaces.dangling)
        found += _of_clips(document)
        found += _extensions(scene.written, "/scenes")
        return [*found, *_extensions(document.json, "", skipped=_USED_ELSEWHERE)]


def _extensions(
    holder: Object, pointer: str, *, only: set[str] | None = None, skipped: set[str] | None = None
) -> Iterator[Omission]:
    names: Any = holder.get("extensions", ())
    for name in names if isinstance(names, dict) else ():
        if name not in _NO_LOSS and name not in (skipped or ()) and (only is None or name in only):
            yield Omission(f"{pointer}/extensions", f"{_IN_WORDS.get(name, 'the data of')} {name}")


def _of_mesh(mesh: Object, pointer: str) -> Iterator[Omission]:
    yield from _extensions(mesh, pointer)
    for place, primitive in enumerate(mesh["primitives"]):
        here = f"{pointer}/primitives/{place}"
        if draws_triangles(primitive):
            yield from _extensions(primitive, here)
            for name in sorted({name for target in primitive.get("targets", ()) for name in target}):
                if name not in _MORPHED and name.startswith(("TEXCOORD_", "COLOR_")):
                    yield Omission(f"{here}/targets", f"the morphs of {name}")
        elif "POSITION" in primitive["attributes"]:
            yield Omission(here, "points" if primitive["mode"] == 0 else "lines")


def _of_clips(document: Document) -> Iterator[Omission]:
    for index, clip in enumerate(document.items("animations")):
        for place, channel in enumerate(clip.get("channels", ())):
            path = channel["target"]["path"]
            if driven_by(document, channel) is None and (path == "pointer" or "node" in channel["target"]):
                what = f"the animation of {pointer_of(channel) or repr(path)}"
                yield Omission(f"/animations/{index}/channels/{place}", what)
