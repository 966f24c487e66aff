import pytest

from rigc.formats.errors import OptionError
from rigc.reports.output.sizes import format_size, parse_size


@pytest.mark.parametrize(
    ("text", "count"), [("12B", 12), ("500kB", 500_000), ("1.5 KiB", 1536), ("2mb", 2_000_000), ("1GiB", 2**30)]
)
def test_parse_size(text, count):
    assert parse_size(text) == count


@pytest.mark.parametrize("text", ["", "5", "2M", "-1kB", "1,5MB", "9" * 400 + "B"])
def test_what_is_no_size(text):
    with pytest.raises(OptionError, match="is not a size"):
        parse_size(text)


def test_format_size():
    assert list(map(format_size, [0, 1023, 1536, 2**25, 2**31])) == ["0 B", "1023 B", "1.5 KiB", "32.0 MiB", "2.00 GiB"]
