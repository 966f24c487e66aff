"""Forms that real exporters write: read where the meaning is clear, and never in silence."""

import numpy as np
import pytest

import rigc
from support import rigs, shapes
from support.compiling import codes, compiled, model_of, refusal
from support.gltf_builder import Track, encode_image


def textured(image=None, mime_type="image/png"):
    gltf = rigs.triangle(TEXCOORD_0=np.zeros((3, 2)), material=0)
    gltf.material(texture=gltf.texture(image or shapes.checker(), mime_type))
    return gltf


def with_text(gltf, old, new):
    text = gltf.gltf()
    assert old in text
    return text.replace(old, new)


def test_gpu_instances_are_refused_even_where_they_are_optional():
    gltf = rigs.triangle()
    gltf.use("EXT_mesh_gpu_instancing")
    places = {"attributes": {"TRANSLATION": gltf.accessor(np.eye(3))}}
    gltf.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": places}
    assert codes(rigc.compile_model(gltf.glb()), "error") == {"EXTENSION_UNSUPPORTED"}


def test_an_unknown_material_extension_still_names_its_own_texture():
    gltf, lightmap = rigs.triangle(TEXCOORD_0=np.zeros((3, 2)), material=0), encode_image(shapes.ripples())
    gltf.texture(lightmap)
    gltf.material(texture=gltf.texture(shapes.checker()), extensions={"MOZ_lightmap": {"index": 0}})
    surfaces = model_of(gltf).surfaces
    texture = surfaces.textures[surfaces.materials[0]["extensions"]["MOZ_lightmap"]["index"]]
    assert surfaces.images[texture["source"]].data == lightmap


def test_a_shared_sparse_target_is_counted_once(monkeypatch):
    sheet = shapes.sheet(50, 50)
    gltf, deltas = rigs.triangle(**sheet), np.zeros_like(sheet["positions"], np.float32)
    deltas[0] = 1
    target, shared = gltf.sparse(deltas, [0], base=False), gltf.json["meshes"][0]["primitives"].pop()
    for corners in np.asarray(sheet["indices"], np.uint16).reshape(-1, 3)[:40]:
        own = {"indices": gltf.accessor(corners), "targets": [{"POSITION": target}]}
        gltf.json["meshes"][0]["primitives"].append(shared | own)
    monkeypatch.setattr("rigc.compiler.gltf.buffers.MAX_DECODED_BYTES", 2 * deltas.nbytes)
    assert compiled(gltf).census.primitives == 40


def test_an_escaped_colon_is_part_of_a_file_name(tmp_path):
    assert rigc.compile_model(rigs.triangle().save(tmp_path / "mixamorig:Body.gltf")).ok


def test_a_jpeg_may_have_a_trailer():
    whole = encode_image(np.zeros((8, 8, 3), np.uint8), "JPEG") + b"video \xff\xda data"
    assert model_of(textured(whole, "image/jpeg")).surfaces.images[0].data == whole


def test_a_cut_off_ktx2_image_is_refused():
    header = b"\xabKTX 20\xbb\r\n\x1a\n" + np.array([0, 1, 4, 4], "<u4").tobytes()
    refusal(textured(header, "image/ktx2"), "IMAGE_UNEXPECTED_EOS")


def test_a_node_beyond_the_budget_does_not_hide_other_faults():
    gltf = rigs.limb()
    gltf.node("far", translation=[2e6, 0, 0])
    gltf.attribute("WEIGHTS_0")[0] = 0
    assert codes(rigc.compile_model(gltf.glb()), "error") == {"NUMERIC_BUDGET", "ACCESSOR_WEIGHTS_NON_NORMALIZED"}


def test_an_invalid_filter_gives_way_to_the_default():
    gltf = textured()
    gltf.json["textures"][0]["sampler"] = gltf.add("samplers", magFilter=9987, wrapS=33071)
    assert codes(compiled(gltf), "warning") == {"VALUE_NOT_IN_LIST"}
    assert model_of(gltf).surfaces.samplers == [{"wrapS": 33071}]


def test_a_rounded_rotation_matrix_may_be_animated():
    gltf = rigs.triangle()
    turned = np.eye(4)
    turned[:3, :3] = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0].round(4)
    gltf.json["nodes"][0]["matrix"] = turned.T.ravel().tolist()
    gltf.clip("slide", Track(0, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]]))
    result = compiled(gltf)
    assert codes(result, "warning") == {"ANIMATION_CHANNEL_TARGET_NODE_MATRIX"}
    assert rigc.ModelSkeletonPlayer.create(result.artifact).sample(0, 0, False).node_worlds[0] == pytest.approx(
        turned, abs=3e-4
    )


def _absent_target(gltf):
    gltf.json["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": 0, "NORMAL": -1}]


def _empty_submesh(gltf):
    primitives = gltf.json["meshes"][0]["primitives"]
    primitives.append(primitives[0] | {"indices": gltf.add("accessors", componentType=5123, count=0, type="SCALAR")})


def _loud_colours(gltf):
    gltf.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = gltf.accessor(np.full((3, 3), 255.0))


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (_absent_target, "VALUE_NOT_IN_RANGE"),
        (lambda gltf: gltf.json["nodes"][0].update(matrix=[]), "VALUE_NOT_IN_RANGE"),
        (lambda gltf: gltf.json["materials"][0].update(emissiveFactor=[0, 0, 0, 1]), "TYPE_MISMATCH"),
        (_empty_submesh, "EMPTY_ENTITY"),
        (lambda gltf: gltf.node(mesh=gltf.add("meshes", primitives=[])), "EMPTY_ENTITY"),
        (_loud_colours, "ACCESSOR_NON_CLAMPED"),
    ],
)
def test_a_breach_with_a_clear_meaning_is_a_warning(change, code):
    change(gltf := textured())
    result = compiled(gltf)
    assert (codes(result, "warning"), result.census.triangles) == ({code}, 1)


@pytest.mark.parametrize(
    ("text", "extras"), [(b"[NaN, 1.0]", [None, 1.0]), (b"1e999", None), (b'"a\\ud83d"', "a\ufffd")]
)
def test_what_json_cannot_hold_is_replaced_in_extras(text, extras):
    gltf = rigs.triangle()
    gltf.json["nodes"][0]["extras"] = {"value": "HERE"}
    result = rigc.compile_model(with_text(gltf, b'"HERE"', text))
    assert codes(result, "warning") == {"INVALID_JSON"}
    assert rigc.read_artifact(result.artifact).model.nodes.extras == {0: {"value": extras}}


def test_nan_in_a_transform_is_refused_at_its_place():
    gltf = rigs.triangle()
    gltf.json["nodes"][0]["scale"] = [1, "HERE", 1]
    (finding,) = rigc.compile_model(with_text(gltf, b'"HERE"', b"NaN")).findings
    assert (finding.severity, finding.pointer) == ("error", "/nodes/0/scale/1")


def test_a_legacy_encoding_is_named_with_its_place():
    gltf = rigs.triangle()
    gltf.json["nodes"][0]["name"] = "HERE"
    (finding,) = rigc.compile_model(with_text(gltf, b"HERE", "Körper".encode("latin-1"))).findings
    assert "not valid UTF-8 on line" in finding.message
    assert "rper" in finding.message
