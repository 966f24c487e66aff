"""The examples of docs/ci.md and docs/config.md work as they are printed."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import builds, outside, rigs
from support.project import workspace

here = pytest.fixture(workspace)


def blocks(page, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (outside.ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL
    )


WORKFLOW, GITLAB, HOOK = blocks("ci.md", "yaml")


def test_actionlint_accepts_the_workflow():
    program = shutil.which("actionlint") or outside.require(outside.TOOLS / "bin" / "actionlint")

    def lint(text):
        return subprocess.run([program, "-"], input=text, capture_output=True, text=True)

    assert (lint(WORKFLOW).stdout, lint(WORKFLOW).returncode) == ("", 0)
    assert lint(WORKFLOW.replace("base.sha", "base.sha }")).returncode == 1


@pytest.mark.skipif(not (shutil.which("git") and shutil.which("bash")), reason="needs git and bash")
def test_the_workflow_steps_run(here, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("runner")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "RUNNER_TEMP": str(temporary),
        "GITHUB_WORKSPACE": str(here.folder),
        "GITHUB_STEP_SUMMARY": str(temporary / "summary.md"),
        "BASE": "HEAD",
    }

    def shell(script):
        subprocess.run(["bash", "-ec", script], env=environment, check=True)

    here.configure()
    here.write("models/a.glb", rigs.limb())
    shell("git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm base")
    here.write("models/a.glb", rigs.limb(3))
    for step in yaml.safe_load(WORKFLOW)["jobs"]["models"]["steps"]:
        if "rigc " in step.get("run", ""):
            shell(step["run"])
    assert json.loads((here.folder / "rigc.sarif").read_text())["version"] == "2.1.0"
    assert "1 file: 1 compiled" in (temporary / "summary.md").read_text(encoding="utf-8")
    assert "**joint added**: 'joint2'" in (temporary / "summary.md").read_text(encoding="utf-8")


def test_the_gitlab_job_leaves_its_artifacts(here):
    job = yaml.safe_load(GITLAB)["models"]
    here.configure()
    here.write("models/a.glb", builds.bad_weights())
    for line in job["script"] + job["after_script"]:
        here.run(*shlex.split(line)[1:], status=1)
    assert "<failure" in (here.folder / job["artifacts"]["reports"]["junit"]).read_text()
    assert "ACCESSOR_WEIGHTS_NON_NORMALIZED" in (here.folder / job["artifacts"]["paths"][0]).read_text(encoding="utf-8")


def test_the_hook_stops_a_bad_model(here):
    (hook,) = yaml.safe_load(HOOK)["repos"][0]["hooks"]
    here.write("a.GLB", builds.bad_weights())
    files = [name for name in ("a.GLB", "a.glb.txt") if re.search(hook["files"], name)]
    assert "1 file: 1 failed" in here.run(*shlex.split(hook["entry"])[1:], *files, status=1).stdout


def test_the_example_config_accepts_the_example_character(here):
    here.write("rigc.toml", blocks("config.md", "toml")[0])
    here.write("models/heroes/explorer.glb", (outside.ROOT / "examples" / "explorer.glb").read_bytes())
    assert here.run("validate").stdout.endswith("1 file: 1 passed; 0 errors, 0 warnings\n")


def test_alerts_are_uploaded_from_the_default_branch_too():
    workflow = yaml.load(WORKFLOW, yaml.BaseLoader)
    assert list(workflow["on"]) == ["push", "pull_request"]
    conditions = {step.get("name") or step.get("uses"): step.get("if") for step in workflow["jobs"]["models"]["steps"]}
    assert "pull_request" in conditions["Compare with the base branch"]
    assert "pull_request" not in conditions["github/codeql-action/upload-sarif@v4"]
