"""The selftest's fixture: a two-joint panel, as an artifact and as static geometry worked out in closed form.

The panel stands from y = 0 to 2 and bends at y = 1. It is lopsided, with fanned normals and a normal map, so that a
wrong reflection, normal or tangent shows. Its mesh node is displaced and mirrored, which skinning must ignore.
"""

import hashlib
import io
from typing import NamedTuple

import numpy as np
from PIL import Image as Picture

from ..formats.arrays import Array, Floats, Ints
from ..formats.limits import PORTABLE
from ..formats.model import (
    Attribute,
    Clips,
    Draws,
    Geometry,
    Image,
    Model,
    Nodes,
    Primitives,
    Skins,
    Surfaces,
    TrackPath,
)
from ..formats.records import Clip, ImageInfo, Mesh, Provenance, Skin
from ..formats.writer import write_artifact
from ..runtime.rest import with_rest_data
from .renderer.assets import Part

SLIDE, BEND = 0, 1  # Its clips, each one second long.
_UPPER_JOINT = np.array([0.0, 1.0, 0.0])
_SLIDE_OFFSET = np.array([1.0, 0.25, 0.5])  # Of the upper joint, at the end of the clip.
_BEND_ANGLES = np.radians([-30, -150])  # About X, at the two keys. Half-way is a right angle, whose matrix is exact.

_ROW, _COLUMN = np.divmod(np.arange(15), 3)
_POSITIONS = np.column_stack([(_COLUMN * (1 - _ROW / 8) - 1) / 2, _ROW / 2, np.zeros(15)])
_NORMALS = np.array([(-0.6, 0, 0.8), (0, 0, 1), (0.6, 0, 0.8)], np.float32)[_COLUMN]
_TANGENTS = np.column_stack([_NORMALS[:, 2], np.zeros(15), -_NORMALS[:, 0], np.ones(15)])
_UVS = np.column_stack([_COLUMN / 2, 1 - _ROW / 4])
_UPPER_WEIGHTS = np.array([0, 0.25, 0.5, 1, 1])[_ROW]
_CORNERS = np.flatnonzero((_ROW < 4) & (_COLUMN < 2))
_TRIANGLES = (_CORNERS[:, None, None] + np.array([[0, 1, 4], [0, 4, 3]])).reshape(-1, 3)

_MATERIAL = {
    "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0.0, "roughnessFactor": 0.5},
    "normalTexture": {"index": 1},
    "doubleSided": True,
}


class PanelPose(NamedTuple):
    clip: int | None = None
    seconds: float = 0.0
    reflected: bool = False  # The joints' common ancestor is mirrored in X.
    x: float = 0.0  # Where the instance stands.


def _image(texels: Array) -> Image:
    file = io.BytesIO()
    Picture.fromarray(texels.astype(np.uint8)).save(file, "PNG")
    data = file.getvalue()
    return Image(ImageInfo("image/png", len(texels), len(texels), len(data), hashlib.sha256(data).hexdigest()), data)


