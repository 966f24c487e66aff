"""golden/scenes/ holds files of the first release. They are never written again: every release must read them."""

import pytest

import rigc
from support.outside import ROOT
from support.worlds import flattened

SCENES = ROOT / "golden" / "scenes"


@pytest.fixture(scope="module")
def received():
    receiver = rigc.SceneReceiver(SCENES.glob("*.rig"))
    return [receiver.receive(line) for line in (SCENES / "yard.presentation.jsonl").read_bytes().splitlines()]


def test_the_presentation_still_reads(received):
    assert [(scene.format, [item.id for item in scene.objects + scene.shapes]) for scene in received] == [
        (4, ["row[0]/0", "row[1]/0", "mirrored/0", "box/0", "blob", "floor"]),
        (4, ["row[0]/0", "row[1]/0", "box/0", "late/0", "blob", "floor"]),
        (3, ["box/0", "floor"]),
    ]
    # Half-way through its clip, the limb has turned 45° about its joint at y = 1.
    half = 0.5**0.5
    bent = [half, -half, 0, half, half, half, 0, 1 - half, 0, 0, 1, 0]
    assert received[1].objects[0].palette[1].ravel() == pytest.approx(bent, abs=1e-6)
    assert (received[2].lights[1].intensity, received[2].shapes[0].fade) == (2, None)


@pytest.mark.parametrize(("name", "message"), [("yard.world.toml", 0), ("yard.checkpoint.json", 1)])
def test_the_world_and_the_checkpoint_still_give_those_scenes(received, name, message):
    presented = flattened(rigc.World.load(SCENES / name).present())
    assert presented == pytest.approx(flattened(received[message]), abs=1e-6)
