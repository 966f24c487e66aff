import pytest
from jsonschema import Draft202012Validator

from rigc.schemas import DocumentError, check_document, load_schema, nearest
from support.outside import ROOT


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "schemas").glob("*.json")))
def test_each_schema_is_valid(name):
    Draft202012Validator.check_schema(load_schema(name))


@pytest.mark.parametrize(
    ("document", "problem"),
    [
        ({"sorces": "a"}, "unknown key 'sorces' (did you mean 'sources'?)"),
        ({"options": {"unit-scale": 1}}, "options: unknown key 'unit-scale' (did you mean 'unit_scale'?)"),
        ({"options": {"zzz": 1}}, "options: unknown key 'zzz' (the keys here are fit, profile,"),
        ({"override": [{"match": "a", "budget": {"Triangle": 1}}]}, "override[0].budget: unknown key 'Triangle' (did"),
        ({"override": [{}]}, "override[0]: the key 'match' is missing"),
        ({"override": {"match": "a"}}, "override: expected tables that each begin with [[override]], not a table"),
        ({"options": {"profile": "Wid"}}, 'options.profile: expected "portable" or "wide", not "Wid" (did you mean'),
        ({"options": {"fit": "true"}}, 'options.fit: expected true or false, not "true"'),
        ({"options": {"unit_scale": 0}}, "options.unit_scale: expected at least 1e-06, not 0"),
        ({"options": {"tolerance": 0.5}}, 'options.tolerance: expected a distance such as "0.5mm"'),
        ({"budget": {"file_bytes": "2 megs"}}, 'budget.file_bytes: expected a size such as "500kB"'),
        ({"sources": ["a", 3]}, "sources[1]: expected a path"),
        ({"fit": True}, "unknown key 'fit' (it belongs in 'options')"),
        ({"budget": {"output": "a"}}, "budget: unknown key 'output' (it belongs at the top, above the first table)"),
    ],
)
def test_a_fault_names_the_file_the_key_and_the_fix(document, problem):
    with pytest.raises(DocumentError) as raised:
        check_document(document, "config", "rigc.toml")
    assert str(raised.value).startswith(f"rigc.toml: {problem}")


def test_many_faults_are_counted():
    with pytest.raises(DocumentError) as raised:
        check_document({f"sources{number}": 1 for number in range(9)}, "config", "a")
    assert raised.value.problems[5:] == ("and 4 more",)


def test_a_reference_reaches_another_schema():
    diff = {"schema": "rigc-diff.1", "version": "1", "ok": True, "assets": [], "totals": {}, "findings": [{}]}
    with pytest.raises(DocumentError, match=r"findings\[0\]: the key 'code' is missing"):
        check_document(diff, "diff", "a")


def test_nearest():
    assert nearest("GPU-Bytes", ["file_bytes", "gpu_bytes"]) == "gpu_bytes"
    assert nearest("Walk", ["CharacterArmature|Run", "CharacterArmature|Walk"]) == "CharacterArmature|Walk"
    assert nearest("zebra", ["file_bytes"]) is None
