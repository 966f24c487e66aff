"""The kinds of value that an option takes: how each is typed as a flag, written in a file, and checked."""

import re
from typing import Any, NamedTuple

from ..formats.errors import OptionError
from ..formats.limits import MAX_MAGNITUDE
from ..formats.units import parse_distance

NONE = "none"  # As a flag's value or in an override, it lifts what rigc.toml has set.

Schema = dict[str, Any]


class Kind:
    metavar = ""  # Stands for the value in --help. A switch has none.
    choices: tuple[str, ...] = ()
    repeats = False  # Whether the flag may be given several times, which `from_flag` then gets as a tuple.
    liftable = True  # Whether NONE stands for the default.
    in_config: Schema
    in_job: Schema

    def from_flag(self, typed: Any) -> Any:
        """Raises ValueError, with words that follow the flag's name."""
        return typed

    def from_config(self, value: Any) -> Any:
        """For a value that has passed `in_config`. JSON Schema does not tell 2 from 2.0, but a job's bytes do."""
        return value

    def checked(self, value: Any, subject: str) -> Any:
        """The value as it is kept. Raises OptionError."""
        return value


class Switch(Kind):
    def __init__(self) -> None:
        self.in_config = self.in_job = {"type": "boolean"}


class Choice(Kind):
    def __init__(self, *choices: str, liftable: bool = False) -> None:
        self.choices = choices
        self.liftable = liftable  # Without it, the default is among the choices.
        self.in_config = {"enum": [*choices, NONE] if liftable else list(choices)}
        self.in_job = {"enum": list(choices)}

    def checked(self, value: str, subject: str) -> str:
        if value not in self.choices:
            raise OptionError(f"{subject} must be one of {', '.join(self.choices)}, not {value!r}")
        return value


class Distance(Kind):
    """Such as "0.5mm" or "0.05%"."""

    metavar = "DISTANCE"

    def __init__(self, *, instead_of_zero: str = "") -> None:
        self.in_config, self.in_job = {"$ref": "#/$defs/distance"}, {"type": ["string", "null"]}
        self._instead_of_zero = instead_of_zero  # Advice, where zero is refused.

    def checked(self, value: str, subject: str) -> str:
        if parse_distance(value).value == 0 and self._instead_of_zero:
            raise OptionError(f"{subject} must be above zero; {self._instead_of_zero}")
        return value


class Distances(Kind):
    """A list, or one text with commas between them."""

    metavar = "DISTANCE,..."

    def __init__(self, most: int) -> None:
        self._most, self.in_job = most, {"type": "array", "items": {"type": "string"}}
        self.in_config = {**self.in_job, "type": ["string", "array"], "x-expected": 'a list such as ["0.5%", "2%"]'}

    def from_config(self, value: str | list[str]) -> tuple[str, ...]:
        return self.checked(value, "the distances")

    def checked(self, value: object, subject: str) -> tuple[str, ...]:
        texts = value.split(",") if isinstance(value, str) else value
        if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
            raise OptionError(f"{subject} must be a list of distances, not {value!r}")
        if len(texts) > self._most:
            raise OptionError(f"{subject} may be {self._most} at most, and {len(texts)} are given")
        if any(parse_distance(text).value == 0 for text in texts):
            raise OptionError(f"{subject} must each be above zero")
        return tuple(text.strip() for text in texts)


class Factor(Kind):
    metavar, liftable = "X", False

    def __init__(self) -> None:
        self.in_config = self.in_job = {"type": "number", "minimum": 1 / MAX_MAGNITUDE, "maximum": MAX_MAGNITUDE}

    def from_flag(self, typed: str) -> float:
        try:
            return float(typed)
        except ValueError:
            raise ValueError(f"{typed!r} is not a valid float.") from None

    def from_config(self, value: float) -> float:
        return float(value)

    def checked(self, value: float, subject: str) -> float:
        if not 1 / MAX_MAGNITUDE <= value <= MAX_MAGNITUDE:
            raise OptionError(f"{subject} must be from 1e-6 to 1e6, not {value}")
        return value


