import json
import shutil

import pytest

from rigc.formats.errors import OptionError
from rigc.jobs.output_folder import OutputFolder
from support.builds import bad_weights, codes, model, png, sha256, statuses, textured


def edit_manifest(builds, **fields):
    path = builds.output / "manifest.json"
    document = json.loads(path.read_bytes())
    document["assets"].append(document["assets"][0] | fields)
    path.write_text(json.dumps(document))


def test_removed_and_refused_sources_lose_their_artifacts_and_nothing_else_is_deleted(builds):
    for name in ("deep/er/gone.glb", "kept.glb", "refused.glb", "replaced.glb"):
        builds.write(name)
    builds.build()
    shutil.copy(builds.output / "kept.rig", builds.output / "my-copy.rig")
    (builds.output / "replaced.rig").write_text("my own notes")
    shutil.rmtree(builds.source / "deep")
    (builds.source / "replaced.glb").unlink()
    builds.write("refused.glb", bad_weights())
    builds.build()
    assert {name: entry.artifact for name, entry in builds.entries().items()} == {
        "kept.glb": "kept.rig",
        "refused.glb": None,
    }
    assert builds.artifacts() == ["kept.rig", "my-copy.rig", "replaced.rig"]
    assert not (builds.output / "deep").exists()


def test_the_last_source_takes_its_artifact_with_it(builds):
    path = builds.write("a.glb")
    builds.build()
    path.unlink()
    builds.build()
    assert (builds.artifacts(), builds.entries()) == ([], {})


def test_a_build_with_nothing_to_do_rewrites_nothing(builds):
    builds.write("a.glb")
    builds.build()
    before = [(builds.output / name).stat().st_ino for name in builds.files()]
    builds.build()
    assert [(builds.output / name).stat().st_ino for name in builds.files()] == before


@pytest.mark.parametrize("way", ["parent", "absolute", "other name", "link", "image", "image link"])
def test_an_edited_manifest_deletes_nothing_outside_the_folder(builds, tmp_path, way):
    builds.write("a.glb")
    builds.build()
    outside = tmp_path / "outside"
    outside.mkdir()
    image = f"{sha256(png())}.png"
    for name in ("x.rig", image):
        shutil.copy(builds.output / "a.rig", outside / name)
    (builds.output / "images").symlink_to(outside)
    fields = {
        "parent": {"source": "../outside/x.glb", "artifact": "../outside/x.rig"},
        "absolute": {"source": f"{outside}/x.glb", "artifact": f"{outside}/x.rig"},
        "other name": {"source": "x.glb", "artifact": "../outside/x.rig"},
        "link": {"source": "images/x.glb", "artifact": "images/x.rig"},
        "image": {"source": "x.glb", "artifact": "x.rig", "images": ["../../outside/x.rig"]},
        "image link": {"source": "x.glb", "artifact": "x.rig", "images": [image]},
    }
    edit_manifest(builds, **fields[way])
    builds.build()
    assert len(list(outside.iterdir())) == 2
    assert list(builds.entries()) == ["a.glb"]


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
    ("text", "words"), [('{"name": "My web app"}', "another tool's"), ('{"format": "rigc-manifest.2"}', "manifest.2")]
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
