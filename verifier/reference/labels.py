"""The names and extras of a source."""

from typing import Any, NamedTuple

from .document import Document, Object
from .errors import reading
from .primitives import count_targets, draws_triangles

_LABELLED = ("nodes", "meshes", "skins", "animations", "images")


class Label(NamedTuple):
    name: str | None = None
    extras: Any = None


class MorphNames(NamedTuple):
    """Those of a mesh that has none in its own extras."""

    names: dict[int, str]  # By target.
    on_accessors: bool  # Or else in a primitive's extras.


def read_labels(document: Document) -> dict[str, list[Label]]:
    """By glTF's name for each kind of object."""
    labels = {}
    for kind in _LABELLED:
        with reading(f"/{kind}"):
            labels[kind] = [Label(item.get("name"), item.get("extras")) for item in document.items(kind)]
    return labels


def file_labels(document: Document, scene: Object) -> dict[str, Any]:
    """What the file and its scene say of themselves."""
    asset = document.json["asset"]
    return {
        "copyright": asset.get("copyright"),
        "asset_extras": asset.get("extras"),
        "extras": document.json.get("extras"),
        "scene_name": scene.get("name"),
        "scene_extras": scene.get("extras"),
    }


def listed_names(extras: Any) -> dict[int, str]:
    names = extras.get("targetNames") if isinstance(extras, dict) else None
    listed = enumerate(names) if isinstance(names, list) else ()
    return {target: name for target, name in listed if name and isinstance(name, str)}


def morph_names(document: Document, index: int) -> MorphNames:
    with reading(f"/meshes/{index}"):
        mesh = document.item("meshes", index)
        primitives, count = list(filter(draws_triangles, mesh["primitives"])), count_targets(mesh)
        if listed_names(mesh.get("extras")):
            return MorphNames({}, False)
        for primitive in primitives:
            if names := listed_names(primitive.get("extras")):
                return MorphNames({target: name for target, name in names.items() if target < count}, False)
        names = {}
        for target, deltas in (each for primitive in primitives for each in enumerate(primitive.get("targets", ()))):
            for key in ("POSITION", "NORMAL", "TANGENT"):
                exists = key in deltas and deltas[key] < len(document.items("accessors"))
                if exists and isinstance(name := document.item("accessors", deltas[key]).get("name"), str) and name:
                    names.setdefault(target, name)
        # One name for all of several targets says what their accessors hold, and not which they are.
        telling = count == 1 or len(set(map(names.get, range(count)))) > 1
        return MorphNames(names if telling else {}, True)
