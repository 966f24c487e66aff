"""Checks a document against one of this folder's schemas, and words each fault for the person who wrote it.

A subschema may say what it takes in `x-expected` ("a distance, such as ..."), which then replaces the checker's text.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .documents import DocumentError, key_path, read_document

if TYPE_CHECKING:
    from jsonschema import ValidationError

MAX_PROBLEMS = 5
_TYPES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "a table",
    "string": "text in quotes",
}
_BOUNDS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "above {}",
    "exclusiveMaximum": "below {}",
    "minItems": "a list of at least {}",
    "maxItems": "a list of at most {}",
    "minLength": "text of {} or more characters",
}


class Passed:
    """Hashes of valid documents with their schemas. Importing jsonschema is a third of a build with no changes."""

    def __init__(self, earlier: Iterable[str] = ()) -> None:
        self.earlier = frozenset(earlier)  # These are not checked again.
        self.now: set[str] = set()


@cache
def load_schema(schema: str) -> dict[str, Any]:
    """The schema in `<schema>.json`, as in `load_schema("config")`."""
    loaded: dict[str, Any] = json.loads(Path(__file__).with_name(f"{schema}.json").read_bytes())
    return loaded


def load_document(path: Path, schema: str, passed: Passed | None = None) -> Any:
    """Read a JSON or TOML file and check it. Raises DocumentError."""
    document = read_document(path)
    check_document(document, schema, str(path), passed)
    return document


def check_document(document: Any, schema: str, name: str, passed: Passed | None = None) -> None:
    """Raise DocumentError with the file `name`, each faulty key and its nearest valid spelling."""
    if passed is None:
        _check(document, schema, name)
        return
    digest = hashlib.sha256(ascii((load_schema(schema), document)).encode()).hexdigest()
    if digest not in passed.earlier:
        _check(document, schema, name)
    passed.now.add(digest)


def _check(document: Any, schema: str, name: str) -> None:
    from jsonschema import Draft202012Validator
    from referencing import Registry, Resource

    # A reference such as "report.json#/$defs/finding" leads to another file of this folder, and nowhere else.
    registry = Registry(retrieve=lambda uri: Resource.from_contents(load_schema(Path(uri).stem)))  # type: ignore[call-arg]
    errors = Draft202012Validator(load_schema(schema), registry=registry).iter_errors(document)
    problems = list(dict.fromkeys(problem for error in errors for problem in _problems(error, load_schema(schema))))
    if len(problems) > MAX_PROBLEMS:
        problems[MAX_PROBLEMS:] = [f"and {len(problems) - MAX_PROBLEMS} more"]
    if problems:
        raise DocumentError(name, *problems)


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a misspelling of, whatever its case, hyphens and underscores."""
    from difflib import get_close_matches

    plain = {_plain(choice): choice for choice in choices}
    close = get_close_matches(_plain(word)[:200], plain, n=1)
    # Exporters add prefixes, as in "Armature|Walk".
    close = close or sorted((choice for choice in plain if len(word) > 2 and _plain(word) in choice), key=len)
    return plain[close[0]] if close else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Text to follow a message, " (did you mean 'x'?)", or nothing if no choice is near."""
    choice = nearest(word, choices)
    return f" (did you mean {choice!r}?)" if choice else ""


def _plain(word: str) -> str:
    return word.casefold().replace("-", "").replace("_", "").replace(" ", "")


def _problems(error: "ValidationError", root: dict[str, Any]) -> Iterator[str]:
    schema: dict[str, Any] = error.schema if isinstance(error.schema, dict) else {}
    value: Any = error.instance
    rule: Any = error.validator_value
    place = f"{key_path(error.absolute_path)}: " if error.absolute_path else ""
    if error.validator == "additionalProperties" and "patternProperties" not in schema:
        known = schema.get("properties", {})
        for key in value:
            if key not in known:
                advice = _home(key, root) or suggestion(key, known) or f" (the keys here are {', '.join(known)})"
                yield f"{place}unknown key {key!r}{advice}"
    elif error.validator == "required":
        yield from (f"{place}the key {key!r} is missing" for key in rule if key not in value)
    elif "x-expected" in schema:
        yield f"{place}expected {schema['x-expected']}, not {_shown(value)}"
    elif error.validator in ("enum", "const"):
        choices = rule if error.validator == "enum" else [rule]
        near = suggestion(value, map(str, choices)) if isinstance(value, str) and len(choices) > 1 else ""
        yield f"{place}expected {' or '.join(map(_shown, choices))}, not {_shown(value)}{near}"
    elif error.validator == "type":
        kinds = [rule] if isinstance(rule, str) else rule
        yield f"{place}expected {' or '.join(_TYPES[kind] for kind in kinds)}, not {_shown(value)}"
    elif str(error.validator) in _BOUNDS:
        yield f"{place}expected {_BOUNDS[str(error.validator)].format(rule)}, not {_shown(value)}"
    elif error.context:
        for inner in _closest_branch(error.context):
            yield from _problems(inner, root)
    else:
        yield place + error.message[-200:]


def _home(key: str, root: dict[str, Any]) -> str:
    """Where a key that is spelt right belongs. In TOML, a line below a table's heading falls into that table."""
    tables = root.get("properties", {})
    if key in tables:
        return " (it belongs at the top, above the first table)"
    for name, table in tables.items():
        table = root.get("$defs", {}).get(table.get("$ref", "").removeprefix("#/$defs/"), table)
        if key in table.get("properties", ()):
            return f" (it belongs in {name!r})"
    return ""


def _closest_branch(errors: "list[ValidationError]") -> "list[ValidationError]":
    """Of the alternatives of an anyOf or oneOf, the faults against the one that the writer seems to have meant."""
    branches: dict[object, list[ValidationError]] = {}
    for error in errors:
        branches.setdefault(error.relative_schema_path[0], []).append(error)

    def distance(branch: "list[ValidationError]") -> tuple[bool, bool, int]:
        other_type = any(error.validator == "type" and not error.relative_path for error in branch)
        return other_type, any(error.validator == "const" for error in branch), len(branch)

    return min(branches.values(), key=distance)


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "a table"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else f"{text[:59]}…"
