"""Photographs one model: frames it, lights it, and stands it on a floor."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from PIL import Image

from ..formats.arrays import Floats
from ..formats.limits import WIDE
from ..formats.model import Model
from ..runtime.names import Names
from ..runtime.player import ModelSkeletonPlayer
from ..runtime.pose import Pose
from ..runtime.scene.objects import pose_objects
from ..runtime.scene.presentation import DirectionalLight, Lines, Noise, Plane, Presentation, Shape
from ..runtime.transforms import rest_worlds
from .framing import as_vector, fit_camera, heading, outline
from .image_files import smooth_frame
from .look import Look
from .overlays import bone_lines, bounds_lines, skeleton_nodes, with_heat
from .renderer import Renderer
from .renderer.models import asset_of
from .renderer.views import box_corners

_ASSET = "model"
_NOISE_CELLS = 45  # Along the model's diagonal.
_KEY_TURN, _KEY_ELEVATION = -42.0, 52.0  # Degrees; the turn is from the camera.


class Studio:
    """Takes over the renderer's catalog. Every pose is drawn, even one that the model's profile would refuse."""

    def __init__(self, renderer: Renderer, model: Model) -> None:
        self.renderer, self.model = renderer, model
        self.player = ModelSkeletonPlayer(replace(model, profile=WIDE))
        renderer.admit({})
        self.findings = renderer.admit({_ASSET: asset_of(model)})

    def frames(
        self, look: Look, clip: int | str | None, times: Sequence[float], loop: bool = False
    ) -> list[Image.Image]:
        """The clip at each time, or the rest pose for None, all from one place that keeps every pose in view."""
        poses = list(self.player.sample_many(clip, times, loop))
        distinct = dict(zip(times, poses, strict=True)).values()
        points = outline(np.concatenate([self._extent(pose, look) for pose in distinct]))
        frames = []
        for index, pose in enumerate(poses):
            stage = _stage(points, look, look.azimuth + look.spin * 360 * index / len(poses))
            shown = self._dress(stage, pose, look)
            frames.append(smooth_frame(self.renderer, shown, look.size, look.samples, look.cpu_skinning))
        return frames

    @cached_property
    def _bind_scales(self) -> Floats:
        """For each draw, the metres in one unit of its bind pose. That of a rigid draw is in its node's own units."""
        draws = self.model.draws
        scales = np.linalg.norm(rest_worlds(self.model.nodes)[draws.nodes, :, :3], axis=1).max(axis=1)
        return np.where((draws.skins < 0) & (scales > 0), scales, 1)

    def _shows_bones(self, look: Look) -> bool:
        return look.bones or not len(self.model.draws)

    def _extent(self, pose: Pose, look: Look) -> Floats:
        points = [outline(pose.positions())] if len(self.model.draws) else []
        if self._shows_bones(look):
            points.append(pose.node_worlds[skeleton_nodes(self.model), :3, 3])
        if look.bounds:
            points.append(box_corners(pose.bounds))
        extent = np.concatenate(points)
        return extent if len(extent) else np.zeros((1, 3))

    def _dress(self, stage: Presentation, pose: Pose, look: Look) -> Presentation:
        objects = pose_objects(self.model, pose, _ASSET)
        if look.weights is not None:
            objects = with_heat(self.model, objects, Names("node", self.model.nodes.names).find(look.weights))
        if look.noise is not None:
            scales = self._bind_scales if look.noise == "bind" else np.ones(len(self.model.draws))
            cells = (self.model.size or 1) / _NOISE_CELLS / scales
            objects = tuple(replace(item, noise=Noise(float(cells[item.draw]), space=look.noise)) for item in objects)
        width = max(0.6, min(look.size) / 512)
        lines: tuple[Lines, ...] = (bounds_lines(pose.bounds, width),) if look.bounds else ()
        if self._shows_bones(look):
            lines += bone_lines(self.model, pose.node_worlds, width)
        return replace(stage, objects=objects, lines=lines)


def _stage(points: Floats, look: Look, azimuth: float) -> Presentation:
    """The camera, lights and floor for a subject that stays among the points."""
    low, high = points.min(axis=0), points.max(axis=0)
    center, size = (low + high) / 2, float(np.linalg.norm(high - low)) or 1.0
    if look.spin:  # Framed as the solid that it sweeps, so that the camera keeps its distance.
        radii = np.hypot(*(points - center)[:, ::2].T)[:, None]
        rings = [center * (1, 0, 1) + radii * heading(azimuth + turn, 0) for turn in range(0, 360, 30)]
        framed = np.concatenate([ring + points * (0, 1, 0) for ring in rings])
    else:
        framed = points
    gap = max(1e-3 * size, 0.04 * size - (high[1] - low[1]))  # Something flat hovers, or it would merge with the floor.
    floor = Shape(
        "floor",
        (Plane(as_vector(np.array([center[0], low[1] - gap, center[2]]))),),
        color=as_vector(0.72 * np.array(look.background) ** 2.2 + 0.02),
        roughness=1.0,
        casts_shadow=False,
        fade=0.95 * size,
    )
    key = heading(azimuth + _KEY_TURN, _KEY_ELEVATION)
    margin = 0.05 * size
    return Presentation(
        fit_camera(framed, azimuth, look.elevation, look.size[0] / look.size[1], fill=0.86),
        shapes=(floor,) if look.ground else (),
        lights=(
            DirectionalLight(as_vector(-key), (1.0, 0.96, 0.9), 0.86, softness=4),
            DirectionalLight(as_vector(-heading(azimuth + 35, min(look.elevation, 8))), (1, 1, 1), 0.14, shadows=False),
            DirectionalLight(as_vector(-heading(azimuth + 135, 18)), (0.85, 0.92, 1.0), 0.4, shadows=False),
        ),
        sky=(0.38, 0.40, 0.44),
        bounce=(0.19, 0.18, 0.17),
        background=look.background,
        shadow_bounds=(as_vector(low - margin), as_vector(high + margin)),
    )
