"""The example models are valid, compile cleanly, are what their generator makes, and walk without sliding."""

import importlib

import numpy as np
import pytest

import rigc
from support.compiling import compiled, document_of
from support.outside import ROOT
from support.references import khronos_errors

MODELS = sorted((ROOT / "examples").glob("*.glb"))


@pytest.fixture(scope="module")
def explorer():
    return rigc.read_artifact(compiled(ROOT / "examples" / "explorer.glb").artifact)


def test_the_khronos_validator_passes_them():
    assert khronos_errors(MODELS) == {path: [] for path in MODELS}


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.name)
def test_compiles_without_a_finding(path):
    assert compiled(path).findings == ()


def test_the_files_are_what_the_generator_makes(monkeypatch):
    """Compared by their accessors' sizes and extents, since PNG bytes differ from one zlib to another."""
    monkeypatch.syspath_prepend(ROOT)
    made = {build.__name__: document_of(build().glb()) for build in importlib.import_module("examples.generate").MODELS}
    stored = {path.stem: document_of(path.read_bytes()) for path in MODELS}
    for kind in ("nodes", "accessors", "animations", "materials"):
        assert {name: made[name].get(kind) for name in made} == {name: stored[name].get(kind) for name in stored}


def test_the_explorers_clips_end_where_they_begin(explorer):
    player = rigc.ModelSkeletonPlayer.create(explorer)
    assert [clip.name for clip in explorer.model.clips.records] == ["idle", "walk", "wave"]
    for index, clip in enumerate(explorer.model.clips.records):
        first, middle, last = (player.sample(index, clip.duration * at, False).positions() for at in (0, 0.5, 1))
        assert np.abs(last - first).max() < 1e-5 < 0.05 < np.abs(middle - first).max()


def test_the_explorers_planted_sole_keeps_pace_with_the_ground(explorer):
    player = rigc.ModelSkeletonPlayer.create(explorer)
    rest = player.sample(None, 0, False).positions()
    left_sole = (rest[:, 1] < 0.005) & (rest[:, 0] > 0)
    early, late = (player.sample(1, seconds, True).positions()[left_sole] for seconds in (3 / 30, 8 / 30))
    speed = explorer.model.clips.records[1].extras["metresPerSecond"]
    assert late - early == pytest.approx(np.tile([0, 0, -speed * 5 / 30], (len(early), 1)), abs=1e-3)
    assert 0 <= early[:, 1].min() + 1e-3 < 0.005
