"""Calls the C kernels through ctypes. Every array's type, shape and indices are checked before a kernel sees it.

A kernel is declared by its C parameters, in their order, one string each:

    "size vertices"                          a size_t, taken from the arrays that name it, or given by name
    "f64 limit"                              a number
    "f32 positions[vertices, 3]"             an array that is read; an axis is a number, a size, or "size + 1"
    "u32 corners[count] in 0..vertices"      one whose values are at least the first bound and below the second
    "i64 starts[tracks + 1] offsets keys"    one that rises from 0 to a size, and so cuts an array into runs
    "optional f32 weights[vertices, INFLUENCES]"    None stands for NULL; the axis is the lanes of a vertex
    "out f64 errors[vertices]"               a new array, uninitialised, which the call returns
    "inout f64 worst[nodes]"                 the caller's array, written in place
    "Skeleton skeleton"                      a pointer to a `Struct`, whose sizes hold for the call too

Arguments go by name. An input is copied if it has gaps, or a type that converts without loss.
"""

import ctypes
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .library import library

_INFLUENCES = 4  # RIG_INFLUENCES in C.
_TYPES: dict[str, Any] = {
    "size": ctypes.c_size_t,
    "bool": ctypes.c_bool,
    "u8": ctypes.c_uint8,
    "u16": ctypes.c_uint16,
    "u32": ctypes.c_uint32,
    "u64": ctypes.c_uint64,
    "i8": ctypes.c_int8,
    "i16": ctypes.c_int16,
    "i32": ctypes.c_int32,
    "i64": ctypes.c_int64,
    "f32": ctypes.c_float,
    "f64": ctypes.c_double,
}
_RESULTS = {**_TYPES, "void": None, "status": ctypes.c_int, "fault": ctypes.c_char_p}
_NUMBERS = _TYPES.keys() - {"size"}
_WHOLE = _TYPES.keys() - {"bool", "f32", "f64"}  # A number of such a type may stand for a size.
_ROLES = ("out", "inout", "optional")
_INTEGERS = (int, np.integer)
_word_at = ctypes.c_size_t.from_address
_DATA_OFFSET = object.__basicsize__  # An array's first member. numpy's binary interface fixes it, as PyArray_DATA.

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# A "fault" comes back as the name of the first check that failed, or as None.
Result = Literal["void", "status", "fault", "bool", "size", "i64", "f64"]
Sizes = dict[str, int]
Extent = tuple[str, int]  # A size's name, or "" for none, and a number that is added to it.


class KernelError(ValueError):
    """The arguments break a kernel's contract. No file should cause this: it is a fault in the caller."""


def require(holds: object, what: str) -> None:
    """For the part of a contract that a declaration cannot state."""
    if not holds:
        raise KernelError(what)


class Parameter(NamedTuple):
    name: str
    type: str
    role: str  # One of _ROLES, or "" for a plain input.
    axes: tuple[Extent, ...] | None  # None for a number or a struct.
    dtype: np.dtype[Any] | None
    bounds: tuple[Extent, Extent] | None
    total: Extent | None  # Where offsets end.

    @property
    def ctype(self) -> Any:
        return _TYPES[self.type] if self.axes is None and self.type in _TYPES else ctypes.c_void_p


class Filled:
    """A struct whose members have been checked. It keeps its arrays alive."""

    def __init__(self, struct: "Struct", memory: ctypes.Structure, sizes: Sizes, members: dict[str, Any]) -> None:
        self.kind, self.sizes, self.members = struct.name, sizes, members
        self._struct, self._memory = struct, memory
        self.address = ctypes.addressof(memory)

    def __reduce__(self) -> tuple[Any, ...]:
        """It holds addresses, so a copy is filled anew."""
        return partial(self._struct, **self.members), ()


class Struct:
    """A C struct of read-only members, for data that many calls share and that is checked once."""

    def __init__(self, name: str, *members: str, private: tuple[str, ...] = ()) -> None:
        """A `private` size does not hold for a call, which may then take two structs that differ in it."""
        self.name, self._declarations, self._private = name, members, private

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Struct, private=self._private), (self.name, *self._declarations)

    @cached_property
    def parameters(self) -> list[Parameter]:
        return [_parse(each) for each in self._declarations]

    @cached_property
    def _signature(self) -> "_Signature":
        return _Signature(self.name, self.parameters)

    @cached_property
    def _layout(self) -> type[ctypes.Structure]:
        return type(self.name, (ctypes.Structure,), {"_fields_": [(each.name, each.ctype) for each in self.parameters]})

    def __call__(self, **members: Any) -> Filled:
        for each in self.parameters:
            if (each.bounds or each.total) and members[each.name] is not None:
                members[each.name] = np.array(members[each.name])  # A later write must not undo the check.
        values, sizes, _ = self._signature.prepare(members)
        shared = {name: length for name, length in sizes.items() if name not in self._private}
        return Filled(self, self._layout(*values), shared, members)


