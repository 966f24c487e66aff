"""Compares materials by what they say, with each texture followed to its sampler and its image."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...formats.arrays import Floats
from ...formats.findings import Finding, error
from ...formats.model import Image, Model
from ..reference.source import Source
from ..reference.surfaces import image_holders, is_texture_slot
from .hints import REPORT

_THUMBNAIL = 16  # Pixels along a side, at which a resized image is compared with the source's.
_RESIZE_SLACK = 0.04  # Mean difference, of full range, that resizing filters can make.
_WRAP_DEFAULTS = {"wrapS": 10497, "wrapT": 10497}


def _thumbnails(data: bytes, size: tuple[int, int]) -> list[Floats]:
    """The image averaged as plain numbers, as sRGB colour, and as unit normals. A resize keeps one of the three."""
    from PIL import Image as Picture

    with Picture.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP"]) as picture:
        deep = picture.mode.startswith("I")
        rgba = (Picture.fromarray((np.asarray(picture) >> 8).astype(np.uint8)) if deep else picture).convert("RGBA")

    def averaged(gamma: float) -> Floats:
        curves = [(np.arange(256) / 255) ** power for power in (gamma, gamma, gamma, 1)]
        bands = (band.point(curve.tolist(), "F") for band, curve in zip(rgba.split(), curves, strict=True))
        small = np.stack([np.asarray(band.resize(size, Picture.Resampling.BOX)) for band in bands], axis=-1)
        return small.clip(0) ** np.array([1 / gamma] * 3 + [1])  # type: ignore[no-any-return]

    plain = averaged(1)
    normals = plain.copy()
    directions = plain[..., :3] * 2 - 1
    normals[..., :3] = directions / np.linalg.norm(directions, axis=-1, keepdims=True).clip(1e-6) / 2 + 0.5
    return [plain, averaged(2.2), normals]


def _same_image(original: bytes | None, image: Image) -> bool:
    if original is None or image.data is None or not image.info.resized:
        return original == image.data
    from PIL import Image as Picture

    width, height = (max(1, min(_THUMBNAIL, side // 4)) for side in (image.info.width, image.info.height))
    try:
        before, after = (_thumbnails(data, (width, height)) for data in (original, image.data))
    except (OSError, ValueError, SyntaxError, Picture.DecompressionBombError):
        return False
    gaps = np.abs(np.array(before) - np.array(after))
    gaps[..., :3] *= before[0][..., 3:] ** 4  # Colour under transparency is the resizer's to choose.
    return bool(gaps.max(axis=-1).mean(axis=(1, 2)).min() <= _RESIZE_SLACK)


class MaterialComparison:
    def __init__(self, source: Source, model: Model) -> None:
        self._source, self._artifact = source.surfaces, model.surfaces
        self._images: dict[tuple[int, int], bool] = {}

    def findings(self, original: int | None, compiled: int, pointer: str) -> Iterator[Finding]:
        """`pointer` is that of a primitive which has the first material in the source, and the second now."""
        if original is None or compiled < 0:
            if (original is None) != (compiled < 0):
                yield error(
                    "VERIFY_MATERIAL", pointer, "only one of the source and the artifact has a material", REPORT
                )
            return
        material = self._source.materials[original]
        for path, problem in self._differences(material, self._artifact.materials[compiled], ""):
            yield error(
                "VERIFY_MATERIAL", f"/materials/{original}{path}", problem, REPORT, name=str(material.get("name", ""))
            )

    def _differences(self, before: Any, after: Any, path: str) -> Iterator[tuple[str, str]]:
        if isinstance(before, dict) and isinstance(after, dict):
            slot = is_texture_slot(path, before) and "index" in after and "/extras" not in path
            for key in sorted(before.keys() | after.keys()):
                if slot and key == "index":
                    yield from ((path, problem) for problem in self._texture(int(before[key]), after[key]))
                elif key != "extras":
                    escaped = key.replace("~", "~0").replace("/", "~1")
                    yield from self._differences(before.get(key), after.get(key), f"{path}/{escaped}")
        elif before != after:
            shown = ["absent" if value is None else str(value)[:60] for value in (before, after)]
            yield path, f"this is {shown[0]} in the source and {shown[1]} in the artifact"

    def _texture(self, original: int, compiled: int) -> Iterator[str]:
        textures = self._source.textures[original], self._artifact.textures[compiled]
        samplers = [
            _WRAP_DEFAULTS | (table[int(texture["sampler"])] if "sampler" in texture else {})
            for texture, table in zip(textures, (self._source.samplers, self._artifact.samplers), strict=True)
        ]
        for key in ("magFilter", "minFilter", *_WRAP_DEFAULTS):
            if samplers[0].get(key) != samplers[1].get(key):
                yield f"the sampler's {key} is {samplers[0].get(key)} in the source and {samplers[1].get(key)} now"
        before, after = (
            {name: int(item["source"]) for name, item in image_holders(texture).items()} for texture in textures
        )
        for name in sorted(before.keys() | after.keys()):
            if name not in before or name not in after or not self._image(before[name], after[name]):
                yield f"the texture does not show the source's image{f' {before[name]}' if name in before else ''}"

    def shown_images(self) -> list[bytes | None]:
        """The source's images, with the artifact's in place of those that it was found to have resized rightly."""
        images = list(self._source.images)
        for (original, compiled), same in self._images.items():
            if same:
                images[original] = self._artifact.images[compiled].data
        return images

    def _image(self, original: int, compiled: int) -> bool:
        if (original, compiled) not in self._images:
            self._images[original, compiled] = _same_image(
                self._source.images[original], self._artifact.images[compiled]
            )
        return self._images[original, compiled]
