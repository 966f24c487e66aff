"""The promise, measured with the player and with three.js at times that the compiler did not choose."""

import numpy as np
import pytest

import rigc
from support import golden, rigs, shapes
from support.compiling import artifact_of, codes, compiled, model_of
from support.gltf_builder import Gltf, Track, turn
from support.lossy import dancer, players, pose_distance, worst_distance
from support.references import cloud_distance, three_poses_many


def bumpy_limb(joints=4, **fields):
    """No coordinate or weight lies on a grid."""
    gltf = rigs.limb(joints, rings=23, sides=7, **fields)
    gltf.attribute("POSITION")[:] += np.random.default_rng(1).uniform(-0.02, 0.02, (23 * 8, 3))
    return gltf


def whirling():
    """Every joint turns up to 175° from key to key, so errors that cancel at the keys add between them."""
    gltf, random = bumpy_limb(clip=False), np.random.default_rng(2)
    for number in range(3):
        keys = [[turn(random.normal(size=3), random.uniform(0, 175)) for _ in range(3)] for _ in range(4)]
        gltf.clip(f"whirl{number}", *(Track(joint, "rotation", [0, 1, 2], keys[joint]) for joint in range(4)))
    return gltf


def swelling_between_keys():
    """The scale is 1 at both keys and 26 half way."""
    gltf = bumpy_limb()
    keys = [[[0] * 3, [1] * 3, [100] * 3], [[-100] * 3, [1] * 3, [0] * 3]]
    gltf.clip("swell", Track(0, "scale", [0, 1], keys, "CUBICSPLINE"))
    return gltf


def swollen_just_before_a_step():
    gltf = bumpy_limb()
    grow, shrink = [[1] * 3, [30] * 3], [[1] * 3, [0.03] * 3]
    gltf.clip("pop", Track(0, "scale", [0, 1], grow), Track(1, "scale", [0, 1], shrink, "STEP"))
    return gltf


def tiny_track_under_a_large_scale():
    gltf = Gltf()
    mesh = shapes.tube(1e-3, 2e-4)
    small = gltf.node("small", gltf.node("large", scale=[1000] * 3), mesh=gltf.mesh(gltf.primitive(**mesh)))
    times = np.linspace(0, 1, 20)
    gltf.clip("shiver", Track(small, "translation", times, np.outer(np.sin(9 * times), (5e-6, 0, 0))))
    return gltf


def instances():
    """One mesh under three scales, and a skinned one that is drawn rigid too."""
    gltf = bumpy_limb(morph=True)
    mesh = gltf.mesh(gltf.primitive(**shapes.tube(0.37, 0.11)))
    for scale in (0.01, -1, 40):
        gltf.node(None, 1, mesh=mesh, scale=[scale] * 3, translation=[scale / 9, 0.3, 0])
    gltf.node("statue", mesh=0, translation=[3, 0, 0], scale=[2, 5, 1], weights=[3])
    return gltf


def cubic_through_zero():
    gltf, keys = bumpy_limb(clip=False), np.array([turn("z", 0), turn("z", 359)])
    gltf.clip("flip", Track(1, "rotation", [0, 1], np.stack([0 * keys, keys, 0 * keys], axis=1), "CUBICSPLINE"))
    return gltf


MODELS = {
    "dancer": dancer,
    "whirling": whirling,
    "cubic": lambda: bumpy_limb(interpolation="CUBICSPLINE"),
    "swelling": swelling_between_keys,
    "step": swollen_just_before_a_step,
    "tiny track": tiny_track_under_a_large_scale,
    "instances": instances,
    "through zero": cubic_through_zero,
    "morphs": rigs.crate,
    "no mesh": golden.skeleton,
    "no clip": lambda: bumpy_limb(clip=False),
    "wide": lambda: rigs.chain(80),
}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("tolerance", ["1%", "0.02%"])
def test_no_vertex_or_origin_leaves_the_tolerance(name, tolerance):
    exact, lossy = players(MODELS[name](), tolerance, profile="wide")
    accuracy = lossy.model.provenance.accuracy
    assert accuracy.tolerance == pytest.approx(float(tolerance[:-1]) / 100 * exact.model.size)
    assert 0 < worst_distance(exact, lossy) <= accuracy.tolerance


