"""Write aside, then rename: a reader sees the old file or the new one, and never a part of either."""

import contextlib
import errno
import os
import time

from ...formats.manifest import StrPath

# Windows refuses to replace a file while a game, an indexer or a virus scanner has it open.
_RETRY_SECONDS = (0.01, 0.05, 0.2, 1.0) if os.name == "nt" else ()

FULL_OR_READ_ONLY = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)  # Every other file would fail the same way.


def write_atomically(path: StrPath, data: bytes, staging: str | None = None) -> None:
    """Make the file's folder if need be. `staging` is a folder on the same file system to write in first."""
    if os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path):
        raise OSError(errno.EINVAL, "Not a regular file", os.fspath(path))  # A rename would replace /dev/null itself.
    folder = os.path.dirname(path) or os.curdir
    if not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    aside = os.path.join(staging or folder, f".{os.urandom(8).hex()}.part")
    try:
        with open(aside, "xb") as file:
            file.write(data)
        _replace(aside, path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.unlink(aside)
        if isinstance(error, OSError):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error  # Name the file that was meant.
        raise


def check_writable(path: StrPath) -> None:
    """Raise now the OSError that `write_atomically` would for want of a folder or a right. Nothing is left behind."""
    folder = os.path.dirname(os.path.abspath(path))
    while not os.path.lexists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    probe = os.path.join(folder, f".{os.urandom(8).hex()}.part")
    try:
        open(probe, "xb").close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    os.unlink(probe)


def _replace(aside: str, path: StrPath) -> None:
    for pause in _RETRY_SECONDS:
        with contextlib.suppress(PermissionError):
            return os.replace(aside, path)
        time.sleep(pause)
    return os.replace(aside, path)
