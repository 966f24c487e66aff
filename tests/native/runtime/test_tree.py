import numpy as np
import pytest

from rigc.native.runtime.tree import Tree


def random_parents(rng, count):
    """A forest whose parents may come after their children."""
    names = rng.permutation(count)
    parents = np.empty(count, np.int32)
    for place, name in enumerate(names):
        parents[name] = names[rng.integers(max(place - 4, 0), place)] if place and rng.random() < 0.9 else -1
    return parents


def lineage(parents, node):
    return [] if node < 0 else [node, *lineage(parents, parents[node])]


@pytest.mark.parametrize("count", [0, 1, 7, 60])
def test_every_fold_is_that_of_a_walk_from_each_node(count):
    rng = np.random.default_rng(count)
    parents, values = random_parents(rng, count), rng.integers(-9, 9, (count, 3))
    tree, above = Tree(parents), [lineage(parents, node) for node in range(count)]
    below = [[other for other in range(count) if node in above[other]] for node in range(count)]
    marked = np.arange(count)[2::9]
    assert tree.path_sums(values).tolist() == [values[each].sum(axis=0).tolist() for each in above]
    assert tree.subtree_sums(values[:, 0]).tolist() == [values[each, 0].sum() for each in below]
    assert tree.subtree_maxima(values).tolist() == [values[each].max(axis=0).tolist() for each in below]
    assert tree.depths().tolist() == [len(each) - 1 for each in above]
    assert tree.roots().tolist() == [each[-1] for each in above]
    assert tree.at_or_below(marked).tolist() == [np.isin(each, marked).any() for each in above]
    assert tree.at_or_above(marked).tolist() == [np.isin(each, marked).any() for each in below]


def test_a_cycle_is_listed_once():
    assert sorted(Tree(np.array([1, 2, 0, 3, -1])).order) == [0, 1, 2, 3, 4]
