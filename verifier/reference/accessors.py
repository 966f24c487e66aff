"""Accessors as arrays: plain, strided, sparse, view-less and Draco."""

import numpy as np

from ...formats.arrays import Array, Floats, Ints
from .document import Document, Object, whole
from .errors import SourceError, reading

DRACO = "KHR_draco_mesh_compression"

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def _rows(document: Document, place: Object, count: int, width: int, component: np.dtype[np.generic]) -> Array:
    data = document.view(place["bufferView"])
    row = width * component.itemsize
    stride = whole(document.item("bufferViews", place["bufferView"]).get("byteStride", 0)) or row
    start = whole(place.get("byteOffset", 0))
    if count == 0:
        return np.zeros((0, width), component)
    if (end := start + (count - 1) * stride + row) > len(data):
        raise SourceError("the accessor runs past the end of its view")
    return np.ndarray((count, width), component, bytes(data[start:end]), 0, (stride, component.itemsize))


def _as_numbers(values: Array, accessor: Object) -> Floats:
    with np.errstate(invalid="ignore"):  # A signalling NaN warns as it widens.
        numbers = values.astype(np.float64)
    component = np.dtype(_COMPONENTS[accessor["componentType"]])
    if accessor.get("normalized") and values.dtype.kind != "f" and component.kind != "f":
        # glTF defines the result as a float32, and a flat normal can depend on its last bit.
        return np.maximum(numbers / np.iinfo(component).max, -1).astype(np.float32).astype(np.float64)
    return numbers


def read_accessor(document: Document, index: object, *widths: int, keep: bool = True) -> Floats:
    """(count, width) in float64, which also holds every integer exactly. The width must be one of those given.

    The values are kept for the next user of the accessor, unless `keep` is false.
    """
    accessor = document.item("accessors", index)
    with reading(f"/accessors/{index}"):
        count, width = whole(accessor["count"]), _WIDTHS[accessor["type"]]
        component = np.dtype(_COMPONENTS[accessor["componentType"]])
        if width not in widths:
            raise SourceError(f"{accessor['type']} is the wrong type for its use")
        if (number := whole(index)) in document.decoded:
            return document.decoded[number]
        document.reserve(count * width * 8)
        if "bufferView" in accessor:
            values = _as_numbers(_rows(document, accessor, count, width, component), accessor)
        else:
            values = np.zeros((count, width))
        if "sparse" in accessor:
            sparse = accessor["sparse"]
            changed = whole(sparse["count"])
            places = _rows(
                document, sparse["indices"], changed, 1, np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
            )
            values[places[:, 0]] = _as_numbers(_rows(document, sparse["values"], changed, width, component), accessor)
        if keep:
            document.decoded[number] = values
        else:
            document.reserve(-values.nbytes)
        return values


def read_draco(document: Document, primitive: Object) -> tuple[dict[str, Floats], Ints]:
    """The compressed attributes of a primitive, and its (t, 3) triangles."""
    import DracoPy

    packed = primitive["extensions"][DRACO]
    data = bytes(document.view(packed["bufferView"]))
    try:
        mesh = DracoPy.decode(data)
    except Exception as error:  # DracoPy's errors share no narrower base.
        raise SourceError(f"the Draco data cannot be decoded ({error})") from error
    decoded = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
    attributes = {}
    for name in packed["attributes"].keys() & primitive["attributes"].keys():
        accessor = document.item("accessors", primitive["attributes"][name])
        values = np.asarray(decoded[packed["attributes"][name]]).reshape(-1, _WIDTHS[accessor["type"]])
        document.reserve(values.size * 8)
        attributes[name] = _as_numbers(values, accessor)
    return attributes, np.asarray(mesh.faces, np.int64).reshape(-1, 3)
