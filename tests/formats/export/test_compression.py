import meshopt
import numpy as np
import pytest

from rigc.formats.export.compression import _in_whole_bytes, encode_for_download
from rigc.formats.export.rows import as_floats


@pytest.mark.parametrize("stride", [4, 8, 12, 64])
@pytest.mark.parametrize("count", [1, 16, 17, 256, 700])
def test_the_library_decodes_whole_bytes(count, stride):
    rng = np.random.default_rng(count)
    rows = (
        (rng.integers(0, 256, (count, stride)) * (rng.random((count, stride)) < 0.05)).cumsum(axis=0).astype(np.uint8)
    )
    assert np.array_equal(meshopt.decode_vertex_buffer(_in_whole_bytes(rows), count, stride), rows)


def test_rows_that_repeat_stay_bare_and_smooth_ones_do_not():
    rng = np.random.default_rng(0)
    repeating = rng.integers(0, 256, (200, 8), np.uint8)[rng.integers(0, 200, 2000)]
    smooth = rng.integers(0, 5, (2000, 4)).cumsum(axis=0).astype("<u2").view(np.uint8)
    assert encode_for_download(repeating, may_stay_bare=True) is None
    assert encode_for_download(smooth, may_stay_bare=True) is not None


def test_the_exponential_filter_is_used_only_where_it_loses_nothing():
    on_grids = np.float32([[-3.25, 0, 1024], [0.5, 0, -(2**32)]])
    rows = as_floats(on_grids, filtered=True)
    decoded = meshopt.decode_vertex_buffer(meshopt.encode_vertex_buffer(rows.data), 2, 12, rows.filter)
    assert (rows.filter, decoded.view("<f4").tolist()) == ("EXPONENTIAL", on_grids.tolist())
    assert as_floats(np.float32([[0.1, 0, 0], [100, 0, 0]]), filtered=True).filter is None
