import numpy as np
import pytest

from support import planted
from support.compiling import model_of
from support.levels import arm
from support.verifying import errors, verdict_of

FAULTS = {
    "reversed": lambda mesh: mesh.tangents * [-1, -1, -1, 1],
    "of the other hand": lambda mesh: mesh.tangents * [1, 1, 1, -1],
    "of the other hand on one side": lambda mesh: mesh.tangents * np.where(mesh.positions[:, :1] > 0, [1, 1, 1, -1], 1),
    "along V": lambda mesh: np.column_stack([np.cross(mesh.normals, mesh.tangents[:, :3]), mesh.tangents[:, 3]]),
    "of other vertices": lambda mesh: np.random.default_rng(0).permutation(mesh.tangents),
    "all the same": lambda mesh: np.tile(mesh.tangents[0], (len(mesh.tangents), 1)),
}


@pytest.mark.parametrize("options", [{}, {"simplify": "10cm"}, {"max_triangles": 1}], ids=str)
def test_made_tangents_must_follow_the_uvs(options):
    gltf = arm(normal_map=True)
    model = model_of(gltf, **options)
    assert errors(verdict_of(gltf, model)) == set()
    for name, fault in FAULTS.items():
        wrong = planted.changed(model, "geometry", tangents=np.float32(fault(model.geometry)))
        assert errors(verdict_of(gltf, wrong)) == {"VERIFY_ATTRIBUTE"}, name
