"""The reference as static geometry for the renderer.

Where the artifact has a freedom, the statue takes the same one, so that only faults show as different pixels: it has
the artifact's order of opaque triangles, and each vertex moves towards its partner by no more than its allowance.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.limits import SINGULAR_RATIO
from ...runtime.scene.presentation import MeshObject
from ..reference.posing import Poses, Surface, palettes, pose_draw
from ..reference.source import Draw
from ..reference.vectors import lengths
from ..renderer import assets
from .allowance import Allowance
from .attributes import wrong_links
from .pairs import Pair
from .surfaces import Posed
from .trials import Subject

ASSET = "reference"


class _Piece(NamedTuple):
    """The triangles of a source draw that went into one draw of the artifact."""

    draw: Draw
    part: int
    vertices: Ints
    slots: Ints  # The palette entries that move them.


def _shares(pair: Pair, triangle_counts: Ints) -> list[Ints]:
    """For each of the artifact's draws, the source's triangles in the artifact's order."""
    matches = pair.links.matches
    triangles, firsts = np.unique(matches.source, return_index=True)
    order = np.argsort(matches.artifact[firsts], kind="stable")
    return np.split(triangles[order], np.searchsorted(matches.artifact[firsts][order], triangle_counts.cumsum()[:-1]))


def _part(draw: Draw, triangles: Ints) -> tuple[assets.Part, Ints, Ints]:
    primitive, influences = draw.primitive, draw.primitive.influences
    vertices, corners = np.unique(primitive.triangles[triangles], return_inverse=True)
    optional = {name: getattr(primitive, name) for name in ("uv0", "uv1", "colors")}
    part = assets.Part(
        primitive.positions[vertices],
        np.nan_to_num(primitive.normals[vertices]),
        corners.reshape(-1, 3),
        -1 if primitive.material is None else primitive.material,
        **{
            name: np.nan_to_num(values[vertices]).clip(-1e30, 1e30)
            for name, values in optional.items()
            if values is not None
        },
    )
    if influences is None:
        return part, vertices, np.zeros(1, np.int64)
    return part, vertices, np.unique(influences.joints[vertices][influences.weights[vertices] > 0])


def _is_mirrored(matrices: Floats) -> bool:
    """Some matrix turns space inside out, and none leaves it the right way."""
    linear = matrices[:, :3, :3]
    volumes = np.linalg.det(linear)
    volumes = volumes[np.abs(volumes) > SINGULAR_RATIO * lengths(linear.swapaxes(1, 2)).max(axis=1) ** 3]
    return bool(len(volumes) and volumes.max() < 0)


class Statue:
    def __init__(
        self, subject: Subject, pairs: Sequence[Pair], allowance: Allowance, images: list[bytes | None]
    ) -> None:
        model, surfaces = subject.model, subject.source.surfaces
        self._draws, self._allowance = subject.source.draws, allowance
        paired = {pair.draw: pair for pair in pairs}
        parts: list[assets.Part] = []
        self._pieces: list[_Piece] = []
        made: dict[object, list[tuple[int, Ints, Ints]]] = {}
        for draw in self._draws:
            pair = paired.get(draw)
            key = pair.links if pair else draw.primitive
            if key not in made:
                shares: list[Ints] = [np.arange(len(draw.primitive.triangles))]
                if pair:
                    shares = _shares(pair, model.geometry.primitives.triangle_counts[model.draws.primitives[pair.rows]])
                material = draw.primitive.material
                if material is not None and surfaces.materials[material].get("alphaMode") == "BLEND":
                    shares = [np.sort(share) for share in shares]  # Their order is part of the look.
                made[key] = []
                for part, vertices, slots in (_part(draw, share) for share in shares if len(share)):
                    made[key].append((len(parts), vertices, slots))
                    parts.append(part)
            self._pieces += [_Piece(draw, *piece) for piece in made[key]]
        draws = [assets.Draw(piece.part) for piece in self._pieces]
        self.asset = assets.Asset(parts, draws, surfaces.materials, surfaces.textures, surfaces.samplers, images)

    def _conceded(self, posed: Posed) -> Surface:
        pair, before, after, _ = posed
        partners = pair.links.partners
        gaps = after.positions[partners] - before.positions
        positions = before.positions + gaps * np.minimum(pair.declared / lengths(gaps).clip(1e-300), 1)[:, None]
        # A normal turns with the joints, so one that was stored rightly follows wherever positions have an allowance.
        free = pair.declared > 0
        if free.any():
            free[pair.links.source[wrong_links(pair.links, self._allowance)]] = False

        def directions(ours: Floats, theirs: Floats) -> Floats:
            return np.where((free | np.isnan(ours).any(axis=1))[:, None], theirs[partners], ours)

        tangents = before.tangents
        if tangents is not None and after.tangents is not None:
            tangents = directions(tangents, after.tangents)
        return Surface(positions, directions(before.normals, after.normals), tangents)

    def pose(self, poses: Poses, posed: Sequence[Posed]) -> tuple[tuple[MeshObject, ...], dict[str, assets.Vertices]]:
        """Objects, and their vertices in the world by id. `posed` has the same pose's pairs."""
        with np.errstate(over="ignore"):
            known = {each.pair.draw: self._conceded(each) for each in posed}
        surfaces = {draw: known.get(draw) or pose_draw(draw, poses) for draw in self._draws}
        objects, vertices = [], {}
        for number, piece in enumerate(self._pieces):
            mirrored = _is_mirrored(palettes(piece.draw, poses.worlds[0])[piece.slots])
            objects.append(MeshObject(f"{ASSET}/{number}", ASSET, number, np.eye(3, 4), mirrored=mirrored))
            positions, normals, tangents = surfaces[piece.draw]
            vertices[objects[-1].id] = assets.Vertices(
                np.nan_to_num(positions[piece.vertices]),
                np.nan_to_num(normals[piece.vertices], nan=3**-0.5),
                None if tangents is None else np.nan_to_num(tangents[piece.vertices]),
            )
        return tuple(objects), vertices
