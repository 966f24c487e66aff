"""The kernels that share a StoredLayout, each against a plain version on random tables."""

from itertools import pairwise

import numpy as np
import pytest

from rigc.native.reader.stored_census import count_stored
from rigc.native.reader.stored_geometry import check_stored_triangles, check_stored_vertices
from rigc.native.reader.stored_layout import stored_layout
from rigc.native.reader.stored_rest import check_stored_rest

COUNTS, JOINTS, TARGETS = (5, 300, 40), 6, 2  # The second primitive has morphs, and the third no influences.
STARTS, VERTICES = np.cumsum([0, *COUNTS]), sum(COUNTS)
DRAWS = [(0, 0, 0), (1, 1, 0), (2, 0, -1), (2, 2, -1)]  # Node, primitive and skin.
LAYOUT = stored_layout(
    attributes=np.array([16, 16 | 8, 0]),
    vertex_offsets=STARTS,
    triangle_offsets=STARTS,
    morph_offsets=np.array([0, 0, 1, 1]) * TARGETS * COUNTS[1],
    skin_offsets=np.array([0, JOINTS]),
    **dict(zip(("draw_nodes", "draw_primitives", "draw_skins"), np.array(DRAWS).T, strict=True)),
    vertices=VERTICES,
    triangles=VERTICES,
    deltas=TARGETS * COUNTS[1],
    joints=JOINTS,
    nodes=3,
)


def influences(random, most=4):
    weights = random.uniform(0.1, 1, (VERTICES, 4)) * (np.arange(4) < random.integers(1, most + 1, (VERTICES, 1)))
    weights /= weights.sum(axis=1, keepdims=True)
    weights[STARTS[2] :] = 0
    lanes = np.array([random.permutation(JOINTS - 1)[:4] for _ in range(VERTICES)]) * (weights > 0)
    return lanes.astype(np.uint16), weights.astype(np.float32)


@pytest.mark.parametrize("most", [1, 3, 4])
def test_the_counts(most):
    _, weights = influences(np.random.default_rng(most), most)
    assert count_stored(layout=LAYOUT, weights=weights).tolist() == [350, 350, 300, 305, 300, 2 * JOINTS, JOINTS, most]


def test_any_one_corner_or_vertex_is_found_at_fault():
    random = np.random.default_rng(0)
    sound = np.concatenate([np.arange(count).repeat(3).reshape(-1, 3) for count in COUNTS])
    assert check_stored_triangles(layout=LAYOUT, corners=sound)[1] is None
    for count, (start, stop) in zip(COUNTS, pairwise(STARTS), strict=True):
        row, beyond, unused = random.integers(start, stop), sound.copy(), sound.copy()
        beyond[row, random.integers(3)], unused[row] = count, (sound[row] + 1) % count
        assert check_stored_triangles(layout=LAYOUT, corners=beyond)[1] == "corner_past_end"
        assert check_stored_triangles(layout=LAYOUT, corners=unused)[1] == "vertex_unused"


def test_influences_are_held_to_each_rule():
    random = np.random.default_rng(0)
    lanes, weights = influences(random)
    normals = np.eye(3, dtype=np.float32)[random.integers(0, 3, VERTICES)]
    others = dict.fromkeys(("tangents", "uv0", "uv1", "colors", "morph_positions", "morph_normals", "morph_tangents"))
    others |= {"positions": normals, "normals": normals, "max_magnitude": 1, "vector_slack": 0, "weight_slack": 1e-5}
    seen = set()
    for _ in range(300):
        vertex, own_lanes, own_weights = random.integers(STARTS[2]), lanes.copy(), weights.copy()
        own_lanes[vertex] = named = random.choice(4, 4, p=(0.4, 0.2, 0.2, 0.2))
        own_weights[vertex] = shares = random.choice([-0.25, 0, 0.25, 0.5], 4, p=(0.05, 0.3, 0.35, 0.3))
        rules = {
            "weight_negative": min(shares) < 0,
            "weight_sum": sum(shares) != 1,
            "idle_lane_has_joint": any(named[shares == 0]),
            "joint_weighed_twice": len(set(named[shares > 0])) < sum(shares > 0),
        }
        seen.add(expected := next((name for name, broken in rules.items() if broken), None))
        assert check_stored_vertices(layout=LAYOUT, lanes=own_lanes, weights=own_weights, **others) == expected
    assert seen == {*rules, None}


@pytest.mark.parametrize("seed", range(3))
def test_the_rest_data_of_plain_skinning_passes_and_no_other(seed):
    random = np.random.default_rng(seed)
    lanes, weights = influences(random)
    positions, deltas, binds = (
        random.normal(size=shape).astype(np.float32)
        for shape in ((VERTICES, 3), (TARGETS * COUNTS[1], 3), (JOINTS, 3, 4))
    )
    worlds, joint_nodes, amounts = random.normal(size=(3, 3, 4)), random.integers(0, 3, JOINTS), np.float32([0.5, -2])
    morphed = positions.astype(float)
    morphed[STARTS[1] : STARTS[2]] += np.tensordot(amounts, deltas.reshape(TARGETS, -1, 3), 1)
    boxes, posed = np.tile([[np.inf], [-np.inf]], (JOINTS, 1, 3)), []
    for node, primitive, skin in DRAWS:
        for vertex in range(STARTS[primitive], STARTS[primitive + 1]):
            point = np.append(morphed[vertex], 1)
            posed.append(worlds[node] @ point if skin < 0 else 0)
            for joint, weight in zip(lanes[vertex], weights[vertex] * (skin >= 0), strict=True):
                posed[-1] += weight * worlds[joint_nodes[joint]] @ np.append(binds[joint] @ point, 1)
                if weight:
                    low, high = boxes[joint]
                    boxes[joint] = np.minimum(low, positions[vertex]), np.maximum(high, positions[vertex])
    stored = {
        "influence_bounds": boxes.astype(np.float32),
        "rest_bounds": np.float32([np.min(posed, axis=0), np.max(posed, axis=0)]),
        "collision": np.float32(posed),
    }
    model = {"worlds": worlds, "joint_nodes": joint_nodes, "inverse_binds": binds, "positions": positions}
    model |= {"lanes": lanes, "weights": weights, "morph_positions": deltas, "morph_weights": amounts}
    model |= {"weight_offsets": np.array([0, 0, TARGETS, TARGETS]), "any_orientation": True}
    model |= {"layout": LAYOUT, "max_magnitude": 1e6, "singular_ratio": 1e-12, "heap": None, "rest_slack": 4e-6}
    assert check_stored_rest(**model, **stored)[2] is None
    for name, fault in zip(stored, ("influence_bounds", "rest_bounds", "collision_vertices"), strict=True):
        for change in (0.01, np.nan):
            changed = stored[name].copy()
            changed[1, 0] += change
            assert check_stored_rest(**model, **stored | {name: changed})[2] == fault
    assert check_stored_rest(**model | {"lanes": lanes + JOINTS}, **stored)[2] == "tables_disagree"
    assert check_stored_rest(**model, **stored | {"collision": stored["collision"][1:]})[2] == "tables_disagree"
