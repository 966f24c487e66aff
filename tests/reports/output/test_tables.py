from rigc.reports.output.tables import Table, number, table_markdown, table_text, words
from rigc.reports.output.terminal import PLAIN, Style

COLUMNS = [words("file"), number("keys")]


def test_wide_characters_keep_the_columns_straight():
    table = Table("", "", COLUMNS, [["騎士", 1200], ["orc", None]], ["all", 1200])
    assert table_text(table, PLAIN) == "file   keys\n騎士  1,200\norc\nall   1,200\n"


def test_on_a_narrow_terminal_a_long_name_has_its_own_line():
    lines = table_text(Table("", "", COLUMNS, [["n" * 50, 7]]), Style(width=40)).splitlines()
    assert [len(line) for line in lines] == [38, 50, 38]


def test_markdown_mentions_nobody():
    assert "@all" not in table_markdown(Table("", "", COLUMNS, [["@all", 1]]))
