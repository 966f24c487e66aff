"""Passes a plainly valid document without jsonschema, whose import alone is a third of a build with no changes.

It never refuses anything: whatever it cannot vouch for, an unknown keyword included, goes to jsonschema.
"""

import re
from collections.abc import Callable
from typing import Any

Schema = dict[str, Any]

_REMARKS = {"$defs", "$schema", "default", "description", "title", "x-expected"}
_TYPES: dict[str, tuple[type, ...]] = {
    "array": (list,),
    "boolean": (bool,),
    "integer": (int,),
    "null": (type(None),),
    "number": (int, float),
    "object": (dict,),
    "string": (str,),
}
_PLAIN = {kind for kinds in _TYPES.values() for kind in kinds}


def _has_type(value: Any, kinds: str | list[str]) -> bool:
    return any(type(value) in _TYPES[kind] for kind in ([kinds] if isinstance(kinds, str) else kinds))


_RULES: dict[str, Callable[[Any, Any], bool]] = {
    "type": _has_type,
    # Text only, since Python takes True for 1 and JSON Schema does not.
    "const": lambda value, text: isinstance(value, str) and value == text,
    "enum": lambda value, texts: isinstance(value, str) and value in texts,
    "minimum": lambda value, least: not isinstance(value, int | float) or value >= least,
    "maximum": lambda value, most: not isinstance(value, int | float) or value <= most,
    "minLength": lambda value, least: not isinstance(value, str) or len(value) >= least,
    "pattern": lambda value, pattern: not isinstance(value, str) or re.search(pattern, value) is not None,
    "required": lambda value, keys: not isinstance(value, dict) or all(key in value for key in keys),
}


def passes(value: Any, schema: Schema | bool, root: Schema) -> bool:
    """True only if the value is valid. `root` is the schema whose `$defs` references lead to."""
    if isinstance(schema, bool):
        return schema
    if type(value) not in _PLAIN:  # jsonschema takes a Decimal for a number, and the rules here would pass it over.
        return False
    return all(keyword in _REMARKS or _holds(value, keyword, schema, root) for keyword in schema)


def _holds(value: Any, keyword: str, schema: Schema, root: Schema) -> bool:
    rule = schema[keyword]
    if keyword == "$ref":
        name = re.fullmatch(r"#/\$defs/([\w-]+)", rule)
        return name is not None and passes(value, root.get("$defs", {}).get(name[1], False), root)
    if keyword == "anyOf":
        return any(passes(value, choice, root) for choice in rule)
    if keyword == "items":
        return not isinstance(value, list) or all(passes(item, rule, root) for item in value)
    if keyword in ("properties", "additionalProperties"):
        known, others = schema.get("properties", {}), schema.get("additionalProperties", True)
        if not isinstance(value, dict) or (keyword == "additionalProperties" and known):
            return True  # With both keywords, the pass for `properties` covers every key.
        return all(passes(item, known.get(key, others), root) for key, item in value.items())
    return keyword in _RULES and _RULES[keyword](value, rule)
