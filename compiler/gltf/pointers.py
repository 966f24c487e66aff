"""KHR_animation_pointer. A channel that points at a node's transform or morph weights becomes an ordinary one."""

import json
import re

from ...formats.findings import Finding, warning
from ..errors import label
from .extensions import POINTER
from .schema import Document, PointedTarget, Target

_OF_NODE = re.compile(r"/nodes/([0-9]{1,9})/(translation|rotation|scale|weights)")
_OF_MORPH = re.compile(r"/nodes/([0-9]{1,9})/weights/([0-9]{1,9})")
_OWNER = re.compile(r"/(materials|nodes|meshes)/([0-9]{1,9})/.*", re.DOTALL)
_MOST_NAMED = 8


def resolve_pointers(document: Document, findings: list[Finding]) -> None:
    """Changes the document's channels, and says what those that are left out would drive."""
    for index, clip in enumerate(document.animations):
        others, clip.channels = {}, list(clip.channels)
        for place, channel in enumerate(clip.channels):
            if channel.target.path != "pointer" or (pointer := _pointer_of(channel.target)) is None:
                continue
            if match := _OF_NODE.fullmatch(pointer):
                channel.target = Target(node=int(match[1]), path=match[2])
            elif match := _OF_MORPH.fullmatch(pointer):
                channel.target = PointedTarget(node=int(match[1]), path=f"weights/{match[2]}", morph=int(match[2]))
            else:
                channel.target, others[place] = PointedTarget(path=pointer), pointer
        if others:
            driven = [_described(document, pointer) for pointer in dict.fromkeys(others.values())]
            listed = ", ".join(driven[:_MOST_NAMED])
            listed += f" and {len(driven) - _MOST_NAMED} more" if driven[_MOST_NAMED:] else ""
            message = f"in {label('clip', index, clip.name)}, the animation of {listed} is left out"
            hint = "Only translation, rotation, scale and morph weights are played. Bake the effect into those."
            place_pointer, name = f"/animations/{index}/channels/{min(others)}", clip.name or ""
            findings.append(warning("CHANNEL_LEFT_OUT", place_pointer, message, hint, count=len(others), name=name))


def _pointer_of(target: Target) -> str | None:
    try:
        pointer = json.loads(bytes(target.extensions))[POINTER]["pointer"]
    except (ValueError, KeyError, TypeError):
        return None
    return pointer.encode(errors="replace").decode() if isinstance(pointer, str) else None


def _described(document: Document, pointer: str) -> str:
    """With the name of the material, node or mesh, if it has one."""
    if (match := _OWNER.fullmatch(pointer)) and (owners := getattr(document, match[1])[int(match[2]) :][:1]):
        name = owners[0].get("name") if match[1] == "materials" else owners[0].name
        return f'{pointer} ("{name}")' if name else pointer
    return pointer
