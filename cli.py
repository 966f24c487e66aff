"""The `rigc` program. Each command lives in commands/, and the group of them, `cli`, loads on first use."""

import contextlib
import gc
import os
import sys
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .commands.group import cli as cli
    from .jobs.workers.pool import WorkerPool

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
    pool = _head_start(sys.argv[1:])
    try:
        from .commands.group import cli

        cli(prog_name="rigc", obj=pool)
    finally:
        if pool:
            pool.close()
        gc.freeze()  # Spares the interpreter its last search for cycles.


def _head_start(words: list[str]) -> "WorkerPool | None":
    """A pool with one worker loading, if the words look like a first build. Loading click takes a fifth as long.

    This only guesses, and click decides what the words mean. A wrong guess costs an idle process.
    """
    if words[:1] != ["compile"] or any(word.startswith(("--cache", "--scheduler", "--help", "-h")) for word in words):
        return None
    outputs = [value for flag, value in pairwise(words) if flag in ("-o", "--output")]
    if not outputs or os.path.exists(outputs[-1]):
        return None
    from .jobs.builds import WORKER_MODULES
    from .jobs.workers.pool import WorkerPool

    pool = WorkerPool(preload=WORKER_MODULES)
    with contextlib.suppress(OSError):  # The build will try again, and report it.
        pool.start(1)
    return pool
