"""Writes the table of options into the schemas and docs/config.md. Run `python -m docs.generate_options`."""

import json
import re
from pathlib import Path

from rigc.compiler.option_table import FILE_OPTIONS, OPTIONS

ROOT = Path(__file__).parent.parent


def _properties(place: str) -> str:
    schemas = {option.name: getattr(option.kind, place) | {"description": option.help} for option in OPTIONS}
    if place == "in_config":  # A job has these files among its inputs.
        schemas |= {row.name: {"$ref": "#/$defs/paths", "description": row.help} for row in FILE_OPTIONS}
    return ",\n".join(f'        "{name}": {json.dumps(schema)}' for name, schema in schemas.items())


def pages() -> dict[Path, str]:
    """Each file as it should be."""
    rows = "\n".join(
        f"| `{each.name} = {each.example}` | `{each.flag}` | {each.help} |" for each in (*OPTIONS, *FILE_OPTIONS)
    )
    properties = r'(\n    "options": \{\n.*?"properties": \{\n).*?(\n      \})'
    texts = {}
    for name, pattern, body in (
        ("schemas/config.json", properties, _properties("in_config")),
        ("schemas/job.json", properties, _properties("in_job")),
        ("docs/config.md", r"(\| Option \| Flag \| Effect \|\n.*?\n).*?(\n\n)", rows),
    ):
        text = (ROOT / name).read_text(encoding="utf-8")
        found = re.search(pattern, text, re.DOTALL)
        texts[ROOT / name] = text[: found.end(1)] + body + text[found.start(2) :]
    return texts


if __name__ == "__main__":
    for path, page in pages().items():
        path.write_bytes(page.encode())
