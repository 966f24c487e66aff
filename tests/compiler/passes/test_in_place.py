"""--in-place and --in-place-turn, with the player's root motion and what `verify` makes of them."""

import math
from dataclasses import replace

import msgspec
import numpy as np
import pytest

import rigc
from rigc.compiler.angles import angle_of, cosine_and_sine
from rigc.formats.records import Edit
from rigc.formats.root_motion import root_paths, with_root_paths
from rigc.formats.writer import write_artifact
from rigc.reports.diff.changes import compare_artifacts
from support.compiling import compiled, document_of, finding_of, model_of, refusal
from support.gltf_builder import Track, turn
from support.verifying import errors, verdict_of
from support.walkers import HEADINGS, HIPS, PLACES, TIMES, walker

SECONDS = np.append(np.random.default_rng(1).uniform(0, 1.5, 60), np.float32(TIMES))


def player_of(gltf, **options):
    return rigc.ModelSkeletonPlayer(model_of(gltf, **options))


def furthest_from_source(source, held):
    """With the root motion added back."""
    gaps = []
    for seconds in SECONDS:
        placement = held.root_motion("walk", 0, seconds).matrix
        placed = held.sample("walk", seconds).positions() @ placement[:3, :3].T + placement[:3, 3]
        gaps.append(np.abs(placed - source.sample("walk", seconds).positions()).max())
    return max(gaps)


@pytest.mark.parametrize("option", ["in_place", "in_place_turn"])
@pytest.mark.parametrize(
    "gltf",
    [
        pytest.param(walker(), id="linear"),
        pytest.param(walker("STEP"), id="step"),
        pytest.param(walker("CUBICSPLINE"), id="cubic"),
        pytest.param(
            walker(prop=True, rotation=turn([1, 2, 0], 20), scale=[0.5] * 3, translation=[1, 0, 2]), id="tilt"
        ),
        pytest.param(walker(scale=[-1, 1, 1]), id="mirror"),
    ],
)
def test_the_hips_stay_and_adding_the_motion_back_gives_the_source(gltf, option):
    source, held = player_of(gltf), player_of(gltf, **{option: "walk"})
    before, after = (each.sample_many("walk", SECONDS).node_worlds[:, HIPS, :3, 3] for each in (source, held))
    start = source.sample_many("walk", [0]).node_worlds[0, HIPS, :3, 3]
    assert np.abs(after - start)[:, ::2].max() < 1e-3
    assert after[:, 1] == pytest.approx(before[:, 1], abs=1e-5)
    assert furthest_from_source(source, held) < 1e-5
    assert errors(verdict_of(gltf, held.model)) == set()


def test_the_motion_is_the_hips_own():
    travel = player_of(walker(), in_place="walk").root_motion("walk", 0.4, 1)
    assert (*travel.translation, travel.turn) == pytest.approx((0.6, 0, 0.8, 0), abs=1e-6)
    held = player_of(walker(), in_place="*", in_place_turn="walk")
    assert held.root_motion("walk", 0, 1.5).turn == pytest.approx(math.radians(HEADINGS[-1]))
    facing = held.sample_many("walk", SECONDS).node_worlds[:, HIPS, :3, :3]
    assert np.abs(facing - np.eye(3)).max() < 2e-3


@pytest.mark.parametrize("option", ["in_place", "in_place_turn"])
@pytest.mark.parametrize(("start", "end"), [(1.2, 1.7), (0.3, 7.9), (-2, 0.1), (4, 1), (1.5, 3)])
def test_across_the_seam_the_laps_follow_each_other(option, start, end):
    held = player_of(walker(), **{option: "walk"})

    def placement(seconds):
        laps, rest = divmod(seconds, 1.5)
        lap, part = (held.root_motion("walk", 0, each).matrix for each in (1.5, rest))
        return np.linalg.matrix_power(lap, int(laps)) @ part

    expected = np.linalg.inv(placement(start)) @ placement(end)
    assert held.root_motion("walk", start, end, loop=True).matrix == pytest.approx(expected, abs=1e-9)


def test_without_a_loop_the_motion_ends_with_the_clip():
    step = player_of(walker(), in_place="walk").root_motion("walk", -1, 9)
    assert step.translation == pytest.approx(np.subtract(PLACES[-1], PLACES[0]), abs=1e-6)


