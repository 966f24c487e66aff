from pathlib import Path

import pytest

from rigc.jobs.project.globs import Globs, Names, SourceFolders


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
        ("Art/*/heroes", ["heroes/a.glb"], ["a.glb"]),
        ("*/*/a.glb", ["x/y/a.glb"], ["a.glb"]),
        ("*.{glb,v?m}", ["a.glb", "a.vrm", "a.{glb,v?m}"], ["a.gltf"]),
        ("/", [], ["a.glb"]),
        ("art/models", ["a.glb"], []),
        ("é.glb", ["e\u0301.glb"], ["e.glb"]),
    ],
)
def test_match(glob, matching, other):
    globs = Globs([glob])
    assert [path for path in matching + other if globs.match(Names(path, f"art/models/{path}"))] == matching


def test_no_globs_match_nothing():
    assert not Globs([]).match(Names("a.glb"))


def test_the_last_glob_that_matches_decides():
    globs = Globs(["wip/", "!wip/done_*", "*_old.glb"])
    paths = ["wip/a.glb", "wip/done_a.glb", "wip/done_old.glb", "a.glb"]
    assert [path for path in paths if globs.match(Names(path))] == ["wip/a.glb", "wip/done_old.glb"]


@pytest.mark.parametrize(
    ("source", "path", "expected"),
    [
        ("x/a.glb", "heroes/x/a.glb", ("x/a.glb", "heroes/x/a.glb")),
        ("a.glb", "./heroes/x/a.glb", ("x/a.glb", "heroes/x/a.glb")),
        ("a.glb", "real/a.glb", ("a.glb", "linked/a.glb")),
        ("b.glb", "props/b.glb", ("b.glb", "props/b.glb")),
        ("a.glb", "../base/heroes/a.glb", ("a.glb", "heroes/a.glb")),
        ("a.glb", "heroes2/a.glb", ("a.glb", "")),
    ],
)
def test_a_source_has_the_same_names_however_it_is_reached(tmp_path, monkeypatch, source, path, expected):
    monkeypatch.chdir(tmp_path)
    Path("linked").symlink_to("real")
    folders = SourceFolders({written: Path(written) for written in ("./heroes/", "linked", "props/b.glb")})
    assert folders.names(source, path) == expected
