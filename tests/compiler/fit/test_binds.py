import numpy as np
import pytest

from support import rigs
from support.compiling import codes, compiled, model_of, refusal
from support.fitting import fitted, fitted_in_place


def binds_of(gltf, skin=0):
    return gltf.data(gltf.json["skins"][skin]["inverseBindMatrices"])


def listed_again(gltf, shift=0.0):
    """Put joint 1 of a limb into its skin again, before the last joint."""
    binds = binds_of(gltf)[[0, 1, 1, 2]]
    binds[2, 0, 3] += shift
    gltf.json["skins"][0] = {"joints": [0, 1, 1, 2], "inverseBindMatrices": gltf.accessor(binds)}
    gltf.attribute("JOINTS_0")[gltf.attribute("JOINTS_0") == 2] = 3
    return gltf


def test_only_the_transposed_skin_is_transposed():
    gltf = rigs.chain(3, skins=2)
    expected = model_of(gltf).skins.inverse_binds
    binds_of(gltf, 1)[:] = binds_of(gltf, 1).transpose(0, 2, 1).copy()
    model, repair = fitted(gltf, "ACCESSOR_INVALID_IBM")
    assert np.array_equal(model.skins.inverse_binds, expected)
    assert repair.pointer == "/skins/1/inverseBindMatrices"
    assert repair.distance > 0.5  # The offset of that chain, which the transposed matrices did not undo.


def test_binds_that_transposing_does_not_make_affine_are_refused():
    gltf = rigs.limb(3)
    binds_of(gltf)[1, 3, 0] = 0.5
    refusal(gltf, "ACCESSOR_INVALID_IBM", fit=True)


@pytest.mark.parametrize(("value", "code"), [(np.nan, "ACCESSOR_INVALID_FLOAT"), (0, "IBM_SINGULAR")])
def test_a_broken_bind_is_mended_only_without_weight(value, code):
    gltf = rigs.chain(4, weighted=3)
    expected = model_of(gltf).rest_bounds
    binds_of(gltf)[3, 0, 0] = value
    model, repair = fitted(gltf, code)
    assert np.array_equal(model.skins.inverse_binds[3], np.eye(3, 4))
    assert np.array_equal(model.rest_bounds, expected)
    assert repair.name == "chain0_joint3"
    binds_of(gltf)[1, 0, 0] = value
    assert refusal(gltf, code, fit=True).name == "chain0_joint1"


@pytest.mark.parametrize("transposed", [False, True])
def test_an_all_zero_bind_without_weight_has_both_its_faults_reported(transposed):
    gltf = rigs.chain(4, weighted=3)
    expected = model_of(gltf).skins.inverse_binds[:3]
    binds_of(gltf)[3] = 0
    if transposed:
        binds_of(gltf)[:] = binds_of(gltf).transpose(0, 2, 1).copy()
    assert np.array_equal(fitted(gltf, "ACCESSOR_INVALID_IBM")[0].skins.inverse_binds[:3], expected)
    assert codes(compiled(gltf, fit=True), "warning") == {"ACCESSOR_INVALID_IBM", "IBM_SINGULAR"}


def test_a_repeated_joint_is_merged_even_where_one_vertex_follows_both_listings():
    gltf = listed_again(rigs.limb(3))
    gltf.attribute("JOINTS_0")[40], gltf.attribute("WEIGHTS_0")[40] = (1, 2, 3, 0), (0.25, 0.25, 0.5, 0)
    model, _ = fitted_in_place(gltf, "DUPLICATE_ELEMENTS")
    assert model.skins.joints.tolist() == [0, 1, 2]
    assert codes(compiled(gltf, fit=True), "warning") == {"DUPLICATE_ELEMENTS"}


def test_a_repeated_joint_with_another_bind_is_refused():
    refusal(listed_again(rigs.limb(3), shift=0.01), "DUPLICATE_ELEMENTS", fit=True)


def test_merging_in_one_skin_leaves_another_skin_of_the_mesh_alone():
    gltf = listed_again(rigs.limb(3))
    gltf.node("twin", mesh=0, skin=gltf.skin(rigs.add_joint_chain(gltf, 4, 0.7, prefix="twin")))
    model, _ = fitted_in_place(gltf, "DUPLICATE_ELEMENTS")
    assert [mesh.source_index for mesh in model.meshes] == [0, 0]


def test_a_weighted_place_past_the_end_is_still_refused_after_merging():
    gltf = listed_again(rigs.limb(3))
    gltf.attribute("JOINTS_0")[0, 0] = 4
    assert codes(compiled(gltf, fit=True)) == {"ACCESSOR_JOINTS_INDEX_OOB"}
