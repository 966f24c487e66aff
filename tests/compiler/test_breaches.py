"""Breaches with a plain meaning are refused, and --fit compiles the model that was meant."""

import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest

import rigc
from rigc.compiler.errors import EXPORT_AGAIN
from rigc.formats.codes import catalogue
from rigc.formats.findings import Finding
from support import outside, planted, rigs, shapes
from support.compiling import codes, compiled, document_of, finding_of, follow, model_of, refusal
from support.drawing import shared_renderer
from support.faults import put
from support.gltf_builder import Track, turn
from support.mending import mended, verified
from support.references import khronos_errors
from support.verifying import errors, verdict_of

PRIMITIVE, SAMPLER = "/meshes/0/primitives/0", "/animations/0/samplers/0"
FORMAT = "MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT"
COUNT = len(shapes.tube(2, 0.25, 9, 8)["positions"])
COLORS = np.random.default_rng(0).integers(0, 256, (COUNT, 4)).astype(np.uint8)


def limb():
    deltas = {name: np.full((COUNT, 3), 0.125) for name in ("POSITION", "NORMAL", "TANGENT")}
    tangents = np.tile([0.0, 1, 0, 1], (COUNT, 1))
    return rigs.limb(textured=True, weight_type=np.uint8, COLOR_0=COLORS, TANGENT=tangents, targets=[deltas])


def assert_same_content(model, gltf):
    unrepaired = replace(model, provenance=msgspec.structs.replace(model.provenance, repairs=()))
    assert rigc.read_artifact(planted.sealed(unrepaired)).content_id == compiled(gltf).content_id


def record(gltf, pointer):
    return gltf.json["accessors"][follow(gltf.json, pointer)]


def restore(pointer, convert):
    """Writes an accessor again, with other values or in another type."""
    return lambda gltf: put(gltf.json, pointer, gltf.accessor(convert(gltf.data(follow(gltf.json, pointer)).copy())))


def attribute(name):
    return f"{PRIMITIVE}/attributes/{name}"


def overlong_view(gltf):
    gltf.json["bufferViews"][record(gltf, f"{SAMPLER}/output")["bufferView"]]["byteLength"] += 1000


def sparse_row_twice(gltf):
    normals = gltf.attribute("NORMAL").copy()
    put(gltf.json, attribute("NORMAL"), gltf.sparse(normals, [2, 5]))
    sparse = record(gltf, attribute("NORMAL"))["sparse"]
    sparse["count"], sparse["indices"]["bufferView"] = 3, gltf.view(np.uint16([2, 2, 5]).tobytes())
    sparse["values"]["bufferView"] = gltf.view(normals[[7, 2, 5]].tobytes())


def noisy_last_row(gltf):
    gltf.data(gltf.json["skins"][0]["inverseBindMatrices"])[1, 3] = 2e-5, 0, -1e-5, 0.9998


def second_track(gltf):
    gltf.clip("other", Track(1, "rotation", [0, 0.5], [turn("x", 0), turn("x", 40)]))
    clip, other = gltf.json["animations"][0], gltf.json["animations"].pop()
    clip["samplers"] += other["samplers"]
    clip["channels"].append(other["channels"][0] | {"sampler": 1})


def surplus(values):
    return np.vstack([values, values[:3]])


