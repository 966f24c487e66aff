"""Photographs a world. Mesh code loads only if the world has a model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from ..formats.arrays import Floats
from ..formats.findings import Finding
from ..runtime.scene.presentation import Camera, Lines, Presentation, Vector
from ..runtime.scene.stage import quaternion
from ..runtime.scene.world import World
from ..runtime.transforms import compose
from .framing import as_vector, fit_camera, heading, outline
from .image_files import smooth_frame
from .look import Look
from .renderer import Renderer
from .renderer.shapes import solid_bounds
from .renderer.views import box_corners

if TYPE_CHECKING:
    from ..formats.model import Artifact

SHADOW_SIZE = 2048  # One map covers the whole world.


def admit_artifacts(renderer: Renderer, artifacts: "Iterable[Artifact]") -> list[Finding]:
    """Make these the renderer's catalog, each once, under the names that a world's presentations use."""
    if renderer.catalog_bytes:  # Freed first, since the old and the new would have to fit the budget together.
        renderer.admit({})
    models = {artifact.content_id: artifact.model for artifact in artifacts}
    if not models:
        return []
    from .renderer.models import asset_of

    return renderer.admit({name: asset_of(model) for name, model in models.items()})


def render_world(world: World, seconds: float | None = None, size: tuple[int, int] = (960, 540)) -> Image.Image:
    """One smooth frame, at the world's own time unless another is given. For many, keep a `WorldStudio`."""
    with Renderer(world.profile, shadow_size=SHADOW_SIZE) as renderer:
        return next(WorldStudio(renderer, world).frames(Look(size), [world.time if seconds is None else seconds]))


class WorldStudio:
    """Takes over the renderer's catalog. A look's heading is used if the world has no camera, or with `reframe`."""

    def __init__(
        self, renderer: Renderer, world: World, *, reframe: bool = False, background: Vector | None = None
    ) -> None:
        self.renderer, self.world = renderer, world
        self._reframe = reframe or "camera" not in world.document
        self._background = background
        self.findings = admit_artifacts(renderer, world.artifacts.values())

    def frames(self, look: Look, times: Sequence[float]) -> Iterator[Image.Image]:
        """The world at each time on its clock. Raises WorldError for an instant that cannot be drawn."""
        first = self.world.present(times[0])
        seen, casting = self._extent(first, times)
        camera, pivot = first.camera, np.array(first.camera.target)
        if self._reframe and len(seen):
            camera, pivot = _framed(seen, look)
        # Shadow maps that were fitted to each frame would make the edges of still shadows crawl.
        shadow_bounds = _box(casting) if len(times) > 1 and len(casting) else None
        for index, seconds in enumerate(times):
            shown = self.world.present(seconds) if index else first
            shown = replace(
                shown,
                camera=_turned(camera, pivot, 360 * index / len(times)) if look.spin else camera,
                lines=self._overlays(look, seconds),
                background=self._background or shown.background,
                shadow_bounds=shadow_bounds,
            )
            yield smooth_frame(self.renderer, shown, look.size, look.samples, look.cpu_skinning)

    def _extent(self, first: Presentation, times: Sequence[float]) -> tuple[Floats, Floats]:
        """Points around all that is seen, and around all that casts a shadow. Planes have none."""
        seen: Floats = np.empty((0, 3))
        casting = seen
        shapes = [(box_corners(solid_bounds(shape)).reshape(-1, 3), True, shape.casts_shadow) for shape in first.shapes]
        for seconds in times:
            boxes = list(shapes)
            for instance in self.world.instances(seconds).values():
                corners = _placed(box_corners(instance.pose.bounds), instance.placement)
                boxes.append((corners, instance.group.entry.visible, instance.group.entry.casts_shadow))
            seen = outline(np.concatenate([seen, *(corners for corners, visible, _ in boxes if visible)]))
            casting = outline(np.concatenate([casting, *(corners for corners, _, casts in boxes if casts)]))
        return seen, casting

    def _overlays(self, look: Look, seconds: float) -> tuple[Lines, ...]:
        instances = self.world.instances(seconds) if look.bones or look.bounds else {}
        if not instances:
            return ()
        from .overlays import bone_lines, bounds_lines

        width = max(0.5, min(look.size) / 1024)
        lines: list[Lines] = []
        for instance in instances.values():
            if look.bounds:
                box = bounds_lines(instance.pose.bounds, max(width, 1))
                lines.append(replace(box, segments=_placed(box.segments, instance.placement)))
            if look.bones:
                lines += bone_lines(instance.group.asset.artifact.model, instance.node_worlds(), width)
        return tuple(lines)


def _placed(points: Floats, placement: Floats) -> Floats:
    return points @ placement[:, :3].T + placement[:, 3]


def _box(points: Floats) -> tuple[Vector, Vector]:
    return as_vector(points.min(axis=0)), as_vector(points.max(axis=0))


def _framed(points: Floats, look: Look) -> tuple[Camera, Floats]:
    """A camera that sees all the points, and the point that it circles."""
    low, high = points.min(axis=0), points.max(axis=0)
    center = (low + high) / 2
    if look.spin:  # The cylinder that they sweep.
        ring = np.hypot(*(points - center)[:, ::2].T).max() * np.array([heading(turn, 0) for turn in range(0, 360, 10)])
        points = np.concatenate([ring + np.array([center[0], height, center[2]]) for height in (low[1], high[1])])
    return fit_camera(points, look.azimuth, look.elevation, look.size[0] / look.size[1]), center


def _turned(camera: Camera, pivot: Floats, degrees: float) -> Camera:
    turn = compose(np.zeros(3), np.array(quaternion(degrees)), np.ones(3))[:, :3]
    position, target = (as_vector(turn @ (point - pivot) + pivot) for point in (camera.position, camera.target))
    return replace(camera, position=position, target=target, up=as_vector(turn @ camera.up))
