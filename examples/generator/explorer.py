"""A fox cub with a jacket, a scarf and a pack: one primitive, one texture, one skin."""

from itertools import pairwise

import numpy as np

from tests.support.gltf_builder import Gltf

from . import motion
from .sculpt import Part, assemble, blob, hoop, layers, mirrored, ramp, sweep, unit
from .skeleton import PARENTS, PLACES, offset

FUR, CREAM, DARK, BLUSH = "#ee7f2d", "#fff1dc", "#3b2723", "#f9b9a0"
JACKET, TRIM, SCARF, SHORTS = "#2a8c8f", "#1d666d", "#f7c33d", "#4b5273"
LEATHER, TAN, BLANKET = "#7d4a2b", "#c08f58", "#cf4a41"


def follows(*joints, blend=0.05):
    """Weights along a chain of joints: each takes over from the last within `blend` of its own origin."""

    def weigh(points):
        weights, remaining = {}, np.ones(len(points))
        for upper, lower in pairwise(joints):
            passed = ramp((points - PLACES[lower]) @ unit(PLACES[lower] - PLACES[upper]), -blend, blend)
            weights[upper], remaining = remaining * (1 - passed), remaining * passed
        return weights | {joints[-1]: remaining}

    return weigh


def pair(surface, paint, sides, rings, *joints, blend=0.05):
    """A part on the left and its mirror image on the right."""
    for side, shape in (("L", surface), ("R", mirrored(surface))):
        names = [name if name in PLACES else f"{name}.{side}" for name in joints]
        yield Part(shape, paint, sides, rings, follows(*names, blend=blend))


def axes(points):
    """Distance from the middle, height and depth."""
    return np.abs(points[..., 0]), points[..., 1], points[..., 2]


def skull(u, v):
    """A ball with wide cheeks, drawn out into a muzzle."""
    x, y, z = np.moveaxis(blob(0, 1)(u, v), -1, 0)
    muzzle = np.exp(-((x / 0.36) ** 2) - ((y + 0.27) / 0.27) ** 2) * ramp(z, 0, 0.6)
    cheeks = 1 + 0.24 * np.exp(-(((y + 0.3) / 0.3) ** 2)) * x * x
    return np.stack([0.2 * x * cheeks, 0.89 + 0.175 * y, 0.01 + 0.175 * z + 0.085 * muzzle], axis=-1)


def paint_face(points):
    x, y, z = axes(points)
    mask = 0.846 + 0.034 * np.sin(np.clip(x / 0.21, 0, 1) * np.pi) - 0.9 * np.clip(-z, 0, 1)
    smile = 0.806 + 9 * (x - 0.02) ** 2
    return layers(
        FUR,
        (CREAM, mask - y),
        (BLUSH, np.minimum(0.02 - np.hypot(0.65 * (x - 0.148), y - 0.845), z)),
        (CREAM, np.minimum(0.012 - np.hypot(0.55 * (x - 0.088), y - 0.972), z)),
        (DARK, np.minimum.reduce([0.0035 - np.abs(y - smile), 0.062 - x, z])),
        (DARK, np.minimum.reduce([0.003 - x, 0.02 - np.abs(y - 0.83), z])),
    )


def paint_eye(points):
    x, y, _ = axes(points)
    return layers("#221714", ("#ffffff", 0.008 - np.hypot(x - 0.094, y - 0.923)), edge=0.001)


def paint_ear(points):
    x, y, z = axes(points)
    hollow = 0.27 * (1.185 - y) - np.abs(x - 0.115 - 0.36 * (y - 1))
    return layers(FUR, (DARK, y - 1.145), (CREAM, np.minimum(hollow, z + 0.005)))


def head():
    yield Part(skull, paint_face, 36, 28, follows("head"))
    yield Part(blob((0, 0.853, 0.258), (0.027, 0.019, 0.02)), DARK, 10, 6, follows("head"))
    yield from pair(blob((0.087, 0.908, 0.158), (0.024, 0.034, 0.02)), paint_eye, 12, 6, "eyes")
    ear = sweep((0.105, 0.98, -0.01, 0.07, 0.04), (0.148, 1.09, -0.01, 0.068, 0.032), (0.19, 1.2, -0.01, 0.012, 0.01))
    yield from pair(ear, paint_ear, 12, 12, "head", "ear", blend=0.04)


def paint_jacket(points):
    x, y, z = axes(points)
    buttons = 0.011 - np.hypot(x, (y - 0.46) % 0.065 - 0.0325)
    return layers(
        JACKET,
        (TRIM, np.minimum(0.02 - x, z)),
        (SCARF, np.minimum.reduce([buttons, z, y - 0.46])),
        (TRIM, 0.425 - y),
        (LEATHER, np.minimum(0.014 - np.abs(x - 0.085 - 3 * np.clip(0.6 - y, 0, 1) ** 2), y - 0.47)),
    )


def paint_tail(points):
    x, y, z = axes(points)
    reach = (y - 0.43) * 0.6 - (z + 0.41) * 0.8
    tufts = np.abs(np.arctan2(x, (y - 0.43) * 0.8 + (z + 0.41) * 0.6) * 3.5 / np.pi % 1 - 0.5)
    return layers(FUR, (CREAM, reach + 0.07 * tufts - 0.02))


