"""Where the bytes of a source go. Only its JSON is decoded."""

import os
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ...compiler.errors import Refusal
from ...compiler.files import FileProblem, is_data_uri, uri_path
from ...compiler.gltf.container import split_container
from ...compiler.gltf.document import decode_document
from ...compiler.gltf.schema import ACCESSORS, BUFFER_VIEWS, SAMPLERS, SHAPES, Document
from ...formats.arrays import Floats
from ...formats.manifest import Content
from ...reports.census.byte_shares import Shares
from ..files.inputs import InputReader

_MESHES, _CLIPS, _IMAGES = range(3)
_COMPONENT_BYTES = np.array([1, 1, 2, 2, 4, 4, 4])  # From component type 5120 on.
_BASE64 = 4 / 3


def source_shares(path: str, root: str, asset_root: str | None, built_from: Content | None = None) -> Shares | None:
    """None if the source cannot be read, or is no longer what the artifact was `built_from`."""
    reader = InputReader(asset_root)
    # What a build passes over, such as a mesh outside the scene, may refer to things that are not there.
    with suppress(FileProblem, Refusal, IndexError):
        content = reader.read(os.path.abspath(path), root)
        if built_from is None or (content.sha256, content.files) == (built_from.sha256, built_from.files):
            return _shares(content, reader.blobs)
    return None


def _shares(content: Content, blobs: dict[str, bytes]) -> Shares:
    document = decode_document(split_container(blobs[content.sha256], []).text, [])
    meshes, clips, images = (_view_shares(document) @ _stored_bytes(document)).round().astype(int).tolist()
    image_files = {}
    for uri in (image.uri for image in document.images if image.uri and image.buffer_view < 0):
        if is_data_uri(uri):
            images += len(uri)
        elif digest := content.files.get(uri_path(uri)):
            image_files[digest] = len(blobs[digest])
    whole = sum(len(blob) for digest, blob in blobs.items() if digest not in image_files)
    shrink = min(1, whole / max(meshes + clips + images, 1))  # Views may overlap.
    meshes, clips, images = (int(part * shrink) for part in (meshes, clips, images))
    return Shares(meshes, clips, images, whole - meshes - clips - images, image_files)


def _view_shares(document: Document) -> Floats:
    """(3, views): how much of each view is of meshes, clips and images. Accessors share a view by their bytes."""
    accessors = ACCESSORS.columns([document.accessors])
    samplers = SAMPLERS.columns([clip.samplers for clip in document.animations])
    parts = np.full(len(document.accessors), _MESHES)
    parts[samplers["input"]] = parts[samplers["output"]] = _CLIPS
    components = np.array(list(SHAPES.values()))[accessors["type"]]
    sizes = accessors["count"] * components * _COMPONENT_BYTES[accessors["component_type"] - 5120]
    views = accessors["buffer_view"]

    used = np.zeros((3, len(document.buffer_views)))
    np.add.at(used, (parts[views >= 0], views[views >= 0]), sizes[views >= 0])
    for index in np.flatnonzero(accessors["sparse"]).tolist():
        if sparse := document.accessors[index].sparse:
            used[parts[index], [sparse.indices.buffer_view, sparse.values.buffer_view]] += sparse.count
    used[_MESHES, list(_draco_views(document))] += 1
    used[_IMAGES, [image.buffer_view for image in document.images if image.buffer_view >= 0]] += 1
    shares: Floats = used / np.maximum(used.sum(axis=0), 1)
    return shares


def _stored_bytes(document: Document) -> Floats:
    """What each buffer view takes on disk, where it may be compressed or written as base64."""
    views = BUFFER_VIEWS.columns([document.buffer_views])
    sizes, buffers = views["byte_length"].copy(), views["buffer"].copy()
    for index in np.flatnonzero(views["extensions"]).tolist():
        extensions = document.buffer_views[index].extensions
        if packed := extensions and (extensions.ext or extensions.khr):
            sizes[index], buffers[index] = packed.byte_length, packed.buffer
    growth = np.array([_BASE64 if buffer.uri and is_data_uri(buffer.uri) else 1 for buffer in document.buffers])
    stored: Floats = sizes * growth[buffers]
    return stored


def _draco_views(document: Document) -> Iterator[int]:
    for mesh in document.meshes:
        for primitive in mesh.primitives:
            draco = (primitive.extensions or {}).get("KHR_draco_mesh_compression")
            if isinstance(draco, dict) and isinstance(view := draco.get("bufferView"), int):
                yield view
