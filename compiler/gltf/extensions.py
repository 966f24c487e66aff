"""Which glTF extensions are read, which are carried, and findings for the rest."""

from ...formats.findings import Finding, error, info, warning
from ...formats.materials import IMAGE_EXTENSIONS, INDEXING_EXTENSIONS, drop_extensions, extensions_in
from ...formats.model import Surfaces
from ...formats.records import Json
from ..errors import pointer_to
from .schema import Document

POINTER = "KHR_animation_pointer"
VISIBILITY = "KHR_node_visibility"
INSTANCING = "EXT_mesh_gpu_instancing"

_READ = frozenset(
    {
        POINTER,
        VISIBILITY,
        INSTANCING,
        "EXT_meshopt_compression",
        "KHR_draco_mesh_compression",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
        "KHR_texture_transform",
        *IMAGE_EXTENSIONS,
    }
)
_MATERIAL_KINDS = (
    "anisotropy clearcoat diffuse_transmission dispersion emissive_strength ior iridescence pbrSpecularGlossiness "
    "sheen specular transmission unlit volume"
)
_MATERIALS = frozenset(f"KHR_materials_{kind}" for kind in _MATERIAL_KINDS.split())
# Known not to change what the meshes are, so they can be left out even where a file requires them.
_HARMLESS = frozenset({"KHR_lights_punctual", "KHR_materials_variants", "KHR_xmp_json_ld"})
_LOAD_IT = "Nothing to do, unless your engine needs it: then load it from the source."


def has_unknown_extension(material: dict[str, Json]) -> bool:
    extensions = material.get("extensions")
    return isinstance(extensions, dict) and not extensions.keys() <= _MATERIALS | INDEXING_EXTENSIONS


def drop_dangling(document: Document, holder: dict[str, Json], pointer: str, findings: list[Finding]) -> None:
    """Take out of a material or a sampler each extension whose indices point into something that is left out."""
    with_lists = {name for name, data in document.extensions.items() if b"[" in bytes(data)} - _READ - _MATERIALS
    for path in drop_extensions(holder, INDEXING_EXTENSIONS | with_lists):
        message = f"the data of the extension {path[-1]} is left out, with the objects that it names"
        findings.append(warning("EXTENSION_LEFT_OUT", pointer + pointer_to(*path), message, _LOAD_IT, name=path[-1]))


def still_required(document: Document, surfaces: Surfaces) -> tuple[str, ...]:
    """The extensions that the source requires and that its materials carry into the artifact."""
    if not document.extensions_required:
        return ()
    return tuple(sorted(set(document.extensions_required).intersection(extensions_in(surfaces.materials))))


def check_required(document: Document) -> list[Finding]:
    return [
        error(
            "EXTENSION_UNSUPPORTED",
            f"/extensionsRequired/{index}",
            f"the file cannot be read without the extension {name}, which is not supported",
            "Export the model without that extension.",
            name=name,
        )
        for index, name in enumerate(document.extensions_required)
        if name not in _READ | _MATERIALS | _HARMLESS
    ]


def report_left_out(document: Document) -> list[Finding]:
    """Name the cameras, and each extension whose data does not reach the artifact."""
    places = {name: pointer_to("extensions", name) for name in document.extensions}
    for kind in ("scenes", "nodes", "meshes", "skins", "animations", "images"):
        for index, owner in enumerate(getattr(document, kind)):
            if not owner.extensions:
                continue
            for name in owner.extensions:
                places.setdefault(name, pointer_to(kind, index, "extensions", name))
    for index, mesh in enumerate(document.meshes):
        for place, primitive in enumerate(mesh.primitives):
            for name in primitive.extensions or ():
                places.setdefault(name, pointer_to("meshes", index, "primitives", place, "extensions", name))
    known = _READ | _MATERIALS | places.keys()
    unplaced = {name: at for at, name in enumerate(document.extensions_used) if name not in known}
    if unplaced:
        carried = set(extensions_in([document.materials, document.samplers]))
        places |= {name: f"/extensionsUsed/{at}" for name, at in unplaced.items() if name not in carried}
    findings = [
        warning("EXTENSION_LEFT_OUT", pointer, f"the data of the extension {name} is left out", _LOAD_IT, name=name)
        for name, pointer in places.items()
        if name not in _READ
    ]
    if count := len(document.cameras):
        message = (
            "the camera is left out; its node stays"
            if count == 1
            else f"{count} cameras are left out; their nodes stay"
        )
        findings.append(info("CAMERA_LEFT_OUT", "/cameras", message, _LOAD_IT, count=count))
    return findings
