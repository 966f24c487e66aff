"""The ordinary glTF checks that a safe read needs, each on a good model with one planted fault."""

import copy
import random

import numpy as np
import pytest

from support import golden, rigs
from support.compiling import codes, compiled, follow, refusal
from support.faults import DELETE, Faults, put
from support.gltf_builder import Track, turn
from support.references import khronos_errors

PRIMITIVE = "/meshes/0/primitives/0"
CHANNEL, SAMPLER = "/animations/0/channels/0", "/animations/0/samplers/0"
GOOD = rigs.crate().json
POSITION = f"/accessors/{follow(GOOD, f'{PRIMITIVE}/attributes/POSITION')}"
POSITION_VIEW = f"/bufferViews/{follow(GOOD, f'{POSITION}/bufferView')}"

faults = Faults(rigs.crate)

for reference in (
    "/scene",
    "/scenes/0/nodes/0",
    "/nodes/0/children/0",
    "/nodes/1/mesh",
    "/nodes/1/skin",
    f"{PRIMITIVE}/attributes/POSITION",
    f"{PRIMITIVE}/indices",
    f"{PRIMITIVE}/material",
    f"{PRIMITIVE}/targets/1/POSITION",
    f"{POSITION}/bufferView",
    f"{POSITION_VIEW}/buffer",
    "/materials/0/pbrMetallicRoughness/baseColorTexture/index",
    "/textures/0/source",
    "/textures/0/sampler",
    "/images/0/bufferView",
    f"{CHANNEL}/sampler",
    f"{CHANNEL}/target/node",
    f"{SAMPLER}/input",
    f"{SAMPLER}/output",
):
    faults.edit("UNRESOLVED_REFERENCE", reference, 99, "/".join(reference.split("/")[:3]))

faults.edit("ACCESSOR_TOO_LONG", f"{POSITION}/count", 25, POSITION)
faults.edit("ACCESSOR_TOO_LONG", f"{POSITION}/byteOffset", 4, POSITION)
faults.edit("ACCESSOR_SMALL_BYTESTRIDE", f"{POSITION_VIEW}/byteStride", 8)
faults.edit("BUFFER_VIEW_TOO_LONG", f"{POSITION_VIEW}/byteLength", 10**6, POSITION_VIEW)
faults.edit("BUFFER_VIEW_TOO_LONG", f"{POSITION_VIEW}/byteOffset", 10**6, POSITION_VIEW)
faults.edit("MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT", f"{POSITION}/type", "VEC2", PRIMITIVE)
faults.edit("MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT", f"{POSITION}/componentType", 5125, PRIMITIVE)
faults.edit("MESH_PRIMITIVE_INDICES_ACCESSOR_INVALID_FORMAT", f"{PRIMITIVE}/indices", 1, PRIMITIVE)
faults.edit("NODE_LOOP", "/nodes/1/children", [0])
faults.edit("SCENE_NON_ROOT_NODE", "/scenes/0/nodes", [0, 1], "/scenes/0")
faults.edit("ROTATION_NON_UNIT", "/nodes/0/rotation", [0, 0, 0, 0], "/nodes/0")
faults.edit("ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_FORMAT", f"{CHANNEL}/target/path", "scale", "/animations/0")
faults.edit(
    "ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_COUNT", f"{SAMPLER}/interpolation", "CUBICSPLINE", "/animations/0"
)
faults.edit("ANIMATION_SAMPLER_INPUT_ACCESSOR_INVALID_FORMAT", f"{SAMPLER}/input", 0, "/animations/0")


@faults.add("NODE_PARENT_OVERRIDE", "/nodes")
def two_parents(gltf):
    gltf.node("other", children=[1])


@faults.add("NODE_MATRIX_NON_TRS", "/nodes/0")
def projective_matrix(gltf):
    del gltf.json["animations"]
    gltf.json["nodes"][0]["matrix"] = [1, 0, 0, 0.5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]


@faults.add("ACCESSOR_INDEX_OOB", PRIMITIVE)
def index_past_the_vertices(gltf):
    gltf.data(follow(gltf.json, f"{PRIMITIVE}/indices"))[5] = 24


@faults.add("MESH_PRIMITIVE_UNEQUAL_ACCESSOR_COUNT", PRIMITIVE)
def too_few_uvs(_):
    return rigs.crate(TEXCOORD_0=np.zeros((23, 2)))


@faults.add("MESH_PRIMITIVE_MORPH_TARGET_INVALID_ATTRIBUTE_COUNT", PRIMITIVE)
def too_few_morph_deltas(_):
    return rigs.crate(targets=[{"POSITION": np.ones((23, 3))}] * 2)


def add_sparse_fault(name, code, rows):
    def alter(gltf):
        accessor = gltf.sparse(gltf.attribute("NORMAL"), [2, 5])
        gltf.json["accessors"][accessor]["sparse"]["indices"]["bufferView"] = gltf.view(np.uint16(rows).tobytes())
        put(gltf.json, f"{PRIMITIVE}/attributes/NORMAL", accessor)

    faults.add(code)(alter, name)


add_sparse_fault("sparse_row_past_the_end", "ACCESSOR_SPARSE_INDEX_OOB", [2, 24])
add_sparse_fault("sparse_rows_past_their_view", "ACCESSOR_TOO_LONG", [2])


