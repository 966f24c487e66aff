"""Compares the names and extras by which a game finds things, such as the names of morph targets."""

import math
import re
from collections.abc import Iterator
from typing import Any

from ...formats.findings import Finding, error
from ...formats.model import Model
from ..reference.document import is_absent
from ..reference.source import Label, Source
from .hints import REPORT

_SURROGATE = re.compile("[\ud800-\udfff]")
_SHOWN = 60  # Characters of a value.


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
            for index, label in labels:
                before, after = (_plain(getattr(each, field)) or None for each in (written.get(index, Label()), label))
                if before != after:
                    wrong[index] = before, after
            if wrong:
                index, (before, after) = next(iter(wrong.items()))
                message = f"this is {_shown(before)} in the source and {_shown(after)} in the artifact"
                name = str(written.get(index, Label()).name or "")
                yield error(
                    "VERIFY_STRUCTURE", f"/{kind}/{index}/{field}", message, REPORT, count=len(wrong), name=name
                )
