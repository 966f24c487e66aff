"""Which glTF extensions are read, which are carried, and findings for the rest."""

from ...formats.findings import Finding, error, info, warning
from ...formats.materials import IMAGE_EXTENSIONS, texture_slots
from ...formats.records import Json
from ..errors import label, pointer_to
from .schema import Document

_READ = frozenset(
    {
        "EXT_meshopt_compression",
        "KHR_draco_mesh_compression",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
        "KHR_texture_transform",
        *IMAGE_EXTENSIONS,
    }
)
_INSTANCING = "EXT_mesh_gpu_instancing"
_MATERIAL_KINDS = (
    "anisotropy clearcoat diffuse_transmission dispersion emissive_strength ior iridescence pbrSpecularGlossiness "
    "sheen specular transmission unlit volume"
)
_MATERIALS = frozenset(f"KHR_materials_{kind}" for kind in _MATERIAL_KINDS.split())
# Known not to change what the meshes are, so they can be left out even where a file requires them.
_HARMLESS = frozenset({"KHR_lights_punctual", "KHR_materials_variants", "KHR_xmp_json_ld"})


def has_unknown_extension(material: dict[str, Json]) -> bool:
    return isinstance(extensions := material.get("extensions"), dict) and not extensions.keys() <= _MATERIALS


def check_instancing(document: Document, holders: list[int]) -> list[Finding]:
    """Refuse GPU instances even where they are declared optional: without them, most of the copies would vanish."""
    nodes = [node for node in holders if _INSTANCING in (document.nodes[node].extensions or ())]
    if not nodes:
        return []
    subject = label("node", nodes[0], document.nodes[nodes[0]].name)
    message = f"{subject} draws copies through {_INSTANCING}, which is not supported"
    hint = "Export without GPU instances: leave out gltfpack's -mi, or give `gltf-transform optimize` --instance false."
    pointer = pointer_to("nodes", nodes[0], "extensions", _INSTANCING)
    return [error("EXTENSION_UNSUPPORTED", pointer, message, hint, count=len(nodes), name=_INSTANCING)]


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
            for name in owner.extensions or ():
                places.setdefault(name, pointer_to(kind, index, "extensions", name))
    for index, mesh in enumerate(document.meshes):
        for place, primitive in enumerate(mesh.primitives):
            for name in primitive.extensions or ():
                places.setdefault(name, pointer_to("meshes", index, "primitives", place, "extensions", name))
    known = _READ | _MATERIALS | places.keys()
    unplaced = {name: at for at, name in enumerate(document.extensions_used) if name not in known}
    if unplaced:
        carried = _carried_names(document)
        places |= {name: f"/extensionsUsed/{at}" for name, at in unplaced.items() if name not in carried}
    hint = "Nothing to do, unless your engine needs it: then load it from the source."
    findings = [
        warning("EXTENSION_LEFT_OUT", pointer, f"the data of the extension {name} is left out", hint, name=name)
        for name, pointer in places.items()
        if name not in _READ and name != _INSTANCING
    ]
    if count := len(document.cameras):
        message = (
            "the camera is left out; its node stays"
            if count == 1
            else f"{count} cameras are left out; their nodes stay"
        )
        findings.append(info("CAMERA_LEFT_OUT", "/cameras", message, hint, count=count))
    return findings


def _carried_names(document: Document) -> set[str]:
    slots = [slot for material in document.materials for _, slot in texture_slots(material)]
    owners = [owner.get("extensions") for owner in (*document.materials, *document.samplers, *slots)]
    return {name for extensions in owners if isinstance(extensions, dict) for name in extensions}
