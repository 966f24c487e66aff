"""The catalogue of codes in words, for `rigc explain` and for the manual."""

from ...formats.codes import catalogue, codes_by_area
from ...formats.errors import OptionError
from ...schemas import suggestion
from .terminal import Style

_PAGE_HEAD = """\
# Finding codes

`rigc explain CODE` prints any entry of this page. The severity is the usual one: a fault that `--fit` repairs is a
warning under the same code, and [rigc.toml](config.md#severity) can change others.

<!-- Generated from formats/codes/*.toml by `python -m docs.generate_codes`. Edit those files. -->
"""


def explanation(typed: str, style: Style) -> str:
    code = typed.strip().upper().replace("-", "_")
    entry = catalogue().get(code)
    if entry is None:
        advice = suggestion(code, catalogue()) or " (`rigc explain` lists them)"
        raise OptionError(f"there is no code {typed!r}{advice}")
    style = style._replace(width=min(style.width or 100, 100))
    lines = [f"{style.paint(code, 'bold')} ({style.paint(entry.severity, entry.severity)})"]
    for heading, text in (
        ("What it means", entry.summary),
        ("Why it matters", entry.why),
        ("How to fix it", entry.fix),
    ):
        lines += ["", style.paint(heading, "bold"), style.wrap(_one_line(text), 2)]
    return "\n".join(lines) + "\n"


def code_list(style: Style) -> str:
    width = max(map(len, catalogue()))
    return "".join(
        style.wrap(f"{code:<{width}}  {entry.severity:<7}  {_one_line(entry.summary)}", 0, hanging=width + 11) + "\n"
        for code, entry in sorted(catalogue().items())
    )


def codes_page() -> str:
    """docs/codes.md"""
    lines = [_PAGE_HEAD.rstrip()]
    for area, entries in codes_by_area().items():
        lines += ["", f"## {area.replace('_', ' ').capitalize()}", ""]
        lines += ["| Code | Severity | What it means | Why it matters | How to fix it |", "|---|---|---|---|---|"]
        for code, entry in sorted(entries.items()):
            texts = (_one_line(text).replace("|", "\\|") for text in (entry.summary, entry.why, entry.fix))
            lines.append(f"| `{code}` | {entry.severity} | {' | '.join(texts)} |")
    return "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return " ".join(text.split())
