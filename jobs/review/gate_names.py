"""Finds each asset's name in a baseline, also after the file has been renamed. Imports nothing heavy."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from ...formats.names import composed, on_disk
from ...formats.results import AssetResult
from ...reports.baseline import RUN, Baseline, Known, file_of
from ..project.config import Config


class BaselineNames(NamedTuple):
    files: list[str]  # One for each asset.
    renamed: dict[str, str]  # From the baseline's name to the present one.


def baseline_names(assets: Sequence[AssetResult], config: Config, baseline: Baseline) -> BaselineNames:
    files = [file_of(asset) for asset in assets]
    if not baseline:
        return BaselineNames(files, {})
    for index, asset in enumerate(assets):
        # A build of one part of a project names its sources from that part, and the project's baseline from the top.
        if (inner := composed(config.names(files[index], asset.path).inner)) in baseline:
            files[index] = inner
    unclaimed: dict[str, list[str]] = {}
    for file in sorted(baseline.keys() - {RUN, *files}):
        for digest in _digests(baseline[file]):
            unclaimed.setdefault(digest, []).append(file)
    renamed: dict[str, str] = {}
    for index, asset in enumerate(assets):
        twins = [] if files[index] in baseline else [f for key in _digests(asset) for f in unclaimed.get(key, ())]
        # A copy is a new file with new findings, so the old name must be gone.
        if former := next((f for f in twins if f not in renamed and not _is_there(f, asset, config)), None):
            renamed[former], files[index] = files[index], former
    return BaselineNames(files, renamed)


def _digests(file: AssetResult | Known) -> list[str]:
    """The source's hash outlives a change of options, and the content id a change of line endings or URIs."""
    return [digest for digest in (file.source_sha256, file.content_id) if digest]


def _is_there(file: str, twin: AssetResult, config: Config) -> bool:
    """The run may cover only a part of the project, so the disk is asked."""
    path = composed((twin.path or "").replace(os.sep, "/"))
    folders = [path.removesuffix(file_of(twin)), *map(str, config.sources)]
    # A file that was named by itself may lie below the folder that the baseline's names start from.
    while (above := os.path.dirname(path)) != path:
        folders.append(path := above)
    return any(os.path.exists(on_disk(os.path.join(folder, file))) for folder in folders)
