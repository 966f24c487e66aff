import pytest

from rigc.jobs.review.targets import Kind, kind_of
from support import builds, rigs
from support.project import workspace

here = pytest.fixture(workspace)


def test_kinds(here):
    here.build({"a.VRM": rigs.triangle()})
    here.artifact("download.bin", rigs.triangle())
    here.write("site/manifest.json", '{"name": "a web app"}')
    here.write(".rigc/cached", b"")
    here.artifact("cut/a.rig", rigs.triangle())
    here.write("cut/manifest.json", '{"form')
    assert (kind_of("cut"), kind_of("site"), here.json("validate", "models")["ok"]) == (Kind.OUTPUT, Kind.FOLDER, True)
    paths = ["out", "out/manifest.json", "out/a.rig", "download.bin", "models", "site", "models/a.VRM"]
    kinds = [Kind.OUTPUT, Kind.OUTPUT, Kind.ARTIFACT, Kind.ARTIFACT, Kind.FOLDER, Kind.FOLDER, Kind.SOURCE]
    assert list(map(kind_of, paths)) == kinds


def test_a_file_named_twice_is_checked_once(here):
    here.build({"a.glb": builds.model()})
    assert len(here.json("validate", "out", "out/a.rig", "./out", "models", "models/a.glb")["assets"]) == 2


def test_excludes_hold_for_the_files_that_a_hook_names(here):
    here.configure('exclude = "wip/"')
    here.write("models/wip/a.glb", b"junk")
    assert "0 files" in here.run("validate", "models/wip/a.glb").stdout
    here.run("validate", "models/wip/a.glb", "--no-config", status=1)
    assert "NO_FILES_FOUND" in here.run("validate", "models", status=1).stdout
