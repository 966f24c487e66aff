import pytest

from rigc.jobs.config_globs import Globs


@pytest.mark.parametrize(
    ("glob", "matching", "other"),
    [
        ("*.vrm", ["a.vrm", "deep/in/A.VRM"], ["a.glb", "a.vrm.glb"]),
        ("wip/", ["wip/a.glb", "heroes/wip/b/a.glb"], ["wipe/a.glb", "wip.glb"]),
        ("heroes/*.glb", ["heroes/a.glb"], ["heroes/old/a.glb", "x/heroes/a.glb"]),
        ("heroes/**", ["heroes/a.glb", "heroes/old/a.glb"], ["heroes.glb"]),
        ("heroes/**/a.glb", ["heroes/a.glb", "heroes/x/y/a.glb"], ["heroes/ba.glb"]),
        ("/a.glb", ["a.glb"], ["x/a.glb"]),
        ("lod?.glb", ["lod1.glb"], ["lod/.glb", "lod12.glb"]),
        ("lod[1-2].glb", ["lod2.glb"], ["lod3.glb"]),
        ("lod[!1].glb", ["lod2.glb"], ["lod1.glb"]),
        ("hero [old] (1)+.glb", ["hero [old] (1)+.glb"], ["hero.glb"]),
        ("heroes\\*.glb", ["heroes/a.glb"], ["a.glb"]),
        ("./art/models/heroes/", ["heroes/a.glb"], ["props/a.glb"]),
        ("art/models", ["a.glb"], []),
        ("é.glb", ["e\u0301.glb"], ["e.glb"]),
    ],
)
def test_match(glob, matching, other):
    globs = Globs([glob], ["art/models"])
    assert [path for path in matching + other if globs.match(path)] == matching


def test_no_globs_match_nothing():
    assert not Globs([]).match("a.glb")
