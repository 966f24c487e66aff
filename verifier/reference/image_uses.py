"""What the source's materials take from an image, and the texels that its meshes sample."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from scipy import ndimage

from ...formats.arrays import Bools, Floats, Ints
from ...formats.image_quality import LEAST_MARGIN, MARGIN_SHARE, NUDGE, SWATCH_SHARE
from .document import Object
from .source import Source
from .surfaces import image_holders, slots_of, transform_of, uv_set

_CLAMP, _MIRROR, _REPEAT = 33071, 33648, 10497
_FILTER_MODES: dict[int, Literal["nearest", "reflect", "wrap"]] = {
    _CLAMP: "nearest",
    _MIRROR: "reflect",
    _REPEAT: "wrap",
}
_FAR = 64  # Images away. A triangle out there may show any texel.
_ROWS_AT_ONCE = 1 << 18

# By the start of a slot's name: "c" is colour, "n" a normal, and a digit a channel that holds a number.
_MEANINGS = {
    "c": "baseColor diffuse emissive specularGlossiness sheenColor specularColor diffuseTransmissionColor",
    "n": "normal clearcoatNormal",
    "0": "occlusion clearcoat transmission iridescence anisotropy",
    "1": "metallicRoughness clearcoatRoughness thickness iridescenceThickness anisotropy",
    "2": "metallicRoughness anisotropy",
    "3": "specularGlossiness specular sheenRoughness diffuseTransmission",
}


class Patch(NamedTuple):
    """The triangles of one primitive on the image."""

    corners: Floats  # (t, 3, 2), in UV.
    shares: Floats  # (t,) Of the primitive's surface.
    wraps: tuple[int, int]


@dataclass
class ImageUse:
    meanings: set[str] = field(default_factory=set)  # Those of _MEANINGS but "c", and "OPAQUE", "MASK" and "BLEND".
    averagings: set[str] = field(default_factory=set)  # What --max-texture takes each of its slots for.
    cutoffs: set[float] = field(default_factory=set)  # As alphas of the image, from 0 to 1.
    patches: list[Patch] = field(default_factory=list)
    anywhere: bool = False

    @property
    def channels(self) -> list[int]:
        return [band for band in range(4) if str(band) in self.meanings]

    @property
    def is_colour(self) -> bool:
        return not self.meanings.isdisjoint(("OPAQUE", "MASK", "BLEND"))


def use_of(source: Source, image: int) -> ImageUse:
    use, surfaces = ImageUse(), source.surfaces
    for number, material in enumerate(surfaces.materials):
        for _, holder, key in slots_of(material):
            texture = surfaces.textures[holder[key]["index"]]
            if all(each["source"] != image for each in image_holders(texture).values()):
                continue
            _add_meanings(use, key.removesuffix("Texture"), holder, material)
            carried = set(material.get("extensions", ())) - surfaces.dangling
            use.anywhere |= any(not name.startswith("KHR_materials_") for name in carried)
            sampler = surfaces.samplers[texture["sampler"]] if "sampler" in texture else {}
            wraps = sampler.get("wrapS", _REPEAT), sampler.get("wrapT", _REPEAT)
            use.patches += _patches(source, number, holder[key], wraps)
    return use


def _add_meanings(use: ImageUse, name: str, holder: Object, material: Object) -> None:
    meanings = {meaning for meaning, names in _MEANINGS.items() if name in names.split()}
    use.anywhere |= not meanings
    use.meanings |= (meanings or set("0123")) - {"c"}
    mode = material.get("alphaMode", "OPAQUE") if name in ("baseColor", "diffuse") else "OPAQUE"
    if "c" in meanings or name.endswith("Color"):
        use.averagings.add("light" if mode == "OPAQUE" else "covering")
    else:
        use.averagings.add("normals" if name.lower().endswith("normal") else "numbers")
    if "c" in meanings:
        use.meanings |= {mode} if mode == "OPAQUE" else {mode, "3"}
        factor = holder.get(f"{name}Factor", [1] * 4)
        if mode == "MASK" and len(factor) == 4 and factor[3] > 0:
            use.cutoffs.add(material.get("alphaCutoff", 0.5) / factor[3])


def _patches(source: Source, material: int, slot: Object, wraps: tuple[int, int]) -> Iterator[Patch]:
    transform = transform_of(slot)
    angle = transform.get("rotation", 0)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    for primitive in dict.fromkeys(draw.primitive for draw in source.draws if draw.primitive.material == material):
        uvs = primitive.uv_sets.get(uv_set(slot), np.zeros((len(primitive.positions), 2))).astype(np.float32)
        uvs = (uvs * np.array(transform.get("scale", (1, 1)), float)) @ turn + transform.get("offset", (0, 0))
        corners, points = uvs[primitive.triangles], primitive.positions[primitive.triangles]
        areas = np.nan_to_num(
            np.linalg.norm(np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]), axis=1)
        )
        finite = np.isfinite(corners).all(axis=(1, 2))
        yield Patch(corners[finite], areas[finite] / (areas.sum() or 1), wraps)


def sampled_mask(use: ImageUse, size: tuple[int, int]) -> Bools:
    """(height, width): what the triangles touch, and the margin around that."""
    if use.anywhere or any(np.abs(patch.corners).max(initial=0) > _FAR for patch in use.patches):
        return np.ones(size[::-1], bool)
    mask, margin = np.zeros(size[::-1], bool), max(LEAST_MARGIN, max(size) // MARGIN_SHARE)
    for wraps in {patch.wraps for patch in use.patches}:
        corners = np.concatenate([patch.corners for patch in use.patches if patch.wraps == wraps]) * size + NUDGE
        modes = [_FILTER_MODES[wrap] for wrap in reversed(wraps)]
        mask |= ndimage.maximum_filter(_touched(corners, size, wraps), 2 * margin + 1, mode=modes)
    return mask


def swatch_texels(use: ImageUse, size: tuple[int, int]) -> tuple[Ints, Ints]:
    """Rows and columns. A texel at the very threshold is left out, since rounding would decide about it."""
    found = [np.zeros(0, np.int64)]
    for corners, shares, wraps in use.patches:
        small = (np.ptp(corners * size, axis=1) < 0.99).all(axis=1) & (np.abs(corners) <= _FAR).all(axis=(1, 2))
        centres = np.floor(corners[small].mean(axis=1) * size + NUDGE).astype(np.int64)
        x, y = (_inside(centres[:, axis], size[axis], wraps[axis]) for axis in (0, 1))
        texels, owners = np.unique(y * size[0] + x, return_inverse=True)
        found.append(texels[np.bincount(owners, shares[small]) > 1.01 * SWATCH_SHARE])
    rows, columns = np.divmod(np.concatenate(found), size[0])
    return rows, columns


def _inside(places: Ints, size: int, wrap: int) -> Ints:
    if wrap == _CLAMP:
        return places.clip(0, size - 1)
    copies, within = np.divmod(places, size)
    return np.where((copies % 2 == 1) & (wrap == _MIRROR), size - 1 - within, within)


def _touched(corners: Floats, size: tuple[int, int], wraps: tuple[int, int]) -> Bools:
    """Each row of each triangle adds 1 where its run starts and takes 1 after its end, within a period of the wrap."""
    width, height = size
    period = 2 * width if wraps[0] == _MIRROR else width
    steps = np.zeros((height, period + 1), np.int32)
    tops = np.floor(corners[..., 1].min(axis=1)).astype(np.int64)
    counts = np.floor(corners[..., 1].max(axis=1)).astype(np.int64) - tops + 1
    batches = np.cumsum(counts) // _ROWS_AT_ONCE
    for batch in np.split(np.arange(len(corners)), np.flatnonzero(np.diff(batches)) + 1):
        owners = np.repeat(batch, counts[batch])
        rows = (
            tops[owners] + np.arange(len(owners)) - np.repeat(np.cumsum(counts[batch]) - counts[batch], counts[batch])
        )
        first, last = _runs(corners[owners], rows)
        if wraps[0] == _CLAMP:
            first, last = first.clip(0, width - 1), last.clip(0, width - 1)
        starts, rows = first % period, _inside(rows, height, wraps[1])
        ends = starts + np.minimum(last - first + 1, period)
        for places, step in ((starts, 1), (ends.clip(0, period), -1), (0 * ends, 1), ((ends - period).clip(0), -1)):
            np.add.at(steps, (rows, places), np.int32(step))
    covered = np.cumsum(steps, axis=1, out=steps)[:, :period] > 0
    return np.asarray(covered[:, :width] | covered[:, ::-1][:, :width] if wraps[0] == _MIRROR else covered)


def _runs(corners: Floats, rows: Ints) -> tuple[Ints, Ints]:
    """The first and last column that each triangle touches in its row: the ends of its edges, cut to that row."""
    x, y = corners[..., 0], corners[..., 1] - rows[:, None]
    next_x, next_y = np.roll(x, -1, axis=1), np.roll(y, -1, axis=1)
    slopes = np.divide(next_x - x, next_y - y, out=np.zeros_like(x), where=next_y != y)
    ends = np.hstack([x + (y.clip(0, 1) - y) * slopes, next_x + (next_y.clip(0, 1) - next_y) * slopes])
    crosses = np.tile((np.minimum(y, next_y) <= 1) & (np.maximum(y, next_y) >= 0), 2)
    low, high = np.where(crosses, ends, np.inf).min(axis=1), np.where(crosses, ends, -np.inf).max(axis=1)
    return np.floor(low).astype(np.int64), np.floor(high).astype(np.int64)
