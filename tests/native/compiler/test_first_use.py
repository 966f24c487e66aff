import numpy as np
import pytest

from rigc.native.compiler.first_use import number_by_first_use


@pytest.mark.parametrize(("count", "low", "high"), [(1, 0, 1), (30, 0, 9), (900, 70, 400), (60, 2**32 - 50, 2**32)])
def test_vertices_are_numbered_as_a_dict_would_list_them(count, low, high):
    corners = np.random.default_rng(0).integers(low, high, count).astype(np.uint32)
    numbers, misses = {}, 0
    for vertex in corners.tolist():
        number = numbers.setdefault(vertex, len(numbers))
        misses += len(numbers) - 1 - number >= 16
    found = number_by_first_use(corners)
    assert found.order.tolist() == list(numbers)
    assert found.corners.tolist() == [numbers[vertex] for vertex in corners.tolist()]
    assert (found.span, found.misses) == (max(numbers) - min(numbers), misses)


def test_no_corner_gives_no_vertex():
    assert number_by_first_use(np.zeros(0, np.uint32)).order.size == 0
