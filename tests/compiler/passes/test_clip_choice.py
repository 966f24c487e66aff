"""--drop-clips, from each way of asking for it through to `verify`."""

import json
from dataclasses import replace

import numpy as np
import pytest

import rigc
from rigc.compiler.passes import clip_choice
from rigc.formats.edit import select_clips
from support import rigs
from support.compiling import compiled
from support.gltf_builder import Track
from support.project import graded, workspace
from support.verifying import errors, verdict_of

NAMES = ["Idle", "Death_A", "Walk [old]", "Rig|Run", "Death_B", None]

here = pytest.fixture(workspace)


def actor(names=NAMES):
    """Clip n moves the whole limb n + 1 metres along x in a second."""
    gltf = rigs.limb(rings=2, sides=3)
    gltf.json["animations"] = []
    for number, name in enumerate(names):
        gltf.clip(name, Track(0, "translation", [0, 1], [[0, 0, 0], [number + 1, 0, 0]]))
    return gltf


def travels(artifact):
    player = rigc.ModelSkeletonPlayer.create(artifact)
    moves = [
        np.diff([player.sample(n, t, False).positions()[0, 0] for t in (0, 1)]) for n in range(len(player.clip_names))
    ]
    return [round(float(move[0])) for move in moves]


def finding(result, code):
    (found,) = [each for each in result.findings if each.code == code]
    return found


@pytest.mark.parametrize("tolerance", [None, "1mm"])
@pytest.mark.parametrize(
    ("globs", "kept"),
    [
        (["Death*"], [0, 2, 3, 5]),
        (["Death_?", "Idle", "Death_A"], [2, 3, 5]),
        (["Death_[!A]"], [0, 1, 2, 3, 5]),
        (["Walk [old]"], [0, 1, 3, 4, 5]),
        (["*|Run"], [0, 1, 2, 4, 5]),
        ([""], [0, 1, 2, 3, 4]),
        (["*"], []),
    ],
)
def test_the_other_clips_stay_as_they_were(globs, kept, tolerance):
    result = compiled(actor(), drop_clips=globs, tolerance=tolerance)
    model = rigc.read_artifact(result.artifact).model
    assert [clip.name for clip in model.clips.records] == [NAMES[clip] for clip in kept]
    assert (model.source_clips, travels(result.artifact)) == (kept, [clip + 1 for clip in kept])
    assert [(edit.option, edit.value) for edit in model.provenance.edits] == [("drop_clips", globs)]
    assert finding(result, "CLIPS_DROPPED").count == len(NAMES) - len(kept)
    assert errors(verdict_of(actor(), model)) == set()


@pytest.mark.parametrize(
    ("names", "glob", "words"),
    [
        (NAMES, "idle", "the nearest name is 'Idle'"),
        (NAMES, "Run", "the nearest name is 'Rig|Run'"),
        (NAMES, "Wlak*", "the nearest name is 'Walk [old]'"),
        ([None], "Idle", "none has a name"),
        ([], "*", "the model has none"),
    ],
)
def test_a_glob_that_matches_nothing_is_a_warning_and_no_edit(names, glob, words):
    result = compiled(actor(names), drop_clips=glob)
    found = finding(result, "CLIP_GLOB_UNMATCHED")
    assert (found.severity, found.message) == ("warning", f"--drop-clips {glob!r} matches no clip ({words})")
    assert result.content_id == compiled(actor(names)).content_id


def test_a_later_finding_points_into_the_source():
    gltf = actor(["Idle"])
    gltf.clip("Shrink", Track(0, "scale", [0, 1], [[1, 1, 1], [0, 0, 0]]))
    assert finding(compiled(gltf, drop_clips=["Idle"]), "POSE_SINGULAR").pointer == "/animations/1"


def test_a_matrix_that_only_a_dropped_clip_animates_still_verifies():
    """The compiler has split it, and lost the shear that printing with few digits gave it."""
    gltf = rigs.crate()
    matrix = [0.8660, 0.5, 0, 0, -0.5004, 0.8657, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
    gltf.json["nodes"][0] = {"mesh": 0, "matrix": matrix}
    gltf.json["animations"] = []
    gltf.clip("Slide", Track(0, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]]))
    assert errors(verdict_of(gltf)) == errors(verdict_of(gltf, drop_clips=["Slide"])) == set()


@pytest.mark.parametrize("value", [3, [3], None, ["\ud800"]])
def test_only_text_is_a_glob(value):
    with pytest.raises(rigc.OptionError, match="glob"):
        rigc.CompileOptions(drop_clips=value)


