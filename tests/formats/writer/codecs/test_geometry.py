"""What the geometry encoders write decodes, by the plain decoder, to what they were given."""

import numpy as np
import pytest

from rigc.formats.writer.codecs.grids import encode_grid
from rigc.formats.writer.codecs.influences import NO_JOINT, Influences, encode_influences
from rigc.formats.writer.codecs.normals import encode_normals
from support import plain_codecs as plain
from support.tangles import POINTS, encoded_tangle, smooth_cells

DIVISORS = np.float32([1, 0.75, 4096])


class Case:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.given, encoded, self.layout, counts = encoded_tangle(seed)
        self.mesh = plain.Mesh(plain.Calls(encoded.payload), counts)
        self.order = self.layout.vertices[self.layout.stored]
        self.names = self.given.points * 2 + self.random.integers(0, 2, len(self.given.points))


@pytest.fixture(scope="module", params=range(4))
def case(request):
    return Case(request.param)


def turned_alike(triangles):
    return sorted(min((a, b, c), (b, c, a), (c, a, b)) for a, b, c in triangles.tolist())


def test_every_triangle_comes_back_with_its_vertices_and_its_winding(case):
    given, layout = case.given, case.layout
    assert np.array_equal(case.mesh.rows, layout.triangles)
    expected = np.vstack([given.triangles, given.images[:, ::-1]])
    owners = np.sort(given.owners[expected[:, 0]])
    firsts = np.cumsum(layout.vertex_counts) - layout.vertex_counts
    assert turned_alike(case.order[case.mesh.rows + firsts[owners, None]]) == turned_alike(expected)


@pytest.mark.parametrize(("columns", "noise", "by_point"), [(3, 3, True), (2, 40, False), (4, 2**27, False)])
def test_cells_come_back(case, columns, noise, by_point):
    cells = smooth_cells(case.given, case.random, columns, noise) + (not by_point) * (case.names % 2)[:, None]
    encoded, signs = encode_grid(case.layout, None if by_point else case.names, cells, DIVISORS)
    read = plain.Calls(encoded.payload)
    groups = case.mesh.points if by_point else case.mesh.groups(read)
    found, found_signs, divisors = plain.grid(read, case.mesh, groups, columns)
    assert not any(read.streams)
    assert np.array_equal(case.mesh.stored(found, groups), cells[case.order])
    assert np.array_equal(case.mesh.stored(divisors, groups)[:, 0], DIVISORS[case.given.owners[case.order]])
    assert found_signs.T.tolist() == signs.tolist() == [[-1, 1, 1, 1][:columns]] * 2 + [[1] * columns]


@pytest.mark.parametrize("mirrors", [False, True])
def test_normals_come_back_within_the_error(case, mirrors):
    cells, signs = smooth_cells(case.given, case.random, 3, 50), np.array([[-1, 1, 1]] * 3)
    half, other = case.random.normal(size=(2, POINTS, 3))
    half[10] = 0, 0, -1
    normals = np.vstack([half, half * signs[0] if mirrors else other])[case.given.points % (2 * POINTS)]
    normals = (normals / np.linalg.norm(normals, axis=1)[:, None]).astype(np.float32)
    encoded, decoded = encode_normals(case.layout, case.names, normals, cells, signs, 0.01)
    read = plain.Calls(encoded.payload)
    groups = case.mesh.groups(read)
    found = plain.normals(read, case.mesh, groups, cells[case.layout.points.members].astype(float), signs.T)
    assert not any(read.streams)
    assert case.mesh.stored(found, groups).tobytes() == decoded.tobytes()
    assert 0.005 < np.linalg.norm(decoded - normals[case.order], axis=1).max() <= 0.01


def test_influences_come_back_and_mirrored_ones_are_copied(case):
    no = NO_JOINT
    sets = np.array([[no] * 4, [65_535, no, no, no], [0, 1, no, no], [0, 2, no, no], [1, 4, 9, 700], [2, 4, 9, 700]])
    sizes, totals = (sets < no).sum(axis=1), np.array([1, 1, 40, 40, 2**24, 2**24])
    half = case.random.choice([0, 1, 2, 4], POINTS)
    shares = np.zeros((POINTS, 4), int)
    for row, chosen in zip(shares, half, strict=True):
        if sizes[chosen]:
            row[: sizes[chosen]] = case.random.multinomial(totals[chosen], case.random.dirichlet([0.4] * sizes[chosen]))
    places = case.given.points % (2 * POINTS)
    chosen, shares = np.append(half, half + (half >= 2))[places], np.vstack([shares, shares])[places]
    encoded, joints, weights = encode_influences(case.layout, Influences(sets, totals, chosen, shares))
    found = plain.influences(plain.Calls(encoded.payload), case.mesh.points)
    assert [case.mesh.stored(each, case.mesh.points).tobytes() for each in found] == [
        joints.tobytes(),
        weights.tobytes(),
    ]
    for vertex, own_joints, own_weights in zip(case.order, joints, weights, strict=True):
        given = zip(sets[chosen[vertex]], shares[vertex], strict=True)
        expected = [(joint, np.float32(share / totals[chosen[vertex]])) for joint, share in given if share]
        assert list(zip(own_joints, own_weights, strict=True)) == (expected + [(0, 0)] * 4)[:4]
    assert np.mean(plain.streams_of(encoded.payload)[6]) < 0.1
