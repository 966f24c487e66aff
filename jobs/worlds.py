"""Worlds and checkpoints as files that commands check and write."""

import os

import msgspec

from ..formats.errors import OptionError
from ..formats.results import AssetResult
from ..runtime.scene.checkpoint import checkpoint_bytes
from ..runtime.scene.world import StrPath, World, compile_world
from .files.atomic import write_atomically


def check_world(location: str, name: str | None, path: str) -> AssetResult:
    """Its counts are `details["world"]`. It has no census, since the budgets of rigc.toml are those of one model."""
    result = compile_world(location)
    details = {} if result.budget is None else {"world": msgspec.to_builtins(result.budget)}
    return AssetResult(name, None, "passed" if result.ok else "failed", result.findings, path=path, details=details)


def save_checkpoint(world: World, path: StrPath) -> None:
    """Write the world's state, with its clock and its artifacts' content ids. `World.load` restores it."""
    if not os.fspath(path).lower().endswith(".json"):
        raise OptionError(f"a checkpoint is JSON: name it like level.checkpoint.json, not {os.fspath(path)!r}")
    write_atomically(path, checkpoint_bytes(world, os.path.dirname(path) or os.curdir))
