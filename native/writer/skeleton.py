"""Rounds and lists rest transforms and inverse binds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel
from .numbers import Tagged

_encode_transforms = Kernel(
    "encode_transforms",
    "out f32 decoded[nodes, 10]",
    "out i64 numbers[nodes, 13]",
    "f32 transforms[nodes, 10]",
    "i64 codes[nodes, 3] in 0..512",
    "size nodes",
    returns="size",
)
_encode_binds = Kernel(
    "encode_binds",
    "out f64 decoded[joints, 3, 4]",
    "out i64 numbers[joints, 15]",
    "out i64 depths[joints]",
    "f32 binds[joints, 3, 4]",
    "i64 parents[joints]",
    "f32 transforms[joints, 10]",
    "i64 codes[joints, 2] in 0..512",
    "size joints",
    returns="bool",
)


def transform_numbers(transforms: NDArray[Any], codes: NDArray[Any]) -> tuple[Tagged, NDArray[np.float32]]:
    """Also returns the transforms as they decode."""
    decoded, numbers, count = _encode_transforms(transforms=transforms, codes=codes)
    return numbers.reshape(-1)[:count], decoded


def bind_numbers(
    binds: NDArray[Any], parents: NDArray[Any], transforms: NDArray[Any], codes: NDArray[Any]
) -> tuple[Tagged, NDArray[np.float32]] | None:
    """Also returns the binds as they decode. None if the codes are too fine."""
    decoded, numbers, _, fits = _encode_binds(binds=binds, parents=parents, transforms=transforms, codes=codes)
    return (numbers.reshape(-1), (decoded + 0.0).astype(np.float32)) if fits else None
