"""rigc render: a picture, a contact sheet or an animation of an artifact or a world."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from ..formats.errors import OptionError
from ..formats.limits import SOURCE_SUFFIXES
from ..formats.text import printable

if TYPE_CHECKING:
    from PIL.Image import Image

    from ..formats.findings import Finding
    from ..formats.model import Model
    from ..verifier.look import Look

_KINDS = {".png": "PNG", ".webp": "WEBP", ".gif": "GIF"}
_SHEET_FRAMES = 12
_FRAMES_A_SECOND = 25
_MOST_DEFAULT_FRAMES = 200
_MOST_PIXELS = 400_000_000  # Over all frames, which are held until the file is encoded.
_ONLY_FOR_ARTIFACTS = ("clip", "clips", "loop", "weights", "noise", "ground", "lod")


class _Subject(NamedTuple):
    """An artifact or a world, on a renderer."""

    frames: "Callable[[Look, Sequence[float], bool], list[Image]]"  # The flag wraps times that are past the end.
    start: float  # Seconds.
    duration: float
    findings: "Sequence[Finding]"


def _size(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d{1,4})(?:[xX×](\d{1,4}))?", text.strip())
    size = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not all(16 <= side <= 8192 for side in size):
        raise click.BadParameter(f"{text!r} is not a size such as 512 or 1280x720, with sides from 16 to 8192")
    return size


def _color(context: click.Context, option: click.Parameter, text: str) -> tuple[float, ...]:
    from PIL import ImageColor

    try:
        channels = ImageColor.getrgb(text.strip())
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a colour such as white or '#20242b'") from None
    if not all(0 <= channel <= 255 for channel in channels):
        raise click.BadParameter(f"{text!r} is not a colour: a channel is out of range")
    if channels[3:] not in ((), (255,)):
        raise click.BadParameter(f"{text!r} is transparent, and pictures are opaque")
    return tuple(channel / 255 for channel in channels[:3])


def _finite(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a finite number")
    return value


@click.command("render", short_help="Draw an artifact or a world: a picture, a contact sheet or an animation.")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The .png, .webp or .gif file to write.",
)
@click.option("--clip", metavar="NAME|INDEX", help="[default: the rest pose, or the first clip if time passes]")
@click.option(
    "--clips",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Play the clips of this artifact or glTF file instead of the model's own.",
)
@click.option("--time", "seconds", type=float, metavar="SECONDS", callback=_finite, help="Draw this one instant.")
@click.option("--loop", is_flag=True, help="Wrap a --time past the clip's end, instead of holding its last pose.")
@click.option("--sheet", is_flag=True, help="Draw the clip as a contact sheet.")
@click.option(
    "--frames",
    type=click.IntRange(1, 2000),
    help=f"[default: {_SHEET_FRAMES} on a sheet, else {_FRAMES_A_SECOND} a second]",
)
@click.option(
    "--size",
    metavar="W[xH]",
    callback=_size,
    help="Pixels in a frame.  [default: 768; animated 512; sheet 320; a world: 1280x720, 640x360, 480x270]",
)
@click.option(
    "--azimuth",
    default=30.0,
    show_default=True,
    metavar="DEGREES",
    callback=_finite,
    help="From the front (+Z) towards +X.",
)
@click.option(
    "--elevation",
    default=15.0,
    show_default=True,
    type=click.FloatRange(-90, 90),
    metavar="DEGREES",
    callback=_finite,
    help="Above the horizon.",
)
@click.option("--spin", is_flag=True, help="Take the camera once around the model.")
@click.option("--bones", is_flag=True, help="Overlay the skeleton.")
@click.option("--bounds", is_flag=True, help="Overlay the pose's bounds.")
@click.option(
    "--weights", metavar="JOINT", help="Paint a joint's weights from blue (0) to red (1). A name or a node index."
)
@click.option("--cpu-skinning", is_flag=True, help="Skin on the CPU instead of in the vertex shader.")
@click.option("--noise", is_flag=True, help="Mottle the surface with noise sampled at the bind pose.")
@click.option(
    "--lod", default=0, type=click.IntRange(0), metavar="LEVEL", help="Draw this level of detail, from --lods."
)
@click.option("--ground/--no-ground", default=True, show_default=True, help="Stand the model on a floor.")
@click.option(
    "--background", default="#edf0f2", show_default=True, metavar="COLOUR", callback=_color, help="A CSS colour."
)
def command(
    file: Path,
    output: Path,
    clip: str | None,
    clips: Path | None,
    seconds: float | None,
    loop: bool,
    sheet: bool,
    frames: int | None,
    size: tuple[int, int] | None,
    weights: str | None,
    noise: bool,
    lod: int,
    **look_options: Any,
) -> None:
    """Draw an artifact, a world or a checkpoint. The camera frames the subject by itself, unless a world has one.

    A .png is one instant, or with --sheet a whole clip. A .webp or .gif is a looping animation unless --time or
    --sheet is given; a model without clips turns on the spot. A model without a mesh is shown by its bones.
    For a world, --time sets its clock, and --azimuth or --elevation replaces its camera.

    \b
    Example:
      rigc render out/explorer.rig -o explorer.png --clip wave --time 0.6
      rigc render out/explorer.rig -o walk.png --clip walk --sheet --bones
      rigc render out/explorer.rig -o walk.webp --clip walk
      rigc render out/hero.rig -o run.png --clips out/moves.rig --clip run --sheet
      rigc render examples/camp.world.toml -o camp.png
    """
    kind = _KINDS.get(output.suffix.lower())
    if kind is None:
        raise OptionError(f"the output must end in .png, .webp or .gif, not {output.name!r}")
    if sheet and seconds is not None:
        raise OptionError("--sheet draws a whole clip and --time one instant: give only one of them")
    still = seconds is not None or (kind == "PNG" and not sheet)
    if still and (frames is not None or look_options["spin"]):
        raise OptionError(
            "--frames and --spin need several frames: add --sheet, or write a .webp or .gif without --time"
        )
    if file.suffix.lower() in SOURCE_SUFFIXES:
        raise OptionError(f"{file} is a source, and render takes an artifact: run rigc compile first")

    from ..jobs.files.atomic import check_writable, write_atomically
    from ..verifier.image_files import encode_still
    from ..verifier.look import Look

    check_writable(output)  # Before minutes of drawing.
    if file.suffix.lower() in (".toml", ".json"):
        look = Look(size or ((1280, 720) if still else (480, 270) if sheet else (640, 360)), **look_options)
        staged = _world(file, look)
    else:
        side = 768 if still else 320 if sheet else 512
        look = Look(size or (side, side), noise="bind" if noise else None, samples=3 if still else 2, **look_options)
        playing = seconds is not None or not (still or look.spin)
        staged = _artifact(file, clips, look, clip, weights, lod, playing)
    with staged as subject:
        for finding in subject.findings:
            click.echo(printable(f"warning {finding.code}: {finding.message}. {finding.hint}"), err=True)
        if still:
            (frame,) = subject.frames(look, [subject.start if seconds is None else seconds], loop)
            data, count = encode_still(frame, kind), 1
        else:
            data, count = _sequence(subject, look, frames, sheet, kind)
    write_atomically(output, data)
    counted = "" if still else f"{count} frame{'s' * (count != 1)} of "
    click.echo(printable(f"{output} ({counted}{look.size[0]}×{look.size[1]}, {len(data):,} bytes)"))


@contextmanager
def _artifact(
    file: Path, clips: Path | None, look: "Look", clip: str | None, weights: str | None, lod: int, playing: bool
) -> Iterator[_Subject]:
    from ..formats.edit import at_level
    from ..formats.reader import read_artifact
    from ..verifier.renderer import Renderer
    from ..verifier.studio import Studio

    model = read_artifact(file).model
    if lod > (count := len(model.geometry.levels)):
        known = f"its levels are 0 to {count}" if count else "compile it with --lods"
        raise OptionError(f"{file} has no level {lod}: {known}")
    if lod:
        model = at_level(model, lod)
    if clips is not None:
        model = _with_clips(model, clips)
    painted = _name_or_index(weights, model.nodes.names)
    chosen = _name_or_index(clip, [record.name for record in model.clips.records])
    if chosen is None and len(model.clips) and playing:
        chosen = 0
    with Renderer(shadow_size=2048 if max(look.size) > 1024 else 1024) as renderer:
        studio = Studio(renderer, model)
        yield _Subject(
            lambda look, times, loop: studio.frames(replace(look, weights=painted), chosen, times, loop),
            0.0,
            0.0 if chosen is None else studio.player.duration(chosen),
            studio.findings,
        )


def _with_clips(model: "Model", file: Path) -> "Model":
    import warnings

    from ..runtime.player import ModelSkeletonPlayer

    library: Path | bytes = file
    if file.suffix.lower() in SOURCE_SUFFIXES:
        from ..compiler.api import compile_model

        result = compile_model(file, {"fit": True, "profile": "wide"})
        if result.artifact is None:
            raise OptionError(f"{file} cannot be read: {result.findings[0].message}")
        library = result.artifact
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = ModelSkeletonPlayer(model).with_clips(library).model
    for warning in caught:
        click.echo(printable(f"warning: {warning.message}."), err=True)
    if not len(model.clips):
        raise OptionError(f"{file} has no clip")
    return model


@contextmanager
def _world(file: Path, look: "Look") -> Iterator[_Subject]:
    from ..jobs.workers.progress import with_progress
    from ..runtime.scene.world import World
    from ..verifier.renderer import Renderer
    from ..verifier.world_studio import SHADOW_SIZE, WorldStudio

    if misplaced := next(filter(_typed, _ONLY_FOR_ARTIFACTS), None):
        flag = "--ground/--no-ground" if misplaced == "ground" else f"--{misplaced}"
        raise OptionError(f"{flag} is for an artifact: a world's file says what is in it and what it plays")
    world = World.load(file)
    start, duration = world.time, world.duration
    reframe, background = _typed("azimuth") or _typed("elevation"), look.background if _typed("background") else None

    with Renderer(world.profile, shadow_size=SHADOW_SIZE) as renderer:
        studio = WorldStudio(renderer, world, reframe=reframe, background=background)

        def frames(look: "Look", times: Sequence[float], loop: bool) -> "list[Image]":
            if loop and duration:
                times = [start + (seconds - start) % duration for seconds in times]
            return list(with_progress(studio.frames(look, times), len(times), "Rendering"))

        yield _Subject(frames, start, duration, (*world.warnings, *studio.findings))


def _typed(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is click.core.ParameterSource.COMMANDLINE


def _name_or_index(text: str | None, names: Sequence[str | None]) -> int | str | None:
    return int(text) if text is not None and text not in names and re.fullmatch(r"[0-9]{1,9}", text) else text


def _sequence(subject: _Subject, look: "Look", count: int | None, sheet: bool, kind: str) -> tuple[bytes, int]:
    """The file, and how many frames it shows."""
    from ..verifier.image_files import LONGEST_SIDES, contact_sheet, encode_animation, encode_still, sheet_size
    from ..verifier.look import TURNTABLE_SECONDS, loop_times

    start, duration = subject.start, subject.duration
    look = replace(look, spin=look.spin or not duration)
    length = duration or TURNTABLE_SECONDS
    if look.spin and duration and not sheet:  # Whole rounds of the clip, so that the turn is not hurried.
        length *= math.ceil(TURNTABLE_SECONDS / duration)
    count = count or (_SHEET_FRAMES if sheet else min(max(round(length * _FRAMES_A_SECOND), 2), _MOST_DEFAULT_FRAMES))
    if count * look.size[0] * look.size[1] > _MOST_PIXELS:
        raise OptionError(
            f"{count} frames of {look.size[0]}×{look.size[1]} are too many to hold: lower --frames or --size"
        )
    if not sheet:
        times = [start + seconds for seconds in loop_times(length, count)]
        return encode_animation(subject.frames(look, times, True), length, kind), count
    side = max(sheet_size(count, look.size))
    if side > LONGEST_SIDES.get(kind, side):
        limit = f"a .{kind.lower()} holds {LONGEST_SIDES[kind]:,}"
        raise OptionError(f"the sheet has a side of {side:,} pixels and {limit}: write a .png, or lower --size")
    times = [start + duration * index / max(count - 1, 1) for index in range(count)]
    labels = [f"{seconds:.2f} s" if duration else "" for seconds in times]
    return encode_still(contact_sheet(subject.frames(look, times, False), labels), kind), count
