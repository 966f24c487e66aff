"""Compares two artifacts, or two folders of them. Sources are compiled in memory first."""

import math
import os
from collections.abc import Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace

from ..formats.errors import OptionError
from ..formats.findings import Finding, Severity, error
from ..formats.manifest import artifact_name
from ..formats.results import AssetResult
from ..formats.units import Distance, format_distance
from ..reports.census import FIGURES, figure, totals
from ..reports.changes import compare_artifacts
from ..reports.diff_output import AssetDiff, Diff, Figures, motion_text
from .config import Config
from .loading import load, run_all
from .targets import Kind, Survey, Target, kind_of, survey

Sides = tuple[AssetResult | None, AssetResult | None]


def diff_paths(
    old: str,
    new: str,
    config: Config,
    flags: Mapping[str, Any],
    max_move: Distance | None,
    workers: int | None = None,
    asset_root: str | None = None,
) -> Diff:
    """Files of two folders are paired by name. Two single files are paired whatever their names."""
    folders = [kind_of(path) in (Kind.OUTPUT, Kind.FOLDER) for path in (old, new)]
    if folders[0] != folders[1]:
        raise OptionError("give two files or two folders, not one of each")
    if Kind.WORLD in (kind_of(old), kind_of(new)):
        raise OptionError("diff compares models, not worlds")
    surveys = [survey([path], config, flags, asset_root=asset_root) for path in (old, new)]
    before, after = (
        _by_name(found, path, None if folders[0] else os.path.basename(new))
        for found, path in zip(surveys, (old, new), strict=True)
    )
    names = sorted({*before, *after})
    calls = [partial(compare_targets, name, before.get(name), after.get(name), max_move) for name in names]
    # The source of a pair, if it has one, decides whether it is safe to run in this process.
    leads = [max(filter(None, (before.get(n), after.get(n))), key=lambda t: t.kind is Kind.SOURCE) for n in names]
    assets, sides = [], []
    for name, (result, found) in zip(names, run_all(calls, leads, "Comparing", workers, slow=True), strict=True):
        assets.append(found[0] if found else AssetDiff(name, "unreadable", findings=result.findings))
        sides.append(found[1] if found else (None, None))
    sums = [totals([side for pair in sides if (side := pair[index])]) for index in range(2)]
    findings = [
        *surveys[0].findings,
        *surveys[1].findings,
        *([] if names else [surveys[1]._replace(paths=(old, new)).nothing_found()]),
    ]
    return Diff(assets, _differing(*sums), findings)


def compare_targets(
    name: str, old: Target | None, new: Target | None, max_move: Distance | None
) -> tuple[AssetResult, tuple[AssetDiff, Sides]]:
    (was, before), (now, after) = (load(target) if target else (None, None) for target in (old, new))
    result = now or was
    assert result is not None
    if errors := (*_errors(was, "the old version"), *_errors(now, "the new version")):
        return result, (AssetDiff(name, "unreadable", findings=errors), (None, None))
    figures = _differing(*({key: figure(side, key) if side else None for key in FIGURES} for side in (was, now)))
    if before is None or after is None:
        return result, (AssetDiff(name, "added" if after else "removed", figures), (was, now))
    if before.content_id == after.content_id:
        return result, (AssetDiff(name, "unchanged", figures), (was, now))
    changes, motion = compare_artifacts(before, after)
    limit = max_move.metres(before.model.size) if max_move else math.inf
    findings = []
    if motion.distance > limit:
        message = f"the surface moved {motion_text(motion)}; the limit is {format_distance(limit)}"
        finding = error("DIFF_MOVE_LIMIT", "", message, "Undo the change, or raise --max-move if it is meant.")
        findings.append(replace(finding, distance=motion.distance) if math.isfinite(motion.distance) else finding)
    return result, (AssetDiff(name, "changed", figures, changes, motion, tuple(findings)), (was, now))


def _by_name(found: Survey, path: str, only_name: str | None) -> dict[str, Target]:
    """Named by their path below the argument, so that a part of an output folder can be compared with a copy."""
    if only_name:
        return {only_name: found.targets[0]} if found.targets else {}
    folder = path if os.path.isdir(path) else os.path.dirname(path) or os.curdir
    targets: dict[str, Target] = {}
    for target in (target for target in found.targets if target.kind is not Kind.WORLD):
        name = os.path.relpath(target.file.location, os.path.realpath(folder)).replace(os.sep, "/")
        targets[name if artifact_name(name) in targets else artifact_name(name)] = target
    return targets


def _errors(result: AssetResult | None, side: str) -> list[Finding]:
    findings = result.findings if result else ()
    return [replace(f, message=f"{side}: {f.message}") for f in findings if f.severity is Severity.ERROR]


def _differing(old: Mapping[str, float | None], new: Mapping[str, float | None]) -> Figures:
    return {key: (old[key], new[key]) for key in FIGURES if old[key] != new[key]}
