"""One image, from its source's file to the one that is stored, through the store of earlier results."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from typing import Protocol

import msgspec
import numpy as np

from ...formats.arrays import Ints
from ...formats.basis import BLOCK
from ...formats.image_headers import image_header
from ...formats.image_quality import DEFAULT_QUALITY, LOSSLESS
from ...formats.model import Image
from ...formats.records import ImageEncoding
from ..options import CompileOptions
from . import ktx2, webp
from .averaging import Role, averaged, fitted_size, with_alpha
from .files import LeftAsItIs, bytes_of, decoded, require_decodable
from .judge import Judge, Verdict, reached_quality
from .search import Attempt
from .store import image_store
from .uses import Texels, Use, sampled_texels

_SWATCH_BITS, _SWATCH_BYTES = 1.5, 4_096  # A file this small, for each texel or in all, is likely an atlas of swatches.
_LONG_WORK = {"webp": 1_024 * 1_024, "ktx2": 512 * 512}  # Texels that take a second or more.


class Codec(Protocol):
    def version(self) -> str: ...
    def stored_size(self, size: tuple[int, int], max_side: int | None) -> tuple[int, int]: ...
    def shown(self, data: bytes) -> Ints: ...
    def finest(self, judge: Judge) -> Attempt: ...
    def fewest_bytes(self, judge: Judge, source_bytes: int) -> Attempt: ...


def codec_for(options: CompileOptions) -> Codec:
    codecs: dict[str, Codec] = {"webp": webp, "ktx2": ktx2}
    return codecs[options.textures]


class Encoded(msgspec.Struct, frozen=True):
    data: bytes
    record: ImageEncoding
    is_models_own: bool = False  # It was to be shared, but the shared file falls short where this model samples it.


class ImageEncoder:
    """Raises LeftAsItIs."""

    def __init__(self, image: Image, use: Use, role: Role, options: CompileOptions, subject: str) -> None:
        require_decodable(image)
        self._image, self._reads, self._role, self._options, self._subject = image, use.reads, role, options, subject
        self._source_size = image.info.width, image.info.height
        self._quality = options.texture_quality
        self._codec = codec = codec_for(options)
        fitted = fitted_size(*self._source_size, options.max_texture)
        self._size = codec.stored_size(fitted, options.max_texture)
        self.is_downsized = max(self._size) < max(self._source_size)
        self._use = use
        self._everywhere = sampled_texels(Use(use.reads, [], anywhere=True), self._size)
        self._texels = self._everywhere if self._quality == LOSSLESS else sampled_texels(use, self._size)

    def encoded(self) -> Encoded:
        if self._quality == LOSSLESS:
            return self._kept("finest", self._everywhere, self._finest)
        self._require_unmoved_swatches()
        if self._options.external_images:
            return self._kept("shared if it passes", self._texels, self._shared_if_it_passes)
        return self._own()

    def _own(self) -> Encoded:
        return self._kept("own", self._texels, lambda: self._fewest_bytes(self._judge(self._texels)))

    def _shared_if_it_passes(self) -> Encoded:
        """The shared file knows nothing of any one model, so that all of them arrive at the same."""
        try:
            shared = self._kept("shared", self._everywhere, self._shared)
        except LeftAsItIs:
            return msgspec.structs.replace(self._own(), is_models_own=True)
        judge = self._judge(self._texels)
        is_source = shared.record.codec == "source"
        verdict = judge.exact() if is_source else judge(self._codec.shown(shared.data))
        if verdict.passes:
            return self._described(Attempt(shared.data, shared.record.codec, verdict))
        return msgspec.structs.replace(self._own(), is_models_own=True)

    def _shared(self) -> Encoded:
        info = self._image.info
        small = max(_SWATCH_BYTES, info.width * info.height * _SWATCH_BITS / 8)
        if info.mime_type != "image/jpeg" and info.byte_count <= small:
            return self._finest()
        return self._fewest_bytes(self._judge(self._everywhere, tiled=True))

    def _finest(self) -> Encoded:
        judge = self._judge(self._everywhere)
        return self._no_larger(self._codec.finest(judge), judge.exact())

    def _fewest_bytes(self, judge: Judge) -> Encoded:
        return self._no_larger(self._codec.fewest_bytes(judge, self._image.info.byte_count), judge.exact())

    def _no_larger(self, attempt: Attempt, exact: Verdict) -> Encoded:
        source = self._image.data or b""
        is_kept = self._options.textures == "webp" and len(source) <= len(attempt.data)
        return self._described(Attempt(source, "source", exact) if is_kept else attempt)

    def _described(self, attempt: Attempt) -> Encoded:
        _, score, degrees, levels = attempt.verdict
        quality = None if isinstance(self._quality, str) else reached_quality(attempt.verdict, self._quality)
        header = image_header(attempt.data)
        is_flat = header is not None and header[1:] != self._size
        may_be_flat = is_flat or max(self._size) <= BLOCK  # Averaging alone can make so few texels flat.
        side = max(self._size) if may_be_flat and self.is_downsized and attempt.codec != "source" else None
        record = ImageEncoding(attempt.codec, self._image.info.byte_count, quality, score, degrees, levels, side)
        return Encoded(attempt.data, record)

    def _judge(self, texels: Texels, *, tiled: bool = False) -> Judge:
        quality = DEFAULT_QUALITY if isinstance(self._quality, str) else self._quality
        return Judge(self._pixels, self._reads, texels, quality, tiled=tiled)

    @cached_property
    def _pixels(self) -> Ints:
        """What the stored image should show."""
        width, height = self._size
        if width * height >= _LONG_WORK[self._options.textures]:
            image_store().announce(f"Encoding {self._subject}, {width:,} x {height:,}, as {self._options.textures}")
        picture = decoded(self._image)
        if self._size == self._source_size:
            return bytes_of(picture)
        return with_alpha(averaged(picture, self._size, self._role))

    def _require_unmoved_swatches(self) -> None:
        """Stretching an image to whole blocks blends its texels, which a swatch of one texel does not survive."""
        if self._size == self._source_size or self.is_downsized:
            return
        if not len(swatches := sampled_texels(self._use, self._source_size).swatches):
            return
        (width, height), (new_width, new_height) = self._source_size, self._size
        rows, columns = np.divmod(swatches, width)
        before = bytes_of(decoded(self._image))[rows, columns]
        after = self._pixels[(2 * rows + 1) * new_height // (2 * height), (2 * columns + 1) * new_width // (2 * width)]
        judge = self._judge(self._texels)
        if np.abs(before.astype(np.int16) - after)[:, judge.bands].max() > judge.bounds.swatch_levels:
            raise LeftAsItIs("stretching its sides to multiples of four would blend its swatches")

    def _kept(self, aim: str, texels: Texels, work: Callable[[], Encoded]) -> Encoded:
        terms = (
            aim,
            self._codec.version(),
            self._image.info.sha256,
            self._size,
            self._role.name,
            self._quality,
            self._reads,
        )
        digest = hashlib.sha256(msgspec.json.encode(terms))
        digest.update(np.packbits(texels.sampled).tobytes() + texels.swatches.astype("<i8").tobytes())
        stored = image_store().result(digest.hexdigest(), lambda: _packed(work))
        outcome: Encoded | str = msgspec.msgpack.decode(stored, type=Encoded | str)
        if isinstance(outcome, str):
            raise LeftAsItIs(outcome)
        return outcome


def _packed(work: Callable[[], Encoded]) -> bytes:
    """A failure is kept too, since it can take as long to find."""
    try:
        return msgspec.msgpack.encode(work())
    except LeftAsItIs as reason:
        return msgspec.msgpack.encode(str(reason))
