"""Small files that ask for far more memory than they are worth, and a way to run rigc on one under a memory cap."""

import json
import struct
import subprocess
import sys
import zlib

import numpy as np
import zstandard

from . import golden, rigs, shapes
from .forgery import ENTRY_BYTES, HEADER_BYTES, Forgery, resealed
from .gltf_builder import Track

MEMORY_CAP = 2_000_000_000
_CAPPED = (
    f"import resource; resource.setrlimit(resource.RLIMIT_AS, ({MEMORY_CAP}, {MEMORY_CAP}));"
    "from rigc.cli import main; main()"
)


def _viewless(gltf, count, kind="VEC3"):
    return gltf.add("accessors", componentType=5126, count=count, type=kind)


def billions_of_vertices():
    gltf = rigs.triangle()
    gltf.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = _viewless(gltf, 4_000_000_000)
    return gltf.glb()


def billions_in_a_small_view():
    gltf = rigs.triangle()
    gltf.json["accessors"][0]["count"] = 4_000_000_000
    return gltf.glb()


def billions_of_keys():
    gltf = rigs.triangle()
    gltf.clip("long", Track(0, "scale", _viewless(gltf, 3_000_000_000, "SCALAR"), _viewless(gltf, 3_000_000_000)))
    return gltf.glb()


def thousands_of_empty_morph_targets():
    return rigs.triangle(**shapes.sheet(200, 200), targets=[{}] * 4_000).glb()


def one_mesh_on_many_nodes():
    gltf = rigs.triangle(**shapes.sheet(100, 100))
    for _ in range(10_000):
        gltf.node(mesh=0)
    return gltf.glb()


def one_accessor_in_many_primitives():
    gltf = rigs.triangle(**shapes.sheet(200, 200))
    gltf.json["meshes"][0]["primitives"] *= 10_000
    return gltf.glb()


def nodes_that_share_children():
    """Forty levels of two nodes that each list both of the next would be 2**40 instances."""
    gltf = rigs.triangle()
    below = [0]
    for level in range(40):
        below = [gltf.node(children=below, in_scene=level == 39) for _ in range(2)]
    return gltf.glb()


def deep_json():
    return b'{"asset":{"version":"2.0"},"extras":' + b"[" * 200_000 + b"]" * 200_000 + b"}"


def meshopt(count=400_000_000):
    gltf = rigs.triangle()
    gltf.use("EXT_meshopt_compression", required=True)
    stream = gltf.json["bufferViews"][gltf.view(b"\xa0" + bytes(1_000))]
    packed = stream | {"byteStride": 12, "count": count, "mode": "ATTRIBUTES"}
    fallback = gltf.add("buffers", byteLength=12 * count, extensions={"EXT_meshopt_compression": {"fallback": True}})
    view = gltf.add(
        "bufferViews", buffer=fallback, byteLength=12 * count, extensions={"EXT_meshopt_compression": packed}
    )
    gltf.json["accessors"][0] |= {"bufferView": view, "count": count}
    return gltf.glb()


def meshopt_under_the_limit():
    return meshopt(80_000_000)


def draco():
    """An edgebreaker header, version 2.2, for 2**28 vertices and as many faces."""
    gltf = rigs.triangle()
    gltf.use("KHR_draco_mesh_compression", required=True)
    many = b"\x80\x80\x80\x80\x01"
    stream = b"DRACO\x02\x02\x01\x01\x00\x00\x00" + many + many + b"\x00" + many + bytes(1_000)
    packed = {"bufferView": gltf.view(stream), "attributes": {"POSITION": 0}}
    gltf.json["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": packed}
    return gltf.glb()


def png(side=100_000):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0))
    image = b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(1 << 20))) + chunk(b"IEND", b"")
    gltf = rigs.triangle(TEXCOORD_0=np.zeros((3, 2)), material=0)
    gltf.material(texture=gltf.texture(image))
    return gltf.glb()


def _zeros_frame(size):
    compressor = zstandard.ZstdCompressor(level=-5).compressobj(size)
    return b"".join([*(compressor.compress(bytes(1 << 24)) for _ in range(size >> 24)), compressor.flush()])


def zstd_frame():
    """The table says what the model calls for, and the frame holds 3 GiB."""
    forgery = Forgery(golden.artifact_path("skinned").read_bytes())
    forgery.payloads["POSN"] = 1, _zeros_frame(3 << 30)
    return forgery.sealed()


def zstd_section():
    """The table and the frame agree on 768 MiB, which the model does not call for."""
    forgery, size = Forgery(golden.artifact_path("skinned").read_bytes()), 3 << 28
    forgery.payloads["POSN"] = 1, _zeros_frame(size)
    data = bytearray(forgery.sealed())
    struct.pack_into("<I", data, data.index(b"POSN", HEADER_BYTES) + ENTRY_BYTES - 4, size)
    struct.pack_into("<Q", data, 72, struct.unpack_from("<Q", data, 72)[0] + size - forgery["POSN"].nbytes)
    return resealed(data)


# Each with its file's suffix and the code that refuses it.
BOMBS = {
    billions_of_vertices: (".glb", "RESOURCE_LIMIT"),
    billions_in_a_small_view: (".glb", "ACCESSOR_TOO_LONG"),
    billions_of_keys: (".glb", "RESOURCE_LIMIT"),
    thousands_of_empty_morph_targets: (".glb", "RESOURCE_LIMIT"),
    one_mesh_on_many_nodes: (".glb", "RESOURCE_LIMIT"),
    one_accessor_in_many_primitives: (".glb", "RESOURCE_LIMIT"),
    nodes_that_share_children: (".glb", "NODE_PARENT_OVERRIDE"),
    deep_json: (".gltf", "RESOURCE_LIMIT"),
    meshopt: (".glb", "RESOURCE_LIMIT"),
    meshopt_under_the_limit: (".glb", "MESHOPT_INVALID"),
    draco: (".glb", "DRACO_INVALID"),
    png: (".glb", "RESOURCE_LIMIT"),
    zstd_frame: (".rig", "ARTIFACT_MALFORMED"),
    zstd_section: (".rig", "ARTIFACT_MALFORMED"),
}


def write_bomb(bomb, folder):
    path = folder / (bomb.__name__ + BOMBS[bomb][0])
    path.write_bytes(bomb())
    return path


def validate_under_cap(path):
    """Return the exit status and the error codes of `rigc validate`, whose workers inherit the cap."""
    command = [sys.executable, "-c", _CAPPED, "validate", path, "--fit", "--max-texture", "512", "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=path.parent, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    findings = json.loads(done.stdout)["assets"][0]["findings"]
    return done.returncode, {finding["code"] for finding in findings if finding["severity"] == "error"}
