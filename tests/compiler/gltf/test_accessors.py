"""Every way to lay out the same numbers reads as the same numbers."""

import numpy as np
import pytest

from support import rigs, shapes
from support.compiling import compiled, corners, follow, model_of, triangle_set
from support.faults import put
from support.gltf_builder import Track, data_uri

ATTRIBUTES = "/meshes/0/primitives/0/attributes"
TRIANGLE = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])

LAYOUTS = {
    "offset": lambda gltf, values: gltf.accessor(values, offset=8, bounds=True),
    "strided": lambda gltf, values: gltf.accessor(values, offset=4, stride=28, bounds=True),
    "sparse": lambda gltf, values: gltf.sparse(values, [0, 7, 80], bounds=True),
    "sparse and strided": lambda gltf, values: gltf.sparse(values, [3], index_type=np.uint8, stride=20, bounds=True),
    "sparse without a view": lambda gltf, values: gltf.sparse(
        values, np.flatnonzero(values.any(axis=1)), base=False, index_type=np.uint32, bounds=True
    ),
}


def accessor_of(gltf, name):
    return gltf.json["accessors"][follow(gltf.json, f"{ATTRIBUTES}/{name}")]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("name", ["POSITION", "TEXCOORD_0", "JOINTS_0", "WEIGHTS_0"])
def test_layout(layout, name):
    gltf = rigs.limb()
    put(gltf.json, f"{ATTRIBUTES}/{name}", layout(gltf, gltf.attribute(name)))
    assert compiled(gltf).content_id == compiled(rigs.limb()).content_id


def test_interleaved_attributes_whose_view_ends_with_the_last_element():
    gltf = rigs.limb()
    rows = np.hstack([gltf.attribute("POSITION"), gltf.attribute("NORMAL"), np.full((81, 2), np.nan, np.float32)])
    view = gltf.view(rows.tobytes()[:-8], byteStride=32)
    for name, offset in (("POSITION", 0), ("NORMAL", 12)):
        accessor_of(gltf, name).update(bufferView=view, byteOffset=offset)
    assert compiled(gltf).content_id == compiled(rigs.limb()).content_id


def test_views_in_several_buffers():
    gltf, other = rigs.limb(), rigs.limb()
    gltf.attribute("NORMAL")[:] = np.nan
    gltf.json["bufferViews"][accessor_of(gltf, "NORMAL")["bufferView"]]["buffer"] = gltf.add(
        "buffers", byteLength=len(other.binary()), uri=data_uri(other.binary())
    )
    assert compiled(gltf).content_id == compiled(other).content_id


def test_an_accessor_without_a_view_is_zeros():
    gltf = rigs.limb()
    del accessor_of(gltf, "TEXCOORD_0")["bufferView"]
    assert compiled(gltf).content_id == compiled(rigs.limb(TEXCOORD_0=np.zeros((81, 2)))).content_id


def test_sparse_rows_do_not_leak_into_another_reader_of_the_view():
    gltf = rigs.limb()
    changed = gltf.sparse(np.full((81, 2), 9.0), np.arange(81))
    gltf.json["accessors"][changed]["bufferView"] = accessor_of(gltf, "TEXCOORD_0")["bufferView"]
    put(gltf.json, f"{ATTRIBUTES}/TEXCOORD_1", changed)
    geometry = model_of(gltf).geometry
    assert (geometry.uv0.max(), geometry.uv1.min()) == (1, 9)


@pytest.mark.parametrize("index_type", [np.uint8, np.uint32])
def test_index_type(index_type):
    gltf = rigs.limb(indices=shapes.tube()["indices"].astype(index_type))
    assert compiled(gltf).content_id == compiled(rigs.limb()).content_id


@pytest.mark.parametrize(
    ("dtype", "normalized", "stored", "meant"),
    [
        (np.int8, True, -128, -1),
        (np.int8, True, 64, 64 / 127),
        (np.uint8, True, 51, 0.2),
        (np.int16, True, -32768, -1),
        (np.uint16, True, 13107, 0.2),
        (np.int16, False, -300, -300),
        (np.uint8, False, 200, 200),
    ],
)
def test_quantized_positions_and_uvs(dtype, normalized, stored, meant):
    values = (TRIANGLE * stored).astype(dtype)
    gltf = rigs.triangle(positions=values, TEXCOORD_0=values[:, :2])
    gltf.use("KHR_mesh_quantization", required=True)
    for accessor in gltf.json["accessors"]:
        accessor["normalized"] = normalized
    expected = np.hstack([TRIANGLE, TRIANGLE[:, :2]]) * meant
    assert triangle_set(corners(model_of(gltf), "positions", "uv0"), 6) == triangle_set([expected], 6)


def test_quantized_normals_and_tangents_get_unit_length():
    gltf = rigs.triangle(NORMAL=np.int8([[0, 90, 90]] * 3), TANGENT=np.int8([[0, 90, -90, -127]] * 3))
    gltf.use("KHR_mesh_quantization", required=True)
    geometry, half = model_of(gltf).geometry, 0.5**0.5
    assert geometry.normals[0] == pytest.approx([0, half, half], abs=1e-6)
    assert geometry.tangents[0] == pytest.approx([0, half, -half, -1], abs=1e-6)


@pytest.mark.parametrize(
    ("color", "expected"),
    [
        (np.float32([0.25, 0.5, 1]), [0.25, 0.5, 1, 1]),
        (np.uint8([51, 0, 255]), [0.2, 0, 1, 1]),
        (np.uint16([0, 65535, 0, 13107]), [0, 1, 0, 0.2]),
    ],
)
def test_vertex_colours_become_rgba(color, expected):
    assert model_of(rigs.triangle(COLOR_0=np.tile(color, (3, 1)))).geometry.colors[2] == pytest.approx(expected)


def test_integer_rotation_and_weight_keys():
    gltf = rigs.crate(clip=False)
    turns = Track(0, "rotation", [0, 1], np.int16([[0, 0, 0, 32767], [0, -23170, 0, 23170]]))
    gltf.clip("packed", turns, Track(1, "weights", [0, 1], np.uint8([0, 51, 255, 0])))
    clips = model_of(gltf).clips
    assert clips.rotations[1] == pytest.approx([0, -(0.5**0.5), 0, 0.5**0.5], abs=1e-6)
    assert clips.weights == pytest.approx([0, 0.2, 1, 0])
