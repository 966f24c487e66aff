"""Compiles the C sources into shared libraries. Uses the standard library alone, so that an installer can run it."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FOLDER = Path(__file__).parent
# No fused multiply-add and no reordered sums: what a kernel computes is the same on every processor.
_ARITHMETIC = ("-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math")
FLAGS = ("-std=c11", "-O3", "-fvisibility=hidden", "-fPIC", *_ARITHMETIC)
WARNINGS = ("-Wall", "-Wextra", "-Wno-psabi")
VARIANT_FLAGS = {"baseline": (), "avx2": ("-mavx2",)}


class BuildError(Exception):
    pass


def compiler() -> list[str]:
    found = shutil.which(os.environ.get("CC", "cc"))
    return [found] if found else [sys.executable, "-m", "ziglang", "cc"]


def build_library(library: Path, flags: Sequence[str], objects: Path) -> None:
    """`objects` keeps each source's object file under a hash of its text and flags, so an edit costs one compile."""
    command = [*compiler(), *FLAGS, *WARNINGS, *flags]
    headers = b"".join(path.read_bytes() for path in sorted(FOLDER.rglob("*.h")))
    objects.mkdir(parents=True, exist_ok=True)

    def object_of(source: Path) -> str:
        expanded = subprocess.run([*command, "-E", "-P", str(source)], capture_output=True).stdout or headers
        name = hashlib.sha256(repr(command).encode() + expanded).hexdigest()[:20]
        if not (path := objects / f"{source.stem}-{name}.o").exists():
            _produce(path, [*command, "-c", str(source)])
        return str(path)

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        _produce(library, [*command, "-shared", *threads.map(object_of, sorted(FOLDER.rglob("*.c"))), "-lm"])


def _produce(path: Path, command: list[str]) -> None:
    """Written aside and renamed, since several processes may build at once."""
    aside = path.with_name(f"{os.getpid()}-{path.name}")
    run = subprocess.run([*command, "-o", str(aside)], capture_output=True, text=True)
    if run.returncode:
        raise BuildError(run.stderr)
    sys.stderr.write(run.stderr)
    os.replace(aside, path)
