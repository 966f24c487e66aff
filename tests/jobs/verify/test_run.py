import shutil

import pytest

import rigc
from rigc.formats.errors import OptionError
from rigc.jobs.verify import run as job
from rigc.jobs.verify.plan import Request
from rigc.jobs.verify.task import Outcome, run_task
from support import builds as sources
from support import planted, rigs
from support.compiling import compiled
from support.drawing import shared_renderer


@pytest.fixture
def ran(monkeypatch):
    """Runs tasks in this process, and lists them."""
    tasks = []

    def run(waiting, workers):
        tasks.extend(waiting)
        return enumerate(map(run_task, waiting))

    monkeypatch.setattr(job, "_run", run)
    monkeypatch.setattr("rigc.jobs.verify.task._renderer", shared_renderer)
    return tasks


@pytest.fixture
def built(builds, ran):
    builds.write("a.glb")
    builds.write("sub/b.glb", sources.textured("skin.png"))
    builds.write("sub/skin.png", sources.png())
    builds.build()
    return builds


def verify(path, **request):
    return job.verify([str(path)], Request(**{"render": False} | request))


def codes(report):
    return {asset.artifact: [finding.code for finding in asset.findings] for asset in report.assets}


def spoil(path):
    path.write_bytes(planted.sealed(planted.flip_normals(rigc.read_artifact(path).model)))


def test_passes_are_remembered_with_their_figures(built, ran):
    first, second = verify(built.output), verify(built.output)
    assert sources.statuses(second) == {"a.glb": "passed", "sub/b.glb": "passed"}
    assert len(ran) == 2
    assert [asset.details for asset in second.assets] == [asset.details | {"cached": True} for asset in first.assets]
    verify(built.output, force=True)
    assert len(ran) == 4


def test_a_pass_is_good_only_for_its_adapter_and_its_clips(built, ran, monkeypatch):
    artifact, moves = built.output / "a.rig", built.folder / "moves.glb"
    moves.write_bytes(sources.model())
    for count, request in enumerate([{}, {"render": True}, {"clips": (str(moves),)}], 1):
        verify(artifact, **request)
        verify(artifact, **request)
        assert len(ran) == count
    moves.write_bytes(sources.model("two"))
    verify(artifact, clips=(str(moves),))
    monkeypatch.setattr(job, "_adapter", lambda: "another")
    verify(artifact, render=True)
    assert len(ran) == 5


@pytest.mark.parametrize("junk", [b"", b"[1]", b'{"a.rig": [{"key": 1}]}'])
def test_a_damaged_cache_is_only_a_miss(built, ran, junk):
    verify(built.output)
    (built.output / ".rigc/verified.json").write_bytes(junk)
    assert set(sources.statuses(verify(built.output)).values()) == {"passed"}
    assert len(ran) == 4


def test_nothing_is_written_through_a_linked_work_folder(built):
    elsewhere = (built.output / ".rigc").rename(built.folder / "elsewhere")
    (built.output / ".rigc").symlink_to(elsewhere)
    assert codes(verify(built.output)) == {"a.rig": [], "sub/b.rig": []}
    assert not (elsewhere / "verified.json").exists()


def test_a_remembered_pass_does_not_cover_a_replaced_artifact(built):
    verify(built.output)
    spoil(built.output / "a.rig")
    assert codes(verify(built.output)) == {"a.rig": ["VERIFY_ARTIFACT_CHANGED", "VERIFY_ATTRIBUTE"], "sub/b.rig": []}


def test_a_changed_source_or_external_file_is_reported(built):
    verify(built.output)
    built.write("a.glb", sources.model("two"))
    built.write("sub/skin.png", sources.png(2))
    assert codes(verify(built.output)) == {"a.rig": ["VERIFY_SOURCE_CHANGED"], "sub/b.rig": ["VERIFY_SOURCE_CHANGED"]}


def test_a_missing_or_damaged_artifact_fails_alone(built):
    (built.output / "a.rig").unlink()
    assert codes(verify(built.output)) == {"a.rig": ["OUTPUT_MISSING"], "sub/b.rig": []}
    (built.output / "a.rig").write_bytes(b"junk")
    assert sources.statuses(verify(built.output)) == {"a.glb": "failed", "sub/b.glb": "passed"}


def test_moved_sources_are_named_with_source(built):
    moved = built.source.rename(built.folder / "moved")
    assert codes(verify(built.output))["a.rig"] == ["VERIFY_SOURCE_MISSING"]
    assert codes(verify(built.output, source=str(moved))) == {"a.rig": [], "sub/b.rig": []}


def test_artifacts_without_a_manifest_are_paired_by_name(built):
    loose = shutil.copytree(built.output, built.folder / "loose", ignore=shutil.ignore_patterns(".rigc", "*.json"))
    assert codes(verify(loose)) == {"a.rig": ["VERIFY_SOURCE_MISSING"], "sub/b.rig": ["VERIFY_SOURCE_MISSING"]}
    assert codes(verify(loose, source=str(built.source))) == {"a.rig": [], "sub/b.rig": []}
    assert codes(verify(loose / "sub/b.rig", source=str(built.source / "sub/b.glb"))) == {"b.rig": []}
    with pytest.raises(OptionError, match="one file"):
        verify(loose, source=str(built.source / "a.glb"))