class Kernel:
    """The C function `rig_<name>`. A call returns its outputs, then its result: one alone, or several as a tuple."""

    def __init__(self, name: str, *parameters: str, returns: Result = "void") -> None:
        self.name, self._declarations, self.returns = name, parameters, returns

    @cached_property
    def parameters(self) -> list[Parameter]:
        return [_parse(each) for each in self._declarations]

    @cached_property
    def _signature(self) -> "_Signature":
        return _Signature(self.name, self.parameters)

    @cached_property
    def unchecked(self) -> Callable[..., Any]:
        """The function itself, which takes addresses. Only for a caller that makes every buffer that it passes."""
        function = library()[f"rig_{self.name}"]
        function.argtypes = [each.ctype for each in self.parameters]
        function.restype = _RESULTS[self.returns]
        return function

    def __call__(self, **arguments: Any) -> Any:
        values, _, results = self._signature.prepare(arguments)
        result = self.unchecked(*values)
        if self.returns == "status":
            if result:
                raise MemoryError(f"the kernel {self.name} could not allocate")
        elif self.returns == "fault":
            results.append(result and result.decode())
        elif self.returns != "void":
            results.append(result)
        return results[0] if len(results) == 1 else tuple(results)


def _parse(declaration: str) -> Parameter:
    head, bracket, rest = declaration.partition("[")
    *roles, kind, name = head.split()
    role = "".join(roles)
    require(not role or role in _ROLES, f"{declaration!r} has no known role")
    if not bracket:
        return Parameter(name, kind, role, None, None, None, None)
    axes, _, rule = rest.partition("]")
    word, _, limits = rule.strip().partition(" ")
    require(word in ("", "in") or (word, kind) == ("offsets", "i64"), f"{declaration!r} has no known rule")
    low, _, high = limits.partition("..")
    bounds = (_extent(low), _extent(high)) if word == "in" else None
    total = _extent(limits) if word == "offsets" else None
    return Parameter(name, kind, role, tuple(map(_extent, axes.split(","))), np.dtype(_TYPES[kind]), bounds, total)


def _extent(text: str) -> Extent:
    name, _, added = text.replace(" ", "").partition("+")
    if name == "INFLUENCES":
        return "", _INFLUENCES + int(added or 0)
    return (name, int(added or 0)) if name.isidentifier() else ("", int(name))


