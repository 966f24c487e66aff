import json
import os
import subprocess
import sys

import pytest

from rigc.formats.results import AssetResult
from rigc.jobs.review.loading import run_all
from rigc.jobs.review.targets import file_target
from support import builds, outside, rigs
from support.project import graded, workspace

here = pytest.fixture(workspace)


def test_a_new_project_from_init_to_diff(tmp_path):
    def rigc(*arguments, status=0):
        run = subprocess.run([sys.executable, "-m", "rigc", *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert (run.returncode, run.stderr) == (status, ""), run.stdout
        return run.stdout

    hero, config = tmp_path / "art" / "hero.glb", tmp_path / "rigc.toml"
    rigs.limb(rings=33).save(hero)
    rigc("init")
    assert rigc("compile", "-o", "before").startswith("1 file: 1 compiled; 0 errors")

    config.write_text(config.read_text().replace("#triangles = 20_000", "triangles = 200"))
    assert "512 is 312 over the budget of 200" in rigc("compile", status=1)
    assert "--max-triangles" in rigc("explain", "BUDGET_TRIANGLES")

    rigs.limb(rings=9).save(hero)
    assert "OUTPUT_STALE" in rigc("validate", status=1)
    rigc("compile")
    assert rigc("validate") == "1 file: 1 passed; 0 errors, 0 warnings\n"
    assert "512 → 128 (-384)" in rigc("diff", "before", "out", "--max-move", "10cm")
    assert json.loads(rigc("diff", "before", "out", "--max-move", "1mm", "--format", "json", status=1))["ok"] is False


def test_many_artifacts_go_to_several_workers_and_a_crash_fails_one(tmp_path):
    (tmp_path / "a.rig").touch()
    targets = [file_target(str(tmp_path / "a.rig"))] * 12
    calls = [os.getpid] * 11 + [sys.exit]

    # A builtin stands in for the check, since workers cannot import this module.
    *processes, (crashed, _) = run_all(calls, targets, "Testing", workers=2)
    assert len(set(processes) - {os.getpid()}) == 2
    assert isinstance(crashed, AssetResult)
    assert crashed.findings[0].code.startswith("WORKER_")


def test_sources_take_the_flags_of_compile(here):
    here.write("models/weights.glb", builds.bad_weights())
    here.write("models/joints.glb", rigs.chain(65, clip=False, weighted=2))
    here.write("models/empty.glb", b"")
    last = here.run("validate", "models", status=1).stdout.splitlines()[-1]
    assert last == "3 files: 3 failed; 3 errors, 0 warnings; --fit would rescue 2, --profile wide would rescue 1"
    for flags, failing in ([["--fit"], {"empty.glb"}], [["--profile", "wide"], {"empty.glb", "weights.glb"}]):
        assert {file for file, _ in graded(here.json("validate", "models", *flags, status=1))} == failing


@pytest.mark.parametrize("command", [["validate"], ["inspect"], ["diff", "models"]])
def test_a_source_reaches_outside_its_folder_only_with_asset_root(here, command):
    here.write("models/a.glb", builds.textured("../textures/a.png"))
    here.write("textures/a.png", builds.png())
    here.run(*command, "models", status=1)
    here.run(*command, "models", "--asset-root", "textures")


def test_sources_that_compile_would_refuse_for_their_names(here):
    here.write("models/a.glb", rigs.triangle())
    here.write("models/A.gltf", rigs.triangle())
    clashes = {("a.glb", "ARTIFACT_NAME_CLASH"), ("A.gltf", "ARTIFACT_NAME_CLASH")}
    assert graded(here.json("validate", "models", status=1)) == clashes


def test_no_file_is_an_error_and_no_path_is_wrong_usage(here):
    assert graded(here.json("validate", ".", status=1)) == {(None, "NO_FILES_FOUND")}
    assert "rigc init" in here.run("validate", status=2).stderr
    assert "does not exist" in here.run("validate", "nowhere", status=2).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs named pipes and names that are not Unicode")
@pytest.mark.parametrize("kind", ["text", "json", "sarif", "junit", "github"])
def test_odd_files_get_findings(here, kind):
    os.mkfifo("pipe.rig")
    os.symlink("nowhere", "link.glb")
    here.write(os.fsdecode(b"caf\xe9.rig"), b"junk")
    here.run("validate", ".", "--format", kind, "-o", "report", "-q", status=1)
    assert all(name in (here.folder / "report").read_text() for name in ("pipe.rig", "link.glb", "caf"))


def test_the_corpus_output_passes_and_has_a_census(here, corpus):
    compiled = here.json("compile", corpus, "-o", "out", status=1)
    written = [asset["artifact"] for asset in compiled["assets"] if asset["artifact"]]
    assert sorted(asset["artifact"] for asset in here.json("validate", "out")["assets"]) == sorted(written)
    census = {asset["source"]: asset["census"] for asset in here.json("inspect", "out")["assets"]}
    assert len(census) == len(written) > 30
    for row in outside.corpus_index():
        if row["file"] in census:
            assert census[row["file"]]["clips"] == int(row["clips"])


def test_it_words_names_and_empty_folders_as_compile_does(here):
    here.write("rigc.toml", 'sources = ["heroes", "props"]\noutput = "out"')
    for folder in ("heroes", "props"):
        here.write(f"{folder}/a.glb", rigs.triangle())
    checked, built = ([a["findings"] for a in here.json(name, status=1)["assets"]] for name in ("validate", "compile"))
    assert checked == built
    assert checked[0][0]["code"] == "ARTIFACT_NAME_CLASH"
    here.run("validate", "heroes", "props", "--no-config")
    (here.folder / "empty").mkdir()
    assert "file was found in empty" in here.run("validate", "empty", status=1).stdout
