"""glTF objects leave out what they do not have, and their numbers have no more digits than a float32 needs."""

import numpy as np

from ..arrays import Array
from ..records import Json

_LARGEST_WHOLE = 2**24


def present(**fields: Json) -> dict[str, Json]:
    """Without None and without empty lists, which glTF forbids. Extras may be anything, so they stay."""
    return {key: value for key, value in fields.items() if value is not None and (key == "extras" or value != [])}


def numbers(values: Array) -> Json:
    """Nested lists of the shortest decimals that read as the same float32 values."""
    if values.dtype.kind != "f":
        return values.tolist()
    single = values.astype(np.float32)
    shortest = single.astype(str).astype(np.float64).astype(object)
    whole = (single == np.rint(single)) & (np.abs(single) <= _LARGEST_WHOLE)
    shortest[whole] = single[whole].astype(np.int64).tolist()
    return shortest.tolist()
