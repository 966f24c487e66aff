"""Keeps names from models as plain text in each output format."""

import re

from ...formats.text import printable

# An underscore inside a word means nothing, and a colon only makes a link or an emoji with what follows it.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.IGNORECASE)


def terminal_text(text: str) -> str:
    """Printable, and no command to a CI runner, which reads the log: `::error::`, `##[error]`, `##vso[...]`."""
    text = printable(text)
    if "::" in text or "##" in text:  # Any word may come to begin a line.
        text = re.sub(r"(?<!\S):(?=:)", r"\\x3a", text)
        text = re.sub(r"#(?=#(vso|teamcity)?\[)", r"\\x23", text)
    return text


def markdown_text(text: str) -> str:
    """A code host finds @names and #numbers whatever the escapes, so a space of no width parts them."""
    return re.sub(r"@(?=\w)|#(?=\d)", r"\g<0>&#8203;", _MARKDOWN.sub(r"\\\g<0>", printable(text)))


def csv_text(text: str) -> str:
    """A spreadsheet runs a cell that begins with one of these signs as a formula, unless an apostrophe leads it."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def xml_text(text: str) -> str:
    """Text that XML 1.0 can hold; the serialiser escapes the markup."""
    return printable(text).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")
