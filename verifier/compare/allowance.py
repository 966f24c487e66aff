"""How far an artifact may be from its source: float32 rounding, plus what the artifact itself declares."""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats
from ...formats.model import Model
from ..reference.primitives import Primitive

SIZE_SLACK = 1e-5  # Of the model's size,
MAGNITUDE_SLACK = 2e-6  # plus this much of the largest term that went into a position.
AXIS_SLACK = 1e-4  # Of the length of a node's axes, in an exact artifact.
POSED_DEGREES = 0.5  # For a posed normal or tangent of an exact artifact.
# The compiler measures a repair at its own instants, and ours fall between them.
REPAIR_MARGIN = 1.1

# Lengths of the difference: of unit vectors for normals and tangents, so about radians.
_EXACT = {"normals": 1e-3, "tangents": 1e-3, "uv0": 1e-6, "uv1": 1e-6, "colors": 1e-6}
_LOSSY = {"normals": 2e-2, "tangents": 4e-2, "uv0": 1e-3, "uv1": 1e-3, "colors": 1e-2}


class Allowance(NamedTuple):
    slack: float  # Metres, like the next two.
    tolerance: float
    repair: float  # For the vertices that have more than four joints in the source, and for no other.

    @classmethod
    def of(cls, model: Model) -> "Allowance":
        accuracy, repairs = model.provenance.accuracy, model.provenance.repairs
        repair = max((repair.distance for repair in repairs if repair.code == "EXTRA_INFLUENCE_SET"), default=0.0)
        return cls(SIZE_SLACK * model.size, accuracy.tolerance if accuracy else 0.0, repair * REPAIR_MARGIN)

    @property
    def arrays(self) -> dict[str, float]:
        """The bound for each vertex array other than positions."""
        return _LOSSY if self.tolerance else _EXACT

    def declared(self, primitive: Primitive) -> Floats:
        """Metres for each vertex of the source, before rounding. Infinite where it has no defined position."""
        metres = np.full(len(primitive.positions), self.tolerance)
        if primitive.influences is not None:
            metres[primitive.influences.crowded] += self.repair
            metres[primitive.influences.undefined] = np.inf
        return metres
