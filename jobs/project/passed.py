"""Remembers in an output folder that its rigc.toml and baseline were valid. Losing the file costs only time."""

import contextlib
import os
from pathlib import Path

from ...formats.manifest import StrPath
from ...schemas import Passed
from ..files.atomic import write_atomically
from ..files.hashes import WORK_FOLDER, signature

_FILE_NAME = "passed"


def read_passed(output: StrPath | None) -> Passed:
    if output is not None and signature(path := os.path.join(output, WORK_FOLDER, _FILE_NAME)):
        with contextlib.suppress(OSError, ValueError):
            return Passed(Path(path).read_text(encoding="ascii").split())
    return Passed()


def save_passed(output: StrPath, passed: Passed) -> None:
    """Only into the work folder that a build has made."""
    work = os.path.join(output, WORK_FOLDER)
    if passed.now - passed.earlier and os.path.isdir(work) and not os.path.islink(work):
        with contextlib.suppress(OSError):
            write_atomically(os.path.join(work, _FILE_NAME), "\n".join(sorted(passed.now)).encode())
