"""A small glTF writer for tests and generators. It checks nothing, so it writes broken files as readily as good ones.

    gltf = Gltf()
    mesh = gltf.mesh(gltf.primitive([[0, 0, 0], [1, 0, 0], [0, 1, 0]]))
    node = gltf.node("triangle", mesh=mesh)
    gltf.clip("slide", Track(node, "translation", [0, 1], [[0, 0, 0], [2, 0, 0]]))
    gltf.json["nodes"][node]["mesh"] = 7  # The document is plain data.
    data = gltf.glb()

Each method that adds an object returns its index, and passes keywords that it does not know into the JSON.
Wherever an array is asked for, an int is taken as an accessor that already exists.
"""

import base64
import copy
import io
import json
import math
import struct
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np
from PIL import Image

COMPONENT_TYPES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
SHAPES = {"SCALAR": (), "VEC2": (2,), "VEC3": (3,), "VEC4": (4,), "MAT4": (4, 4)}
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963


class Track(NamedTuple):
    node: int
    path: str
    times: object
    values: object  # One row a key; three (in-tangent, value, out-tangent) for CUBICSPLINE.
    interpolation: str = "LINEAR"


def turn(axis, degrees):
    """The quaternion of a rotation about an axis, which is a vector or "x", "y" or "z"."""
    axis = np.eye(3)["xyz".index(axis)] if isinstance(axis, str) else np.asarray(axis, float)
    half = math.radians(degrees) / 2
    return [*(axis / np.linalg.norm(axis) * math.sin(half)).tolist(), math.cos(half)]


def local_matrix(node):
    """The 4x4 matrix of a node's JSON, acting on column vectors."""
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T.astype(float)
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", (1, 1, 1))
    matrix[:3, 3] = node.get("translation", (0, 0, 0))
    return matrix


def encode_image(pixels, kind="PNG", **options):
    """File bytes for a (height, width, 3 or 4) array of 0 to 255."""
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file, kind, **options)
    return file.getvalue()


def pack_glb(document, binary=b""):
    """A GLB container around JSON (a dict, or its bytes) and a binary chunk."""
    text = document if isinstance(document, bytes) else _json_bytes(document)
    body = _chunk(b"JSON", text, b" ") + (_chunk(b"BIN\0", binary, b"\0") if binary else b"")
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def data_uri(data, mime_type="application/octet-stream"):
    return f"data:{mime_type};base64,{base64.b64encode(data).decode()}"


def _chunk(tag, data, filler):
    padded = bytes(data) + filler * (-len(data) % 4)
    return struct.pack("<I4s", len(padded), tag) + padded


def _json_bytes(document):
    return json.dumps(document, separators=(",", ":"), ensure_ascii=False, default=lambda v: v.tolist()).encode()


def _typed(values, fallback):
    """An array keeps a dtype that glTF has. Lists, float64 and int64 take the fallback."""
    keep = isinstance(values, np.ndarray) and values.dtype.name in COMPONENT_TYPES
    return values if keep else np.asarray(values, fallback)


def _present(**fields):
    return {key: value for key, value in fields.items() if value is not None}


