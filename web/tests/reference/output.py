"""Where a reference script leaves its results: the folder that is its first argument."""

import itertools
import json
import sys
from pathlib import Path

FOLDER = Path(sys.argv[1])
_numbers = itertools.count()


def keep(data):
    """Write the bytes to a file, and return its name."""
    name = f"{next(_numbers)}.bin"
    (FOLDER / name).write_bytes(data)
    return name


def finish(index):
    (FOLDER / "index.json").write_text(json.dumps(index), encoding="utf-8")
