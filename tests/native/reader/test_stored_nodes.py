import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rigc.native.reader.stored_nodes import check_stored_nodes


def checked(parents, transforms, roots):
    nothing = {"meshes": np.full(len(parents), -1), "morph_weights": np.zeros(0, np.float32)}
    return check_stored_nodes(
        parents=parents, transforms=transforms, scene_roots=roots, max_magnitude=1e6, rotation_slack=1e-4, **nothing
    )


def random_forest(random, count):
    """Parents in no particular order, and transforms."""
    names, parents = random.permutation(count), np.full(count, -1)
    for place in range(1, count):
        parents[names[place]] = names[random.integers(place)] if random.random() < 0.9 else -1
    turns = random.normal(size=(count, 4))
    turns /= np.linalg.norm(turns, axis=1, keepdims=True)
    parts = [random.normal(size=(count, 3)), turns, random.uniform(-1.5, 1.5, (count, 3))]
    return parents, np.concatenate(parts, axis=1).astype(np.float32)


def lineage(parents, node):
    return [] if node < 0 else [node, *lineage(parents, parents[node])]


@pytest.mark.parametrize("count", [0, 1, 7, 60])
def test_worlds_and_places_are_those_of_a_climb_from_each_node(count):
    parents, transforms = random_forest(np.random.default_rng(count), count)
    roots = np.flatnonzero(parents < 0)[::2]
    worlds, places, _, fault = checked(parents, transforms, roots)
    assert fault is None
    for node in range(count):
        above, world = lineage(parents, node), np.eye(4)
        for each in above:
            local = np.eye(4)
            local[:3, :3] = Rotation.from_quat(transforms[each, 3:7].astype(float)).as_matrix() * transforms[each, 7:]
            local[:3, 3] = transforms[each, :3]
            world = local @ world
        assert worlds[node] == pytest.approx(world[:3], abs=1e-9)
        assert places[node, :2].tolist() == [above[-1], above[-1] in roots]
        holding = (places[:, 2] <= places[node, 2]) & (places[node, 2] < places[:, 3])
        assert np.flatnonzero(holding).tolist() == sorted(above)


def test_a_cycle_is_named_by_the_lowest_node_in_or_below_it():
    _, transforms = random_forest(np.random.default_rng(0), 5)
    _, _, order, fault = checked(np.array([-1, 0, 4, 4, 3]), transforms, np.array([0]))
    assert (fault, order[0]) == ("cycle", 2)
