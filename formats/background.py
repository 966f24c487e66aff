"""Gives a second core work on a large model. hashlib, zstandard and numpy's loops all release the GIL."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_WORTH_A_THREAD = 8 << 20  # Bytes.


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
