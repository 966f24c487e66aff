import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rigc.native.compiler.linked_maxima import linked_maxima


@pytest.mark.parametrize("links", [0, 80, 200, 2_000])
def test_each_value_becomes_the_largest_of_its_component(links):
    random = np.random.default_rng(links)
    values, (first, second) = random.normal(size=300).round(1), random.integers(0, 300, (2, links))
    _, labels = connected_components(coo_array((np.ones(links), (first, second)), (300, 300)), directed=False)
    assert linked_maxima(values, first, second).tolist() == [values[labels == label].max() for label in labels]
