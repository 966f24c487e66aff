import numpy as np
import pytest
from fuzz import meshes

from rigc.native.kernels import KernelError
from rigc.native.simplify.simplify import PosedMesh, simplify
from support.levels import gap_between


def posed(mesh, pose):
    """Every vertex, by plain morphing and skinning."""
    block, lane = divmod(pose, 8)
    points = np.column_stack([mesh["positions"], np.ones(len(mesh["positions"]))])
    points[:3, :3] += mesh["delta_moves"] * mesh["morph_weights"][block, 0, lane]
    matrices = mesh["palettes"][block, :, :, lane].reshape(-1, 3, 4)[mesh["slots"]]
    return np.einsum("pl,plij,pj->pi", mesh["weights"], matrices, points)[mesh["point_of"]]


@pytest.mark.parametrize("leading", [1, 3])
def test_each_level_is_as_far_from_the_full_surface_as_it_says_and_within_its_limit(leading):
    mesh, limits = meshes.arrays(), [0.05, 0.15]
    kept, errors = simplify(PosedMesh(**mesh), limits, leading)
    counts = (kept[:, :, 0] >= 0).sum(axis=1)
    assert len(mesh["corners"]) > counts[0] > counts[1]
    poses = [posed(mesh, pose) for pose in range(meshes.POSES)]
    for corners, error, limit in zip(kept, errors, limits, strict=True):
        gap = max(gap_between(each[mesh["corners"]], each[corners[corners[:, 0] >= 0]]) for each in poses)
        assert 0.8 * error <= gap <= 1.05 * error
        assert error <= limit


def test_locked_points_stay():
    mesh = meshes.arrays()
    mesh["locked"][::5] = True
    (kept,), _ = simplify(PosedMesh(**mesh), [1.0], 1)
    left = set(mesh["point_of"][kept[kept >= 0]].tolist())
    assert set(range(0, 36, 5)) <= left < set(range(36))


def test_a_mesh_without_a_pose_is_refused():
    mesh = meshes.arrays()
    with pytest.raises(KernelError, match="no pose"):
        simplify(PosedMesh(**mesh | {name: mesh[name][:0] for name in ("palettes", "morph_weights")}), [1.0], 1)


def test_damaged_meshes():
    """The fuzz target, here so that it runs under the sanitizers."""
    random = np.random.default_rng(0)
    for _ in range(150):
        meshes.run(random.bytes(70))
