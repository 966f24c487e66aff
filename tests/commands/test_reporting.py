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
