import json

import pytest

from support import builds, rigs
from support.project import workspace

here = pytest.fixture(workspace)


@pytest.mark.parametrize(
    ("name", "start"),
    [("r.json", '{\n  "schema"'), ("r.sarif", '{\n  "$schema"'), ("new/r.XML", "<?xml"), ("r", "a.glb")],
)
def test_a_file_gets_the_format_of_its_suffix_and_the_terminal_gets_text(here, name, start):
    here.write("a.glb", builds.bad_weights())
    assert "1 file: 1 failed" in here.run("validate", "a.glb", "-o", name, status=1).stdout
    assert (here.folder / name).read_text().startswith(start)


def test_a_dash_is_standard_output(here):
    here.artifact("a.rig", rigs.triangle())
    assert json.loads(here.run("validate", "a.rig", "--format", "json", "-o", "-").stdout)["ok"]


def test_a_report_never_replaces_a_model(here):
    path = here.artifact("a.rig", rigs.triangle())
    before = path.read_bytes()
    here.run("validate", "a.rig", "-o", "a.rig", status=2)
    here.run("inspect", "--html", "a.rig", ".", status=2)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("environment", "coloured"),
    [({}, False), ({"FORCE_COLOR": "1"}, True), ({"FORCE_COLOR": "1", "NO_COLOR": "1"}, False)],
)
def test_colour(here, environment, coloured):
    here.write("a.glb", b"")
    assert ("\x1b[" in here.run("validate", "a.glb", "-o", "r.txt", status=1, env=environment).stdout) is coloured
    assert "\x1b" not in (here.folder / "r.txt").read_text()


@pytest.mark.parametrize("flags", [["--tolerance", "5"], ["--max-texture", "big"], ["--config", "absent.toml"]])
def test_a_bad_flag_is_wrong_usage(here, flags):
    assert flags[1] in here.run("validate", ".", *flags, status=2).stderr


@pytest.mark.parametrize("format_name", ["text", "json", "sarif", "junit", "github"])
def test_a_cached_build_keeps_its_findings_for_machines_and_quiet_drops_them(here, format_name):
    here.write("models/notes.fbx", "")
    here.build({"a.glb": builds.bad_weights()}, "--fit")
    codes = ["ACCESSOR_WEIGHTS_NON_NORMALIZED", "SOURCE_NOT_GLTF"]

    def shown(*flags, status=0):
        text = here.build({}, "--fit", "--format", format_name, *flags, status=status).stdout
        return [code for code in codes if code in text]

    assert shown() == codes[format_name == "text" :]
    assert (shown("-v"), shown("-q")) == (codes, [] if format_name == "text" else codes[:1])
    assert shown("-q", "--warnings-as-errors", status=1) == codes[:1]


def test_quiet_json_still_counts_everything(here):
    here.write("a.glb", builds.bad_weights())
    assert here.json("validate", "a.glb", "--fit", "-q")["summary"]["warnings"] == 1


def test_annotations_are_repeated_in_the_step_summary(here):
    here.write("a.glb", builds.bad_weights())
    here.run("validate", "a.glb", "--format", "github", status=1, env={"GITHUB_STEP_SUMMARY": "summary.md"})
    assert "| error | a.glb | ACCESSOR_WEIGHTS_NON_NORMALIZED |" in (here.folder / "summary.md").read_text()
    result = here.run("validate", "a.glb", "--fit", "--format", "github", env={"GITHUB_STEP_SUMMARY": "no/summary.md"})
    assert "was not written" in result.stderr


def test_models_in_other_formats_are_named_once(here):
    here.configure('exclude = "wip"')
    for name in ("hero.fbx", "HERO.blend", "orc.FBX", "props/hero.obj", "wip/elf.dae", "notes.txt"):
        here.write(f"models/{name}", "")
    here.write("models/Hero.glb", builds.model())
    for command in ("validate", "compile", "compile", "validate"):
        (finding,) = here.json(command)["findings"]
        assert (finding["code"], finding["severity"], finding["count"]) == ("SOURCE_NOT_GLTF", "info", 2)
        assert finding["message"].endswith("'orc.FBX', 'props/hero.obj'")
