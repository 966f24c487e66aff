import copy
import re
import tomllib
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from rigc.jobs.project.template import config_text
from rigc.schemas import load_schema
from rigc.schemas.quick_pass import passes

SCHEMA = load_schema("config")
FULL = tomllib.loads(re.sub(r"(?m)^#(?=\S)", "", config_text(["models"], "out")))
VALUES = [
    True,
    0,
    -1,
    1.0,
    1.5,
    1e9,
    "",
    "none",
    "wide",
    "1mm",
    "1%",
    "2MiB",
    "a\n",
    [],
    ["a"],
    [1],
    {},
    {"x": 1},
    None,
]


def places(value, path=()):
    yield path
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from places(item, (*path, key))


def test_a_full_config_passes():
    assert passes(FULL, SCHEMA, SCHEMA)


def test_it_passes_nothing_that_jsonschema_refuses():
    validator, verdicts = Draft202012Validator(SCHEMA), []
    for *path, last in list(places(FULL))[1:]:
        for value in VALUES:
            document = holder = copy.deepcopy({key: FULL[key] for key in (*path, last)[:1]})
            for key in path:
                holder = holder[key]
            holder[last] = value
            verdicts.append(passes(document, SCHEMA, SCHEMA))
            assert not verdicts[-1] or validator.is_valid(document), document
    assert 50 < sum(verdicts) < len(verdicts) - 50


@pytest.mark.parametrize("schema", [{"uniqueItems": True}, {"$ref": "other.json"}, {"items": {"not": {}}}])
def test_it_leaves_other_keywords_to_jsonschema(schema):
    assert not passes([1], schema, schema)


KEYS = st.sampled_from("ab")
SCALARS = st.sampled_from([*VALUES, float("nan"), Decimal(-5), ("a",), "a"])
DOCUMENTS = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner), max_leaves=4
)
TYPES = st.sampled_from(["array", "boolean", "integer", "null", "number", "object", "string"])
KEYWORDS = st.one_of(
    st.tuples(st.just("type"), TYPES | st.lists(TYPES, min_size=1, max_size=3, unique=True)),
    st.tuples(st.sampled_from(["minimum", "maximum", "minLength"]), st.integers(0, 2)),
    st.sampled_from([("const", 1), ("const", "a"), ("enum", [1, "a"]), ("pattern", "^a$"), ("required", ["a"])]),
    st.sampled_from([("$ref", "#/$defs/text"), ("patternProperties", {"b": False}), ("prefixItems", [False])]),
)


def schemas(inner):
    nested = st.one_of(
        st.tuples(st.sampled_from(["items", "additionalProperties"]), inner),
        st.tuples(st.just("properties"), st.dictionaries(KEYS, inner)),
        st.tuples(st.just("anyOf"), st.lists(inner, min_size=1, max_size=2)),
    )
    return st.lists(KEYWORDS | nested, min_size=1, max_size=3).map(dict)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(schemas(schemas(st.booleans()) | st.booleans()), st.lists(DOCUMENTS, min_size=5, max_size=5))
def test_it_passes_nothing_that_jsonschema_refuses_under_any_schema(schema, documents):
    schema |= {"$defs": {"text": {"type": "string"}}}
    for document in [*documents, *VALUES, Decimal(-5)]:
        assert not passes(document, schema, schema) or Draft202012Validator(schema).is_valid(document)
