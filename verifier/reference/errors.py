"""The one error that the reference raises for a source it cannot use."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...formats.errors import RigcError


class SourceError(RigcError):
    """The source cannot be read or has no clear meaning. `code` is a finding code."""

    def __init__(self, message: str, pointer: str = "", code: str = "VERIFY_SOURCE_INVALID") -> None:
        super().__init__(message, pointer, code)
        self.message = message
        self.pointer = pointer
        self.code = code

    def __str__(self) -> str:
        return f"{self.pointer}: {self.message}" if self.pointer else self.message


@contextmanager
def reading(pointer: str) -> Iterator[None]:
    """Report JSON of the wrong shape as a SourceError at this place.

    Naming each breach of the schema is the compiler's job. Here it is enough to say where reading stopped.
    """
    try:
        yield
    except SourceError as error:
        error.pointer = error.pointer or pointer
        raise
    except KeyError as error:
        raise SourceError(f"{error} is missing or unknown", pointer) from error
    except (ArithmeticError, AttributeError, IndexError, RecursionError, TypeError, ValueError) as error:
        raise SourceError(f"a value has the wrong type or size ({error})", pointer) from error
