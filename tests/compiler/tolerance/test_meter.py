from dataclasses import replace

import numpy as np
import pytest

from rigc.compiler.tolerance import meter
from rigc.compiler.tolerance.points import find_points, with_sorted_lanes
from rigc.compiler.tolerance.tiling import Tiling
from rigc.formats import background
from rigc.native.tolerance.meter import Side, Wanted
from rigc.runtime.skinning import DrawnVertices, matrix_table, palettes_of
from rigc.runtime.trial_poses import Instants, Sampler
from support import rigs
from support.compiling import model_of
from support.gltf_builder import Gltf, Track, turn
from support.lossy import dancer
from support.random_rigs import DURATION, random_rig


def sorted_model(gltf):
    model = model_of(gltf, profile="wide")
    return replace(model, geometry=with_sorted_lanes(model.geometry))


def measured(exact, rounded, instants, middles=None, wanted=Wanted.EVERY_INSTANT, floor=0, axis_length=0.0):
    tiling = Tiling(exact, find_points(exact.geometry))
    ours, theirs = (Side(Sampler(m).skeleton, Sampler(m).curves, tiling.shape_of(m)) for m in (exact, rounded))
    ruler = meter.Meter(tiling.tiles, ours, np.full(len(exact.nodes), axis_length))
    return ruler.errors(theirs, instants, wanted, floor, middles)


def errors(gltf, change, seconds, middles=None, **options):
    model, instants = sorted_model(gltf), Instants.in_clips(np.zeros(len(seconds), int), np.array(seconds))
    return measured(model, change(model), instants, middles and np.array(middles), **options)


def shaken(model, rng):
    """Every stored value moved a little. Vertices that share a point move alike, as rounding moves them."""

    def noisy(values, size=1e-3):
        return None if values is None else (values + rng.uniform(-size, size, values.shape)).astype(np.float32)

    geometry, clips, points = model.geometry, model.clips, find_points(model.geometry).of_vertex
    weights = (noisy(geometry.weights, 4e-3).clip(0) * (geometry.weights > 0))[points]
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    deltas = geometry.morph_positions * np.float32(1.002)
    geometry = replace(geometry, positions=noisy(geometry.positions)[points], weights=weights, morph_positions=deltas)
    clips = replace(clips, translations=noisy(clips.translations), weights=noisy(clips.weights))
    nodes = replace(model.nodes, rotations=noisy(model.nodes.rotations, 2e-4))
    skins = replace(model.skins, inverse_binds=noisy(model.skins.inverse_binds, 1e-4))
    return replace(model, geometry=geometry, clips=clips, nodes=nodes, skins=skins)


def plain_errors(exact, rounded, instants, middles):
    """(poses, vertices and then origins), by skinning every vertex; and the nodes that move each, as a matrix."""
    clouds = []
    for model in (exact, rounded):
        batch, drawn = Sampler(model).pose(instants), DrawnVertices(model)
        table = matrix_table(palettes_of(model, batch.worlds), batch.worlds)
        clouds.append(np.concatenate([drawn.positions(table, batch.morph_weights), batch.worlds[:, :, :3, 3]], axis=1))
    gaps = clouds[1] - clouds[0]
    for middle in np.flatnonzero(middles):
        gaps[middle] = 2 * gaps[middle] - (gaps[middle - 1] + gaps[middle + 1]) / 2
    count = len(exact.nodes)
    followed = np.concatenate([exact.skins.joints, np.arange(count)])[DrawnVertices(exact).matrices]
    below = np.array([Sampler(exact).tree.at_or_below(node) for node in range(count)])
    return np.linalg.norm(gaps, axis=2), np.concatenate([below[:, followed].any(axis=2), below], axis=1)


def without_morphs(model):
    clips = replace(model.clips, weights=0 * model.clips.weights)
    return replace(model, clips=clips, nodes=replace(model.nodes, morph_weights=0 * model.nodes.morph_weights))


def panels(rng):
    """Two clips of panels, some of which have an end of their own, as before a STEP key."""
    middles = [flag for _ in range(2) for step in [1, *rng.integers(0, 2, 20)] for flag in [0] * step + [1, 0]]
    middles = np.array([0, *middles], bool)
    split = np.flatnonzero(~middles[1:] & ~middles[:-1])[-3] + 1
    seconds = [np.sort(rng.uniform(0, DURATION, count)) for count in (split, len(middles) - split)]
    return Instants.in_clips((np.arange(len(middles)) >= split).astype(int), np.concatenate(seconds)), middles


CASES = [dancer, *(lambda seed=seed: random_rig(seed, wild=seed % 2) for seed in range(5))]


