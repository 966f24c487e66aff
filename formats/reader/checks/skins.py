"""Skins, and the rules that bind them."""

import numpy as np

from ....native.reader.stored_layout import StoredLayout
from ....native.reader.stored_skins import check_stored_joints, check_stored_skins
from ...limits import MAX_MAGNITUDE, RIGID_FORMAT, SINGULAR_RATIO, Format
from ...model import Geometry, Skins
from ...records import Metadata
from ..faults import number_faults, refuse, require
from ..sections import Sections
from .nodes import Hierarchy

_FAULTS = {
    **number_faults(inverse_binds="inverse binds"),
    "joint_unknown": ("ARTIFACT_INDEX", "a joint's node is outside 0 to {last_node}"),
    "skin_undrawn": ("ARTIFACT_MALFORMED", "nothing draws a skin"),
    "lane_past_skin": ("ACCESSOR_JOINTS_INDEX_OOB", "a vertex names a joint past the end of its skin"),
    "inverse_bind_singular": ("IBM_SINGULAR", "an inverse bind is singular"),
    "joint_twice": ("DUPLICATE_ELEMENTS", "a skin lists a joint twice"),
    "joint_outside_scene": ("NODE_SKIN_NO_SCENE", "a joint is outside the scene"),
    "no_common_root": ("SKIN_NO_COMMON_ROOT", "a skin's joints share no ancestor"),
    "skeleton_unknown": ("ARTIFACT_INDEX", "a skin's skeleton is outside -1 to {last_node}"),
    "skeleton_not_above": ("SKIN_SKELETON_INVALID", "a skin's skeleton is not above all of its joints"),
}


def check_skin_limits(meta: Metadata, artifact_format: Format) -> None:
    profile, counts = artifact_format.profile, [skin.joint_count for skin in meta.skins]
    message = f"format {artifact_format.name} does not go with {len(counts)} skins"
    require(bool(counts) == (artifact_format != RIGID_FORMAT), message)
    require(len(counts) <= profile.skins, f"{len(counts)} skins; the limit is {profile.skins}", "MODEL_SKIN_LIMIT")
    for skin, count in enumerate(counts):
        message = f"skin {skin} has {count} joints; the limit is 1 to {profile.skin_joints}"
        require(1 <= count <= profile.skin_joints, message, "SKIN_JOINT_LIMIT")
    message = f"the skins declare {sum(counts)} joints; the limit is {profile.model_joints}"
    require(sum(counts) <= profile.model_joints, message, "MODEL_JOINT_LIMIT")


def read_skins(
    sections: Sections, meta: Metadata, hierarchy: Hierarchy, geometry: Geometry, layout: StoredLayout
) -> Skins:
    total, last_node = layout.sizes["joints"], len(meta.node_names) - 1
    joints = sections.take("JOIN", total)[:, 0]
    _, fault = check_stored_joints(layout=layout, joint_nodes=joints, lanes=geometry.joints)
    refuse(fault, _FAULTS, last_node=last_node)
    inverse_binds = sections.take("IBMS", total).reshape(-1, 3, 4)
    skins = Skins(meta.skins, joints, inverse_binds, sections.take("IBOX", total).reshape(-1, 2, 3))
    _, fault = check_stored_skins(
        layout=layout,
        joint_nodes=joints,
        inverse_binds=inverse_binds,
        skeletons=np.array([-1 if skin.skeleton is None else skin.skeleton for skin in meta.skins], np.int32),
        places=hierarchy.places,
        max_magnitude=MAX_MAGNITUDE,
        singular_ratio=SINGULAR_RATIO,
    )
    refuse(fault, _FAULTS, last_node=last_node)
    return skins
