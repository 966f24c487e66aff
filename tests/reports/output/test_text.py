import json

import pytest

from rigc.formats.findings import error, info, warning
from rigc.formats.results import AssetResult, Report
from rigc.reports.output.json_output import report_json
from rigc.reports.output.terminal import Style
from rigc.reports.output.text import report_text
from support.project import AWKWARD_NAMES, assert_plain, awkward_report

LOOSE = warning("LOOSE", "/skins/0", "it is loose", "Tighten it.")
BROKEN = (error("BROKEN", "/meshes/0", "one", "Mend it."), error("BROKEN", "/meshes/1", "two", "Mend it."))
REPORT = Report(
    "compile",
    (
        AssetResult("a.glb", None, "refused", (*BROKEN, LOOSE), rescued_by=("--profile wide", "--fit"), path="m/a.glb"),
        AssetResult("b.glb", "b.rig", "cached", (LOOSE, info("NOTE", "", "so it is", ""))),
        AssetResult("c.glb", "c.rig", "compiled"),
    ),
    (error("TOO_MUCH", "", "too much", "Less."),),
)


def test_warnings_go_by_code_and_errors_by_file():
    assert (
        report_text(REPORT, verbosity=1)
        == """\
info NOTE
  b.glb: so it is

warning LOOSE in 2 files
  a.glb: it is loose [/skins/0]
  b.glb: it is loose [/skins/0]
  hint: Tighten it.

m/a.glb
  error BROKEN
    one [/meshes/0]
    two [/meshes/1]
    hint: Mend it.

(all files)
  error TOO_MUCH
    too much
    hint: Less.

3 files: 1 compiled, 1 cached, 1 refused; 3 errors, 2 warnings; --fit would rescue 1, --profile wide would rescue 1
"""
    )


def test_verbosity():
    many = Report("validate", tuple(AssetResult(f"{n}.glb", None, "failed", (LOOSE, *BROKEN)) for n in range(30)))
    quiet, usual, verbose = (report_text(many, verbosity=level) for level in (-1, 0, 1))
    assert [text.count("it is loose") for text in (quiet, usual, verbose)] == [0, 20, 30]
    assert "and 10 more" in usual
    assert quiet.count("error BROKEN") == 30


def test_a_terminal_wraps_long_messages_and_a_pipe_does_not():
    report = Report("validate", (), (error("LONG", "", "word " * 40, ""),))
    assert max(map(len, report_text(report, Style(width=60)).splitlines())) <= 60
    assert "word " * 39 in report_text(report)


@pytest.mark.parametrize("name", [*AWKWARD_NAMES, "word " * 10 + "::error::x" * 4], ids=range(len(AWKWARD_NAMES) + 1))
def test_names_stay_text(name):
    report = awkward_report(name)
    assert_plain(report_text(report))
    assert_plain(report_text(report, Style(width=60)))
    assert_plain(report_json(report))
    assert json.loads(report_json(report))["assets"][0]["source"] == name


def test_a_cached_file_gives_only_a_count_of_what_is_no_error():
    cached = AssetResult("b.glb", "b.rig", "cached", (LOOSE, LOOSE, info("NOTE", "", "so it is", ""), BROKEN[0]))
    assert report_text(Report("compile", (AssetResult("a.glb", "a.rig", "compiled", (LOOSE,)), cached))) == (
        "warning LOOSE\n  a.glb: it is loose [/skins/0]\n  hint: Tighten it.\n\n"
        "2 warnings and 1 note in cached files (--verbose lists them)\n\n"
        "b.glb\n  error BROKEN\n    one [/meshes/0]\n    hint: Mend it.\n\n"
        "2 files: 1 compiled, 1 cached; 1 error, 3 warnings\n"
    )
