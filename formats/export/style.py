"""How a GLB stores a model. No choice here changes a value."""

from collections.abc import Mapping
from typing import NamedTuple

from ..arrays import Array


class Style(NamedTuple):
    meshopt: bool = False  # EXT_meshopt_compression.
    compact: bool = False  # Use the smallest type that holds each array.
    # The input of a meshopt filter for "normals", "tangents" and "rotations", with a row for each of the model's.
    # A row of zeros has none, and its primitive or track is stored as floats.
    filter_inputs: Mapping[str, Array] = {}
    flat: frozenset[int] = frozenset()  # The primitives that get no normals, for the loader to shade them flat.
    external_images: bool = False  # Refer to each image in the images folder beside the file.

    @property
    def quantized(self) -> bool:
        """Whether filters and KHR_mesh_quantization may be used."""
        return self.meshopt and self.compact
