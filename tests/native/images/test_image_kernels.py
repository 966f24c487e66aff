import numpy as np
import pytest

from rigc.native.images.error_counts import ANGLES, count_errors
from rigc.native.images.sharp_chroma import with_sharp_chroma
from rigc.native.images.smooth_fill import smoothly_filled
from rigc.native.images.ssimulacra2 import error_moments
from rigc.native.images.texel_cover import cover_texels

CLAMP, MIRROR, REPEAT = 33071, 33648, 10497
SHAPES = [(1, 1), (1, 9), (7, 2), (13, 17)]


def noise(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (*shape, 4), np.uint8)


def covered(points, shape=(4, 6), wraps=(REPEAT, REPEAT)):
    mask = np.zeros(shape, bool)
    cover_texels(mask, np.array(points, float), np.array([[0, 1, 2]], np.uint32), wraps)
    return mask


@pytest.mark.parametrize(("wrap", "texel"), [(REPEAT, [3, 1]), (MIRROR, [0, 4]), (CLAMP, [0, 5])])
def test_a_point_outside_the_image_wraps(wrap, texel):
    assert np.argwhere(covered([[7.5, -0.5]] * 3, wraps=(wrap, wrap))).tolist() == [texel]


@pytest.mark.parametrize("seed", range(8))
def test_a_triangle_covers_the_texels_of_its_points_and_next_to_no_others(seed):
    chance = np.random.default_rng(seed)
    corners = chance.uniform(-12, 24, (3, 2))
    x, y = np.floor(chance.dirichlet([0.3] * 3, 100_000) @ corners).astype(int).T
    expected = np.zeros((30, 29), bool)
    expected[y % 30, x % 29] = True
    found = covered(corners, expected.shape)
    assert not (expected & ~found).any()
    assert (found & ~expected).sum() <= 2


@pytest.mark.parametrize("far", [np.nan, np.inf, 1e30])
def test_a_triangle_that_is_nowhere_may_show_any_texel(far):
    assert covered([[0, 0], [1, 0], [0, far]]).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_filling_keeps_the_masked_texels_and_uses_no_others(shape):
    mask = noise(shape, 1)[..., 0] < 128
    mask[0, 0] = True
    filled = smoothly_filled(noise(shape), mask)
    assert (filled[mask] == noise(shape)[mask]).all()
    assert (smoothly_filled(noise(shape) * mask[..., None], mask) == filled).all()


def test_errors_are_counted_by_level_and_by_angle():
    original = np.array([[[128, 128, 255, 255], [9, 9, 9, 9]]], np.uint8)
    copy = np.array([[[140, 128, 253, 250], [0, 0, 0, 0]]], np.uint8)
    counts = count_errors(original, copy, np.array([[True, False]]), normals=True)
    degrees = np.degrees(np.arctan2(12.5, 125.5) - np.arctan2(0.5, 127.5))
    assert np.argwhere(counts).tolist() == [[0, 12], [1, 0], [2, 2], [3, 5], [ANGLES, round(8 * degrees)]]


@pytest.mark.parametrize("shape", SHAPES)
def test_sharp_chroma_leaves_greys_and_alpha_alone(shape):
    grey = noise(shape)[..., [0, 0, 0, 3]]
    assert (with_sharp_chroma(grey) == grey).all()


def test_sharp_chroma_keeps_the_brightness_of_saturated_stripes():
    stripes = np.tile(np.array([[200, 30, 30, 255], [30, 30, 200, 255]], np.uint8), (8, 4, 1))

    def brightness_error(given):
        luma = given[..., :3] @ [[0.299], [0.587], [0.114]]
        decoded = (luma + (given[..., :3] - luma).mean(axis=(0, 1))).clip(0, 255)
        return np.abs(((decoded / 255) ** 2.2 - (stripes[..., :3] / 255) ** 2.2) @ [0.265, 0.657, 0.078]).mean()

    assert brightness_error(with_sharp_chroma(stripes)) < brightness_error(stripes) / 4


@pytest.mark.parametrize("shape", SHAPES)
def test_an_image_of_any_shape_has_no_error_against_itself(shape):
    light = np.tile(np.linspace(0, 1, 256, dtype=np.float32), (256, 1))
    assert error_moments(noise(shape), noise(shape), np.ones(shape, bool), light, 6).max() < 1e-30
