"""Raymarched shapes against their closed-form outlines, and together with meshes."""

import math

import numpy as np
import pytest

from rigc.runtime.scene.presentation import Box, Camera, Capsule, DirectionalLight, Plane, PointLight, Shape, Sphere
from support.drawing import SIZE, asset, matte, moved, pixel, scene, shared_renderer, shown, square, unlit

EIGHTH_TURN = (0, 0, math.sin(math.pi / 8), math.cos(math.pi / 8))
X, Y = np.meshgrid(np.linspace(-2, 2, 257)[1::2], np.linspace(2, -2, 257)[1::2])


def outline(*solids, blend=0.0, **fields):
    shape = Shape("shape", solids, blend, emission=(1, 1, 1))
    return shared_renderer().render(scene(shapes=(shape,), **fields), (128, 128)).any(axis=2)


def smooth_minimum(a, b, blend):
    return np.minimum(a, b) - np.maximum(blend - np.abs(a - b), 0) ** 2 / (4 * blend)


@pytest.mark.parametrize(
    ("solids", "blend", "distance"),
    [
        ([Sphere((0.5, 0, 0), 1)], 0, np.hypot(X - 0.5, Y) - 1),
        ([Box((0, 0.5, 0), (3, 1, 1))], 0, np.maximum(abs(X) - 1.5, abs(Y - 0.5) - 0.5)),
        ([Box((0, 0, 0), (3, 1, 1), EIGHTH_TURN)], 0, np.maximum(abs(X + Y) / 2**0.5 - 1.5, abs(X - Y) / 2**0.5 - 0.5)),
        ([Box((0, 0, 0), (2, 2, 2), rounding=0.5)], 0, np.hypot(*np.maximum([abs(X) - 0.5, abs(Y) - 0.5], 0)) - 0.5),
        ([Capsule((-1, 1, 0), (1, 1, 0), 0.5)], 0, np.hypot(X - X.clip(-1, 1), Y - 1) - 0.5),
        ([Capsule((1, 1, 0), (1, 1, 0), 0.5)], 0, np.hypot(X - 1, Y - 1) - 0.5),
        (
            [Sphere((-0.7, 0, 0), 0.6), Sphere((0.7, 0, 0), 0.6)],
            0.8,
            smooth_minimum(np.hypot(X + 0.7, Y) - 0.6, np.hypot(X - 0.7, Y) - 0.6, 0.8),
        ),
    ],
    ids=["sphere", "box", "turned box", "rounded box", "capsule", "capsule of no length", "smooth union"],
)
def test_outlines(solids, blend, distance):
    clear = np.abs(distance) > 0.01
    assert np.array_equal(outline(*solids, blend=blend)[clear], (distance < 0)[clear])


@pytest.mark.parametrize("with_sphere", [False, True], ids=["alone", "in a union"])
def test_a_plane_reaches_the_horizon(with_sphere):
    solids = [Plane(), Sphere((0, 0, -3), 0.2)][: 1 + with_sphere]
    covered = outline(*solids, blend=0.3, camera=Camera((0, 1, 0), (0, 1, -1), fov=60))
    assert covered[64:].all()
    assert not covered[:64].any()


def test_a_ball_melts_into_a_plane():
    frame = shared_renderer().render(
        scene(shapes=(Shape("drop", (Plane((0, -1, 0)), Sphere((0, -0.5, 0), 0.5)), 0.8, emission=(1, 1, 1)),)),
        (128, 128),
    )
    distance = smooth_minimum(Y + 1, np.hypot(X, Y + 0.5) - 0.5, 0.8)
    clear = (np.abs(distance) > 0.02) & (Y > -1)
    assert np.array_equal(frame.any(axis=2)[clear], (distance < 0)[clear])


def test_two_planes_make_a_valley():
    covered = outline(
        Plane((0, 0, 0), (1, 1, 0)), Plane((0, 0, 0), (-1, 1, 0)), camera=Camera((0, 1, 0), (0, 1, -1), fov=60)
    )
    clear = np.abs(Y - np.abs(X)) > 0.3
    assert np.array_equal(covered[clear], (np.abs(X) > Y)[clear])


def test_perspective_gives_a_sphere_its_angle():
    covered = outline(Sphere((0, 0, 0), 1), camera=Camera((0, 0, 3), (0, 0, 0), fov=60))
    radius = 64 * math.tan(math.asin(1 / 3)) / math.tan(math.radians(30))
    assert covered.sum() == pytest.approx(math.pi * radius**2, rel=0.015)


def test_a_skinned_mesh_and_a_sphere_hide_each_other():
    renderer = shared_renderer()
    renderer.admit({"a": asset(square(0, skinned=True), materials=[unlit((1, 0, 0, 1))])})
    ball = Shape("ball", (Sphere((0, 0, 0), 1),), color=(0, 1, 0))
    # The sheet leans through the ball along z = 0.8 + y / 2.
    frame = renderer.render(scene(shown(palette=[moved(z=0.3), moved(z=1.3)]), shapes=(ball,)), (128, 128))
    sheet_minus_ball = 0.8 + Y / 2 - np.sqrt(np.maximum(1 - X**2 - Y**2, 0))
    clear = (np.maximum(abs(X), abs(Y)) < 1) & (abs(sheet_minus_ball) > 0.01)
    assert np.array_equal((frame == (255, 0, 0)).all(axis=2)[clear], (sheet_minus_ball > 0)[clear])


@pytest.mark.parametrize("light", [DirectionalLight((1, 0, -1)), PointLight((-6, 0, 6), intensity=70)])
def test_meshes_and_shapes_shadow_each_other(light):
    renderer = shared_renderer()
    renderer.admit({"a": asset(square(0), materials=[matte()])})
    pairs = (
        (shown(), Sphere((-1.5, 0, 1.5), 0.3)),
        (shown(0, moved(-1.5, 0, 1.5, (0.3, 0.3, 1))), Box((0, 0, -0.5), (2, 2, 1))),
    )
    for mesh, solid in pairs:
        frame = renderer.render(scene(mesh, shapes=(Shape("shape", (solid,)),), lights=(light,)), SIZE)
        assert pixel(frame, 0, 0)[0] < pixel(frame, 0, 0.8)[0] - 30


def test_a_fading_floor_ends_in_the_background():
    wall = Shape("wall", (Plane((0, 0, 0), (0, 0, 1)),), fade=1.5)
    frame = shared_renderer().render(scene(shapes=(wall,)), SIZE)
    assert pixel(frame, 0, 0)[0] > pixel(frame, 1, 0)[0] > pixel(frame, 1.6, 0)[0] == 0
