"""A GLB that is wrong in one way, beside an artifact that is right."""

import struct

import numpy as np
import pytest

import rigc
from rigc.verifier.glb import verify_glb
from support import awkward_rigs, rigs
from support.compiling import compiled, document_of
from support.gltf_builder import pack_glb
from support.verifying import errors, source_of


def scene():
    gltf = rigs.limb(textured=True, morph=True)
    gltf.node("prop", 1, mesh=gltf.mesh(gltf.primitive(np.eye(3) * 0.3, NORMAL=np.full((3, 3), 3**-0.5))))
    return gltf


def verdict_after(change, tmp_path, gltf, **options):
    result = compiled(gltf, **options)
    document = document_of(result.glb)
    binary = bytearray(result.glb[28 + struct.unpack_from("<I", result.glb, 12)[0] :])
    change(document, binary)
    (tmp_path / "a.glb").write_bytes(pack_glb(document, bytes(binary)))
    return verify_glb(source_of(gltf), rigc.read_artifact(result.artifact).model, tmp_path / "a.glb")


def values_of(document, binary, index, dtype, width):
    accessor = document["accessors"][index]
    start = document["bufferViews"][accessor["bufferView"]]["byteOffset"] + accessor.get("byteOffset", 0)
    return np.frombuffer(binary, dtype, accessor["count"] * width, start).reshape(-1, width)


def attribute(name, dtype, width, amount):
    def change(document, binary):
        index = document["meshes"][0]["primitives"][0]["attributes"][name]
        values_of(document, binary, index, dtype, width)[5, 1] += amount

    return change


def field(*path, value):
    def change(document, binary):
        for key in path[:-1]:
            document = document[key]
        document[path[-1]] = value

    return change


def damaged_image(document, binary):
    binary[document["bufferViews"][document["images"][0]["bufferView"]]["byteOffset"] + 60] ^= 1


@pytest.mark.parametrize(
    ("kind", "change", "code"),
    [
        pytest.param("plain", attribute("POSITION", "<f4", 3, 0.01), "VERIFY_POSITION", id="a vertex"),
        pytest.param("plain", attribute("NORMAL", "<f4", 3, 0.2), "VERIFY_ATTRIBUTE", id="a normal"),
        pytest.param("plain", attribute("TEXCOORD_0", "<i2", 2, -40), "VERIFY_ATTRIBUTE", id="a UV"),
        pytest.param("plain", damaged_image, "VERIFY_GLB", id="an image"),
        pytest.param("plain", field("materials", 0, "doubleSided", value=True), "VERIFY_MATERIAL", id="a material"),
        pytest.param("meshopt", field("nodes", 1, "name", value="other"), "VERIFY_STRUCTURE", id="a name"),
        pytest.param("meshopt", field("nodes", 1, "translation", value=[0, 1.01, 0]), "VERIFY_NODE", id="a joint"),
        pytest.param("meshopt", field("nodes", 4, "scale", value=[1, 1, 1]), "VERIFY_POSITION", id="a child's scale"),
        pytest.param("meshopt", field("nodes", 4, "translation", value=[1, 0, 0]), "VERIFY_GLB", id="a child's place"),
        pytest.param("meshopt", field("nodes", 3, "children", value=[]), "VERIFY_GLB", id="a lost draw"),
        pytest.param("meshopt", field("skins", 0, "joints", value=[1, 0]), "VERIFY_POSITION", id="a skin"),
        pytest.param("meshopt", field("animations", value=[]), "VERIFY_GLB", id="a lost clip"),
        pytest.param("meshopt", field("accessors", value=[]), "VERIFY_GLB", id="no data"),
        pytest.param(
            "meshopt",
            field("animations", 0, "samplers", 0, "interpolation", value="STEP"),
            "VERIFY_POSITION",
            id="STEP",
        ),
    ],
)
def test_a_fault_is_found_and_blamed_on_the_glb(tmp_path, kind, change, code):
    verdict = verdict_after(change, tmp_path, scene(), glb=kind, tolerance="1mm")
    assert code in errors(verdict)
    assert all("the GLB" in finding.message for finding in verdict.findings)


def test_keys_that_are_right_only_once_normalised_fail(tmp_path):
    def shorten(document, binary):
        keys = values_of(document, binary, document["animations"][0]["samplers"][0]["output"], "<i2", 4)
        keys[:] = keys * 0.995

    verdict = verdict_after(shorten, tmp_path, rigs.limb(), glb="plain", tolerance="2mm")
    assert "VERIFY_POSITION" in errors(verdict)
    assert "three.js" in verdict.details["worst_vertex"]["pose"]


def test_each_part_of_a_split_mesh_must_be_morphed(tmp_path):
    def drop_last_channel(document, binary):
        document["animations"][0]["channels"].pop()

    gltf = awkward_rigs.split_with_morphs()
    assert errors(verdict_after(drop_last_channel, tmp_path, gltf, glb="plain", fit=True)) == {"VERIFY_GLB"}
