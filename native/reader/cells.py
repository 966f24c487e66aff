"""The decoder of grids."""

from ..kernels import Kernel
from .mesh import GROUPS
from .streams import READS

decode_cells = Kernel(
    "decode_cells",
    "out f64 cells[groups, columns]",
    "out f64 signs[primitives, columns]",
    *READS,
    "size columns",
    "size coded_triangles",
    *GROUPS,
    returns="fault",
)
