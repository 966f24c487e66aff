"""A figure that travels, for the tests of root motion."""

import numpy as np

from . import rigs, shapes
from .gltf_builder import Gltf, Track, turn

HIPS, SPINE, FOOT = 2, 3, 4
TIMES = [0, 0.4, 1, 1.5]
PLACES = [[0.2, 1, 0], [0.3, 1.1, 0.7], [0.9, 0.9, 1.5], [2, 1, 2]]
HEADINGS = [0, 40, 120, 250]  # Degrees.


def walker(interpolation="LINEAR", *, prop=False, **armature):
    """Below "armature" and a still "root" are the hips with the spine, and beside them a foot.

    In "walk" the hips go through PLACES and HEADINGS, and the foot follows on keys of its own. In "nod" only the
    spine moves. The prop is a rigid triangle that stands still.
    """
    gltf = Gltf()
    root = gltf.node("root", gltf.node("armature", **armature))
    gltf.node("hips", root, translation=[0, 1, 0])
    gltf.node("spine", HIPS, translation=[0, 0.5, 0])
    gltf.node("foot", root, translation=[0.1, 0, 0])
    mesh = shapes.tube(2, 0.25, 5, 4)
    mesh |= rigs.chain_influences(mesh["positions"][:, 1], 3)
    gltf.node("body", mesh=gltf.mesh(gltf.primitive(**mesh)), skin=gltf.skin([FOOT, HIPS, SPINE, root]))
    if prop:
        gltf.node("prop", mesh=gltf.mesh(gltf.primitive(np.eye(3, dtype=np.float32))), translation=[1, 0, 0])

    def track(node, path, values):
        keys = np.array(values, float)
        if interpolation == "CUBICSPLINE":
            keys = np.stack([0.3 * np.roll(keys, 1, axis=1), keys, 0.2 * np.roll(keys, 1, axis=1)], axis=1)
        return Track(node, path, TIMES, keys, interpolation)

    nod = Track(SPINE, "rotation", [0, 1.5], [turn("x", 0), turn("x", 30)])
    gltf.clip(
        "walk",
        track(HIPS, "translation", PLACES),
        track(HIPS, "rotation", [turn("y", degrees) for degrees in HEADINGS]),
        Track(FOOT, "translation", [0, 0.7, 1.5], [[0.1, 0, 0], [0.6, 0.2, 1], [2, 0, 2]]),
        nod,
    )
    gltf.clip("nod", nod)
    return gltf
