"""Turns a presentation's objects into instance records, palettes, bounds and draw calls."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats
from ...formats.limits import INSTANCE_BYTES, Profile
from ...runtime.bounds import FLOAT32_PADDING
from ...runtime.geometry import REFLECTION
from ...runtime.scene.presentation import MeshObject, PresentationError
from ...runtime.transforms import determinants, is_singular, multiply
from . import deform
from .assets import Draw, Vertices
from .catalog import Catalog, object_bytes, over_budget
from .device import Gpu
from .meshes import Mesh, box_of, pack_extras, pack_vertices
from .pipelines import mesh_pipeline
from .resources import FrameStore


class Call(NamedTuple):
    color_pipeline: str
    shadow_pipeline: str
    material: Gpu
    streams: list[tuple[Gpu, int]]  # A buffer and an offset for each vertex slot after the instance's.
    indices: Gpu
    index_count: int
    skinned: bool


def _mesh_of(item: MeshObject, catalog: Catalog) -> tuple[Mesh, Draw]:
    resident = catalog.residents[item.asset]
    draw = resident.asset.draws[item.draw]
    return resident.meshes[draw.part], draw


def check_objects(
    objects: Sequence[MeshObject], vertices: Mapping[str, Vertices], catalog: Catalog, profile: Profile
) -> None:
    """The catalog has room for one object for each draw. Any more must fit in what the budget has left."""
    parts = {item.id: _mesh_of(item, catalog)[0].part for item in objects}
    needed = catalog.bytes - catalog.reserved_bytes + sum(map(object_bytes, parts.values()))
    if needed > profile.gpu_bytes:
        raise over_budget("the scene needs", needed, profile, f"its catalog alone takes {catalog.bytes:,}")
    for name, (positions, normals, tangents) in vertices.items():
        count = len(parts[name].positions) if name in parts else -1
        if not (positions.shape == normals.shape == (count, 3) and (tangents is None or tangents.shape == (count, 4))):
            raise PresentationError("PRESENTATION_INVALID", f"the vertices given for {name!r} fit no such object")


def _moved_boxes(matrices: Floats, boxes: Floats) -> Floats:
    """The box around (n, 2, 3) boxes that (n, 3, 4) matrices have moved, with room for float32 rounding."""
    middles, halves = (boxes[:, 1] + boxes[:, 0]) / 2, (boxes[:, 1] - boxes[:, 0]) / 2
    linear, origins = matrices[..., :3], matrices[..., 3]
    centers = (linear @ middles[..., None])[..., 0] + origins
    reach = (np.abs(linear) @ (halves + FLOAT32_PADDING * (np.abs(middles) + halves))[..., None])[..., 0]
    reach += FLOAT32_PADDING * np.abs(origins)
    return np.array([(centers - reach).min(axis=0), (centers + reach).max(axis=0)])


def _posed_bounds(mesh: Mesh, own: Vertices | None, matrices: Floats, skinned: bool) -> Floats:
    """A skinned vertex lies among the places where its joints would each put it, so within their boxes' box."""
    if not skinned:
        return _moved_boxes(matrices, (mesh.box if own is None else box_of(own.positions))[None])
    drift = 0 if own is None else box_of(own.positions - mesh.part.positions)
    return _moved_boxes(matrices, mesh.joint_boxes + drift) if len(matrices) else np.zeros((2, 3))


def _center(mesh: Mesh, own: Vertices | None, transform: Floats, palette: Floats | None) -> Floats:
    """From the posed vertices, so that the order of blending does not depend on how they came to be there."""
    positions = (own or mesh.base).positions
    if palette is not None:
        positions = deform.skinned_positions(mesh.part, positions, palette)
    center: Floats = box_of(positions @ transform[:, :3].T).mean(axis=0) + transform[:, 3]
    return center


def _is_mirrored(matrices: Floats) -> bool:
    signs = np.sign(determinants(matrices[~is_singular(matrices)]))
    return bool(len(signs) and signs.max() < 0)


def _columns(matrices: Floats, reflected: bool) -> Floats:
    """(..., 4, 4) in WGSL's order, corrected for the reflected variant if that is what they will move."""
    columns = np.zeros((*matrices.shape[:-2], 4, 4), np.float32)
    columns[..., :3] = np.swapaxes(matrices * REFLECTION if reflected else matrices, -1, -2)
    columns[..., 3, 3] = 1
    return columns


