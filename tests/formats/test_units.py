import pytest

from rigc.formats.errors import OptionError
from rigc.formats.units import format_distance, parse_distance


@pytest.mark.parametrize(
    ("text", "metres"),
    [("0.5mm", 5e-4), (" 2 cm ", 0.02), (".25m", 0.25), ("1e2um", 1e-4), ("30µm", 3e-5), ("0.05%", 0.002)],
)
def test_distance_on_a_model_of_four_metres(text, metres):
    assert parse_distance(text).metres(4) == pytest.approx(metres)


@pytest.mark.parametrize("text", ["", "0.5", "mm", "-1mm", "1e999m", "nan m", "0,5mm", "1in", 0.001])
def test_anything_else_is_refused_with_an_example(text):
    with pytest.raises(OptionError, match=r"0\.5mm"):
        parse_distance(text)


@pytest.mark.parametrize(
    ("metres", "text"),
    [
        (0, "0 m"),
        (3.14e-8, "0.0314 um"),
        (0.000123456, "0.123 mm"),
        (0.025, "2.5 cm"),
        (1.5, "1.5 m"),
        (999.9, "1,000 m"),
        (12345.6, "12,346 m"),
    ],
)
def test_format(metres, text):
    assert format_distance(metres) == text
