"""SHA-256 of files, remembered by their status so that an unchanged file is not read again.

Sizes, times and inodes mean something only on this machine, so they live in a state file and not in the manifest.
Losing that file costs one round of hashing and nothing else.
"""

import hashlib
import os
import stat
import time
import zlib
from collections.abc import Iterable

import msgspec

from ...formats.manifest import StrPath
from .atomic import write_atomically

WORK_FOLDER = ".rigc"  # Inside an output folder.

Signature = tuple[int, int, int, int]  # Size, modification time, change time, inode.
Hashed = tuple[Signature, str]  # A file's settled signature, and the SHA-256 that it then had.
Known = dict[bytes, Hashed]  # By absolute path.

_STATE_NAME = "state"
_STATE_TAG = b"rigc-state.1\n"
_SECOND_NS = 1_000_000_000
_FINE_TICK_NS = 20_000_000  # Kernels stamp files from a clock that ticks every 1 to 16 ms.
_COARSE_TICK_NS = 2 * _SECOND_NS  # FAT counts in two seconds; HFS+ and some network shares in one.
_WORD = (1 << 63) - 1
_THREADED_FROM = 8  # Files.


def signature(path: str) -> Signature | None:
    """None unless the path leads to a regular file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return status.st_size, status.st_mtime_ns & _WORD, status.st_ctime_ns & _WORD, status.st_ino & _WORD


def settled_signature(path: str) -> Signature | None:
    """Take this before reading. None if the file is so new that one more edit could leave its times as they are."""
    now = time.time_ns()
    found = signature(path)
    if found is None:
        return None
    for stamp in found[1:3]:
        if abs(now - stamp) < (_FINE_TICK_NS if found[2] % _SECOND_NS else _COARSE_TICK_NS):
            return None
    return found


def hash_file(path: str) -> tuple[Signature | None, str | None]:
    """A regular file's settled signature, and its hash unless it cannot be read."""
    before = settled_signature(path)
    try:
        with open(path, "rb", buffering=0) as file:
            return before, hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return before, None


class FileHashes:
    """Answers for one moment: it looks at each file once. Make a new one to look again."""

    def __init__(self, output: StrPath | None = None) -> None:
        """Start from what the last build into `output` knew. Writes nothing."""
        self._state = None if output is None else os.path.join(output, WORK_FOLDER, _STATE_NAME)
        self._stored = _load(self._state) if self._state else {}
        self._confirmed: Known = {}
        self._answers: dict[str, str | None] = {}

    def remembered(self, path: str) -> str | None:
        """The file's hash if that is known without reading it."""
        if path not in self._answers:
            key = os.fsencode(path)
            record = self._stored.get(key)
            if record is None or record[0] != signature(path):
                return None
            self._confirmed[key], self._answers[path] = record, record[1]
        return self._answers[path]

    def matches(self, path: str, sha256: str, size: int | None = None) -> bool:
        if path not in self._answers and self.remembered(path) is None:
            found = signature(path)
            if found is None or size not in (None, found[0]):
                return False
            self._read(path)
        return self._answers[path] == sha256

    def prefetch(self, files: Iterable[tuple[str, int | None]]) -> None:
        """Hash on all cores those (path, expected size) that `matches` would have to read, as in a fresh checkout."""
        unknown = [(path, size) for path, size in files if self.remembered(path) is None]
        if len(unknown) >= _THREADED_FROM:
            from concurrent.futures import ThreadPoolExecutor

            from ..workers.cores import usable_cores

            executor = ThreadPoolExecutor(usable_cores())
            try:
                list(executor.map(lambda file: self.matches(file[0], "", file[1]), unknown))
            finally:
                executor.shutdown(cancel_futures=True)

    def learn(self, known: Known) -> None:
        self._confirmed.update(known)

    def save(self, staging: str, *, keep_unseen: bool) -> None:
        known = self._stored | self._confirmed if keep_unseen else self._confirmed
        if self._state and known != self._stored:
            body = msgspec.msgpack.encode(known)
            write_atomically(self._state, _header(body) + body, staging)

    def _read(self, path: str) -> None:
        before, digest = hash_file(path)
        self._answers[path] = digest
        if before and digest:
            self._confirmed[os.fsencode(path)] = before, digest


def _header(body: bytes) -> bytes:
    return _STATE_TAG + zlib.crc32(body).to_bytes(4, "little")


def _load(path: str) -> Known:
    if signature(path) is None:
        return {}
    try:
        with open(path, "rb") as file:
            header, body = file.read(len(_header(b""))), file.read()
        return msgspec.msgpack.decode(body, type=Known) if header == _header(body) else {}
    except (OSError, ValueError):
        return {}
