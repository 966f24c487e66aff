"""How far an artifact may be from its source: float32 rounding, plus what the artifact itself declares."""

from typing import NamedTuple

import numpy as np

from ...formats.accuracy import COLOR_ERROR, MORPH_DIRECTION_ERROR, NORMAL_ERROR, TANGENT_ERROR, UV_ERROR
from ...formats.arrays import Floats
from ...formats.model import Model
from ..reference.primitives import Primitive
from ..reference.surfaces import Surfaces, slots_of, transform_of, uv_set

SIZE_SLACK = 1e-5  # Of the model's size,
MAGNITUDE_SLACK = 2e-6  # plus this much of the largest term that went into a position.
AXIS_SLACK = 1e-4  # Of the length of a node's axes, in an exact artifact.
WEIGHT_SLACK = 1e-4  # For a morph weight of an exact artifact.
POSED_DEGREES = 0.5  # For a posed normal or tangent of an exact artifact.
# A repair's distance is what the compiler met at its own instants, and no bound. Halfway between two of them that are
# a quarter turn apart, it can be √2 times as large.
REPAIR_MARGIN = 1.5
GROWTH = 4  # Tolerances by which rounding can change a model's size: 2√3, and a little.

_TEXEL_SHARE = 0.25
_BLEND_SHRINK = 4  # How much shorter a blend of joints can make a stored error than any one of them does.

# For normals and tangents the length of the difference; for the others, the difference in any component.
_EXACT = {"normals": 1e-3, "tangents": 1e-3, "uv0": 1e-6, "uv1": 1e-6, "colors": 1e-6}
_LOSS = {"normals": NORMAL_ERROR, "tangents": TANGENT_ERROR, "uv0": UV_ERROR, "uv1": UV_ERROR, "colors": COLOR_ERROR}


class Allowance(NamedTuple):
    slack: float  # Metres, like the next two.
    tolerance: float
    repair: float  # For the vertices that have more than four joints in the source, and for no other.

    @classmethod
    def of(cls, model: Model) -> "Allowance":
        accuracy, repairs = model.provenance.accuracy, model.provenance.repairs
        repair = max((repair.distance for repair in repairs if repair.code == "EXTRA_INFLUENCE_SET"), default=0.0)
        return cls(SIZE_SLACK * model.size, accuracy.tolerance if accuracy else 0.0, repair)

    @property
    def arrays(self) -> dict[str, float]:
        """The bound for each vertex array other than positions."""
        return {name: exact + _LOSS[name] * bool(self.tolerance) for name, exact in _EXACT.items()}

    def uv_bounds(self, surfaces: Surfaces, material: int | None, texels: int) -> dict[str, float]:
        """For the UVs under a material of the source, whose largest image in the artifact has `texels` a side.

        The promise is for what a texture samples, so a transform that scales the UVs up divides it.
        """
        stretches = {"uv0": 1.0, "uv1": 1.0}
        for _, holder, key in slots_of({} if material is None else surfaces.materials[material]):
            name, scale = f"uv{uv_set(holder[key])}", transform_of(holder[key]).get("scale", ())
            stretches[name] = max([stretches.get(name, 1.0), *map(abs, scale)])
        loss = min(UV_ERROR, _TEXEL_SHARE / max(texels, 1)) * bool(self.tolerance)
        return {name: (_EXACT[name] + loss) / stretches[name] for name in ("uv0", "uv1")}

    @property
    def morph_direction(self) -> float:
        """The bound for each component of a morph target's normal or tangent."""
        return _EXACT["normals"] + MORPH_DIRECTION_ERROR * bool(self.tolerance)

    def stored_positions(self, primitive: Primitive, least_scale: float) -> Floats:
        """The bound for each vertex's POSITION, in its own units, which are at least `least_scale` metres.

        A repair changes only weights, so it excuses nothing here. Infinite where the poses hold the vertex already.
        """
        bounds = np.full(len(primitive.positions), np.inf)
        if (influences := primitive.influences) is not None:
            loss = _BLEND_SHRINK * self.tolerance / max(least_scale, 1e-100)
            bounds[influences.crowded | influences.undefined] = (
                loss + SIZE_SLACK * np.ptp(primitive.positions, axis=0).max()
            )
        return bounds

    def declared(self, primitive: Primitive) -> Floats:
        """Metres for each vertex of the source, before rounding. Infinite where it has no defined position."""
        metres = np.full(len(primitive.positions), self.tolerance)
        if primitive.influences is not None:
            metres[primitive.influences.crowded] += self.repair * REPAIR_MARGIN
            metres[primitive.influences.undefined] = np.inf
        return metres
