import numpy as np
import pytest

from rigc.native.writer.blocks import block_ends


@pytest.mark.parametrize(
    ("size", "lows", "ends"),
    [
        pytest.param(2_000, [0, 0, 0], [3], id="alike"),
        pytest.param(2_000, [0, 0, 16, 16, 32], [2, 4, 5], id="a bit a byte is worth a table"),
        pytest.param(40, [0, 16], [2], id="but not for a few bytes"),
    ],
)
def test_a_block_ends_where_the_bytes_change(size, lows, ends):
    content = np.repeat(lows, size) + np.random.default_rng(0).integers(0, 16, size * len(lows))
    assert block_ends(content.astype(np.uint8), size * np.arange(len(lows) + 1)) == [size * end for end in ends]
