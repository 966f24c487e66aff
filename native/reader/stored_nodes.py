"""Checks an artifact's nodes, and poses them at rest."""

from ..kernels import Kernel

IN_SCENE = 1  # The column of `places` that is 1 for a node of the scene.

check_stored_nodes = Kernel(
    "check_stored_nodes",
    "out f64 worlds[nodes, 3, 4]",
    "out i32 places[nodes, 4]",
    "out i32 order[nodes]",
    "i32 parents[nodes] in -1..nodes",
    "i32 meshes[nodes]",
    "f32 transforms[nodes, 10]",
    "size nodes",
    "f32 morph_weights[weights]",
    "size weights",
    "i32 scene_roots[roots]",
    "size roots",
    "f64 max_magnitude",
    "f64 rotation_slack",
    returns="fault",
)