def test_the_instant_before_a_step_is_held():
    exact, lossy = players(swollen_just_before_a_step(), "1mm")
    assert pose_distance(exact.sample("pop", 0.99999), lossy.sample("pop", 0.99999)) <= 1e-3


@pytest.mark.parametrize("seed", [3, 10])
def test_the_brief_spin_of_a_cubic_whose_keys_change_sign_is_held(seed):
    gltf, random = Gltf(), np.random.default_rng(seed)
    elbow = gltf.node("elbow", gltf.node("shoulder"), translation=[1, 0, 0])
    gltf.node("hand", elbow, translation=[-2, 0, 0])
    keys = np.array([turn("z", 0), turn("z", 359.9)])
    spin = Track(elbow, "rotation", [0, 1], np.stack([0 * keys, keys, 0.37 * keys], axis=1), "CUBICSPLINE")
    gltf.clip("spin", spin, Track(0, "rotation", [0, 1], [turn(random.normal(size=3), 9) for _ in range(2)]))
    exact, lossy = (each.sample_many(0, np.linspace(0.5, 0.55, 2001)) for each in players(gltf, "1mm"))
    hands = np.array([[poses[at].node_worlds[2, :3, 3] for at in range(2001)] for poses in (exact, lossy)])
    assert np.linalg.norm(hands[0], axis=1).max() > 2.9  # The arm unfolds.
    assert np.linalg.norm(hands[0] - hands[1], axis=1).max() <= 1e-3


def test_a_chain_that_whirls_too_fast_to_check_keeps_the_exact_data():
    gltf, node = Gltf(), None
    for _ in range(4000):
        node = gltf.node(None, node, translation=[0, 0.01, 0])
    keys = gltf.accessor([turn("z", 0), turn("z", 170)])
    gltf.clip("whirl", *(Track(each, "rotation", [0, 1], keys) for each in range(4000)))
    assert "TOLERANCE_KEPT_EXACT" in codes(compiled(gltf, tolerance="1mm"), "info")


def test_the_recorded_error_is_found_at_its_clip_and_time_and_uses_most_of_the_tolerance():
    exact, lossy = players(whirling(), "2mm")
    accuracy = lossy.model.provenance.accuracy
    there = (player.sample(accuracy.clip, accuracy.seconds) for player in (exact, lossy))
    assert pose_distance(*there) == pytest.approx(accuracy.measured, rel=1e-3)
    assert 1.4e-3 < worst_distance(exact, lossy) <= 1.03 * accuracy.measured


def test_a_model_without_clips_is_held_on_the_probe_poses():
    probed = bumpy_limb(clip=False)
    for joint in range(4):
        keys = [turn(axis, degrees) for axis in "xyz" for degrees in (45, -45)]
        probed.clip(f"probe{joint}", Track(joint, "rotation", np.arange(7), [*keys, keys[0]], "STEP"))
    donor = rigc.ModelSkeletonPlayer(model_of(probed))
    exact, lossy = (player.with_clips(donor) for player in players(bumpy_limb(clip=False), "2mm"))
    assert 1e-3 < worst_distance(exact, lossy, 6) <= 2e-3


def test_borrowed_clips_are_held_too():
    source, clips = bumpy_limb(clip=False), swelling_between_keys()
    donor, exact = rigc.ModelSkeletonPlayer(model_of(clips)), rigc.ModelSkeletonPlayer(model_of(source))
    errors = []
    for lent in ([], [clips.glb()]):
        artifact = rigc.compile_model(source.glb(), {"tolerance": "2mm"}, clips=lent).artifact
        lossy = rigc.ModelSkeletonPlayer.create(artifact)
        errors.append(worst_distance(exact.with_clips(donor), lossy.with_clips(donor), 20))
    assert errors[1] <= 2e-3 < errors[0]


