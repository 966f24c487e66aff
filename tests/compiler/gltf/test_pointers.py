import numpy as np
import pytest

import rigc
from support import rigs
from support.compiling import codes, compiled, finding_of, refusal
from support.gltf_builder import Track, turn
from support.mending import mended, verified
from support.verifying import verdict_of


def point(gltf, *pointers, required=False):
    """Makes the channels of the last clip name their targets by pointer."""
    gltf.use("KHR_animation_pointer", required)
    for channel, pointer in zip(gltf.json["animations"][-1]["channels"], pointers, strict=False):
        channel["target"] = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}
    return gltf


def crate_with(*tracks):
    gltf = rigs.crate(clip=False)
    gltf.clip("move", *tracks)
    return gltf


def weights_of(model, times):
    return rigc.ModelSkeletonPlayer(model).sample_many(0, times).morph_weights


@pytest.mark.parametrize("required", [False, True])
@pytest.mark.parametrize(
    ("path", "values"),
    [
        ("translation", [[0, 0, 0], [2, 0, 0]]),
        ("rotation", [turn("x", 0), turn("x", 70)]),
        ("scale", [[1, 1, 1], [1, 2, 3]]),
        ("weights", [[0, 1], [1, 0]]),
    ],
)
def test_a_pointer_at_a_node_is_an_ordinary_channel(path, values, required):
    plain = compiled(gltf := crate_with(Track(1, path, [0, 1], values)))
    pointed = compiled(point(gltf, f"/nodes/1/{path}", required=required))
    assert (pointed.content_id, pointed.findings) == (plain.content_id, ())
    assert verdict_of(gltf).findings == ()


def test_verify_sees_that_a_pointer_was_not_played():
    gltf = point(crate_with(Track(1, "translation", [0, 1], [[0, 0.5, 0], [2, 0.5, 0]])), "/nodes/1/translation")
    still = verified(crate_with(Track(1, "translation", [0, 1], [[0, 0.5, 0]] * 2)))
    assert verdict_of(gltf, still).details["worst_vertex"]["distance"] == pytest.approx(2)


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("LINEAR", [0.2, 1], [0.2, 0.2, 0.4, 0.6, 1, 1]),
        ("STEP", [0.2, 1], [0.2, 0.2, 0.2, 0.2, 1, 1]),
        ("CUBICSPLINE", [[9, 0, 0], [0, 1, 9]], [0, 0, 0.15625, 0.5, 1, 1]),  # 3s² - 2s³
    ],
)
@pytest.mark.parametrize("options", [{}, {"tolerance": "0.01mm"}], ids=str)
def test_single_weights_with_their_own_keys_play_together(kind, values, expected, options):
    gltf = crate_with(Track(1, "weights", [0, 4], [0, 1]), Track(1, "weights", [1, 3], values, kind))
    model = verified(point(gltf, "/nodes/1/weights/0", "/nodes/1/weights/1"), **options)
    times = np.array([0, 1, 1.5, 2, 3, 3.5])
    np.testing.assert_allclose(weights_of(model, times), np.column_stack([times / 4, expected]), atol=1e-4)


def test_the_other_weights_stay_at_rest():
    gltf = point(crate_with(Track(1, "weights", [0, 2], [0, 1])), "/nodes/1/weights/1")
    gltf.json["meshes"][0]["weights"] = [0.25, 0.75]
    assert weights_of(verified(gltf), [1]).tolist() == [[0.25, 0.5]]


def test_a_single_weight_gives_way_to_a_track_of_them_all():
    gltf = crate_with(Track(1, "weights", [0, 2], [1, 1]), Track(1, "weights", [0, 2], [[0, 0], [1, 0]]))
    model = mended(point(gltf, "/nodes/1/weights/1"), "ANIMATION_DUPLICATE_TARGETS")
    assert weights_of(model, [1]).tolist() == [[0.5, 0]]


def test_a_single_weight_can_start_before_zero():
    gltf = point(crate_with(Track(1, "weights", [-1, 1], [0, 1])), "/nodes/1/weights/0")
    assert weights_of(mended(gltf, "ACCESSOR_ANIMATION_INPUT_NEGATIVE"), [0]).tolist() == [[0.5, 0]]


def test_a_single_weight_that_jumps_at_zero_plays_beside_a_stepped_one():
    gltf = crate_with(Track(1, "weights", [0, 0, 2], [0, 1, 0]), Track(1, "weights", [0, 2], [0.5, 1], "STEP"))
    model = mended(point(gltf, "/nodes/1/weights/0", "/nodes/1/weights/1"), "ACCESSOR_ANIMATION_INPUT_NON_INCREASING")
    np.testing.assert_allclose(weights_of(model, [0, 0.5, 2]), [[0, 0.5], [0.75, 0.5], [0, 1]], atol=1e-6)


def test_single_weights_whose_slope_no_float_holds_are_refused():
    gltf = crate_with(Track(1, "weights", [0, 1e-3], [0, 1e38]), Track(1, "weights", [0, 2], [0, 1], "STEP"))
    refusal(point(gltf, "/nodes/1/weights/0", "/nodes/1/weights/1"), "NUMERIC_BUDGET")


@pytest.mark.parametrize("pointer", ["/nodes/9/scale", "/nodes/9/weights/0"])
def test_a_pointer_at_no_node_is_refused(pointer):
    refusal(point(crate_with(Track(1, "scale", [0, 1], [[1, 1, 1]] * 2)), pointer), "UNRESOLVED_REFERENCE")


def test_other_pointers_are_named_by_the_compiler_and_by_verify():
    pointers = "/materials/0/emissiveFactor", "/nodes/1/extensions/KHR_node_visibility/visible"
    gltf = crate_with(Track(1, "scale", [0, 1], [[0, 0, 0], [1, 1, 1]]), Track(1, "weights", [0, 1], [1, 0]))
    result = compiled(point(gltf, *pointers, required=True))
    assert codes(result, "warning") == {"CHANNEL_LEFT_OUT"}
    message = finding_of(result, "CHANNEL_LEFT_OUT", "warning").message
    assert f'{pointers[0]} ("checker"), {pointers[1]} ("crate")' in message
    for finding, pointer in zip(verdict_of(gltf).findings, pointers, strict=True):
        assert (finding.code, finding.severity, pointer in finding.message) == ("VERIFY_LEFT_OUT", "warning", True)


def test_a_single_weight_listed_twice_needs_no_flag_unless_its_keys_differ():
    def twice(last):
        tracks = Track(1, "weights", [0, 2], [0, 1]), Track(1, "weights", [0, 2], [0, last])
        return point(crate_with(*tracks), "/nodes/1/weights/1", "/nodes/1/weights/1")

    assert codes(compiled(twice(1)), "warning") == {"ANIMATION_DUPLICATE_TARGETS"}
    for model in verified(twice(1)), mended(twice(0.5), "ANIMATION_DUPLICATE_TARGETS"):
        assert weights_of(model, [1]).tolist() == [[0, 0.5]]
