"""The document's long arrays of small objects, as columns. A file with many clips has tens of thousands of them.

A kernel reads the records that are plain. msgspec decodes each other one, and any that is asked for by its index.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
import numpy as np

from ...formats.arrays import Ints, offsets_of
from ...native.compiler import record_scanner as scanner

T = TypeVar("T")

Columns = dict[str, Ints]  # By attribute, such as "target.node". Each is int64.


class _Field(NamedTuple):
    attribute: str
    key: str
    rule: tuple[int, int, int, bool, int]  # A ScanRule.
    number: Callable[[Any], int]  # What the column holds for a decoded value.


class _Scan(NamedTuple):
    text: bytearray
    offsets: Ints  # Where each array's records start, then their total.
    spans: Ints  # (2, records)
    columns: Columns
    decoded: dict[int, Any]


class Rows(Sequence[T]):
    """One array of the document. It cannot be edited: put a list in its place."""

    def __init__(self, decode: Callable[[bytearray], T], scan: _Scan, start: int, stop: int) -> None:
        self._decode, self.scan, self._places = decode, scan, range(start, stop)

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        at, scan = self._places[index], self.scan
        if (record := scan.decoded.get(at)) is None:
            record = scan.decoded[at] = self._decode(scan.text[scan.spans.item(0, at) : scan.spans.item(1, at)])
        return record


class Table(Generic[T]):
    """How records of one type become columns.

    A number or a boolean stands for itself. A string stands for its place in `words`, or their count if it has none.
    Any other field is 1 where it is present.
    """

    def __init__(self, record: type[T], **words: Sequence[str]) -> None:
        self._record, self._words = record, words

    def read(self, arrays: Sequence[msgspec.Raw]) -> list[Rows[T]]:
        """Raises msgspec's error, or UnicodeDecodeError, unless each is an array of valid records."""
        text = bytearray().join([*arrays, bytes(scanner.NAME_BYTES)])
        rules, names, top, shortest = self._description
        table, spans, plain, offsets, whole = scanner.scan_records(
            capacity=len(text) // shortest,
            arrays=len(arrays),
            text=np.frombuffer(text, np.uint8),
            rules=rules,
            top=top,
            names=names,
        )
        if not whole:
            raise msgspec.ValidationError(f"Expected an array of {self._record.__name__}")
        starts = offsets.tolist()
        columns = {field.attribute: table[at, : starts[-1]] for at, field in enumerate(self._fields)}
        scan = _Scan(text, offsets, spans, columns, {})
        if np.count_nonzero(plain[: starts[-1]]) < starts[-1]:
            others, rows = np.flatnonzero(~plain[: starts[-1]]), Rows(self._decode, scan, 0, starts[-1])
            for attribute, column in self._columns_of([rows[at] for at in others.tolist()]).items():
                columns[attribute][others] = column
        return [Rows(self._decode, scan, start, stop) for start, stop in pairwise(starts)]

    def columns(self, arrays: Sequence[Sequence[T]]) -> Columns:
        """For all the arrays of one `read`, end to end. Any of them may since have given way to a list."""
        scan = _scan_behind(arrays)
        return scan.columns if scan else self._columns_of(list(chain.from_iterable(arrays)))

    def offsets(self, arrays: Sequence[Sequence[T]]) -> Ints:
        """Where each array starts in the `columns`, then their length."""
        scan = _scan_behind(arrays)
        return scan.offsets if scan else offsets_of(list(map(len, arrays)))

    def _columns_of(self, records: list[T]) -> Columns:
        return {
            field.attribute: np.fromiter(map(field.number, map(attrgetter(field.attribute), records)), np.int64)
            for field in self._fields
        }

    @cached_property
    def _decode(self) -> Callable[[bytearray], T]:
        return msgspec.json.Decoder(self._record).decode

    @cached_property
    def _fields(self) -> list[_Field]:
        return _fields_of(self._record, self._words)

    @cached_property
    def _description(self) -> tuple[Ints, Ints, int, int]:
        """The kernel's rules and names, how many fields are the record's own, and the bytes of the shortest record."""
        names = [*(field.key for field in self._fields), *chain.from_iterable(self._words.values())]
        padded = np.array([f'{name}"' for name in names], f"S{scanner.NAME_BYTES}").view(np.uint8)
        rules = np.array([field.rule for field in self._fields], np.int64)
        shortest = 1 + sum(len(f'"{field.key}":0,') for field in self._fields if field.rule[3])
        top = sum("." not in field.attribute for field in self._fields)
        return rules, padded.reshape(len(names), -1), top, shortest


def _scan_behind(arrays: Sequence[Sequence[Any]]) -> _Scan | None:
    """None if one of the arrays has given way to a list."""
    if not (arrays and isinstance(first := arrays[0], Rows) and len(set(map(type, arrays))) == 1):
        return None
    assert len(arrays) + 1 == len(first.scan.offsets)
    return first.scan


def _fields_of(record: type, words: Mapping[str, Sequence[str]]) -> list[_Field]:
    """The schema's fields, and after them those of each object that is required within it."""
    kinds = msgspec.inspect
    declared: list[tuple[str, Any]] = [("", field) for field in getattr(kinds.type_info(record), "fields", ())]
    inner = {}
    for prefix, field in declared:  # It grows on the way.
        if isinstance(field.type, kinds.StructType) and field.required:
            inner[prefix + field.name] = len(declared), len(declared) + len(field.type.fields)
            declared += [(f"{prefix}{field.name}.", each) for each in field.type.fields]
    first_words = dict(zip(words, np.cumsum([len(declared), *map(len, words.values())]).tolist(), strict=False))

    fields = []
    for prefix, field in declared:
        attribute, bounds = prefix + field.name, (0, 0)
        number: Callable[[Any], int] = int
        if field.name in words:
            kind, known, first = scanner.WORD, words[field.name], first_words[field.name]
            bounds, number = (first, first + len(known)), _place_in(known)
        elif isinstance(field.type, kinds.IntType):
            kind, bounds = scanner.INTEGER, (field.type.ge or 0, field.type.le or 0)
        elif isinstance(field.type, kinds.BoolType):
            kind = scanner.BOOLEAN
        elif isinstance(field.type, kinds.RawType):
            kind, number = scanner.ANYTHING, bool
        else:
            kind, number = scanner.OBJECT if attribute in inner else scanner.NOTHING, bool
            bounds = inner.get(attribute, bounds)
        rule = kind, *bounds, field.required, 0 if field.required else number(field.default)
        fields.append(_Field(attribute, field.encode_name, rule, number))
    return fields


def _place_in(words: Sequence[str]) -> Callable[[str], int]:
    places = {word: place for place, word in enumerate(words)}
    return lambda word: places.get(word, len(words))
