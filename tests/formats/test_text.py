import pytest

from rigc.formats.text import counted, printable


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


def test_counted():
    assert [counted(amount, "joint") for amount in (0, 1, 1200)] == ["0 joints", "1 joint", "1,200 joints"]
    assert [counted(amount, "skin is", "skins are") for amount in (1, 2)] == ["1 skin is", "2 skins are"]
