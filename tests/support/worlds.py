"""Small artifacts for worlds to place, and ways to look at what a world gives."""

from dataclasses import fields, is_dataclass
from functools import cache

import numpy as np
import pytest

from rigc.runtime.scene.world_file import WorldError

from . import rigs
from .compiling import compiled
from .gltf_builder import Track


def _shrinking_limb():
    gltf = rigs.limb(clip=False)
    gltf.clip("shrink", Track(1, "scale", [0, 1], [[1, 1, 1], [0, 0, 0]]))
    return gltf


# Name: a builder, and compile options.
_MODELS = {
    "limb": (rigs.limb, {}),
    "small": (rigs.limb, {"unit_scale": 0.01}),
    "shrinking": (_shrinking_limb, {}),
    "crate": (rigs.crate, {}),
    "one": (lambda: rigs.limb(1, clip=False), {}),
    "chain64": (lambda: rigs.chain(64, clip=False), {}),
    "chain65": (lambda: rigs.chain(65, clip=False), {"profile": "wide"}),
}
FRONT = {"position": [0, 0, 10], "target": [0, 0, 0], "height": 4}  # As support.drawing's FLAT_CAMERA.


@cache
def artifact_bytes(name):
    build, options = _MODELS[name]
    return compiled(build(), **options).artifact


def stocked_folder(tmp_path):
    """For `pytest.fixture`: a folder with limb.rig, crate.rig and the others above."""
    for name in _MODELS:
        (tmp_path / f"{name}.rig").write_bytes(artifact_bytes(name))
    return tmp_path


def refused(call, *arguments, **keys):
    """The first error of the WorldError that the call raises."""
    with pytest.raises(WorldError) as caught:
        call(*arguments, **keys)
    return next(finding for finding in caught.value.findings if finding.severity == "error")


def flattened(value):
    """Every field of a presentation as a flat {place: value}, by code that shares nothing with the stored form."""
    if is_dataclass(value):
        parts = {"class": type(value).__name__} | {field.name: getattr(value, field.name) for field in fields(value)}
    elif isinstance(value, tuple | list | np.ndarray):
        parts = {"length": len(value)} | dict(enumerate(value))
    else:
        return {(): value}
    return {(key, *place): leaf for key, part in parts.items() for place, leaf in flattened(part).items()}
