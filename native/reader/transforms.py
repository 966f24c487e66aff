"""The decoders of rest transforms and inverse binds."""

from ..kernels import Kernel
from .streams import READS

decode_transforms = Kernel("decode_transforms", "out f32 rows[nodes, 10]", *READS, "size nodes", returns="fault")
decode_binds = Kernel(
    "decode_binds", "out f32 rows[joints, 12]", *READS, "f32 transforms[joints, 10]", "size joints", returns="fault"
)
