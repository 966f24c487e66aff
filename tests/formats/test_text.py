import pytest

from rigc.formats.text import printable


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("épaule 肩 🦊", "épaule 肩 🦊"),
        ("\x1b[31mred", r"\x1b[31mred"),
        ("a\r\nb", r"a\r\nb"),
        ("é\u202e\x9b", r"é\u202e\x9b"),
        ("\udcff", r"\udcff"),
    ],
    ids=ascii,
)
def test_control_characters_are_spelled_out(text, shown):
    assert printable(text) == shown


def test_newlines_can_be_kept():
    assert printable("a\r\nb", keep_newlines=True) == "a\\r\nb"
