"""The decoders of joints with their weights, and of the boxes that follow from them."""

from ..kernels import Kernel
from .streams import READS

decode_influences = Kernel(
    "decode_influences",
    "out u16 joints[points, INFLUENCES]",
    "out f32 weights[points, INFLUENCES]",
    *READS,
    "u32 sources[images] in 0..points",
    "size points",
    "size images",
    returns="fault",
)
decode_boxes = Kernel(
    "decode_boxes",
    "out f32 boxes[joint_count, 6]",
    "f32 positions[vertices, 3]",
    "u16 joints[vertices, INFLUENCES]",
    "f32 weights[vertices, INFLUENCES]",
    "i64 firsts[runs] in 0..vertices + 1",
    "i64 ends[runs] in 0..vertices + 1",
    "i64 bases[runs] in 0..joint_count + 1",
    "size joint_count",
    "size vertices",
    "size runs",
    returns="fault",
)
