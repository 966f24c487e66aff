"""Worlds in validate, inspect, diff and render."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from support import project
from support.compiling import compiled
from support.drawing import shared_renderer
from support.outside import ROOT
from support.worlds import artifact_bytes

workspace = pytest.fixture(project.workspace)


def write_world(workspace, name, models, **keys):
    workspace.write(name, json.dumps({"format": "rigc-world.1", "models": models, **keys}))


@pytest.fixture(autouse=True)
def levels(workspace):
    for name in ("limb", "chain64"):
        workspace.write(f"out/{name}.rig", artifact_bytes(name))
    write_world(workspace, "levels/fine.world.json", {"arm": {"artifact": "../out/limb.rig", "clip": "bend"}})
    crowd = {"artifact": "../out/chain64.rig", "grid": {"rows": 65}}
    write_world(workspace, "levels/full.WORLD.json", {"arm": {"artifact": "../out/limb.rig"}, "crowd": crowd})
    workspace.write("levels/package.json", "{}")


def test_validate_finds_the_worlds_of_a_folder(workspace):
    before = workspace.snapshot()
    report = workspace.json("validate", "levels", status=1)
    assert [(asset["source"], asset["status"]) for asset in report["assets"]] == [
        ("fine.world.json", "passed"),
        ("full.WORLD.json", "failed"),
    ]
    assert project.graded(report) == {("full.WORLD.json", "PALETTE_LIMIT")}
    assert workspace.snapshot() == before


@pytest.mark.parametrize(
    ("rows", "status", "words"), [(66, 0, "tightened"), (70, 0, "hides 1"), (71, 1, "baseline's 4,480")]
)
def test_an_accepted_overrun_may_not_grow(workspace, rows, status, words):
    def validate(rows, *flags, status=0):
        write_world(workspace, "w.world.json", {"crowd": {"artifact": "out/chain64.rig", "grid": {"rows": rows}}})
        return workspace.run("validate", "w.world.json", *flags, status=status).stdout

    validate(70, "--write-baseline", "known.json")
    assert words in validate(rows, "--baseline", "known.json", status=status)


def test_a_models_budget_does_not_bind_a_world(workspace):
    workspace.write("rigc.toml", "[budget]\ntriangles = 1\n")
    workspace.run("validate", "levels/fine.world.json")


def test_a_mistake_has_the_file_the_key_and_the_spelling(workspace):
    write_world(workspace, "typo.json", {"arm": {"artifact": "out/limb.rig", "clpi": "bend"}})
    for command in (["validate"], ["inspect"], ["render", "-o", "a.png"]):
        output = workspace.run(*command, "typo.json", status=1).output
        assert "typo.json" in output
        assert "models.arm: unknown key 'clpi' (did you mean 'clip'?)" in output


def test_inspect_counts_a_world_that_is_over_its_budget(workspace):
    text = workspace.run("inspect", "levels/full.WORLD.json", status=1).stdout
    assert "4,162 of 4,096 (102%)" in text
    assert "PALETTE_LIMIT" in text
    (asset,) = workspace.json("inspect", "levels/full.WORLD.json", status=1)["assets"]
    ranked = [(use["name"], use["palette_matrices"]) for use in asset["details"]["world"]["models"]]
    assert ranked == [("crowd", 4_160), ("arm", 2)]


def test_inspect_prints_one_table(workspace):
    rows = workspace.run("inspect", "levels/fine.world.json", "--format", "csv").stdout.splitlines()
    assert rows[1:] == ["arm,../out/limb.rig,1,1,128,2,112"]
    table = workspace.run("inspect", "levels/fine.world.json", "--table", "artifacts", "--format", "markdown").stdout
    assert table.count("###") == 1
    assert "256.0 KiB" in table
    workspace.run("inspect", "levels/fine.world.json", "--table", "joints", status=2)
    workspace.run("inspect", "out/limb.rig", "--table", "models", status=2)


def test_diff_leaves_worlds_out(workspace):
    assert "not worlds" in workspace.run("diff", "levels/fine.world.json", "out/limb.rig", status=2).output
    assert [asset["name"] for asset in workspace.json("diff", ".", ".")["assets"]] == [
        "out/chain64.rig",
        "out/limb.rig",
    ]


@pytest.mark.parametrize("name", project.AWKWARD_NAMES)
def test_names_stay_text(workspace, name):
    write_world(workspace, "w.json", {name: {"artifact": name, "attach": {"to": name + "x"}}}, **{name: 1})
    project.assert_plain(workspace.run("validate", "w.json", status=1).output)
    write_world(workspace, "w.json", {"a": {"artifact": "out/limb.rig", "clip": name, "attach": {"to": name}}})
    project.assert_plain(workspace.run("inspect", "w.json", status=1).output)


@pytest.mark.parametrize("flags", ["--clip bend", "--weights joint1", "--no-ground", "--noise", "--time 1e12"])
def test_render_refuses_what_a_world_cannot_take(workspace, flags):
    shared_renderer()
    workspace.run("render", "levels/fine.world.json", "-o", "a.png", *flags.split(), status=2)


def test_render_refuses_a_world_over_its_budget(workspace):
    assert "PALETTE_LIMIT" in workspace.run("render", "levels/full.WORLD.json", "-o", "a.png", status=1).output
    assert not (workspace.folder / "a.png").exists()


def test_the_example_is_animated(workspace):
    shared_renderer()
    for source in (ROOT / "examples").glob("*.glb"):
        workspace.write(f"out/{source.stem}.rig", compiled(source).artifact)
    shutil.copy(ROOT / "examples" / "camp.world.toml", "levels")
    options = ("--size", "96x54", "--frames", 2, "--background", "blue")
    assert workspace.run("render", "levels/camp.world.toml", "-o", "a.gif", *options).stderr == ""
    with Image.open("a.gif") as animation:
        first = np.asarray(animation.convert("RGB"))
        assert (animation.n_frames, animation.info["duration"]) == (2, 2_000)
        assert first[0, -1, 2] > 200 > first[0, -1, 0]
