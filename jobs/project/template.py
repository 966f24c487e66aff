"""The commented rigc.toml that `rigc init` writes."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from string import Template

from ...compiler.option_table import OPTIONS
from ...compiler.presets import PRESETS
from ...formats.errors import OptionError
from ...formats.text import printable
from ..files.discovery import discover

DEFAULT_SOURCES = "models"
_NOT_OURS = ("node_modules", "venv")  # Folders full of other people's models.


def config_text(sources: Sequence[str], output: str, preset: str | None = None) -> str:
    for path in (*sources, output):
        if printable(path) != path or not path:
            raise OptionError(f"rigc.toml cannot hold the path {path!r}")
    template = Template((Path(__file__).parent / "templates" / "rigc.toml").read_text(encoding="utf-8"))
    # A JSON string or list of strings is valid TOML.
    return template.substitute(
        sources=json.dumps([_portable(source) for source in sources], ensure_ascii=False),
        output=json.dumps(_portable(output), ensure_ascii=False),
        presets="\n".join(f"#   {name:<8}{each.purpose}" for name, each in PRESETS.items()),
        preset=f'preset = "{preset}"' if preset else '#preset = "web"',
        options="\n".join(f"#{f'{option.name} = {option.example}':<26} # {option.help}" for option in OPTIONS),
    )


def guess_sources(output: str) -> list[str]:
    """The working folder if models lie right in it, else each folder in it that has some."""
    names = [source.name for source in discover([os.curdir], skip=[output, *_NOT_OURS]).sources]
    tops = sorted({name.partition("/")[0] if "/" in name else os.curdir for name in names})
    return [os.curdir] if os.curdir in tops else tops or [DEFAULT_SOURCES]


def _portable(path: str) -> str:
    return Path(path).as_posix()
