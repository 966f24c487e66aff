import json
from dataclasses import replace

import numpy as np
import pytest

from rigc.runtime.scene.presentation import PresentationError
from rigc.runtime.scene.stream import SceneReceiver, SceneSender
from rigc.runtime.scene.world import World
from support.worlds import flattened, stocked_folder

folder = pytest.fixture(stocked_folder)

IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]
MIRROR = [-1, *IDENTITY[1:]]


class Link:
    """A world whose baseline a receiver has accepted."""

    def __init__(self, folder):
        self.world = World(folder, shapes={"ball": {"type": "sphere", "radius": 1}})
        self.world.add_model("arm", "limb.rig", clip="bend")
        self.world.add_model("box", "crate.rig")
        self.sender, self.receiver = SceneSender("s"), SceneReceiver([folder / "limb.rig", folder / "crate.rig"])
        self.baseline = self.step()

    def send(self, seconds=None, **options):
        return self.sender.send(self.world.present(seconds), **options)

    def step(self, seconds=None):
        data = self.send(seconds)
        assert data.index(b"\n") == len(data) - 1
        assert flattened(self.receiver.receive(data)) == flattened(self.world.present(seconds))
        return json.loads(data)

    def refusal(self, data):
        """The error, once it is sure that the receiver is as it was."""
        receiver = self.receiver
        before = receiver.presentation, flattened(receiver.presentation), receiver.stream, receiver.sequence
        with pytest.raises(PresentationError) as caught:
            receiver.receive(data)
        assert (receiver.presentation, flattened(receiver.presentation), receiver.stream, receiver.sequence) == before
        return caught.value


@pytest.fixture
def link(folder):
    return Link(folder)


def delta(**keys):
    return json.dumps({"format": 4, "kind": "delta", "stream": "s", "sequence": 1, **keys})


def camera(**fields):
    return {"stage": {"camera": {"position": [0, 0, 1], "target": [0, 0, 0]} | fields}}


def arm(**fields):
    return {"update": {"objects": [{"id": "arm/0", **fields}]}}


def test_a_delta_carries_only_what_changed(link):
    assert link.baseline["kind"] == "baseline"
    assert link.step() == json.loads(delta())
    moved = link.step(0.5)
    assert [list(each) for each in moved["update"]["objects"]] == [["id", "palette"]]
    assert moved.keys() == {"format", "kind", "stream", "sequence", "update"}


def test_deltas_add_update_and_remove(link):
    link.world.add_model("twin", "limb.rig")
    link.world.remove("box")
    link.world.update("ball", radius=2)
    link.world.set(sky=[0, 0, 1])
    message = link.step()
    assert (message["kind"], message["remove"], message["stage"]) == ("delta", ["box/0"], {"sky": [0, 0, 1]})
    assert [each["id"] for each in message["add"]["objects"] + message["update"]["shapes"]] == ["twin/0", "ball"]
    link.world.remove("twin")
    link.world.update("arm", artifact="crate.rig", clip=None)
    message = link.step()
    assert (message["kind"], message["format"]) == ("delta", 3)


def test_a_new_order_is_sent_as_a_baseline(link):
    link.world.remove("arm")
    link.world.add_model("arm", "limb.rig")
    assert link.step()["kind"] == "baseline"


