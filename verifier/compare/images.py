"""Tells whether an image that was made smaller, or turned into a PNG, still shows the source's."""

import io
import warnings
from collections.abc import Iterator
from itertools import islice

import numpy as np
from PIL import Image

from ...formats.arrays import Array, Floats

_BLUR = 4  # Pixels of the smaller image, over which the noise of a lossy format averages out.
# The mean difference after that blur, and the largest, of full range.
_SLACK = {"PNG": (0.005, 0.02), "JPEG": (0.025, 0.08), "WEBP": (0.04, 0.12)}
_WEBP_HUE_SLACK = (0.15, 0.4)  # Lossy WebP keeps brightness at full resolution, and colour at half.
_BRIGHTNESS = np.array([[0.299, 0.587, 0.114, 0], [0, 0, 0, 1]])  # With alpha beside it.
_CANCELLED = 0.02  # Normals that average to less than this have no direction.
_FAINT = 1e-6  # The weight of a clear pixel, by which a clear area keeps its colour.

_PLAIN = (np.arange(256) / 255).astype(np.float32)
_LINEAR = np.where(_PLAIN <= 0.04045, _PLAIN / 12.92, ((_PLAIN + 0.055) / 1.055) ** 2.4)


def _decoded(data: bytes) -> tuple[Image.Image, str]:
    Image.init()
    formats = [name for name in Image.ID if name not in ("EPS", "WMF")]  # Those two would start another program.
    with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=formats) as picture:
        kind = picture.format if picture.format in _SLACK else "JPEG"  # Pillow calls some JPEG files MPO.
        if not picture.mode.startswith("I"):
            return picture.convert("RGBA"), kind
        deep = np.asarray(picture.convert("I")).clip(0, 65_535)  # Pillow would clip 16-bit grey, not scale it.
        grey, alpha = (deep + 128) // 257, np.where(deep == picture.info.get("transparency", -1), 0, 255)
        return Image.fromarray(np.dstack([grey, alpha]).astype(np.uint8)).convert("RGBA"), kind


def _pixels(data: bytes) -> Image.Image | None:
    try:
        return _decoded(data)[0]
    except Exception:  # Pillow's many decoders share no narrower class of error.
        return None


def pixels_of(data: bytes) -> Array | None:
    """(height, width, 4) bytes, or None if the file does not decode."""
    return None if (picture := _pixels(data)) is None else np.asarray(picture)


def is_decodable(data: bytes) -> bool:
    return _pixels(data) is not None


def is_converted_copy(original: bytes, converted: bytes) -> bool:
    before, after = _pixels(original), _pixels(converted)
    return before is not None and after is not None and (before.size, before.tobytes()) == (after.size, after.tobytes())


def _resized(plane: Floats, size: tuple[int, int]) -> Floats:
    """With the filters of --max-texture: along each side, a box for a whole ratio and a tent for any other."""
    picture = Image.fromarray(plane.astype(np.float32, copy=False))
    for side, step in enumerate([(size[0], picture.height), size]):
        whole = picture.size[side] % size[side] == 0
        picture = picture.resize(step, Image.Resampling.BOX if whole else Image.Resampling.BILINEAR)
    return np.asarray(picture)


def _resizings(
    picture: Image.Image, size: tuple[int, int], covering: bool
) -> Iterator[tuple[list[Floats], Floats | float]]:
    """RGBA planes averaged as numbers, as light and as unit normals, each with the share of its colour that shows."""
    *colours, alphas = (np.asarray(band) for band in picture.split())
    plain = [_resized(_PLAIN[band], size) for band in colours]
    alpha = _resized(_PLAIN[alphas], size)
    yield [*plain, alpha], 1
    light = (_resized(_LINEAR[band], size) for band in colours)
    yield [*(np.interp(plane, _LINEAR, _PLAIN) for plane in light), alpha], 1
    if covering:
        weights = _PLAIN[alphas] + np.float32(_FAINT)
        light = (_resized(_LINEAR[band] * weights, size) / _resized(weights, size) for band in colours)
        yield [*(np.interp(plane, _LINEAR, _PLAIN) for plane in light), alpha], alpha
    directions = np.array(plain) * 2 - 1
    lengths = np.linalg.norm(directions, axis=0)
    yield [*(directions / lengths.clip(_CANCELLED) / 2 + 0.5), alpha], (lengths > _CANCELLED).astype(np.float32)


def averaged_as(pixels: Array, size: tuple[int, int], kinds: set[str]) -> Array:
    """RGBA bytes at another size, averaged in the plainest of these ways: "numbers", "light", "covering", "normals"."""
    ways = ("numbers", "light", "covering", "normals")
    kind = next(iter(kinds)) if len(kinds) == 1 else "light" if kinds == {"light", "covering"} else "numbers"
    planes, shown = next(islice(_resizings(Image.fromarray(pixels), size, True), ways.index(kind), None))
    averages = np.dstack(planes)
    if kind == "normals":
        averages[shown == 0, :3] = 0.5, 0.5, 1
    return np.asarray(np.rint(averages.clip(0, 1) * 255), np.uint8)


def _within(gaps: Floats, slack: tuple[float, float]) -> bool:
    worst = np.abs(gaps).max(axis=0)
    return bool(worst.mean() <= slack[0] and worst.max() <= slack[1])


def is_resized_copy(original: bytes, smaller: bytes, *, covering: bool) -> bool:
    """`covering` says that alpha is transparency, under which the colour is the resizer's to choose."""
    try:
        (before, _), (after, kind) = _decoded(original), _decoded(smaller)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return False
    ratio = max(after.size) / max(before.size)
    if ratio > 1 or any(abs(old * ratio - new) > 1 for old, new in zip(before.size, after.size, strict=True)):
        return False
    blurred = max(1, after.width // _BLUR), max(1, after.height // _BLUR)
    stored = [_PLAIN[np.asarray(band)] for band in after.split()]
    for planes, shown in _resizings(before, after.size, covering):
        shares = [shown] * 3 + [1]
        gaps = np.array(
            [_resized((old - new) * share, blurred) for old, new, share in zip(planes, stored, shares, strict=True)]
        )
        if kind == "WEBP" and _within(gaps, _WEBP_HUE_SLACK):
            gaps = np.tensordot(_BRIGHTNESS, gaps, 1)
        if _within(gaps, _SLACK[kind]):
            return True
    return False