BREACHES = {
    "joints as unsigned int": (FORMAT, restore(attribute("JOINTS_0"), np.uint32)),
    "joints as floats": (FORMAT, restore(attribute("JOINTS_0"), np.float32)),
    "joints as signed bytes": (FORMAT, restore(attribute("JOINTS_0"), np.int8)),
    "colours without normalized": (FORMAT, restore(attribute("COLOR_0"), np.uint8)),
    "weights without normalized": (FORMAT, restore(attribute("WEIGHTS_0"), np.uint8)),
    "normalized floats": (FORMAT, lambda gltf: record(gltf, attribute("NORMAL")).update(normalized=True)),
    "tangents without w": (FORMAT, restore(attribute("TANGENT"), lambda values: values[:, :3])),
    "tangent deltas with w": (FORMAT, restore(f"{PRIMITIVE}/targets/0/TANGENT", lambda each: each[:, [0, 1, 2, 0]])),
    "more UVs than vertices": ("MESH_PRIMITIVE_UNEQUAL_ACCESSOR_COUNT", restore(attribute("TEXCOORD_0"), surplus)),
    "more deltas than vertices": (
        "MESH_PRIMITIVE_MORPH_TARGET_INVALID_ATTRIBUTE_COUNT",
        restore(f"{PRIMITIVE}/targets/0/POSITION", surplus),
    ),
    "an unpaired second set": (
        "MESH_PRIMITIVE_JOINTS_WEIGHTS_MISMATCH",
        lambda gltf: put(gltf.json, attribute("JOINTS_1"), follow(gltf.json, attribute("JOINTS_0"))),
    ),
    "whole seconds": ("ANIMATION_SAMPLER_INPUT_ACCESSOR_INVALID_FORMAT", restore(f"{SAMPLER}/input", np.uint8)),
    "an unknown interpolation": ("VALUE_NOT_IN_LIST", lambda gltf: put(gltf.json, f"{SAMPLER}/interpolation", "EASE")),
    "a second track": ("ANIMATION_DUPLICATE_TARGETS", second_track),
    "a zero rotation": ("ROTATION_NON_UNIT", lambda gltf: put(gltf.json, "/nodes/0/rotation", [0, 0, 0, 0])),
    "a matrix that ends in 0": (
        "NODE_MATRIX_NON_TRS",
        lambda gltf: put(gltf.json, "/nodes/0/matrix", np.diag([1, 1, 1, 0]).ravel().tolist()),
    ),
    "a skeleton that is no node": ("UNRESOLVED_REFERENCE", lambda gltf: put(gltf.json, "/skins/0/skeleton", 99)),
    "a later minor version": ("UNKNOWN_ASSET_MINOR_VERSION", lambda gltf: put(gltf.json, "/asset/minVersion", "2.1")),
    "an overlong view": ("BUFFER_VIEW_TOO_LONG", overlong_view),
    "an overstated buffer": (
        "BUFFER_BYTE_LENGTH_MISMATCH",
        lambda gltf: put(gltf.json, "/buffers/0/byteLength", 10**6),
    ),
    "a missing buffer without views": ("IO_ERROR", lambda gltf: gltf.add("buffers", byteLength=8, uri="gone.bin")),
    "a sparse row twice": ("ACCESSOR_SPARSE_INDICES_NON_INCREASING", sparse_row_twice),
    "noise in an inverse bind": ("ACCESSOR_INVALID_IBM", noisy_last_row),
}


@pytest.mark.parametrize("name", BREACHES)
def test_fit_compiles_what_was_meant(name):
    code, alter = BREACHES[name]
    alter(gltf := limb())
    assert_same_content(mended(gltf, code), limb())


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize(
    ("pointer", "column", "meant"),
    [
        (attribute("NORMAL"), 1, [0, 0, 0]),
        (attribute("TANGENT"), 1, [0, 0, 0, 1]),
        (attribute("TANGENT"), 3, [0, 1, 0, 1]),
        (attribute("TEXCOORD_0"), slice(2), [0, 0]),
        (attribute("COLOR_0"), 1, [0.5, 1, 0.5]),
        (f"{PRIMITIVE}/targets/0/NORMAL", 1, [0, 0, 0]),
        (f"{PRIMITIVE}/targets/0/TANGENT", 1, [0, 0, 0]),
    ],
)
def test_a_number_that_is_not_finite_gets_a_stand_in(pointer, column, meant, value):
    broken, sound = limb(), limb()
    for gltf, where, given in ((broken, column, value), (sound, slice(None), meant)):
        put(gltf.json, attribute("COLOR_0"), gltf.accessor(np.full((COUNT, 3), 0.5)))
        gltf.data(follow(gltf.json, pointer))[20, where] = given
    assert_same_content(mended(broken, "ACCESSOR_INVALID_FLOAT"), sound)


