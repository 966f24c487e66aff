import numpy as np
import pytest

from rigc.runtime.scene.world import World
from support.worlds import refused, stocked_folder

folder = pytest.fixture(stocked_folder)

TIP = (0, 1, 0, 1)  # Of the limb, from its second joint. In "bend" that joint turns 90° about Z in 1 s.


def origins(world):
    return {name: instance.placement[:, 3].round(5).tolist() for name, instance in world.instances().items()}


def bend_degrees(instance):
    x, y, _ = instance.pose.node_world("joint1")[:3, 1]
    return np.degrees(np.arctan2(-x, y))


def test_a_model_is_scaled_then_turned_then_moved(folder):
    world = World(folder)
    world.add_model("a", "limb.rig", clip="bend", time=1, loop=False, scale=(2, 3, 1), rotation=90, position=(5, 0, 0))
    # The bent tip is at (-1, 1, 0), scaled to (-2, 3, 0); a quarter turn about Y takes -X to +Z.
    np.testing.assert_allclose(world.instances()["a"].node_world("joint1") @ TIP, (5, 3, 2), atol=1e-6)
    (item,) = world.present().objects
    np.testing.assert_allclose(item.transform @ (*item.palette[1] @ (0, 2, 0, 1), 1), (5, 3, 2), atol=1e-6)


@pytest.mark.parametrize(
    ("keys", "seconds", "degrees"),
    [
        ({}, 0.5, 45),
        ({"time": 0.25, "speed": 2}, 0.25, 67.5),
        ({}, 1.25, 22.5),
        ({"loop": False}, 1.25, 90),
        ({"speed": -1}, 0.25, 67.5),
        ({"time": 0.5, "speed": 0}, 7.25, 45),
        ({"clip": None}, 0.5, 0),
    ],
)
def test_the_clock_drives_the_clip(folder, keys, seconds, degrees):
    world = World(folder)
    world.add_model("a", "limb.rig", **{"clip": "bend"} | keys)
    assert bend_degrees(world.instances(seconds)["a"]) == pytest.approx(degrees, abs=1e-4)


def test_a_grid_is_centred_turned_and_staggered(folder):
    world = World(folder)
    grid = {"columns": 2, "rows": 2, "spacing": [2, 4], "stagger": 0.25}
    world.add_model("g", "limb.rig", clip="bend", position=(10, 0, 0), rotation=90, scale=3, grid=grid)
    assert origins(world) == {"g[0]": [8, 0, 1], "g[1]": [8, 0, -1], "g[2]": [12, 0, 1], "g[3]": [12, 0, -1]}
    assert list(map(bend_degrees, world.instances().values())) == pytest.approx([0, 22.5, 45, 67.5], abs=1e-4)


def test_an_attachment_follows_its_joint_through_a_mirror(folder):
    world = World(folder, time=1)
    world.add_model("arm", "limb.rig", clip="bend", loop=False, position=(0, 0, 5), scale=(-1, 1, 1))
    world.add_model("hand", "limb.rig", attach={"to": "arm", "joint": "joint1"}, position=(0, 1, 0))
    world.add_model("box", "crate.rig", attach={"to": "hand", "joint": 1}, scale=-1)
    assert origins(world) == {"arm": [0, 0, 5], "hand": [1, 1, 5], "box": [2, 1, 5]}
    assert [item.mirrored for item in world.present().objects] == [True, True, False]


def test_an_attachment_goes_to_every_copy_or_to_one(folder):
    world = World(folder, models={"row": {"artifact": "limb.rig", "grid": {"columns": 2, "spacing": [4, 0]}}})
    world.add_model("hat", "crate.rig", attach={"to": "row", "joint": "joint1"})
    world.add_model("flag", "crate.rig", attach={"to": "hat[1]"})
    assert list(origins(world).items())[2:] == [("hat[0]", [-2, 1, 0]), ("hat[1]", [2, 1, 0]), ("flag", [2, 1, 0])]


@pytest.mark.parametrize(
    ("choice", "size", "warnings"),
    [({}, 0.02, ["ATTACHMENT_SCALED"]), ({"inherit_scale": True}, 0.02, []), ({"inherit_scale": False}, 2, [])],
)
def test_a_joint_of_a_rig_in_centimetres(folder, choice, size, warnings):
    world = World(folder, models={"rig": {"artifact": "small.rig", "scale": 2}})
    world.add_model("prop", "crate.rig", attach={"to": "rig", "joint": "joint1", **choice})
    expected = np.column_stack([size * np.eye(3), (0, 0.02, 0)])
    np.testing.assert_allclose(world.instances()["prop"].placement, expected, atol=1e-7)
    assert [finding.code for finding in world.warnings] == warnings


def test_the_worlds_profile_decides_what_can_be_drawn(folder):
    world = World(folder, models={"a": {"artifact": "shrinking.rig", "clip": "shrink", "loop": False}})
    world.add_model("prop", "crate.rig", attach={"to": "a", "joint": "joint1", "inherit_scale": False})
    finding = refused(world.present, 1.5)
    assert (finding.code, finding.pointer) == ("POSE_SINGULAR", "/models/a")
    assert all(words in finding.message for words in ("at 1.5 s", "'shrink'", "'joint1'"))
    assert "--profile" not in finding.message
    world.set(profile="wide")
    assert len(world.present(1.5).objects) == 2


def test_scales_cannot_multiply_without_bound(folder):
    world = World(folder, models={"a": {"artifact": "crate.rig", "scale": 1e6}})
    world.add_model("b", "crate.rig", scale=2, attach={"to": "a"})
    finding = refused(world.present)
    assert (finding.code, finding.name) == ("NUMERIC_BUDGET", "b")


def test_looks_reach_the_objects(folder):
    world = World(folder)
    world.add_model("a", "crate.rig", tint="#ff0000", emission=(0, 2, 0), visible=False, casts_shadow=False)
    (item,) = world.present().objects
    assert (item.tint, item.emission, item.visible, item.casts_shadow) == ((1, 0, 0), (0, 2, 0), False, False)
