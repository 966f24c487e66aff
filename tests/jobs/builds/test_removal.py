import json
import shutil

import pytest
from msgspec.structs import replace

import rigc
from rigc.jobs.builds import journal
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


@pytest.mark.parametrize("left", [None, "README.md"])
def test_a_folder_without_sources_removes_nothing_unless_forced(builds, left):
    builds.write("a.glb")
    builds.build()
    before = builds.files()
    (builds.source / "a.glb").rename(builds.source / left if left else builds.folder / "a.glb")
    [finding] = builds.build().findings
    assert (finding.code, "--force" in finding.hint, builds.files()) == ("NO_FILES_FOUND", True, before)
    builds.build(force=True)
    assert (builds.artifacts(), builds.entries()) == ([], {})


@pytest.mark.parametrize("kind", ["second folder", "submodule", "link to a mount point", "link into a mount"])
def test_a_folder_that_is_out_of_reach_keeps_its_artifacts(builds, kind):
    builds.write("a.glb")
    mount = builds.source / "shared" if kind == "submodule" else builds.folder / "mount"
    (mount / "deep").mkdir(parents=True)
    (mount / "deep/b.glb").write_bytes(model())
    (builds.folder / ".gitmodules").write_text('[submodule "x"]\n\tpath = models/shared\n' * (kind == "submodule"))
    if kind.startswith("link"):
        (builds.source / "shared").symlink_to(mount / "deep" if kind == "link into a mount" else mount)
    folders = [builds.source, mount] if kind == "second folder" else [builds.source]
    builds.build(*folders)
    before = builds.files()
    (mount / "deep").rename(builds.folder / "away")
    assert (codes(builds.build(*folders)), builds.files()) == (["NO_FILES_FOUND"], before)
    (builds.folder / "away").rename(mount / "deep")
    assert list(statuses(builds.build(*folders)).values()) == ["cached", "cached"]
    shutil.rmtree(mount / "deep")
    assert (codes(builds.build(*folders, force=True)), builds.artifacts()) == (["ARTIFACT_REMOVED"], ["a.rig"])


def test_a_build_of_one_folder_keeps_the_artifacts_of_another_that_is_not_mounted(builds):
    builds.write("a.glb")
    share = builds.write("../mount/art/b.glb").parent
    builds.build(builds.source, share)
    shutil.rmtree(share)
    assert (codes(builds.build(force=True)), builds.artifacts()) == ([], ["a.rig", "b.rig"])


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


@pytest.mark.parametrize("record", ["manifest", "journal"])
def test_an_edited_record_deletes_no_file_that_lacks_its_hash(builds, record):
    builds.write("a.glb")
    builds.build()
    image = f"{sha256(png())}.png"
    theirs = {"mine.rig": rigc.compile_model(model("two")).artifact, f"images/{image}": b"a web bundler's file"}
    (builds.output / "images").mkdir()
    for name, data in theirs.items():
        (builds.output / name).write_bytes(data)
    fields = {"source": "mine.glb", "artifact": "mine.rig", "images": (image,)}
    if record == "manifest":
        edit_manifest(builds, **fields)
    else:
        journal.append(str(builds.output / ".rigc"), "x", [replace(builds.entries()["a.glb"], **fields)])
    assert codes(builds.build()) == ["ARTIFACT_NOT_REMOVED"]
    assert theirs.items() <= builds.files().items()


def test_a_refused_source_does_not_delete_an_artifact_that_no_build_put_there(builds):
    builds.write("a.glb", bad_weights())
    builds.output.mkdir()
    (builds.output / "a.rig").write_bytes(rigc.compile_model(model()).artifact)
    assert codes(builds.build()) == ["ARTIFACT_NOT_REMOVED"]
    assert builds.artifacts() == ["a.rig"]


def test_a_removal_is_reported_once(builds):
    builds.write("a.glb")
    gone = builds.write("props/gone.glb")
    builds.build()
    gone.unlink()
    [finding] = builds.build().findings
    assert (finding.code, finding.severity) == ("ARTIFACT_REMOVED", "info")
    assert "props/gone.rig" in finding.message
    assert codes(builds.build()) == []


def test_a_file_in_place_of_the_images_folder_stops_no_build(builds):
    builds.write("skin.png", png())
    builds.write("a.glb", textured("skin.png"))
    builds.build(options={"external_images": True})
    shutil.rmtree(builds.output / "images")
    (builds.output / "images").write_text("notes")
    assert statuses(builds.build()) == {"a.glb": "compiled"}
