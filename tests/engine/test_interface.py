"""A program written against a released rig.h keeps compiling, and means what it did."""

from support import engine, golden

PINNED = golden.FOLDER / "released" / "c_interface.txt"


def declared():
    """A line for each function with its type, each constant with its value, and each field with its place."""
    ffi, lib = engine.interface()
    members = {name: getattr(lib, name) for name in dir(lib)}
    lines = {f"{name}: {own if isinstance(own, int) else ffi.typeof(own).cname}" for name, own in members.items()}
    for name in ffi.list_types()[1]:
        fields = enumerate(ffi.typeof(f"struct {name}").fields)
        lines |= {f"{name}.{field}: field {place}, {own.type.cname}" for place, (field, own) in fields}
    return lines


def test_the_header_declares_what_is_pinned():
    """Add new lines of `declared()` to the file. None may go."""
    assert declared() == set(PINNED.read_text(encoding="utf-8").splitlines())
