"""Starts workers as copies of this process, so that Python starts and the compiler loads once for them all.

Only Linux allows that safely, and only while the process has one thread. Elsewhere the pool starts new processes.
"""

import contextlib
import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import NoReturn, TypeVar

from .worker import receive, send, serve

Item = TypeVar("Item")

# The number that mallopt has for each of glibc's environment variables, which are read only when a program starts.
_MALLOC_OPTIONS = {"MALLOC_TRIM_THRESHOLD_": -1, "MALLOC_MMAP_THRESHOLD_": -3, "MALLOC_ARENA_MAX": -8}


class Copy:
    """A forked worker, with what the pool uses of `subprocess.Popen`."""

    def __init__(self, pid: int, requests: int, answers: int) -> None:
        self.pid, self.stdin, self.stdout = pid, os.fdopen(requests, "wb"), os.fdopen(answers, "rb")
        self._status: int | None = None

    def poll(self) -> int | None:
        return self._reap(os.WNOHANG)

    def wait(self) -> int:
        return self._reap(0) or 0

    def kill(self) -> None:
        if self.poll() is None:  # Once it has been reaped, its number may be another's.
            os.kill(self.pid, signal.SIGKILL)

    def _reap(self, flags: int) -> int | None:
        if self._status is None:
            try:
                ended, status = os.waitpid(self.pid, flags)
                self._status = os.waitstatus_to_exitcode(status) if ended else None
            except ChildProcessError:  # Whoever started this program had SIGCHLD ignored.
                self._status = 0
        return self._status


def can_fork() -> bool:
    try:
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


def fork_workers(count: int, preload: Sequence[str], environment: Mapping[str, str]) -> list[Copy]:
    """Up to `count`. Whatever stops one here will stop a new process too, and is reported then."""
    copies: list[Copy] = []
    if count > 0 and can_fork() and _loaded(preload) and can_fork():  # A library may start threads as it loads.
        gc.freeze()  # A collection would write to every object, and so copy every page.
        sys.stdout.flush()
        sys.stderr.flush()
        with contextlib.suppress(OSError):
            while len(copies) < count:
                copies.append(_fork(partial(_serve, environment)))
    return copies


@contextlib.contextmanager
def meanwhile(work: Callable[[], Iterable[Item]]) -> Iterator[list[Item]]:
    """A copy of this process goes through `work` until the block ends, or it fails, or its items have filled a pipe.

    The list then holds the items that it made. Use this only where `can_fork`, for work that may be left undone.
    """
    items: list[Item] = []
    try:
        copy = _fork(partial(_send_all, work))
    except OSError:
        yield items
        return
    with copy.stdin, copy.stdout:
        try:
            yield items
        finally:
            copy.kill()
            copy.wait()
        items += map(pickle.loads, iter(partial(receive, copy.stdout), None))


def _send_all(work: Callable[[], Iterable[object]]) -> None:
    with open(1, "wb") as pipe:
        for item in work():
            send(pipe, pickle.dumps(item, pickle.HIGHEST_PROTOCOL))


def _loaded(modules: Sequence[str]) -> bool:
    gc.disable()
    try:
        for module in modules:
            import_module(module)
    except Exception:
        return False
    finally:
        gc.enable()
    return True


def _fork(main: Callable[[], None]) -> Copy:
    (their_requests, our_requests), (our_answers, their_answers) = os.pipe(), os.pipe()
    if not (pid := os.fork()):
        _become_a_copy(their_requests, their_answers, main)
    os.close(their_requests)
    os.close(their_answers)
    return Copy(pid, our_requests, our_answers)


def _become_a_copy(requests: int, answers: int, main: Callable[[], None]) -> NoReturn:
    try:
        os.setpgid(0, 0)
        os.dup2(requests, 0)
        os.dup2(answers, 1)
        os.closerange(3, max(map(int, os.listdir("/proc/self/fd"))) + 1)  # Among them, the other copies' pipes.
        main()
    finally:
        os._exit(1)  # Never back into the parent's code.


def _serve(environment: Mapping[str, str]) -> None:
    import ctypes

    mallopt = getattr(ctypes.CDLL(None), "mallopt", None)
    for name, option in _MALLOC_OPTIONS.items():
        if mallopt and name not in os.environ:
            mallopt(option, int(environment[name]))
    serve([])