def add_data_fault(name, code, accessor_pointer, where, value):
    def alter(gltf):
        gltf.data(follow(gltf.json, accessor_pointer))[where] = value

    faults.add(code, "/".join(accessor_pointer.split("/")[:3]))(alter, name)


for pointer in (
    f"{PRIMITIVE}/attributes/POSITION",
    f"{PRIMITIVE}/attributes/TEXCOORD_0",
    f"{PRIMITIVE}/targets/0/POSITION",
    f"{SAMPLER}/input",
    f"{SAMPLER}/output",
    "/animations/0/samplers/1/output",
):
    add_data_fault(f"{pointer} NaN", "ACCESSOR_INVALID_FLOAT", pointer, 1, np.nan)
    add_data_fault(f"{pointer} infinite", "ACCESSOR_INVALID_FLOAT", pointer, 2, np.inf)
add_data_fault("time_runs_back", "ACCESSOR_ANIMATION_INPUT_NON_INCREASING", f"{SAMPLER}/input", 2, 0.5)
add_data_fault("negative_time", "ACCESSOR_ANIMATION_INPUT_NEGATIVE", f"{SAMPLER}/input", 0, -1)
add_data_fault(
    "zero_rotation_key", "ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION", f"{SAMPLER}/output", 1, 0
)


@faults.add("ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_COUNT", "/animations/1")
def one_weight_a_key_for_two_morphs(gltf):
    gltf.clip("short", Track(1, "weights", [0, 1], [0, 1]))


@faults.add("ANIMATION_DUPLICATE_TARGETS", "/animations/1")
def two_tracks_on_one_property(gltf):
    gltf.clip("torn", *(Track(0, "rotation", [0, 1], [turn(axis, 0), turn(axis, 90)]) for axis in "xy"))


@pytest.mark.parametrize("fault", faults)
def test_fault_is_refused_at_its_place(fault):
    gltf = fault.build()
    finding = refusal(gltf, fault.code)
    assert finding.pointer.startswith(fault.place)
    follow(gltf.json, finding.pointer)


def test_codes_are_those_of_the_khronos_validator(tmp_path):
    planted = faults.save_all(tmp_path)
    reported = khronos_errors(planted)
    assert {name: reported[path] for path, (name, code) in planted.items() if code not in reported[path]} == {}


@pytest.mark.parametrize(
    ("pointer", "value"),
    [
        ("/nodes/1/mesh", -1),
        ("/nodes/1/mesh", "crate"),
        ("/nodes/1/translation", [0, 1]),
        ("/nodes/1/translation", [0, 1e39, 0]),
        ("/nodes/1/children", [1]),
        (f"{POSITION}/count", -1),
        (f"{POSITION}/count", 2**62),
        (f"{POSITION}/count", DELETE),
        (f"{POSITION_VIEW}/byteOffset", 2**63 - 4),
        (f"{PRIMITIVE}/mode", 7),
        (f"{SAMPLER}/interpolation", "SMOOTH"),
        ("/materials/0/alphaMode", "SOMETIMES"),
    ],
)
def test_a_value_outside_the_schema_is_refused_at_its_place(pointer, value):
    gltf = rigs.crate()
    put(gltf.json, pointer, value)
    assert refusal(gltf).pointer.split("/")[:3] == pointer.split("/")[:3]


def test_a_vast_accessor_without_a_view_is_refused_before_it_is_made():
    gltf = rigs.triangle()
    put(gltf.json, "/accessors/0/bufferView", DELETE)
    put(gltf.json, "/accessors/0/count", 2**31 - 2)
    refusal(gltf, "RESOURCE_LIMIT")


def test_a_hierarchy_deeper_than_the_stack_compiles():
    gltf = rigs.triangle()
    rigs.add_joint_chain(gltf, 5000, 0.001)
    assert compiled(gltf).census.nodes == 5001


def test_extras_nested_without_end_are_refused():
    nested = b"[" * 50_000 + b"]" * 50_000
    refusal(b'{"asset":{"version":"2.0"},"nodes":[{"extras":' + nested + b"}]}")


def pointers(value, here=""):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, each in inner:
        yield f"{here}/{key}"
        yield from pointers(each, f"{here}/{key}")


def assert_judged(result, what):
    """A compile ends in an artifact or in errors about the source, never in a fault of the compiler's own."""
    assert result.ok == (not codes(result)), what
    assert not [code for code in codes(result) if code.startswith(("INTERNAL", "READ_BACK"))], (what, result.findings)


def test_any_json_value_anywhere_gives_an_artifact_or_findings():
    gltf, chance = golden.puppet(), random.Random(3)
    good = copy.deepcopy(gltf.json)
    for pointer in pointers(good):
        for value in chance.sample([DELETE, None, -1, 0, 1, 3, 2**31 - 1, 2**64, 1e38, 0.5, "", [], {}], 2):
            gltf.json = copy.deepcopy(good)
            put(gltf.json, pointer, value)
            assert_judged(compiled(gltf, collision=True), (pointer, value))


def test_any_number_in_any_accessor_gives_an_artifact_or_findings():
    gltf = golden.puppet()
    for accessor in range(len(gltf.json["accessors"])):
        values = gltf.data(accessor)
        original = values.copy()
        for value in (0, 1e-40, -1, 3e38, np.nan) if values.dtype.kind == "f" else (0, 65535):
            values[1] = value
            assert_judged(compiled(gltf, collision=True), (accessor, value))
        values[:] = original
