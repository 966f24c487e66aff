"""A pool of worker processes, in which a task that crashes, hangs or runs out of memory fails alone.

The standard library's pools break as a whole when a worker dies, cannot stop one task, and either always fork or
import the caller's main module again. This one uses child processes and pipes, which behave alike on every system.
"""

import contextlib
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from queue import Empty, SimpleQueue
from typing import IO, TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

from ...formats.errors import SetupError
from . import worker as protocol
from .cores import usable_cores
from .forking import Copy, can_fork, fork_workers

if TYPE_CHECKING:
    from subprocess import Popen

    from ...formats.findings import Finding

Task = TypeVar("Task")
Result = TypeVar("Result")

_START_SECONDS = 60.0
_START_ATTEMPTS = 3  # For each worker, in a row.
_SHORT_TASK_SECONDS = 0.25  # Behind longer tasks nothing is queued, since another worker may be free sooner.
_POLL_SECONDS = 0.25  # Windows delivers Ctrl-C only between waits.
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    # glibc would hand each freed array back to the kernel, and the next task would fault the same pages in again.
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "MALLOC_ARENA_MAX": "1",
}
# Ctrl-C goes to the terminal's process group. Workers stay out of it, and the parent decides what follows.
_OWN_GROUP: dict[str, Any] = {"creationflags": 0x200} if os.name == "nt" else {"process_group": 0}
_BOOT = (
    f"import os, sys; sys.path[:] = sys.argv[1].split(os.pathsep); import {protocol.__name__} as w; "
    "w.serve(sys.argv[2:])"
)
_HINTS = {
    "WORKER_CRASHED": "Run it again. If the system killed the worker for its memory, lower -j.",
    "WORKER_TIMEOUT": "Raise --timeout, or pass 0 for no limit.",
    "OUT_OF_MEMORY": "Lower -j, or use a machine with more memory.",
    "WORKER_FAILED": "This is a fault in rigc. Please report it, with the file if you can.",
}


class WorkerFailure(NamedTuple):
    """Stands in for the result of a task that gave none."""

    code: str
    message: str

    def finding(self) -> "Finding":
        from ...formats.findings import error  # Not at the top: a cold build starts its workers before this loads.

        return error(self.code, "", self.message, _HINTS[self.code])


def _new_process(preload: Sequence[str]) -> "Popen[bytes]":
    import subprocess

    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOT, os.pathsep.join(map(str, sys.path)), *preload],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=_ENVIRONMENT | dict(os.environ),
        **_OWN_GROUP,
    )


class _Worker:
    """One child process. Threads carry its pipes, so that a child that has stopped can never block the pool."""

    def __init__(self, process: "Popen[bytes] | Copy", events: "SimpleQueue[tuple[_Worker, bytes | None]]") -> None:
        self.process = process
        self.tasks: deque[int] = deque()  # The first is running.
        self.ready = False
        self.depth = 1
        self.since = time.monotonic()
        self.outbox: SimpleQueue[bytes | None] = SimpleQueue()
        threading.Thread(target=self._write, args=(self.process.stdin,), daemon=True).start()
        threading.Thread(target=self._read, args=(self.process.stdout, events), daemon=True).start()

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while (message := self.outbox.get()) is not None:
                protocol.send(pipe, message)

    def _read(self, pipe: IO[bytes], events: "SimpleQueue[tuple[_Worker, bytes | None]]") -> None:
        with contextlib.suppress(OSError), pipe:
            while (message := protocol.receive(pipe)) is not None:
                events.put((self, message))
        events.put((self, None))

    def kill(self) -> None:
        self.process.kill()
        self.outbox.put(None)