def test_integer_keys_are_read_as_they_are():
    gltf = rigs.triangle()
    gltf.clip("slide", Track(0, "translation", [0, 1], np.int16([[0, 0, 0], [32767, 0, 0]])))
    model = mended(gltf, "ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_FORMAT")
    assert model.clips.translations[1].tolist() == [1, 0, 0]


def test_transposed_inverse_binds_may_be_noisy_too():
    noisy_last_row(gltf := limb())
    binds = gltf.data(gltf.json["skins"][0]["inverseBindMatrices"])
    binds[:] = binds.transpose(0, 2, 1).copy()
    assert_same_content(mended(gltf, "ACCESSOR_INVALID_IBM"), limb())


def test_a_huge_index_in_a_lane_without_weight_is_cleared():
    restore(attribute("JOINTS_0"), lambda joints: joints | np.uint32([0, 0, 0, 2**32 - 1]))(gltf := limb())
    assert mended(gltf, FORMAT).geometry.joints.max() == 1


def first_bind_row(gltf):
    gltf.data(gltf.json["skins"][0]["inverseBindMatrices"])[1, 3, 0] = 0.1


@pytest.mark.parametrize(
    ("code", "alter"),
    [
        (FORMAT, restore(attribute("JOINTS_0"), lambda joints: np.float32(joints) + 0.5)),
        (FORMAT, restore(attribute("COLOR_0"), np.uint32)),
        ("MESH_PRIMITIVE_UNEQUAL_ACCESSOR_COUNT", restore(attribute("JOINTS_0"), surplus)),
        ("MESH_PRIMITIVE_UNEQUAL_ACCESSOR_COUNT", restore(attribute("NORMAL"), lambda values: values[:-1])),
        ("ACCESSOR_INVALID_FLOAT", restore(attribute("POSITION"), lambda values: values * np.nan)),
        ("ACCESSOR_INVALID_FLOAT", restore(f"{PRIMITIVE}/targets/0/POSITION", lambda values: values * np.nan)),
        ("ACCESSOR_INVALID_IBM", first_bind_row),
    ],
)
def test_what_has_no_plain_meaning_stays_refused(code, alter):
    alter(gltf := limb())
    refusal(gltf, code, fit=True)


def copied_track(gltf):
    clip = gltf.json["animations"][0]
    copies = {key: gltf.accessor(gltf.data(clip["samplers"][0][key]), bounds=True) for key in ("input", "output")}
    clip["samplers"].append(copies)
    clip["channels"].append(clip["channels"][0] | {"sampler": 1})


def empty_primitive(gltf):
    nothing = gltf.add("accessors", componentType=5126, count=0, type="VEC3")
    gltf.json["meshes"][0]["primitives"].append({"attributes": {"POSITION": nothing}})


@pytest.mark.parametrize(
    ("code", "alter"),
    [
        ("ANIMATION_DUPLICATE_TARGETS", copied_track),
        ("BUFFER_VIEW_TOO_LONG", lambda gltf: put(gltf.json, "/buffers/0/byteLength", 100)),
        ("EMPTY_ENTITY", empty_primitive),
    ],
)
def test_a_breach_that_changes_no_meaning_needs_no_flag(code, alter):
    alter(gltf := limb())
    assert codes(compiled(gltf), "warning") == {code}
    assert_same_content(verified(gltf), limb())


def test_the_warning_says_which_of_two_tracks_is_kept():
    second_track(gltf := limb())
    message = finding_of(compiled(gltf, fit=True), "ANIMATION_DUPLICATE_TARGETS", "warning").message
    assert message.endswith("has different keys in channels 0 and 1; the first of them is kept")


def test_a_breach_is_a_plain_finding_even_if_reading_stops_after_it():
    gltf = limb()
    gltf.json["asset"]["minVersion"], gltf.json["scene"] = "2.1", 9
    result = compiled(gltf, fit=True)
    assert [(type(each), each.severity) for each in result.findings] == [(Finding, "error"), (Finding, "warning")]


