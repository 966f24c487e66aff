"""Checks an artifact's skins."""

from ..kernels import Kernel

check_stored_joints = Kernel(
    "check_stored_joints",
    "out u8 drawn[skins]",
    "StoredLayout layout",
    "i32 joint_nodes[joints]",
    "optional u16 lanes[vertices, INFLUENCES]",
    returns="fault",
)
check_stored_skins = Kernel(
    "check_stored_skins",
    "out i32 last_skins[nodes]",
    "StoredLayout layout",
    "i32 joint_nodes[joints] in 0..nodes",
    "f32 inverse_binds[joints, 3, 4]",
    "i32 skeletons[skins]",
    "i32 places[nodes, 4]",
    "f64 max_magnitude",
    "f64 singular_ratio",
    returns="fault",
)
