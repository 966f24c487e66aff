import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from click.testing import CliRunner

import rigc
from rigc.cli import cli
from support.builds import Project, bad_weights, has_ended, model, wait_for

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs signals or a pseudo-terminal")


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


def compile_json(*arguments):
    result = CliRunner().invoke(cli, ["compile", *arguments, "--format", "json"], catch_exceptions=False)
    return result.exit_code, {asset["source"]: asset for asset in json.loads(result.stdout)["assets"]}


def test_the_report_and_the_exit_status(project):
    project.write("a/b.glb")
    project.write("bad.glb", bad_weights())
    for status in ("compiled", "cached"):
        code, assets = compile_json("models", "-o", "out", "-j1")
        assert code == 1
        assert [(asset["artifact"], asset["status"]) for asset in assets.values()] == [
            ("a/b.rig", status),
            (None, "refused"),
        ]


def test_a_bare_compile_follows_the_config_and_flags_win_over_it(project, monkeypatch):
    project.write("a.glb", bad_weights())
    project.write("props/b.glb")
    project.write("wip/c.glb", b"unfinished")
    (project.folder / "rigc.toml").write_text(
        'sources = ["models"]\noutput = "out"\ncache = "cache"\nexclude = ["wip/**"]\n[options]\nfit = true\n'
        '[[override]]\nmatch = "props/**"\n[override.options]\nunit_scale = 0.01\n'
    )
    monkeypatch.chdir(project.source)
    assert compile_json("-j1")[0] == 0
    options = {name: entry.options for name, entry in project.entries().items()}
    assert options == {"a.glb": {"fit": True}, "props/b.glb": {"fit": True, "unit_scale": 0.01}}
    assert (project.folder / "cache").is_dir()
    assert compile_json("-j1", "--no-fit", "--unit-scale", "2")[0] == 1
    assert project.entries()["props/b.glb"].options == {"unit_scale": 2.0}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Name a file or folder"),
        (["models"], "Name an output folder"),
        (["nowhere", "-o", "out"], "nowhere does not exist"),
        (["nowhere", "-o", "out", "--watch"], "nowhere does not exist"),
        (["models", "-o", "models/a.glb"], "not a folder"),
        (["models", "-o", "out", "--tolerance", "1"], "not a distance"),
        (["models", "-o", "out", "-j0"], "range"),
    ],
)
def test_wrong_usage(project, arguments, words):
    project.write("a.glb")
    result = CliRunner().invoke(cli, ["compile", "--no-config", *arguments], catch_exceptions=False)
    assert result.exit_code == 2
    assert words in result.stderr


def test_the_parent_loads_nothing_heavy_and_needs_neither_fork_nor_posix_locks(project):
    project.write("a.glb")
    script = """
import os, subprocess, sys
sys.modules.update(dict.fromkeys(["fcntl", "numpy", "jsonschema", "rich", "multiprocessing"]))
def refuse():
    raise OSError
os.fork, os.lockf = refuse, None
from rigc.cli import main
main()
"""
    for summary in ("1 compiled", "1 cached"):
        command = [sys.executable, "-c", script, "compile", "models", "-o", "out", "--no-config"]
        run = subprocess.run(command, capture_output=True, text=True)
        assert (run.returncode, run.stderr) == (0, "")
        assert summary in run.stdout


@posix_only
def test_a_terminal_gets_a_progress_bar_on_standard_error(project):
    project.write("a.glb")
    ours, theirs = os.openpty()
    environment = {"TERM": "xterm", "PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1"}
    output, _ = project.start("--format", "json", stderr=theirs, env=environment).communicate()
    os.set_blocking(ours, False)
    drawn = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "Compiling" in drawn
    assert "1/1" in drawn
    assert json.loads(output)["ok"]


@posix_only
@pytest.mark.parametrize("blow", ["SIGKILL", "SIGINT"])
def test_after_a_kill_or_ctrl_c_everything_is_whole_and_the_next_run_finishes(project, blow):
    for number in range(150):
        project.write(f"{number}.glb", model(number))
    build = project.start("-j2")
    wait_for(lambda: len(list(project.output.glob("*.rig"))) >= 3)
    workers = psutil.Process(build.pid).children()
    build.send_signal(getattr(signal, blow))
    _, errors = build.communicate()
    assert build.returncode == (130 if blow == "SIGINT" else -signal.SIGKILL)
    assert "Traceback" not in errors
    assert len(workers) == 2
    wait_for(lambda: all(map(has_ended, workers)))
    project.assert_manifest_is_true()
    published = project.artifacts()
    for name in published:
        rigc.read_artifact(project.output / name)
    code, assets = compile_json("models", "-o", "out", "-j1")
    assert code == 0
    assert sorted(asset["artifact"] for asset in assets.values() if asset["status"] == "cached") == published
    assert len(project.files()) == 151
    assert sorted(os.listdir(project.output / ".rigc")) == [".gitignore", "state"]


def test_two_builds_into_one_folder_take_turns(project):
    for number in range(30):
        project.write(f"{number}.glb", model(number))
    builds = [project.start("-j1", "--unit-scale", scale) for scale in (2, 3)]
    assert [(build.communicate()[0].count("30 compiled"), build.returncode) for build in builds] == [(1, 0)] * 2
    project.assert_manifest_is_true()
    assert len({entry.options["unit_scale"] for entry in project.entries().values()}) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.parametrize(
    ("words", "forked", "spawned"),
    [
        ("compile models -o out -j4", 3, 0),  # One of them hashes while the compiler loads.
        ("compile models -o out -j1 --tolerance 1mm", 1, 0),
        ("compile models -o out -j2 --cache=shared", 0, 2),
        ("compile models -o out --no-such-flag", 0, 0),
    ],
)
def test_a_first_build_forks_its_workers_and_none_is_left(project, words, forked, spawned):
    project.write("a.glb")
    project.write("b.glb")
    script = """
import psutil, sys
from rigc.cli import main
events = []
sys.addaudithook(lambda event, _: event in ("os.fork", "subprocess.Popen") and events.append(event))
try:
    main()
finally:
    print(events.count("os.fork"), events.count("subprocess.Popen"), len(psutil.Process().children()))
"""
    run = subprocess.run([sys.executable, "-c", script, *words.split()], capture_output=True, text=True)
    assert run.stdout.splitlines()[-1] == f"{forked} {spawned} 0"


@pytest.mark.parametrize(("words", "status"), [("--version", 0), ("compile missing -o out --no-such-flag", 2)])
def test_the_program_ends_with_its_status_after_exit_handlers_and_with_its_output_whole(words, status):
    script = """
import atexit, sys
from rigc.cli import main
try:
    main()
finally:
    atexit.register(print, "handled", end="")  # Left in the buffer.
"""
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    run = subprocess.run([sys.executable, "-c", script, *words.split()], capture_output=True, text=True, env=buffered)
    assert (run.returncode, run.stdout.splitlines()[-1]) == (status, "handled")
