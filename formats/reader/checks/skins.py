"""Skins, and the rules that bind them."""

import numpy as np

from ...limits import RIGID_FORMAT, Format
from ...model import Draws, Geometry, Skins
from ...records import Metadata
from ..faults import require
from ..sections import Sections
from .nodes import Hierarchy
from .values import check_magnitude, check_range, volumes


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


def read_skins(sections: Sections, meta: Metadata, hierarchy: Hierarchy, geometry: Geometry, draws: Draws) -> Skins:
    counts = np.array([skin.joint_count for skin in meta.skins], np.int64)
    total = int(counts.sum())
    joints = sections.take("JOIN", total)[:, 0]
    check_range(joints, 0, len(meta.node_names), "a joint's node")
    skinned = draws.skins >= 0
    require(np.bincount(draws.skins[skinned], minlength=len(counts)).all(), "nothing draws a skin")
    if geometry.joints is not None:
        highest = np.maximum.reduceat(geometry.joints.reshape(-1), geometry.primitives.vertex_offsets[:-1] * 4)
        inside = highest[draws.primitives[skinned]] < counts[draws.skins[skinned]]
        require(inside.all(), "a vertex names a joint past the end of its skin", "ACCESSOR_JOINTS_INDEX_OOB")
    inverse_binds = sections.take("IBMS", total).reshape(-1, 3, 4)
    skins = Skins(meta.skins, joints, inverse_binds, sections.take("IBOX", total).reshape(-1, 2, 3))
    if total:
        check_magnitude(inverse_binds, "inverse binds")
        require(not volumes(inverse_binds)[1].any(), "an inverse bind is singular", "IBM_SINGULAR")
        _check_joints(skins, hierarchy)
    return skins


def _check_joints(skins: Skins, hierarchy: Hierarchy) -> None:
    joints, node_count = skins.joints, len(hierarchy.in_scene)
    owners = np.arange(len(skins)).repeat([skin.joint_count for skin in skins.records])
    pairs = np.sort(owners * node_count + joints)
    require((pairs[1:] != pairs[:-1]).all(), "a skin lists a joint twice", "DUPLICATE_ELEMENTS")
    require(hierarchy.in_scene[joints].all(), "a joint is outside the scene", "NODE_SKIN_NO_SCENE")
    tops = hierarchy.tops[joints]
    require((tops == tops[skins.offsets[owners]]).all(), "a skin's joints share no ancestor", "SKIN_NO_COMMON_ROOT")
    skeletons = np.array([-1 if skin.skeleton is None else skin.skeleton for skin in skins.records])
    check_range(skeletons, -1, node_count, "a skin's skeleton")
    named = np.flatnonzero(skeletons[owners] >= 0)
    if named.size:
        below, above = joints[named], skeletons[owners[named]]
        levels = np.maximum(hierarchy.depths[below] - hierarchy.depths[above], 0)
        message = "a skin's skeleton is not above all of its joints"
        require((hierarchy.ancestors(below, levels) == above).all(), message, "SKIN_SKELETON_INVALID")
