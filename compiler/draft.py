"""A model on its way through the passes, with what they need to know of its source."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..formats.arrays import Bools, Floats, Ints
from ..formats.model import Model, Skins
from ..formats.records import Accuracy
from ..formats.replacing import replace
from .errors import label

if TYPE_CHECKING:
    from msgspec import Raw

    from ..formats.writer.codecs.exact import Encoded
    from .gltf.clips import KeyTimes
    from .gltf.geometry import SourceVertices


class Culprits(NamedTuple):
    """The vertices of one primitive that share a fault."""

    primitive: int
    pointer: str  # To the source primitive.
    mesh_name: str
    amount: int
    vertex: int  # The row in the geometry of the first of them in the source.
    first: str  # That vertex, in words.

    def sentence(self, fault: str, detail: str = "") -> str:
        """`fault` and `detail` follow "vertices have" and the first vertex's name."""
        lead = "1 vertex has" if self.amount == 1 else f"{self.amount:,} vertices have"
        return f"{lead} {fault}: {'' if self.amount == 1 else 'the first is '}{self.first}{detail}"


class Glb(NamedTuple):
    data: bytes
    accuracy: Accuracy | None


@dataclass(frozen=True, eq=False)
class Draft:
    """Until it is checked, `model` may break any rule, and its influences have four lanes for each set. Until it is
    completed, a normal that is still to be made is zero and there is no rest data; the columns hold only that long."""

    model: Model
    source_vertices: Ints  # (v,) Each vertex's index in its source primitive.
    influence_sets: Ints  # (p,)
    weight_slacks: Floats  # (p,) How far from 1 the weights may sum.
    given_normals: Bools  # (p,)
    bind_rows: Floats  # (j, 4) The last row of each inverse bind.
    unit_root: int | None = None  # The node added for --unit-scale, which does not count as a common root.
    once_weighted: Ints | None = None  # For --prune-nodes: the nodes that had weight before --fit.
    # From the reader, each for the one pass that takes it up.
    unordered: "SourceVertices | None" = None  # The vertices, still in the file. The model's primitives are empty.
    key_times: "KeyTimes | None" = None
    extensions: "Mapping[str, Raw]" = field(default_factory=dict)  # The file's own, such as a VRM's table of bones.
    undrawn_skins: Callable[[], Skins] | None = None  # Reads them, in a file that draws none.
    # From rounding, for the writer: payloads that decode to exactly the model's arrays.
    encoded: "dict[str, Encoded] | None" = None
    # For --glb: the source's primitives that have no normals, as (mesh, place); and then the file.
    flat_shaded: frozenset[tuple[int, int]] = frozenset()
    glb: Glb | None = None

    def with_model(self, **changes: Any) -> "Draft":
        """For changes that leave the rows of primitives, vertices and joints where they are."""
        return replace(self, model=replace(self.model, **changes))

    def following(self, model: Model, primitives: Ints, vertices: Ints) -> "Draft":
        """The draft of an edited model, whose primitives and vertices were the given rows of this one's."""
        return replace(
            self,
            model=model,
            source_vertices=self.source_vertices[vertices],
            influence_sets=self.influence_sets[primitives],
            weight_slacks=self.weight_slacks[primitives],
            given_normals=self.given_normals[primitives],
        )

    def primitive_pointer(self, primitive: int) -> str:
        primitives = self.model.geometry.primitives
        mesh = self.model.meshes[primitives.meshes[primitive]]
        return f"/meshes/{mesh.source_index}/primitives/{primitives.source_indices[primitive]}"

    def node_label(self, node: int, kind: str = "node") -> str:
        return label(kind, node, self.model.nodes.names[node])

    def culprits(self, bad: Bools) -> Iterator[Culprits]:
        """Group the marked vertices by primitive."""
        if not np.count_nonzero(bad):
            return
        primitives = self.model.geometry.primitives
        for primitive in np.flatnonzero(np.logical_or.reduceat(bad, primitives.vertex_offsets[:-1])).tolist():
            span, mesh = primitives.vertices(primitive), self.model.meshes[primitives.meshes[primitive]]
            rows = np.flatnonzero(bad[span]) + span.start
            vertex = int(rows[self.source_vertices[rows].argmin()])
            first = f"vertex {self.source_vertices[vertex]} of {label('mesh', mesh.source_index, mesh.name)}"
            yield Culprits(primitive, self.primitive_pointer(primitive), mesh.name or "", len(rows), vertex, first)
