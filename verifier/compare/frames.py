"""Draws the artifact, skinned on the GPU, and the reference as static geometry, on the same stage."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Array, Bools, Floats
from ...formats.findings import Finding
from ...formats.model import Model
from ...runtime.scene.objects import pose_objects
from ...runtime.scene.presentation import DirectionalLight, MeshObject, Presentation
from ...runtime.transforms import multiply
from ..framing import as_vector, fit_camera, heading
from ..reference.posing import Surface
from ..renderer import Renderer
from ..renderer.assets import Asset, Draw, Part, Vertices
from ..renderer.catalog import catalog_bytes
from ..renderer.models import asset_of
from .pixels import LEVELS, MOST_PIXELS, unsettled_pixels, wrong_pixels
from .statue import ASSET, Statue
from .surfaces import Posed
from .trials import Instant

SIDE = 256  # Pixels.
# Azimuth and elevation in degrees. Every flat face shows its front to at least one of them.
VIEWS = {"the front": (25.0, 20.0), "the left": (140.0, 35.0), "the right": (255.0, 25.0), "below": (200.0, -55.0)}

_LEAST_SIDE = 16
_SHAKE = 5e-5  # Of the stage: more than depth rounding, and a hundredth of a pixel.
_LIGHTS = (
    DirectionalLight(as_vector(-heading(60, 50)), intensity=0.75),
    DirectionalLight(as_vector(-heading(215, -20)), color=(0.8, 0.85, 1.0), intensity=0.35, shadows=False),
)
# It takes the model's shadow, and cannot be seen from below.
_FLOOR = Asset(
    [
        Part(
            np.array([[-2.0, 0, -2], [-2, 0, 2], [2, 0, 2], [2, 0, -2]]),
            np.tile([0.0, 1, 0], (4, 1)),
            np.array([[0, 1, 2], [0, 2, 3]]),
            0,
        )
    ],
    [Draw(0)],
    [{"pbrMetallicRoughness": {"baseColorFactor": [0.6, 0.62, 0.66, 1], "metallicFactor": 0}}],
)


class Leeway(NamedTuple):
    pixel: float = 0.0  # Metres that a pixel should span at least.
    levels: int = LEVELS
    share: float = 0.0  # Of the pixels that the model covers: so many may be wrong, if that is more than MOST_PIXELS.


_STRICT = Leeway()


class Shot(NamedTuple):
    instant: Instant
    view: str
    reference: Array
    result: Array
    wrong: Bools
    covered: int  # Pixels of the reference and its shadow. They are counted only for a leeway with a share.

    def allowed(self, leeway: Leeway) -> int:
        return max(MOST_PIXELS, int(leeway.share * self.covered))


def verifying_renderer() -> Renderer:
    """Raises SetupError without an adapter. Textures are compared by their bytes, so small ones do for the frames."""
    return Renderer(shadow_size=2 * SIDE, texture_limit=2 * SIDE)


def _placed(item: MeshObject, placement: Floats) -> MeshObject:
    if item.palette is None:
        return replace(item, transform=multiply(placement, item.transform))
    return replace(item, palette=multiply(placement, item.palette))


def _shaken(surfaces: dict[str, Surface], shake: int) -> dict[str, Vertices]:
    """A variant of the reference in all that glTF leaves to chance: which of two coincident surfaces is in front,
    and where a normal without a direction points. A shake and its negative are opposites; 0 moves no vertex.
    """
    chance, sign = np.random.default_rng(abs(shake)), np.sign(shake)
    shaken = {}
    for name, (positions, normals, tangents) in surfaces.items():
        moves = chance.uniform(-_SHAKE, _SHAKE, positions.shape) * sign
        anywhere = heading(*chance.uniform(0, 360, 2)) * (sign or 1)
        if tangents is not None:
            tangents = np.where(np.isnan(tangents[:, :1]), np.append(np.roll(anywhere, 1), sign or 1), tangents)
        shaken[name] = Vertices(positions + moves, np.where(np.isnan(normals), anywhere, normals), tangents)
    return shaken


class Stage:
    """Raises PresentationError for a model or a pose that is beyond even the wide profile."""

    def __init__(self, renderer: Renderer, model: Model, statue: Statue) -> None:
        self._renderer, self._model, self._statue = renderer, model, statue
        self._assets = {"result": asset_of(model), ASSET: statue.asset, "floor": _FLOOR}
        self._together = catalog_bytes(self._assets, renderer.profile) <= renderer.profile.gpu_bytes
        self._admitted: set[str] = set()
        self.findings: list[Finding] = []  # Images and materials that cannot be drawn.

    def _admit(self, name: str) -> None:
        if name not in self._admitted:
            assets = self._assets if self._together else {key: self._assets[key] for key in (name, "floor")}
            self._renderer.admit({})
            self.findings = self._renderer.admit(assets)
            self._admitted = set(assets)

    def shoot(self, instant: Instant, posed: Sequence[Posed], leeway: Leeway = _STRICT) -> list[Shot]:
        statue, surfaces = self._statue.pose(instant.source_pose(), posed)
        points = np.vstack([each.positions for each in surfaces.values()] or [self._model.rest_bounds])
        low, high = points.min(axis=0), points.max(axis=0)
        # The stage is one unit across, so that float32 serves as well for a flea, or for a model far from the origin.
        centre, scale = (low + high) / 2, 1 / (float(np.linalg.norm(high - low)) or 1)
        placement = np.column_stack([np.eye(3), -centre]) * scale
        surfaces = {name: each._replace(positions=(each.positions - centre) * scale) for name, each in surfaces.items()}
        objects = [_placed(item, placement) for item in pose_objects(self._model, instant.artifact_pose(), "result")]

        half = (high - centre) * scale + 0.02
        floor = MeshObject("floor", "floor", 0, np.column_stack([np.eye(3), [0, -half[1], 0]]), casts_shadow=False)
        cameras = [fit_camera((points - centre) * scale, *angles) for angles in VIEWS.values()]
        bounds = as_vector(-half), as_vector(half)
        empty = Presentation(cameras[0], lights=_LIGHTS, shadow_bounds=bounds, sort_blended=False)

        side = int(np.clip(max(high - low) / leeway.pixel, _LEAST_SIDE, SIDE)) if leeway.pixel else SIDE

        def draw(name: str, shown: Sequence[MeshObject], vertices: dict[str, Vertices] | None = None) -> list[Array]:
            self._admit(name)
            presentation = replace(empty, objects=(floor, *shown))
            return self._renderer.render_views(presentation, cameras, (side, side), vertices=vertices)

        results, references = draw("result", objects), draw(ASSET, statue, _shaken(surfaces, 0))
        wrong = [wrong_pixels(*frames, leeway.levels) for frames in zip(references, results, strict=True)]
        bare = draw(ASSET, ()) if leeway.share else references
        covered = [int((one != other).any(axis=2).sum()) for one, other in zip(references, bare, strict=True)]
        shots = [Shot(instant, *shot) for shot in zip(VIEWS, references, results, wrong, covered, strict=True)]
        if any(shot.wrong.sum() > shot.allowed(leeway) for shot in shots):
            variants = zip(*(draw(ASSET, statue, _shaken(surfaces, shake)) for shake in (1, -1, 2, -2)), strict=True)
            for shot, others in zip(shots, variants, strict=True):
                shot.wrong[unsettled_pixels(shot.reference, others)] = False
        return shots
