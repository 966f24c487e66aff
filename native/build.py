"""Compiles the C sources into shared libraries. Uses the standard library alone, so that an installer can run it.

CFLAGS and any options in CC are ignored: they could change what a kernel computes, and so an artifact's content.

`python -m rigc.native.build LIBRARY [FLAG...]` builds one library with more flags, for the checks in .ci/.
"""

import contextlib
import hashlib
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

FOLDER = Path(__file__).parent
OBJECTS = FOLDER.parent / "build" / "objects"
ZIG_REQUIREMENT = "ziglang>=0.15,<0.18"
OLDEST_MACOS = "11.0"

# No fused multiply-add and no reordered sums: what a kernel computes is the same on every processor.
_ARITHMETIC = ("-fno-fast-math", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math")
FLAGS = ("-std=c11", "-O3", "-fvisibility=hidden", "-fPIC", *_ARITHMETIC)
WARNINGS = ("-Wall", "-Wextra", "-Wno-psabi")
VARIANT_FLAGS = {"baseline": (), "avx2": ("-mavx2",)}

# GCC before 12 lacks the shuffle, and on Windows GCC does not align the stack for AVX.
_TRIAL = """
#include <math.h>
#include <stdlib.h>
#if defined(_WIN32) && !defined(__clang__)
#error
#endif
typedef float Lanes __attribute__((vector_size(16)));
Lanes reversed(Lanes lanes) { return __builtin_shufflevector(lanes, lanes, 3, 2, 1, 0); }
"""


class BuildError(Exception):
    pass


def variants(machine: str | None = None) -> list[str]:
    on_x86 = (machine or platform.machine()).lower() in ("x86_64", "amd64")
    return list(VARIANT_FLAGS) if on_x86 else ["baseline"]


def system_compiler() -> list[str] | None:
    """The first of $CC, cc, gcc and clang that builds a library which this Python can load."""
    chosen = shlex.split(os.environ.get("CC", "").replace(os.sep, "/"))
    flags = [f"-mmacosx-version-min={OLDEST_MACOS}"] if sys.platform == "darwin" else []
    for words in ([word for word in chosen if not word.startswith("-")], ["cc"], ["gcc"], ["clang"]):
        if words and shutil.which(words[0]) and _works([*words, *flags]):
            return [*words, *flags]
    return None


def _works(compiler: list[str]) -> bool:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        source, library = Path(folder, "trial.c"), Path(folder, "trial.library")
        source.write_text(_TRIAL, encoding="utf-8")
        try:
            _run([*compiler, *FLAGS, "-shared", str(source), "-lm", "-o", str(library)])
            _run([sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", str(library)])
        except BuildError:
            return False
    return True


def zig_compiler(target: str | None = None) -> list[str]:
    """For this machine, or for a target as zig names it."""
    if find_spec("ziglang") is None:
        raise BuildError(f"no working GCC or Clang was found. Install one, or run: pip install '{ZIG_REQUIREMENT}'")
    # Left alone, zig would use all that this machine's processor has.
    return [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline", "-g0", *(["-target", target] if target else [])]


def any_compiler() -> list[str]:
    return system_compiler() or zig_compiler()


def kernel_sources() -> list[Path]:
    """The runtime for engines is built by CMake, and is no part of this library."""
    return sorted(path for path in FOLDER.rglob("*.c") if path.relative_to(FOLDER).parts[0] != "engine")


def build_library(library: Path, compiler: Sequence[str], flags: Sequence[str], objects: Path = OBJECTS) -> None:
    """`objects` keeps each source's object file under a hash of its text and flags, so an edit costs one compile."""
    command = [*compiler, *FLAGS, *WARNINGS, *flags]
    objects.mkdir(parents=True, exist_ok=True)

    def object_of(source: Path) -> str:
        expanded = _run([*command, "-E", str(source)]).stdout.replace(os.fsencode(FOLDER), b"")  # Checkouts may share.
        name = hashlib.sha256(repr(command).encode() + expanded).hexdigest()[:20]
        if not (path := objects / f"{source.stem}-{name}.o").exists():
            _produce(path, [*command, "-c", str(source)])
        return str(path)

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        _produce(library, [*command, "-shared", *threads.map(object_of, kernel_sources()), "-lm"])


def refresh(library: Path, variant: str) -> None:
    """Build a checkout's library, unless another process has just done so, and remove those of earlier sources."""
    with _one_at_a_time(library.parent):
        if library.exists():
            return
        build_library(library, any_compiler(), VARIANT_FLAGS[variant])
        for stale in set(library.parent.glob(f"kernels-{variant}-*{library.suffix}")) - {library}:
            with contextlib.suppress(OSError):  # Windows keeps a library that is in use.
                stale.unlink()


@contextlib.contextmanager
def _one_at_a_time(folder: Path) -> Iterator[None]:
    """Only saves work: without the lock each process builds the same bytes, and renames them into place."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _produce(path: Path, command: list[str]) -> None:
    """Written aside and renamed, which also leaves behind what a linker writes beside a DLL."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        aside = Path(folder, path.name)
        sys.stderr.write(_run([*command, "-o", str(aside)]).stderr.decode(errors="replace"))
        try:
            os.replace(aside, path)
        except PermissionError:  # On Windows another process has built it, and has it open.
            if not path.exists():
                raise


def _run(command: list[str]) -> subprocess.CompletedProcess[bytes]:
    zig_cache = {
        "ZIG_GLOBAL_CACHE_DIR": str(OBJECTS.parent / "zig"),
        "ZIG_LOCAL_CACHE_DIR": str(OBJECTS.parent / "zig"),
    }
    try:
        run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=zig_cache | dict(os.environ))
    except OSError as error:
        raise BuildError(f"{command[0]} cannot be run: {error.strerror}") from None
    if run.returncode:
        raise BuildError(run.stderr.decode(errors="replace").strip() or f"{command[0]} failed")
    return run


if __name__ == "__main__":
    try:
        build_library(Path(sys.argv[1]), any_compiler(), sys.argv[2:])
    except BuildError as problem:
        sys.exit(str(problem))
