"""Remembers what the model rules found for each content id, so that a build with no changes reads no artifact."""

import contextlib
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec

from ... import __version__
from ...formats.errors import OptionError
from ...formats.findings import Finding
from ...formats.results import AssetResult
from ..files.atomic import write_atomically
from ..files.hashes import WORK_FOLDER, signature
from ..project.config import ModelRules

Memo = dict[str, tuple[Finding, ...]]


def remembered_findings(
    assets: Sequence[AssetResult], rules: Sequence[ModelRules | None], output: Path
) -> dict[int, tuple[Finding, ...]]:
    """The findings of `rules[i]` for `assets[i]`, by index, for the artifacts that a compile has left in `output`."""
    path = output / WORK_FOLDER / "gate.2.json"
    digest = cache(_digest)
    keys = {
        index: f"{asset.content_id}:{digest(each)}"
        for index, (asset, each) in enumerate(zip(assets, rules, strict=True))
        if each and asset.artifact
    }
    stored = _read(path)
    memo = {key: stored[key] for key in keys.values() if key in stored}
    failures: Memo = {}
    if new := {key: index for index, key in keys.items() if key not in memo}:
        from .checking import check_target
        from .loading import examine_all
        from .targets import file_target

        targets = [file_target(str(output / str(assets[i].artifact)))._replace(rules=rules[i]) for i in new.values()]
        for key, (result, _) in zip(new, examine_all(check_target, targets, "Checking"), strict=True):
            (memo if result.census else failures)[key] = result.findings
        with contextlib.suppress(OSError):  # Without the memo the next build is slower, and no less right.
            write_atomically(path, msgspec.json.encode(memo))
    return {index: memo[key] if key in memo else failures[key] for index, key in keys.items()}


def _digest(rules: ModelRules) -> str:
    digest = hashlib.sha256(ascii((__version__, rules)).encode())
    if rules.skeleton:
        if signature(str(rules.skeleton)) is None:
            raise OptionError(f"the skeleton {rules.skeleton} is not a file")
        digest.update(rules.skeleton.read_bytes())
    return digest.hexdigest()[:16]


def _read(path: Path) -> Memo:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Memo) if signature(str(path)) else {}
    except (OSError, ValueError):
        return {}