def body():
    torso = sweep((0, 0.4, 0, 0.152, 0.128), (0, 0.53, 0.004, 0.142, 0.125), (0, 0.67, 0, 0.115, 0.098), dome=0.45)
    yield Part(torso, paint_jacket, 20, 16, follows("hips", "spine", "chest", blend=0.08))
    tail = sweep(
        (0, 0.42, -0.07, 0.03, 0.03),
        (0, 0.36, -0.2, 0.062, 0.062),
        (0, 0.38, -0.34, 0.098, 0.098),
        (0, 0.47, -0.45, 0.078, 0.078),
        (0, 0.59, -0.5, 0.012, 0.012),
        cap=0.05,
    )
    yield Part(tail, paint_tail, 14, 20, follows("hips", "tail.1", "tail.2", "tail.3", blend=0.09))


def paint_sleeve(points):
    return layers(JACKET, (TRIM, (points - PLACES["hand.L"]) @ (0.4, -0.91, 0) + 0.065))


def paint_boot(points):
    return layers(LEATHER, (DARK, 0.02 - points[..., 1]))


def paint_cuff(points):
    return layers(LEATHER, (CREAM, points[..., 1] - 0.135))


def limbs():
    sleeve = sweep(
        (0.115, 0.66, 0, 0.05, 0.05), (0.19, 0.555, -0.005, 0.045, 0.045), (0.235, 0.46, 0.006, 0.047, 0.047), dome=0.6
    )
    yield from pair(sleeve, paint_sleeve, 10, 14, "arm", "forearm")
    yield from pair(blob(PLACES["hand.L"], (0.04, 0.048, 0.044)), DARK, 10, 8, "forearm", "hand", blend=0.01)
    yield from pair(blob((0.235, 0.428, 0.052), (0.016, 0.017, 0.024)), DARK, 6, 5, "hand")
    shorts = sweep((0.066, 0.41, 0, 0.07, 0.08), (0.076, 0.275, 0.008, 0.064, 0.066), dome=0.3)
    yield from pair(shorts, SHORTS, 12, 7, "thigh")
    leg = sweep(
        (0.074, 0.32, 0.004, 0.044, 0.044), (0.075, 0.24, 0.01, 0.042, 0.042), (0.078, 0.13, 0.002, 0.036, 0.036)
    )
    yield from pair(leg, FUR, 8, 10, "thigh", "shin")
    cuff = sweep((0.078, 0.06, 0, 0.048, 0.048), (0.078, 0.16, 0.004, 0.055, 0.055), dome=0.3)
    yield from pair(cuff, paint_cuff, 10, 7, "shin", "foot", blend=0.04)
    yield from pair(blob((0.08, 0.046, 0.032), (0.056, 0.046, 0.09), 0.8), paint_boot, 12, 10, "foot")


def paint_scarf_end(points):
    return layers(SCARF, (BLANKET, 0.008 - np.abs(points[..., 1] - 0.585)))


def paint_pack(points):
    x, y, z = axes(points)
    return layers(
        TAN,
        (LEATHER, y - 0.575 - 2.5 * x * x),
        (DARK, np.minimum.reduce([0.013 - x, 0.045 - np.abs(y - 0.575), -0.18 - z])),
        (SCARF, np.minimum(0.013 - np.hypot(x, y - 0.565), -0.18 - z)),
    )


def paint_blanket(points):
    x, y, z = axes(points)
    rolled = np.minimum(0.002 - np.abs(np.hypot(y - 0.705, z + 0.19) % 0.018 - 0.009), x - 0.135)
    return layers(BLANKET, (CREAM, 0.009 - np.abs(x - 0.08)), (DARK, rolled), edge=0.002)


def gear():
    yield Part(hoop((0, 0.712, 0.005), (0, -0.012, 0.09), (0.1, 0, 0), 0.038), SCARF, 18, 8, follows("chest"))
    end = sweep(
        (0.06, 0.69, 0.118, 0.022, 0.014), (0.072, 0.635, 0.132, 0.03, 0.011), (0.08, 0.565, 0.138, 0.033, 0.009)
    )
    yield Part(end, paint_scarf_end, 8, 8, follows("scarf"))
    yield Part(blob((0, 0.57, -0.165), (0.115, 0.105, 0.07), 2), paint_pack, 20, 12, follows("chest"))
    roll = sweep(
        (-0.135, 0.705, -0.19, 0.047, 0.047), (0.135, 0.705, -0.19, 0.047, 0.047), across=(0, 1, 0), cap=0.3, dome=0.25
    )
    yield Part(roll, paint_blanket, 12, 10, follows("chest"))


def explorer():
    gltf = Gltf()
    nodes = {}
    for name, parent in PARENTS.items():
        nodes[name] = gltf.node(name, nodes.get(parent), translation=offset(name).tolist())
    mesh, pixels = assemble([*head(), *body(), *limbs(), *gear()], list(nodes))
    material = gltf.material("explorer", texture=gltf.texture(pixels))
    skin = gltf.skin(nodes.values(), name="explorer", skeleton=nodes["root"])
    gltf.node("explorer", mesh=gltf.mesh(gltf.primitive(**mesh, material=material), name="explorer"), skin=skin)
    motion.add_clips(gltf, nodes)
    return gltf
