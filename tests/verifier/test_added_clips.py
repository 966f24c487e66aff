"""Verifying retargeted clips: a sound build passes, and a wrong retargeter or a wrong artifact does not."""

from dataclasses import replace

import numpy as np
import pytest

import rigc
from rigc.compiler.retarget import following, humanoid, plan
from rigc.formats.writer import write_artifact
from support import project
from support.humanoids import CENTIMETRES, Human, about

workspace = pytest.fixture(project.workspace)
CHARACTER = Human("unreal", arms_down=45, legs=0.9, clip="Own")
DONOR = Human(prefix="mixamorig:", armature=CENTIMETRES, mesh=False)


def verified(workspace, *flags, status=0):
    workspace.write("dance.glb", DONOR.gltf())
    workspace.build({"hero.glb": CHARACTER.gltf()}, "--add-clips", "dance.glb", *flags)
    return workspace.json("verify", "out", "--no-render", status=status)["assets"][0]


def errors(asset):
    return {finding["code"] for finding in asset["findings"] if finding["severity"] == "error"}


def test_a_project_with_a_map_and_later_edits_passes(workspace):
    options = 'add_clips = "dance.glb"\ntolerance = "1mm"\nin_place = "Dance"\ndrop_clips = "Own"\nunit_scale = 0.5'
    workspace.configure(f'[options]\n{options}\n[options.joint_map]\nhead = "Neck"')
    workspace.write("dance.glb", DONOR.gltf())
    workspace.write("models/hero.glb", CHARACTER.gltf())
    workspace.run("compile")
    assert rigc.ModelSkeletonPlayer.create("out/hero.rig").clip_names == ["Dance"]
    (asset,) = workspace.json("verify", "--no-render")["assets"]
    assert 0 < asset["details"]["worst_limb_degrees"] < 1


def test_a_retargeter_that_ignores_the_a_pose_is_caught(workspace, monkeypatch):
    monkeypatch.setattr("rigc.compiler.retarget.stance._aimed", lambda above, along, bone: above)
    monkeypatch.setattr(following, "swing", lambda start, end: np.eye(3))
    asset = verified(workspace, status=1)
    assert errors(asset) == {"VERIFY_LIMB"}
    assert asset["details"]["worst_limb_degrees"] == pytest.approx(45, abs=2)


def test_a_retargeter_that_takes_a_leg_for_an_arm_is_caught(workspace, monkeypatch):
    for word, kind in {"upperarm": "thigh", "lowerarm": "shin", "thigh": "upper arm", "calf": "forearm"}.items():
        monkeypatch.setitem(humanoid._KINDS, (True, word), kind)
    assert any("another limb" in finding["message"] for finding in verified(workspace, status=1)["findings"])


def test_a_retargeter_that_turns_the_character_round_is_caught(workspace, monkeypatch):
    def backwards(*arguments):
        right = plan.plan_humanoid(*arguments)
        return replace(right, turn=about("y", 180).as_matrix() @ right.turn)

    monkeypatch.setattr("rigc.compiler.retarget.plan_humanoid", backwards)
    assert errors(verified(workspace, status=1)) == {"VERIFY_LIMB"}


@pytest.mark.parametrize("factor", [0, 0.5, 100, -1])
def test_a_retargeter_that_travels_wrongly_is_caught(workspace, monkeypatch, factor):
    def misscaled(*arguments):
        right = plan.plan_humanoid(*arguments)
        return replace(right, scale=right.scale * factor)

    monkeypatch.setattr("rigc.compiler.retarget.plan_humanoid", misscaled)
    assert errors(verified(workspace, status=1)) == {"VERIFY_TRAVEL"}


def test_an_artifact_without_a_manifest_needs_its_files_and_must_hold_their_clips(workspace):
    verified(workspace)
    model = rigc.read_artifact("out/hero.rig").model
    workspace.write("alone/hero.rig", write_artifact(model))
    command = "verify", "alone/hero.rig", "--source", "models/hero.glb", "--no-render"
    assert errors(workspace.json(*command, status=1)["assets"][0]) == {"VERIFY_OPTIONS"}
    workspace.run(*command, "--add-clips", "dance.glb")

    translations = model.clips.translations.copy()
    translations[-1] += 0.01
    workspace.write(
        "alone/hero.rig", write_artifact(replace(model, clips=replace(model.clips, translations=translations)))
    )
    assert "VERIFY_POSITION" in errors(workspace.json(*command, "--add-clips", "dance.glb", status=1)["assets"][0])


def test_the_map_to_fill_in_is_printed_line_by_line(workspace):
    workspace.write("dance.glb", DONOR.gltf())
    text = workspace.build({"hero.glb": Human("numbers").gltf()}, "--add-clips", "dance.glb", status=1).stdout
    lines = [line.strip() for line in text.splitlines()]
    assert lines[lines.index("[options.joint_map]") + 1] == '"Bone.000" = ""'
