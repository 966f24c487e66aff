"""The `rigc` program. Each command lives in commands/, and the group of them, `cli`, loads on first use."""

import gc
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .commands.group import cli as cli

_YOUNG_OBJECTS = 50_000  # Between collections. At the usual 700, imports and manifests are searched again and again.


def __getattr__(name: str) -> object:
    if name not in ("cli", "COMMANDS"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .commands import group

    return getattr(group, name)


def main() -> None:
    # Work is spread over processes; BLAS threads would only compete with them and slow numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            # Windows would give a pipe or a file its ANSI code page. Names may hold what a terminal cannot encode.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        from .commands.group import OWN_PROCESS, cli

        cli(prog_name="rigc", obj=OWN_PROCESS)
    finally:
        gc.freeze()  # Spares the interpreter its last search for cycles.
