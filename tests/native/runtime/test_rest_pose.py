"""What these kernels give is stored, so the plain versions fix every bit of it."""

import numpy as np
import pytest

from rigc.native.runtime.rest_pose import compose_rest_worlds, rest_extents
from rigc.runtime.transforms import compose, multiply


@pytest.mark.parametrize("count", [0, 1, 9, 200])
def test_world_matrices_are_products_over_doubling_spans_of_ancestors(count):
    random = np.random.default_rng(count)
    names, parents = random.permutation(count), np.full(count, -1)
    parents[names[2:]] = [names[max(place - random.integers(1, 4), 0)] for place in range(2, count)]
    moves, turns, scales = (random.normal(size=(count, width)).astype(np.float32) for width in (3, 4, 3))
    expected, above = compose(moves, turns, scales), parents.copy()
    while (below := np.flatnonzero(above >= 0)).size:
        expected[below], above[below] = multiply(expected[above[below]], expected[below]), above[above[below]]
    worlds = compose_rest_worlds(translations=moves, rotations=turns, scales=scales, parents=parents)
    assert worlds.tobytes() == expected.tobytes()


@pytest.mark.parametrize("lanes", [4, 8])
def test_extents_are_those_of_each_vertex_morphed_and_skinned_in_float32(lanes):
    random = np.random.default_rng(lanes)
    starts, skin_starts, amounts = np.array([0, 7, 307]), np.array([0, 3, 9]), np.float32([0.5, 0, -2])
    draws = [(0, 0, 0), (1, 1, 1), (2, 0, -1)]  # Node, primitive and skin. The second has three morph targets.
    positions, deltas, binds = (
        random.normal(size=shape).astype(np.float32) for shape in ((307, 3), (900, 3), (9, 3, 4))
    )
    worlds, joint_nodes = random.normal(size=(3, 3, 4)), random.integers(0, 3, 9)
    places = random.integers(0, 3, (307, lanes))
    weights = (random.random((307, lanes)) * (random.random((307, lanes)) < 0.7)).astype(np.float32)

    palette = multiply(worlds[joint_nodes], binds).astype(np.float32)
    boxes, expected = np.tile(np.float32([[np.inf], [-np.inf]]), (9, 1, 3)), []
    for node, primitive, skin in draws:
        for row, vertex in enumerate(range(*starts[primitive : primitive + 2])):
            point, matrix = positions[vertex], worlds[node].astype(np.float32) * (skin < 0)
            for joint, weight in zip(places[vertex] + skin_starts[skin], weights[vertex], strict=True):
                if skin >= 0 and weight > 0:
                    matrix = matrix + palette[joint] * weight
                    boxes[joint] = np.minimum(boxes[joint, 0], point), np.maximum(boxes[joint, 1], point)
            for target, amount in enumerate(amounts if primitive else ()):
                point = point + amount * deltas[300 * target + row]
            expected.append(matrix[:, 0] * point[0] + matrix[:, 1] * point[1] + matrix[:, 2] * point[2] + matrix[:, 3])

    results = rest_extents(
        kept=len(expected) - 1,
        worlds=worlds,
        joint_nodes=joint_nodes,
        inverse_binds=binds,
        skin_offsets=skin_starts,
        **dict(zip(("draw_nodes", "draw_primitives", "draw_skins"), np.array(draws).T, strict=True)),
        vertex_offsets=starts,
        positions=positions,
        joint_lanes=places,
        weights=weights,
        weight_offsets=np.array([0, 0, 3, 3]),
        morph_weights=amounts,
        morph_offsets=np.array([0, 0, 900]),
        deltas=deltas,
    )
    bounds = np.min(expected, axis=0), np.max(expected, axis=0)
    for result, plain in zip(results, (bounds, boxes, expected[:-1]), strict=True):
        np.testing.assert_array_equal(result, plain)
