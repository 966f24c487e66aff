"""The flags that shape an artifact, for every command that compiles."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

_NONE = "none"  # Lifts a value that rigc.toml gives.

_OPTIONS = {
    "fit": click.option("--fit/--no-fit", default=None, help="Repair what breaks a skin rule, and say what changed."),
    "profile": click.option(
        "--profile", type=click.Choice(["portable", "wide"]), help="The limits for skins.  [default: portable]"
    ),
    "tolerance": click.option(
        "--tolerance", metavar="DISTANCE", help="Compress, moving no vertex further than this: 0.5mm, 0.05% or none."
    ),
    "unit_scale": click.option("--unit-scale", type=float, metavar="X", help="Metres per source unit."),
    "collision": click.option("--collision/--no-collision", default=None, help="Store collision triangles."),
    "scene": click.option("--scene", metavar="INDEX|NAME", help="The scene to take, instead of the file's choice."),
    "max_repair_error": click.option(
        "--max-repair-error", metavar="DISTANCE", help="Refuse a repair that moves a vertex further than this."
    ),
    "max_texture": click.option(
        "--max-texture", metavar="PIXELS", help="Downsize images to this many pixels along the longest side."
    ),
    "external_images": click.option(
        "--external-images/--no-external-images", default=None, help="Store each image once, beside the artifacts."
    ),
}


def compile_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Add the flags, and pass those that were typed as `flags`, a dict of CompileOptions fields."""

    @wraps(command)
    def with_flags(**arguments: Any) -> None:
        from ..compiler.options import CompileOptions

        flags = {name: _value(name, typed) for name in _OPTIONS if (typed := arguments.pop(name)) is not None}
        CompileOptions(**flags)  # A bad value is wrong usage even if no source is found.
        command(flags=flags, **arguments)

    for option in reversed(_OPTIONS.values()):
        option(with_flags)
    return with_flags


def _value(name: str, typed: Any) -> Any:
    if name in ("scene", "max_texture") and typed.isdecimal():
        return int(typed)
    if name != "scene" and typed == _NONE:
        return None
    if name == "max_texture":
        raise click.BadParameter(f"{typed!r} is not a number of pixels", param_hint="--max-texture")
    return typed
