"""The small records that an artifact keeps as JSON, in its META section."""

from typing import Annotated, Any

import msgspec

from .census import Census

Json = Any
Count = Annotated[int, msgspec.Meta(ge=0, le=2**31 - 1)]
Metres = Annotated[float, msgspec.Meta(ge=0)]
Sha256 = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{64}\Z")]


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class Mesh(Record, frozen=True):
    source_index: Count
    target_count: Count = 0
    name: str | None = None
    extras: Json = None  # By convention holds `targetNames`.
    dropped_targets: tuple[Count, ...] = ()  # By --prune: their indices in the source, rising.
    lost_weights: tuple[Count, ...] = ()  # Those of them to which a clip gave a weight.


class Skin(Record, frozen=True):
    source_index: Count
    joint_count: Count
    skeleton: Count | None = None  # A node id.
    name: str | None = None
    extras: Json = None
    added_joints: Count = 0  # The last so many are rigid parts that --merge-draws made joints of.


class Clip(Record, frozen=True):
    duration: Annotated[float, msgspec.Meta(ge=0)]  # Seconds: the source's last key, though its track be folded.
    track_count: Count
    name: str | None = None
    extras: Json = None
    source_index: Count | None = None  # None if it is the clip's own. See Model.source_clips.
    rest_tracks: tuple[tuple[Count, ...], ...] = ()  # For each TrackPath, the nodes whose track --prune left out.


class ImageEncoding(Record, frozen=True):
    """What --textures chose for an image, and what it measured where the meshes sample it."""

    codec: str  # "webp", "webp-lossless", "etc1s", "uastc", or "source" for the source's own file.
    source_bytes: Count
    quality: Count | None = None  # What it is held to; None is lossless. Only UASTC's may be below what was asked.
    score: float | None = None  # SSIMULACRA 2, of colour.
    degrees: float | None = None  # The mean error of normals.
    levels: float | None = None  # The mean error, of 255, of the worst channel of data or alpha.
    measured_side: Count | None = None  # The longest, if the source was resized before it was found to be flat.


class ImageInfo(Record, frozen=True):
    mime_type: str
    width: Count
    height: Count
    byte_count: Count
    sha256: Sha256
    resized: bool = False  # Made smaller than the source's.
    name: str | None = None
    extras: Json = None
    encoding: ImageEncoding | None = None


class Repair(Record, frozen=True):
    """A kind of repair that was made, and the furthest that it moves a vertex over the test poses."""

    code: str
    distance: Metres = 0.0


class Edit(Record, frozen=True):
    """An option that has made the model differ from its source, and the value that it was given."""

    option: str
    value: Json = None

    def __str__(self) -> str:
        return f"{self.option} = {msgspec.json.encode(self.value).decode()}"


class Accuracy(Record, frozen=True):
    """What a lossy artifact promises, and what was measured against the exact one."""

    tolerance: Metres
    measured: Metres
    clip: Count | None = None  # Where the worst error is; None for the rest pose or a probe pose.
    seconds: float = 0.0
    holds_axes: bool = False  # The tolerance covers each node's axes too: see AXIS_LEVER.


class Simplification(Record, frozen=True):
    """How the mesh itself was simplified."""

    error: Metres  # The furthest that its surface and the full one part over the test poses.
    full_triangles: Count


class Provenance(Record, frozen=True):
    """How the model relates to its source. No path, clock or compiler version, since the content id covers it."""

    source_nodes: Count  # Nodes from this id on were added by the compiler.
    scene: Count | None = None  # The selected scene's index; None if the source has no scene.
    scene_name: str | None = None
    scene_extras: Json = None
    # Already applied, as the scale of an added root node. A factory has it written even where it is 1, as ids need.
    unit_scale: float = msgspec.field(default_factory=lambda: 1.0)
    copyright: str | None = None
    asset_extras: Json = None
    extras: Json = None
    repairs: tuple[Repair, ...] = ()
    simplified: Simplification | None = None
    accuracy: Accuracy | None = None
    edits: tuple[Edit, ...] = ()  # In the order in which they were made.
    node_sources: tuple[Count, ...] = ()  # The source index of each of the `source_nodes`; empty if it is their own.
    required_extensions: tuple[str, ...] = ()  # Those of the materials that the source required.
    pruned_nodes: tuple[str, ...] = ()  # The names of those that --prune-nodes left out and that had no track,
    pruned_animated_nodes: tuple[str, ...] = ()  # and of those that had one.
    # Groups of the source's draws, each a node and a place in its mesh. The first of a group now stands for them all.
    merged_draws: tuple[tuple[tuple[Count, Count], ...], ...] = ()


class Metadata(Record, frozen=True):
    """The META section."""

    provenance: Provenance
    census: Census
    node_names: list[str | None] = []
    node_extras: dict[int, Json] = {}
    meshes: list[Mesh] = []
    primitive_extras: dict[int, Json] = {}
    skins: list[Skin] = []
    clips: list[Clip] = []
    materials: list[dict[str, Json]] = []
    textures: list[dict[str, Json]] = []
    samplers: list[dict[str, Json]] = []
    images: list[ImageInfo] = []
    optional_sections: dict[str, Sha256] = {}  # Of the decoded bytes, by tag. Through these the content id covers them.
