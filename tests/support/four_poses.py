"""Random poses and morphed points for the kernels that take four poses at a time."""

import numpy as np

from rigc.native.fit.pose_table import TableBuilder
from rigc.native.posing.morphed_points import morphed_points, sparse_morphs

TARGETS = 3


def probe_like_poses(random, joints, poses):
    """(poses, joints, 3, 4) and (poses, TARGETS). The joints are nearly alike in the first pose.

    Each run of six poses after it moves one joint, the joints from one on together, all of them apart, or the morphs.
    """
    palettes = np.tile(np.eye(3, 4) + random.normal(0, 1e-7, (joints, 3, 4)), (poses, 1, 1, 1))
    weights = np.tile([0.5, 0.0, 0.0], (poses, 1))
    for start in range(1, poses, 6):
        own, kind, joint = palettes[start : start + 6], random.integers(10), random.integers(joints)
        if kind == 0:
            own += random.normal(0, 0.02, own.shape)
        elif kind == 1:
            weights[start : start + 6] = random.normal(0, 3, (len(own), TARGETS))
        else:
            own[:, joint : joint + 1 if kind < 5 else None] += random.normal(0, 0.3, (len(own), 1, 3, 4))
    return palettes, weights


def tables_of(palettes, weights, batch, most_bytes=1 << 30):
    tables, builder = [], None
    for start in range(0, len(palettes), batch):
        builder = builder or TableBuilder(palettes.shape[1], batch, len(palettes) // batch + 1, most_bytes)
        builder.add(palettes[start : start + batch], weights[start : start + batch], start)
        if builder.is_full or start + batch >= len(palettes):
            tables.append(builder.table())
            builder = None
    return tables


def random_points(random, count, weights):
    """Points for a kernel, of which the first third have morphs, and their (poses, count, 4) positions."""
    positions = random.normal(size=(count, 3))
    deltas = (random.normal(size=(TARGETS, count, 3)) * (random.random((TARGETS, count, 1)) < 0.5)).astype(np.float32)
    deltas[:, count // 3 :] = 0
    morphs = sparse_morphs(deltas.reshape(-1, 3), np.array([0, count]), np.array([TARGETS]))
    morphed = positions + np.einsum("pt,tvx->pvx", weights, deltas)
    points = morphed_points(positions, np.arange(count), np.zeros(count, int), morphs)
    return points, np.concatenate([morphed, np.ones((*morphed.shape[:2], 1))], axis=2)
