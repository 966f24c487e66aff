import json
import os
import shutil
import time

import jsonschema
import pytest

import rigc
from rigc.formats.errors import SetupError
from rigc.jobs.workers.pool import WorkerPool
from rigc.schemas import load_schema
from support.builds import Project, bad_weights, codes, model, png, sha256, statuses, textured


@pytest.fixture
def no_workers(monkeypatch):
    """Call it to fail the test if a later build hands anything to a worker."""

    def run(pool, function, tasks):
        assert not tasks
        return iter(())

    return lambda: monkeypatch.setattr(WorkerPool, "run", run)


def test_a_folder_is_mirrored_and_a_bad_file_stops_no_other(builds):
    builds.write("a/b c.glb")
    builds.write("騎士.v2.GLB", model("two"))
    builds.write("bad.glb", bad_weights())
    builds.write("empty.glb", b"")
    (builds.source / "dangling.glb").symlink_to("nowhere")
    report = builds.build()
    assert [name for name, status in statuses(report).items() if status == "compiled"] == ["a/b c.glb", "騎士.v2.GLB"]
    assert list(builds.files()) == ["a/b c.rig", "manifest.json", "騎士.v2.rig"]
    assert builds.files()["a/b c.rig"] == rigc.compile_model(model()).artifact
    entry = builds.entries()["a/b c.glb"]
    assert entry.content.sha256 == sha256(model())
    assert os.path.samefile(entry.source_path(builds.output), builds.source / "a/b c.glb")
    assert codes(builds.entries()["bad.glb"]) == ["ACCESSOR_WEIGHTS_NON_NORMALIZED"]
    jsonschema.validate(json.loads(builds.files()["manifest.json"]), load_schema("manifest"))


def test_every_byte_is_the_same_from_another_folder_and_with_one_worker(builds, tmp_path):
    for number in range(5):
        builds.write(f"{number}.glb", textured("skin.png", number))
    builds.write("skin.png", png())
    builds.write("lost.glb", textured("lost.png"))
    builds.build()
    with WorkerPool(1) as pool:
        other = Project(tmp_path / "else/where", pool)
        shutil.copytree(builds.source, other.source, dirs_exist_ok=True)
        other.build()
    assert other.files() == builds.files()


def test_a_cached_run_shows_warnings_and_refusals_again(builds, no_workers):
    builds.write("mended.glb", bad_weights())
    builds.write("refused.glb", b"version https://git-lfs.github.com/spec/v1\n")
    first = builds.build(options={"fit": True})
    no_workers()
    second = builds.build(options={"fit": True})
    assert statuses(second) == {"mended.glb": "cached", "refused.glb": "refused"}
    assert all(asset.findings for asset in first.assets)
    assert [(a.findings, a.census) for a in second.assets] == [(a.findings, a.census) for a in first.assets]


def test_a_refusal_says_what_would_rescue_it_also_when_cached(builds):
    builds.write("a.glb", bad_weights())
    assert "--fit" in builds.build().assets[0].rescued_by
    assert "--fit" in builds.build().assets[0].rescued_by


def test_touching_moving_and_checking_out_afresh_compile_nothing(builds, tmp_path, no_workers):
    paths = [builds.write(f"{number}.glb", textured("skin.png", number)) for number in range(10)]
    paths.append(builds.write("skin.png", png()))
    builds.build()
    no_workers()
    for path in paths:
        path.touch()
    assert set(statuses(builds.build()).values()) == {"cached"}
    shutil.rmtree(builds.output / ".rigc")
    builds.source = builds.source.rename(tmp_path / "renamed")
    assert set(statuses(builds.build()).values()) == {"cached"}
    assert builds.entries()["0.glb"].root == "../renamed"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no change time")
