import codecs

import pytest

from rigc.schemas import DocumentError, parse_document, read_document

TEXTS = {"toml": 'name = "Рыцарь 騎士"\nsize = 2\n', "json": '{\n"name": "Рыцарь 騎士",\n"size": 2}\n'}


@pytest.mark.parametrize("syntax", TEXTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
    ],
)
def test_every_way_of_saving_reads_the_same(syntax, newline, mark, encoding):
    data = mark + TEXTS[syntax].replace("\n", newline).encode(encoding)
    assert parse_document(data, syntax, "file") == {"name": "Рыцарь 騎士", "size": 2}


@pytest.mark.parametrize(
    ("syntax", "data", "cause"),
    [
        ("toml", '\na = "é"'.encode("cp1252"), "line 2 is not UTF-8 .* save the file as UTF-8"),
        ("toml", "a = “x”".encode(), "line 1.*straight quotes"),
        ("toml", 'a\u00a0= "x"'.encode(), "non-breaking space"),
        ("toml", rb'a = "models\heroes"', "forward slashes"),
        ("toml", b"a = 0.5mm", "unit in quotes"),
        ("toml", b"a = 20,000", "thousands separator"),
        ("toml", b"a = True", "true or false"),
        ("toml", b"a = 1\n<<<<<<< HEAD\n", "line 2.*merge conflict"),
        ("toml", b"[a]\nb = [nan]", r"a\.b\[0\]: nan is not a finite number"),
        ("toml", b"a = " + b"[" * 5000, "nested"),
        ("json", b"", "empty"),
        ("json", b'{"a": 1,\n}', "comma follows the last item"),
        ("json", b'{\n// note\n"a": 1}', "line 2.*no comments"),
        ("json", b'{"a": 1, "a": 2}', "'a' is given twice"),
        ("json", b'{"a": 1e999}', "not a finite number"),
        ("json", b'{"a": 1' + b"0" * 400 + b"}", "too large"),
        ("json", b"[" * 100 + b"]" * 100, "nested"),
        ("json", b"[" * 100_000, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_names_the_file_and_its_cause(syntax, data, cause):
    with pytest.raises(DocumentError, match=f"^world: .*{cause}"):
        parse_document(data, syntax, "world")


def test_the_suffix_picks_the_syntax(tmp_path):
    (tmp_path / "a.TOML").write_text("a = 1")
    (tmp_path / "a.json").write_text('{"a": 1}')
    assert read_document(tmp_path / "a.TOML") == read_document(tmp_path / "a.json") == {"a": 1}
    with pytest.raises(DocumentError, match=r"b\.json: cannot be read"):
        read_document(tmp_path / "b.json")
