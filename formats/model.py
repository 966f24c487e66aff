"""The model records that the compiler builds, the writer stores and the reader returns.

Tables are flat arrays, so that a pass covers a whole model in one call. An index of -1 means none. Matrices act on
column vectors and are held as their top three rows. Quaternions are x, y, z, w. Records are never changed in
place: derive one with `dataclasses.replace`, or the quicker `replacing.replace`.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, offsets_of
from .census import Census
from .limits import RIGID_FORMAT, SKINNED_FORMAT, WIDE_FORMAT, Format, Profile
from .records import Clip, ImageInfo, Json, Mesh, Provenance, Skin


class Attribute(IntEnum):
    """Bits that say which optional vertex arrays a primitive uses."""

    TANGENTS = 1
    UV0 = 2
    UV1 = 4
    COLORS = 8
    INFLUENCES = 16


class VertexArray(NamedTuple):
    """One array of a Geometry. `layout.SECTIONS` has its type and width."""

    name: str  # The field of Geometry.
    section: str
    semantic: str  # The attribute in glTF.
    bit: int = 0  # The Attribute of the primitives that use it; 0 if all do.

    def is_in(self, attributes: int) -> bool:
        return attributes & self.bit == self.bit


VERTEX_ARRAYS = (
    VertexArray("positions", "POSN", "POSITION"),
    VertexArray("normals", "NORM", "NORMAL"),
    VertexArray("tangents", "TANG", "TANGENT", Attribute.TANGENTS.value),
    VertexArray("uv0", "UV_0", "TEXCOORD_0", Attribute.UV0.value),
    VertexArray("uv1", "UV_1", "TEXCOORD_1", Attribute.UV1.value),
    VertexArray("colors", "COLR", "COLOR_0", Attribute.COLORS.value),
    VertexArray("joints", "JNTS", "JOINTS_0", Attribute.INFLUENCES.value),
    VertexArray("weights", "WGTS", "WEIGHTS_0", Attribute.INFLUENCES.value),
)
MORPH_ARRAYS = (
    VertexArray("morph_positions", "MPOS", "POSITION"),
    VertexArray("morph_normals", "MNRM", "NORMAL"),
    VertexArray("morph_tangents", "MTAN", "TANGENT"),
)


class TrackPath(IntEnum):
    TRANSLATION = 0
    ROTATION = 1
    SCALE = 2
    WEIGHTS = 3


class Interpolation(IntEnum):
    LINEAR = 0
    STEP = 1
    CUBICSPLINE = 2


@dataclass(frozen=True, eq=False)
class Nodes:
    """Every node of the source under its source index, then the nodes that the compiler added.

    A parent may come after its child. Nodes outside the selected scene stay, without a mesh.
    """

    parents: Ints  # int32 (n,)
    meshes: Ints  # int32 (n,)
    translations: Floats  # float32 (n, 3)
    rotations: Floats  # float32 (n, 4)
    scales: Floats  # float32 (n, 3)
    morph_weights: Floats  # float32, flat: each node's rest weights. See Model.morph_weight_offsets.
    roots: Ints  # int32: the selected scene's root nodes.
    names: list[str | None]
    extras: dict[int, Json]

    def __len__(self) -> int:
        return len(self.parents)


@dataclass(frozen=True, eq=False)
class Primitives:
    """Triangle lists, grouped by mesh in mesh order. Every array is int32 (p,)."""

    meshes: Ints
    materials: Ints
    attributes: Ints  # Attribute bits.
    vertex_counts: Ints
    triangle_counts: Ints
    target_counts: Ints  # The mesh's morph targets.
    source_indices: Ints  # Its place in the source mesh; the parts of a split primitive share it.
    extras: dict[int, Json]

    def __len__(self) -> int:
        return len(self.meshes)

    @cached_property
    def vertex_offsets(self) -> Ints:
        return offsets_of(self.vertex_counts)

    @cached_property
    def triangle_offsets(self) -> Ints:
        return offsets_of(self.triangle_counts)

    @cached_property
    def morph_offsets(self) -> Ints:
        return offsets_of(self.vertex_counts.astype(np.int64) * self.target_counts)

    def vertices(self, primitive: int) -> slice:
        return slice(*self.vertex_offsets[primitive : primitive + 2].tolist())

    def triangles(self, primitive: int) -> slice:
        return slice(*self.triangle_offsets[primitive : primitive + 2].tolist())

    def morphs(self, primitive: int) -> slice:
        """Rows of a morph array that reshape to (targets, vertices, 3)."""
        return slice(*self.morph_offsets[primitive : primitive + 2].tolist())


@dataclass(frozen=True, eq=False)
class Level:
    """A level of detail: fewer triangles for each primitive, over its own vertices."""

    error: float  # Metres, a float32: the furthest that its surface and the full one part over the test poses.
    triangle_counts: Ints  # int32 (p,), each at least 1.
    triangles: Ints  # uint32 (t, 3), as in Geometry.

    @cached_property
    def triangle_offsets(self) -> Ints:
        return offsets_of(self.triangle_counts)

    def triangles_of(self, primitive: int) -> Ints:
        return self.triangles[slice(*self.triangle_offsets[primitive : primitive + 2].tolist())]


@dataclass(frozen=True, eq=False)
class Geometry:
    """The vertices of all primitives, end to end. Every vertex is used by a triangle.

    An optional array is None if no primitive uses it, and has zeros in the rows of those that do not.
    """

    primitives: Primitives
    triangles: Ints  # uint32 (t, 3), counted from the primitive's first vertex.
    positions: Floats  # float32 (v, 3)
    normals: Floats  # float32 (v, 3), unit length.
    tangents: Floats | None = None  # float32 (v, 4), unit length; w is 1 or -1.
    uv0: Floats | None = None  # float32 (v, 2)
    uv1: Floats | None = None  # float32 (v, 2)
    colors: Floats | None = None  # float32 (v, 4), linear RGBA.
    joints: Ints | None = None  # uint16 (v, 4): places in the drawing skin; 0 in a lane without weight.
    weights: Floats | None = None  # float32 (v, 4), summing to 1.
    morph_positions: Floats | None = None  # float32 (m, 3) deltas; None only if there is no morph target.
    morph_normals: Floats | None = None
    morph_tangents: Floats | None = None
    levels: tuple[Level, ...] = ()  # Levels 1 and up, ever coarser. Level 0 is `triangles`.


@dataclass(frozen=True, eq=False)
class Draws:
    """One row for each primitive of each node's mesh, by node and then by primitive. Every array is int32 (d,).

    The skin belongs to the draw, since a split mesh uses several. A draw without one is rigid.
    """

    nodes: Ints
    primitives: Ints
    skins: Ints

    def __len__(self) -> int:
        return len(self.nodes)


@dataclass(frozen=True, eq=False)
class Skins:
    """The joints of all drawn skins, end to end."""

    records: list[Skin]
    joints: Ints  # int32 (j,) node ids.
    inverse_binds: Floats  # float32 (j, 3, 4)
    # float32 (j, 2, 3): min and max POSITION of the vertices that weigh each joint, before morphs and before the
    # inverse bind. A joint without weight has +inf and -inf.
    influence_bounds: Floats

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def offsets(self) -> Ints:
        return offsets_of([skin.joint_count for skin in self.records])

    def span(self, skin: int) -> slice:
        return slice(*self.offsets[skin : skin + 2].tolist())


@dataclass(frozen=True, eq=False)
class Clips:
    """The tracks of all clips, end to end, in the source's order.

    Tracks share timelines. A track's values are rows of the array for its path: one a key, or three a key
    (in-tangent, value, out-tangent) for CUBICSPLINE. A morph track has that many rows for each target, target
    fastest. See Model.value_offsets. A constant track has one key.
    """

    records: list[Clip]
    nodes: Ints  # int32 (k,)
    paths: Ints  # int32 (k,) TrackPath
    interpolations: Ints  # int32 (k,) Interpolation
    timelines: Ints  # int32 (k,)
    timeline_lengths: Ints  # int32 (l,)
    times: Floats  # float32, flat: seconds, rising strictly within a timeline.
    translations: Floats  # float32 (rows, 3)
    rotations: Floats  # float32 (rows, 4); keys have unit length and the source's sign.
    scales: Floats  # float32 (rows, 3)
    weights: Floats  # float32 (rows,)

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def track_offsets(self) -> Ints:
        return offsets_of([clip.track_count for clip in self.records])

    @cached_property
    def timeline_offsets(self) -> Ints:
        return offsets_of(self.timeline_lengths)

    @cached_property
    def key_counts(self) -> Ints:
        """For each track."""
        return self.timeline_lengths[self.timelines]

    def tracks(self, clip: int) -> slice:
        return slice(*self.track_offsets[clip : clip + 2].tolist())

    def values(self, path: int) -> Floats:
        return (self.translations, self.rotations, self.scales, self.weights)[path]


@dataclass(frozen=True, eq=False)
class Image:
    info: ImageInfo
    data: bytes | None  # None for an external image whose folder is not known.


@dataclass(frozen=True, eq=False)
class Surfaces:
    """Materials, textures and samplers as glTF JSON objects, whose indices point into these lists."""

    materials: list[dict[str, Json]]
    textures: list[dict[str, Json]]
    samplers: list[dict[str, Json]]
    images: list[Image]


@dataclass(frozen=True, eq=False)
class Collision:
    """Every draw's triangles at rest, in model space and in draw order, wound counter-clockwise from outside."""

    vertices: Floats  # float32 (n, 3)
    triangles: Ints  # uint32 (t, 3)


