import numpy as np
import pytest

from rigc.runtime.scene.presentation import Box, Camera, Capsule, DirectionalLight, Lines, Plane, PointLight, Shape
from support.drawing import IDENTITY, asset, changed_pixels, moved, scene, shared_renderer, shown, square


def frame(place, cpu_skinning):
    """Every kind of thing that has a position, around `place`."""

    def at(*offset):
        return tuple(np.add(place, offset).tolist())

    shapes = (
        Shape("floor", (Plane(at(0, -1.2, 0)),)),
        Shape("props", (Box(at(-1, 0, 1), (0.3, 0.4, 0.5)), Capsule(at(1, 0, 1), at(1.3, 0.6, 1), 0.2))),
    )
    presentation = scene(
        shown(0, moved(*at(-2.1, 0, 0))),
        shown(1, moved(*at(2.1, 0, 0)), [IDENTITY, moved(0.31)], name="far by its transform"),
        shown(1, IDENTITY, [moved(*place), moved(*at(0.31, 0, 0))], name="far by its palette"),
        camera=Camera(at(2, 3, 12), at(0, 0, 0)),
        shapes=shapes,
        lights=(DirectionalLight((1, -2, -1)), PointLight(at(1, 3, 2), intensity=3)),
        lines=(Lines(np.array([[at(-1, 1.51, 0), at(1, 1.71, 0)]]), (1, 0, 0)),),
        shadow_bounds=(at(-4, -2, -2), at(4, 2, 2)),
    )
    renderer = shared_renderer()
    renderer.admit({"a": asset(square(), square(skinned=True))})
    drawn = renderer.render(presentation, (128, 128), cpu_skinning=cpu_skinning)
    assert (renderer.presentation, renderer.stats.drawn) == (presentation, 3)
    return drawn


@pytest.mark.parametrize("cpu_skinning", [False, True])
def test_a_distant_scene_looks_as_it_does_at_the_origin(cpu_skinning):
    assert changed_pixels(frame((0, 0, 0), cpu_skinning), frame((9e5, -7e5, 8e5), cpu_skinning), 2) <= 4
