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
import sys
from array import array
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from itertools import accumulate, filterfalse, pairwise
from operator import itemgetter
from struct import Struct as Packing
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
_DTYPES = {name: np.dtype(ctype) for name, ctype in _TYPES.items()}
_RESULTS = {**_TYPES, "void": None, "status": ctypes.c_int, "fault": ctypes.c_char_p}
_NUMBERS = _TYPES.keys() - {"size"}
_WHOLE = _TYPES.keys() - {"bool", "f32", "f64"}  # A number of such a type may stand for a size.
_ROLES = ("out", "inout", "optional")
_INTEGERS = (int, np.integer)
_word_at = ctypes.c_size_t.from_address
_HEAD_BYTES = object.__basicsize__  # An array's address follows. numpy's binary interface fixes that, as PyArray_DATA.
# As in common/arguments.h.
_MOST_AXES = 4
_RULES = ("", "offsets", "in u8", "in u16", "in u32", "in i32", "in i64")
_SHAPE, _FORM, _VALUES, _FAULTS = range(1, 5)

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
    rule: str = ""  # One of _RULES.
    limits: tuple[Extent, Extent] | None = None  # The bounds of indices, or where offsets start and end.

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
            if each.rule and members[each.name] is not None:
                members[each.name] = np.array(members[each.name])  # A later write must not undo the check.
        sizes: Sizes = {}
        values, _, words = self._signature.prepare(members, sizes)
        sizes |= self._signature.sizes(words)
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
        values, results, _ = self._signature.prepare(arguments, {})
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
    *roles, kind, name = map(sys.intern, head.split())  # As keywords are, so that a dict finds them at once.
    role = "".join(roles)
    require(not role or role in _ROLES, f"{declaration!r} has no known role")
    if not bracket:
        return Parameter(name, kind, role, None, None)
    listed, _, rest = rest.partition("]")
    axes, (word, _, limits) = tuple(map(_extent, listed.split(","))), rest.strip().partition(" ")
    rule = f"in {kind}" if word == "in" else word
    require(rule in _RULES and (rule != "offsets" or kind == "i64"), f"{declaration!r} has no known rule")
    require(len(axes) <= _MOST_AXES, f"{declaration!r} has more than {_MOST_AXES} axes")
    low, _, high = (limits if word == "in" else f"0..{limits}").partition("..")
    return Parameter(name, kind, role, axes, _DTYPES[kind], rule, (_extent(low), _extent(high)) if rule else None)


@cache
def _extent(text: str) -> Extent:
    name, _, added = text.replace(" ", "").partition("+")
    if name == "INFLUENCES":
        return "", _INFLUENCES + int(added or 0)
    return (sys.intern(name), int(added or 0)) if name.isidentifier() else ("", int(name))


