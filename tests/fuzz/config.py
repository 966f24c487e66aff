"""A damaged rigc.toml or baseline is wrong usage, and one that is accepted can be applied to a report."""

import contextlib
import functools
import json
import tempfile
import tomllib
from pathlib import Path

import msgspec
from jsonschema import Draft202012Validator

from rigc.compiler.options import changed_options
from rigc.formats.census import Census
from rigc.formats.errors import OptionError
from rigc.formats.findings import error, warning
from rigc.formats.results import AssetResult, Report
from rigc.jobs.project.config import load_config
from rigc.jobs.review.gate import check_budgets, grade
from rigc.reports.baseline import baseline_text, read_baseline
from rigc.reports.output.ci import report_junit, report_sarif
from rigc.reports.output.github import report_github
from rigc.reports.output.json_output import report_json
from rigc.reports.output.text import report_text
from rigc.schemas import load_schema, read_document
from support import golden

from .mutation import Script, edited_text

PROJECT = golden.FOLDER / "project"
LATER_PROJECT = golden.FOLDER / "released" / "project"
FOLDER = tempfile.TemporaryDirectory()
ENCODINGS = [*["utf-8"] * 5, "utf-8-sig", "utf-16", "utf-16-le"]
GLOB_PARTS = [*"*?[]{},!/\\-^.a~", "**", "**/", "heroes", ".glb"]
SIZES = [
    "0B",
    "1e3B",
    "9" * 30 + "GB",
    "0mm",
    "1e999m",
    "1e-999m",
    "1e300%",
    "٣mm",
    "none\n",
    "none",
    "~x/a",
    2**63 - 1,
]

CENSUS = Census(**dict.fromkeys(Census.__struct_fields__, 300))
FINDINGS = (error("SKIN_JOINT_LIMIT", "", "m", "h", name="body"), warning("GPU_BUDGET", "", "m", "h"))
REPORT = Report(
    "validate",
    tuple(
        AssetResult(name, None, "failed", FINDINGS, None, 9000, CENSUS, 0.01, path=f"{FOLDER.name}/models/{name}")
        for name in ("limb.glb", "heroes/puppet.glb", "props/a [old].glb", "walker.glb", "moves.glb", "phone.glb")
    ),
)


def toml(value, top=True):
    if isinstance(value, dict):
        pairs = [f"{toml(key)} = {toml(item, False)}" for key, item in value.items()]
        return "\n".join(pairs) if top else f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(toml(item, False) for item in value)}]"
    return "1979-05-27" if value is None else json.dumps(value, ensure_ascii=False)


@functools.cache
def seed(name, project=PROJECT):
    return (tomllib if name.endswith(".toml") else json).loads((project / name).read_text(encoding="utf-8"))


@functools.cache
def validator(schema):
    return Draft202012Validator(load_schema(schema))


def with_odd_values(document, script):
    """Globs and units have grammars of their own, which the shared edits do not reach."""
    glob = "".join(script.choose(GLOB_PARTS) for _ in range(script.number(8)))
    key, value = script.choose(sorted(document["budget"])), script.choose(SIZES)
    return document | {"override": [*document["override"], {"match": glob, "budget": {key: value}}]}


def saved(name, text, encoding):
    path = Path(FOLDER.name, name)
    with contextlib.suppress(UnicodeError):
        text = text.decode().encode(encoding)
    path.write_bytes(text)
    return path


def show(report):
    for text in (report_text(report), report_github(report), report_junit(report), report_sarif(report, ".")):
        text.encode()
    assert json.loads(report_json(report))["summary"]["assets"] == len(REPORT.assets)


def use_config(path):
    config = load_config(path)
    assert validator("config").is_valid(read_document(path)), "rigc took what jsonschema refuses"
    for place in (*config.sources, config.output, config.cache, config.baseline, config.asset_root):
        with contextlib.suppress(OSError):
            Path(place or ".").stat()
    for asset in REPORT.assets:
        config.excludes(asset.source, asset.path)
        msgspec.json.encode(changed_options(config.options_for(asset.source, {}, asset.path).options))
    report = grade(check_budgets(REPORT, config, whole=True), config, warnings_as_errors=config.warnings_as_errors)
    assert all(asset.status == "failed" for asset in report.assets), "a refusal was excused"
    show(report)


def use_baseline(path):
    baseline = read_baseline(path)
    assert validator("baseline").is_valid(read_document(path)), "rigc took what jsonschema refuses"
    show(grade(REPORT, load_config(PROJECT / "rigc.toml"), baseline=baseline))
    path.write_text(baseline_text(Report("validate", ()), baseline), encoding="ascii")
    assert read_baseline(path) == baseline


def run(data):
    script = Script(data)
    kind, encoding = script.number(8), script.choose(ENCODINGS)
    with contextlib.suppress(OptionError):
        if kind >= 6:
            document = seed("rigc-baseline.json", script.choose([PROJECT, LATER_PROJECT]))
            use_baseline(saved("baseline.json", edited_text(document, script), encoding))
            return
        document = seed("rigc.toml", script.choose([PROJECT, LATER_PROJECT]))
        document = with_odd_values(document, script) if kind >= 3 else document
        name, dump = ("rigc.json", json.dumps) if kind == 2 else ("rigc.toml", toml)
        use_config(saved(name, edited_text(document, script, dump), encoding))
