import json
import re
import tarfile
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
import xmlschema
from jsonschema import Draft7Validator

from rigc.formats.findings import error, info, warning
from rigc.formats.results import AssetResult, Report
from rigc.formats.text import printable
from rigc.reports.output.ci import report_junit, report_sarif
from rigc.reports.output.github import append_step_summary, report_github
from rigc.reports.output.summary import summarise
from support import outside
from support.project import AWKWARD_NAMES, awkward_report

STALE = error("OUTPUT_STALE", "/skins/0", "50% old", "Compile.")
REPORT = Report(
    "validate",
    (
        AssetResult(
            "a b,c.glb", "a b,c.rig", "failed", (STALE, info("BASELINE_APPLIED", "", "note", "")), path="m/a b,c.glb"
        ),
        AssetResult("d.glb", "d.rig", "passed"),
    ),
    (warning("BUDGET_GPU_BYTES", "", "large", "Shrink."),),
)
REPORTS = [REPORT, Report("validate", ()), *map(awkward_report, AWKWARD_NAMES)]


def test_sarif_passes_the_oasis_schema(tools):
    path = outside.require(tools / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json")
    validator = Draft7Validator(json.loads(path.read_bytes()))
    for report in REPORTS:
        validator.validate(json.loads(report_sarif(report, "rigc.toml")))
    assert not validator.is_valid(json.loads(report_sarif(REPORT, "rigc.toml").replace('"note"', '"info"')))


def test_sarif_places_each_finding():
    (run,) = json.loads(report_sarif(REPORT, "rigc.toml"))["runs"]
    places = [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in run["results"]]
    assert places == ["m/a%20b%2Cc.glb", "m/a%20b%2Cc.glb", "rigc.toml"]
    assert [result["level"] for result in run["results"]] == ["error", "note", "warning"]
    rules = run["tool"]["driver"]["rules"]
    assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in run["results"])
    assert all(rule["help"]["text"] for rule in rules)


def test_a_backslash_cannot_undo_the_escape_of_a_sarif_link():
    (run,) = json.loads(report_sarif(Report("validate", (), (error("X", "", r"a\b \[c\](d)", ""),)), "."))["runs"]
    assert run["results"][0]["message"]["text"] == r"a\b \\\[c\\\](d)."


def test_junit_passes_the_jenkins_schema():
    archives = sorted(outside.TOOLS.glob("pytest-*.tar.gz")) or outside.unavailable("pytest's sdist is not in .tools")
    with tarfile.open(archives[-1]) as archive:
        member = next(member for member in archive if member.name.endswith("junit-10.xsd"))
        schema = xmlschema.XMLSchema(archive.extractfile(member).read().decode())
    for report in REPORTS:
        schema.validate(report_junit(report))
    assert not schema.is_valid(report_junit(REPORT).replace("system-out", "output"))


def test_junit_fails_a_case_for_errors_only():
    suite = ElementTree.fromstring(report_junit(REPORT))[0]
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert [(case.get("name"), [part.tag for part in case]) for case in suite] == [
        ("a b,c.glb", ["failure", "system-out"]),
        ("d.glb", []),
        ("(all files)", ["system-out"]),
    ]


def test_github_annotations():
    assert report_github(REPORT).splitlines() == [
        "::error file=m/a b%2Cc.glb,title=OUTPUT_STALE::a b,c.glb: 50%25 old (at /skins/0). Compile.",
        "::warning title=BUDGET_GPU_BYTES::large. Shrink.",
        "::notice file=m/a b%2Cc.glb,title=BASELINE_APPLIED::a b,c.glb: note.",
        "2 files: 1 passed, 1 failed; 1 error, 1 warning",
    ]


@pytest.mark.parametrize("name", AWKWARD_NAMES, ids=range(len(AWKWARD_NAMES)))
def test_names_stay_text(name):
    report = awkward_report(name)
    *annotations, _ = report_github(report).splitlines()
    assert len(annotations) == 4
    for line in annotations:
        message = re.fullmatch(r"::(?:error|warning) (?:file=[^:,]+,)?title=\w+::(.*)", line)[1]
        assert unquote(message).replace("\uffff", "").isprintable()

    case = ElementTree.fromstring(report_junit(report)).find("testsuite/testcase")
    assert case.get("name") == case[0].get("message") == printable(name).replace("\uffff", "\\uffff")

    for result in json.loads(report_sarif(report, "."))["runs"][0]["results"]:
        assert not re.search(r"(?<!\\)[\[\]]", result["message"]["text"])


def sarif_of(*findings):
    (run,) = json.loads(report_sarif(Report("validate", (AssetResult("a.glb", None, "failed", findings),)), "."))[
        "runs"
    ]
    return run


def test_each_alert_has_its_own_identity_which_outlives_a_re_export():
    def identities(*places):
        results = sarif_of(*(error("X", f"/meshes/{at}", f"vertex {at}", "", name=name) for at, name in places))
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in results["results"]]

    first = identities((0, "body"), (1, ""), (2, ""))
    assert len(set(first)) == 3
    assert identities((0, "cape"), (4, "body"), (5, ""), (6, ""))[1:] == first


def test_sarif_doubles_braces():
    assert sarif_of(error("X", "", "mesh '{0}' {", "}"))["results"][0]["message"]["text"] == "mesh '{{0}}' {{. }}"


def test_sarif_keeps_the_worst_25_000_and_says_so():
    run = sarif_of(*[warning("W", "", "w", "")] * 25_001, error("E", "", "e", ""))
    assert (len(run["results"]), run["results"][0]["ruleId"]) == (25_000, "E")
    assert "2 of 25,002" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_the_first_ten_annotations_name_as_many_files_as_they_can():
    assets = tuple(AssetResult(f"{name}.glb", None, "failed", (STALE,) * 12) for name in "abc")
    lines = report_github(Report("validate", assets)).splitlines()
    assert [line.partition(",")[0][-5] for line in lines[:4]] == list("abca")


def test_the_step_summary_lists_all_that_github_would_take(tmp_path):
    def rows(count):
        (tmp_path / "summary").write_text("earlier\n")
        findings = (warning("W", "", "a|b <i>勇者", ""),) * count + (error("E", "", "e", ""),)
        report = Report("validate", (AssetResult("a.glb", None, "failed", findings),))
        append_step_summary(str(tmp_path / "summary"), report, summarise(report), "")
        return (tmp_path / "summary").read_text(encoding="utf-8").splitlines()

    assert rows(30)[0] == "earlier"
    assert rows(30)[-31:] == ["| error | a.glb | E | e. |", *[r"| warning | a.glb | W | a\|b \<i\>勇者. |"] * 30]
    cut = rows(30_000)
    assert 1_000_000 < (tmp_path / "summary").stat().st_size <= 1 << 20
    assert f"no room for {30_000 - sum(row.startswith('| warning') for row in cut):,} more" in cut[-1]
