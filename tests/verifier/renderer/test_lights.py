import numpy as np
import pytest

from rigc.runtime.scene.presentation import Camera, DirectionalLight, Plane, PointLight, Shape, Sphere
from support.drawing import SIZE, changed_pixels, pixel, scene, shared_renderer

DARK = {"sky": (0, 0, 0), "bounce": (0, 0, 0)}
WALL = Shape("wall", (Plane((0, 0, 0), (0, 0, 1)),), color=(1, 1, 1), roughness=1, casts_shadow=False)


def linear(level):
    return ((level / 255 + 0.055) / 1.055) ** 2.4


@pytest.mark.parametrize(
    ("light", "expected"),
    [
        (DirectionalLight((0, 0, -5), intensity=0.5), 0.5),
        (DirectionalLight((0, 3**0.5, -1), intensity=0.5), 0.25),
        (PointLight((0, 0, 2), intensity=2), 0.5),
        (PointLight((0, 0, 4), intensity=2), 0.125),
    ],
)
def test_light_falls_with_angle_and_distance(light, expected):
    frame = shared_renderer().render(scene(shapes=(WALL,), lights=(light,), **DARK), SIZE)
    assert linear(pixel(frame, 0, 0)[0]) == pytest.approx(expected, rel=0.03)  # Its faint highlight adds 1%.


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("axis", range(3))
def test_a_point_light_casts_through_each_face(axis, sign):
    """A ball half-way to a wall and off the axis throws its shadow twice as far off."""
    out, up = sign * np.eye(3)[axis], np.eye(3)[(axis + 1) % 3]
    right = np.cross(out, up)
    wall = Shape("wall", (Plane(tuple(4 * out), tuple(-out)),), casts_shadow=False)
    ball = Shape("ball", (Sphere(tuple(2 * out + 0.7 * right + 0.4 * up), 0.15),))
    camera = Camera(tuple(3 * out), tuple(4 * out), tuple(up), height=4)
    shown = scene(camera=camera, shapes=(wall, ball), lights=(PointLight((0, 0, 0), intensity=10),), **DARK)
    rows, columns = np.nonzero(~shared_renderer().render(shown, SIZE).any(axis=2))
    assert ((columns.mean() + 0.5) / 16 - 2, 2 - (rows.mean() + 0.5) / 16) == pytest.approx((1.4, 0.8), abs=0.05)


@pytest.mark.parametrize("softness", [0, 4])
def test_a_lit_surface_does_not_shadow_itself(softness):
    ball = Shape("ball", (Sphere((0, 0, 0), 1.5),))
    frames = [
        shared_renderer().render(scene(shapes=(ball,), lights=(light,)), SIZE)
        for shadows in (True, False)
        for light in [DirectionalLight((1, -1, -1), shadows=shadows, softness=softness)]
    ]
    assert changed_pixels(*frames, 8) == 0


def test_softness_widens_the_edge_of_a_shadow():
    def grey_pixels(softness):
        shapes = (WALL, Shape("ball", (Sphere((-3, 0, 3), 0.5),)))
        light = DirectionalLight((1, 0, -1), softness=softness)
        shown = scene(shapes=shapes, lights=(light,), shadow_bounds=((-4, -4, 0), (4, 4, 4)), **DARK)
        frame = shared_renderer().render(shown, SIZE)[..., 0]
        return ((frame > 10) & (frame < frame[0, 0] - 10)).sum()

    assert grey_pixels(8) > 3 * grey_pixels(0)


def test_eight_point_lights_share_the_memory_of_eight_shadow_maps():
    lights = tuple(PointLight((n, 0, 3)) for n in range(8))
    renderer = shared_renderer()
    renderer.admit({})
    frame = renderer.render(scene(shapes=(WALL, Shape("ball", (Sphere((0, 0, 1), 0.5),))), lights=lights), SIZE)
    assert frame.all()
    assert renderer.resource_counts()["bytes"] < 8 * 4 * renderer.shadow_size**2
