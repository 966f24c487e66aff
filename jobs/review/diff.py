"""Compares two artifacts, or two folders of them. Sources are compiled in memory first."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace

from ...formats.errors import OptionError
from ...formats.findings import Finding, Severity, error
from ...formats.manifest import artifact_name
from ...formats.names import composed
from ...formats.results import AssetResult
from ...formats.units import Distance, format_distance
from ...reports.census.totals import FIGURES, figure, totals
from ...reports.diff.changes import compare_artifacts
from ...reports.diff.output import AssetDiff, Diff, Figures, motion_text
from ...reports.diff.rounding import is_rounding
from ...runtime.size import working_size
from ..project.config import Config
from .loading import load, run_all
from .targets import Kind, Survey, Target, kind_of, survey
from .validate_output import missing_artifact

Sides = tuple[AssetResult | None, AssetResult | None]
Compared = tuple[AssetDiff, Sides]


def diff_paths(
    old: str,
    new: str,
    config: Config,
    flags: Mapping[str, Any],
    max_move: Distance | None,
    workers: int | None = None,
    asset_root: str | None = None,
) -> Diff:
    """Files of two folders are paired by name, then by content. Two single files are paired whatever their names."""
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

    def compare(pairs: Mapping[str, str]) -> dict[str, Compared]:
        """`pairs` has the old name of each new one."""
        targets = [(before.get(was), after.get(name)) for name, was in pairs.items()]
        calls = [partial(compare_targets, name, *pair, max_move) for name, pair in zip(pairs, targets, strict=True)]
        # The source of a pair, if it has one, decides whether it is safe to run in this process.
        leads = [max(filter(None, pair), key=lambda target: target.kind is Kind.SOURCE) for pair in targets]
        answers = run_all(calls, leads, "Comparing", workers, slow=True)
        return {
            name: found or (AssetDiff(name, "unreadable", findings=result.findings), (None, None))
            for name, (result, found) in zip(pairs, answers, strict=True)
        }

    compared = compare({name: name for name in sorted({*before, *after})})
    for name, errors in _lost(surveys[1], new).items():
        if name in compared:
            compared[name] = AssetDiff(name, "unreadable", findings=errors), compared[name][1]
    renames = _renames(compared, *(_source_hashes(*side) for side in zip(surveys, (old, new), strict=True)))
    for name, (asset, sides) in compare(renames).items():
        status = "renamed" if asset.status == "unchanged" else asset.status
        compared[name] = replace(asset, status=status, was=renames[name]), sides
        del compared[renames[name]]
    assets = [asset for asset, _ in compared.values()]
    sums = [totals([side for _, sides in compared.values() if (side := sides[index])]) for index in range(2)]
    findings = [
        *surveys[0].findings,
        *surveys[1].findings,
        *([] if after else [surveys[1].nothing_found()]),
    ]
    return Diff(assets, _differing(*sums), findings)


def compare_targets(
    name: str, old: Target | None, new: Target | None, max_move: Distance | None
) -> tuple[AssetResult, Compared]:
    (was, before), (now, after) = (load(target) if target else (None, None) for target in (old, new))
    result = now or was
    assert result is not None
    if errors := (
        *_errors(was.findings if was else (), "the old version"),
        *_errors(now.findings if now else (), "the new version"),
    ):
        return result, (AssetDiff(name, "unreadable", findings=errors), (None, None))
    figures = _differing(*({key: figure(side, key) if side else None for key in FIGURES} for side in (was, now)))
    if before is None or after is None:
        return result, (AssetDiff(name, "added" if after else "removed", figures), (was, now))
    if before.content_id == after.content_id:
        return result, (AssetDiff(name, "unchanged", figures), (was, now))
    changes, motion = compare_artifacts(before, after)
    limit = max_move.metres(working_size(before.model)) if max_move else math.inf
    findings = []
    if motion.distance > limit and not is_rounding(before.model, after.model, motion.distance):
        message = f"the surface moved {motion_text(motion)}; the limit is {format_distance(limit)}"
        finding = error("DIFF_MOVE_LIMIT", "", message, "Undo the change, or raise --max-move if it is meant.")
        findings.append(replace(finding, distance=motion.distance) if math.isfinite(motion.distance) else finding)
    return result, (AssetDiff(name, "changed", figures, changes, motion, tuple(findings)), (was, now))


def _by_name(found: Survey, path: str, only_name: str | None) -> dict[str, Target]:
    """Named by their path below the argument, so that a part of an output folder can be compared with a copy."""
    if only_name:
        return {only_name: found.targets[0]} if found.targets else {}
    targets: dict[str, Target] = {}
    for target in (target for target in found.targets if target.kind is not Kind.WORLD):
        name = _name_below(path, target.file.location)
        targets[name if artifact_name(name) in targets else artifact_name(name)] = target
    return targets


def _renames(compared: Mapping[str, Compared], *source_hashes: Mapping[str, str]) -> dict[str, str]:
    """The removed name of each added one that has the same content, or was made from the same source."""

    def marks(side: int, status: str, by_name: bool) -> Iterator[tuple[str, tuple[str, str]]]:
        for name, (asset, sides) in compared.items():
            if asset.status == status and (result := sides[side]):
                for digest in filter(None, (result.content_id, result.source_sha256, source_hashes[side].get(name))):
                    yield name, (os.path.basename(name) if by_name else "", digest)

    renames: dict[str, str] = {}
    taken = set()
    for by_name in (True, False):  # Among copies, a file that has only moved to another folder keeps its partner.
        removed: dict[tuple[str, str], list[str]] = {}
        for name, mark in marks(0, "removed", by_name):
            removed.setdefault(mark, []).append(name)
        for name, mark in marks(1, "added", by_name):
            if name not in renames and (was := next((old for old in removed.get(mark, ()) if old not in taken), None)):
                renames[name] = was
                taken.add(was)
    return renames


def _source_hashes(found: Survey, path: str) -> dict[str, str]:
    return {
        _name_below(path, os.path.join(os.path.realpath(output.path), entry.artifact)): entry.content.sha256
        for output in found.outputs
        for entry in output.entries
        if entry.artifact and entry.content
    }


def _lost(found: Survey, path: str) -> dict[str, tuple[Finding, ...]]:
    """Why the new side lacks an artifact that its manifest accounts for. That is a failure, and no removal."""
    lost = {}
    for output in found.outputs:
        for entry in output.absent():
            name = _name_below(path, os.path.join(os.path.realpath(output.path), artifact_name(entry.source)))
            causes = [missing_artifact(entry)] if entry.artifact else entry.findings
            lost[name] = tuple(_errors(causes, "the new version"))
    return lost


def _name_below(path: str, location: str) -> str:
    folder = path if os.path.isdir(path) else os.path.dirname(path) or os.curdir
    return composed(os.path.relpath(location, os.path.realpath(folder)).replace(os.sep, "/"))


def _errors(findings: Iterable[Finding], side: str) -> list[Finding]:
    return [replace(f, message=f"{side}: {f.message}") for f in findings if f.severity is Severity.ERROR]


def _differing(old: Mapping[str, float | None], new: Mapping[str, float | None]) -> Figures:
    return {key: (old[key], new[key]) for key in FIGURES if old[key] != new[key]}
