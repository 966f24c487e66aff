"""Players of built models and of the outside files."""

import json
from functools import cache

import rigc

from . import outside
from .compiling import compiled


def player_of(source, rotation="slerp", **options):
    result = compiled(source, **options)
    assert result.ok, result.findings
    return rigc.ModelSkeletonPlayer.create(result.artifact, rotation=rotation)


@cache
def outside_artifacts():
    """{path: (artifact, whether three.js reads the source as rigc does)} for each corpus file and case that compiles.

    A file that a plain compile refuses is taken with --fit, or else with the wide profile. three.js is no reference
    for more than four influences, nor for weights that are zero, negative or NaN.
    """
    corpus, cases = outside.require(outside.SHARED / "corpus"), outside.require(outside.SHARED / "cases")
    expected = json.loads((cases / "expected.json").read_text(encoding="utf-8"))
    files = {cases / name: case["three_js_is_reference"] for name, case in expected.items()}
    for row in outside.corpus_index():
        doubtful = "extra influence" in row["breaks_portable_rule"] or "NaN-weight" in row["quirks"]
        files[corpus / row["file"]] = not doubtful
    artifacts = {}
    for path, is_reference in files.items():
        for options in ({}, {"fit": True}, {"fit": True, "profile": "wide"}):
            if (result := compiled(path, **options)).ok:
                artifacts[path] = rigc.read_artifact(result.artifact), is_reference
                break
        else:
            assert path.parent == cases, result.findings
            assert expected[path.name]["fit"] != "ok", result.findings
    return artifacts
