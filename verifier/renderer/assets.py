"""What the renderer is given to draw: plain arrays, glTF material objects and encoded images."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...formats.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Part:
    """One triangle list. Any float or integer width will do."""

    positions: Floats  # (v, 3)
    normals: Floats  # (v, 3)
    triangles: Ints  # (t, 3), counter-clockwise from the front.
    material: int = -1  # -1 is glTF's default material.
    tangents: Floats | None = None  # (v, 4). Without them a normal map follows the UVs' slope on the screen.
    uv0: Floats | None = None  # (v, 2)
    uv1: Floats | None = None
    colors: Floats | None = None  # (v, 4)
    joints: Ints | None = None  # (v, 4)
    weights: Floats | None = None  # (v, 4)
    morph_positions: Floats | None = None  # (targets, v, 3)
    morph_normals: Floats | None = None
    morph_tangents: Floats | None = None


class Draw(NamedTuple):
    part: int
    rest_palette: Floats | None = None  # (j, 3, 4) if the draw is skinned; it gives the bind-pose buffer.
    skin: int = -1  # Draws of one part with one skin share that buffer.


@dataclass(frozen=True, eq=False)
class Asset:
    parts: Sequence[Part]
    draws: Sequence[Draw]  # What a MeshObject's `draw` counts in.
    materials: Sequence[dict[str, Any]] = ()  # These three as in glTF.
    textures: Sequence[dict[str, Any]] = ()
    samplers: Sequence[dict[str, Any]] = ()
    images: Sequence[bytes | None] = ()  # Encoded files. None is one that could not be found.


class Vertices(NamedTuple):
    """A part's changing attributes, for one object in one frame."""

    positions: Floats
    normals: Floats
    tangents: Floats | None = None
