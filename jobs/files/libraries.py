"""Finds the bodies of each library, which are the sources that name it with --clips, and what it lends them."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec

from ...compiler.files import FileProblem
from ...formats.manifest import Body, LentClips
from ...formats.names import composed
from .inputs import InputReader

# Those options of a body that decide its nodes, its skins and its tolerance. The others move no vertex far enough to
# change what a rounded key does to it, so a library need not be compiled again for them.
_BODY_OPTIONS = ("fit", "profile", "tolerance", "unit_scale", "scene")
_RETARGETING_OPTIONS = ("fit", "unit_scale", "scene", "joint_map")

_Read = TypeVar("_Read")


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


class LentFile(NamedTuple):
    """As a LentClips, before it is read."""

    path: str
    library: int
    options: dict[str, Any]

    def read(self, reader: InputReader, stored: Callable[[str], str]) -> LentClips:
        content = msgspec.structs.asdict(reader.read(self.path, os.path.dirname(self.path)))
        return LentClips(stored(self.path), self.library, self.options, **content)


def identity(path: str) -> str:
    """The same for every way of naming one file."""
    return os.path.normcase(composed(os.path.realpath(path)))


class Libraries:
    def __init__(self) -> None:
        self._identity = functools.cache(identity)
        self._bodies: dict[str, dict[str, BodyFile]] = {}
        self._added: dict[str, tuple[Sequence[str], dict[str, Any]]] = {}

    def note(self, body: BodyFile, clips: Iterable[str]) -> None:
        for library in clips:
            self._bodies.setdefault(self._identity(library), {}).setdefault(self._identity(body.path), body)

    def note_added(self, source: str, add_clips: Sequence[str], options: Mapping[str, Any]) -> None:
        retargeting = {name: options[name] for name in _RETARGETING_OPTIONS if name in options}
        self._added[self._identity(source)] = add_clips, retargeting

    def lent_through(self, clips: Sequence[str]) -> tuple[LentFile, ...]:
        """The files of --add-clips of those among `clips` that are sources."""
        found = (self._added.get(self._identity(library), ((), {})) for library in clips) if self._added else ()
        return tuple(
            LentFile(os.path.abspath(path), number, options)
            for number, (paths, options) in enumerate(found)
            for path in paths
        )

    def bodies_of(self, source: str) -> tuple[BodyFile, ...]:
        """In the order of their paths. A file is no body of itself."""
        if not self._bodies:
            return ()
        own = self._identity(source)
        return tuple(body for name, body in sorted(self._bodies.get(own, {}).items()) if name != own)


def read_bodies(bodies: Iterable[BodyFile], reader: InputReader, stored: Callable[[str], str]) -> tuple[Body, ...]:
    return _readable(functools.partial(body.read, reader, stored) for body in bodies)


def read_lent(files: Iterable[LentFile], reader: InputReader, stored: Callable[[str], str]) -> tuple[LentClips, ...]:
    return _readable(functools.partial(file.read, reader, stored) for file in files)


def _readable(readings: Iterable[Callable[[], _Read]]) -> tuple[_Read, ...]:
    """A file that cannot be read refuses the source whose own input it is, and must not take its partner with it."""
    found = []
    for read in readings:
        with contextlib.suppress(FileProblem):
            found.append(read())
    return tuple(found)
