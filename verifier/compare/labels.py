"""Compares the names and extras by which a game finds things, such as the names of morph targets."""

import math
import re
from collections.abc import Iterator
from typing import Any

from ...formats.findings import Finding, error, warning
from ...formats.model import Model
from ..reference.document import is_absent
from ..reference.labels import Label, listed_names
from ..reference.source import Source
from .hints import REPORT

_SURROGATE = re.compile("[\ud800-\udfff]")
_SHOWN = 60  # Characters of a value.
_OF_FILE = {"copyright": "/asset/copyright", "asset_extras": "/asset/extras", "extras": "/extras"}


def _plain(value: Any) -> Any:
    """Without what the reference skips or an artifact cannot hold: nulls, NaN and halves of surrogate pairs."""
    if isinstance(value, dict):
        items = {_plain(key): _plain(item) for key, item in value.items()}
        return {key: item for key, item in items.items() if not is_absent(key, item)}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def difference(before: Any, after: Any) -> str | None:
    """In words, if two names or extras differ."""
    before, after = (None if each in ("", [], {}) else each for each in (_plain(before), _plain(after)))
    return None if before == after else f"this is {_shown(before)} in the source and {_shown(after)} in the artifact"


def _labels(model: Model) -> dict[str, list[tuple[int, Label]]]:
    nodes = model.nodes
    return {
        "nodes": [(at, Label(nodes.names[at], nodes.extras.get(at))) for at in range(model.provenance.source_nodes)],
        "meshes": [(mesh.source_index, Label(mesh.name, mesh.extras)) for mesh in model.meshes],
        "skins": [(skin.source_index, Label(skin.name, skin.extras)) for skin in model.skins.records],
        "animations": [
            (at, Label(clip.name, clip.extras))
            for at, clip in zip(model.source_clips, model.clips.records, strict=True)
        ],
    }


def _shown(value: Any) -> str:
    text = "absent" if value is None else repr(value)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…"


def check_labels(source: Source, model: Model) -> Iterator[Finding]:
    """One finding for the names of each kind of object, and one for its extras."""
    for kind, labels in _labels(model).items():
        written = dict(enumerate(source.labels[kind]))
        for field in Label._fields:
            wrong = {}
            for place, (index, label) in enumerate(labels):
                before, after = (getattr(each, field) for each in (written.get(index, Label()), label))
                if (kind, field) == ("meshes", "extras") and index in source.morph_names:
                    before, after = _without_gathered_names(before, after)
                elif (kind, field) == ("animations", "name"):  # An edit may have given it another.
                    before = source.clips[place].name
                if before != after and (message := difference(before, after)):
                    wrong[index] = message
            for index, message in list(wrong.items())[:1]:
                name, pointer = str(written.get(index, Label()).name or ""), f"/{kind}/{index}/{field}"
                yield error("VERIFY_STRUCTURE", pointer, message, REPORT, count=len(wrong), name=name)
    yield from _check_morph_names(source, model)
    yield from _check_primitive_extras(source, model)
    yield from _check_file(source, model)


def _without_gathered_names(before: Any, after: Any) -> tuple[Any, Any]:
    """Morph names that a mesh did not have in its own extras are compared apart."""
    if listed_names(before) or not listed_names(after) or not isinstance(before, dict | None):
        return before, after
    return (before or {}) | {"targetNames": None}, after | {"targetNames": None}


def _check_morph_names(source: Source, model: Model) -> Iterator[Finding]:
    for mesh in model.meshes:
        if mesh.source_index not in source.morph_names:
            continue
        (names, on_accessors), stored = source.morph_names[mesh.source_index], listed_names(mesh.extras)
        written, pointer = source.labels["meshes"][mesh.source_index].extras, f"/meshes/{mesh.source_index}"
        if listed_names(written):
            continue
        wanted = [names.get(target, str(target)) for target in range(mesh.target_count)] if names else []
        if not (message := difference(wanted, list(stored.values()))):
            continue
        message = f"of the morph targets' names, {message}"
        # The first release kept those of a primitive's extras only there, and some extras have no room for them.
        if stored or (on_accessors and isinstance(written, dict | None)):
            yield error("VERIFY_STRUCTURE", pointer, message, REPORT, name=mesh.name or "")
        else:
            yield warning("VERIFY_LEFT_OUT", pointer, message, "Compile again.", name=mesh.name or "")


def _check_primitive_extras(source: Source, model: Model) -> Iterator[Finding]:
    table, draws = model.geometry.primitives, {(draw.mesh, draw.place): draw for draw in source.draws}
    for row, (mesh, place) in enumerate(zip(table.meshes.tolist(), table.source_indices.tolist(), strict=True)):
        draw = draws.get((model.meshes[mesh].source_index, place))
        if draw and (message := difference(draw.primitive.extras, table.extras.get(row))):
            yield error("VERIFY_STRUCTURE", f"{draw.pointer}/extras", message, REPORT, name=source.mesh_name(draw))
            return


def _check_file(source: Source, model: Model) -> Iterator[Finding]:
    provenance = model.provenance
    scene = "/scenes" if provenance.scene is None else f"/scenes/{provenance.scene}"
    for field, value in source.file_labels.items():
        if message := difference(value, getattr(provenance, field)):
            what = field.replace("_", "'s ")
            yield error("VERIFY_STRUCTURE", _OF_FILE.get(field, scene), f"of the {what}, {message}", REPORT)
