import numpy as np
import pytest

from support import rigs
from support.gltf_builder import Track, turn
from support.verifying import source_of


def sampled(path, times, values, interpolation, seconds):
    gltf = rigs.triangle()
    gltf.clip("clip", Track(0, path, times, values, interpolation))
    return source_of(gltf).clips[0].tracks[0].sample(np.array(seconds, float))[:, 0]


@pytest.mark.parametrize(("interpolation", "expected"), [("LINEAR", [2, 2, 3, 6, 6]), ("STEP", [2, 2, 2, 6, 6])])
def test_tracks_clamp_at_both_ends(interpolation, expected):
    assert (
        sampled("translation", [1, 3], [[2, 0, 0], [6, 0, 0]], interpolation, [0, 1, 1.5, 3, 9])[:, 0].tolist()
        == expected
    )


@pytest.mark.parametrize("factor", [1, -1, 3])
def test_rotation_takes_the_short_arc_at_an_even_speed(factor):
    keys = [turn("z", 0), np.multiply(turn("z", 120), factor)]
    assert sampled("rotation", [0, 1], keys, "LINEAR", [0.25])[0] == pytest.approx(turn("z", 30), abs=1e-7)


def test_a_cubic_segment_reproduces_a_cubic():
    keys = [[[99, 0, 0], [1, 0, 0], [3, 0, 0]], [[27, 0, 0], [27, 0, 0], [99, 0, 0]]]  # t³, with its slopes.
    assert sampled("translation", [1, 3], keys, "CUBICSPLINE", [0, 1.5, 2, 4])[:, 0] == pytest.approx([1, 3.375, 8, 27])
