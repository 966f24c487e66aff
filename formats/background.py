"""Gives spare cores work on a large model. The kernels, hashlib, zstandard and numpy's loops all release the GIL."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
Part = TypeVar("Part")

_WORTH_A_THREAD = 8 << 20  # Bytes.
_MOST_THREADS = 8
_cores = os.cpu_count() or 1


def share_cores(count: int) -> None:
    """Say how many cores this process has to itself. A build's workers share theirs out."""
    global _cores
    _cores = count


def in_background(work: Callable[[], T], data_bytes: int) -> Callable[[], T]:
    """Return a function that gives the work's result or raises its error. Work on little data waits for that call."""
    if data_bytes < _WORTH_A_THREAD:
        return work
    from concurrent.futures import ThreadPoolExecutor
    from contextvars import copy_context

    thread = ThreadPoolExecutor(1)
    try:
        return thread.submit(copy_context().run, work).result  # The context holds numpy's error state.
    except RuntimeError:  # No thread can start, as under a tight memory cap.
        return work
    finally:
        thread.shutdown(wait=False)


def in_threads(work: Callable[[Part], T], parts: Sequence[Part]) -> list[T]:
    """The work's result for each part."""
    count = min(_cores, _MOST_THREADS, len(parts))
    if count > 1:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(count) as threads:
            try:
                results = threads.map(work, parts)
            except RuntimeError:  # No thread can start, as under a tight memory cap.
                results = map(work, parts)
            return list(results)
    return [work(part) for part in parts]
