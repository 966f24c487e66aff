"""The corpus against its index, and the cases against their expected results."""

import json

import pytest

from support import outside
from support.compiling import codes, compiled

RULE_CODES = {
    "weights": {"ACCESSOR_WEIGHTS_NON_NORMALIZED", "ACCESSOR_INVALID_FLOAT"},
    "extra influence set": {"EXTRA_INFLUENCE_SET"},
    "joints per skin": {"SKIN_JOINT_LIMIT"},
    "joints in model": {"MODEL_JOINT_LIMIT"},
    "skins": {"MODEL_SKIN_LIMIT"},
    "skeleton": {"SKIN_SKELETON_INVALID"},
}


@pytest.mark.parametrize("name", outside.corpus_files())
def test_corpus_file_is_refused_for_exactly_the_rules_that_it_breaks(corpus, name):
    row = next(row for row in outside.corpus_index() if row["file"] == name)
    rules = [RULE_CODES[rule] for rule in row["breaks_portable_rule"].split(", ") if rule]
    result = compiled(corpus / name)
    assert result.ok == (not rules), result.findings
    assert all(rule & codes(result) for rule in rules)
    assert codes(result) <= set().union(*rules)
    places = [(finding.code, finding.pointer) for finding in result.findings]
    assert len(places) == len(set(places))
    if result.ok:
        quirks = dict(quirk.split("=") for quirk in row["quirks"].split("; ") if "=" in quirk)
        assert result.census.clips == int(row["clips"])
        assert result.census.palette_matrices == int(quirks.get("palette-matrices", 0))
        assert result.census.largest_texture == int(quirks.get("largest-texture-side", 0))


@pytest.mark.parametrize("name", outside.case_files())
def test_case(cases, name):
    expected = json.loads((cases / "expected.json").read_text(encoding="utf-8"))[name]["strict"]
    result = compiled(cases / name)
    assert result.ok == (expected == "ok"), result.findings
    assert result.ok or expected in codes(result)
