"""What an animation channel drives, whether it says so itself or through KHR_animation_pointer."""

import re
from typing import NamedTuple

from .document import Document, Object

PATHS = ("translation", "rotation", "scale", "weights")

_OF_NODE = re.compile(r"/nodes/([0-9]+)/(?:(translation|rotation|scale|weights)|weights/([0-9]+))")


class Driven(NamedTuple):
    node: int
    path: str
    morph: int | None = None  # If it is one morph weight alone.


def pointer_of(channel: Object) -> str | None:
    extensions = channel["target"].get("extensions") if channel["target"]["path"] == "pointer" else None
    own = extensions.get("KHR_animation_pointer") if isinstance(extensions, dict) else None
    return own["pointer"] if isinstance(own, dict) and isinstance(own.get("pointer"), str) else None


def driven_by(document: Document, channel: Object) -> Driven | None:
    """None unless it is a node's transform or morph weights."""
    target = channel["target"]
    if "node" in target and target["path"] in PATHS:
        return Driven(document.index("nodes", target["node"]), target["path"])
    if match := _OF_NODE.fullmatch(pointer_of(channel) or ""):
        node, path, morph = match.groups()
        return Driven(document.index("nodes", int(node)), path or "weights", None if path else int(morph))
    return None
