"""The decoder of normals."""

from ..kernels import Kernel
from .mesh import GROUPS
from .streams import READS

decode_normals = Kernel(
    "decode_normals",
    "out f32 normals[groups, 3]",
    *READS,
    "f64 cells[points, 3]",
    "f64 signs[primitives, 3]",
    "u32 point_of[vertices] in 0..points",
    "size points",
    *GROUPS,
    returns="fault",
)