def panel_surfaces() -> Surfaces:
    row, column = np.indices((32, 32)) // 8
    colors = np.array([(235, 140, 50), (50, 110, 190)])[(row + column) % 2]
    facets = np.array([[(188, 188, 223), (68, 188, 223)], [(188, 68, 223), (128, 128, 255)]])[row % 2, column // 2]
    return Surfaces([_MATERIAL], [{"source": 0}, {"source": 1}], [], [_image(colors), _image(facets)])


def _ints(*values: int) -> Ints:
    return np.array(values, np.int32)


def _floats(values: object) -> Floats:
    return np.array(values, np.float32)


def panel_artifact(reflected: bool) -> bytes:
    nodes = Nodes(
        parents=_ints(-1, 0, 1, -1),
        meshes=_ints(-1, -1, -1, 0),
        translations=_floats([(0, 0, 0), (0, 0, 0), _UPPER_JOINT, (3, -2, 1)]),
        rotations=_floats([(0, 0, 0, 1)] * 4),
        scales=_floats([(-1 if reflected else 1, 1, 1), (1, 1, 1), (1, 1, 1), (-1, 1, 1)]),
        morph_weights=_floats([]),
        roots=_ints(0, 3),
        names=["root", "lower", "upper", "panel"],
        extras={},
    )
    attributes = Attribute.TANGENTS | Attribute.UV0 | Attribute.INFLUENCES
    geometry = Geometry(
        Primitives(_ints(0), _ints(0), _ints(attributes), _ints(15), _ints(len(_TRIANGLES)), _ints(0), _ints(0), {}),
        _TRIANGLES.astype(np.uint32),
        _floats(_POSITIONS),
        _floats(_NORMALS),
        _floats(_TANGENTS),
        _floats(_UVS),
        joints=np.outer(_UPPER_WEIGHTS > 0, (0, 1, 0, 0)).astype(np.uint16),
        weights=_floats([(1 - weight, weight, 0, 0) for weight in _UPPER_WEIGHTS]),
    )
    inverse_binds = _floats([np.eye(3, 4), np.column_stack([np.eye(3), -_UPPER_JOINT])])
    clips = Clips(
        [Clip(1.0, 1, "slide"), Clip(1.0, 1, "bend")],
        nodes=_ints(2, 2),
        paths=_ints(TrackPath.TRANSLATION, TrackPath.ROTATION),
        interpolations=_ints(0, 0),
        timelines=_ints(0, 0),
        timeline_lengths=_ints(2),
        times=_floats([0, 1]),
        translations=_floats([_UPPER_JOINT, _UPPER_JOINT + _SLIDE_OFFSET]),
        rotations=_floats([(np.sin(half), 0, 0, np.cos(half)) for half in _BEND_ANGLES / 2]),
        scales=np.zeros((0, 3), np.float32),
        weights=_floats([]),
    )
    model = Model(
        PORTABLE,
        nodes,
        [Mesh(0)],
        geometry,
        Draws(_ints(3), _ints(0), _ints(0)),
        Skins([Skin(0, 2)], _ints(1, 2), inverse_binds, np.zeros((2, 2, 3), np.float32)),
        clips,
        panel_surfaces(),
        np.zeros((2, 3), np.float32),
        None,
        Provenance(4),
    )
    return write_artifact(with_rest_data(model))


def _scaled_across_x(vectors: Floats, factors: Array) -> Floats:
    """Multiply y + iz by complex factors."""
    across = (vectors[:, 1] + 1j * vectors[:, 2]) * factors
    return np.column_stack([vectors[:, 0], across.real, across.imag])


def static_panel(pose: PanelPose) -> Part:
    """The posed panel, with no matrix, palette or quaternion.

    A vertex with weight w slides by w times the joint's offset. A bend by an angle a multiplies y + iz, measured from
    the joint, by c = 1 - w + w exp(ia). It does the same to tangents and normals, and scales a normal's x by
    |c|². Both are left for the shader to normalise, since rounding them here as well would cost the last bit.
    """
    slide = _SLIDE_OFFSET * (pose.seconds if pose.clip == SLIDE else 0)
    angle = np.interp(pose.seconds, (0, 1), _BEND_ANGLES) if pose.clip == BEND else 0
    factors = 1 - _UPPER_WEIGHTS + _UPPER_WEIGHTS * np.exp(1j * angle)
    positions = _UPPER_JOINT + _scaled_across_x(_POSITIONS - _UPPER_JOINT, factors) + np.outer(_UPPER_WEIGHTS, slide)
    normals = _scaled_across_x(_NORMALS, factors)
    normals[:, 0] *= factors.real**2 + factors.imag**2
    side = -1 if pose.reflected else 1
    return Part(
        positions * (side, 1, 1) + (pose.x, 0, 0),
        normals * (side, 1, 1),
        _TRIANGLES[:, [0, 2, 1]] if pose.reflected else _TRIANGLES,
        material=0,
        tangents=np.column_stack([_scaled_across_x(_TANGENTS, factors) * (side, 1, 1), np.full(len(normals), side)]),
        uv0=_UVS,
    )
