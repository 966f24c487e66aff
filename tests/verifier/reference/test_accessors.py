import numpy as np
import pytest

from rigc.verifier.reference.accessors import read_accessor
from rigc.verifier.reference.document import Document
from rigc.verifier.reference.errors import SourceError
from support.gltf_builder import Gltf

ROWS = np.arange(12, dtype=np.float32).reshape(4, 3)


def read(tmp_path, make, width=3):
    gltf = Gltf()
    index = make(gltf)
    return read_accessor(Document(gltf.save(tmp_path / "a.glb")), index, width)


@pytest.mark.parametrize(
    "make",
    [
        lambda gltf: gltf.accessor(ROWS),
        lambda gltf: gltf.accessor(ROWS, stride=20, offset=8),
        lambda gltf: gltf.accessor(ROWS.astype(np.uint8), stride=4),
        lambda gltf: gltf.sparse(ROWS, [1, 3]),
        lambda gltf: gltf.sparse(ROWS, [0, 1, 2, 3], base=False, index_type=np.uint8),
    ],
)
def test_every_layout_gives_the_same_rows(tmp_path, make):
    assert read(tmp_path, make).tolist() == ROWS.tolist()


@pytest.mark.parametrize(
    ("stored", "expected"),
    [(np.int8([-128, -127, 127]), [-1, -1, 1]), (np.uint8([0, 51, 255]), [0, 0.2, 1]), (np.uint16([65535]), [1])],
)
def test_normalised_integers(tmp_path, stored, expected):
    assert read(tmp_path, lambda gltf: gltf.accessor(stored, normalized=True), 1)[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"count": 5}, "past the end"), ({"count": 10**12}, "too large"), ({"bufferView": -1}, "whole number")],
)
def test_impossible_sizes_are_refused_before_allocating(tmp_path, fields, cause):
    with pytest.raises(SourceError, match=f"/accessors/0: .*{cause}"):
        read(tmp_path, lambda gltf: gltf.accessor(ROWS, **fields))