def test_an_edit_that_keeps_size_and_modification_time_is_compiled(builds):
    path = builds.write("a.glb", model("one"))
    builds.write("b.glb")
    time.sleep(0.03)  # Old enough for its status to be trusted.
    builds.build()
    before = path.stat()
    path.write_bytes(model("two"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert statuses(builds.build()) == {"a.glb": "compiled", "b.glb": "cached"}
    assert builds.files()["a.rig"] == rigc.compile_model(model("two")).artifact


def test_an_external_file_counts_when_it_arrives_changes_and_goes(builds):
    builds.write("a/a.glb", textured("../skin%20one.png"))
    assert statuses(builds.build()) == {"a/a.glb": "refused"}
    for cells in (4, 2):
        builds.write("skin one.png", png(cells))
        assert statuses(builds.build()) == {"a/a.glb": "compiled"}
        assert png(cells) in builds.files()["a/a.rig"]
    (builds.source / "skin one.png").unlink()
    assert statuses(builds.build()) == {"a/a.glb": "refused"}
    assert builds.artifacts() == []


def test_an_external_file_in_another_unicode_form_is_tracked(builds):
    builds.write("a.glb", textured("caf\u00e9.png"))
    for cells in (4, 2):
        builds.write("cafe\u0301.png", png(cells))
        assert [builds.build().assets[0].status for _ in range(2)] == ["compiled", "cached"]


def test_the_asset_root_widens_and_taking_it_away_narrows_again(builds, tmp_path):
    builds.write("far.glb", textured("../textures/skin.png"))
    builds.write("near.glb", textured("skin.png"))
    builds.write("skin.png", png())
    builds.write("../textures/skin.png", png())
    assert statuses(builds.build(asset_root=tmp_path / "textures")) == {"far.glb": "compiled", "near.glb": "compiled"}
    assert statuses(builds.build())["far.glb"] == "refused"


def test_options_clips_the_compiler_and_force_each_rebuild(builds, monkeypatch):
    builds.write("a.glb")
    clips = builds.write("../clips.glb")

    def twice(**settings):
        return [builds.build(**settings).assets[0].status for _ in range(2)]

    for settings in ({}, {"options": {"unit_scale": 0.5}}, {"clips": [clips]}):
        assert twice(**settings) == ["compiled", "cached"]
    clips.write_bytes(model("two"))
    assert twice(clips=[clips]) == ["compiled", "cached"]
    monkeypatch.setattr("rigc.jobs.builds.build.compiler_fingerprint", lambda: "another")
    assert twice(clips=[clips]) == ["compiled", "cached"]
    assert twice(clips=[clips], force=True) == ["compiled", "compiled"]


def test_a_damaged_or_deleted_artifact_is_rebuilt(builds):
    for name in "abc":
        builds.write(f"{name}.glb")
    builds.build()
    good = builds.files()
    time.sleep(0.02)
    (builds.output / "a.rig").write_bytes(good["a.rig"][:-1] + bytes([good["a.rig"][-1] ^ 1]))
    (builds.output / "b.rig").unlink()
    assert statuses(builds.build()) == {"a.glb": "compiled", "b.glb": "compiled", "c.glb": "cached"}
    assert builds.files() == good


def test_external_images_are_stored_once_mended_and_removed_with_their_last_user(builds):
    options = {"external_images": True}
    builds.write("skin.png", png())
    users = [builds.write("a.glb", textured("skin.png")), builds.write("deep/b.glb", textured("../skin.png", "two"))]
    builds.write("plain.glb")
    builds.build(options=options)
    image = f"images/{sha256(png())}.png"
    assert [name for name, data in builds.files().items() if png() in data] == [image]
    (builds.output / image).write_bytes(b"damaged")
    with pytest.raises(rigc.ArtifactError):
        rigc.read_artifact(builds.output / "deep/b.rig")
    for user in users:
        builds.build(options=options)
        assert builds.files()[image] == png()
        user.unlink()
    builds.build(options=options)
    assert list(builds.files()) == ["manifest.json", "plain.rig"]


@pytest.mark.parametrize("inside", ["out", "."])
def test_the_output_may_lie_inside_the_source_folder(builds, inside):
    builds.write("a.glb")
    builds.output = builds.source / inside
    assert [statuses(builds.build()) for _ in range(2)] == [{"a.glb": "compiled"}, {"a.glb": "cached"}]


def test_finding_no_source_is_an_error_and_makes_no_folder(builds):
    assert codes(builds.build()) == ["NO_FILES_FOUND"]
    assert not builds.output.exists()


def test_a_crash_a_hang_and_a_lack_of_memory_fail_one_file_each_and_are_tried_again(builds, build_pool):
    for mark in ("cue:crash", "cue:hang", "cue:memory", "fine"):
        builds.write(f"{mark.removeprefix('cue:')}.glb", model(mark))
    with WorkerPool(2, timeout=2, preload=["support.sabotage"]) as builds.pool:
        report = builds.build()
    assert {asset.source: codes(asset) for asset in report.assets} == {
        "crash.glb": ["WORKER_CRASHED"],
        "fine.glb": [],
        "hang.glb": ["WORKER_TIMEOUT"],
        "memory.glb": ["OUT_OF_MEMORY"],
    }
    builds.pool = build_pool
    assert sorted(statuses(builds.build()).values()) == ["cached", "compiled", "compiled", "compiled"]


def test_a_full_disk_stops_the_build_and_the_next_one_finishes_it(builds, build_pool):
    builds.write("no-room.glb")
    builds.build()
    old = builds.files()["no-room.rig"]
    builds.write("first.glb", model("the largest goes first"))
    builds.write("no-room.glb", model("two"))
    with WorkerPool(1, preload=["support.sabotage"]) as builds.pool, pytest.raises(SetupError, match="No space left"):
        builds.build()
    assert builds.files()["no-room.rig"] == old
    assert list(builds.entries()) == ["first.glb"]
    builds.pool = build_pool
    assert statuses(builds.build()) == {"first.glb": "cached", "no-room.glb": "compiled"}
    assert sorted(os.listdir(builds.output / ".rigc")) == [".gitignore", "state"]
