import cffi
import pytest

from rigc.verifier.renderer.c_types import shorten_type_parsing

HEADER = "typedef struct Pair { int a; double b; } Pair; typedef struct Hidden *Handle; typedef enum { ONE } Kind;"


@pytest.mark.parametrize(
    "text", ["Pair", "Pair *", "Pair[]", "Handle *", "Handle[]", "Kind[]", "int *", "void(*)(Pair *)"]
)
def test_a_type_is_the_same_as_cffi_parses(text):
    plain, shortened = cffi.FFI(), cffi.FFI()
    for ffi in (plain, shortened):
        ffi.cdef(HEADER)
    shorten_type_parsing(shortened)
    assert repr(shortened.typeof(text)) == repr(plain.typeof(text))


def test_a_pointer_to_a_typedef_is_not_parsed(monkeypatch):
    ffi = cffi.FFI()
    ffi.cdef(HEADER)
    shorten_type_parsing(ffi)
    monkeypatch.setattr(ffi._parser, "_parse", None)
    assert ffi.new("Pair *", (1, 2.5)).b == 2.5
