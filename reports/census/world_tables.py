"""The tables of `rigc inspect` for a world: how much of each budget it uses, and who uses it."""

from collections.abc import Mapping
from typing import Any

from ...formats.results import AssetResult
from ..output.sizes import format_size
from ..output.summary import shown_name
from ..output.tables import Table, number, words
from .tables import COLUMNS

_FACTS = ("profile", "instances", "objects", "triangles", "shapes", "lights")
_ARTIFACT_COLUMNS = (
    words("artifact"),
    number("instances"),
    COLUMNS["palette_matrices"],
    COLUMNS["texture_bytes"],
    number("shared_bytes", "uploaded once", format_size),
    COLUMNS["gpu_bytes"],
)
_MODEL_COLUMNS = (
    words("name", "model"),
    words("artifact"),
    number("instances"),
    number("objects"),
    COLUMNS["triangles"],
    COLUMNS["palette_matrices"],
    number("gpu_bytes", "own GPU bytes", format_size),
)


def world_tables(asset: AssetResult) -> list[Table]:
    """`asset.details["world"]` is the world's `Budget`, as plain values."""
    budget: Mapping[str, Any] = asset.details["world"]
    palette, gpu = budget["palette_matrices"], budget["gpu_bytes"]
    facts = [(key, budget[key] if key == "profile" else f"{budget[key]:,}") for key in _FACTS]
    facts += [
        ("palette", f"{palette:,} of {budget['palette_limit']:,} ({palette / budget['palette_limit']:.0%})"),
        ("GPU bytes", f"{format_size(gpu)} of {format_size(budget['gpu_limit'])} ({gpu / budget['gpu_limit']:.0%})"),
    ]
    artifacts = [[use[column.key] for column in _ARTIFACT_COLUMNS] for use in budget["artifacts"]]
    if buffer := budget["palette_buffer_bytes"]:
        artifacts.append(["(palette buffer)", None, None, None, buffer, buffer])
    total = ["total", *(sum(row[place] or 0 for row in artifacts) for place in range(1, len(_ARTIFACT_COLUMNS)))]
    models = [[use[column.key] for column in _MODEL_COLUMNS] for use in budget["models"]]
    return [
        Table("summary", shown_name(asset), (words("fact"), words("value")), facts, headed=False),
        Table("artifacts", "Artifacts, by GPU bytes", _ARTIFACT_COLUMNS, artifacts, total),
        Table("models", "Models, by palette matrices", _MODEL_COLUMNS, models),
    ]
