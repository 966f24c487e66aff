import pytest

from rigc.runtime.scene.presentation import Camera, Shape, Sphere
from support.drawing import SIZE, asset, changed_pixels, scene, shared_renderer, shown, square


@pytest.mark.parametrize("height", [None, 0.02, 4], ids=["perspective", "narrow", "orthographic"])
@pytest.mark.parametrize("target", [9.99, -20_000])
def test_a_target_gives_only_the_direction(height, target):
    renderer = shared_renderer()
    renderer.admit({"a": asset(square())})
    ball = Shape("ball", (Sphere((1, 0, -0.2), 0.5),), color=(1, 0, 0))
    usual, unusual = (
        renderer.render(scene(shown(), shapes=(ball,), camera=Camera((0, 0, 10), (0, 0, z), height=height)), SIZE)
        for z in (0, target)
    )
    assert usual[32, 32].all()
    assert changed_pixels(usual, unusual, 2) <= 4
