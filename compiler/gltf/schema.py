"""The glTF document as typed records. An index that is left out reads as -1.

The fields of numerous records are in the order that most exporters write, in which they are found soonest.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec

from ...formats.model import Interpolation, TrackPath
from ...formats.records import Json
from .tables import Table

Index = Annotated[int, msgspec.Meta(ge=0, le=2**31 - 1)]
Size = Annotated[int, msgspec.Meta(ge=0, le=2**48)]  # Small enough that size times stride fits in 64 bits.
Extensions = dict[str, Json] | None
Vector = tuple[float, float, float]

# Stands for a property that is only ever tested for presence, and so is not parsed.
ABSENT = msgspec.Raw()


class Object(msgspec.Struct, rename="camel", gc=False):
    pass


class Named(Object, kw_only=True):
    name: str | None = None
    extras: Json = None
    extensions: Extensions = None


class Asset(Object):
    version: str
    min_version: str | None = None
    copyright: str | None = None
    extras: Json = None


class Buffer(Object):
    byte_length: Size
    uri: str | None = None


class Meshopt(Object):
    buffer: Index
    byte_length: Size
    byte_stride: Annotated[int, msgspec.Meta(ge=1, le=256)]
    count: Size
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Size = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class ViewExtensions(Object):
    ext: Meshopt | None = msgspec.field(default=None, name="EXT_meshopt_compression")
    khr: Meshopt | None = msgspec.field(default=None, name="KHR_meshopt_compression")


class BufferView(Object):
    buffer: Index
    byte_length: Size
    byte_offset: Size = 0
    byte_stride: Annotated[int, msgspec.Meta(ge=0, le=4096)] = 0
    extensions: ViewExtensions | None = None


class SparseIndices(Object):
    buffer_view: Index
    component_type: Literal[5121, 5123, 5125]
    byte_offset: Size = 0


class SparseValues(Object):
    buffer_view: Index
    byte_offset: Size = 0


class Sparse(Object):
    count: Size
    indices: SparseIndices
    values: SparseValues


class Accessor(Object, kw_only=True):
    buffer_view: Index = -1
    byte_offset: Size = 0
    component_type: Annotated[int, msgspec.Meta(ge=5120, le=5126)]
    count: Size
    max: msgspec.Raw = ABSENT
    min: msgspec.Raw = ABSENT
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    normalized: bool = False
    sparse: Sparse | None = None
    name: msgspec.Raw = ABSENT  # Parsed only for a morph target.


class Draco(Object):
    buffer_view: Index
    attributes: dict[str, Index]


class Primitive(Object):
    attributes: dict[str, Index]
    indices: Index = -1
    material: Index = -1
    mode: Annotated[int, msgspec.Meta(ge=0, le=6)] = 4
    targets: tuple[dict[str, Index], ...] = ()
    extras: Json = None
    extensions: Extensions = None


class Mesh(Named):
    primitives: list[Primitive]
    weights: tuple[float, ...] = ()


class Node(Named):
    children: tuple[Index, ...] = ()
    mesh: Index = -1
    skin: Index = -1
    camera: Index = -1
    matrix: Annotated[tuple[float, ...], msgspec.Meta(min_length=16, max_length=16)] = ()
    translation: Vector = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    scale: Vector = (1.0, 1.0, 1.0)
    weights: tuple[float, ...] = ()


class Instancing(Object):
    attributes: dict[str, Index]


class Scene(Named):
    nodes: tuple[Index, ...] = ()


class Skin(Named):
    joints: tuple[Index, ...]
    inverse_bind_matrices: Index = -1
    skeleton: Index | None = None


class Target(Object, kw_only=True):
    node: Index = -1
    path: str
    extensions: msgspec.Raw = ABSENT


class PointedTarget(Target, kw_only=True):
    """What a pointer names, if no ordinary channel could: one morph weight of a node, or else something left out."""

    morph: int = -1


class Channel(Object):
    sampler: Index
    target: Target


class Sampler(Object):
    input: Index
    output: Index
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class Animation(Named):
    channels: Sequence[Channel] = []
    samplers: Sequence[Sampler] = []


class Image(Named):
    uri: str | None = None
    buffer_view: Index = -1
    mime_type: str | None = None


class Document(Object):
    asset: Asset
    scene: Index = -1
    scenes: list[Scene] = []
    nodes: list[Node] = []
    meshes: list[Mesh] = []
    skins: list[Skin] = []
    animations: list[Animation] = []
    accessors: Sequence[Accessor] = []
    buffer_views: Sequence[BufferView] = []
    buffers: list[Buffer] = []
    materials: list[dict[str, Json]] = []
    textures: list[dict[str, Json]] = []
    samplers: list[dict[str, Json]] = []
    images: list[Image] = []
    cameras: list[msgspec.Raw] = []
    extensions_used: list[str] = []
    extensions_required: list[str] = []
    extensions: dict[str, msgspec.Raw] = {}
    extras: Json = None


# Components. Nothing reads MAT2 or MAT3, so all that matters is that MAT2 does not pass for VEC4.
SHAPES = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 5, "MAT3": 9, "MAT4": 16}

ACCESSORS = Table(Accessor, type=list(SHAPES))
BUFFER_VIEWS = Table(BufferView)
CHANNELS = Table(Channel, path=[path.name.lower() for path in TrackPath])
SAMPLERS = Table(Sampler, interpolation=[kind.name for kind in Interpolation])
