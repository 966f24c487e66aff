import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rigc.runtime.scene.presentation import Box, Camera, Capsule, DirectionalLight, Plane, PointLight, Shape, Sphere
from rigc.runtime.scene.stage import quaternion
from rigc.runtime.scene.world import World
from support.worlds import refused

BALL = {"type": "sphere", "radius": 1}
LAMP = {"type": "point", "position": [0, 1, 0]}


@pytest.mark.parametrize(("given", "angles"), [([20, -50, 110], [20, -50, 110]), (75, [0, 75, 0])])
def test_angles_turn_about_the_fixed_axes_in_order(given, angles):
    np.testing.assert_allclose(quaternion(given), Rotation.from_euler("xyz", angles, degrees=True).as_quat())


def test_every_kind_of_shape_and_light():
    solids = [BALL, {"type": "capsule", "start": [0, 0, 0], "end": [0, 1, 0], "radius": 0.5}]
    scene = World(
        camera={"position": [0, 0, 5], "target": [0, 1, 0], "fov": 50},
        shapes={
            "blob": {"type": "union", "solids": solids, "blend": 0.2, "color": [1, 0, 0]},
            "box": {"type": "box", "center": [1, 2, 3], "size": [4, 5, 6], "rotation": [0, 0, 1, 0], "rounding": 0.1},
            "floor": {"type": "plane", "casts_shadow": False, "fade": 9},
        },
        lights={"sun": {"type": "directional", "direction": [0, -1, 0]}, "lamp": LAMP | {"shadows": False}},
    ).present()
    assert scene.camera == Camera((0, 0, 5), (0, 1, 0), fov=50)
    assert scene.shapes == (
        Shape("blob", (Sphere((0, 0, 0), 1), Capsule((0, 0, 0), (0, 1, 0), 0.5)), 0.2, (1, 0, 0)),
        Shape("box", (Box((1, 2, 3), (4, 5, 6), (0, 0, 1, 0), 0.1),)),
        Shape("floor", (Plane(),), casts_shadow=False, fade=9),
    )
    assert scene.lights == (DirectionalLight((0, -1, 0)), PointLight((0, 1, 0), shadows=False))


def test_text_colours_are_srgb_and_numbers_linear():
    assert World(sky="#ff8000").present().sky == pytest.approx((1, 0.21586, 0), abs=1e-5)
    for background in ("#ff8000", [1, 0.21586, 0]):
        assert World(background=background).present().background == pytest.approx((1, 128 / 255, 0), abs=1e-5)


def test_a_world_has_a_sun_unless_it_lists_its_lights():
    assert [len(World(**keys).present().lights) for keys in ({}, {"lights": {}})] == [1, 0]


@pytest.mark.parametrize(
    ("keys", "pointer"),
    [
        ({"camera": {"position": [1, 1, 1], "target": [1, 1, 1]}}, "/camera/target"),
        ({"camera": {"position": [1, 1, 1], "target": [0, 0, 0], "up": [0, 0, 0]}}, "/camera/up"),
        ({"lights": {"l": {"type": "directional", "direction": [0, 0, 0]}}}, "/lights/l/direction"),
        ({"lights": dict.fromkeys("abcdefghi", LAMP)}, "/lights"),
        ({"shapes": {"s~": {"type": "box", "size": [1, 1, 1], "rotation": [0, 1, 0, 90]}}}, "/shapes/s~0/rotation"),
        (
            {"shapes": {"s": {"type": "union", "solids": [BALL, {"type": "plane", "normal": [0, 0, 0]}]}}},
            "/shapes/s/solids/1/normal",
        ),
        ({"shapes": {"x": BALL}, "lights": {"x": LAMP}}, "/lights/x"),
    ],
)
def test_what_the_schema_cannot_see(keys, pointer):
    assert refused(World, **keys).pointer == pointer
