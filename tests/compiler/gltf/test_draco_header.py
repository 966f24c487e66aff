import DracoPy
import numpy as np
import pytest

from rigc.compiler.gltf.draco_header import DracoFault, draco_counts
from support import shapes


def stream(**options):
    sheet = shapes.sheet(15, 11)
    named = {"named": sheet["positions"].astype(np.float32)} if options.get("create_metadata") else None
    return DracoPy.encode(sheet["positions"], sheet["indices"], generic_attributes=named, **options)


@pytest.mark.parametrize("preserve_order", [False, True], ids=["edgebreaker", "sequential"])
@pytest.mark.parametrize("create_metadata", [False, True])
def test_the_counts_of_a_sheet(preserve_order, create_metadata):
    counts = draco_counts(memoryview(stream(preserve_order=preserve_order, create_metadata=create_metadata)))
    assert (counts.triangles, counts.vertices) == (2 * 14 * 10, 15 * 11)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        pytest.param(b"DRACO\2\1\1\0\0\0" + b"\7\0\0\0\5\0\0\0", (7, 5, 0), id="2.1 sequential"),
        pytest.param(b"DRACO\2\1\1\1\0\0" + b"\0\x09\5\7\2", (7, 5, 2), id="2.1 edgebreaker"),
        pytest.param(
            b"DRACO\2\2\1\0\0\x80" + b"\0\0\2\1a\0\1\1c\0\0\1b\1\1k\1v\0" + b"\7\5", (7, 5, 0), id="nested metadata"
        ),
    ],
)
def test_headers_written_by_hand(header, expected):
    assert draco_counts(memoryview(header)) == expected
    for length in range(len(header)):
        with pytest.raises(DracoFault):
            draco_counts(memoryview(header[:length]))


@pytest.mark.parametrize(
    ("header", "words"),
    [
        (b"DRACO\2\3\0\0\0\0", "point cloud"),
        (b"DRACO\3\0\1\0\0\0", "version 3.0"),
        (b"DRACO\2\2\1\5\0\0", "method 5"),
        (b"DRACO\2\2\1\0\0\0" + b"\xff" * 9, "32 bits"),
        (b"DRACO\2\2\1\0\0\x80\0\xff\xff\x7f", "fields of metadata"),
    ],
)
def test_refusals(header, words):
    with pytest.raises(DracoFault, match=words):
        draco_counts(memoryview(header))
