import numpy as np
import pytest

from rigc.verifier.compare.pixels import LEVELS, wrong_pixels


def square(left=10, value=200):
    frame = np.zeros((32, 32, 3), np.uint8)
    frame[10:20, left : left + 10] = value
    return frame


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        pytest.param(square(left=11), 0, id="an edge one pixel off"),
        pytest.param(square(left=12), 2 * (10 + 8), id="two pixels off"),
        pytest.param(square(value=200 + LEVELS), 0, id="a faint change"),
        pytest.param(square(value=(200, 201 + LEVELS, 200)), 100, id="one channel"),
    ],
)
def test_wrong_pixels(other, expected):
    assert wrong_pixels(square(), other).sum() == expected
    assert np.array_equal(wrong_pixels(square(), other), wrong_pixels(other, square()))


def test_a_line_one_pixel_wide_cannot_vanish():
    lined = square()
    lined[25] = 255
    assert wrong_pixels(lined, square()).sum() == 32
