"""The GLB of --glb as an output of builds and jobs."""

import shutil

import pytest

from rigc.formats.manifest import read_manifest
from support import project
from support.builds import Project, bad_weights, codes, model, png, sha256, statuses, textured
from support.compiling import document_of
from support.project import graded

GLB = {"glb": "meshopt"}
workspace = pytest.fixture(project.workspace)


def published(builds):
    return sorted(builds.files().keys() - {"manifest.json"})


def test_it_is_listed_kept_mended_and_removed(builds):
    builds.write("deep/a.glb")
    builds.build(options=GLB)
    good, record = builds.files(), builds.entries()["deep/a.glb"].glb
    assert (record.sha256, record.file_bytes) == (sha256(good["deep/a.glb"]), len(good["deep/a.glb"]))
    assert statuses(builds.build(options=GLB)) == {"deep/a.glb": "cached"}
    for damage in (lambda path: path.unlink(), lambda path: path.write_bytes(b"cut")):
        damage(builds.output / "deep/a.glb")
        assert statuses(builds.build(options=GLB)) == {"deep/a.glb": "compiled"}
        assert builds.files() == good
    assert codes(builds.build()) == ["ARTIFACT_REMOVED"]
    assert published(builds) == ["deep/a.rig"]


def test_it_goes_with_a_source_that_is_gone_or_refused(builds):
    for name in ("a.glb", "gone/b.glb", "c.glb"):
        builds.write(name)
    builds.build(options=GLB)
    shutil.rmtree(builds.source / "gone")
    builds.write("c.glb", bad_weights())
    builds.build(options=GLB)
    assert published(builds) == ["a.glb", "a.rig"]
    assert not (builds.output / "gone").exists()


@pytest.mark.parametrize("built_before", [False, True])
def test_anothers_file_is_neither_replaced_nor_removed(builds, built_before):
    builds.write("a.glb")
    builds.build(options=GLB if built_before else None)
    (builds.output / "a.glb").write_bytes(model("own"))
    assert codes(builds.build(options=GLB).assets[0]) == ["GLB_PLACE_TAKEN"]
    builds.build()
    assert builds.files()["a.glb"] == model("own")
    assert statuses(builds.build(options=GLB, force=True)) == {"a.glb": "compiled"}
    assert builds.files()["a.glb"] != model("own")


def test_among_the_sources_it_replaces_none_and_is_taken_for_none(builds):
    builds.output = builds.source
    builds.write("a.glb")
    builds.write("b.vrm")
    for force, status in ((True, "compiled"), (False, "cached")):
        report = builds.build(options=GLB, force=force)
        assert statuses(report) == {"a.glb": "refused", "b.vrm": status}
        assert codes(report.assets[0]) == ["GLB_PLACE_TAKEN"]
    assert builds.files()["a.glb"] == model()
    (builds.source / "b.vrm").unlink()
    builds.build(options=GLB)
    assert published(builds) == ["a.glb"]


def test_one_that_is_named_as_a_source_stays(builds):
    builds.write("a.glb")
    builds.build(options=GLB)
    before = builds.files()["a.glb"]
    for options in (None, {"glb": "plain"}):
        builds.build(builds.output / "a.glb", options=options)
        assert builds.files()["a.glb"] == before


def test_the_cache_gives_it_with_images_found_from_any_depth(builds, tmp_path):
    options, cache = GLB | {"external_images": True}, tmp_path / "cache"
    builds.write("a.glb", textured("skin.png"))
    builds.write("skin.png", png())
    builds.build(options=options, cache=cache)
    other = Project(tmp_path / "other", builds.pool)
    shutil.copytree(builds.source, other.source / "x/y")
    assert statuses(other.build(options=options, cache=cache)) == {"x/y/a.glb": "cached"}
    for path in (builds.output / "a.glb", other.output / "x/y/a.glb"):
        (image,) = document_of(path.read_bytes())["images"]
        assert (path.parent / image["uri"]).read_bytes() == png()
    assert other.entries()["x/y/a.glb"].glb.sha256 == sha256(other.files()["x/y/a.glb"])


def test_the_commands_know_it(workspace):
    workspace.configure('[options]\nglb = "plain"\ntolerance = "1mm"\nexternal_images = true\n')
    workspace.write("models/deep/skin.png", png())
    workspace.build({"deep/a.glb": textured("skin.png")})
    glb = workspace.folder / "out/deep/a.glb"
    size = glb.stat().st_size
    assert read_manifest("out").assets[0].glb.measured_error <= 0.001
    assert "GLB bytes" in workspace.run("inspect", "out").stdout
    assert [asset["glb_bytes"] for asset in workspace.json("validate", "out")["assets"]] == [size]
    (asset,) = workspace.json("verify", "out", "--no-render")["assets"]
    assert asset["details"]["glb"]["worst_vertex"]["distance"] <= 0.001

    workspace.configure(
        f'[options]\nglb = "plain"\ntolerance = "1mm"\nexternal_images = true\n[budget]\nglb_bytes = {size - 1}\n'
    )
    for command in ("compile", "validate"):
        assert "BUDGET_GLB_BYTES" in str(graded(workspace.json(command, status=1)))
    glb.write_bytes(glb.read_bytes()[:-40])
    assert "VERIFY_GLB" in workspace.run("verify", "out", "--no-render", status=1).stdout
    glb.unlink()
    assert "OUTPUT_MISSING" in workspace.run("verify", "out", "--no-render", status=1).stdout


def test_validate_holds_it_to_the_manifest(workspace):
    workspace.configure('[options]\nglb = "plain"\n')
    workspace.build({name: model(name) for name in ("a.glb", "b.glb", "c.glb", "d.glb")})
    out = workspace.folder / "out"
    (out / "a.glb").unlink()
    (out / "b.glb").write_bytes((out / "b.glb").read_bytes()[:-4] + b"flip")
    shutil.copyfile(out / "d.glb", out / "c.glb")
    expected = {("a.glb", "OUTPUT_MISSING"), ("b.glb", "OUTPUT_STALE"), ("c.glb", "OUTPUT_STALE")}
    assert graded(workspace.json("validate", "out", status=1)) == expected


def test_one_whose_record_is_lost_does_not_stay_in_silence(workspace):
    workspace.write("models/a.glb", model())
    workspace.run("compile", "models", "-o", "out", "--glb", "plain")
    (workspace.folder / "out/manifest.json").unlink()
    assert "ARTIFACT_NOT_REMOVED" in workspace.run("compile", "models", "-o", "out").output
    assert graded(workspace.json("validate", "out", status=1)) == {("a.glb", "OUTPUT_UNLISTED")}


def test_a_job_writes_it_beside_its_artifact_and_never_over_its_source(workspace):
    workspace.write("a.glb", model())
    workspace.run("job", "write", "a.glb", "-o", "a.job", "--glb", "plain")
    workspace.run("job", "run", "a.job", "-o", "build/a.rig")
    assert "in 1 GLB" in workspace.run("verify", "build", "--source", "a.glb", "--no-render").stdout
    assert "would replace a source" in workspace.run("job", "run", "a.job", "-o", "a.rig", status=2).output
    workspace.write("a.glb", model("two"))
    workspace.run("job", "run", "a.job", "-o", "build/a.rig", status=1)
    assert not list((workspace.folder / "build").iterdir())
