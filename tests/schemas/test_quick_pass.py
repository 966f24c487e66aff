import copy
import re
import tomllib

import pytest
from jsonschema import Draft202012Validator

from rigc.jobs.config_template import config_text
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
