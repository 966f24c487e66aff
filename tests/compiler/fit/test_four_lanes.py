import numpy as np
import pytest

from support.compiling import compiled
from support.fitting import fitted, lanes_of, soft_limb
from support.gltf_builder import Gltf, turn

CODE = "EXTRA_INFLUENCE_SET"


def palettes(gltf, count):
    """(poses, joints, 4, 4) for a limb: each probe, and the clip "bend" at 17 instants if there is one."""
    poses = [{joint: turn(axis, sign * 45)} for joint in range(count) for axis in "xyz" for sign in (1, -1)]
    if "animations" in gltf.json:
        poses += [dict.fromkeys(range(1, count), turn("z", 90 / (count - 1) * t)) for t in np.linspace(0, 1, 17)]
    posed, worlds = Gltf(), []
    for rotations in poses:
        nodes = enumerate(gltf.json["nodes"])
        posed.json["nodes"] = [node | {"rotation": rotations.get(at, (0, 0, 0, 1))} for at, node in nodes]
        worlds.append(posed.world_matrices()[:count])
    return np.array(worlds) @ gltf.data(gltf.json["skins"][0]["inverseBindMatrices"])


def errors(gltf, model, count):
    """Each vertex's largest error, in the artifact and with its four largest weights."""
    points, (joints, weights) = gltf.attribute("POSITION"), lanes_of(gltf, gltf.json["meshes"][0]["primitives"][0])
    carried = np.einsum("pjik,vk->pvji", palettes(gltf, count)[..., :3, :], np.c_[points, np.ones(len(points))])

    def skinned(places, shares):
        shares = shares / shares.sum(axis=1, keepdims=True, dtype=float)
        return np.einsum("vl,pvli->pvi", shares, carried[:, np.arange(len(points))[:, None], places])

    rows = np.abs(points[:, None] - model.geometry.positions).sum(axis=2).argmin(axis=1)
    largest = weights * (weights.argsort(axis=1).argsort(axis=1) >= weights.shape[1] - 4)
    results = skinned(model.geometry.joints[rows], model.geometry.weights[rows]), skinned(joints, largest)
    return [np.linalg.norm(each - skinned(joints, weights), axis=2).max(axis=0) for each in results]


@pytest.mark.parametrize(("joints", "lanes", "clip"), [(8, 8, True), (8, 5, True), (8, 6, False), (12, 12, True)])
def test_the_error_is_as_reported_and_below_that_of_the_four_largest(joints, lanes, clip):
    gltf = soft_limb(joints, lanes, clip=clip)
    model, repair = fitted(gltf, CODE)
    ours, largest = errors(gltf, model, joints)
    assert (ours <= largest + 1e-6).all()
    assert ours.max() < largest.max() * 0.8
    assert ours.max() - 1e-6 <= repair.distance <= ours.max() * 1.02
    assert repair.count == len(ours)


def test_random_weights_are_never_worse_than_the_four_largest():
    gltf = soft_limb(8, 8)
    weights = np.random.default_rng(1).dirichlet(np.full(8, 0.3), len(gltf.attribute("POSITION"))) + 1e-5
    gltf.attribute("WEIGHTS_0")[:], gltf.attribute("WEIGHTS_1")[:] = weights[:, :4], weights[:, 4:]
    gltf.attribute("POSITION")[:, 0] += np.arange(len(weights)) / 1000  # So that no two vertices share a place.
    ours, largest = errors(gltf, fitted(gltf, CODE)[0], 8)
    assert (ours <= largest + 1e-6).all()


def test_the_order_of_lanes_does_not_matter():
    gltf = soft_limb()
    before = compiled(gltf, fit=True).content_id
    for kind in ("JOINTS", "WEIGHTS"):
        first, second = gltf.attribute(f"{kind}_0"), gltf.attribute(f"{kind}_1")
        first[::2], second[::2] = second[::2, ::-1].copy(), first[::2].copy()
    assert compiled(gltf, fit=True).content_id == before


def test_a_seam_stays_closed():
    geometry = fitted(soft_limb(), CODE)[0].geometry
    places = np.unique(geometry.positions, axis=0)
    assert len(places) < len(geometry.positions)
    assert len(np.unique(np.c_[geometry.positions, geometry.joints, geometry.weights], axis=0)) == len(places)


def test_a_mesh_under_two_skins_is_measured_under_both():
    gltf = soft_limb(clip=False)
    alone = fitted(gltf, CODE)[1].distance
    binds = gltf.json["skins"][0]["inverseBindMatrices"]
    parent, twins = gltf.node("giant", scale=[3, 3, 3]), []
    for number in range(8):
        twins.append(parent := gltf.node(None, parent, translation=[0, min(number, 1), 0]))
    gltf.node(mesh=0, skin=gltf.skin(twins, binds))
    assert fitted(gltf, CODE)[1].distance == pytest.approx(3 * alone, rel=0.02)
