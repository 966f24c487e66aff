"""Options are checked when they are made, wherever they come from."""

import pytest

import rigc


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"profile": "huge"}, "portable, wide"),
        ({"unit_scale": float("nan")}, "unit scale"),
        ({"tolerance": "0mm"}, "above zero"),
        ({"max_repair_error": "2"}, "a number and a unit"),
        ({"max_texture": 0}, "at least 1"),
        ({"scene": -1}, "negative"),
        ({"scene": "\ud800"}, "not valid Unicode"),
    ],
)
def test_an_unusable_value_is_refused_by_name(fields, words):
    with pytest.raises(rigc.OptionError, match=words):
        rigc.CompileOptions(**fields)
