import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import rigc
from rigc.cli import cli
from support import rigs
from support.builds import Project, bad_weights, model, png, sha256, textured


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path)
    project.write("a.glb", textured("my%20skin.png"))
    project.write("my skin.png", png())
    return project


def job(line):
    return CliRunner().invoke(cli, ["job", *line.split()], catch_exceptions=False)


def test_a_job_holds_hashes_and_options_and_runs_anywhere(project, monkeypatch):
    assert job("write models/a.glb -o build/a.job --unit-scale 2 --depfile build/a.d").exit_code == 0
    document = json.loads(Path("build/a.job").read_bytes())
    assert (document["format"], document["compiler"]) == ("asset-job.6", "glb-compiler.6")
    assert document["source"] == {
        "path": "../models/a.glb",
        "sha256": sha256(textured("my%20skin.png")),
        "size": len(textured("my%20skin.png")),
        "files": {"my skin.png": sha256(png())},
    }
    assert Path("build/a.d").read_text().startswith("build/a.job: \\\n  models/a.glb \\\n  models/my\\ skin.png\n")
    expected = rigc.compile_model(Path("models/a.glb"), rigc.CompileOptions(unit_scale=2)).artifact
    Path("moved").mkdir()
    for folder in ("build", "models"):
        shutil.move(folder, "moved")
    monkeypatch.chdir("moved/build")
    assert job("run a.job -o a.rig --depfile a.rig.d").exit_code == 0
    assert Path("a.rig").read_bytes() == expected
    assert Path("a.rig.d").read_text().startswith("a.rig: \\\n  a.job \\\n  ../models/a.glb \\\n")


def test_the_source_may_be_elsewhere_and_images_go_beside_the_artifact(project):
    job("write models/a.glb -o a.job --external-images")
    shutil.move("models", "sandbox")
    assert job("run a.job -o out/a.rig --source sandbox/a.glb").exit_code == 0
    assert Path(f"out/images/{sha256(png())}.png").read_bytes() == png()
    rigc.read_artifact(Path("out/a.rig"))


@pytest.mark.parametrize("name", ["a.glb", "my skin.png", "walk.glb"])
def test_a_changed_input_is_refused_and_takes_the_old_artifact_with_it(project, name):
    project.write("walk.glb")
    job("write models/a.glb -o a.job --clips models/walk.glb")
    assert job("run a.job -o a.rig").exit_code == 0
    project.write(name, model("two"))
    result = job("run a.job -o a.rig --format json")
    [finding] = json.loads(result.stdout)["assets"][0]["findings"]
    assert (result.exit_code, finding["code"]) == (1, "JOB_INPUT_CHANGED")
    assert name in finding["message"]
    assert not Path("a.rig").exists()


def test_a_refused_model_exits_with_its_finding(project):
    project.write("bad.glb", bad_weights())
    job("write models/bad.glb -o a.job")
    result = job("run a.job -o a.rig")
    assert result.exit_code == 1
    assert "ACCESSOR_WEIGHTS_NON_NORMALIZED" in result.stdout


def test_a_missing_file_is_a_dependency_and_one_out_of_bounds_is_not(project):
    for uri, listed in (("later.png", True), ("../outside.png", False)):
        project.write("b.glb", textured(uri))
        job("write models/b.glb -o b.job --depfile b.d")
        assert (".png" in Path("b.d").read_text()) == listed


def test_a_job_cannot_widen_its_own_reach(project):
    project.write("b.glb", textured("../outside.png"))
    project.write("../outside.png", png())
    job("write models/b.glb -o b.job --asset-root .")
    assert [job(f"run b.job -o b.rig {flags}").exit_code for flags in ("", "--asset-root .")] == [1, 0]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("asset-job.6", "asset-job.5", "'asset-job.5'"),
        ("glb-compiler.6", "glb-compiler.7", "'glb-compiler.7'"),
        ('"fit"', '"fitt"', "did you mean 'fit'"),
        ('"tolerance": null', '"tolerance": "1"', "not a distance"),
        ('"models/a.glb"', '"/models/a.glb"', "a relative path"),
        ("}", "", "a.job"),
    ],
)
def test_a_wrong_job_is_refused_with_its_cause(project, old, new, words):
    job("write models/a.glb -o a.job")
    Path("a.job").write_text(Path("a.job").read_text().replace(old, new))
    result = job("run a.job -o a.rig")
    assert result.exit_code == 1
    assert words in result.stderr


def test_an_input_is_never_the_output(project):
    job("write models/a.glb -o a.job")
    assert [job(f"{verb} -o models/a.glb").exit_code for verb in ("write models/a.glb", "run a.job")] == [2, 2]
    assert Path("models/a.glb").read_bytes() == textured("my%20skin.png")


@pytest.mark.parametrize(
    "line",
    [
        "write -o models/other.glb models/a.glb",
        "write models/a.glb -o b.job --depfile models/a.glb",
        "write models/a.gltf -o models/a.bin",
        "write models/a.gltf -o b.job --depfile models/a.bin",
        "write models/a.glb -o a.job --depfile a.job",
        "run a.job -o models/other.glb",
        "run a.job -o models/a.bin",
        "run a.job -o a.rig --depfile models/a.bin",
        "run a.job -o a.rig --depfile a.job",
    ],
)
def test_no_output_replaces_a_model_an_input_or_the_other_output(project, line):
    project.write("other.glb")
    rigs.limb().save("models/a.gltf")
    job("write models/a.gltf -o a.job")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert job(line).exit_code == 2
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


@pytest.mark.skipif(os.name == "nt", reason="Windows has no named pipes among files")
def test_a_pipe_or_a_device_is_not_renamed_over(project):
    os.mkfifo("pipe")
    assert job("write models/a.glb -o a.job --depfile pipe").exit_code == 2
    assert Path("pipe").is_fifo()


@pytest.mark.parametrize("depfile", ["models/a.glb/a.d", "a.d"])
def test_a_depfile_that_fails_takes_only_a_new_output_with_it(project, depfile):
    project.write("bad;.glb", bad_weights())
    assert job(f"write models/bad;.glb -o a.job --depfile {depfile}").exit_code != 0
    assert not Path("a.job").exists()
    job("write models/bad;.glb -o a.job")
    Path("notes.txt").write_text("mine")
    assert job(f"run a.job -o notes.txt --depfile {depfile}").exit_code != 0
    assert Path("notes.txt").read_text() == "mine"
