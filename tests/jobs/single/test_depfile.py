"""Real Make and Ninja read each depfile: they must rest, see a change, and see a removal."""

import os
import shutil
import string
import subprocess
import sys

import pytest

from rigc.formats.errors import RigcError
from rigc.jobs.single.depfile import depfile_text
from support.builds import png, textured
from support.outside import unavailable
from support.project import workspace

pytestmark = pytest.mark.skipif(os.name == "nt", reason="some of these names cannot exist there")
here = pytest.fixture(workspace)

FOR_BOTH = ["a b.glb", "#1.png", "$(x) cost$.bin", "騎士.glb", "c:d.bin", "copy (2).glb", "[old].png", "~tmp.png"]
ODD = [name for sign in string.punctuation.replace("/", " ") for name in (f"{sign}a", f"a{sign}b", f"a{sign}")]
ODD += ["skin[1].png", "~root", "define", "include", ".IGNORE", "a\\ b", "a\\#b", "a\\:b", "a\\$b", "lib(a)", "a\nb"]
RULES = {
    "make": ("Makefile", "out\\ 1:\n\t@echo RAN; touch 'out 1'\ninclude deps\n"),
    "ninja": ("build.ninja", "rule r\n command = echo RAN; touch $out\n depfile = deps\nbuild out$ 1: r\n"),
}


@pytest.fixture(autouse=True)
def outside_make(monkeypatch):
    monkeypatch.delenv("MAKELEVEL", raising=False)


def runs(tool):
    if not shutil.which(tool):
        unavailable(f"{tool} is not installed")
    run = subprocess.run([tool], env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return "RAN" in run.stdout


def stamp(here, name, seconds):
    os.utime(here.write(name, ""), (seconds, seconds))


def is_accepted(name, written_for):
    try:
        return bool(depfile_text("out 1", [name], written_for))
    except RigcError as refusal:
        return f"cannot name {name}," not in str(refusal)


@pytest.mark.parametrize("tool", RULES)
@pytest.mark.parametrize("for_it_alone", [False, True])
def test_every_name_is_either_followed_or_refused(here, monkeypatch, tool, for_it_alone):
    if tool == "make":
        monkeypatch.setenv("MAKELEVEL", "1")
    written_for = tool if for_it_alone else None
    here.write(*RULES[tool])
    stamp(here, "skin1.png", 1000)
    for name in [*FOR_BOTH, *filter(lambda name: is_accepted(name, written_for), ODD)]:
        stamp(here, name, 1000)
        here.write("deps", depfile_text("out 1", [name], written_for))
        runs(tool)
        assert not runs(tool), name
        stamp(here, name, 4e9)
        assert runs(tool), name
        os.unlink(name)
        assert runs(tool), name


@pytest.mark.parametrize(
    ("name", "tools"),
    [
        ("knight's.png", ["make"]),
        ("R&D.png", ["make"]),
        ("100%.png", ["ninja"]),
        ("a;b.png", []),
    ],
)
def test_a_refusal_names_the_file_and_the_tools_that_could_follow_it(here, name, tools):
    here.write(name, png())
    here.write("a.glb", textured(name.replace("%", "%25")))
    command = ["job", "write", "a.glb", "-o", "a.job", "--depfile", "a.d"]
    message = here.run(*command, status=1).stderr
    assert f"cannot name {name}," in message
    assert message.partition("--depfile-for ")[2].split()[::2] == tools
    assert not list(here.folder.glob("a.[jd]*"))
    for tool in RULES:
        here.run(*command, "--depfile-for", tool, status=int(tool not in tools))


@pytest.mark.parametrize(
    ("tool", "name"), [("make", "knight's R&D.png"), ("make", "skin[1].png"), ("ninja", "skin[1].png")]
)
def test_the_tool_that_runs_rigc_needs_no_flag(here, tool, name):
    for each in (name, "skin1.png"):
        here.write(each, png())
    here.write("a.glb", textured(name))
    file, rules = RULES[tool]
    command = f"{sys.executable} -m rigc job write a.glb --depfile deps -o"
    here.write(file, rules.replace("touch", command).replace("include", "-include"))
    assert [runs(tool), runs(tool)] == [True, False]
    os.utime(name, (4e9, 4e9))
    assert runs(tool)


def test_make_does_not_rest_on_a_name_that_it_would_mistake(here):
    for name in ("skin[1].png", "skin1.png", "out 1"):
        stamp(here, name, 1000)
    here.write(*RULES["make"])
    here.write("deps", depfile_text("out 1", ["skin[1].png"]))
    assert runs("make")


RUN = f"{sys.executable} -m rigc job run a.job --depfile deps -o b.rig"
GLB_RULES = {
    "make": ("Makefile", f"all: b.glb\nb.rig b.glb: a.job\n\t@echo RAN; {RUN}\n-include deps\n"),
    "ninja": ("build.ninja", f"rule r\n command = echo RAN; {RUN}\n depfile = deps\nbuild b.rig | b.glb: r\n"),
}


@pytest.mark.parametrize("tool", GLB_RULES)
def test_a_jobs_glb_is_made_again_when_it_is_lost_or_an_input_is_newer(here, tool):
    here.write("skin.png", png())
    here.write("model.glb", textured("skin.png"))
    here.run("job", "write", "model.glb", "-o", "a.job", "--glb", "plain")
    here.write(*GLB_RULES[tool])
    assert [runs(tool), runs(tool)] == [True, False]
    os.unlink("b.glb")
    assert [runs(tool), runs(tool)] == [True, False]
    os.utime("skin.png", (4e9, 4e9))
    assert runs(tool)


def test_ninja_need_not_declare_the_glb(here):
    here.write("model.glb", textured("skin.png"))
    here.write("skin.png", png())
    here.run("job", "write", "model.glb", "-o", "a.job", "--glb", "plain")
    file, rules = GLB_RULES["ninja"]
    here.write(file, rules.replace(" | b.glb", ""))
    assert [runs("ninja"), runs("ninja")] == [True, False]
