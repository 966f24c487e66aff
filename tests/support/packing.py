"""Compressed sources made by gltfpack and glTF-Transform, and those sources as glTF-Transform decodes them."""

import json
import struct

import numpy as np

from . import rigs
from .compiling import document_of
from .gltf_builder import Track, pack_glb
from .references import run_node

_REWRITE = """
import fs from 'node:fs';
import { NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { draco, meshopt } from '@gltf-transform/functions';
import { MeshoptDecoder, MeshoptEncoder } from 'meshoptimizer';
import draco3d from 'draco3dgltf';
await Promise.all([MeshoptDecoder.ready, MeshoptEncoder.ready]);
const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies({
  'meshopt.decoder': MeshoptDecoder, 'meshopt.encoder': MeshoptEncoder,
  'draco3d.decoder': await draco3d.createDecoderModule(), 'draco3d.encoder': await draco3d.createEncoderModule() });
for (const [source, target, codec, options] of JSON.parse(fs.readFileSync(0))) {
  const document = await io.read(source);
  const used = document.getRoot().listExtensionsUsed();
  for (const each of used) if (/compression/.test(each.extensionName)) each.dispose();
  if (codec === 'draco') await document.transform(draco(options));
  if (codec === 'meshopt') await document.transform(meshopt({ encoder: MeshoptEncoder, ...options }));
  await io.write(target, document);
}
"""


def rewrite(jobs):
    """Each job is (source, target, "draco" or "meshopt" or None for no compression, options)."""
    run_node("--input-type=module", "-e", _REWRITE, stdin=json.dumps(jobs, default=str))


def rich_limb(**fields):
    """Has every kind of data that a compressor treats in a way of its own."""
    gltf = rigs.limb(3, normal_map=True, COLOR_0=np.random.default_rng(0).random((81, 4)), **fields)
    gltf.clip("hop", Track(0, "translation", [0, 0.5, 1], [[0, 0, 0], [0, 0.7, 0.1], [0.3, 0, 0]]))
    return gltf


def unpacked(data):
    """A GLB's JSON and its binary chunk, both free to be changed."""
    return document_of(data), bytearray(data[28 + struct.unpack_from("<I", data, 12)[0] :])


def damaged(data, start, length, count):
    """Copies of a GLB, each with one byte changed in a range of its binary chunk."""
    document, binary = unpacked(data)
    random = np.random.default_rng(0)
    for place, change in zip(random.integers(length, size=count), random.integers(1, 256, count), strict=True):
        copy = binary.copy()
        copy[start + place] ^= int(change)
        yield pack_glb(document, copy)
