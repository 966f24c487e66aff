"""Nine pairs of frames that try an adapter: the panel skinned on the GPU, and its closed form as static geometry."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..formats.arrays import Array
from ..runtime.player import ModelSkeletonPlayer
from ..runtime.scene.objects import pose_objects
from ..runtime.scene.presentation import (
    Camera,
    DirectionalLight,
    Light,
    MeshObject,
    Plane,
    PointLight,
    Presentation,
    Shape,
)
from .renderer import Renderer
from .renderer.assets import Asset, Draw
from .renderer.models import asset_of
from .selftest_panel import BEND, SLIDE, PanelPose, panel_artifact, panel_surfaces, static_panel

FRAME_SIZE = (256, 256)
# Hardware may round the two vertex shaders differently, and so shift a level or cover one edge pixel more.
ALLOWED_ERROR = 2  # Levels of 255.
ALLOWED_OUTLIERS = 8  # Pixels beyond that.
LEAST_CHANGE = 300  # Pixels that the panel, and a broken shadow, must change for a match to mean something.

_PLAIN = DirectionalLight((-1, -1, -2), intensity=0.8, shadows=False)
_SUN = DirectionalLight((0.5, -2, -2), intensity=0.8)
_LAMP = PointLight((1.5, 3.0, 1.5), intensity=7)
_STAGE = Presentation(
    Camera((3.0, 4.0, 6.5), (0.2, 0.8, 0)),
    shapes=(Shape("floor", (Plane((0, -0.125, 0)),), casts_shadow=False),),
    shadow_bounds=((-2, 0, -1), (2, 2.5, 1.5)),
)


class Case(NamedTuple):
    name: str
    poses: tuple[PanelPose, ...]
    lights: tuple[Light, ...] = (_PLAIN,)


CASES = (
    Case("rest", (PanelPose(),)),
    Case("translation", (PanelPose(SLIDE, 0.5),)),
    Case("reflection", (PanelPose(SLIDE, 0.5, reflected=True),)),
    Case("rotation", (PanelPose(BEND, 0.5),)),
    Case("reflected-rotation", (PanelPose(BEND, 0.5, reflected=True),)),
    Case("two-instances", (PanelPose(SLIDE, 0.75, x=0.5), PanelPose(BEND, 0.5, x=-1))),
    Case("directional-shadow", (PanelPose(SLIDE, 1.0),), (_SUN,)),
    Case("point-shadow", (PanelPose(SLIDE, 1.0),), (_LAMP,)),
    Case(
        "two-instances-shadows",
        (PanelPose(BEND, 0.5, reflected=True, x=1), PanelPose(SLIDE, 0.5, reflected=True, x=-0.5)),
        (replace(_SUN, intensity=0.4), replace(_LAMP, intensity=4)),
    ),
)


class Pair(NamedTuple):
    name: str
    skinned: Array
    reference: Array
    max_error: int  # The largest difference in any channel.
    outliers: int  # Pixels that differ by more than ALLOWED_ERROR.
    covered: int  # Pixels that change when the panel is taken away.
    control: int | None  # Pixels that change when its shadow is cast from the rest pose. None without shadows.

    @property
    def fault(self) -> str | None:
        if self.outliers > ALLOWED_OUTLIERS:
            return f"{self.outliers} pixels differ by more than {ALLOWED_ERROR} levels"
        if self.covered < LEAST_CHANGE:
            return "the panel is missing from the frame"
        if self.control is not None and self.control < LEAST_CHANGE:
            return "a broken shadow would go unseen"
        return None


def _errors(first: Array, second: Array) -> Array:
    errors: Array = np.abs(first.astype(np.int16) - second).max(axis=2)
    return errors


def _changed(first: Array, second: Array) -> int:
    return int((_errors(first, second) > ALLOWED_ERROR).sum())


def run_selftest(renderer: Renderer) -> Iterator[Pair]:
    """Replaces the renderer's catalog."""
    players = [ModelSkeletonPlayer.create(panel_artifact(reflected)) for reflected in (False, True)]
    poses = list(dict.fromkeys(pose for case in CASES for pose in case.poses))
    surfaces = panel_surfaces()
    static = Asset(
        [static_panel(pose) for pose in poses],
        [Draw(index) for index in range(len(poses))],
        surfaces.materials,
        surfaces.textures,
        images=[image.data for image in surfaces.images],
    )
    renderer.admit({"static": static} | {f"panel {index}": asset_of(each.model) for index, each in enumerate(players)})

    def skinned(pose: PanelPose, name: str) -> MeshObject:
        player, placement = players[pose.reflected], np.column_stack([np.eye(3), (pose.x, 0, 0)])
        sample = player.sample(pose.clip, pose.seconds)
        return pose_objects(player.model, sample, f"panel {pose.reflected:d}", name=name, placement=placement)[0]

    def draw(case: Case, objects: list[MeshObject]) -> Array:
        return renderer.render(replace(_STAGE, objects=tuple(objects), lights=case.lights), FRAME_SIZE)

    for case in CASES:
        objects = [skinned(pose, str(pose)) for pose in case.poses]
        frame = draw(case, objects)
        reference = draw(
            case, [MeshObject(str(pose), "static", poses.index(pose), np.eye(3, 4)) for pose in case.poses]
        )
        control = None
        if any(light.shadows for light in case.lights):
            ghosts = [replace(skinned(pose._replace(clip=None), f"rest {pose}"), visible=False) for pose in case.poses]
            control = _changed(draw(case, ghosts + [replace(item, casts_shadow=False) for item in objects]), reference)
        worst = int(_errors(frame, reference).max())
        yield Pair(
            case.name, frame, reference, worst, _changed(frame, reference), _changed(frame, draw(case, [])), control
        )
