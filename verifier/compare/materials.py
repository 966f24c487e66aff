"""Compares materials by what they say, with each texture followed to its sampler and its image."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...formats.findings import Finding, error
from ...formats.image_headers import image_header, is_damaged
from ...formats.model import Image, Model
from ..reference.document import Object
from ..reference.labels import Label
from ..reference.source import Draw, Source
from ..reference.surfaces import image_holders, is_texture_slot
from .hints import REPORT
from .labels import difference

if TYPE_CHECKING:
    from .image_quality import Measured

_WRAP_DEFAULTS = {"wrapS": 10497, "wrapT": 10497}


def _same_image(original: bytes | None, image: Image, covering: bool) -> bool:
    if original is None or image.data is None or original == image.data:
        return original == image.data
    from .images import is_converted_copy, is_resized_copy

    if image.info.resized:
        return is_resized_copy(original, image.data, covering=covering)
    carried = (header := image_header(original)) is not None and not is_damaged(original, header[0])
    return not carried and is_converted_copy(original, image.data)


def _label_differences(what: str, before: Object, after: Object) -> Iterator[str]:
    for key in Label._fields:
        if message := difference(before.get(key), after.get(key)):
            yield f"of the {what}'s {key}, {message}"


class MaterialComparison:
    """`draws` are those whose triangles sample the images."""

    def __init__(self, source: Source, model: Model, draws: list[Draw]) -> None:
        self._source, self._artifact = source.surfaces, model.surfaces
        self._image_labels = source.labels["images"]
        self._whole = replace(source, draws=draws)
        self.measured: dict[tuple[int, int], Measured] = {}  # Encoded images, by their index in each file.
        self._images: dict[tuple[int, int, bool], bool] = {}

    def findings(self, original: int | None, compiled: int, pointer: str) -> Iterator[Finding]:
        """`pointer` is that of a primitive which has the first material in the source, and the second now."""
        if original is None or compiled < 0:
            if (original is None) != (compiled < 0):
                yield error(
                    "VERIFY_MATERIAL", pointer, "only one of the source and the artifact has a material", REPORT
                )
            return
        material = self._source.materials[original]
        blended = material.get("alphaMode", "OPAQUE") != "OPAQUE"
        for path, problem in self._differences(material, self._artifact.materials[compiled], "", blended):
            yield error(
                "VERIFY_MATERIAL", f"/materials/{original}{path}", problem, REPORT, name=str(material.get("name", ""))
            )

    def _differences(self, before: Any, after: Any, path: str, blended: bool) -> Iterator[tuple[str, str]]:
        if isinstance(before, dict) and isinstance(after, dict):
            slot = is_texture_slot(path, before) and "index" in after
            for key in sorted(before.keys() | after.keys()):
                if slot and key == "index":
                    covering = blended and path.endswith(("/baseColorTexture", "/diffuseTexture"))
                    yield from ((path, problem) for problem in self._texture(int(before[key]), after[key], covering))
                elif key == "extras":
                    if message := difference(before.get(key), after.get(key)):
                        yield f"{path}/extras", message
                elif key == "extensions":
                    both = (self._held(each.get(key, {})) for each in (before, after))
                    yield from self._differences(next(both), next(both), f"{path}/extensions", blended)
                else:
                    escaped = key.replace("~", "~0").replace("/", "~1")
                    yield from self._differences(before.get(key), after.get(key), f"{path}/{escaped}", blended)
        elif before != after:
            shown = ["absent" if value is None else str(value)[:60] for value in (before, after)]
            yield path, f"this is {shown[0]} in the source and {shown[1]} in the artifact"

    def _held(self, extensions: Any) -> Any:
        """Those that point at nothing are listed as omissions, whether the artifact has them or not."""
        if not isinstance(extensions, dict):
            return extensions
        return {name: each for name, each in extensions.items() if name not in self._source.dangling} or None

    def _texture(self, original: int, compiled: int, covering: bool) -> Iterator[str]:
        textures = self._source.textures[original], self._artifact.textures[compiled]
        samplers = [
            _WRAP_DEFAULTS | (table[int(texture["sampler"])] if "sampler" in texture else {})
            for texture, table in zip(textures, (self._source.samplers, self._artifact.samplers), strict=True)
        ]
        for key in ("magFilter", "minFilter", *_WRAP_DEFAULTS):
            if samplers[0].get(key) != samplers[1].get(key):
                yield f"the sampler's {key} is {samplers[0].get(key)} in the source and {samplers[1].get(key)} now"
        yield from _label_differences("texture", *textures)
        yield from _label_differences("sampler", *samplers)
        before, after = (
            {name: int(item["source"]) for name, item in image_holders(texture).items()} for texture in textures
        )
        for name in sorted(before.keys() | after.keys()):
            if before.get(name) in self._source.unread and name in after:
                continue  # That the source lacks it has been said.
            if name not in before or name not in after or not self._image(before[name], after[name], covering):
                measured = self.measured.get((before.get(name, -1), after.get(name, -1)))
                why = f": it {', and '.join(measured.problems)}" if measured else ""
                yield f"the texture does not show the source's image{f' {before[name]}' if name in before else ''}{why}"
            else:
                info = self._artifact.images[after[name]].info
                labels = self._image_labels[before[name]], Label(info.name, info.extras)
                yield from _label_differences("image", *(label._asdict() for label in labels))

    def shown_images(self) -> list[bytes | None]:
        """The source's images, with the artifact's in place of those that it was found to have rightly changed."""
        images = list(self._source.images)
        for (original, compiled, _), same in self._images.items():
            if same:
                images[original] = self._artifact.images[compiled].data
        return images

    def _image(self, original: int, compiled: int, covering: bool) -> bool:
        if (key := (original, compiled, covering)) not in self._images:
            data, image = self._source.images[original], self._artifact.images[compiled]
            if image.info.encoding and data and image.data and data != image.data:
                self._images[key] = not self._measured(original, compiled, data).problems
            else:
                self._images[key] = _same_image(data, image, covering)
        return self._images[key]

    def _measured(self, original: int, compiled: int, data: bytes) -> "Measured":
        from ..reference.image_uses import use_of
        from .image_quality import measure_image

        if (original, compiled) not in self.measured:
            use = use_of(self._whole, original)
            self.measured[original, compiled] = measure_image(data, self._artifact.images[compiled], use)
        return self.measured[original, compiled]
