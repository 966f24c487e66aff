"""Limits on an asset's census and on a folder's. Imports nothing heavy."""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from ..formats.findings import Finding, Severity
from ..formats.results import AssetResult
from ..formats.units import format_distance
from .output.sizes import format_size

Limits = Mapping[str, float]  # By the key of a measure.


class Measure(NamedTuple):
    label: str
    code: str
    field: str  # Of an AssetResult.
    hint: str
    show: Callable[[float], str] = "{:,.0f}".format
    adds_up: bool = True  # A folder's figure is the sum; otherwise it is the largest.

    def of(self, asset: AssetResult) -> float:
        return attrgetter(self.field)(asset) or 0

    def over(self, assets: Sequence[AssetResult]) -> float:
        values = map(self.of, assets)
        return sum(values) if self.adds_up else max(values, default=0)


MEASURES = {
    "vertices": Measure(
        "vertices", "BUDGET_VERTICES", "census.vertices", "Compile with --simplify, or use fewer seams and hard edges."
    ),
    "triangles": Measure(
        "triangles", "BUDGET_TRIANGLES", "census.triangles", "Compile with --max-triangles or --simplify."
    ),
    "drawn_triangles": Measure(
        "drawn triangles",
        "BUDGET_TRIANGLES",
        "census.drawn_triangles",
        "Compile with --max-triangles or --simplify, or place fewer instances.",
    ),
    "joints": Measure(
        "joints",
        "BUDGET_JOINTS",
        "census.joints",
        "Compile with --prune-nodes, or export deforming bones only, in one skin.",
    ),
    "skin_joints": Measure(
        "joints in one skin",
        "BUDGET_JOINTS",
        "census.largest_skin",
        "Compile with --prune-nodes, or export deforming bones only.",
        adds_up=False,
    ),
    "influences": Measure(
        "influences on a vertex", "BUDGET_INFLUENCES", "census.influences", "Limit the weights.", adds_up=False
    ),
    "palette_matrices": Measure(
        "palette matrices",
        "BUDGET_PALETTE_MATRICES",
        "census.palette_matrices",
        "Compile with --merge-draws and --prune-nodes, or share materials.",
    ),
    "draw_calls": Measure(
        "draw calls", "BUDGET_DRAW_CALLS", "census.draws", "Compile with --merge-draws and --prune, or share materials."
    ),
    "texture_size": Measure(
        "texture size",
        "BUDGET_TEXTURE_SIZE",
        "census.largest_texture",
        "Downsize the texture, or compile with --max-texture.",
        "{:,.0f} px".format,
        adds_up=False,
    ),
    "file_bytes": Measure(
        "file size",
        "BUDGET_FILE_BYTES",
        "file_bytes",
        "Compile with --tolerance, --prune or --max-texture.",
        format_size,
    ),
    "glb_bytes": Measure(
        "GLB size", "BUDGET_GLB_BYTES", "glb_bytes", "Compile with --glb meshopt, --tolerance or --prune.", format_size
    ),
    "gpu_bytes": Measure(
        "GPU bytes", "BUDGET_GPU_BYTES", "census.gpu_bytes", "Use smaller textures (--max-texture).", format_size
    ),
    "engine_bytes": Measure(
        "engine bytes",
        "BUDGET_ENGINE_BYTES",
        "census.engine_bytes",
        "Compile with --tolerance and --prune for smaller buffers, and with --textures ktx2 or --max-texture.",
        format_size,
    ),
    "measured_error": Measure(
        "measured error",
        "BUDGET_MEASURED_ERROR",
        "measured_error",
        "Compile with a smaller --tolerance.",
        format_distance,
        adds_up=False,
    ),
}


def asset_overruns(asset: AssetResult, limits: Limits) -> list[Finding]:
    """One error for each limit that an asset with a census exceeds."""
    return [overrun(key, value, limit) for key, limit in limits.items() if (value := MEASURES[key].of(asset)) > limit]


def folder_overruns(assets: Sequence[AssetResult], limits: Limits) -> list[Finding]:
    """One error for each limit that the assets exceed together, with the largest contributors."""
    # A source and its artifact have one path, and count once if a run covers both.
    assets = list({asset.path or id(asset): asset for asset in assets if asset.census}.values()) if limits else []
    findings = []
    for key, limit in limits.items():
        measure = MEASURES[key]
        if (value := measure.over(assets)) > limit:
            largest = sorted(assets, key=measure.of, reverse=True)[:3]
            names = ", ".join(f"{a.source or a.artifact} ({measure.show(measure.of(a))})" for a in largest)
            findings.append(overrun(key, value, limit, " of all assets", f"; the largest: {names}"))
    return findings


def overrun(key: str, value: float, limit: float, scope: str = "", culprits: str = "") -> Finding:
    measure = MEASURES[key]
    message = (
        f"{measure.label}{scope}: {measure.show(value)} is {measure.show(value - limit)} over the budget"
        f" of {measure.show(limit)}{culprits}"
    )
    return Finding(measure.code, Severity.ERROR, "", message, measure.hint, name=key, figure=value)
