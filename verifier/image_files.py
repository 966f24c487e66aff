"""Smooth frames, and the files made from them: stills, contact sheets and animations."""

import io
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..runtime.scene.presentation import Presentation
from .renderer import Renderer

LONGEST_SIDES = {"WEBP": 16_383, "GIF": 65_535}  # Pixels that each kind of file can hold.

_LARGEST_SAMPLED_SIDE = 4_096  # Pixels. A frame that would exceed it takes fewer samples.
_GIF_TICK = 10  # Milliseconds. Browsers slow down a frame that is shorter than two.
_PALETTE_FRAMES = 8


def smooth_frame(
    renderer: Renderer, presentation: Presentation, size: tuple[int, int], samples: int = 2, cpu_skinning: bool = False
) -> Image.Image:
    """Draw `samples` times as large and shrink, which smooths shapes, cutouts and lines alike."""
    samples = max(1, min(samples, _LARGEST_SAMPLED_SIDE // max(*size, 1)))
    lines = tuple(
        replace(each, widths=(each.widths[0] * samples, each.widths[1] * samples)) for each in presentation.lines
    )
    large = (size[0] * samples, size[1] * samples)
    frame = renderer.render(replace(presentation, lines=lines), large, cpu_skinning=cpu_skinning)
    return Image.fromarray(frame).reduce(samples)


def sheet_size(count: int, size: tuple[int, int]) -> tuple[int, int]:
    """The pixels across and down a contact sheet of so many frames."""
    columns = -(-count // (math.isqrt(count * 3 // 4) or 1))
    return columns * size[0], -(-count // columns) * size[1]


def contact_sheet(frames: Sequence[Image.Image], labels: Sequence[str]) -> Image.Image:
    """The frames in reading order, each with its label in a corner."""
    width, height = frames[0].size
    corner = frames[0].crop((0, 0, 1, 1))
    sheet = corner.resize(sheet_size(len(frames), (width, height)))
    columns = sheet.width // width
    ink = (70, 74, 82) if np.asarray(corner).mean() > 127 else (205, 208, 214)
    letters = max(10, min(width, height) // 20)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(letters)
    for index, (frame, label) in enumerate(zip(frames, labels, strict=True)):
        left, top = index % columns * width, index // columns * height
        sheet.paste(frame, (left, top))
        pen.text((left + letters * 0.7, top + letters * 0.5), label, ink, font)
    return sheet


def encode_still(image: Image.Image, kind: str = "PNG") -> bytes:
    """`kind` is PNG, WEBP or GIF."""
    file = io.BytesIO()
    image.save(file, kind, **({"quality": 92} if kind == "WEBP" else {}))
    return file.getvalue()


def _with_one_palette(frames: Sequence[Image.Image]) -> list[Image.Image]:
    """A palette for each frame would make still areas flicker."""
    chosen = frames[:: -(-len(frames) // _PALETTE_FRAMES)]
    strip = Image.fromarray(np.concatenate([np.asarray(frame)[::2, ::2] for frame in chosen]))
    palette = strip.quantize(255, Image.Quantize.MEDIANCUT, kmeans=1)
    colors = np.array(palette.getpalette(), np.float32).reshape(-1, 3)
    # Pillow's own lookup drops the low bits of each channel, which shows as bands on a floor.
    nearest = np.full(1 << 24, -1, np.int16)
    mapped = []
    for frame in frames:
        codes = np.asarray(frame.convert("RGBX")).view("<u4")[..., 0] & 0xFFFFFF
        fresh = np.unique(codes[nearest[codes] < 0])
        for start in range(0, len(fresh), 1 << 14):
            some = fresh[start : start + (1 << 14)]
            channels = some.view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)
            nearest[some] = ((colors**2).sum(axis=1) - 2 * channels @ colors.T).argmin(axis=1)
        mapped.append(Image.fromarray(nearest[codes].astype(np.uint8)))
        mapped[-1].putpalette(colors.astype(np.uint8).tobytes())
    return mapped


def encode_animation(frames: Sequence[Image.Image], seconds: float, kind: str = "WEBP") -> bytes:
    """An endless loop of the given length. `kind` is WEBP or GIF."""
    tick = _GIF_TICK if kind == "GIF" else 1
    # The ends of the frames are rounded, not their lengths, so that the loop keeps its length.
    ends = np.round(np.linspace(0, 1000 * seconds / tick, len(frames) + 1)) * tick
    durations = np.clip(np.diff(ends), 2 * _GIF_TICK, 60_000).astype(int).tolist()
    first, *rest = _with_one_palette(frames) if kind == "GIF" else frames
    file = io.BytesIO()
    options = {"quality": 88, "method": 3} if kind == "WEBP" else {}
    first.save(
        file, kind, save_all=True, append_images=rest, duration=durations if rest else durations[0], loop=0, **options
    )
    return file.getvalue()
