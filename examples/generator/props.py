"""Rigid props for the explorer and its world."""

import numpy as np

from tests.support.gltf_builder import Gltf, Track, turn

from .sculpt import Part, assemble, hoop, lathe, layers, sweep

BRASS, IRON, FLAME = "#c9973f", "#39414d", "#ffd98a"
BARK, NEEDLES, NEEDLE_TIPS = "#6f4a31", "#2f7350", "#58a061"


def painted(gltf, name, parts, **material):
    mesh, pixels = assemble(parts)
    return gltf.primitive(**mesh, material=gltf.material(name, texture=gltf.texture(pixels), **material))


def lantern():
    """Its origin is the top of its handle, so that it hangs from whatever joint it is attached to."""
    gltf = Gltf()
    lid = lathe((0, -0.122), (0.058, -0.12), (0.056, -0.108), (0.026, -0.088), (0.018, -0.072), (0, -0.07))
    base = lathe((0, -0.245), (0.054, -0.244), (0.056, -0.228), (0.042, -0.214), (0, -0.213))
    frame = [Part(lid, IRON, 16, 10), Part(base, IRON, 16, 8)]
    frame.append(Part(hoop((0, -0.042, 0), (0, 0, 0.034), (0, 0.042, 0), 0.005), BRASS, 16, 6))
    for x, z in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        bar = sweep(
            *((x * out, y, z * out, 0.004, 0.004) for out, y in ((0.03, -0.22), (0.04, -0.17), (0.032, -0.118)))
        )
        frame.append(Part(bar, BRASS, 5, 7))
    glass = [Part(lathe((0.036, -0.218), (0.05, -0.17), (0.038, -0.118)), FLAME, 16, 6)]
    primitives = (
        painted(gltf, "frame", frame, roughness=0.5),
        painted(gltf, "glass", glass, emissiveFactor=[1, 0.6, 0.2]),
    )
    node = gltf.node("lantern", mesh=gltf.mesh(*primitives, name="lantern"))
    times = np.linspace(0, 1.6, 17)
    gltf.clip("swing", Track(node, "rotation", times, [turn("x", 12 * np.sin(2 * np.pi * t / 1.6)) for t in times]))
    return gltf


def boughs(bottom, radius, height):
    """One tier of a fir: a cone with a scalloped, lighter hem."""
    cone = lathe((0, 0.1), (0.85, 0), (1, 0.07), (0.62, 0.4), (0.28, 0.78), (0, 1))

    def surface(u, v):
        points = cone(u, v)
        spread = np.hypot(points[..., 0], points[..., 2])
        points[..., 1] -= 0.045 * spread**2 * np.cos(16 * np.pi * u)
        return points * (radius, height, radius) + (0, bottom, 0)

    def paint(points):
        return layers(NEEDLES, (NEEDLE_TIPS, np.hypot(points[..., 0], points[..., 2]) / radius - 0.85), edge=0.45)

    return Part(surface, paint, 32, 10)


def tree():
    """A fir, 2.8 m tall, that stands on its origin."""
    gltf = Gltf()
    trunk = Part(lathe((0.2, 0), (0.13, 0.15), (0.1, 0.8)), BARK, 10, 4)
    tiers = [boughs(0.55, 0.85, 1.15), boughs(1.2, 0.66, 1.0), boughs(1.85, 0.45, 0.95)]
    gltf.node("tree", mesh=gltf.mesh(painted(gltf, "tree", [trunk, *tiers], roughness=0.9), name="tree"))
    return gltf
