"""The reference against closed forms, and against three.js."""

import numpy as np
import pytest

from rigc.verifier.reference.source import read_reference
from support import rigs
from support.references import cloud_distance, three_poses_many
from support.verifying import source_of, surface_of

# Between them: meshopt, Draco, quantisation, sparse morphs, matrix nodes, a strip, and every interpolation.
CORPUS = [
    "RobotExpressive.glb",
    "quaternius_goblin_meshopt_webp.glb",
    "khronos_CesiumMan_draco/khronos_CesiumMan_draco.gltf",
    "khronos_InterpolationTest.glb",
    "khronos_SimpleSparseAccessor.gltf",
    "assetgen_Mesh_PrimitiveMode_04_strip/assetgen_Mesh_PrimitiveMode_04_strip.gltf",
]
CASES = ["cubic_rotation", "sparse_morph_before_skin", "mesh_node_transform", "common_reflection", "rest_is_not_bind"]


def test_poses_agree_with_three_js(corpus, cases, tools):
    paths = [*(corpus / name for name in CORPUS), *(cases / f"{name}.glb" for name in CASES)]
    sources = [read_reference(path) for path in paths]
    samples = [
        [(None, 0), *((index, 0.281 * clip.duration) for index, clip in enumerate(source.clips[:9]))]
        for source in sources
    ]
    for path, source, three in zip(
        paths, sources, three_poses_many(list(zip(paths, samples, strict=True))), strict=True
    ):
        # three.js does not normalise the quantised rotation keys that meshopt files have.
        bound = 5e-5 if "meshopt" in path.name else 2e-6
        for (clip, seconds), theirs in zip(three.samples, three.positions, strict=True):
            ours = np.vstack([surface_of(source, clip, seconds, draw).positions for draw in range(len(source.draws))])
            assert cloud_distance(ours, theirs) < bound * np.linalg.norm(np.ptp(ours, axis=0)), (path.name, clip)


def test_morphs_come_before_the_skin_and_the_mesh_node_is_ignored():
    gltf = rigs.limb(morph=True)
    gltf.json["nodes"][-1]["translation"] = [5, 5, 5]
    source = source_of(gltf, unit_scale=2)
    primitive, posed = source.draws[0].primitive, surface_of(source, 0, 1.0)
    tip = primitive.positions[:, 1] == 2
    x, _, z = primitive.normals[tip].T
    assert posed.positions[tip] == pytest.approx(2 * np.column_stack([0 * x - 1, 1 + x / 2, z / 2]), abs=1e-6)
    assert posed.normals[tip] == pytest.approx(np.column_stack([0 * x, x, z]), abs=1e-6)


def test_normals_take_the_inverse_transpose_and_a_mirror_changes_the_tangents_hand():
    gltf = rigs.triangle(NORMAL=[[1, 1, 0]] * 3, TANGENT=[[1, -1, 0, 1]] * 3)
    gltf.json["nodes"][0]["scale"] = [-2, 1, 1]
    posed = surface_of(source_of(gltf))
    assert posed.normals[0] == pytest.approx(np.array([-1, 2, 0]) / 5**0.5)
    assert posed.tangents[0] == pytest.approx([-2 / 5**0.5, -1 / 5**0.5, 0, -1])


def test_a_sheared_matrix_is_kept():
    gltf = rigs.triangle()
    gltf.json["nodes"][0]["matrix"] = [-1, 0, 0, 0, 0.5, 2, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1]
    assert surface_of(source_of(gltf)).positions == pytest.approx(np.array([[0, 0, 7], [-1, 0, 7], [0.5, 2, 7]]))
