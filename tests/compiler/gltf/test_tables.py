import random

import msgspec
import pytest
from fuzz import tables

from rigc.compiler.gltf.schema import ACCESSORS, CHANNELS, SAMPLERS


def read(table, *texts):
    arrays = table.read([msgspec.Raw(text) for text in texts])
    return arrays, {name: column.tolist() for name, column in table.columns(arrays).items()}


def test_absent_fields_have_the_defaults_of_gltf():
    _, columns = read(SAMPLERS, '[{"output":2,"input":1}]', "[]", '[{"input":0,"output":5,"interpolation":"STEP"}]')
    assert columns == {"input": [1, 0], "output": [2, 5], "interpolation": [0, 1]}


@pytest.mark.parametrize(
    ("fields", "count"),
    [
        ('"count":3', 3),
        (' "count" :\r\n\t3 ', 3),
        ('"count":3,"count":4', 4),
        (r'"c\u006funt":3', 3),
        (r'"count":3,"extras":{"count":9,"x":["}\"",{}]}', 3),
        (f'"count":{2**48}', 2**48),
    ],
)
def test_any_spelling_of_a_record_gives_its_value(fields, count):
    (rows,), columns = read(ACCESSORS, f'[{{"componentType":5126,{fields},"type":"VEC3"}}]')
    assert (columns["count"], rows[0].count, columns["buffer_view"]) == ([count], count, [-1])


@pytest.mark.parametrize("count", ["3.0", "3e0", "-3", '"3"', "null", 2**48 + 1, 2**64 + 3, "9" * 400])
def test_what_the_schema_refuses_is_refused(count):
    with pytest.raises(msgspec.ValidationError):
        read(ACCESSORS, f'[{{"componentType":5126,"count":{count},"type":"VEC3"}}]')


def test_an_unknown_word_counts_after_the_known_ones_and_stays_in_its_record():
    (rows,), columns = read(CHANNELS, '[{"sampler":0,"target":{"path":"pointer"}}]')
    assert (columns["target.path"], columns["target.node"], rows[0].target.path) == ([4], [-1], "pointer")


def test_a_list_in_the_place_of_an_array_is_read_instead():
    (first, second), _ = read(SAMPLERS, '[{"input":1,"output":2}]', '[{"input":3,"output":4}]')
    assert SAMPLERS.columns([[first[0]] * 2, second])["input"].tolist() == [1, 1, 3]


def test_the_scanner_agrees_with_msgspec_on_random_edits():
    chance = random.Random(0)
    valid = sum(tables.run(chance.randbytes(chance.randint(3, 14))) for _ in range(3_000))
    assert 500 < valid < 2_500
