"""The flags that shape an artifact, for every command that compiles."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from ..compiler.option_kinds import NONE
from ..compiler.option_table import FILE_OPTIONS, OPTIONS, Option
from ..compiler.presets import PRESET, PRESETS, with_preset


def compile_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags, and pass those that were typed as `flags`, a dict of CompileOptions fields and PRESET."""

    @wraps(command)
    def with_flags(**arguments: Any) -> None:
        from ..compiler.options import DEFAULT_OPTIONS, CompileOptions

        preset = arguments.pop(PRESET)
        flags = {PRESET: None if preset == NONE else preset} if preset else {}
        for option in OPTIONS:
            if (typed := arguments.pop(option.name)) not in (None, ()):
                lifted = option.kind.liftable and typed in (NONE, (NONE,))
                flags[option.name] = DEFAULT_OPTIONS[option.name] if lifted else _value(option, typed)
        CompileOptions(**with_preset(flags))  # A bad value is wrong usage even if no source is found.
        command(flags=flags, **arguments)

    for option in reversed(OPTIONS):
        _flag(option)(with_flags)
    text = f"A named set of the options below, which win over it. {preset_purposes()}"
    click.option("--preset", type=click.Choice([*PRESETS, NONE]), help=text)(with_flags)
    return with_flags


def preset_purposes() -> str:
    return " ".join(f"{name}: {preset.purpose}" for name, preset in PRESETS.items())


def file_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags that name further files, and pass those that were typed as `files`: fields of FurtherFiles."""

    @wraps(command)
    def with_files(**arguments: Any) -> None:
        files = {row.name: paths for row in FILE_OPTIONS if (paths := arguments.pop(row.name))}
        command(files=files, **arguments)

    existing = click.Path(exists=True, dir_okay=False)
    for row in reversed(FILE_OPTIONS):
        click.option(row.flag, multiple=True, type=existing, help=f"{row.help} May be repeated.")(with_files)
    return with_files


def _flag(option: Option) -> Callable[[Callable[..., None]], object]:
    kind = option.kind
    if kind.choices:
        return click.option(option.flag, type=click.Choice(kind.in_config["enum"]), help=option.help)
    if not kind.metavar:
        return click.option(f"{option.flag}/--no{option.flag[1:]}", default=None, help=option.help)
    text = f"{option.help} May be repeated." if kind.repeats else option.help
    return click.option(option.flag, metavar=kind.metavar, multiple=kind.repeats, help=text)


def _value(option: Option, typed: Any) -> Any:
    try:
        return option.kind.from_flag(typed)
    except ValueError as problem:
        raise click.BadParameter(str(problem), param_hint=option.flag) from None
