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
from ..reference.primitives import Primitive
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

    part: int
    rows: Ints  # Of the draw's posed surface: its links, or its vertices if the artifact lacks it.
    slots: Ints  # The palette entries that move them.


def _shares(pair: Pair, triangle_counts: Ints, blended: bool) -> list[Ints]:
    """For each of the artifact's draws, the source's triangles as (t, 3) links. Blending shows their order."""
    matches = pair.links.matches
    # Under a coarse tolerance, neighbours may share a partner. A triangle drawn twice shows only if it is blended.
    rows = np.unique(matches.artifact, return_index=True)[1] if blended else np.arange(len(matches.source))
    rows = rows[np.argsort(matches.artifact[rows], kind="stable")]
    shares = np.split(rows, np.searchsorted(matches.artifact[rows], triangle_counts.cumsum()[:-1]))
    return [pair.links.corners[share[np.argsort(matches.source[share])] if blended else share] for share in shares]


def _part(primitive: Primitive, vertices: Ints, triangles: Ints) -> tuple[assets.Part, Ints]:
    """With the palette entries that move it."""
    optional = {
        name: values[vertices] for name in ("uv0", "uv1", "colors") if (values := getattr(primitive, name)) is not None
    }
    part = assets.Part(
        primitive.positions[vertices],
        np.nan_to_num(primitive.normals[vertices]),
        triangles,
        -1 if primitive.material is None else primitive.material,
        **{name: np.nan_to_num(values, posinf=0, neginf=0) for name, values in optional.items()},
    )
    if (influences := primitive.influences) is None:
        return part, np.zeros(1, np.int64)
    return part, np.unique(influences.joints[vertices][influences.weights[vertices] > 0])


def _is_mirrored(matrices: Floats) -> bool:
    """Some matrix turns space inside out, and none leaves it the right way."""
    linear = matrices[:, :3, :3]
    volumes = np.linalg.det(linear)
    volumes = volumes[np.abs(volumes) > SINGULAR_RATIO * lengths(linear.swapaxes(1, 2)).max(axis=1) ** 3]
    return bool(len(volumes) and volumes.max() < 0)


def _with_open_tangents_of(source: Surface, artifact: Surface) -> Surface:
    """Where the source's tangent has no direction, any is right, and a normal map shows which one was taken."""
    if source.tangents is None or artifact.tangents is None:
        return source
    return source._replace(tangents=np.where(np.isnan(source.tangents[:, :1]), artifact.tangents, source.tangents))


class Statue:
    def __init__(
        self, subject: Subject, pairs: Sequence[Pair], allowance: Allowance, images: list[bytes | None]
    ) -> None:
        model, surfaces = subject.model, subject.source.surfaces
        self._allowance = allowance
        paired = {pair.draw: pair for pair in pairs}
        parts: list[assets.Part] = []
        shared: dict[object, list[_Piece]] = {}
        self._pieces: dict[Draw, list[_Piece]] = {}
        for draw in subject.source.draws:
            primitive, pair = draw.primitive, paired.get(draw)
            if (key := pair.links if pair else primitive) not in shared:
                vertices: Ints = np.arange(len(primitive.positions))
                shares = [primitive.triangles]
                if pair:
                    material = {} if primitive.material is None else surfaces.materials[primitive.material]
                    counts = model.geometry.primitives.triangle_counts[model.draws.primitives[pair.rows]]
                    shares, vertices = _shares(pair, counts, material.get("alphaMode") == "BLEND"), pair.links.source
                shared[key] = []
                for rows, corners in (np.unique(share, return_inverse=True) for share in shares if len(share)):
                    part, slots = _part(primitive, vertices[rows], corners.reshape(-1, 3))
                    shared[key].append(_Piece(len(parts), rows, slots))
                    parts.append(part)
            self._pieces[draw] = shared[key]
        draws = [assets.Draw(piece.part) for pieces in self._pieces.values() for piece in pieces]
        self.asset = assets.Asset(parts, draws, surfaces.materials, surfaces.textures, surfaces.samplers, images)

    def _conceded(self, posed: Posed) -> Surface:
        pair, before, after, _ = posed
        before = _with_open_tangents_of(before, after)
        declared, gaps = pair.declared[pair.links.source], after.positions - before.positions
        with np.errstate(over="ignore"):
            positions = before.positions + gaps * np.minimum(declared / lengths(gaps).clip(1e-300), 1)[:, None]
        if not declared.any():
            return before
        # A normal turns with the joints, so one that was stored rightly follows wherever positions have an allowance.
        free = ((declared > 0) & ~wrong_links(pair.links, self._allowance))[:, None]
        free &= np.isfinite(before.normals[:, :1]) | np.isinf(declared)[:, None]
        tangents = before.tangents
        if tangents is not None and after.tangents is not None:
            hands = np.where(tangents[:, 3:] == 0, after.tangents[:, 3:], tangents[:, 3:])
            tangents = np.hstack([np.where(free, after.tangents[:, :3], tangents[:, :3]), hands])
        return Surface(positions, np.where(free, after.normals, before.normals), tangents)

    def pose(self, pose: Poses, posed: Sequence[Posed]) -> tuple[tuple[MeshObject, ...], dict[str, Surface]]:
        """Objects, and their vertices in the world by id. `posed` has the same pose's pairs."""
        known = {each.pair.draw: self._conceded(each) for each in posed}
        objects: list[MeshObject] = []
        surfaces = {}
        for draw, pieces in self._pieces.items():
            positions, normals, tangents = known.get(draw) or pose_draw(draw, pose)
            for _, rows, slots in pieces:
                name, mirrored = f"{ASSET}/{len(objects)}", _is_mirrored(palettes(draw, pose.worlds[0])[slots])
                objects.append(MeshObject(name, ASSET, len(objects), np.eye(3, 4), mirrored=mirrored))
                surfaces[name] = Surface(positions[rows], normals[rows], None if tangents is None else tangents[rows])
        return tuple(objects), surfaces
