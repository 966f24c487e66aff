"""--cut-clips, with the renaming and choosing that follow it."""

import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest

import rigc
from rigc.formats.records import Edit
from support.compiling import compiled, finding_of, model_of, refusal
from support.project import graded, workspace
from support.random_rigs import random_rig
from support.verifying import errors, verdict_of
from support.walkers import walker

here = pytest.fixture(workspace)


def assert_plays_as_the_take(gltf, take, spans):
    cuts = [{"name": f"part {at}", "take": take, "start": start, "end": end} for at, (start, end) in enumerate(spans)]
    whole, parts = (rigc.ModelSkeletonPlayer(model_of(gltf, profile="wide", cut_clips=each)) for each in ([], cuts))
    for at, (start, end) in enumerate(spans):
        assert parts.duration(take + at) == pytest.approx(end - start, abs=1e-6)
        seconds = np.linspace(0.003, 0.997, 23) * (end - start)
        played, expected = (
            parts.sample_many(f"part {at}", seconds),
            whole.sample_many(take, seconds + np.float32(start)),
        )
        assert played.node_worlds == pytest.approx(expected.node_worlds, abs=2e-5, rel=2e-5)
        assert played.morph_weights == pytest.approx(expected.morph_weights, abs=1e-5)
    assert errors(verdict_of(gltf, parts.model)) == set()


@pytest.mark.parametrize("interpolation", ["LINEAR", "STEP", "CUBICSPLINE"])
def test_a_cut_plays_as_its_part_of_the_take(interpolation):
    """On keys, between keys, inside one gap, overlapping, and of no length."""
    assert_plays_as_the_take(walker(interpolation), 0, [(0, 0.4), (0.4, 1.5), (0.1, 1.2), (0.5, 0.8), (0.9, 0.9)])


@pytest.mark.parametrize("seed", range(4))
def test_so_does_one_of_any_rig(seed):
    duration = model_of(random_rig(seed), profile="wide").clips.records[0].duration
    assert_plays_as_the_take(random_rig(seed), 0, [(0, 0.1 * duration), (0.3 * duration, 0.8 * duration)])


def test_the_edits_follow_each_other_from_the_config_to_verify(here):
    here.configure(
        '[options]\ncut_clips = [{name = "Start", take = "walk", end = 0.4}, {name = "Go", take = 0, start = 0.4}]\n'
        'rename_clips = {Start = "nod", nod = "Yes"}\nkeep_clips = ["Go", "Yes"]\nin_place = "Go"'
    )
    here.build({"a.glb": walker()})
    player = rigc.ModelSkeletonPlayer.create("out/a.rig")
    assert (player.clip_names, player.model.source_clips) == (["Go", "Yes"], [0, 1])
    assert player.root_motion("Go", 0, 9).translation == pytest.approx([1.7, 0, 1.3])
    assert graded(here.json("validate")) == set()
    assert graded(here.json("verify", "out", "--no-render")) == set()

    flags = ["--cut-clips", "Start=walk@..0.4", "--cut-clips", "Go=0@0.4..", "--rename-clips", "nod=Yes"]
    flags += ["--rename-clips", "Start=nod", "--keep-clips", "Go", "--keep-clips", "Yes", "--in-place", "Go"]
    assert [asset["status"] for asset in here.json("compile", *flags)["assets"]] == ["cached"]
    here.run("job", "write", "models/a.glb", "-o", "a.job", *flags)
    here.run("job", "run", "a.job", "-o", "a.rig")
    assert rigc.read_artifact("a.rig").content_id == rigc.read_artifact("out/a.rig").content_id
    stored = json.loads((here.folder / "a.job").read_bytes())["options"]["cut_clips"]
    assert stored[1] == {"name": "Go", "start": 0.4, "take": 0}


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ({"cut_clips": [{"name": "a", "take": "wlak"}]}, "CLIP_GLOB_UNMATCHED", "the nearest name is 'walk'"),
        ({"rename_clips": {"Nod": "a"}}, "CLIP_GLOB_UNMATCHED", "the nearest name is 'nod'"),
        ({"keep_clips": ["walk", "nid*"]}, "CLIP_GLOB_UNMATCHED", "--keep-clips 'nid*' matches no clip"),
        ({"in_place": "Walk"}, "CLIP_GLOB_UNMATCHED", "--in-place 'Walk' matches no clip"),
        ({"cut_clips": [{"name": "a", "take": 0, "end": 30}]}, "CLIP_CUT_SHORTENED", "lasts 1.5 s"),
        ({"cut_clips": [{"name": "nod", "take": 0}]}, "CLIP_NAME_SHARED", "2 clips are now named 'nod'"),
        ({"rename_clips": {"nod": "walk"}}, "CLIP_NAME_SHARED", "2 clips are now named 'walk'"),
    ],
)
def test_a_doubtful_request_is_a_warning(options, code, words):
    assert words in finding_of(compiled(walker(), **options), code, "warning").message


@pytest.mark.parametrize(
    ("cut", "words"), [({"take": 0, "start": 30}, "starts at 30 s"), ({}, 'clip 0 "walk", clip 1 "nod"')]
)
def test_a_cut_that_cannot_be_made_is_refused(cut, words):
    assert words in refusal(walker(), "CLIP_CUT_INVALID", cut_clips=[{"name": "a", **cut}]).message


@pytest.mark.parametrize(
    "cut",
    [3, {}, {"name": ""}, {"name": "a", "start": 2, "end": 1}, {"name": "a", "start": np.nan}, {"name": "a", "to": 1}],
)
def test_a_malformed_cut_is_wrong_usage(cut):
    with pytest.raises(rigc.OptionError, match="cut"):
        rigc.CompileOptions(cut_clips=[cut])


@pytest.mark.parametrize(
    ("asked", "code"),
    [
        ({"start": 0.25, "end": 1.05}, "VERIFY_POSITION"),
        ({"end": 1.1}, "VERIFY_STRUCTURE"),
        ({"name": "b"}, "VERIFY_STRUCTURE"),
    ],
)
def test_verify_catches_another_cut(asked, code):
    made = {"name": "a", "take": 0, "start": 0.2, "end": 1}
    model = model_of(walker(), cut_clips=[made])
    provenance = msgspec.structs.replace(model.provenance, edits=(Edit("cut_clips", [made | asked]),))
    assert code in errors(verdict_of(walker(), replace(model, provenance=provenance)))