def test_a_hint_is_no_vaguer_than_its_explanation():
    gltf = limb()
    record(gltf, attribute("NORMAL"))["count"] += 1
    assert refusal(gltf).hint == catalogue()["ACCESSOR_TOO_LONG"].fix != EXPORT_AGAIN
    assert [code for code, entry in catalogue().items() if "current exporter" in entry.fix] == []


def with_material_extension(name, value, **document):
    gltf = rigs.crate()
    gltf.use(name)
    gltf.material("far")
    gltf.json["materials"][0]["extensions"] = {name: value}
    gltf.json |= document
    return gltf


@pytest.mark.parametrize(
    ("name", "value", "at_root"),
    [
        ("MSFT_lod", {"ids": [1]}, {}),
        ("KHR_xmp_json_ld", {"packet": 0}, {"KHR_xmp_json_ld": {"packets": [{}]}}),
        ("VENDOR_shaders", {"shader": 0}, {"VENDOR_shaders": {"shaders": [{}]}}),
    ],
)
def test_an_export_has_no_index_that_points_at_nothing(name, value, at_root):
    result = compiled(gltf := with_material_extension(name, value, extensions=at_root))
    assert finding_of(result, "EXTENSION_LEFT_OUT", "warning").name == name
    assert name.encode() not in rigc.export_glb(result.artifact)
    verified(gltf)


def test_nor_has_that_of_an_earlier_artifact_which_still_passes():
    gltf, model = with_material_extension("MSFT_lod", {"ids": [1]}), model_of(rigs.crate())
    earlier = planted.changed(model, "surfaces", materials=gltf.json["materials"][:1])
    assert b"MSFT_lod" not in rigc.export_glb(planted.sealed(earlier))
    assert [finding.code for finding in verdict_of(gltf, earlier).findings] == ["VERIFY_LEFT_OUT"]


@pytest.mark.parametrize("name", ["KHR_materials_pbrSpecularGlossiness", "KHR_texture_transform"])
@pytest.mark.parametrize("required", [False, True])
def test_an_export_requires_what_its_source_did(name, required):
    gltf = rigs.crate()
    gltf.use(name, required)
    gltf.use("KHR_mesh_quantization", required=True)
    material = gltf.json["materials"][0]
    holder = material if "materials" in name else material["pbrMetallicRoughness"]["baseColorTexture"]
    holder["extensions"] = {name: {}}
    document = document_of(rigc.export_glb(compiled(gltf).artifact))
    assert (document["extensionsUsed"], document.get("extensionsRequired", [])) == ([name], [name] * required)


def test_every_reported_file_compiles_passes_and_exports(tmp_path):
    folder = outside.require(outside.SHARED / "reported")
    exports = []
    for name in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
        result = compiled(folder / name, fit=True, profile="wide")
        assert result.ok, (name, result.findings)
        verdict = verdict_of(folder / name, rigc.read_artifact(result.artifact).model, renderer=shared_renderer())
        assert errors(verdict) == set(), (name, verdict.findings)
        exports.append(tmp_path / name)
        exports[-1].write_bytes(rigc.export_glb(result.artifact))
    assert {path.name: found for path, found in khronos_errors(exports).items() if found} == {}


@pytest.mark.parametrize("kind", [np.int8, np.int16])
def test_signed_colours_are_shares(kind):
    gltf = rigs.triangle(COLOR_0=np.tile(kind([np.iinfo(kind).max, 0, 0]), (3, 1)))
    assert mended(gltf, FORMAT).geometry.colors.tolist() == [[1, 0, 0, 1]] * 3


@pytest.mark.parametrize("value", [0, np.nan])
def test_any_tangent_is_right_under_a_normal_map_where_the_source_has_none(value):
    gltf = rigs.crate(normal_map=True, COLOR_0=np.ones((24, 4)), TANGENT=np.full((24, 4), float(value)))
    assert errors(verdict_of(gltf, renderer=shared_renderer(), fit=True)) == set()
