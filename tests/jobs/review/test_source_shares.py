import base64

import pytest

from rigc.jobs.review.source_shares import source_shares
from rigc.reports.census.byte_shares import summed
from support import rigs
from support.gltf_builder import Track

MESH_BYTES = 3 * 12
CLIP_BYTES = 2 * 4 + 2 * 12


def moving_triangle():
    gltf = rigs.triangle()
    gltf.clip("slide", Track(0, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]]))
    return gltf


def shares_of(gltf, path):
    gltf.save(path)
    return source_shares(str(path), str(path.parent), None)


def test_a_glb_is_divided_by_what_its_views_hold(tmp_path):
    gltf = moving_triangle()
    gltf.image(bytes(500))
    shares = shares_of(gltf, tmp_path / "a.glb")
    assert shares.parts[:3] == (MESH_BYTES, CLIP_BYTES, 500)
    assert shares.total == (tmp_path / "a.glb").stat().st_size


def test_one_view_for_meshes_and_clips_is_shared_out(tmp_path):
    gltf = moving_triangle()
    for accessor in gltf.json["accessors"]:
        accessor |= {
            "bufferView": 0,
            "byteOffset": gltf.json["bufferViews"][accessor["bufferView"]].get("byteOffset", 0),
        }
    gltf.json["bufferViews"] = [{"buffer": 0, "byteLength": MESH_BYTES + CLIP_BYTES}]
    assert shares_of(gltf, tmp_path / "a.glb").parts[:2] == (MESH_BYTES, CLIP_BYTES)


def test_compressed_data_counts_as_it_is_stored(tmp_path):
    gltf = moving_triangle()
    packed = {"buffer": 0, "byteLength": 10, "byteStride": 12, "count": 3, "mode": "ATTRIBUTES"}
    gltf.json["bufferViews"][0]["extensions"] = {"EXT_meshopt_compression": packed}
    draco = {"bufferView": gltf.view(bytes(100)), "attributes": {}}
    gltf.json["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": draco}
    assert shares_of(gltf, tmp_path / "a.glb").meshes == 110


def test_base64_counts_as_written_and_a_shared_image_file_counts_once(tmp_path):
    (tmp_path / "an atlas.png").write_bytes(bytes(1000))
    embedded = "data:image/png;base64," + base64.b64encode(bytes(300)).decode()
    gltf = moving_triangle()
    gltf.json["images"] = [{"uri": "an%20atlas.png"}, {"uri": embedded}]
    (tmp_path / "a.gltf").write_bytes(gltf.gltf())
    shares = source_shares(str(tmp_path / "a.gltf"), str(tmp_path), None)
    assert shares.parts[:3] == pytest.approx((MESH_BYTES * 4 / 3, CLIP_BYTES * 4 / 3, 1000 + len(embedded)), abs=1)
    assert summed([shares, shares]).total == 2 * (tmp_path / "a.gltf").stat().st_size + 1000


def test_a_source_that_cannot_be_divided_has_no_shares(tmp_path):
    gltf = moving_triangle()
    gltf.json["images"] = [{"bufferView": 99}]
    assert shares_of(gltf, tmp_path / "a.glb") is None
    assert source_shares(str(tmp_path / "gone.glb"), str(tmp_path), None) is None
