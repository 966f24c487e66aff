"""Each declaration in Python is the prototype in its C header, since ctypes would call a wrong one without a word."""

import re
from importlib import import_module

import pytest

from rigc.native.kernels import Kernel, Struct
from support.outside import ROOT

NATIVE = ROOT / "native"
KERNEL_HEADERS = [path for path in NATIVE.glob("*/*.h") if path.parent.name != "engine"]
HEADERS = re.sub(r"//.*", "", "".join(path.read_text(encoding="utf-8") for path in KERNEL_HEADERS))
C_TYPES = {"size": "size_t", "f32": "float", "f64": "double", "status": "RigStatus", "bool": "bool", "void": "void"}
C_TYPES |= {"fault": "RigFault"}
C_TYPES |= {f"{sign}{bits}": f"{'u' * (sign == 'u')}int{bits}_t" for sign in "iu" for bits in (8, 16, 32, 64)}
MODULES = [import_module(f"rigc.native.{path.parent.name}.{path.stem}") for path in NATIVE.glob("*/[a-z]*.py")]


def declared(kind):
    found = {each.name: each for module in MODULES for each in vars(module).values() if isinstance(each, kind)}
    return [pytest.param(each, id=name) for name, each in sorted(found.items())]


def in_c(parameter):
    if parameter.type not in C_TYPES:
        return f"const Rig{parameter.type}* {parameter.name}"
    if parameter.axes is None:
        return f"{C_TYPES[parameter.type]} {parameter.name}"
    return f"{'const ' * (parameter.role not in ('out', 'inout'))}{C_TYPES[parameter.type]}* {parameter.name}"


def pieces(text, separator):
    return [" ".join(piece.split()) for piece in text.split(separator) if piece.strip()]


@pytest.mark.parametrize("kernel", declared(Kernel))
def test_a_kernel_is_declared_as_its_header_has_it(kernel):
    result, parameters = re.search(rf"RIG_API\s+(\w+)\s+rig_{kernel.name}\(([^)]*)\)", HEADERS).groups()
    assert (result, pieces(parameters, ",")) == (C_TYPES[kernel.returns], list(map(in_c, kernel.parameters)))


def test_every_struct_is_declared_as_its_header_has_it():
    for (struct,) in (each.values for each in declared(Struct)):
        members = re.search(rf"typedef struct {{([^}}]*)}} Rig{struct.name};", HEADERS)[1]
        assert pieces(members, ";") == list(map(in_c, struct.parameters))


def test_every_exported_function_is_declared():
    exported = set(re.findall(r"RIG_API\s+\w+\s+rig_(\w+)\(", HEADERS))
    assert exported - {"check_arguments", "has_avx2"} == {each.id for each in declared(Kernel)}