class Count(Kind):
    def __init__(self, unit: str) -> None:
        self.metavar = unit.upper()
        self.in_config, self.in_job = {"$ref": "#/$defs/count"}, {"type": ["integer", "null"], "minimum": 1}

    def from_flag(self, typed: str) -> int:
        if not typed.isdecimal():
            raise ValueError(f"{typed!r} is not a number of {self.metavar.lower()}")
        return int(typed)

    def from_config(self, value: float) -> int:
        return int(value)

    def checked(self, value: int, subject: str) -> int:
        if value < 1:
            raise OptionError(f"{subject} must be at least 1, not {value}")
        return value


class Score(Kind):
    """A whole number, or a word for the best there is."""

    def __init__(self, least: int, most: int, word: str) -> None:
        self.metavar, self._range, self._word = f"N|{word}", range(least, most + 1), word
        self._expected = f'a whole number from {least} to {most}, or "{word}"'
        self.in_job = {"anyOf": [{"type": "integer", "minimum": least, "maximum": most}, {"const": word}]}
        self.in_config = {"anyOf": [*self.in_job["anyOf"], {"const": NONE}], "x-expected": self._expected}

    def from_flag(self, typed: str) -> int | str:
        return int(typed) if typed.isdecimal() else typed

    def from_config(self, value: float | str) -> int | str:
        return value if isinstance(value, str) else int(value)

    def checked(self, value: int | str, subject: str) -> int | str:
        if value != self._word and value not in self._range:
            raise OptionError(f"{subject} must be {self._expected}, not {value!r}")
        return value if isinstance(value, str) else int(value)


class IndexOrName(Kind):
    metavar, liftable = "INDEX|NAME", False

    def __init__(self) -> None:
        self.in_config = {"type": ["integer", "string"], "minimum": 0}
        self.in_job = {"type": ["integer", "string", "null"], "minimum": 0}

    def from_flag(self, typed: str) -> int | str:
        return int(typed) if typed.isdecimal() else typed

    def from_config(self, value: float | str) -> int | str:
        return value if isinstance(value, str) else int(value)

    def checked(self, value: int | str, subject: str) -> int | str:
        if isinstance(value, str):
            _require_unicode(value, f"{subject} name")
        elif value < 0:
            raise OptionError(f"{subject} index cannot be negative, as {value} is")
        return value


class Globs(Kind):
    """Patterns for names within a model."""

    metavar, repeats = "GLOB", True

    def __init__(self) -> None:
        self.in_job = {"type": "array", "items": {"type": "string"}}
        self.in_config = {
            **self.in_job,
            "type": ["string", "array"],
            "x-expected": "a glob in quotes, or a list of them",
        }

    def from_config(self, value: str | list[str]) -> tuple[str, ...]:
        return (value,) if isinstance(value, str) else tuple(value)

    def checked(self, value: object, subject: str) -> tuple[str, ...]:
        globs = (value,) if isinstance(value, str) else value
        if not isinstance(globs, list | tuple) or not all(isinstance(glob, str) for glob in globs):
            raise OptionError(f"{subject} must be a glob or a list of globs, not {value!r}")
        for glob in globs:
            _require_unicode(glob, "the glob")
        return tuple(globs)


