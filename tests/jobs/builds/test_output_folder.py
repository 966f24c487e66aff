import shutil

import pytest

from rigc.formats.errors import OptionError
from rigc.jobs.builds.output_folder import OutputFolder
from support.builds import codes, model, png, statuses, textured


def test_a_build_with_nothing_to_do_rewrites_nothing(builds):
    builds.write("a.glb")
    builds.build()
    before = [(builds.output / name).stat().st_ino for name in builds.files()]
    builds.build()
    assert [(builds.output / name).stat().st_ino for name in builds.files()] == before


def test_what_stands_in_an_artifacts_way_fails_only_that_file(builds, tmp_path):
    for name in ("folder.glb", "linked/a.glb", "fine.glb"):
        builds.write(name)
    (builds.output / "folder.rig").mkdir(parents=True)
    (tmp_path / "outside").mkdir()
    (builds.output / "linked").symlink_to(tmp_path / "outside")
    assert [codes(asset) for asset in builds.build().assets] == [[], ["WRITE_FAILED"], ["WRITE_FAILED"]]
    assert not list((tmp_path / "outside").iterdir())


@pytest.mark.parametrize("damage", [b"", b'{"format":"rigc-manifest.1","comp', b"{}", b"[" * 100_000, b"\xff\xfe"])
def test_a_damaged_manifest_is_set_aside_and_written_anew(builds, damage):
    builds.write("a.glb")
    builds.build()
    good = builds.files()
    (builds.output / "manifest.json").write_bytes(damage)
    assert codes(builds.build()) == ["MANIFEST_REBUILT"]
    assert builds.files() == good
    assert (builds.output / ".rigc/damaged-manifest.json").read_bytes() == damage


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"name": "My web app"}', "another tool's"),
        ('["app.js"]', "another tool's"),
        ("// Settings\n{}", "another tool's"),
        ('{"format": "rigc-manifest.2"}', "manifest.2"),
    ],
)
def test_another_tools_or_a_later_releases_manifest_is_never_replaced(builds, text, words):
    builds.write("a.glb")
    builds.output.mkdir()
    (builds.output / "manifest.json").write_text(text)
    for _ in range(2):
        with pytest.raises(OptionError, match=words):
            builds.build()
    assert builds.files() == {"manifest.json": text.encode()}


class Killed(BaseException):
    pass


@pytest.mark.parametrize("then_remove", [False, True])
@pytest.mark.parametrize("moment", range(4), ids=["before begin", "after begin", "before finish", "in finish"])
def test_a_build_that_stops_at_any_step_loses_no_work_and_leaves_no_orphan(builds, monkeypatch, moment, then_remove):
    options = {"external_images": True}
    builds.write("skin.png", png())
    gone, _ = builds.write("gone.glb", textured("skin.png")), builds.write("edited.glb")
    builds.build(options=options)
    gone.unlink()
    builds.write("edited.glb", model("two"))
    new = builds.write("new.glb")
    steps, write = iter(range(4)), OutputFolder.write_manifest

    def write_or_die(folder, entries):
        if next(steps) == moment:
            raise Killed
        write(folder, entries)
        if next(steps) == moment:
            raise Killed

    with monkeypatch.context() as patch:
        patch.setattr(OutputFolder, "write_manifest", write_or_die)
        with pytest.raises(Killed):
            builds.build(options=options)
    builds.assert_manifest_is_true()
    if then_remove:
        new.unlink()
    assert set(statuses(builds.build(options=options)).values()) == {"cached" if moment >= 2 else "compiled"}
    assert list(builds.files()) == ["edited.rig", "manifest.json", *([] if then_remove else ["new.rig"])]


def test_a_merge_conflict_in_the_manifest_costs_no_compile_and_leaves_no_orphan(builds):
    builds.write("a.glb")
    gone = builds.write("gone.glb")
    builds.build()
    path = builds.output / "manifest.json"
    head, ours, *rest = path.read_text().splitlines()
    theirs = ours.replace(builds.entries()["a.glb"].sha256, "0" * 64)
    path.write_text("\r\n".join([head, "<<<<<<< ours", ours, "=======", theirs, ">>>>>>> theirs", *rest]))
    gone.unlink()
    shutil.rmtree(builds.output / ".rigc")
    report = builds.build()
    assert (codes(report), statuses(report)) == (["MANIFEST_REBUILT", "ARTIFACT_REMOVED"], {"a.glb": "cached"})
    assert builds.artifacts() == ["a.rig"]


@pytest.mark.parametrize("built_before", [False, True])
def test_a_file_that_rigc_did_not_write_stays_until_forced(builds, built_before):
    builds.write("other.glb")
    if built_before:
        builds.build()
    builds.write("hero.glb")
    builds.output.mkdir(exist_ok=True)
    (builds.output / "hero.rig").write_text("a control rig")
    for _ in range(2):  # The refusal must not become a record of having written it.
        report = builds.build()
        assert [codes(each) for each in (*report.assets, report)] == [["OUTPUT_OCCUPIED"], [], []]
        assert builds.files()["hero.rig"] == b"a control rig"
    assert statuses(builds.build(force=True))["hero.glb"] == "compiled"
    builds.assert_manifest_is_true()


def test_an_artifact_that_the_manifest_does_not_list_is_replaced_with_a_word(builds):
    for name in ("same.glb", "changed.glb"):
        builds.write(name)
    builds.build()
    (builds.output / "manifest.json").unlink()
    builds.write("changed.glb", model("two"))
    report = builds.build()
    assert [(finding.code, finding.name) for finding in report.findings] == [("ARTIFACT_REPLACED", "changed.rig")]
    assert set(statuses(report).values()) == {"compiled"}


def test_another_tools_manifest_stays_even_after_a_build(builds):
    builds.write("a.glb")
    builds.build()
    (builds.output / "manifest.json").write_text('{"name": "My game"}')
    with pytest.raises(OptionError, match="another tool's"):
        builds.build()
    assert builds.files()["manifest.json"] == b'{"name": "My game"}'
