import DracoPy
import numpy as np
import pytest

from support import rigs
from support.compiling import codes, compiled, corners, model_of, refusal, triangle_set
from support.packing import damaged, rewrite, rich_limb

EXTENSION = "KHR_draco_mesh_compression"
HEADER = b"DRACO\2\2\1"  # Version 2.2, a mesh. The method and two bytes of flags follow.


def primitive_of(gltf):
    return gltf.json["meshes"][0]["primitives"][0]


def draco_limb(stream=None, *, joint_type=np.uint16, weight_type=np.float32, **stored):
    """A limb whose accessors have no views. `stored` replaces the arrays that are compressed."""
    gltf = rigs.limb(3, joint_type=joint_type, weight_type=weight_type, NORMAL=None, TEXCOORD_0=None)
    primitive = primitive_of(gltf)
    arrays = {name: gltf.attribute(name).copy() for name in primitive["attributes"]} | stored
    faces = gltf.data(primitive["indices"]).reshape(-1, 3).astype(np.uint32)
    generic = {1: arrays["JOINTS_0"], 2: arrays["WEIGHTS_0"]}
    if stream is None:
        stream = DracoPy.encode(arrays["POSITION"], faces, 20, preserve_order=True, generic_attributes=generic)
        (position,) = (each["unique_id"] for each in DracoPy.decode(stream).attributes if each["attribute_type"] == 0)
    else:
        position = 0
    ids = {"POSITION": position, "JOINTS_0": 1, "WEIGHTS_0": 2}
    primitive["extensions"] = {EXTENSION: {"bufferView": gltf.view(stream), "attributes": ids}}
    for accessor in [*primitive["attributes"].values(), primitive["indices"]]:
        del gltf.json["accessors"][accessor]["bufferView"]
    gltf.use(EXTENSION, required=True)
    return gltf


def skinned_corners(model, *arrays):
    return triangle_set(corners(model, "positions", "joints", "weights", *arrays), decimals=4)


@pytest.mark.parametrize(("joint_type", "weight_type"), [(np.uint8, np.uint8), (np.uint16, np.float32)])
def test_joints_and_weights_come_through(joint_type, weight_type):
    types = {"joint_type": joint_type, "weight_type": weight_type}
    assert skinned_corners(model_of(draco_limb(**types))) == skinned_corners(model_of(rigs.limb(3, **types)))


def test_floats_in_the_stream_take_the_types_of_their_accessors():
    plain = rigs.limb(3)
    stored = {"JOINTS_0": plain.attribute("JOINTS_0") - np.float32(1e-3), "WEIGHTS_0": plain.attribute("WEIGHTS_0")}
    model = model_of(draco_limb(weight_type=np.uint16, **stored))
    assert skinned_corners(model) == skinned_corners(model_of(rigs.limb(3, weight_type=np.uint16)))


def test_what_gltf_transform_writes(tools, tmp_path):
    sources = {"edgebreaker": rich_limb(), "sequential": rich_limb(morph=True, weight_type=np.uint16)}
    jobs = []
    for method, gltf in sources.items():
        packed = tmp_path / f"{method}.glb"
        jobs.append((gltf.save(tmp_path / f"{method}.source.glb"), packed, "draco", {"method": method}))
        jobs.append((packed, tmp_path / f"{method}.plain.glb", None, {}))
    rewrite(jobs)
    for method in sources:
        assert EXTENSION.encode() in (tmp_path / f"{method}.glb").read_bytes()
        ours, theirs = (model_of(tmp_path / f"{method}{kind}.glb", fit=True) for kind in ("", ".plain"))
        for name in ("triangles", "positions", "normals", "uv0", "colors", "joints", "weights", "morph_positions"):
            if method == "sequential" or name != "morph_positions":
                np.testing.assert_allclose(getattr(ours.geometry, name), getattr(theirs.geometry, name), atol=1e-6)


@pytest.mark.parametrize(
    ("stored", "words"),
    [
        ({"JOINTS_0": np.zeros((81, 3), np.uint8)}, "3 components"),
        ({"JOINTS_0": np.full((81, 4), 256, np.uint16)}, "do not fit"),
        ({"JOINTS_0": np.full((81, 4), np.nan, np.float32)}, "do not fit"),
    ],
)
def test_attributes_that_do_not_suit_their_accessors(stored, words):
    assert words in refusal(draco_limb(joint_type=np.uint8, **stored), "DRACO_INVALID").message


def test_references_that_lead_nowhere():
    gltf = draco_limb()
    packed = primitive_of(gltf)["extensions"][EXTENSION]
    packed["attributes"]["JOINTS_0"] = 9
    assert "no attribute 9" in refusal(gltf, "DRACO_INVALID").message
    primitive_of(gltf)["indices"] = 99
    refusal(gltf, "UNRESOLVED_REFERENCE")


@pytest.mark.parametrize(
    ("stream", "words"),
    [
        (b"OTHER" * 9, "does not start"),
        (HEADER + b"\0\0\0\1\3" + bytes(8), "does not decode"),
        (HEADER + b"\0\0\0\1\xff\xff\xff\x7f" + bytes(8), "268,435,455 vertices"),
        (HEADER + b"\1\0\0\0\3\xff\xff\xff\x7f" + bytes(8), "268,435,455 triangles"),
    ],
)
def test_streams_that_are_refused(stream, words):
    assert words in refusal(draco_limb(stream), "DRACO_INVALID").message


def test_a_bomb_that_its_accessors_confirm_never_reaches_the_decoder(monkeypatch):
    gltf = draco_limb(HEADER + b"\1\0\0\0\3\xff\xff\xff\x7f" + bytes(8))
    gltf.json["accessors"][primitive_of(gltf)["indices"]]["count"] = 3 * 268_435_455
    monkeypatch.setattr(DracoPy, "decode", lambda _: pytest.fail("the stream was decoded"))
    refusal(gltf, "RESOURCE_LIMIT")


def test_a_damaged_stream_gives_a_result():
    gltf = draco_limb()
    view = gltf.json["bufferViews"][-1]
    copies = damaged(gltf.glb(), view["byteOffset"], view["byteLength"], 120)
    seen = set().union(*(codes(compiled(data, fit=True)) for data in copies))
    assert "DRACO_INVALID" in seen
    assert "READ_BACK_FAILED" not in seen
