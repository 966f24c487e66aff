import json

import pytest

import rigc
from support import project
from support.worlds import artifact_bytes, flattened

workspace = pytest.fixture(project.workspace)

WORLD = 'format = "rigc-world.1"\n[models.arm]\nartifact = "../out/limb.rig"\nclip = "bend"\n'


@pytest.fixture(autouse=True)
def saved(workspace):
    workspace.write("out/limb.rig", artifact_bytes("limb"))
    workspace.write("levels/a.toml", WORLD)
    return workspace.run("checkpoint", "save", "levels/a.toml", "--time", 0.5, "-o", "a.json")


def test_save_and_restore(workspace, saved):
    assert saved.stdout == "a.json (1 artifact, at 0.5 s)\n"
    ids = json.loads((workspace.folder / "a.json").read_text())["artifacts"]
    assert ids == {"out/limb.rig": rigc.read_artifact("out/limb.rig").content_id}
    baseline = workspace.run("checkpoint", "restore", "a.json").stdout_bytes
    scene = rigc.SceneReceiver(["out/limb.rig"]).receive(baseline)
    assert flattened(scene) == flattened(rigc.World.load("levels/a.toml").present(0.5))
    workspace.run("checkpoint", "restore", "a.json", "-o", "a.jsonl")
    assert (workspace.folder / "a.jsonl").read_bytes() == baseline


@pytest.mark.parametrize("command", ["checkpoint restore a.json -o b", "render a.json -o b.png", "validate a.json"])
def test_a_changed_artifact_stops_every_command(workspace, command):
    workspace.write("out/limb.rig", artifact_bytes("small"))
    before = workspace.snapshot()
    assert "out/limb.rig has changed" in workspace.run(*command.split(), status=1).output
    assert workspace.snapshot() == before


@pytest.mark.parametrize(
    "arguments",
    [
        "save a.json -o a.json",
        "restore a.json -o ./a.json",
        "restore a.json -o out/limb.rig",
        "save a.json -o b.toml",
        "save a.json -o b.json --time 2e6",
        "save a.json -o b.json --time nan",
    ],
)
def test_wrong_usage_writes_nothing(workspace, arguments):
    before = workspace.snapshot()
    workspace.run("checkpoint", *arguments.split(), status=2)
    assert workspace.snapshot() == before
