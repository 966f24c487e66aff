"""`dataclasses.replace` for records that only hold their fields, at a fifth of its cost. A build derives dozens."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Type checkers know the fields only under this name.
    from dataclasses import replace as replace
else:

    def replace(record, /, **changes):
        """A copy with some fields changed, and without its cached properties. `__post_init__` is not run."""
        own, fields = record.__dict__, record.__dataclass_fields__
        if not changes.keys() <= fields.keys():
            raise TypeError(f"{type(record).__name__} has no field {min(changes.keys() - fields.keys())}")
        derived = object.__new__(type(record))
        derived.__dict__.update(own if len(own) == len(fields) else {name: own[name] for name in fields}, **changes)
        return derived
