"""Keeps encoded images by themselves, so that a change to a clip or to another image encodes nothing again.

CACHE/rigc-images.1/KEY, or without --cache OUT/.rigc/rigc-images.1/KEY: SHA-256 of the key and the rest, then the rest.
Whatever is damaged is a miss.
"""

import contextlib
import hashlib
import os
import sys
from collections.abc import Callable, Iterator

from ...compiler.images.store import ImageStore
from ...formats.limits import MAX_SOURCE_BYTES
from ...formats.text import printable
from ..files.atomic import write_atomically
from ..files.hashes import WORK_FOLDER, signature

CACHE_FORMAT = "rigc-images.1"

_SEAL_BYTES = 32
_MOST_BYTES = 512 << 20  # In an output folder. A --cache folder is its owner's to trim.


class ImageCache(ImageStore):
    """`staging` is the build's own folder, and `build` the compiler's fingerprint."""

    def __init__(self, source: str, output: str, staging: str, build: str, cache: str | None, *, force: bool) -> None:
        self._folder = os.path.join(cache or os.path.join(output, WORK_FOLDER), CACHE_FORMAT)
        self._source, self._staging, self._build, self._force, self._is_own = source, staging, build, force, not cache

    def result(self, key: str, work: Callable[[], bytes]) -> bytes:
        name = hashlib.sha256(f"{self._build} {key}".encode()).hexdigest()
        claim = os.path.join(self._staging, f"image-{name}")
        is_claimed = os.path.exists(claim)  # Then another task of this very build makes it, which will do for --force.
        with _holding(claim):
            if (is_claimed or not self._force) and (data := self._read(name)) is not None:
                return data
            data = work()
            with contextlib.suppress(OSError):  # It will only be encoded again.
                self._write(name, data)
            return data

    def announce(self, text: str) -> None:
        if sys.stderr.isatty():  # The line takes the place of the progress bar, which is drawn again below it.
            sys.stderr.write(f"\r\x1b[2K{printable(f'{self._source}: {text}')}\n")

    def _read(self, name: str) -> bytes | None:
        path = os.path.join(self._folder, name)
        if (status := signature(path)) is None or status[0] > MAX_SOURCE_BYTES or os.path.islink(path):
            return None
        try:
            with open(path, "rb") as file:
                seal, data = file.read(_SEAL_BYTES), file.read()
        except OSError:
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return data if seal == _seal(name, data) else None

    def _write(self, name: str, data: bytes) -> None:
        if not os.path.islink(self._folder):
            write_atomically(os.path.join(self._folder, name), _seal(name, data) + data)
            if self._is_own:
                self._trim()

    def _trim(self) -> None:
        """Those that were used longest ago go first."""
        with os.scandir(self._folder) as listing:
            files = [(item.stat(follow_symlinks=False), item.path) for item in listing if len(item.name) == 64]
        total = 0
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
            total += status.st_size
            if total > _MOST_BYTES:
                os.unlink(path)


def _seal(name: str, data: bytes) -> bytes:
    return hashlib.sha256(name.encode() + data).digest()


@contextlib.contextmanager
def _holding(path: str) -> Iterator[None]:
    """Workers that meet the same image wait for the first. Where files cannot be locked, each encodes it."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            file = stack.enter_context(open(path, "ab"))
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)
        yield