class Names(Kind):
    """A table from names to names, kept as pairs in the order of their keys."""

    metavar, repeats = "NAME=NAME", True

    def __init__(self) -> None:
        pair = {"type": "array", "items": {"type": "string"}, "minItems": 2, "maxItems": 2}
        self.in_job = {"type": "array", "items": pair}
        self.in_config = {
            "anyOf": [{"type": "object", "additionalProperties": {"type": "string"}}, {"const": NONE}],
            "x-expected": 'a table with both names of each pair in quotes, such as {"Bone.001" = "Hips"}',
        }

    def from_flag(self, typed: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
        for pair in typed:
            if "=" not in pair:
                raise ValueError(f"{pair!r} is not of the form {self.metavar}")
        return tuple((key, value) for key, _, value in (pair.rpartition("=") for pair in typed))

    def from_config(self, value: dict[str, str]) -> tuple[tuple[str, str], ...]:
        return tuple(sorted(value.items()))

    def checked(self, value: object, subject: str) -> tuple[tuple[str, str], ...]:
        pairs = list(value.items()) if isinstance(value, dict) else value
        if not isinstance(pairs, list | tuple) or not all(map(_is_pair_of_names, pairs)):
            raise OptionError(f"{subject} must be a table from names to names, not {value!r}")
        table: dict[str, str] = {}
        for key, name in pairs:
            _require_unicode(key, "the name")
            _require_unicode(name, "the name")
            if table.setdefault(key, name) != name:
                raise OptionError(f"{subject}: {key!r} is given twice, as {table[key]!r} and as {name!r}")
        return tuple(sorted(table.items()))


class Cut(NamedTuple):
    """A part of a take, which becomes a clip."""

    name: str
    start: float = 0.0  # Seconds.
    end: float | None = None  # None is the take's own.
    take: int | str | None = None  # A clip's index or name; None is the model's only clip.


class Cuts(Kind):
    metavar, repeats = "NAME=[TAKE@]START..END", True

    def __init__(self) -> None:
        seconds = {"type": "number", "minimum": 0}
        take = {"type": ["integer", "string"], "minimum": 0}
        fields = {"name": {"type": "string", "minLength": 1}, "start": seconds, "end": seconds, "take": take}
        cut = {"type": "object", "required": ["name"], "additionalProperties": False, "properties": fields}
        self.in_config = self.in_job = {"type": "array", "items": cut}

    def from_flag(self, typed: tuple[str, ...]) -> tuple[Cut, ...]:
        cuts = []
        for text in typed:
            if not (parts := re.fullmatch(r"([^=]+)=(?:(.*)@)?(\d*\.?\d+)?\.\.(\d*\.?\d+)?", text)):
                raise ValueError(f"{text!r} is not of the form {self.metavar}, as Walk=1.5..2.5 is")
            name, take, start, end = parts.groups()
            index_or_name = None if take is None else IndexOrName().from_flag(take)
            cuts.append(Cut(name, float(start or 0), float(end) if end else None, index_or_name))
        return tuple(cuts)

    def from_config(self, value: list[dict[str, Any]]) -> tuple[Cut, ...]:
        return self.checked(value, "the cuts")

    def checked(self, value: object, subject: str) -> tuple[Cut, ...]:
        if not isinstance(value, list | tuple):
            raise OptionError(f"{subject} must be a list of tables, not {value!r}")
        return tuple(map(_checked_cut, value))


def _checked_cut(given: Any) -> Cut:
    try:
        name, start, end, take = given if isinstance(given, Cut) else Cut(**given)
        take = take if take is None or isinstance(take, str) else int(take)
        cut = Cut(name, float(start), None if end is None else float(end), take)
    except (TypeError, ValueError, OverflowError):
        raise OptionError(f"a cut is a table of name, and of start, end and take if wanted, not {given!r}") from None
    if not isinstance(name, str) or not name:
        raise OptionError(f"a cut needs a name, not {name!r}")
    _require_unicode(name, "the name")
    if take is not None:
        IndexOrName().checked(take, "the take's")
    if not 0 <= cut.start <= (MAX_MAGNITUDE if cut.end is None else cut.end) <= MAX_MAGNITUDE:
        raise OptionError(f"the cut {name!r} must start at 0 s or later and not end before that: {start} to {end}")
    return cut


def _is_pair_of_names(pair: object) -> bool:
    return isinstance(pair, list | tuple) and len(pair) == 2 and all(isinstance(name, str) for name in pair)


def _require_unicode(text: str, subject: str) -> None:
    """No job could store any other text."""
    if text.encode(errors="replace").decode() != text:
        raise OptionError(f"{subject} {text!r} is not valid Unicode")
