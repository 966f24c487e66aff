import numpy as np
import pytest

from rigc.native.kernels import KernelError
from rigc.native.verifier.link_gaps import LinkEnds, linked, widest_gaps

TOLERANCE = 5.0


def random_side(random, links, poses, lanes, targets):
    """Most palette entries and morph weights stand still from pose to pose, as they do in probes."""
    vertices, entries = 90, 30
    weights = random.random((vertices, lanes)) * (random.random((vertices, lanes)) < 0.7)
    deltas = random.normal(size=(targets, vertices, 3)) * (random.random((targets, vertices, 1)) < 0.02)
    moved = np.pad(deltas.any(axis=2).T, ((0, 0), (0, -targets % 64)))
    ends = LinkEnds(
        random.integers(vertices, size=links),
        random.normal(size=(vertices, 3)),
        random.integers(entries, size=(vertices, lanes)),
        weights,
        entries,
        targets,
        deltas.astype(np.float32) if targets else None,
        np.packbits(moved, axis=1, bitorder="little").copy().view(np.uint64),
    )
    palettes = (random.normal(size=(poses, entries, 3, 4)) * (random.random((poses, entries, 1, 1)) < 0.01)).cumsum(0)
    morphs = random.normal(size=(poses, targets)) * (random.random((poses, targets)) < 0.05)
    return ends, palettes + random.normal(size=(entries, 3, 4)), morphs


def plain_positions(side, palettes, morphs):
    """(poses, links, 3)"""
    points = side.positions + (np.tensordot(morphs, side.deltas, 1) if side.targets else np.zeros((len(morphs), 1, 1)))
    blends = np.einsum("vl,pvlij->pvij", side.weights, palettes[:, side.slots])
    return (np.einsum("pvij,pvj->pvi", blends[..., :3], points) + blends[..., 3])[:, side.ends]


@pytest.mark.parametrize(
    ("links", "poses", "lanes", "targets"), [(1, 1, 1, 0), (64, 64, 4, 3), (65, 65, 12, 0), (300, 150, 5, 70)]
)
def test_the_widest_gaps_and_the_wrong_links_are_those_of_plain_skinning(links, poses, lanes, targets):
    random = np.random.default_rng(links)
    source, artifact = random_side(random, links, poses, lanes, targets), random_side(random, links, poses, 4, targets)
    declared, slack = random.choice([TOLERANCE, 7, np.inf], links), random.choice([0, 1.0, 2], poses)
    distances = np.linalg.norm(plain_positions(*source) - plain_positions(*artifact), axis=2)
    beyond = distances > declared + slack[:, None]

    sides, palettes, morphs = zip(source, artifact, strict=True)
    wrong = np.zeros(links, bool)
    gaps = widest_gaps(wrong, linked(*sides, declared, TOLERANCE), palettes, morphs, slack)
    assert wrong.tolist() == beyond.any(axis=0).tolist()
    for gap, chosen in zip(gaps, (declared == TOLERANCE, declared == 7, beyond), strict=True):
        assert gap.distance == pytest.approx((distances * chosen).max())
        assert gap.distance == pytest.approx((distances * chosen)[gap.pose, gap.link])


def one_link(slot=0):
    side = LinkEnds(
        np.array([0]), np.ones((1, 3)), np.array([[slot]]), np.ones((1, 1)), 1, 0, None, np.zeros((1, 0), np.uint64)
    )
    return linked(side, side, np.zeros(1), 0)


@pytest.mark.parametrize(("slack", "distance"), [(1, 1e100), (np.inf, 0)])
def test_an_overflow_is_a_fault_unless_the_source_overflows_too(slack, distance):
    palettes, morphs = [np.ones((1, 1, 3, 4)), np.full((1, 1, 3, 4), np.nan)], [np.zeros((1, 0))] * 2
    *_, fault = widest_gaps(np.zeros(1, bool), one_link(), palettes, morphs, np.array([slack], float))
    assert fault.distance == distance


def test_a_slot_outside_the_palette_is_refused():
    with pytest.raises(KernelError, match="source_slots"):
        one_link(slot=1)
