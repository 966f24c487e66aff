"""The public interface as a set of lines, each one thing that a user's program may rely on."""

import dataclasses
import enum
import inspect

import click

import rigc
from rigc.cli import cli


def commands(group=cli, path="rigc"):
    """Yield (words, command) for the group and everything below it."""
    yield path, group
    for name in group.list_commands(None) if isinstance(group, click.Group) else ():
        yield from commands(group.get_command(None, name), f"{path} {name}")


def _parameters(name, function):
    yield name
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if each.kind is each.KEYWORD_ONLY else f"argument {place}"
        yield f"{name}: {where} {each.name}"
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name}: requires {each.name}"
        elif isinstance(each.default, bool | int | float | str | None):
            yield f"{name}: {each.name} defaults to {each.default!r}"


def _members(name, kind):
    yield name
    yield from (f"{name} is a {base.__name__}" for base in kind.__mro__[1:] if issubclass(base, Exception))
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{member.name} = {member.value}" for member in kind)
        return
    if dataclasses.is_dataclass(kind):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(kind) if not field.name.startswith("_"))
    for owner in (base for base in kind.__mro__ if base.__module__.startswith("rigc")):
        for member in (each for each in vars(owner) if not each.startswith("_")):
            value = getattr(kind, member)
            is_method = inspect.isfunction(value) or inspect.ismethod(value)
            yield from _parameters(f"{name}.{member}", value) if is_method else [f"{name}.{member}"]


def _flags(words, command):
    yield words
    for place, each in enumerate(each for each in command.params if isinstance(each, click.Argument)):
        yield f"{words}: argument {place}{' repeated' * (each.nargs == -1)}"
    for option in (each for each in command.params if isinstance(each, click.Option)):
        values = getattr(option.type, "choices", None) or ["" if option.is_flag else "VALUE"]
        yield from (
            f"{words} {flag} {value}".strip() for flag in option.opts + option.secondary_opts for value in values
        )
    yield from (f"{words}: requires {each.opts[-1]}" for each in command.params if each.required)


def current():
    lines = set()
    for name in rigc.__all__:
        value = getattr(rigc, name)
        lines.update((_members if inspect.isclass(value) else _parameters)(f"rigc.{name}", value))
    for words, command in commands():
        lines.update(_flags(words, command))
    return lines
