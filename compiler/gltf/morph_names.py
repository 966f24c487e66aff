"""The names of morph targets, which exporters put in three places. An artifact has them in the mesh's extras."""

import json

from ...formats.findings import Finding, warning
from ...formats.records import Json
from ..errors import label
from .leniency import tidy
from .schema import Document, Primitive

_KEY = "targetNames"


def extras_with_names(
    document: Document, index: int, primitives: list[Primitive], count: int, findings: list[Finding]
) -> Json:
    """The mesh's extras, with the names from its primitives' extras or its targets' accessors if it has none."""
    mesh = document.meshes[index]
    if not count or _listed(mesh.extras):
        return mesh.extras
    names = next(filter(None, (_listed(each.extras) for each in primitives)), None)
    names = names or _on_accessors(document, primitives, count, findings)
    if not any(names):
        return mesh.extras
    if mesh.extras is not None and not isinstance(mesh.extras, dict):
        message = f"the morph names of {label('mesh', index, mesh.name)} are left out: its extras are not an object"
        hint = "Make the mesh's extras an object, which can hold `targetNames`."
        findings.append(warning("MORPH_NAMES_LEFT_OUT", f"/meshes/{index}/extras", message, hint, name=mesh.name or ""))
        return mesh.extras
    padded = [*names, *[None] * count][:count]
    return (mesh.extras or {}) | {_KEY: [name or str(target) for target, name in enumerate(padded)]}


def _listed(extras: Json) -> list[str | None]:
    """Empty unless some target has a name."""
    listed = extras.get(_KEY) if isinstance(extras, dict) else None
    names = [name if isinstance(name, str) else None for name in listed] if isinstance(listed, list) else []
    return names if any(names) else []


def _on_accessors(
    document: Document, primitives: list[Primitive], count: int, findings: list[Finding]
) -> list[str | None]:
    """Empty if several targets all have one name, which then says what the accessors hold and not which they are."""
    names: list[str | None] = [None] * count
    for primitive in primitives:
        for target, deltas in enumerate(primitive.targets):
            for accessor in (deltas[key] for key in ("POSITION", "NORMAL", "TANGENT") if key in deltas):
                if not names[target] and accessor < len(document.accessors) and document.accessors[accessor].name:
                    name = json.loads(bytes(document.accessors[accessor].name).decode(errors="replace"))
                    path = ("accessors", accessor, "name")
                    names[target] = tidy(name, path, findings) if isinstance(name, str) else None
    return names if count == 1 or len(set(names)) > 1 else []