class _Signature:
    """Turns arguments by name into those of C. The arrays are checked in C too: common/arguments.h has the layouts."""

    def __init__(self, owner: str, parameters: list[Parameter]) -> None:
        self._owner = owner
        self._inputs = [each for each in parameters if each.axes is not None and each.role != "out"]
        self._numbers = [each.name for each in parameters if each.axes is None and each.type in _NUMBERS]
        self._structs = [each for each in parameters if each.type not in _TYPES]
        self._not_sizes = {each.name for each in parameters if each.axes is not None or each.type not in _WHOLE}
        outputs = [each for each in parameters if each.role == "out"]

        passed = [each.name for each in parameters if each.type == "size"]
        of_inputs = [size for each in self._inputs for size, _ in each.axes or ()]
        named = [size for each in parameters for size, _ in (*(each.axes or ()), *(each.limits or ()))]
        sizes = list(dict.fromkeys(["", *passed, *named]))
        self._needed = set(sizes).difference([""], passed, of_inputs)  # These must be given, or be a struct's.

        # The words of a call: the inputs, the sizes and the outputs' axes, which C fills in; then the other arguments.
        axes = [axis for each in outputs for axis in each.axes or ()]
        input_names = [each.name for each in self._inputs]
        words = [*input_names, *sizes, *axes, *self._numbers, *(each.name for each in self._structs + outputs)]
        self._sizes = {name: words.index(name) for name in sizes}
        self._blank = array("q", [0] * len(input_names) + [-1 if name else 0 for name in sizes] + [0] * len(axes))
        self._pick_inputs, self._write_identities = _picker(input_names), Packing(f"{len(input_names)}q").pack_into
        self._in_order = _picker([words.index(each.name) for each in parameters])
        starts = accumulate((len(each.axes or ()) for each in outputs), initial=len(input_names) + len(sizes))
        self._outputs = [(slice(*span), each.dtype) for span, each in zip(pairwise(starts), outputs, strict=True)]

        declared = [id(np.ndarray), id(None), _HEAD_BYTES, len(input_names), len(sizes), len(axes)]
        declared += [word for each in self._inputs for word in _declaration(each, sizes)]
        self._declared = array("q", declared + _extent_words(axes, sizes))

    def prepare(self, arguments: dict[str, Any], sizes: Sizes) -> tuple[Sequence[Any], list[Any], list[Any]]:
        """The C arguments, the new outputs and the words.

        `arguments` takes converted arrays, to keep them alive. `sizes` takes those that are given, or are a struct's.
        """
        for name in filterfalse(self._not_sizes.__contains__, arguments):
            if isinstance(size := arguments[name], _INTEGERS):
                sizes[name] = int(size)
                if size < 0 and name in self._sizes:
                    raise KernelError(f"{self._owner}: {name} is negative")
        others = []
        for name in self._numbers:
            if (number := arguments[name]) is None:
                raise KernelError(f"{self._owner}: {name} is missing")
            others.append(number)
        for each in self._structs:
            others.append(self._struct(each, arguments[each.name], sizes))
        if not self._needed <= sizes.keys():
            raise KernelError(f"{self._owner}: nothing gives the size {min(self._needed - sizes.keys())}")
        call = self._blank[:]
        self._write_identities(call, 0, *map(id, self._pick_inputs(arguments)))
        for name in sizes.keys() & self._sizes.keys():
            call[self._sizes[name]] = sizes[name]
        while fault := _checker()(call.buffer_info()[0], self._declared.buffer_info()[0]):
            self._mend(*divmod(fault, _FAULTS), arguments, call)
        words, outputs = call.tolist() + others, []
        for shape, dtype in self._outputs:
            outputs.append(output := np.empty(words[shape], dtype))
            words.append(address_of(output))
        return self._in_order(words), outputs, words

    def sizes(self, words: list[Any]) -> Sizes:
        return dict(zip(self._sizes, words[len(self._inputs) :], strict=False))

    def _mend(self, place: int, fault: int, arguments: dict[str, Any], call: "array[int]") -> None:
        """Put a converted array in the faulty one's place, or raise."""
        parameter = self._inputs[place]
        value, subject, axes = arguments[parameter.name], f"{self._owner}: {parameter.name}", len(parameter.axes or ())
        if fault == _SHAPE:
            raise KernelError(f"{self._owner}: the shape of {parameter.name}, {value.shape}, does not fit the others")
        if fault == _VALUES:
            sizes = self.sizes(call.tolist())
            low, high = (sizes[size] + added for size, added in parameter.limits or ())
            rule = f"offsets that rise from {low} to" if parameter.rule == "offsets" else f"from {low} to below"
            raise KernelError(f"{subject} must be {rule} {high}")
        if not isinstance(value, np.ndarray) or value.ndim != axes:
            raise KernelError(f"{subject} {'is missing' if value is None else f'must be an array with {axes} axes'}")
        arguments[parameter.name] = _converted(self._owner, parameter, value)
        call[place] = id(arguments[parameter.name])

    def _struct(self, parameter: Parameter, value: object, sizes: Sizes) -> int:
        if value is None:
            require(parameter.role == "optional", f"{self._owner}: {parameter.name} is missing")
            return 0
        if not isinstance(value, Filled) or value.kind != parameter.type:
            raise KernelError(f"{self._owner}: {parameter.name} must be a {parameter.type}")
        for size in value.sizes.keys() & sizes.keys():
            if (own := value.sizes[size]) != sizes[size]:
                raise KernelError(f"{self._owner}: {parameter.name} has {own} {size}, and the others {sizes[size]}")
        sizes |= value.sizes
        return value.address


def _picker(keys: Sequence[Any]) -> Callable[[Any], Sequence[Any]]:
    """`itemgetter`, which would not give a sequence for fewer than two keys."""
    return itemgetter(*keys) if len(keys) > 1 else lambda items: [items[key] for key in keys]


def address_of(values: NDArray[Any]) -> int:
    """`values.ctypes.data`, in a tenth of its time."""
    return _word_at(id(values) + _HEAD_BYTES).value


def _converted(owner: str, parameter: Parameter, values: NDArray[Any]) -> NDArray[Any]:
    """A plain array, packed and aligned, whose dtype is the parameter's very object."""
    dtype = parameter.dtype
    assert dtype is not None
    if parameter.role == "inout" and not values.flags.writeable:
        raise KernelError(f"{owner}: {parameter.name} is read-only")
    if values.dtype == dtype and values.flags.c_contiguous and values.flags.aligned:
        return values.view(dtype, np.ndarray)
    lossless = np.can_cast(values.dtype, dtype)
    if not lossless and values.dtype.kind in "iu" and dtype.kind in "iu":
        limits = np.iinfo(dtype)
        lossless = not values.size or (limits.min <= int(values.min()) and int(values.max()) <= limits.max)
    if parameter.role == "inout" or not lossless:
        raise KernelError(f"{owner}: {parameter.name} must be {dtype} without gaps; it is {values.dtype}")
    return np.array(values, dtype, order="C").view(dtype)


def _declaration(parameter: Parameter, sizes: list[str]) -> list[int]:
    """As C's Declaration."""
    axes, nothing = parameter.axes or (), ("", 0)
    extents = (*(parameter.limits or (nothing, nothing)), *axes, *[nothing] * (_MOST_AXES - len(axes)))
    flags = parameter.role == "optional", parameter.role == "inout"
    return [id(parameter.dtype), *flags, _RULES.index(parameter.rule), len(axes), *_extent_words(extents, sizes)]


def _extent_words(extents: Sequence[Extent], sizes: list[str]) -> list[int]:
    return [word for size, added in extents for word in (sizes.index(size), added)]


@cache
def _checker() -> Callable[[int, int], int]:
    function = library()["rig_check_arguments"]
    function.argtypes = [ctypes.c_void_p, ctypes.c_void_p]
    function.restype = ctypes.c_size_t
    return function
