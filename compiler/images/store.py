"""Where encoded images are kept between compiles. A build lends its own store; without one, nothing is kept."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class ImageStore:
    def result(self, key: str, work: Callable[[], bytes]) -> bytes:
        """What `work` gives, or gave before for this key of 64 hex digits."""
        return work()

    def announce(self, text: str) -> None:
        """Long work begins."""


_lent: ContextVar[ImageStore | None] = ContextVar("image_store", default=None)


def image_store() -> ImageStore:
    return _lent.get() or ImageStore()


@contextmanager
def lending(store: ImageStore) -> Iterator[None]:
    token = _lent.set(store)
    try:
        yield
    finally:
        _lent.reset(token)
