import os

import pytest

from rigc.formats.errors import OptionError
from rigc.jobs.files.discovery import discover


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def names(*paths, **settings):
    return [source.name for source in discover(paths, **settings).sources]


def test_sources_are_found_in_any_case_and_script_and_hidden_ones_are_not(tmp_path):
    wanted = ["A.GLB", "b c/d.Gltf", "old.glb/e.glb", "騎士.vrm"]
    make(tmp_path, *wanted, "._A.GLB", ".git/x.glb", "notes.txt", "a.glb.bak")
    assert names(tmp_path) == wanted


def test_a_named_file_is_taken_whatever_its_name_and_only_once(tmp_path):
    make(tmp_path, "a.glb", ".b.bin")
    assert names(tmp_path / ".b.bin", tmp_path / "a.glb", tmp_path, excluded=lambda source: False) == [
        ".b.bin",
        "a.glb",
    ]
    assert names(tmp_path / "a.glb", excluded=lambda source: True) == ["a.glb"]


def test_excluded_files_and_skipped_folders_are_left_out(tmp_path):
    make(tmp_path, "a.glb", "wip.glb", "out/x.glb")
    assert names(tmp_path, skip=[tmp_path / "out"], excluded=lambda source: source.name == "wip.glb") == ["a.glb"]
    assert names(tmp_path / "out", skip=[tmp_path / "out"]) == ["x.glb"]


def test_links_are_followed_but_never_in_a_loop_or_upwards(tmp_path):
    make(tmp_path, "models/real/a.glb", "library/b.glb", "neighbour.glb")
    links = {"alias": "real", "real/loop": "..", "up": "..", "shared": "../library", "self": "self", "gone.glb": "no"}
    for name, target in links.items():
        (tmp_path / "models" / name).symlink_to(target)
    (tmp_path / "library/back").symlink_to("../models")
    assert names(tmp_path / "models") == ["gone.glb", "real/a.glb", "shared/b.glb"]


def test_paths_are_shown_as_they_were_typed(tmp_path, monkeypatch):
    make(tmp_path, "models/a/b.glb")
    monkeypatch.chdir(tmp_path)
    [source] = discover(["models"]).sources
    assert source.path == os.path.join("models", "a", "b.glb")
    assert os.path.samefile(source.location, source.path)


def test_a_missing_path_is_wrong_usage(tmp_path):
    with pytest.raises(OptionError, match="nowhere does not exist"):
        discover([tmp_path / "nowhere"])
