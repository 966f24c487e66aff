"""A report for CI systems: SARIF 2.1.0 and JUnit XML."""

import hashlib
import re
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from ... import __version__
from ...formats.codes import catalogue
from ...formats.findings import Finding, Severity
from ...formats.names import composed
from ...formats.results import AssetResult, Report
from .escaping import xml_text
from .json_output import json_text
from .summary import all_findings, sentence, shown_name, shown_path, worst_first

_SARIF_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
MOST_SARIF_RESULTS = 25_000  # GitHub rejects a run with more.


def report_sarif(report: Report, run_file: str) -> str:
    """`run_file` is where findings about the whole run are placed, since code scanning drops those with no place."""
    found = list(all_findings(report))
    left_out = len(found) - MOST_SARIF_RESULTS
    kept = worst_first(report)[:MOST_SARIF_RESULTS] if left_out > 0 else found
    codes = sorted({finding.code for _, finding in kept})
    seen: Counter[str] = Counter()
    results = [
        _sarif_result(asset, finding, codes, run_file) | {"partialFingerprints": _fingerprints(asset, finding, seen)}
        for asset, finding in kept
    ]
    driver = {"name": "rigc", "version": __version__, "rules": [_sarif_rule(code) for code in codes]}
    run: dict[str, Any] = {"tool": {"driver": driver}, "results": results}
    if left_out > 0:
        text = f"The least severe {left_out:,} of {len(found):,} findings are left out. --format json has them all."
        notification = {"level": "warning", "message": {"text": text}}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [notification]}]
    return json_text({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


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


def _listing(findings: list[Finding]) -> str:
    return "\n".join(xml_text(f"{finding.severity} {finding.code}: {sentence(finding)}") for finding in findings)


def _sarif_rule(code: str) -> dict[str, Any]:
    entry = catalogue().get(code)
    if entry is None:  # From a cache that another release filled.
        return {"id": code}
    return {
        "id": code,
        "shortDescription": _sarif_message(entry.summary),
        "fullDescription": _sarif_message(entry.why),
        "help": _sarif_message(entry.fix),
        "defaultConfiguration": {"level": _SARIF_LEVELS[entry.severity]},
    }


def _sarif_result(asset: AssetResult | None, finding: Finding, codes: list[str], run_file: str) -> dict[str, Any]:
    path = Path(shown_path(asset) if asset else run_file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    location: dict[str, Any] = {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}}}
    if finding.pointer:
        location["logicalLocations"] = [{"fullyQualifiedName": finding.pointer}]
    return {
        "ruleId": finding.code,
        "ruleIndex": codes.index(finding.code),
        "level": _SARIF_LEVELS[finding.severity],
        "message": _sarif_message(sentence(finding)),
        "locations": [location],
    }


def _sarif_message(text: str) -> dict[str, str]:
    """Square brackets make a link unless escaped by a backslash that is not (3.11.6); braces a placeholder (3.11.5)."""
    escaped = re.sub(r"[\[\]]|\\(?=\\*[\[\]])", r"\\\g<0>", xml_text(text))
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}


def _fingerprints(asset: AssetResult | None, finding: Finding, seen: Counter[str]) -> dict[str, str]:
    """From what outlives a re-export. GitHub reads only the line hash, and would make one from the file's bytes."""
    identity = ascii((composed(shown_name(asset)) if asset else "", finding.code, composed(finding.name)))
    digest = hashlib.sha256(identity.encode()).hexdigest()
    seen[digest] += 1
    return {
        "primaryLocationLineHash": f"{digest[:16]}:{seen[digest]}",
        "fileCodeName/v1": digest if seen[digest] == 1 else f"{digest}:{seen[digest]}",
    }
