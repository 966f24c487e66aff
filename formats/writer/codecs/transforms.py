"""Writes the TRANSFORMS and BINDS codecs."""

from ....native.writer.skeleton import bind_numbers, transform_numbers
from ...arrays import Floats, Ints
from ...layout import Codec
from .exact import Encoded
from .numbers import Numbers


def encode_transforms(transforms: Floats, codes: Ints) -> tuple[Encoded, Floats]:
    """Rows of NTRS, with (nodes, 3) step codes. Also returns them as they decode."""
    numbers = Numbers()
    offsets, decoded = transform_numbers(transforms, codes)
    numbers.tagged(offsets)
    return numbers.encoded(Codec.TRANSFORMS), decoded


def encode_binds(binds: Floats, parents: Ints, transforms: Floats, codes: Ints) -> tuple[Encoded, Floats] | None:
    """Predict each inverse bind from that of its parent, an earlier joint or -1, and its own row of NTRS.

    `codes` is (joints, 2): for the linear part and for the translation. None if they are too fine.
    """
    if (found := bind_numbers(binds, parents, transforms, codes)) is None:
        return None
    numbers = Numbers()
    numbers.tagged(found[0])
    return numbers.encoded(Codec.BINDS), found[1]
