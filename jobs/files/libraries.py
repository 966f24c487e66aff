"""Finds the bodies of each library: the sources that name it with --clips."""

import functools
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import msgspec

from ...compiler.files import FileProblem
from ...formats.manifest import Body
from ...formats.names import composed
from .inputs import InputReader

# Those options of a body that decide its nodes, its skins and its tolerance. The others move no vertex far enough to
# change what a rounded key does to it, so a library need not be compiled again for them.
_BODY_OPTIONS = ("fit", "profile", "tolerance", "unit_scale", "scene")


def body_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in _BODY_OPTIONS if name in options}


class BodyFile(NamedTuple):
    path: str
    root: str  # The source folder, which its URIs must stay inside.
    options: dict[str, Any]

    def read(self, reader: InputReader, stored: Callable[[str], str]) -> Body:
        """`stored` gives a path as the job is to have it. Raises FileProblem."""
        content = msgspec.structs.asdict(reader.read(self.path, self.root))
        root = None if os.path.dirname(self.path) == self.root else stored(self.root)
        return Body(stored(self.path), options=self.options, root=root, **content)


def identity(path: str) -> str:
    """The same for every way of naming one file."""
    return os.path.normcase(composed(os.path.realpath(path)))


class Libraries:
    def __init__(self) -> None:
        self._identity = functools.cache(identity)
        self._bodies: dict[str, dict[str, BodyFile]] = {}

    def note(self, body: BodyFile, clips: Iterable[str]) -> None:
        for library in clips:
            self._bodies.setdefault(self._identity(library), {}).setdefault(self._identity(body.path), body)

    def bodies_of(self, source: str) -> tuple[BodyFile, ...]:
        """In the order of their paths. A file is no body of itself."""
        if not self._bodies:
            return ()
        own = self._identity(source)
        return tuple(body for name, body in sorted(self._bodies.get(own, {}).items()) if name != own)


def read_bodies(bodies: Iterable[BodyFile], reader: InputReader, stored: Callable[[str], str]) -> tuple[Body, ...]:
    """One that cannot be read is refused for that itself, and must not take the library with it."""
    found = []
    for body in bodies:
        try:
            found.append(body.read(reader, stored))
        except FileProblem:
            continue
    return tuple(found)
