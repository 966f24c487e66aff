"""Named sets of options. A released preset never changes: a better set gets a new name. Imports nothing heavy."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..formats.errors import OptionError

PRESET = "preset"  # The key in rigc.toml and among typed flags. Jobs and manifests have the options themselves.


class Preset(NamedTuple):
    purpose: str
    options: Mapping[str, Any]  # Fields of CompileOptions.


_COMMON = {"fit": True, "profile": "wide", "tolerance": "0.05%"}
_WEB = _COMMON | {"textures": "webp", "max_texture": 2048, "prune": True, "glb": "meshopt"}

PRESETS = {
    "web": Preset("The smallest download, for three.js and Babylon.js.", _WEB),
    "mobile": Preset(
        "Less GPU memory and fewer triangles at a distance. It needs the extra rigc[ktx2].",
        _WEB | {"textures": "ktx2", "max_texture": 1024, "lods": ("0.2%", "0.5%", "2%")},
    ),
    "engine": Preset("A GLB without compression extensions, for Godot, Bevy and Blender.", _COMMON | {"glb": "plain"}),
}


def with_preset(given: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of CompileOptions: those given, over those of the preset that `given` names, if any."""
    fields = dict(given)
    name = fields.pop(PRESET, None)
    if name is None:
        return fields
    if not isinstance(name, str) or name not in PRESETS:
        raise OptionError(f"the preset must be one of {', '.join(PRESETS)}, not {name!r}")
    return {**PRESETS[name].options, **fields}
