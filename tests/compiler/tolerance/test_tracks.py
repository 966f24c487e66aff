import numpy as np
import pytest

import rigc
from rigc.formats.model import Interpolation
from support import rigs
from support.compiling import model_of
from support.gltf_builder import Track, turn
from support.lossy import players, worst_distance

TIMES = np.arange(61) / 30


def with_track(*track):
    gltf = rigs.limb(clip=False)
    gltf.clip("clip", Track(1, *track))
    return gltf


def clips_of(*track, tolerance="1mm"):
    return model_of(with_track(*track), tolerance=tolerance).clips


def test_a_track_that_only_trembles_is_folded_and_its_clip_keeps_its_length():
    clips = clips_of("translation", TIMES, (0, 1, 0) + 1e-6 * np.sin(40 * TIMES)[:, None])
    assert clips.translations.tolist() == [[0, 1, 0]]
    assert clips.records[0].duration == 2


def test_straight_stretches_keep_only_their_corners():
    clips = clips_of("translation", TIMES, np.outer(np.interp(TIMES, [0, 0.5, 1.2, 2], [0, 1, 1, -1]), (1, 0, 0)))
    assert clips.times.tolist() == pytest.approx([0, 0.5, 1.2, 2])


def test_a_steady_spin_loses_keys_and_keeps_its_direction():
    source = with_track("rotation", TIMES, [turn("x", 360 * time) for time in TIMES])
    exact, lossy = players(source, "1mm")
    assert 5 <= lossy.model.clips.key_counts[0] <= 12
    assert worst_distance(exact, lossy) <= 1e-3


def test_step_stays_step_and_jumps_when_it_did():
    clips = clips_of("translation", TIMES, np.outer(np.floor(TIMES * 2), (0.1, 0, 0)), "STEP")
    assert clips.interpolations.tolist() == [Interpolation.STEP]
    assert clips.times.tolist() == [0, 0.5, 1, 1.5, 2]


def test_cubic_stays_cubic():
    clips = model_of(rigs.limb(interpolation="CUBICSPLINE"), tolerance="1mm").clips
    assert clips.interpolations.tolist() == [Interpolation.CUBICSPLINE]


@pytest.mark.parametrize("degrees", [179.9999, 180, 180.0001])
def test_a_half_turn_goes_the_way_it_went(degrees):
    source = with_track("rotation", [0, 1], [turn((1, 2, 3), 20), turn((1, 2, 3), 20 + degrees)])
    assert worst_distance(*players(source, "1cm"), 5) <= 1e-2


@pytest.mark.parametrize("small", [0, 1e-6, -1e-3])
def test_a_scale_at_or_near_zero_is_kept_exactly(small):
    keys = np.float32([[1, 1, 1], [small, small, 0.7], [1.1, 1, 1]])
    assert np.array_equal(clips_of("scale", [0, 1, 2], keys, tolerance="5cm").scales, keys)


def test_a_joint_that_shrinks_to_almost_nothing_can_still_be_drawn():
    sizes = np.geomspace(1, 1e-5, len(TIMES))
    model = model_of(with_track("scale", TIMES, np.outer(sizes, (1, 1, 1))), tolerance="5%")
    poses = rigc.ModelSkeletonPlayer(model).sample_many(0, np.linspace(0, 2, 200))
    assert np.linalg.det(poses.palettes).min() > 0


@pytest.mark.parametrize("scale", [1, 100, 0.01])
@pytest.mark.parametrize("path", ["rotation", "scale"])
def test_a_node_with_nothing_below_it_keeps_its_axes(path, scale):
    gltf, waves = rigs.limb(clip=False), np.sin(3 * TIMES)
    socket = gltf.node("socket", gltf.node("holder", 1, scale=[scale] * 3), translation=[0, 1, 0])
    keys = [turn([1, 2, 3], 50 * wave) for wave in waves] if path == "rotation" else 1 + np.outer(waves, (0.3, 0.1, 0))
    gltf.clip("aim", Track(socket, path, TIMES, keys))
    exact, lossy = players(gltf, "0.05%")
    before, after = (each.sample_many(0, np.linspace(0, 2, 999)).node_world(socket)[:, :3] for each in (exact, lossy))
    length = 0.03 * exact.model.size / np.linalg.norm(before[..., :3], axis=1).max()
    tips = np.linalg.norm((after - before) @ np.vstack([length * np.eye(3), np.ones(3)]), axis=1)
    accuracy = lossy.model.provenance.accuracy
    assert accuracy.holds_axes
    assert 0 < tips.max() <= accuracy.tolerance