class WorkerPool:
    """Use as a context manager. Workers start when first needed, import `preload`, and serve until the pool closes."""

    def __init__(
        self, size: int | None = None, *, timeout: float | None = None, preload: Sequence[str] = (), fork: bool = False
    ) -> None:
        """`fork` lets the first workers be copies of this process. Only rigc's own program knows that to be safe."""
        self.size = size or usable_cores()
        self.timeout = timeout or None  # Seconds for one task.
        self.preload = preload
        self.forks = fork and can_fork()
        self._workers: list[_Worker] = []
        self._events: SimpleQueue[tuple[_Worker, bytes | None]] = SimpleQueue()
        self._failed_starts = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self, tasks: int) -> None:
        """Start as many workers as that many tasks can use. Call it early to have them load while you prepare."""
        wanted = min(tasks, self.size)
        if self.forks and not self._workers:
            self._workers = [_Worker(copy, self._events) for copy in fork_workers(wanted, self.preload, _ENVIRONMENT)]
        while len(self._workers) < wanted:
            self._workers.append(_Worker(_new_process(self.preload), self._events))

    def dismiss(self) -> None:
        """Let the workers end while you finish, so that `close` need not wait for their memory to be freed."""
        for worker in self._workers:
            worker.kill()

    def close(self) -> None:
        self.dismiss()
        workers, self._workers = self._workers, []
        for worker in workers:
            worker.process.wait()

    def run(
        self, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Result | WorkerFailure]]:
        """Yield (index, result) as tasks end. They start in the order given, so put the largest first.

        `function` is a module's top-level function. An OptionError or SetupError from it ends the whole run.
        """
        waiting = deque(range(len(tasks)))
        for worker in [worker for worker in self._workers if worker.process.poll() is not None]:
            self._workers.remove(worker)  # It died while idle, and no task is to blame.
            worker.kill()
        try:
            while waiting or any(worker.tasks for worker in self._workers):
                self.start(len(waiting) + sum(bool(worker.tasks) for worker in self._workers))
                self._hand_out(function, tasks, waiting)
                try:
                    worker, message = self._events.get(timeout=min(_POLL_SECONDS, self.timeout or _POLL_SECONDS))
                except Empty:
                    pass
                else:
                    if worker in self._workers:
                        yield from self._answered(worker, message) if message else self._retire(worker, waiting)
                if self._events.empty():
                    for worker in list(filter(self._overdue, self._workers)):
                        yield from self._retire(worker, waiting, overdue=True)
        except BaseException:
            self.close()  # Answers to abandoned tasks must not reach a later run.
            raise

    def _hand_out(self, function: Callable[[Task], object], tasks: Sequence[Task], waiting: deque[int]) -> None:
        for worker in sorted(self._workers, key=lambda worker: len(worker.tasks)):
            while waiting and len(worker.tasks) < (worker.depth if len(waiting) > self.size else 1):
                if worker.ready and not worker.tasks:
                    worker.since = time.monotonic()
                worker.tasks.append(waiting.popleft())
                request = function, tasks[worker.tasks[-1]], max(self.size // len(tasks), 1)
                worker.outbox.put(pickle.dumps(request, pickle.HIGHEST_PROTOCOL))

    def _answered(self, worker: _Worker, message: bytes) -> Iterator[tuple[int, Any]]:
        kind, value = pickle.loads(message)
        started, worker.since = worker.since, time.monotonic()
        if kind == protocol.READY:
            worker.ready, self._failed_starts = True, 0
            return
        worker.depth = 2 if worker.since - started < _SHORT_TASK_SECONDS else 1
        if kind == protocol.RAISED:
            raise value
        if kind == protocol.NO_MEMORY:
            value = WorkerFailure("OUT_OF_MEMORY", "the worker ran out of memory on this file")
        elif kind == protocol.FAILED:
            value = WorkerFailure("WORKER_FAILED", f"rigc failed on this file: {value}")
        yield worker.tasks.popleft(), value

    def _overdue(self, worker: _Worker) -> bool:
        limit = self.timeout if worker.ready else _START_SECONDS
        return bool(worker.tasks) and limit is not None and time.monotonic() - worker.since > limit

    def _retire(self, worker: _Worker, waiting: deque[int], *, overdue: bool = False) -> Iterator[tuple[int, Any]]:
        """Fail the task that the worker was running, and give the others back."""
        self._workers.remove(worker)
        worker.kill()
        ending = _describe_exit(worker.process.wait())
        culprit = worker.tasks.popleft() if worker.ready and worker.tasks else None
        waiting.extendleft(reversed(worker.tasks))
        if not worker.ready:
            self._failed_starts += 1
            if self._failed_starts >= _START_ATTEMPTS * (len(self._workers) + 1):
                raise SetupError(f"worker processes do not start: the last one {ending}")
        elif culprit is not None and overdue:
            yield culprit, WorkerFailure("WORKER_TIMEOUT", f"stopped after the time limit of {self.timeout:g} s")
        elif culprit is not None:
            yield culprit, WorkerFailure("WORKER_CRASHED", f"the worker {ending} while on this file")


def _describe_exit(status: int) -> str:
    if status >= 0:
        return f"ended with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"
