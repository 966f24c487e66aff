"""Seeded rigs with everything that makes posing hard: few keys, long arcs, cubic overshoot, shear and morphs."""

import numpy as np

from .gltf_builder import Gltf, Track

DURATION = 2.0


def _values(rng, path, count, wild):
    if path == "rotation":
        quaternions = rng.normal(size=(count, 4))
        return quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)
    if path == "scale":
        return rng.uniform(-1.5 if wild else 0.6, 1.5, (count, 3))
    return rng.uniform(-1, 1.5, (count, 2 if path == "weights" else 3))


def _transform(rng):
    return {path: _values(rng, path, 1, False)[0].tolist() for path in ("translation", "rotation", "scale")}


def random_track(rng, node, path, wild, kind=None):
    kind = kind or rng.choice(["LINEAR", "LINEAR", "STEP", "CUBICSPLINE"])
    count = rng.integers(2 if kind == "CUBICSPLINE" else 1, 5)
    times = np.sort(rng.choice(np.linspace(0, DURATION, 9), count, replace=False))
    values = _values(rng, path, count, wild)
    if kind == "CUBICSPLINE":
        tangents = rng.normal(size=(2, *values.shape)) * (0.3 if path == "scale" and not wild else 4)
        values = np.stack([tangents[0], values, tangents[1]], axis=1)
    return Track(node, path, times, values, str(kind))


def _soup(gltf, rng, joints=0):
    """A primitive of four loose triangles, with two morph targets."""
    fields = {"targets": [{"POSITION": rng.normal(size=(12, 3)) * 0.3 + rng.normal(size=3)} for _ in range(2)]}
    if joints:
        weights = rng.random((12, 4)) * (np.arange(4) < rng.integers(1, 5, (12, 1)))
        chosen = np.array([rng.choice(joints, 4, replace=False) for _ in range(12)])
        fields |= {"JOINTS_0": chosen * (weights > 0), "WEIGHTS_0": weights / weights.sum(axis=1, keepdims=True)}
    return gltf.primitive(rng.normal(size=(12, 3)), **fields)


def random_rig(seed, *, wild=False, density=0.5):
    """Two skins on one tree, a rigid mesh on a joint, and two clips. `wild` scale keys need the wide profile.

    `density` is the share of channels that a clip animates.
    """
    rng, gltf = np.random.default_rng(seed), Gltf()
    joints = [gltf.node("joint0", **_transform(rng))]
    for number in range(1, rng.integers(4, 8)):
        joints.append(gltf.node(f"joint{number}", int(rng.choice(joints[-2:])), **_transform(rng)))
    holders = [gltf.node("prop", joints[-1], mesh=gltf.mesh(_soup(gltf, rng)), **_transform(rng))]
    for _ in range(2):
        skin = gltf.skin(rng.permutation(joints))
        mesh = gltf.mesh(_soup(gltf, rng, len(joints)), _soup(gltf, rng, len(joints)), weights=[0.25, -0.5])
        holders.append(gltf.node(mesh=mesh, skin=skin))
    channels = [(joint, path) for joint in joints for path in ("translation", "rotation", "scale")]
    channels += [(holder, "weights") for holder in holders]
    for name in ("first", "second"):
        chosen = rng.choice(len(channels), max(1, round(density * len(channels))), replace=False)
        gltf.clip(name, *(random_track(rng, *channels[index], wild) for index in chosen))
    return gltf
