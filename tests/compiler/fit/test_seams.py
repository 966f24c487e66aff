import numpy as np

from rigc.compiler.fit.seams import with_better_seams


def dumbbell():
    """Two lumps of 20 joints that share only joint 19, and palettes that cut through the second."""
    windows = np.concatenate([np.arange(16), np.arange(19, 35)])[:, None] + np.arange(5)
    return np.array([np.arange(39) < 28, np.arange(39) >= 24]), windows


def test_a_seam_slides_to_the_narrow_place():
    palettes, needs = dumbbell()
    better = with_better_seams(palettes, needs, 28)
    assert np.flatnonzero(better.all(axis=0)).tolist() == [19]
    assert better[:, needs].all(axis=2).any(axis=0).all()


def test_no_palette_ends_above_the_limit():
    needs = np.random.default_rng(0).integers(0, 12, (200, 2))
    palettes = np.array([np.arange(12) // 4 != third for third in range(3)])
    better = with_better_seams(palettes, needs, 8)
    assert better.sum(axis=1).max() <= 8
    assert better[:, needs].all(axis=2).any(axis=0).all()


def test_a_palette_that_is_not_needed_goes():
    palettes, needs = np.array([[1, 1, 1, 0], [0, 1, 1, 1]], bool), np.array([[0, 1, 2], [1, 2, 3]])
    assert with_better_seams(palettes, needs, 4).tolist() == [[True] * 4]
