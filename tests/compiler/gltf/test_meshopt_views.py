import json
import subprocess

import meshopt
import numpy as np
import pytest

from support import rigs
from support.compiling import codes, compiled, document_of, model_of, refusal
from support.packing import damaged, rewrite, rich_limb

EXT, KHR = "EXT_meshopt_compression", "KHR_meshopt_compression"
GLTFPACK = {"c": ["-c"], "cc": ["-cc", "-vn", "12"], "khr": ["-cz", "-ce", "khr"], "floats": ["-cc", "-vpf", "-vnf"]}


def compress(gltf, accessor, mode, extension=EXT, version=0):
    """Move an accessor's view into a fallback buffer that has no data. Returns the extension's JSON."""
    values, view = gltf.data(accessor), gltf.json["bufferViews"][gltf.json["accessors"][accessor]["bufferView"]]
    if mode == "ATTRIBUTES":
        stream = meshopt.encode_vertex_buffer_level(values, 2, version)
    else:
        stream = (meshopt.encode_index_buffer if mode == "TRIANGLES" else meshopt.encode_index_sequence)(values)
    packed = gltf.json["bufferViews"][gltf.view(stream)] | {"mode": mode, "count": len(values)}
    packed["byteStride"] = values[0].nbytes
    fallback = gltf.add("buffers", byteLength=values.nbytes, extensions={extension: {"fallback": True}})
    view |= {"buffer": fallback, "byteOffset": 0, "extensions": {extension: packed}}
    gltf.use(extension, required=True)
    return packed


def compressed_limb(index_mode="INDICES", **options):
    gltf = rigs.limb(3)
    primitive = gltf.json["meshes"][0]["primitives"][0]
    packed = {name: compress(gltf, at, "ATTRIBUTES", **options) for name, at in primitive["attributes"].items()}
    return gltf, packed | {"indices": compress(gltf, primitive["indices"], index_mode, **options)}


def assert_same_content(first, second):
    """Decoders may differ by one step of a filter's output."""
    for part, name in [
        ("geometry", name) for name in ("positions", "normals", "colors", "uv0", "weights", "joints")
    ] + [
        ("geometry", "triangles"),
        ("geometry", "morph_positions"),
        ("clips", "rotations"),
        ("clips", "translations"),
    ]:
        ours, theirs = (getattr(getattr(model, part), name) for model in (first, second))
        np.testing.assert_allclose(ours, theirs, atol=1e-4, err_msg=name)


@pytest.mark.parametrize(("extension", "version"), [(EXT, 0), (KHR, 0), (KHR, 1)])
def test_unfiltered_streams_give_the_plain_artifact(extension, version):
    gltf, _ = compressed_limb(extension=extension, version=version)
    assert compiled(gltf).content_id == compiled(rigs.limb(3)).content_id is not None


def test_the_most_compressible_stream_is_not_taken_for_a_bomb():
    gltf = rigs.triangle(positions=np.zeros((300_000, 3)), indices=[0, 1, 2])
    compress(gltf, gltf.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"], "ATTRIBUTES", KHR, 1)
    assert compiled(gltf).ok


def test_what_gltfpack_and_gltf_transform_write(tools, tmp_path):
    source = rich_limb(morph=True).save(tmp_path / "source.glb")
    paths = [tmp_path / f"{name}.glb" for name in (*GLTFPACK, "medium", "high")]
    for path, flags in zip(paths, GLTFPACK.values(), strict=False):
        subprocess.run([tools / "node_modules/.bin/gltfpack", "-i", source, "-o", path, *flags], check=True)
    views = [view for path in paths[:-2] for view in document_of(path.read_bytes())["bufferViews"]]
    filters = {packed.get("filter") for view in views for packed in view.get("extensions", {}).values()}
    assert filters == {None, "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"}
    for path in paths[:-2]:  # glTF-Transform knows the codec only by its first name, which is as long.
        path.with_suffix(".ext").write_bytes(path.read_bytes().replace(KHR.encode(), EXT.encode()))
    jobs = [(source, path, "meshopt", {"level": path.stem}) for path in paths[-2:]]
    for path in paths:
        jobs.append((path if path in paths[-2:] else path.with_suffix(".ext"), f"{path}.plain.glb", None, {}))
    rewrite(jobs)
    for path in paths:
        assert b"meshopt_compression" in path.read_bytes()
        assert_same_content(model_of(path), model_of(f"{path}.plain.glb"))


def test_a_fallback_file_is_not_needed(tools, tmp_path):
    source, packed = rich_limb(morph=True).save(tmp_path / "source.glb"), tmp_path / "packed.gltf"
    subprocess.run([tools / "node_modules/.bin/gltfpack", "-i", source, "-o", packed, "-cf"], check=True)
    plain = tmp_path / "plain.gltf"
    document = json.loads(packed.read_bytes())
    for each in [*document["bufferViews"], *document["buffers"]]:
        each.pop("extensions", None)
    plain.write_text(json.dumps(document))
    expected = model_of(plain)
    (tmp_path / "packed.fallback.bin").unlink()
    assert np.array_equal(model_of(packed).rest_bounds, expected.rest_bounds)
    assert len(model_of(packed).geometry.triangles) == len(expected.geometry.triangles)


@pytest.mark.parametrize(
    ("name", "change", "code", "words"),
    [
        ("POSITION", {"byteStride": 6}, "MESHOPT_INVALID", "multiple of 4"),
        ("POSITION", {"filter": "OCTAHEDRAL"}, "MESHOPT_INVALID", "stride of 12"),
        ("POSITION", {"byteLength": 40}, "MESHOPT_INVALID", "do not decode"),
        ("POSITION", {"mode": "INDICES"}, "MESHOPT_INVALID", "not 2 or 4"),
        ("POSITION", {"count": 50_000_000}, "MESHOPT_INVALID", "cannot hold"),
        ("POSITION", {"count": 2**31 - 1}, "RESOURCE_LIMIT", "limit"),
        ("POSITION", {"count": 0}, "BUFFER_VIEW_TOO_LONG", "buffer of 0"),
        ("POSITION", {"byteLength": 1 << 20}, "BUFFER_VIEW_TOO_LONG", "past the end"),
        ("POSITION", {"buffer": 99}, "UNRESOLVED_REFERENCE", "buffer 99"),
        ("indices", {"count": 100}, "MESHOPT_INVALID", "whole triangles"),
        ("indices", {"count": 30_000_000}, "MESHOPT_INVALID", "cannot hold"),
        ("indices", {"filter": "EXPONENTIAL"}, "MESHOPT_INVALID", "cannot have"),
    ],
)
def test_refusals(name, change, code, words):
    gltf, packed = compressed_limb("TRIANGLES")
    assert compiled(gltf).ok
    packed[name] |= change
    assert words in refusal(gltf, code).message


@pytest.mark.parametrize("name", ["POSITION", "JOINTS_0", "indices"])
def test_a_damaged_stream_gives_a_result(name):
    gltf, packed = compressed_limb("TRIANGLES")
    copies = damaged(gltf.glb(), packed[name]["byteOffset"], packed[name]["byteLength"], 40)
    seen = set().union(*(codes(compiled(data, fit=True)) for data in copies))
    assert "MESHOPT_INVALID" in seen
    assert "READ_BACK_FAILED" not in seen
