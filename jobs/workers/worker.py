"""A worker process: runs the calls that arrive on standard input, one at a time, and answers on standard output."""

import contextlib
import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial
from importlib import import_module
from queue import SimpleQueue
from typing import IO

from ...formats.background import share_cores
from ...formats.errors import OptionError, SetupError

READY, RETURNED, RAISED, FAILED, NO_MEMORY = range(5)

_LENGTH_BYTES = 8
_PR_SET_PDEATHSIG = 1
_YOUNG_OBJECTS = 100_000  # Between collections. A glTF document is a great many objects, and none is in a cycle.


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES, "little"))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """The next message, or None once the other side has gone."""
    length = int.from_bytes(pipe.read(_LENGTH_BYTES), "little")
    message = pipe.read(length)
    return message if length and len(message) == length else None


def serve(preload: list[str]) -> None:
    requests, answers = _take_pipes()
    gc.disable()
    next_request = partial(receive, requests) if _die_with_parent() else _listen(requests)
    for module in preload:
        import_module(module)
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    gc.enable()
    with contextlib.suppress(OSError):
        send(answers, pickle.dumps((READY, None)))  # Fails if the parent ended before the kernel was watching.
        while (request := next_request()) is not None:
            send(answers, _answer(request))
    os._exit(0)


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off the standard streams, so that a library that prints cannot garble an answer."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, answers


def _die_with_parent() -> bool:
    """Whether the kernel will end this process with its parent, as Linux does, even in the midst of native code."""
    if sys.platform != "linux":
        return False
    import ctypes

    return not ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)


def _listen(requests: IO[bytes]) -> Callable[[], bytes | None]:
    """Read ahead on a thread, to notice the parent's end during a task. Each request then interrupts a task."""
    inbox: SimpleQueue[bytes] = SimpleQueue()

    def read() -> None:
        try:
            while (message := receive(requests)) is not None:
                inbox.put(message)
        finally:
            os._exit(0)  # The pipe closes when the parent ends, however it ends.

    threading.Thread(target=read, daemon=True).start()
    return inbox.get


def _answer(request: bytes) -> bytes:
    try:
        function, task, cores = pickle.loads(request)
        share_cores(cores)
        return pickle.dumps((RETURNED, function(task)), pickle.HIGHEST_PROTOCOL)
    except (OptionError, SetupError) as error:
        return pickle.dumps((RAISED, error))
    except MemoryError:
        return pickle.dumps((NO_MEMORY, None))
    except Exception as error:
        import traceback

        place = traceback.extract_tb(error.__traceback__)[-1]
        text = f"{type(error).__name__}: {error} ({os.path.basename(place.filename)}:{place.lineno})"
        return pickle.dumps((FAILED, text.encode(errors="backslashreplace").decode()))
