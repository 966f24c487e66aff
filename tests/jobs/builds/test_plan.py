import os
import shutil
import sys

import pytest

from rigc.formats.errors import OptionError
from rigc.jobs.workers.pool import WorkerPool
from support.builds import codes, model, statuses


@pytest.mark.parametrize("names", [("a.glb", "a.gltf"), ("Hero.glb", "hero.vrm"), ("cafe\u0301.glb", "caf\u00e9.vrm")])
def test_sources_that_would_share_an_artifact_are_both_refused_by_name(builds, names):
    builds.write(names[0])
    builds.write("other.glb")
    builds.build()
    rival = builds.write(names[1])
    refused = [asset for asset in builds.build().assets if asset.status == "refused"]
    assert [codes(asset) for asset in refused] == [["ARTIFACT_NAME_CLASH"]] * 2
    assert all(name in asset.findings[0].message for name in names for asset in refused)
    assert builds.artifacts() == ["other.rig"]
    rival.unlink()
    assert statuses(builds.build()) == {names[0]: "compiled", "other.glb": "cached"}


def test_one_name_in_two_source_folders_is_told_apart_by_path(builds):
    paths = [builds.write(f"{folder}/a.glb") for folder in ("x", "y")]
    report = builds.build(*(path.parent for path in paths))
    assert all(str(path) in report.assets[0].findings[0].message for path in paths)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names themselves")
def test_a_name_that_is_not_unicode_gets_a_finding(builds):
    builds.write(os.fsdecode(b"caf\xe9.glb"))
    builds.write(os.fsdecode(b"caf\xe8.gltf"))
    builds.write("fine.glb")
    assert [codes(asset) for asset in builds.build().assets] == [["SOURCE_NAME_INVALID"]] * 2 + [[]]
    assert builds.artifacts() == ["fine.rig"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names themselves")
def test_a_setting_that_is_not_unicode_is_wrong_usage(builds):
    builds.write("a.glb")
    odd = builds.write(os.fsdecode(b"../caf\xe9/walk.glb"))
    for settings in ({"clips": [odd]}, {"asset_root": odd.parent}, {"options": {"scene": odd.parent.name}}):
        with pytest.raises(OptionError, match="not valid Unicode"):
            builds.build(**settings)
    builds.build(odd)
    first = builds.files()
    assert codes(builds.build(odd).assets[0]) == ["SOURCE_NAME_INVALID"]
    assert builds.files() == first


def test_building_one_file_or_another_folder_leaves_the_rest_alone(builds):
    first, second = builds.write("a.glb"), builds.write("b.glb")
    builds.build()
    second.unlink()
    assert statuses(builds.build(first)) == {"a.glb": "cached"}
    assert builds.artifacts() == ["a.rig", "b.rig"]
    builds.build(builds.write("../props/c.glb").parent)
    assert builds.artifacts() == ["a.rig", "c.rig"]
    builds.assert_manifest_is_true()


def test_a_source_that_is_now_excluded_is_dropped(builds):
    builds.write("a.glb")
    builds.write("wip.glb")
    builds.build()
    builds.build(excluded=lambda source: source.name == "wip.glb")
    assert builds.artifacts() == ["a.rig"]


def test_a_folder_that_cannot_be_listed_is_an_error_and_costs_no_artifact(builds, monkeypatch):
    builds.write("locked/a.glb")
    builds.build()
    scandir = os.scandir

    def refuse(path):
        if path == str(builds.source / "locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    assert "FOLDER_UNREADABLE" in codes(builds.build())
    assert builds.artifacts() == ["locked/a.rig"]


def test_the_largest_source_starts_first(builds, monkeypatch):
    for name, length in (("a", 10), ("b", 300), ("c", 100)):
        builds.write(f"{name}.glb", model("x" * length))
    order, run = [], WorkerPool.run
    monkeypatch.setattr(WorkerPool, "run", lambda pool, call, tasks: order.extend(tasks) or run(pool, call, tasks))
    builds.build()
    assert [task.name for task in order] == ["b.glb", "c.glb", "a.glb"]


def test_taking_over_the_artifact_of_an_earlier_builds_source_names_both(builds):
    first, second = builds.write("a.glb"), builds.write("../props/A.glb", model("two"))
    builds.build()
    finding = builds.build(second.parent).findings[-1]
    assert (finding.code, finding.severity) == ("ARTIFACT_REPLACED", "warning")
    assert all(f"{path.parent.name}/{path.name}" in finding.message for path in (first, second))


def test_a_source_that_was_edited_copied_or_moved_takes_over_nothing(builds, tmp_path):
    builds.write("a.glb")
    builds.build()
    builds.write("a.glb", model("two"))
    assert codes(builds.build()) == []
    copy = shutil.copytree(builds.source, tmp_path / "copy")
    assert codes(builds.build(copy, force=True)) == []
    shutil.rmtree(copy)
    builds.write("a.glb", model("new"))
    assert codes(builds.build()) == []


def test_a_source_is_never_its_own_artifact(builds):
    builds.output = builds.source
    source = builds.write("a.rig")
    with pytest.raises(OptionError, match="its own artifact"):
        builds.build(source)
    assert source.read_bytes() == model()


@pytest.mark.parametrize("part", ["heroes", "heroes/knight.glb"])
def test_a_build_of_the_whole_leaves_no_twin_from_a_build_of_a_part(builds, part):
    builds.write("heroes/knight.glb")
    builds.build(builds.source / part)
    builds.build(excluded=lambda source: True)
    assert builds.artifacts() == ["knight.rig"]
    builds.build()
    assert builds.artifacts() == ["heroes/knight.rig"]
