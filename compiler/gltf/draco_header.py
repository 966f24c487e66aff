"""The counts at the start of a Draco stream, read without decoding it. See the Draco bitstream specification, 2.2."""

from typing import NamedTuple

_MESH = 1  # The geometry type; 0 is a point cloud.
_SEQUENTIAL, _EDGEBREAKER = 0, 1
_HAS_METADATA = 0x8000
_MAX_METADATA_FIELDS = 10_000


class DracoFault(ValueError):
    """The message completes "the Draco data"."""


class DracoCounts(NamedTuple):
    triangles: int
    vertices: int  # With edgebreaker, before seams split them.
    seamed_attributes: int  # Each has a connectivity table of its own.


class _Cursor:
    def __init__(self, stream: memoryview) -> None:
        self._stream, self._at = stream, 0

    def take(self, count: int) -> memoryview:
        self._at += count
        if self._at > len(self._stream):
            raise DracoFault("is cut off in its header")
        return self._stream[self._at - count : self._at]

    def fixed(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def varint(self) -> int:
        value = 0
        for shift in range(0, 35, 7):
            byte = self.fixed(1)
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise DracoFault("has a count of more than 32 bits")


def draco_counts(stream: memoryview) -> DracoCounts:
    cursor = _Cursor(stream)
    if bytes(stream[:5]) != b"DRACO":
        raise DracoFault('does not start with "DRACO"')
    major, minor, kind, method = cursor.take(9)[5:]
    if kind != _MESH:
        raise DracoFault("is a point cloud, not a mesh")
    if major != 2 or minor > 2:
        raise DracoFault(f"has bitstream version {major}.{minor}; versions 2.0 to 2.2 are read")
    if cursor.fixed(2) & _HAS_METADATA:
        _skip_metadata(cursor)
    if method == _SEQUENTIAL:
        triangles, vertices = (cursor.varint() if minor == 2 else cursor.fixed(4) for _ in range(2))
        return DracoCounts(triangles, vertices, 0)
    if method != _EDGEBREAKER:
        raise DracoFault(f"has the unknown encoding method {method}")
    cursor.take(1)  # The kind of traversal.
    if minor < 2:
        cursor.varint()  # Vertices that the encoder added.
    vertices, triangles = cursor.varint(), cursor.varint()
    return DracoCounts(triangles, vertices, cursor.fixed(1))


def _skip_metadata(cursor: _Cursor) -> None:
    """A tree for each of some attributes, after its id, and then one for the mesh."""
    fields, attributes = 0, cursor.varint()
    for tree in range(attributes + 1):
        if tree < attributes:
            cursor.varint()
        pending = 1
        while pending:
            entries = cursor.varint()
            if (fields := fields + 1 + entries) > _MAX_METADATA_FIELDS:
                raise DracoFault(f"has more than {_MAX_METADATA_FIELDS:,} fields of metadata")
            for _ in range(entries):
                cursor.take(cursor.fixed(1))  # The key, and then the value.
                cursor.take(cursor.varint())
            if pending := pending - 1 + cursor.varint():
                cursor.take(cursor.fixed(1))  # The name of the next branch.
