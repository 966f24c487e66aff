"""The table of accessors: bounds are checked for all at once, and many can be read in one gather."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ...formats.arrays import Array, Floats, Ints, offsets_of
from ...native.compiler.accessor_table import locate_accessors
from ...native.compiler.components import gather_accessors
from ..errors import Refusal, breach, check_reference
from .buffers import Views
from .schema import ACCESSORS, SHAPES, Document, Sparse

BYTE, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT, FLOAT = 5120, 5121, 5122, 5123, 5125, 5126
NORMALIZED = 8  # Added to a component type, to name both facts with one number.

_DTYPES = [np.dtype(name) for name in ("i1", "u1", "<i2", "<u2", "<i4", "<u4", "<f4")]  # From BYTE on.
_COMPONENT_NAMES = ("byte", "unsigned byte", "short", "unsigned short", "int", "unsigned int", "float")
_WIDTHS = np.array(list(SHAPES.values()))
_TYPES = {width: name for name, width in SHAPES.items()}


def as_floats(values: Array, normalized: bool) -> Floats:
    if values.dtype.kind == "f":
        return values
    floats = values.astype(np.float32)
    if normalized:
        floats /= np.float32(np.iinfo(values.dtype).max)
        np.maximum(floats, -1, out=floats)
    return floats


def take_rows(values: Array, order: Ints) -> Array:
    """`values[order]`. Whole rows move as single items, which is several times faster, strided or not."""
    if values.flags.c_contiguous and values.flags.aligned:
        return values.take(order, axis=0)
    items = values.view(f"V{values.shape[1] * values.itemsize}")[:, 0]
    rows: Array = items[order].view(values.dtype).reshape(-1, values.shape[1])
    return rows


class Accessors:
    def __init__(self, document: Document, views: Views) -> None:
        self.views = views
        self._dense: dict[int, Array] = {}  # Primitives often share their sparse morph targets.
        # A record is decoded when it is asked for, so what every file needs is read from the columns.
        self.records, own = document.accessors, ACCESSORS.columns([document.accessors])
        self.bounded = own["min"] & own["max"]
        self.table = locate_accessors(
            view_ids=own["buffer_view"],
            offsets=own["byte_offset"],
            counts=own["count"],
            widths=_WIDTHS.take(own["type"]),
            formats=own["component_type"] + NORMALIZED * own["normalized"],
            sparse=own["sparse"],
            view_owners=views.owners,
            view_offsets=views.offsets,
            view_lengths=views.lengths,
            view_strides=views.strides,
            sound_views=views.sound,
        )
        self._sources, self._strides = self.table[0], self.table[3]
        self.counts, self.shapes, self.formats, self.sound, self.strided = self.table[4:]  # The last two are 0 or 1.
        self._sizes = self.counts * self.shapes

    def __len__(self) -> int:
        return len(self.counts)

    def dtype(self, index: int) -> np.dtype[Any]:
        return _DTYPES[self.records[index].component_type - BYTE]

    def has_format(self, index: int, types: Collection[str], formats: Collection[int]) -> bool:
        return _TYPES[self.shapes.item(index)] in types and self.formats.item(index) in formats

    def is_normalized(self, index: int) -> bool:
        return bool(self.formats.item(index) > FLOAT)

    def is_sound(self, index: int) -> bool:
        """Whether it exists, and is known to have all its data."""
        return bool(0 <= index < len(self.sound) and self.sound.item(index))

    def describe(self, index: int) -> str:
        record = self.records[index]
        component = _COMPONENT_NAMES[record.component_type - BYTE]
        return f"{record.type} of {'normalized ' if record.normalized else ''}{component}"

    def check(self, index: int, pointer: str) -> None:
        """Refuse an accessor that does not exist, or whose data is not all there."""
        if self.is_sound(index):
            return
        check_reference(index, len(self), pointer, "accessor")
        record, pointer = self.records[index], f"/accessors/{index}"
        if record.count == 0:
            raise Refusal("VALUE_NOT_IN_RANGE", f"{pointer}/count", f"accessor {index} has no element")
        row_bytes, stride = self.dtype(index).itemsize * SHAPES[record.type], int(self._strides[index])
        end = record.byte_offset + stride * (record.count - 1) + row_bytes
        view = self.views.bytes_of(record.buffer_view, f"{pointer}/bufferView", end)
        if stride < row_bytes:
            message = f"accessor {index} has elements of {row_bytes} bytes in a view with a stride of {stride}"
            raise Refusal("ACCESSOR_SMALL_BYTESTRIDE", pointer, message)
        if end <= len(view):
            self.sound[index] = True
            return
        message = f"the {record.count:,} elements of accessor {index} end at byte {end:,} of a view of {len(view):,}"
        raise Refusal("ACCESSOR_TOO_LONG", pointer, message)

    def rows(self, index: int) -> Array:
        """A checked accessor as (count, width) in its own component type. The result must not be written to."""
        source, owner, start, stride, count, width, format_, _, _ = self.table[:, index].tolist()
        shape, dtype = (count, width), _DTYPES[(format_ - BYTE) % NORMALIZED]
        if owner >= 0:
            values: Array = np.ndarray(shape, dtype, self.views.buffers[owner], start, (stride, dtype.itemsize))
            if source >= 0:  # It is not sparse.
                return values
        if index in self._dense:
            return self._dense[index]
        self.views.spend(count * width * dtype.itemsize, f"/accessors/{index}")
        values = values.copy() if owner >= 0 else np.zeros(shape, dtype)
        if (sparse := self.records[index].sparse) is not None:
            self._patch(values, sparse, f"/accessors/{index}/sparse")
        self._dense[index] = values
        return values

    def gather(self, indices: Ints, pointer: str) -> tuple[Floats, Ints]:
        """The components of many checked accessors, end to end, as float32, and where each accessor's start."""
        sizes = self._sizes.take(indices)
        self.views.spend(4 * int(sizes.sum(dtype=np.float64)), pointer)  # A sum of integers could wrap around.
        offsets, sources = offsets_of(sizes), self._sources.take(indices)
        values = np.empty(offsets[-1], np.float32)
        for source in np.bincount(sources + 1)[1:].nonzero()[0].tolist():
            buffer = np.frombuffer(self.views.buffers[source], np.uint8)
            fits = gather_accessors(
                values=values, offsets=offsets, chosen=indices, table=self.table, buffer=buffer, source=source
            )
            assert fits
        for at in (sources < 0).nonzero()[0].tolist():
            index = int(indices[at])
            values[offsets[at] : offsets[at + 1]] = as_floats(self.rows(index), self.is_normalized(index)).ravel()
        return values, offsets

    def _patch(self, values: Array, sparse: Sparse, pointer: str) -> None:
        def read(view: int, offset: int, dtype: np.dtype[Any], count: int, part: str) -> Array:
            data = self.views.bytes_of(view, f"{pointer}/{part}/bufferView")[offset:]
            if len(data) < count * dtype.itemsize:
                raise Refusal("ACCESSOR_TOO_LONG", f"{pointer}/{part}", f"the sparse {part} run past their view's end")
            return np.frombuffer(data, dtype, count)

        if sparse.count == 0:
            return
        where, what = sparse.indices, sparse.values
        places = read(
            where.buffer_view, where.byte_offset, _DTYPES[where.component_type - BYTE], sparse.count, "indices"
        )
        if places.max() >= len(values):
            message = f"a sparse index is {places.max()} in an accessor of {len(values)} elements"
            raise Refusal("ACCESSOR_SPARSE_INDEX_OOB", pointer, message)
        if (places[1:] <= places[:-1]).any() and len(np.unique(places)) < len(places):
            code, change = "ACCESSOR_SPARSE_INDICES_NON_INCREASING", "its last value counts"
            self.views.findings.append(breach(code, pointer, "a sparse index is listed twice", change))
        patches = read(what.buffer_view, what.byte_offset, values.dtype, sparse.count * values.shape[1], "values")
        values[places] = patches.reshape(sparse.count, -1)