def test_uris_reach_as_far_as_they_did_in_the_build_and_no_further(builds, ran):
    source = builds.write("a.glb", sources.textured("../art/skin.png"))
    builds.write("../art/skin.png", sources.png())
    builds.build(asset_root=builds.folder / "art")
    assert codes(verify(builds.output)) == {"a.rig": []}
    loose = shutil.copy(builds.output / "a.rig", builds.folder)
    assert codes(verify(loose, source=str(source))) == {"a.rig": ["VERIFY_SOURCE_URI"]}
    assert codes(verify(loose, source=str(source), asset_root=str(builds.folder))) == {"a.rig": []}


def test_the_clips_of_the_build_are_used_again(builds, ran):
    builds.write("a.glb", rigs.limb(clip=False).glb())
    builds.build(clips=[builds.write("../moves.glb", rigs.limb().glb())], options={"external_images": True})
    assert verify(builds.output).assets[0].details["poses"] == 1 + 2 * 6 + 10


def test_refused_sources_are_counted_and_an_empty_run_fails(builds, ran):
    builds.write("bad.glb", sources.bad_weights())
    builds.build()
    assert sources.codes(verify(builds.output)) == ["VERIFY_REFUSED_SOURCES", "NO_FILES_FOUND"]


def test_failure_images_are_written_and_go_once_the_model_passes(built):
    artifact = built.output / "sub/b.rig"
    good = artifact.read_bytes()
    spoil(artifact)
    images = verify(artifact, render=True).assets[0].details["images"]
    folder = built.output / "verify-failures/sub"
    assert sorted(images.values()) == sorted(map(str, folder.glob("b.*.png")))
    assert list(images) == ["reference", "result", "difference"]
    artifact.write_bytes(good)
    verify(artifact, render=True)
    assert list(folder.iterdir()) == []


def test_clips_and_assets_move_with_the_sources(builds, ran):
    builds.write("a.glb", sources.textured("../art/skin.png"))
    builds.write("../art/skin.png", sources.png())
    moves = builds.write("moves/run.glb")
    builds.build(builds.source / "a.glb", clips=[moves], asset_root=builds.folder / "art")
    (away := builds.folder / "away").mkdir()
    moved = builds.source.rename(away / "models")
    (builds.folder / "art").rename(away / "art")
    assert codes(verify(builds.output, source=str(moved))) == {"a.rig": []}


@pytest.mark.parametrize(
    ("asked", "made", "expected"),
    [
        ({"tolerance": "2%", "unit_scale": 2.0, "max_texture": 4, "collision": True, "scene": "1"}, None, set()),
        ({"scene": "second"}, None, set()),
        ({}, {"tolerance": "2%"}, {"VERIFY_OPTIONS", "VERIFY_POSITION"}),
        ({"tolerance": "0.01%"}, {"tolerance": "2%"}, {"VERIFY_OPTIONS", "VERIFY_POSITION"}),
        ({"unit_scale": 0.01}, {}, {"VERIFY_OPTIONS", "VERIFY_POSITION"}),
        ({"collision": True}, {}, {"VERIFY_OPTIONS"}),
        ({"max_texture": 8}, {"max_texture": 4}, {"VERIFY_OPTIONS"}),
        ({}, {"max_texture": 4}, {"VERIFY_MATERIAL"}),
        ({}, {"scene": 1}, {"VERIFY_STRUCTURE"}),
        ({"scene": "second"}, {}, {"VERIFY_OPTIONS"}),
        ({"scene": 1}, {}, {"VERIFY_OPTIONS"}),
    ],
    ids=lambda value: str(sorted(value) if isinstance(value, set) else value),
)
def test_an_artifact_answers_for_the_options_of_its_build(builds, ran, asked, made, expected):
    gltf = rigs.crate(clip=False, morph=False)
    gltf.attribute("POSITION")[:] *= 0.937
    gltf.add("scenes", name="second", nodes=[gltf.node("other", mesh=0, in_scene=False)])
    builds.write("a.glb", gltf.glb())
    builds.build(options=asked)
    if made is not None:
        (builds.output / "a.rig").write_bytes(compiled(gltf, **made).artifact)
    found = set(codes(verify(builds.output))["a.rig"])
    assert found >= expected if expected else not found


def test_no_pass_is_kept_for_an_artifact_that_was_rebuilt_meanwhile(built, ran, monkeypatch):
    monkeypatch.setattr(job, "_run", lambda tasks, _: enumerate(Outcome((), "0" * 64) for _ in tasks))
    verify(built.output)
    assert not any(asset.details["cached"] for asset in verify(built.output).assets)


def test_a_picture_of_the_users_under_a_failure_images_name_stays(built, tmp_path):
    theirs = tmp_path / "art/sub/b.reference.png"
    theirs.parent.mkdir(parents=True)
    theirs.write_bytes(b"concept art")
    artifact = built.output / "sub/b.rig"
    verify(artifact, images=str(tmp_path / "art"))
    spoil(artifact)
    [asset] = verify(artifact, render=True, images=str(tmp_path / "art")).assets
    assert "rigc did not write" in asset.findings[-1].message
    assert {path.name: path.read_bytes() for path in theirs.parent.iterdir()} == {theirs.name: b"concept art"}