def test_flags_config_and_overrides_reach_the_manifest_and_decide_what_is_stale(here):
    here.configure(
        '[options]\ndrop_clips = "Death*"\n[[override]]\nmatch = "b.glb"\noptions.drop_clips = ["Idle", "*Run"]\n'
        '[[override]]\nmatch = "c.glb"\noptions.drop_clips = []'
    )

    def built(*flags):
        statuses = [asset["status"] for asset in here.json("compile", *flags)["assets"]]
        entries = json.loads((here.folder / "out/manifest.json").read_bytes())["assets"]
        return statuses, [entry["options"].get("drop_clips") for entry in entries]

    here.build({f"{name}.glb": actor() for name in "abc"})
    assert [travels(f"out/{name}.rig") for name in "abc"] == [[1, 3, 4, 6], [2, 3, 5, 6], [1, 2, 3, 4, 5, 6]]
    assert built() == (["cached"] * 3, [["Death*"], ["Idle", "*Run"], None])
    assert graded(here.json("validate", "out")) == graded(here.json("verify", "out", "--no-render")) == set()
    stale = graded(here.json("validate", "out", "--drop-clips", "Death*", status=1))
    assert stale == {("b.glb", "OUTPUT_STALE"), ("c.glb", "OUTPUT_STALE")}
    assert built("--drop-clips", "Idle", "--drop-clips", "*Run") == (
        ["compiled", "cached", "compiled"],
        [["Idle", "*Run"]] * 3,
    )
    assert built("--drop-clips", "none") == (["compiled"] * 3, [None] * 3)


def test_a_job_names_it_only_if_it_is_set(here):
    actor().save(here.folder / "a.glb")
    for name, flags in (("plain", ()), ("edited", ("--drop-clips", "Death*"))):
        here.run("job", "write", "a.glb", "-o", f"{name}.job", *flags)
    plain, edited = (json.loads((here.folder / f"{name}.job").read_bytes())["options"] for name in ("plain", "edited"))
    assert "drop_clips" not in plain
    assert edited == plain | {"drop_clips": ["Death*"]}
    here.run("job", "run", "edited.job", "-o", "a.rig")
    assert travels("a.rig") == [1, 3, 4, 6]


def test_inspect_and_diff_show_the_edit(here):
    here.artifact("old.rig", actor())
    here.artifact("new.rig", actor(), drop_clips=["Death*"])
    assert 'drop_clips = ["Death*"]' in here.run("inspect", "new.rig").stdout
    (details,) = (asset["details"] for asset in here.json("inspect", "new.rig")["assets"])
    assert details["edits"] == [{"option": "drop_clips", "value": ["Death*"]}]
    assert [clip.get("source_index") for clip in details["clips"]] == [None, 2, 3, 5]
    (asset,) = here.json("diff", "old.rig", "new.rig")["assets"]
    changes = {(each["kind"], each["change"], each["name"]) for each in asset["changes"] if each["change"] != "changed"}
    assert changes == {
        ("edit", "added", 'drop_clips = ["Death*"]'),
        ("clip", "removed", "Death_A"),
        ("clip", "removed", "Death_B"),
    }


def keeping(kept, *, posing_as=None):
    """A faulty `select_clips`. With `posing_as`, the clips get the names and source indices of other clips."""

    def select(model, _):
        edited = select_clips(model, np.array(kept))
        records = select_clips(model, np.array(posing_as or kept)).model.clips.records
        return edited._replace(model=replace(edited.model, clips=replace(edited.model.clips, records=records)))

    return select


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        pytest.param(keeping([0, 1, 2, 3, 4, 5]), "VERIFY_STRUCTURE", id="none dropped"),
        pytest.param(keeping([0, 2, 3]), "VERIFY_STRUCTURE", id="one too many"),
        pytest.param(keeping([0, 1, 3, 5]), "VERIFY_STRUCTURE", id="the wrong one"),
        pytest.param(keeping([2, 0, 3, 5]), "VERIFY_STRUCTURE", id="another order"),
        pytest.param(
            keeping([0, 1, 3, 5], posing_as=[0, 2, 3, 5]), "VERIFY_POSITION", id="wrong keys under right names"
        ),
    ],
)
def test_verify_catches_a_wrong_edit(here, monkeypatch, fault, code):
    monkeypatch.setattr(clip_choice, "select_clips", fault)
    here.build({"a.glb": actor()}, "--drop-clips", "Death*")
    assert ("a.glb", code) in graded(here.json("verify", "out", "--no-render", status=1))
    alone = here.json("verify", "out/a.rig", "--source", "models/a.glb", "--no-render", status=1)
    assert ("a.glb", code) in graded(alone)


def test_an_edit_that_the_build_did_not_ask_for_excuses_nothing(here):
    here.build({"a.glb": actor()})
    here.artifact("out/a.rig", actor(), drop_clips=["Death*"])
    found = graded(here.json("verify", "out", "--no-render", status=1))
    assert found >= {("a.glb", "VERIFY_OPTIONS"), ("a.glb", "VERIFY_STRUCTURE")}
