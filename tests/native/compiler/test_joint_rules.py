import numpy as np
import pytest

from rigc.native.compiler import joint_rules

LIMITS = {"max_magnitude": 1e6, "singular_ratio": 1e-12}


def random_binds(random, count):
    """4 x 4 matrices, of which some are flat, and some have an odd entry."""
    binds = np.tile(np.eye(4, dtype=np.float32), (count, 1, 1))
    binds[:, :3] = random.normal(size=(count, 3, 4))
    binds[random.random(count) < 0.1, 1] = 0
    for bind in binds[::3]:
        bind.flat[random.integers(16)] = random.choice([np.nan, np.inf, 2e6, 0.5])
    return binds


def is_flat(matrix):
    linear = matrix[:3, :3].astype(float)
    return not abs(np.linalg.det(linear)) > 1e-12 * np.linalg.norm(linear, axis=0).max() ** 3


@pytest.mark.parametrize("unit_root", [-1, 0])
@pytest.mark.parametrize("seed", range(3))
def test_each_joint_is_marked_with_the_rules_that_it_breaks(seed, unit_root):
    random = np.random.default_rng(seed)
    parents = np.array([-1, -1, *(random.integers(node) for node in range(2, 30))])
    joints, binds = random.integers(0, 30, 90), random_binds(random, 90)
    offsets, skeletons = np.array([0, 20, 50, 60, 90]), np.array([3, -1, 3, 1])

    def lineage(node, stop=-1):
        return [node] if parents[node] in (-1, stop) else [node, *lineage(parents[node], stop)]

    expected = []
    for joint, (node, bind, skin) in enumerate(zip(joints, binds, np.arange(4).repeat(np.diff(offsets)), strict=True)):
        finite = np.isfinite(bind).all()
        broken = (
            node in joints[offsets[skin] : joint],
            lineage(node)[-1] != 0,
            lineage(node, unit_root)[-1] != lineage(joints[offsets[skin]], unit_root)[-1],
            skeletons[skin] not in (-1, *lineage(node)),
            not finite,
            finite and np.abs(bind).max() > 1e6,
            finite and bind[3].tolist() != [0, 0, 0, 1],
            finite and is_flat(bind),
        )
        expected.append(sum(int(rule) << bit for bit, rule in enumerate(broken)))
    marks, union = joint_rules.mark_joints(
        joint_nodes=joints,
        inverse_binds=binds[:, :3],
        last_rows=binds[:, 3],
        skin_offsets=offsets,
        skeletons=skeletons,
        parents=parents,
        scene_roots=np.array([0]),
        unit_root=unit_root,
        affine_slack=1e-6,
        **LIMITS,
    )
    assert (marks.tolist(), union) == (expected, np.bitwise_or.reduce(expected))


def test_each_palette_entry_is_marked():
    random = np.random.default_rng(0)
    binds, joints = random_binds(random, 200), random.integers(0, 3, 200)
    binds[:, 3] = 0, 0, 0, 1
    worlds = random.normal(size=(3, 3, 4)) * np.array([[1, 1, 1], [1, 0, 1], [5e5] * 3])[:, :, None]
    expected = []
    for node, bind in zip(joints, binds, strict=True):
        if not np.abs(bind).max() <= 1e6 or is_flat(bind):
            expected.append(joint_rules.ENTRY_UNSOUND)
            continue
        entry = worlds[node] @ bind
        broken = np.abs(entry).max() > 1e6, is_flat(entry), np.linalg.det(entry[:, :3]) < 0
        expected.append(sum(int(rule) << bit for bit, rule in enumerate(broken)))
    marks, union = joint_rules.mark_palette(worlds=worlds, joint_nodes=joints, inverse_binds=binds[:, :3], **LIMITS)
    assert (marks.tolist(), union) == (expected, 15)