class Batch:
    """One frame's objects, uploaded and ready to be recorded in any number of passes."""

    def __init__(
        self,
        objects: Sequence[MeshObject],
        vertices: Mapping[str, Vertices],
        catalog: Catalog,
        store: FrameStore,
        cpu_skinning: bool,
    ) -> None:
        self._catalog, self._store, self._cpu_skinning = catalog, store, cpu_skinning
        objects = [item for item in objects if _mesh_of(item, catalog)[0].variants]
        self.bounds = np.empty((len(objects), 2, 3))
        self.blended = np.zeros(len(objects), np.bool_)
        self.centers = np.zeros((len(objects), 3))  # Of the blended objects, which are sorted by them.
        self.visible = np.array([item.visible for item in objects], np.bool_)
        self.casts_shadow = np.array([item.casts_shadow for item in objects], np.bool_)
        self._records = np.zeros((len(objects), INSTANCE_BYTES // 16, 4), np.float32)
        self._palettes: list[Floats] = []
        self._palette_offset = 0
        self.calls = [self._plan(index, item, vertices.get(item.id)) for index, item in enumerate(objects)]
        if objects:
            self._instances = store.upload("instances", self._records, "VERTEX")
        if self._palettes:
            store.device.queue.write_buffer(catalog.palettes, 0, np.concatenate(self._palettes))

    def record(self, recorder: Gpu, index: int) -> None:
        call = self.calls[index]
        recorder.set_bind_group(1, call.material)
        if call.skinned:
            recorder.set_bind_group(2, self._catalog.palette_group)
        recorder.set_vertex_buffer(0, self._instances, index * INSTANCE_BYTES)
        for slot, (buffer, offset) in enumerate(call.streams, 1):
            recorder.set_vertex_buffer(slot, buffer, offset)
        recorder.set_index_buffer(call.indices, "uint32")
        recorder.draw_indexed(call.index_count)

    def _plan(self, index: int, item: MeshObject, own: Vertices | None) -> Call:
        mesh, draw = _mesh_of(item, self._catalog)
        transform = np.asarray(item.transform, np.float64)
        palette = None if item.palette is None else np.asarray(item.palette, np.float64)
        if own is None and mesh.targets:
            own = deform.morphed(mesh.part, np.zeros(0) if item.morph_weights is None else item.morph_weights)
        moving = transform[None] if palette is None else multiply(transform, palette[mesh.skinned_needs.joints])
        self.bounds[index] = _posed_bounds(mesh, own, moving, palette is not None)
        mirrored = _is_mirrored(moving) if item.mirrored is None else item.mirrored

        placing = "rigid" if palette is None else "cpu" if self._cpu_skinning else "skinned"
        if placing == "cpu" and palette is not None:
            own = deform.skinned(mesh.part, own or mesh.base, multiply(transform, palette))
            transform, palette = np.eye(3, 4), None
        # Vertices of the object's own stay as they are, and take only the reversed winding from the variant.
        reflected = mirrored and own is None
        variant = mesh.variants[mirrored]
        streams = [(variant.vertices, 0), (variant.tangents, 0)] if own is None else self._upload(item, mesh, own)
        extras = mesh.extras if item.heat_joints is None else self._heat(item, mesh, draw)
        bind_pose = self._bind_pose(item, mesh, draw) if placing == "cpu" or item.noise is not None else None
        # A pipeline wants every slot filled. The vertex buffer is long enough to stand in, and its values are ignored.
        streams += [(extras or variant.vertices, 0), (bind_pose or variant.vertices, 0)]

        record = self._records[index]
        record[:4] = _columns(transform, reflected and palette is None)
        record[4] = *(item.tint if item.heat_joints is None else (1, 1, 1)), extras is not None
        record[5] = *item.emission, self._palette_offset
        if item.noise is not None:
            record[6, :3] = 1 / item.noise.cell, item.noise.strength, item.noise.space == "world"
        record[6, 3] = item.heat_joints is not None
        if palette is not None:
            streams.append((mesh.influences, 0))
            self._palettes.append(_columns(palette, reflected))
            self._palette_offset += len(palette)

        surfaces = self._catalog.residents[item.asset].surfaces
        surface = surfaces[mesh.part.material]
        if item.heat_joints is not None:
            surface = surfaces[-1]._replace(double_sided=surface.double_sided)
        if surface.blended:
            self.blended[index], self.centers[index] = True, _center(mesh, own, transform, palette)
        # CPU-skinned vertices are in the world, so the rigid pipelines serve for their shadows and their blending.
        static = "rigid" if placing == "cpu" else placing
        return Call(
            mesh_pipeline("color", static if surface.blended else placing, surface.double_sided, surface.blended),
            mesh_pipeline("shadow", static, surface.double_sided),
            surface.group,
            streams,
            variant.indices,
            mesh.part.triangles.size,
            palette is not None,
        )

    def _upload(self, item: MeshObject, mesh: Mesh, own: Vertices) -> list[tuple[Gpu, int]]:
        packed, tangents = pack_vertices(own, mesh.part.uv0, reflected=False)
        buffer = self._store.upload(("vertices", item.id), np.concatenate([packed, tangents], axis=None), "VERTEX")
        return [(buffer, 0), (buffer, packed.nbytes)]

    def _bind_pose(self, item: MeshObject, mesh: Mesh, draw: Draw) -> Gpu:
        key = ("bind pose", mesh.serial, draw.skin, draw.rest_palette is None)
        return self._store.get(
            key, lambda owner: owner.filled_buffer(deform.bind_positions(mesh.part, draw.rest_palette), "VERTEX")
        )

    def _heat(self, item: MeshObject, mesh: Mesh, draw: Draw) -> Gpu:
        """The joints' weight goes in place of the vertex colour."""
        part, joints = mesh.part, item.heat_joints or ()
        colors = np.ones((len(part.positions), 4), np.float32)
        if draw.rest_palette is None or part.joints is None or part.weights is None:
            colors[:, 0] = 0 in joints
        else:
            colors[:, 0] = (part.weights * np.isin(part.joints, joints)).sum(axis=1)
        return self._store.upload(("heat", item.id), pack_extras(len(colors), colors, None), "VERTEX")
