"""One build at a time in an output folder, with nothing but mkdir and a listing, which every file system has.

A build makes a folder of its own, and holds the lock if it then sees no other build's. It keeps that folder's time
fresh; one that has gone stale, or whose process has ended, is removed. Everything that a build publishes is renamed
out of its folder, so a build that was only suspended and has lost the lock can no longer publish.
"""

import contextlib
import os
import sys
import threading
import time
import zlib
from collections.abc import Callable
from typing import Self

from ...formats.errors import SetupError

STALE_SECONDS = 15.0

_BEAT_SECONDS = 1.0
_PREFIX = "run-"


class FolderLock:
    def __init__(self, work_folder: str, on_wait: Callable[[], None] | None = None) -> None:
        self.token = f"{_machine()}-{os.getpid()}-{os.urandom(4).hex()}"
        self.staging = os.path.join(work_folder, _PREFIX + self.token)
        self._work_folder = work_folder
        self._on_wait = on_wait
        self._released = threading.Event()

    def __enter__(self) -> Self:
        on_wait = self._on_wait
        while not self._try():
            if on_wait:
                on_wait()
                on_wait = None
            time.sleep(0.02 + os.urandom(1)[0] / 2000)  # At random, so that two newcomers do not keep meeting.
        threading.Thread(target=self._beat, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._released.set()
        _remove(self.staging)

    def check(self) -> None:
        if not os.path.isdir(self.staging):
            raise SetupError("this build lost its output folder: it was removed, or taken over by another build")

    def _try(self) -> bool:
        os.mkdir(self.staging)
        now = os.stat(self.staging).st_mtime  # The file system's clock, which on a share is not this machine's.
        with os.scandir(self._work_folder) as listing:
            others = [item for item in listing if item.name.startswith(_PREFIX) and item.path != self.staging]
        if any(_is_live(item, now) for item in others):
            _remove(self.staging)
            return False
        for item in others:
            _remove(item.path)
        return True

    def _beat(self) -> None:
        while not self._released.wait(_BEAT_SECONDS):
            with contextlib.suppress(OSError):
                os.utime(self.staging)


def _machine() -> str:
    """Equal only where process ids mean the same; containers on one host have different ones."""
    if sys.platform == "win32":
        return "windows"
    namespace = ""
    with contextlib.suppress(OSError):
        namespace = os.readlink("/proc/self/ns/pid")
    return f"{zlib.crc32(os.fsencode(os.uname().nodename + namespace)):08x}"


def _is_live(ticket: os.DirEntry[str], now: float) -> bool:
    try:
        if not ticket.is_dir(follow_symlinks=False) or abs(now - ticket.stat().st_mtime) > STALE_SECONDS:
            return False
        _, machine, pid, _ = ticket.name.split("-")
        if machine == _machine() and sys.platform != "win32":  # There, signal 0 is not a mere question.
            os.kill(int(pid), 0)
    except PermissionError:
        return True  # Another user's build.
    except (OSError, ValueError, OverflowError):
        return False
    return True


def _remove(ticket: str) -> None:
    with contextlib.suppress(OSError):
        if not os.path.islink(ticket):
            for name in os.listdir(ticket):
                os.unlink(os.path.join(ticket, name))
            os.rmdir(ticket)