def test_a_larger_tolerance_gives_a_smaller_artifact():
    sizes = [len(compiled(dancer(), tolerance=each).artifact) for each in (None, "0.001%", "0.05%", "1%")]
    assert sizes == sorted(set(sizes), reverse=True)
    assert sizes[2] < sizes[0] / 2


@pytest.mark.parametrize("tolerance", ["1e-15m", "1e-300m"])
def test_a_tolerance_beyond_float32_keeps_the_exact_data(tolerance):
    result = compiled(dancer(), tolerance=tolerance)
    assert "TOLERANCE_KEPT_EXACT" in codes(result, "info")
    assert result.accuracy.measured == 0
    assert worst_distance(*players(dancer(), tolerance), 5) == 0


@pytest.mark.parametrize("tolerance", ["1000%", "1e300m"])
def test_an_absurdly_large_tolerance_still_gives_a_sound_artifact(tolerance):
    assert artifact_of(dancer(), tolerance=tolerance, collision=True).model.provenance.accuracy.measured > 0


@pytest.mark.parametrize("tolerance", ["1%", "1mm"])
def test_a_model_without_size_compiles(tolerance):
    gltf = Gltf()
    gltf.clip("drift", Track(gltf.node("spot"), "translation", [0, 1, 2], [[0, 0, 0], [0.3, 0.1, 0], [1, 0, 0]]))
    assert worst_distance(*players(gltf, tolerance)) <= (1e-3 if tolerance == "1mm" else 0)


def test_a_position_on_the_limit_of_magnitude_is_not_rounded_past_it():
    assert compiled(rigs.triangle(positions=[[0, 0, 0], [1e6, 0, 0], [0, 1e6, 3]]), tolerance="0.07%").ok


def test_scales_that_overflow_keep_the_exact_data():
    gltf = rigs.limb(12, clip=False)
    gltf.clip("burst", *(Track(joint, "scale", [0, 1], [[1] * 3, [1e30] * 3]) for joint in range(12)))
    assert "TOLERANCE_KEPT_EXACT" in codes(compiled(gltf, tolerance="1mm"), "info")


def test_borrowed_clips_that_move_nothing_do_no_harm():
    assert rigc.compile_model(rigs.limb().glb(), {"tolerance": "1mm"}, clips=[rigs.crate().glb()]).accuracy.measured


def test_a_clip_whose_only_track_is_dropped_stays():
    gltf = rigs.limb()
    del gltf.json["animations"][0]["channels"][0]["target"]["node"]
    assert [clip.name for clip in model_of(gltf, tolerance="1mm").clips.records] == ["bend"]


def test_three_js_agrees(tools, cases, tmp_path):
    sources = [each().save(tmp_path / f"{each.__name__}.glb") for each in (whirling, tiny_track_under_a_large_scale)]
    names = ("tiny_track_under_large_scale", "step_and_late_start", "cubic_rotation")
    sources += [cases / f"{name}.glb" for name in names]
    requests, tolerances = [], []
    for number, source in enumerate(sources):
        artifact = artifact_of(source, tolerance="0.05%")
        (tmp_path / f"{number}.glb").write_bytes(rigc.export_glb(artifact))
        requests += [(source, None), (tmp_path / f"{number}.glb", None)]
        tolerances.append(artifact.model.provenance.accuracy.tolerance)
    posed = three_poses_many(requests)
    for before, after, tolerance in zip(posed[::2], posed[1::2], tolerances, strict=True):
        assert before.samples == after.samples
        assert 0 < max(map(cloud_distance, before.positions, after.positions)) <= tolerance