class Gltf:
    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self._views = []

    def add(self, kind, **fields):
        """Append an object to a top-level list, such as "samplers" or "cameras". None leaves a field out."""
        self.json.setdefault(kind, []).append(_present(**fields))
        return len(self.json[kind]) - 1

    def use(self, extension, required=False):
        for key in ("extensionsUsed", "extensionsRequired")[: 1 + required]:
            self.json[key] = sorted({*self.json.get(key, ()), extension})

    def view(self, data, **fields):
        buffer = self.json.setdefault("buffers", [{"byteLength": 0}])[0]
        start = buffer["byteLength"]
        self._views.append(bytearray(data) + bytes(-len(data) % 4))
        buffer["byteLength"] += len(self._views[-1])
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **fields)

    def accessor(self, values, *, stride=None, offset=0, target=None, bounds=False, **fields):
        """Store an array in a view of its own. Matrices are given as in mathematics and stored by column."""
        values = _typed(values, np.float32)
        kind = next(name for name, shape in SHAPES.items() if shape == values.shape[1:])
        rows = (values.transpose(0, 2, 1) if kind == "MAT4" else values).reshape(-1, math.prod(SHAPES[kind]))
        width = rows.shape[1] * rows.itemsize
        if stride is None and target == VERTEX_BUFFER and width % 4:
            stride = width + -width % 4  # Vertex attributes are aligned to four bytes.
        stored = np.full((len(rows), stride or width), 0xAB, np.uint8)  # Filler shows up if it is read.
        stored[:, :width] = np.ascontiguousarray(rows).view(np.uint8)
        view = self.view(b"\xab" * offset + stored.tobytes(), byteStride=stride, target=target)
        defaults = {"bufferView": view, "byteOffset": offset or None, "count": len(rows), "type": kind}
        defaults["componentType"] = COMPONENT_TYPES[values.dtype.name]
        if bounds and len(rows):
            finite = np.nan_to_num(rows, posinf=0, neginf=0)  # JSON has no NaN.
            defaults |= {"min": finite.min(axis=0).tolist(), "max": finite.max(axis=0).tolist()}
        return self.add("accessors", **(defaults | fields))

    def sparse(self, values, rows, *, base=True, index_type=np.uint16, **options):
        """An accessor that reads as `values`, whose `rows` are stored sparsely. Without a base the rest is zero."""
        values = _typed(values, np.float32)
        index = self.accessor(values, **options)
        self.data(index)[rows] = 0
        accessor = self.json["accessors"][index]
        places = np.asarray(rows, index_type)
        accessor["sparse"] = {
            "count": len(places),
            "indices": {"bufferView": self.view(places.tobytes()), "componentType": COMPONENT_TYPES[places.dtype.name]},
            "values": {"bufferView": self.view(values[rows].tobytes())},
        }
        if not base:
            del accessor["bufferView"]
        return index

    def data(self, accessor):
        """A writable array over an accessor's stored bytes, for reading them back or planting a fault."""
        record = self.json["accessors"][accessor]
        dtype = np.dtype(next(name for name, code in COMPONENT_TYPES.items() if code == record["componentType"]))
        shape = SHAPES[record["type"]]
        stride = self.json["bufferViews"][record["bufferView"]].get("byteStride", math.prod(shape) * dtype.itemsize)
        strides = (stride, dtype.itemsize, 4 * dtype.itemsize)[: 1 + len(shape)]
        stored = self._views[record["bufferView"]]
        return np.ndarray((record["count"], *shape), dtype, stored, record.get("byteOffset", 0), strides)

    def attribute(self, name, mesh=0, primitive=0):
        """`data` for a vertex attribute."""
        return self.data(self.json["meshes"][mesh]["primitives"][primitive]["attributes"][name])

    def primitive(self, positions, indices=None, *, targets=(), **fields):
        """A primitive's JSON. Upper-case keywords are attributes, and each target is a dict of them."""
        attributes = {"POSITION": positions} | {name: fields.pop(name) for name in list(fields) if name.isupper()}
        if indices is not None and not isinstance(indices, int):
            smallest = np.uint16 if np.max(indices, initial=0) < 65535 else np.uint32
            indices = self.accessor(_typed(indices, smallest).ravel(), target=INDEX_BUFFER)
        morphs = [self._attributes(target) for target in targets] or None
        return _present(attributes=self._attributes(attributes), indices=indices, targets=morphs, **fields)

    def _attributes(self, arrays):
        return {name: self._attribute(name, values) for name, values in _present(**arrays).items()}

    def _attribute(self, name, values):
        if isinstance(values, int):
            return values
        is_joints = name.startswith("JOINTS")
        values = _typed(values, np.uint16 if is_joints else np.float32)
        normalized = values.dtype.kind in "iu" and not is_joints and name != "POSITION"
        return self.accessor(values, target=VERTEX_BUFFER, bounds=name == "POSITION", normalized=normalized or None)

    def mesh(self, *primitives, **fields):
        return self.add("meshes", primitives=list(primitives), **fields)

    def node(self, name=None, parent=None, *, in_scene=True, **fields):
        """A child of `parent`, or else a root of the first scene."""
        index = self.add("nodes", name=name, **fields)
        if parent is not None:
            self.json["nodes"][parent].setdefault("children", []).append(index)
        elif in_scene:
            self.json["scenes"][0]["nodes"].append(index)
        return index

    def find(self, name):
        """The index of the first node with this name."""
        return [node.get("name") for node in self.json["nodes"]].index(name)

    def world_matrices(self):
        """Every node's rest matrix, (n, 4, 4)."""
        nodes = self.json["nodes"]
        worlds = np.array([local_matrix(node) for node in nodes])
        pending = list(set(range(len(nodes))) - {child for node in nodes for child in node.get("children", ())})
        while pending:
            parent = pending.pop()
            for child in nodes[parent].get("children", ()):
                worlds[child] = worlds[parent] @ worlds[child]
                pending.append(child)
        return worlds

    def skin(self, joints, inverse_binds="rest", **fields):
        """By default the bind pose is the nodes' rest pose. None leaves the inverse binds out."""
        joints = [int(joint) for joint in joints]
        if isinstance(inverse_binds, str):
            inverse_binds = np.linalg.inv(self.world_matrices()[joints]).round(12) + 0.0
        if inverse_binds is not None and not isinstance(inverse_binds, int):
            inverse_binds = self.accessor(inverse_binds)
        return self.add("skins", joints=joints, inverseBindMatrices=inverse_binds, **fields)

    def clip(self, name, *tracks, **fields):
        """Tracks with equal times share an accessor, as exporters have them do."""
        timelines, samplers, channels = {}, [], []
        for node, path, times, values, interpolation in tracks:
            if not isinstance(times, int):
                key = np.asarray(times, np.float32).tobytes()
                if key not in timelines:
                    timelines[key] = self.accessor(times, bounds=True)
                times = timelines[key]
            if not isinstance(values, int):
                values = _typed(values, np.float32)
                rows = values.ravel() if path == "weights" else values.reshape(-1, values.shape[-1])
                values = self.accessor(rows, normalized=rows.dtype.kind in "iu" or None)
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            samplers.append({"input": times, "output": values, "interpolation": interpolation})
        return self.add("animations", name=name, samplers=samplers, channels=channels, **fields)

    def image(self, data, mime_type="image/png", **fields):
        """From file bytes, or from pixels, which become a PNG."""
        data = data if isinstance(data, bytes) else encode_image(data)
        return self.add("images", bufferView=self.view(data), mimeType=mime_type, **fields)

    def texture(self, data, mime_type="image/png", **fields):
        return self.add("textures", source=self.image(data, mime_type), **fields)

    def material(self, name=None, *, color=None, texture=None, metallic=0.0, roughness=0.8, **fields):
        surface = _present(baseColorFactor=color, metallicFactor=metallic, roughnessFactor=roughness)
        if texture is not None:
            surface["baseColorTexture"] = {"index": texture}
        return self.add("materials", **({"name": name, "pbrMetallicRoughness": surface} | fields))

    def binary(self):
        return b"".join(self._views)

    def glb(self):
        return pack_glb(self.json, self.binary())

    def gltf(self):
        """The bytes of a .gltf file that holds its buffer as a data URI."""
        document = copy.deepcopy(self.json)
        if self._views:
            document["buffers"][0]["uri"] = data_uri(self.binary())
        return _json_bytes(document)

    def save(self, path):
        """Write a .gltf with its .bin and images beside it, or a GLB under any other suffix. Returns the path."""
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.lower() != ".gltf":
            path.write_bytes(self.glb())
            return path
        document = copy.deepcopy(self.json)
        if self._views:
            path.with_suffix(".bin").write_bytes(self.binary())
            document["buffers"][0].setdefault("uri", quote(f"{path.stem}.bin"))
        for number, image in enumerate(document.get("images", ())):
            if "bufferView" in image:
                view = image.pop("bufferView")
                name = f"{path.stem}_{number}.{image.pop('mimeType').split('/')[1]}"
                path.with_name(name).write_bytes(self._views[view][: document["bufferViews"][view]["byteLength"]])
                image["uri"] = quote(name)
        path.write_bytes(_json_bytes(document))
        return path
