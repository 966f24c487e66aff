"""What differs between Windows, macOS and Linux, through the commands. `.ci/check-package windows` runs this too."""

import hashlib
import json
import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import meshopt
import numpy as np
import pytest

from rigc.compiler.gltf.meshopt_views import decode_view
from rigc.compiler.gltf.schema import Meshopt
from support import builds, rigs
from support.project import graded, workspace

here = pytest.fixture(workspace)

COMPOSED = "héros/ガード"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)
IN_A_CONSOLE = """
import ctypes, json, msvcrt, os, sys
from rigc.reports.output.terminal import stdout_style
windows, mode = ctypes.WinDLL("kernel32"), ctypes.c_uint32()
sys.stdout = open("CONOUT$", "w")
console = ctypes.c_void_p(msvcrt.get_osfhandle(os.open("CONOUT$", os.O_RDWR)))
assert windows.SetStdHandle(-11, console) and windows.SetConsoleMode(console, 3)
colour = stdout_style().colour
assert windows.GetConsoleMode(console, ctypes.byref(mode))
assert windows.SetStdHandle(-11, None)
print(json.dumps([colour, mode.value, stdout_style().colour]), file=sys.__stdout__)
"""


def piped(*arguments):
    """Both streams, as UTF-8, from a process that has the code page of a Western Windows."""
    env = os.environ | ({} if os.name == "nt" else {"PYTHONIOENCODING": "cp1252"})
    run = subprocess.run([*builds.RIGC, *arguments], input=b"", capture_output=True, env=env)
    return (run.stdout + run.stderr).decode("utf-8")


def test_pipes_get_utf8(here):
    here.artifact("old/é勇者.rig", rigs.limb(2))
    here.artifact("new/é勇者.rig", rigs.limb(3))
    here.write("é勇者.glb", builds.bad_weights())
    assert "| é勇者.rig " in (markdown := piped("diff", "old", "new", "--format", "markdown"))
    assert "2 → 3" in markdown
    assert "::error file=é勇者.glb," in piped("validate", "é勇者.glb", "--format", "github")
    assert "é勇者" in piped("inspect", "new", "--format", "csv")
    assert "無.glb does not exist" in piped("compile", "無.glb", "-o", "out")


@pytest.mark.skipif(os.name != "nt", reason="needs a Windows console")
def test_a_console_is_switched_to_ansi_or_gets_no_colour():
    command = [sys.executable, "-c", IN_A_CONSOLE]
    env = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "FORCE_COLOR", "TERM")}
    run = subprocess.run(command, input=b"", capture_output=True, env=env, creationflags=subprocess.CREATE_NO_WINDOW)
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == [True, 3 | 4, False]


@pytest.mark.parametrize(("built", "checked_out"), [(DECOMPOSED, COMPOSED), (COMPOSED, DECOMPOSED)], ids=["git", "mac"])
@pytest.mark.parametrize("folders", [["models", "out"], ["models"], ["out"]], ids="+".join)
def test_names_match_in_either_unicode_form(here, built, checked_out, folders):
    here.configure('baseline = "known.json"\nbudget.triangles = 1')
    here.build({f"{built}.glb": rigs.limb(), "plain.glb": rigs.triangle()}, "--no-baseline", status=1)
    known = {"source": f"{built}.glb", "findings": [{"code": "BUDGET_TRIANGLES", "name": "triangles"}]}
    here.write("known.json", json.dumps({"schema": "rigc-baseline.1", "assets": [known]}))
    here.write(f"before/{built}.rig", Path(f"out/{built}.rig").read_bytes())
    for folder in folders:
        suffix = {"models": "glb", "out": "rig"}[folder]
        os.renames(f"{folder}/{built}.{suffix}", f"{folder}/{checked_out}.{suffix}")

    assert [asset["status"] for asset in here.json("validate")["assets"]] == ["passed"] * 2
    assert [asset["status"] for asset in here.json("verify", "--no-render")["assets"]] == ["passed"] * 2
    assert [asset["status"] for asset in here.json("diff", "before", "out")["assets"]] == ["unchanged", "added"]
    assert [asset["status"] for asset in here.json("compile")["assets"]] == ["cached"] * 2
    (source,) = Path("models").glob("*/*.glb")
    here.write(source, rigs.limb(3))
    assert [asset["status"] for asset in here.json("compile")["assets"]] == ["compiled", "cached"]
    assert len(list(Path("out").glob("*/*.rig"))) == 1
    here.run("validate")
    source.unlink()
    here.run("compile")
    assert [path.name for path in Path("out").rglob("*.rig")] == ["plain.rig"]


def test_a_job_and_a_world_find_their_files_in_either_form(here):
    here.write(f"{DECOMPOSED}.glb", rigs.limb())
    here.run("job", "write", f"{DECOMPOSED}.glb", "-o", "a.job")
    os.renames(f"{DECOMPOSED}.glb", f"{COMPOSED}.glb")
    here.run("job", "run", "a.job", "-o", f"{COMPOSED}.rig")
    here.write("a.world.toml", f'format = "rigc-world.1"\n[models.guard]\nartifact = "{DECOMPOSED}.rig"\n')
    here.run("validate", "a.world.toml")


@pytest.mark.parametrize(("built", "checked_out"), [("\n", "\r\n"), ("\r\n", "\n")], ids=["CRLF", "LF"])
def test_a_gltf_with_other_line_endings_is_stale_and_says_why(here, built, checked_out):
    text = json.dumps(json.loads(rigs.limb().gltf()), indent=1)
    here.build({"a.gltf": text.replace("\n", built)})
    here.run("job", "write", "models/a.gltf", "-o", "a.job")
    commands = ["validate out", "verify out --no-render", "job run a.job -o a.rig"]
    for edit in ("", " "):
        here.write("models/a.gltf", text.replace("\n", checked_out) + edit)
        for command in commands:
            report = here.run(*command.split(), status=1).stdout
            assert ("line endings" in report, "*.gltf -text" in report) == (not edit, not edit)
    assert graded(here.json("validate", "out", status=1)) == {("a.gltf", "OUTPUT_STALE")}


@pytest.mark.parametrize(
    ("name", "digest"),
    [("OCTAHEDRAL", "9589d4a49300056e"), ("QUATERNION", "483ea5742d5e5406"), ("COLOR", "f964b4e1e38e60df")],
)
def test_16_bit_meshopt_filters_give_what_the_library_gives_on_x86(name, digest):
    rows = np.frombuffer(hashlib.shake_128(b"rows").digest(800_000), "u1").reshape(-1, 8)
    stream = meshopt.encode_vertex_buffer(rows)
    packed = Meshopt(buffer=0, byte_length=len(stream), byte_stride=8, count=len(rows), mode="ATTRIBUTES", filter=name)
    assert builds.sha256(decode_view(packed, [memoryview(stream)], "")).startswith(digest)
