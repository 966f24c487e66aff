"""Source draws with the artifact's draws that were made from them, matched corner by corner."""

from dataclasses import dataclass, replace

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.model import Model
from ..reference.posing import Poses, rest_pose
from ..reference.source import Draw, Source
from ..reference.surfaces import image_holders, slots_of
from .allowance import Allowance
from .matching import Matcher, Matches
from .sides import Side, artifact_side, source_side


class Links:
    """The distinct pairs of a source vertex and an artifact vertex that some matched triangles make."""

    def __init__(self, source: Side, artifact: Side, matches: Matches) -> None:
        self.sides, self.matches = (source, artifact), matches
        width = len(artifact.positions)
        keys, inverse = np.unique(source.triangles[matches.source] * width + matches.corners, return_inverse=True)
        self.source: Ints = keys // width
        self.artifact: Ints = keys % width
        self.corners: Ints = inverse.reshape(-1, 3)  # The link at each corner of each match.

    def __len__(self) -> int:
        return len(self.source)

    def rows_with(self, chosen: Bools) -> Bools:
        """Which matches have one of the chosen links at a corner."""
        return np.asarray(chosen[self.corners].any(axis=1))

    def count(self, chosen: Bools | Ints) -> int:
        """How many of the source's vertices the chosen links have."""
        return len(np.unique(self.source[chosen]))


@dataclass(frozen=True, eq=False)
class Pair:
    draw: Draw
    rows: Ints  # The artifact's draws.
    matcher: Matcher  # Instances of a mesh share this and their links.
    links: Links
    declared: Floats  # The allowance of each source vertex, in metres.


def _rest_scales(side: Side, draw: Draw, rest: Poses) -> tuple[float, float]:
    """Metres for one unit of POSITION: the usual, and the least."""
    stretches = np.linalg.norm(side.palettes(rest.worlds, draw.node)[0, :, :, :3], axis=1)
    return float(np.median(stretches.max(axis=1))), float(stretches.min())


def _texels(model: Model, rows: Ints) -> int:
    """The longest side of an image in the material of these draws."""
    surfaces, material = model.surfaces, model.geometry.primitives.materials[model.draws.primitives[rows[0]]]
    slots = slots_of(surfaces.materials[material]) if material >= 0 else ()
    holders = (each for _, own, key in slots for each in image_holders(surfaces.textures[own[key]["index"]]).values())
    infos = [surfaces.images[holder["source"]].info for holder in holders]
    return max((max(info.width, info.height) for info in infos), default=0)


def matcher_of(whole: Source, model: Model, draw: Draw, rows: Ints, allowance: Allowance, rest: Poses) -> Matcher:
    source, artifact = source_side(draw), artifact_side(model, rows)
    uv_bounds = allowance.uv_bounds(whole.surfaces, draw.primitive.material, _texels(model, rows))
    source = replace(source, uv_bounds=uv_bounds)
    usual, least = _rest_scales(source, draw, rest)
    if np.isfinite(bounds := allowance.stored_positions(draw.primitive, least)).any():
        source = replace(source, position_bounds=bounds)
    return Matcher(source, artifact, allowance.tolerance / (usual or 1), allowance.arrays)


def match_draws(whole: Source, model: Model, draws: list[tuple[Draw, Ints]], allowance: Allowance) -> list[Pair]:
    rest = rest_pose(whole)
    shared: dict[object, tuple[Matcher, Links, Floats]] = {}
    pairs = []
    for draw, rows in draws:
        key = (draw.primitive, draw.skin, model.draws.primitives[rows].tobytes(), model.draws.skins[rows].tobytes())
        if key not in shared:
            matcher = matcher_of(whole, model, draw, rows, allowance, rest)
            shared[key] = matcher, Links(*matcher.sides, matcher.match()), allowance.declared(draw.primitive)
        pairs.append(Pair(draw, rows, *shared[key]))
    return pairs
