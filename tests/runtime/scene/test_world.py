import json

import numpy as np
import pytest

from rigc.formats.errors import OptionError
from rigc.runtime.scene.world import World, compile_world
from support.worlds import flattened, refused, stocked_folder

folder = pytest.fixture(stocked_folder)


@pytest.fixture
def world(folder):
    world = World(folder)
    world.add_model("arm", "limb.rig", clip="bend", position=np.array([1, 2, 3]))
    world.add_model("box", "crate.rig", clip="spin", speed=np.float32(0.5), attach={"to": "arm"})
    world.add_shape("ball", "sphere", radius=1)
    return world


def test_edits(world):
    world.update("arm", position=None, time=0.5)
    world.update("ball", radius=2)
    world.remove("box")
    world.add_light("lamp", "point", position=(0, 1, 0))
    world.set(time=2, duration=3)
    world.set(duration=None)
    world.document["models"].clear()
    assert world.document == {
        "format": "rigc-world.1",
        "time": 2,
        "models": {"arm": {"artifact": "limb.rig", "clip": "bend", "time": 0.5}},
        "shapes": {"ball": {"type": "sphere", "radius": 2}},
        "lights": {"lamp": {"type": "point", "position": [0, 1, 0]}},
    }


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        (lambda world: world.update("arm", attach={"to": "box"}), "ATTACHMENT_CYCLE"),
        (lambda world: world.update("arm", clpi="bend"), "WORLD_INVALID"),
        (lambda world: world.update("arm", grid={"rows": 2_049}), "PALETTE_LIMIT"),
        (lambda world: world.remove("arm"), "WORLD_NAME_UNKNOWN"),
        (lambda world: world.add_model("arm", "limb.rig"), "WORLD_INVALID"),
        (lambda world: world.add_model("ball", "limb.rig"), "WORLD_INVALID"),
        (lambda world: world.set(format="rigc-world.2"), "SCENE_VERSION"),
    ],
)
def test_a_refused_edit_changes_nothing(world, edit, code):
    document, scene = world.document, flattened(world.present())
    assert refused(edit, world).code == code
    assert (world.document, flattened(world.present())) == (document, scene)


def test_wrong_arguments(world):
    with pytest.raises(OptionError, match="did you mean 'ball'"):
        world.update("bal", radius=2)
    for seconds in (float("nan"), float("inf"), "1"):
        with pytest.raises(OptionError, match="number of seconds"):
            world.present(seconds)


def test_presenting_keeps_no_state(world):
    before = flattened(world.present(0.25))
    for item in world.present(0.25).objects:
        item.transform[:] = 7
    assert flattened(world.present(0.75)) != before
    world.set(time=0.25)
    assert flattened(world.present()) == before


def test_the_format_says_whether_anything_is_skinned(world):
    assert world.present().format == 4
    world.update("arm", artifact="crate.rig", clip=None)
    assert world.present().format == 3


def test_the_duration_is_the_slowest_clip_unless_stated(world):
    assert (world.duration, World().duration, World(duration=1.5).duration) == (4, 0, 1.5)


def test_compiling_gives_counts_with_the_findings(folder):
    def compiled(**model):
        (folder / "w.json").write_text(json.dumps({"format": "rigc-world.1", "models": {"a": model}}))
        result = compile_world(folder / "w.json")
        return result.ok, [finding.code for finding in result.findings], result.budget and result.budget.instances

    assert compiled(artifact="limb.rig") == (True, [], 1)
    assert compiled(artifact="chain64.rig", grid={"rows": 65}) == (False, ["PALETTE_LIMIT"], 65)
    assert compiled(artifact="shrinking.rig", clip=0, time=1, loop=False) == (False, ["POSE_SINGULAR"], 1)
    assert compiled(artifact="absent.rig") == (False, ["WORLD_ARTIFACT_MISSING"], None)