def test_a_clip_that_goes_nowhere_is_left_alone():
    result = compiled(walker(), in_place_turn="nod")
    assert finding_of(result, "IN_PLACE_ALREADY", "info").message == 'no root joint travels or turns in clip 1 "nod"'
    assert result.content_id == compiled(walker()).content_id
    assert not player_of(walker()).root_motion("walk", 0, 1).translation.any()


def test_a_somersault_is_no_turn():
    gltf = walker()
    flips = [turn([1, 1e-3, 0], degrees) for degrees in (0, 120, 240, 360)]
    gltf.clip("flip", Track(HIPS, "rotation", TIMES, flips), Track(HIPS, "translation", TIMES, PLACES))
    model = model_of(gltf, in_place_turn="flip")
    assert np.abs(root_paths(model)[2].turns).max() < 0.01
    assert errors(verdict_of(gltf, model)) == set()


def test_a_turn_below_an_uneven_scale_is_refused():
    assert (
        '"hips" are scaled unevenly'
        in refusal(walker(scale=[2, 1, 1]), "IN_PLACE_IMPOSSIBLE", in_place_turn="*").message
    )


def test_rounding_a_library_and_a_unit_scale_keep_the_motion():
    source, library = player_of(walker(), unit_scale=0.5), model_of(walker(), in_place="walk", tolerance="1mm")
    assert errors(verdict_of(walker(), library)) == set()
    assert furthest_from_source(source, source.with_clips(rigc.ModelSkeletonPlayer(library))) < 1e-3


def test_an_export_has_the_path_in_its_extras():
    walk, nod = document_of(rigc.export_glb(compiled(walker(), in_place="walk").artifact))["animations"]
    path = walk["extras"]["rootMotion"]
    assert (path["times"][-1], path["x"][-1], path["z"][-1], path["turns"][-1]) == pytest.approx((1.5, 1.8, 2, 0))
    assert "rootMotion" not in nod.get("extras", {})


def test_diff_sees_another_path_under_the_same_keys():
    model = model_of(walker(), in_place="walk")
    path = root_paths(model)[0]
    further = with_root_paths(model, {0: path._replace(z=2 * path.z)})
    changes, _ = compare_artifacts(*(rigc.read_artifact(write_artifact(each)) for each in (model, further)))
    assert [(change.name, change.detail) for change in changes] == [("walk", "root motion")]


def _asking(model, option):
    return replace(model, provenance=msgspec.structs.replace(model.provenance, edits=(Edit(option, ["walk"]),)))


def test_verify_catches_a_wrong_motion():
    plain, held, turned = (model_of(walker(), **each) for each in ({}, {"in_place": "walk"}, {"in_place_turn": "walk"}))
    path = root_paths(held)[0]
    nudged = with_root_paths(held, {0: path._replace(x=path.x * 1.0005)})
    assert "VERIFY_POSITION" in errors(verdict_of(walker(), nudged))
    for wrong in (
        with_root_paths(held, {}),
        _asking(plain, "in_place"),
        _asking(held, "in_place_turn"),
        _asking(turned, "in_place"),
        replace(held, provenance=plain.provenance),
    ):
        assert "VERIFY_ROOT_MOTION" in errors(verdict_of(walker(), wrong))


@pytest.mark.parametrize(
    ("counts", "keys", "words"),
    [
        ([1], [], "lacks the key count"),
        ([2, 0], [[0, 0, 0, 0]], "another number of keys"),
        ([2, 0], [[0, 0, 0, 0], [1, np.nan, 0, 0]], "not finite"),
        ([0, 1], [[0, 1, 0, 0]], "key of zeros"),
        ([2, 0], [[0, 0, 0, 0], [0, 1, 0, 0]], "do not rise"),
        ([2, 0], [[0, 0, 0, 0], [2, 1, 0, 0]], "outlasts"),
    ],
)
def test_the_reader_refuses_a_malformed_section(counts, keys, words):
    data = np.array(counts, "<u4").tobytes() + np.array(keys, "<f4").tobytes()
    with pytest.raises(rigc.ArtifactError, match=words):
        rigc.read_artifact(write_artifact(replace(model_of(walker()), optional_sections={"RMOT": data})))


def test_the_series_agree_with_the_library():
    radians = np.linspace(-40, 40, 1001)
    cosine, sine = cosine_and_sine(radians)
    assert np.abs([cosine - np.cos(radians), sine - np.sin(radians)]).max() < 1e-13
    assert angle_of(3 * cosine, 3 * sine) == pytest.approx(np.arctan2(sine, cosine), abs=1e-13)
