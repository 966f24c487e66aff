"""A checkpoint: a world's document and clock, with its artifacts' content ids. `World.load` restores one."""

import json
import os

from .library import locate
from .world import World
from .world_file import CHECKPOINT_FORMAT, MAX_WORLD_BYTES, WorldError, fault


def checkpoint_bytes(world: World, folder: str) -> bytes:
    """The file that is to lie in `folder`. The ids are those of the artifacts as the world read them."""
    world.present()  # What cannot be drawn could not be restored.
    document, artifacts = world.document, world.artifacts
    document.pop("$schema", None)
    paths = {written: _path_from(folder, locate(world.folder, written)) for written in artifacts}
    for table in document.get("models", {}).values():
        table["artifact"] = paths[table["artifact"]]
    ids = {paths[written]: artifact.content_id for written, artifact in artifacts.items()}
    checkpoint = {"format": CHECKPOINT_FORMAT, "artifacts": ids, "world": document}
    for text in (json.dumps(checkpoint, indent=2), json.dumps(checkpoint, separators=(",", ":"))):
        if len(text) < MAX_WORLD_BYTES:
            return f"{text}\n".encode()
    message = f"its checkpoint would be larger than {MAX_WORLD_BYTES >> 20} MiB, and so could not be read"
    raise WorldError(world.name, fault("RESOURCE_LIMIT", (), message, "Use `grid` for many copies of a model."))


def _path_from(folder: str, file: str) -> str:
    try:
        file = os.path.relpath(file, os.path.realpath(folder))
    except ValueError:  # On another drive.
        file = os.path.abspath(file)
    return file.replace(os.sep, "/")