@pytest.mark.parametrize(
    ("keys", "code", "words"),
    [
        (arm(palette=[IDENTITY]), "PALETTE_TOO_SHORT", "has 1 palette matrices, but its mesh follows joint 1"),
        (arm(palette=[]), "PALETTE_TOO_SHORT", "has 0 palette"),
        (arm(palette=None), "PALETTE_TOO_SHORT", "no palette"),
        (arm(palette=[IDENTITY] * 65), "SKIN_JOINT_LIMIT", "65"),
        (arm(palette=[IDENTITY, [0] * 12]), "POSE_SINGULAR", "joint 1"),
        (arm(palette=[IDENTITY, MIRROR]), "SKIN_MIXED_ORIENTATION", "arm/0"),
        (arm(palette=[IDENTITY, [1e7, *IDENTITY[1:]]]), "NUMERIC_BUDGET", "matrix 1"),
        (arm(palette=[IDENTITY, IDENTITY[:11]]), "PRESENTATION_INVALID", "palette"),
        (arm(pallete=[]), "PRESENTATION_INVALID", "did you mean 'palette'"),
        (arm(asset="0" * 64), "PRESENTATION_INVALID", "not in the catalog"),
        (arm(draw=1), "PRESENTATION_INVALID", "draw 1"),
        ({"update": {"objects": [{"id": "leg/0"}]}}, "PRESENTATION_INVALID", "'leg/0' is updated, but is not"),
        ({"add": {"objects": [{"id": "arm/0"}]}}, "PRESENTATION_INVALID", "is already in the scene"),
        ({"add": {"objects": [{"id": "leg/0"}]}}, "PRESENTATION_INVALID", "lacks the key 'asset'"),
        ({"add": {"shapes": [{}] * 1_025}}, "RESOURCE_LIMIT", "1,024"),
        ({"remove": ["box/0", "box/0"]}, "PRESENTATION_INVALID", "is removed, but is not"),
        (camera(height=5e-324), "PRESENTATION_INVALID", "height"),
        (camera(fov=5e-324), "PRESENTATION_INVALID", "field of view"),
        (camera(position=[0, 0, 1e-300]), "PRESENTATION_INVALID", "its own target"),
        ({"format": 3}, "PRESENTATION_INVALID", "format 3"),
        ({"format": 2}, "SCENE_VERSION", "format 2"),
        ({"format": 5, "novelty": 1}, "SCENE_VERSION", "format 5"),
    ],
)
def test_an_invalid_delta_leaves_the_scene_untouched(link, keys, code, words):
    error = link.refusal(delta(**{"remove": ["ball"], "stage": {"sky": [1, 1, 1]}} | keys))
    assert error.code == code
    assert words in error.message
    assert link.step(0.5)["sequence"] == 1


def test_deltas_out_of_order(link):
    first, second = link.send(0.1), link.send(0.2)
    assert "delta 2 came, and delta 1 or a baseline is needed" in str(link.refusal(second))
    link.receiver.receive(first)
    for stale in (first, json.dumps(link.baseline), second.replace(b'"stream":"s"', b'"stream":"t"')):
        assert link.refusal(stale).code == "DELTA_OUT_OF_ORDER"
    assert flattened(link.receiver.receive(second)) == flattened(link.world.present(0.2))
    with pytest.raises(PresentationError, match="no baseline"):
        SceneReceiver().receive(first)


def test_a_baseline_mends_a_gap_or_starts_a_new_stream(link):
    link.send(0.1)
    link.receiver.receive(link.send(0.2, baseline=True))
    assert link.step(0.3)["kind"] == "delta"
    link.sender = SceneSender()
    assert link.step(0.4)["sequence"] == 0


def test_4096_matrices_are_received_and_4097_refused(link, folder):
    link.world = World(folder, models={"crowd": {"artifact": "chain64.rig", "grid": {"rows": 64}}})
    link.receiver = SceneReceiver([folder / "chain64.rig", folder / "one.rig"])
    full = link.receiver.receive(link.send(baseline=True))
    assert sum(len(item.palette) for item in full.objects) == 4_096
    straw = World(folder, models={"straw": {"artifact": "one.rig"}}).present().objects
    error = link.refusal(link.sender.send(replace(full, objects=full.objects + straw)))
    assert error.code == "PALETTE_LIMIT"
    assert "4,097" in error.message


def test_objects_count_against_the_gpu_budget(link, folder):
    profile = link.world.profile._replace(gpu_bytes=link.world.budget.gpu_bytes)
    link.receiver = SceneReceiver(link.world.artifacts, profile)
    link.receiver.receive(link.send(baseline=True))
    link.world.add_model("twin", "limb.rig")
    assert link.refusal(link.send()).code == "GPU_BUDGET"
    with pytest.raises(PresentationError, match="GPU_BUDGET: the catalog"):
        SceneReceiver([*link.world.artifacts.values(), folder / "one.rig"], profile)


def test_a_sender_that_refuses_a_scene_keeps_its_place(link):
    scene = link.world.present()
    with pytest.raises(PresentationError, match="same id"):
        link.sender.send(replace(scene, objects=scene.objects * 2))
    assert link.step(0.5)["sequence"] == 1


def test_a_matrix_that_is_not_finite_never_arrives(link):
    scene = link.world.present()
    broken = replace(scene.objects[0], palette=np.full((2, 3, 4), np.nan))
    assert "palette" in link.refusal(link.sender.send(replace(scene, objects=(broken,)))).message
