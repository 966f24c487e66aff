"""Poses the boxes that hold a model's vertices. See boxes.h."""

from ..kernels import Kernel, Struct
from .poser import WEIGHTS

Boxes = Struct(
    "Boxes",
    *(f"size {name}" for name in ("matrices", "weights", "draws", "boxes", "morphs")),
    "i64 box_offsets[draws + 1] offsets boxes",
    "i64 box_matrices[boxes] in 0..matrices",
    "f64 box_shapes[boxes, 2, 3]",
    "i64 morph_offsets[draws + 1] offsets morphs",
    "i64 morph_slots[morphs] in 0..weights",
    "f64 morph_shapes[morphs, 2, 3]",
    "f64 padding",
)
pose_boxes = Kernel(
    "pose_boxes",
    "out f64 corners[poses, boxes, 2, 3]",
    "Boxes shapes",
    "f64 table[poses, matrices, 3, 4]",
    WEIGHTS,
    "size poses",
    returns="status",
)
