"""Basis Universal in KTX2 files. All that rigc needs of the optional encoder goes through here."""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .arrays import Ints
from .errors import SetupError

INSTALL = "pip install 'rigc[ktx2]'"
BLOCK = 4  # Texels a side.

_EFFORT = 2  # Of 10. More gains under a point of score, for several times the work.
_ZSTD_LEVEL = 19


class Layout(NamedTuple):
    levels: int
    is_srgb: bool


def _library() -> Any:
    try:
        import alktx2
    except ImportError:
        raise SetupError(f"KTX2 needs the Basis Universal encoder, which is an extra: {INSTALL}") from None
    return alktx2


def version() -> str:
    """Raises SetupError without the extra, as all these functions do."""
    from importlib.metadata import version

    return f"alktx2 {version(_library().__name__)}"


def encode(levels: Sequence[Ints], codec: str, setting: int, *, is_srgb: bool) -> bytes:
    """`levels` are RGBA bytes, `codec` is "etc1s" or "uastc", and `setting` goes up to 100."""
    return bytes(
        _library().encode_raw_mips_to_ktx2(
            [(level.tobytes(), level.shape[1], level.shape[0]) for level in levels],
            codec=codec,
            quality=max(setting, 1),
            effort=_EFFORT,
            srgb=is_srgb,
            linear=not is_srgb,
            threads=1,  # With more, the result follows their number.
            zstd_supercompression_level=_ZSTD_LEVEL if codec == "uastc" else None,
        )
    )


def layout(data: bytes) -> Layout:
    """Raises ValueError for a damaged file."""
    try:
        found = _library().inspect_ktx2(data)
    except RuntimeError as problem:
        raise ValueError(str(problem)) from None
    return Layout(found["levels"], found["is_srgb"])


def decode(data: bytes, level: int = 0) -> Ints:
    """(height, width, 4) bytes. Raises ValueError for a damaged file."""
    from PIL import Image

    try:
        file, _ = _library().decode_ktx2_to_bytes(data, format="tga", level=level)
    except RuntimeError as problem:
        raise ValueError(str(problem)) from None
    with Image.open(io.BytesIO(file), formats=["TGA"]) as picture:
        return np.asarray(picture.convert("RGBA"))
