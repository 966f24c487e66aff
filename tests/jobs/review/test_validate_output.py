import shutil

import pytest

from support import builds, rigs
from support.project import graded, workspace

here = pytest.fixture(workspace)


@pytest.fixture
def built(here):
    here.build({"a.glb": builds.model("a"), "sub/b.gltf": rigs.limb(textured=True)})
    return here


def errors(here, *arguments):
    return graded(here.json("validate", *arguments, status=1))


def test_a_fresh_build_passes_and_nothing_is_written(built):
    before = built.snapshot()
    assets = built.json("validate", "out")["assets"]
    assert [(a["source"], a["artifact"], a["status"], a["path"]) for a in assets] == [
        ("a.glb", "a.rig", "passed", "models/a.glb"),
        ("sub/b.gltf", "sub/b.rig", "passed", "models/sub/b.gltf"),
    ]
    built.run("validate", "models")
    assert built.snapshot() == before


def test_missing_unlisted_and_uncompiled(built):
    (built.folder / "out/sub/b.rig").rename(built.folder / "out/stray.rig")
    built.write("models/new.glb", builds.model())
    expected = {("sub/b.gltf", "OUTPUT_MISSING"), ("stray.rig", "OUTPUT_UNLISTED"), ("new.glb", "OUTPUT_MISSING")}
    assert errors(built, "out") == errors(built, "out/manifest.json") == expected
    assert errors(built, "out/sub") == {("sub/b.gltf", "OUTPUT_MISSING")}
    assert errors(built, ".") == expected
    built.run("validate", "out/a.rig", "out/stray.rig")


@pytest.mark.parametrize(
    ("change", "source"),
    [
        (lambda here: here.write("models/a.glb", builds.model("z")), "a.glb"),
        (lambda here: (here.folder / "models/a.glb").unlink(), "a.glb"),
        (lambda here: here.write("models/sub/b.bin", b"other"), "sub/b.gltf"),
        (lambda here: here.artifact("out/a.rig", rigs.triangle()), "a.glb"),
        (lambda here: here.configure('exclude = "sub"'), "sub/b.gltf"),
        (lambda here: here.configure('[[override]]\nmatch = "a.glb"\noptions.collision = true'), "a.glb"),
    ],
    ids=["edited", "removed", "buffer", "replaced", "excluded", "options"],
)
def test_stale(built, change, source):
    change(built)
    assert errors(built, "out") == {(source, "OUTPUT_STALE")}


def test_a_touched_source_and_a_build_flag_are_not_stale(built):
    built.configure()
    built.run("compile", "--collision")
    (built.folder / "models/a.glb").touch()
    built.run("validate")
    assert "collision = true, not collision = false" in built.run("validate", "--no-collision", status=1).stdout


def test_the_neighbours_of_a_file_built_singly_are_not_missing(built):
    built.run("compile", "models/a.glb", "-o", "single")
    assert len(built.json("validate", "single")["assets"]) == 1


def test_a_damaged_artifact_fails_alone(built):
    built.write("out/a.rig", (built.folder / "out/a.rig").read_bytes()[:-1])
    assets = built.json("validate", "out", status=1)["assets"]
    assert [(a["status"], a["path"]) for a in assets] == [("failed", "out/a.rig"), ("passed", "models/sub/b.gltf")]


@pytest.mark.parametrize("content", [None, "{", '{"format": "rigc-manifest.9"}'])
def test_a_bad_manifest_is_an_error_and_the_artifacts_are_still_checked(built, content):
    (built.folder / "out/manifest.json").unlink()
    if content:
        built.write("out/manifest.json", content)
    report = built.json("validate", "out", status=1)
    assert (graded(report), len(report["assets"])) == ({(None, "OUTPUT_MANIFEST_INVALID")}, 2)


def test_moved_sources(built):
    shutil.move(built.folder / "models", built.folder / "art")
    assert graded(built.json("validate", "out"), "warning") == {(None, "OUTPUT_SOURCES_ABSENT")}
    assert built.json("validate", "out", "--source", "art")["findings"] == []
    built.write("art/a.glb", builds.model("z"))
    assert errors(built, "out", "--source", "art") == {("a.glb", "OUTPUT_STALE")}


def test_a_refused_source_fails_the_project_but_not_the_folder(built):
    built.build({"bad.glb": builds.bad_weights()}, status=1)
    assert graded(built.json("validate", "out"), "warning") == {(None, "OUTPUT_SOURCE_REFUSED")}
    built.configure()
    assert errors(built) == {("bad.glb", "ACCESSOR_WEIGHTS_NON_NORMALIZED")}
    built.write("models/bad.glb", builds.model())
    assert errors(built, "out") == {("bad.glb", "OUTPUT_STALE")}


def test_an_output_folder_that_holds_its_own_sources(here):
    here.write("models/a.glb", builds.model())
    here.run("compile", "models", "-o", "models")
    assert [asset["artifact"] for asset in here.json("validate", "models")["assets"]] == ["a.rig"]


@pytest.mark.parametrize("head", ['sources = "models"\noutput = "out"\n', ""], ids=["named output", "any output"])
@pytest.mark.parametrize(
    "now", ["", '[options]\ntolerance = "1mm"\n[[override]]\nmatch = "*"\noptions.tolerance = "none"']
)
def test_an_option_that_the_file_no_longer_gives_is_stale(here, head, now):
    here.write("rigc.toml", f'{head}options.tolerance = "1mm"')
    here.build({"a.glb": rigs.crate()})
    here.run("validate", "out")
    here.write("rigc.toml", head + now)
    assert 'tolerance = "1mm", not tolerance = "none"' in here.run("validate", "out", status=1).stdout
    here.run("validate", "out", "--no-config")
    assert "1 cached" in here.build({}, "--tolerance", "1mm").stdout
    here.run("validate", "out")


def test_a_source_is_not_excused_by_another_of_its_name(built):
    built.write("models/a.vrm", builds.model())
    assert errors(built, "out") == {("a.vrm", "OUTPUT_MISSING")}
    built.write("new/a.glb", builds.model("z"))
    built.write("rigc.toml", 'sources = "new"\noutput = "out"\nexclude = "*.vrm"')
    assert errors(built) == {("a.glb", "OUTPUT_MISSING")}
