"""Options are checked when they are made, wherever they come from."""

import runpy

import pytest

import rigc
from rigc.compiler.option_table import OPTIONS
from support.outside import ROOT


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


def test_every_field_has_a_row():
    assert tuple(option.name for option in OPTIONS) == rigc.CompileOptions.__struct_fields__


def test_the_schemas_and_the_docs_have_the_table():
    """Run `python -m docs.generate_options`."""
    for path, page in runpy.run_path(str(ROOT / "docs" / "generate_options.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == page