@pytest.mark.parametrize("morphs", [False, True], ids=["bounded", "morphed"])
@pytest.mark.parametrize("case", range(len(CASES)))
def test_no_bound_hides_an_error_that_is_wanted(case, morphs, monkeypatch):
    monkeypatch.setattr(meter, "_PART_SLOTS", 0)
    monkeypatch.setattr(meter, "_FEWEST_INSTANTS", 37)
    rng, exact = np.random.default_rng(case), sorted_model(CASES[case]())
    exact, rounded = (model if morphs else without_morphs(model) for model in (exact, shaken(exact, rng)))
    instants, middles = panels(rng)
    plain, moved_by = plain_errors(exact, rounded, instants, middles)
    by_instant, floor = plain.max(axis=1), np.median(plain.max(axis=1))

    every = measured(exact, rounded, instants, middles, Wanted.EVERY_INSTANT, floor).by_instant
    assert np.maximum(every, floor) == pytest.approx(np.maximum(by_instant, floor), rel=1e-6)
    assert measured(exact, rounded, instants, middles, Wanted.WORST_OF_ALL).worst == pytest.approx(plain.max())
    by_node = measured(exact, rounded, instants, middles, Wanted.WORST_BELOW_NODES).by_node
    for clip in range(2):
        expected = (plain[instants.clips == clip].max(axis=0) * moved_by).max(axis=1)
        # A morph's holder answers for its vertices too.
        assert (by_node[clip] >= expected * (1 - 1e-6)).all() if morphs else by_node[clip] == pytest.approx(expected)


def test_the_figures_do_not_depend_on_the_threads(monkeypatch):
    monkeypatch.setattr(meter, "_PART_SLOTS", 0)
    monkeypatch.setattr(meter, "_FEWEST_INSTANTS", 9)
    rng, exact, found = np.random.default_rng(0), sorted_model(dancer()), []
    rounded, (instants, middles) = shaken(exact, rng), panels(rng)
    for threads in (1, 4):
        monkeypatch.setattr(background, "_cores", threads)
        found.append([each.tolist() for each in measured(exact, rounded, instants, middles, Wanted.WORST_OF_ALL)])
    assert found[0] == found[1]


def test_an_axis_counts_for_its_node_and_not_for_the_instant():
    def change(model):
        return replace(model, nodes=replace(model.nodes, rotations=np.float32([turn("z", 2)] * len(model.nodes))))

    gltf = Gltf()
    gltf.clip("wait", Track(gltf.node("socket"), "translation", [0, 1], [[0, 0, 0], [1, 0, 0]]))
    by_node, by_instant = errors(gltf, change, [0.0], axis_length=0.5)
    assert (by_node[0, 0], by_instant[0]) == pytest.approx((np.sin(np.radians(1)), 0))


def with_geometry(name, shift):
    return lambda model: replace(
        model, geometry=replace(model.geometry, **{name: getattr(model.geometry, name) + np.float32(shift)})
    )


def test_a_shifted_mesh_is_off_by_the_shift():
    assert errors(rigs.limb(), with_geometry("positions", (0.003, 0, 0.004)), [0.0, 1])[1] == pytest.approx(0.005, 1e-4)


def test_a_morph_delta_counts_by_its_weight():
    found = errors(rigs.limb(morph=True), with_geometry("morph_positions", (0, 0.01, 0)), [0.0, 0.25, 1])[1]
    assert found == pytest.approx([0, 0.0025, 0.01], abs=1e-7)


def test_a_turned_joint_is_off_by_the_chord_at_its_furthest_vertex_and_only_above_and_at_itself():
    def change(model):
        return replace(model, clips=replace(model.clips, rotations=np.float32([turn("z", 0), turn("z", 92)])))

    by_node, by_instant = errors(rigs.limb(), change, [0.0, 1])
    chord = 2 * np.sin(np.radians(1)) * np.hypot(1, 0.25)
    assert by_instant == pytest.approx([0, chord], abs=1e-6)
    assert by_node[0] == pytest.approx([chord, chord, 0], abs=1e-6)


def test_a_middle_gives_the_control_point_of_its_parabola():
    def change(model):
        return replace(
            model, clips=replace(model.clips, weights=model.clips.weights + np.float32([0, 0, 0.1, 0, 0, 0]))
        )

    # The first morph lifts the top by 1, so its error is 0, 0.1 and 0 at the three keys.
    assert errors(rigs.crate(), change, [0.0, 1, 2], [False, True, False])[1] == pytest.approx([0, 0.2, 0], abs=1e-6)
