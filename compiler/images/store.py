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


class RecentImages(ImageStore):
    """For a process that compiles many models and has no folder. Those that were used longest ago go first."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._kept: dict[str, bytes] = {}

    def result(self, key: str, work: Callable[[], bytes]) -> bytes:
        data = self._kept.pop(key) if key in self._kept else work()
        self._kept[key] = data
        while sum(map(len, self._kept.values())) > self._most_bytes:
            del self._kept[next(iter(self._kept))]
        return data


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
