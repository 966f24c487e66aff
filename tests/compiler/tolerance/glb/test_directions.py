import meshopt
import numpy as np
import pytest

from rigc.compiler.tolerance.glb.directions import on_octahedron


@pytest.mark.parametrize(("one", "degrees"), [(127, 1), (63, 2)])
def test_the_library_decodes_every_direction_within_its_bound(one, degrees):
    directions = np.vstack([np.random.default_rng(0).normal(size=(20_000, 3)), np.eye(3), -np.eye(3)])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    bound = np.radians(degrees)
    inputs, _ = on_octahedron(directions, one, bound)
    decoded = meshopt.decode_vertex_buffer(meshopt.encode_vertex_buffer(inputs), len(inputs), 4, "OCTAHEDRAL")
    vectors = decoded.view(np.int8)[:, :3].astype(float)
    assert np.linalg.norm(vectors / np.linalg.norm(vectors, axis=1, keepdims=True) - directions, axis=1).max() <= bound


def test_a_direction_that_no_cell_holds_stays():
    direction = np.float32([[0.6, 0.48, 0.64]])
    inputs, decoded = on_octahedron(direction, 127, 1e-6)
    assert (inputs.any(), decoded.tolist()) == (False, direction.tolist())
