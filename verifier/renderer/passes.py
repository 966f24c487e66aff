"""Records and submits one frame: shadow maps first, then each camera's view."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...formats.arrays import Array, Floats
from ...runtime.scene.presentation import Camera, Lines, Presentation
from .device import Gpu
from .lights import plan_lighting
from .pipelines import COLOR_FORMAT, DEPTH_FORMAT, Pipelines
from .resources import FrameStore, Owner
from .shapes import SHAPE_STRIDE, pack_shape
from .views import VIEW_STRIDE, View, box_corners, camera_view

if TYPE_CHECKING:
    from .objects import Batch

_ROW_ALIGNMENT = 256  # Bytes, for a copy out of a texture.


@dataclass
class FrameStats:
    """Draws of mesh objects, summed over the views and shadow maps of a frame."""

    drawn: int = 0
    culled: int = 0
    shadows_drawn: int = 0
    shadows_culled: int = 0
    pipelines: set[str] = field(default_factory=set)


class Target(NamedTuple):
    color: Gpu
    color_view: Gpu
    depth_view: Gpu
    readback: Gpu

    @classmethod
    def create(cls, owner: Owner, width: int, height: int) -> "Target":
        color = owner.texture((width, height, 1), COLOR_FORMAT, "RENDER_ATTACHMENT|COPY_SRC")
        depth = owner.texture((width, height, 1), DEPTH_FORMAT, "RENDER_ATTACHMENT")
        row = -(-4 * width // _ROW_ALIGNMENT) * _ROW_ALIGNMENT
        return cls(color, color.create_view(), depth.create_view(), owner.buffer(row * height, "MAP_READ"))

    def read(self, device: Gpu, encoder: Gpu) -> Array:
        """Submit the encoder's work, wait for it, and return the colour attachment as (height, width, 3) bytes."""
        width, height, _ = self.color.size
        rows = {"buffer": self.readback, "bytes_per_row": self.readback.size // height}
        encoder.copy_texture_to_buffer({"texture": self.color}, rows, self.color.size)
        device.queue.submit([encoder.finish()])
        self.readback.map_sync("READ_NOSYNC")
        try:
            texels = np.frombuffer(self.readback.read_mapped(), np.uint8).reshape(height, -1, 4)
            return np.stack([texels[:, :width, channel] for channel in range(3)], axis=-1)
        finally:
            self.readback.unmap()


class _Bindings(NamedTuple):
    views: Gpu
    lighting: Gpu
    shadow_layers: list[Gpu]
    view_group: Gpu
    lit_view_group: Gpu


def _depth_attachment(view: Gpu) -> dict[str, Any]:
    return {"view": view, "depth_clear_value": 0.0, "depth_load_op": "clear", "depth_store_op": "store"}


def _pack_lines(overlays: Sequence[Lines]) -> Floats:
    records = [np.empty((0, 11), np.float32)]
    for lines in overlays:
        record = np.empty((len(lines.segments), 11), np.float32)
        record[:, :3], record[:, 4:7], record[:, 8:] = lines.segments[:, 0], lines.segments[:, 1], lines.color
        record[:, 3], record[:, 7] = lines.widths
        records.append(record)
    return np.concatenate(records)


class FramePasses:
    def __init__(
        self, store: FrameStore, pipelines: Pipelines, presentation: Presentation, batch: "Batch | None"
    ) -> None:
        self.stats = FrameStats()
        self._store, self._pipelines, self._presentation, self._batch = store, pipelines, presentation, batch
        self._shapes = [pack_shape(shape) for shape in presentation.shapes]
        self._lines = _pack_lines(presentation.lines)
        self._current = ""
        if self._shapes:
            uniforms = np.array([shape.uniform for shape in self._shapes])
            buffer = store.upload("shapes", uniforms, "UNIFORM")
            window = [{"buffer": buffer, "size": SHAPE_STRIDE}]
            layout = pipelines.layouts["shape"]
            self._shape_group = store.get(("shape group", len(uniforms)), lambda own: own.bind_group(layout, window))
        if len(self._lines):
            self._line_buffer = store.upload("lines", self._lines, "VERTEX")

    def draw(self, cameras: Sequence[Camera], target: Target, shadow_size: int) -> list[Array]:
        device = self._store.device
        points = None if all(camera.height is None for camera in cameras) else self._extent()
        views = [camera_view(camera, target.color.size[:2], points) for camera in cameras]
        casters = [shape.finite_bounds for shape in self._shapes if shape.casts_shadow]
        if self._batch is not None:
            casters.append(self._batch.bounds[self._batch.casts_shadow])
        lighting = plan_lighting(self._presentation, np.concatenate([np.empty((0, 2, 3)), *casters]), shadow_size)
        shadows = lighting.shadow_views
        uniforms = np.array([view.uniform() for view in (*shadows, *views)])
        extent = (*shadows[0].size, len(shadows)) if shadows else (1, 1, 1)
        bindings = self._store.get(
            ("bindings", len(uniforms), extent),
            lambda owner: self._bind(owner, uniforms.nbytes, lighting.uniform.nbytes, extent),
        )
        device.queue.write_buffer(bindings.views, 0, uniforms)
        device.queue.write_buffer(bindings.lighting, 0, lighting.uniform)

        encoder = device.create_command_encoder()
        for layer, view in enumerate(shadows):
            depth = _depth_attachment(bindings.shadow_layers[layer])
            recorder = encoder.begin_render_pass(color_attachments=[], depth_stencil_attachment=depth)
            recorder.set_bind_group(0, bindings.view_group, [layer * VIEW_STRIDE])
            self._shadow_pass(recorder, view)
        frames: list[Array] = []
        clear = (*self._presentation.background, 1.0)
        color = {"view": target.color_view, "clear_value": clear, "load_op": "clear", "store_op": "store"}
        for index, view in enumerate(views, len(shadows)):
            if frames:
                encoder = device.create_command_encoder()
            depth = _depth_attachment(target.depth_view)
            recorder = encoder.begin_render_pass(color_attachments=[color], depth_stencil_attachment=depth)
            recorder.set_bind_group(0, bindings.lit_view_group, [index * VIEW_STRIDE])
            self._color_pass(recorder, view)
            frames.append(target.read(device, encoder))
        return frames

    def _extent(self) -> Floats:
        """(n, 3) points around all that is drawn, but for planes."""
        boxes = [shape.finite_bounds for shape in self._shapes] + ([] if self._batch is None else [self._batch.bounds])
        corners = [box_corners(each).reshape(-1, 3) for each in boxes]
        return np.concatenate([self._lines[:, :3], self._lines[:, 4:7], *corners])

    def _bind(self, owner: Owner, view_bytes: int, light_bytes: int, extent: tuple[int, int, int]) -> _Bindings:
        views, lighting = owner.buffer(view_bytes, "UNIFORM"), owner.buffer(light_bytes, "UNIFORM")
        # OpenGL cannot view a texture of one layer as an array, and takes a multiple of six for a cube.
        layers = extent[2] + (extent[2] == 1 or extent[2] % 6 == 0)
        maps = owner.texture((*extent[:2], layers), DEPTH_FORMAT, "RENDER_ATTACHMENT|TEXTURE_BINDING")
        sampler = owner.make("sampler", mag_filter="linear", min_filter="linear", compare="greater-equal")
        window, layouts = {"buffer": views, "size": VIEW_STRIDE}, self._pipelines.layouts
        every_layer = maps.create_view(dimension="2d-array", array_layer_count=extent[2])
        return _Bindings(
            views,
            lighting,
            [maps.create_view(dimension="2d", base_array_layer=n, array_layer_count=1) for n in range(extent[2])],
            owner.bind_group(layouts["view"], [window]),
            owner.bind_group(layouts["lit view"], [window, lighting, every_layer, sampler]),
        )

    def _use(self, recorder: Gpu, pipeline: str) -> None:
        if pipeline != self._current:
            recorder.set_pipeline(self._pipelines.by_name[pipeline])
            self.stats.pipelines.add(pipeline)
            self._current = pipeline

    def _shadow_pass(self, recorder: Gpu, view: View) -> None:
        self._current = ""
        if (batch := self._batch) is not None:
            seen = np.flatnonzero(batch.casts_shadow & view.sees(batch.bounds)).tolist()
            self.stats.shadows_drawn += len(seen)
            self.stats.shadows_culled += int(batch.casts_shadow.sum()) - len(seen)
            for index in seen:
                self._use(recorder, batch.calls[index].shadow_pipeline)
                batch.record(recorder, index)
        self._draw_shapes(recorder, view, "shadow-sdf")
        recorder.end()

    def _color_pass(self, recorder: Gpu, view: View) -> None:
        self._current = ""
        opaque: list[int] = []
        blended: list[int] = []
        if (batch := self._batch) is not None:
            seen = batch.visible & view.sees(batch.bounds)
            self.stats.drawn += int(seen.sum())
            self.stats.culled += int((batch.visible & ~seen).sum())
            opaque = np.flatnonzero(seen & ~batch.blended).tolist()
            blended = np.flatnonzero(seen & batch.blended).tolist()
            if self._presentation.sort_blended:
                blended.sort(key=(batch.centers @ -view.axes[2]).item)
        self._draw_meshes(recorder, opaque)
        self._draw_shapes(recorder, view, "color-sdf")
        self._draw_meshes(recorder, blended)
        if len(self._lines):
            self._use(recorder, "lines")
            recorder.set_vertex_buffer(0, self._line_buffer)
            recorder.draw(4, len(self._lines))
        recorder.end()

    def _draw_meshes(self, recorder: Gpu, indices: list[int]) -> None:
        for index in indices:
            assert self._batch is not None
            self._use(recorder, self._batch.calls[index].color_pipeline)
            self._batch.record(recorder, index)

    def _draw_shapes(self, recorder: Gpu, view: View, pipeline: str) -> None:
        for index, shape in enumerate(self._shapes):
            if (pipeline == "shadow-sdf" and not shape.casts_shadow) or not view.sees(shape.bounds):
                continue
            self._use(recorder, pipeline)
            recorder.set_bind_group(1, self._shape_group, [index * SHAPE_STRIDE])
            recorder.set_scissor_rect(*view.rectangle(shape.bounds))
            recorder.draw(3)
        recorder.set_scissor_rect(0, 0, *view.size)