class _Signature:
    """Parameters sorted by kind, each with its place among the C arguments. A small model makes dozens of calls."""

    def __init__(self, owner: str, parameters: list[Parameter]) -> None:
        self._owner, self._count = owner, len(parameters)
        placed = list(enumerate(parameters))
        arrays = [(at, each) for at, each in placed if each.axes is not None]
        inputs = [(at, each) for at, each in arrays if each.role != "out"]
        self._inputs = [
            (at, each.name, each.dtype, [(axis, *extent) for axis, extent in enumerate(each.axes or ())], each)
            for at, each in inputs
        ]
        self._outputs = [(at, each.dtype, each.axes or ()) for at, each in arrays if each.role == "out"]
        self._indices = [(at, each.name, _index_check(owner, each)) for at, each in inputs if each.bounds or each.total]
        self._sizes = [(at, each.name) for at, each in placed if each.axes is None and each.type == "size"]
        self._numbers = [(at, each.name) for at, each in placed if each.axes is None and each.type in _NUMBERS]
        self._structs = [(at, each) for at, each in placed if each.type not in _TYPES]
        self._not_sizes = {each.name for each in parameters if each.axes is not None or each.type not in _WHOLE}

    def prepare(self, arguments: dict[str, Any]) -> tuple[list[Any], Sizes, list[Any]]:
        """The C arguments, the sizes and the new outputs. `arguments` takes converted arrays, to keep them alive."""
        values: list[Any] = [None] * self._count
        sizes = {"": 0}
        if not self._not_sizes.issuperset(arguments):
            for name in arguments.keys() - self._not_sizes:
                if isinstance(arguments[name], _INTEGERS):
                    sizes[name] = int(arguments[name])
        for at, name in self._numbers:
            values[at] = arguments[name]
            if values[at] is None:
                raise KernelError(f"{self._owner}: {name} is missing")
        for at, each in self._structs:
            values[at] = self._struct(each, arguments[each.name], sizes)
        for at, name, dtype, axes, each in self._inputs:
            value = arguments[name]
            if not isinstance(value, np.ndarray) or len(shape := value.shape) != len(axes):
                if value is None and each.role == "optional":
                    continue
                fault = "is missing" if value is None else f"must be an array with {len(axes)} axes"
                raise KernelError(f"{self._owner}: {name} {fault}")
            for axis, size, added in axes:
                length = shape[axis] - added
                if length < 0 or sizes.setdefault(size, length) != length:
                    raise KernelError(f"{self._owner}: the shape of {name}, {shape}, does not fit the others")
            flags = value.flags
            if not (flags.c_contiguous and flags.aligned and (value.dtype is dtype or value.dtype == dtype)):
                value = arguments[name] = _converted(self._owner, each, value)
            elif each.role == "inout" and not flags.writeable:
                raise KernelError(f"{self._owner}: {name} is read-only")
            values[at] = address_of(value)
        for at, name in self._sizes:
            values[at] = sizes.setdefault(name, 0)  # No array names it if all that would are absent.
            if values[at] < 0:
                raise KernelError(f"{self._owner}: {name} is negative")
        for at, name, check in self._indices:
            if (value := arguments[name]) is not None:
                check(values[at], value.size, sizes)
        outputs = []
        for at, dtype, extents in self._outputs:
            outputs.append(output := np.empty([sizes[size] + added for size, added in extents], dtype))
            values[at] = address_of(output)
        return values, sizes, outputs

    def _struct(self, parameter: Parameter, value: object, sizes: Sizes) -> int | None:
        if value is None:
            require(parameter.role == "optional", f"{self._owner}: {parameter.name} is missing")
            return None
        if not isinstance(value, Filled) or value.kind != parameter.type:
            raise KernelError(f"{self._owner}: {parameter.name} must be a {parameter.type}")
        for size, length in value.sizes.items():
            if sizes.setdefault(size, length) != length:
                raise KernelError(f"{self._owner}: {parameter.name} has {length} {size}, and the others {sizes[size]}")
        return value.address


def address_of(array: NDArray[Any]) -> int:
    """`array.ctypes.data`, in a tenth of its time."""
    return _word_at(id(array) + _DATA_OFFSET).value


def _converted(owner: str, parameter: Parameter, array: NDArray[Any]) -> NDArray[Any]:
    assert parameter.dtype is not None
    lossless = np.can_cast(array.dtype, parameter.dtype)
    if not lossless and array.dtype.kind in "iu" and parameter.dtype.kind in "iu":
        limits = np.iinfo(parameter.dtype)
        lossless = not array.size or (limits.min <= int(array.min()) and int(array.max()) <= limits.max)
    if parameter.role == "inout" or not lossless:
        raise KernelError(f"{owner}: {parameter.name} must be {parameter.dtype} without gaps; it is {array.dtype}")
    return np.array(array, parameter.dtype, order="C")


def _index_check(owner: str, parameter: Parameter) -> Callable[[int, int, Sizes], None]:
    """A function of an array's address and length that raises unless the array is as `parameter` declares."""
    (low_size, low_added), (high_size, high_added) = parameter.bounds or (("", 0), parameter.total or ("", 0))
    holds = _range_test(f"within_{parameter.type}" if parameter.bounds else "are_offsets")
    rule = "from {} to below {}" if parameter.bounds else "offsets that rise from {} to {}"

    def check(address: int, count: int, sizes: Sizes) -> None:
        low, high = sizes[low_size] + low_added, sizes[high_size] + high_added
        if not holds(address, count, low, high):
            raise KernelError(f"{owner}: {parameter.name} must be {rule.format(low, high)}")

    return check


@cache
def _range_test(name: str) -> Callable[[int, int, int, int], bool]:
    function = library()[f"rig_{name}"]
    function.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int64, ctypes.c_int64]
    function.restype = ctypes.c_bool
    return function