@dataclass(frozen=True, eq=False)
class Model:
    profile: Profile
    nodes: Nodes
    meshes: list[Mesh]
    geometry: Geometry
    draws: Draws
    skins: Skins
    clips: Clips
    surfaces: Surfaces
    rest_bounds: Floats  # float32 (2, 3): min and max in metres; of the scene's node origins if nothing is drawn.
    collision: Collision | None
    provenance: Provenance
    # By a tag of four ASCII characters: data that a reader may skip, as those of earlier releases will.
    optional_sections: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def format(self) -> Format:
        if not len(self.skins):
            return RIGID_FORMAT
        return WIDE_FORMAT if self.profile == WIDE_FORMAT.profile else SKINNED_FORMAT

    @property
    def size(self) -> float:
        """The diagonal of the rest bounds, in metres."""
        x, y, z = (self.rest_bounds[1].astype(np.float64) - self.rest_bounds[0]).tolist()
        return math.sqrt(x * x + y * y + z * z)

    @property
    def source_clips(self) -> list[int]:
        """The index that each clip has in the source."""
        return [at if clip.source_index is None else clip.source_index for at, clip in enumerate(self.clips.records)]

    @cached_property
    def target_counts(self) -> Ints:
        """Morph targets of each node."""
        return np.array([*(mesh.target_count for mesh in self.meshes), 0], np.int64)[self.nodes.meshes]

    @cached_property
    def morph_weight_offsets(self) -> Ints:
        return offsets_of(self.target_counts)

    @cached_property
    def value_counts(self) -> Ints:
        """Rows of each track in the value array of its path."""
        clips = self.clips
        rows = clips.key_counts * np.where(clips.interpolations == Interpolation.CUBICSPLINE, 3, 1)
        counts: Ints = rows * np.where(clips.paths == TrackPath.WEIGHTS, self.target_counts[clips.nodes], 1)
        return counts

    @cached_property
    def value_offsets(self) -> Ints:
        """The first row of each track in the value array of its path."""
        starts = np.zeros(len(self.clips.paths), np.int64)
        for path in TrackPath:
            tracks = np.flatnonzero(self.clips.paths == path.value)
            starts[tracks] = offsets_of(self.value_counts[tracks])[:-1]
        return starts


class SectionInfo(NamedTuple):
    tag: str
    codec: int
    stored_bytes: int
    decoded_bytes: int


@dataclass(frozen=True, eq=False)
class Artifact:
    """A checked artifact."""

    format: Format
    content_id: str  # 64 hex digits.
    model: Model
    census: Census
    file_bytes: int
    sections: tuple[SectionInfo, ...]
    external_images: bool
