"""A file of `--clips`. Only its nodes and clips are used, so its meshes and skins need not be sound."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .clips import Clip, read_clip
from .document import Document
from .errors import reading
from .hierarchy import Hierarchy, read_hierarchy
from .primitives import count_targets


class Donor(NamedTuple):
    name: str  # The file's.
    hierarchy: Hierarchy
    clips: list[Clip]


def read_donor(path: Path, *, roots: Sequence[Path] = ()) -> Donor:
    """Raises SourceError. URIs must stay inside `roots`."""
    document = Document(path, roots)
    hierarchy, target_counts = read_hierarchy(document), {}
    for index, node in enumerate(document.items("nodes")):
        if "mesh" in node:
            with reading(f"/nodes/{index}"):
                target_counts[index] = count_targets(document.item("meshes", node["mesh"]))
    clips = [read_clip(document, index, target_counts) for index in range(len(document.items("animations")))]
    return Donor(path.name, hierarchy, clips)
