"""A report for CI systems: SARIF 2.1.0, JUnit XML and GitHub's workflow commands."""

import hashlib
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from ... import __version__
from ...formats.codes import catalogue
from ...formats.findings import Finding, Severity
from ...formats.results import AssetResult, Report
from .escaping import terminal_text, xml_text
from .json_output import json_text
from .summary import all_findings, shown_name, summarise, summary_line

_SARIF_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
_GITHUB_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}


def report_sarif(report: Report, run_file: str) -> str:
    """`run_file` is where findings about the whole run are placed, since code scanning drops those with no place."""
    codes = sorted({finding.code for _, finding in all_findings(report)})
    results = [_sarif_result(asset, finding, codes, run_file) for asset, finding in all_findings(report)]
    driver = {"name": "rigc", "version": __version__, "rules": [_sarif_rule(code) for code in codes]}
    return json_text(
        {
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{"tool": {"driver": driver}, "results": results}],
        }
    )


def report_junit(report: Report) -> str:
    """One test case for each asset, and one for the run if it has findings. Errors fail a case."""
    cases = [(shown_name(asset), asset.findings) for asset in report.assets]
    cases += [("(all files)", report.findings)] if report.findings else []
    suite = ElementTree.Element("testsuite", name=f"rigc {report.command}", tests=str(len(cases)), errors="0")
    for name, findings in cases:
        case = ElementTree.SubElement(suite, "testcase", name=xml_text(name), classname=f"rigc.{report.command}")
        errors = [finding for finding in findings if finding.severity is Severity.ERROR]
        if errors:
            failure = ElementTree.SubElement(case, "failure", type=errors[0].code, message=xml_text(errors[0].message))
            failure.text = _listing(errors)
        if others := [finding for finding in findings if finding.severity is not Severity.ERROR]:
            ElementTree.SubElement(case, "system-out").text = _listing(others)
    suite.set("failures", str(len(suite.findall("testcase/failure"))))
    root = ElementTree.Element("testsuites", suite.attrib)
    root.append(suite)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "us-ascii").decode()}\n'


def report_github(report: Report, note: str = "") -> str:
    lines = []
    for asset, finding in all_findings(report):
        place = f"file={_github_property(_file(asset))}," if asset else ""
        # The log shows an annotation without its file, so the message names it.
        text = terminal_text((f"{shown_name(asset)}: " if asset else "") + _sentence(finding)).replace("%", "%25")
        lines.append(f"::{_GITHUB_LEVELS[finding.severity]} {place}title={_github_property(finding.code)}::{text}")
    return "\n".join([*lines, terminal_text(summary_line(summarise(report), note))]) + "\n"


def _file(asset: AssetResult) -> str:
    return asset.path or shown_name(asset)


def _sentence(finding: Finding) -> str:
    place = f" (at {finding.pointer})" if finding.pointer else ""
    return f"{finding.message.removesuffix('.')}{place}. {finding.hint}".rstrip()


def _listing(findings: list[Finding]) -> str:
    return "\n".join(xml_text(f"{finding.severity} {finding.code}: {_sentence(finding)}") for finding in findings)


def _github_property(text: str) -> str:
    return terminal_text(text).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")


def _sarif_rule(code: str) -> dict[str, Any]:
    entry = catalogue().get(code)
    if entry is None:  # From a cache that another release filled.
        return {"id": code}
    return {
        "id": code,
        "shortDescription": {"text": entry.summary},
        "fullDescription": {"text": entry.why},
        "help": {"text": entry.fix},
        "defaultConfiguration": {"level": _SARIF_LEVELS[entry.severity]},
    }


def _sarif_result(asset: AssetResult | None, finding: Finding, codes: list[str], run_file: str) -> dict[str, Any]:
    path = Path(_file(asset) if asset else run_file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    location: dict[str, Any] = {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}}}
    if finding.pointer:
        location["logicalLocations"] = [{"fullyQualifiedName": finding.pointer}]
    identity = ascii((shown_name(asset) if asset else "", finding.code, finding.name))
    return {
        "ruleId": finding.code,
        "ruleIndex": codes.index(finding.code),
        "level": _SARIF_LEVELS[finding.severity],
        # In SARIF's plain text, square brackets make a link unless they are escaped, by a backslash that is not.
        "message": {"text": re.sub(r"[\[\]]|\\(?=\\*[\[\]])", r"\\\g<0>", xml_text(_sentence(finding)))},
        "locations": [location],
        "partialFingerprints": {"fileCodeName/v1": hashlib.sha256(identity.encode()).hexdigest()},
    }
