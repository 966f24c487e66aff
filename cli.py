"""The `rigc` program. Each command lives in commands/, and the group of them, `cli`, loads on first use."""

import atexit
import contextlib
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
    status: list[int] = []
    atexit.register(_end_at_once, status)  # Before any library's, so that it runs after them.
    try:
        from .commands.group import OWN_PROCESS, cli

        cli(prog_name="rigc", obj=OWN_PROCESS)
    except SystemExit as ending:
        if isinstance(ending.code, int):
            status.append(ending.code)
        raise


def _end_at_once(status: list[int]) -> None:
    """Spares the interpreter freeing each module and object, which takes about 15 ms."""
    if status:
        with contextlib.suppress(OSError, ValueError):  # The usual ending reports a stream that cannot be written.
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(status[0])
