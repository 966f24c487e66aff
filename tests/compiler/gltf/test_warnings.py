"""Breaches of glTF that leave the meaning clear give a warning, and the content that was meant."""

import numpy as np
import pytest

from support import rigs, shapes
from support.compiling import codes, compiled, follow, model_of
from support.faults import put
from support.gltf_builder import Track
from support.references import khronos_errors

PRIMITIVE, SAMPLER = "/meshes/0/primitives/0", "/animations/0/samplers/0"
ALONG_X = np.tile([1.0, 0, 0, 1], (24, 1))


def good():
    return rigs.crate(TANGENT=ALONG_X)


def drop_bounds(gltf, pointer):
    accessor = gltf.json["accessors"][follow(gltf.json, pointer)]
    del accessor["min"], accessor["max"]


def stride_on_a_sampler(gltf):
    put(gltf.json, f"{SAMPLER}/output", gltf.accessor(gltf.data(follow(gltf.json, f"{SAMPLER}/output")), stride=20))


def no_position_bounds(gltf):
    drop_bounds(gltf, f"{PRIMITIVE}/attributes/POSITION")


def no_time_bounds(gltf):
    drop_bounds(gltf, f"{SAMPLER}/input")


def long_normal(gltf):
    gltf.attribute("NORMAL")[3] *= 2


def short_tangent(gltf):
    gltf.attribute("TANGENT")[3, 0] = 0.5


def tangent_sign_of_two(gltf):
    gltf.attribute("TANGENT")[3, 3] = 2


def short_rest_rotation(gltf):
    gltf.json["nodes"][0]["rotation"] = [0, 0, 0, 0.5]


def short_rotation_key(gltf):
    gltf.data(follow(gltf.json, f"{SAMPLER}/output"))[0] *= 0.5


def root_listed_twice(gltf):
    gltf.json["scenes"][0]["nodes"] *= 2


def channel_listed_twice(gltf):
    channels = gltf.json["animations"][0]["channels"]
    channels.append(channels[0])


def too_few_rest_weights(gltf):
    gltf.json["meshes"][0]["weights"] = [0]


def morph_track_on_a_node_without_morphs(gltf):
    gltf.json["animations"][0]["channels"].append({"sampler": 1, "target": {"node": 0, "path": "weights"}})


def mislabelled_image(gltf):
    gltf.json["images"][0]["mimeType"] = "image/jpeg"


BREACHES = [
    stride_on_a_sampler,
    no_position_bounds,
    no_time_bounds,
    long_normal,
    short_tangent,
    tangent_sign_of_two,
    short_rest_rotation,
    short_rotation_key,
    root_listed_twice,
    channel_listed_twice,
    too_few_rest_weights,
    morph_track_on_a_node_without_morphs,
    mislabelled_image,
]


def breached(breach):
    gltf = good()
    breach(gltf)
    return gltf


@pytest.fixture(scope="module")
def validator_codes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("breaches")
    paths = {breach: breached(breach).save(folder / f"{breach.__name__}.glb") for breach in BREACHES}
    reported = khronos_errors(paths.values())
    return {breach: reported[path] for breach, path in paths.items()}


@pytest.mark.parametrize("fit", [False, True])
@pytest.mark.parametrize("breach", BREACHES)
def test_the_content_is_what_was_meant(breach, fit):
    result = compiled(breached(breach), fit=fit)
    assert result.content_id == compiled(good()).content_id
    assert [finding.severity for finding in result.findings] == ["warning"]


@pytest.mark.parametrize("breach", BREACHES)
def test_the_code_is_the_validators(validator_codes, breach):
    (code,) = codes(compiled(breached(breach)), "warning")
    assert code in validator_codes[breach]


def test_a_morph_target_that_one_primitive_lacks_does_not_move_it():
    gltf = rigs.crate()
    primitives = gltf.json["meshes"][0]["primitives"]
    primitives.append(primitives[0] | {"targets": primitives[0]["targets"][:1]})
    assert codes(compiled(gltf), "warning") == {"MESH_PRIMITIVES_UNEQUAL_TARGETS_COUNT"}
    moves = model_of(gltf).geometry.morph_positions.reshape(2, 2, -1)
    assert moves.any(axis=2).tolist() == [[True, True], [True, False]]


def test_a_cubic_track_of_one_key_holds_its_value_and_not_a_tangent():
    gltf = rigs.crate(clip=False)
    gltf.clip("held", Track(0, "scale", [1], [[7, 7, 7], [1, 2, 3], [9, 9, 9]], "CUBICSPLINE"))
    assert codes(compiled(gltf), "warning") == {"ANIMATION_SAMPLER_INPUT_ACCESSOR_TOO_FEW_ELEMENTS"}
    assert model_of(gltf).clips.scales.tolist() == [[1, 2, 3]]


def test_a_primitive_without_weights_under_a_skin_follows_its_node():
    gltf = rigs.limb()
    gltf.json["meshes"][0]["primitives"].append(gltf.primitive(**shapes.sheet()))
    assert codes(compiled(gltf), "warning") == {"NODE_SKIN_WITH_NON_SKINNED_MESH"}
    assert model_of(gltf).draws.skins.tolist() == [0, -1]


def test_weights_without_a_skin_are_left_out():
    gltf = rigs.limb()
    del gltf.json["nodes"][2]["skin"]
    assert codes(compiled(gltf), "warning") == {"NODE_SKINNED_MESH_WITHOUT_SKIN"}
    assert model_of(gltf).geometry.weights is None


def test_indices_left_over_after_the_last_triangle():
    result = compiled(rigs.triangle(indices=[0, 1, 2, 0]))
    assert (result.census.triangles, codes(result, "warning")) == (1, {"MESH_PRIMITIVE_INCOMPATIBLE_MODE"})


def test_a_texture_whose_uv_set_is_absent():
    assert codes(compiled(rigs.crate(normal_map=True, TEXCOORD_0=None)), "warning") == {
        "MESH_PRIMITIVE_TOO_FEW_TEXCOORDS"
    }
