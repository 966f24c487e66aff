"""Generated tangents, against closed forms and the npm package mikktspace."""

import json

import numpy as np
import pytest

from support import rigs, shapes
from support.compiling import corners, model_of
from support.gltf_builder import Gltf
from support.references import run_node

MIKKTSPACE = """
const {generateTangents} = require('mikktspace');
const meshes = JSON.parse(require('fs').readFileSync(0));
console.log(JSON.stringify(meshes.map((arrays) => [...generateTangents(...arrays.map((a) => new Float32Array(a)))])));
"""


def normal_mapped(mesh):
    gltf = Gltf()
    gltf.node(mesh=gltf.mesh(gltf.primitive(**mesh, material=rigs.add_material(gltf, normal_map=True))))
    return gltf


def hills(seed=5, jitter=0.03):
    """An uneven, curved sheet of 9 by 9 vertices."""
    mesh, chance = shapes.sheet(9, 9), np.random.default_rng(seed)
    x, y, _ = (mesh["positions"] + chance.uniform(-jitter, jitter, (81, 3))).T
    mesh["positions"] = np.stack([x, y, 0.2 * np.sin(5 * x) * np.cos(4 * y)], axis=1)
    normals = np.stack([-np.cos(5 * x) * np.cos(4 * y), 0.8 * np.sin(5 * x) * np.sin(4 * y), np.ones(81)], axis=1)
    return mesh | {"NORMAL": normals / np.linalg.norm(normals, axis=1, keepdims=True)}


def mirrored_uvs():
    mesh = hills()
    mesh["TEXCOORD_0"][:, 0] = np.abs(mesh["TEXCOORD_0"][:, 0] - 0.5)
    return mesh


def unindexed():
    mesh = mirrored_uvs()
    indices = mesh.pop("indices").ravel()
    return {name: values[indices] for name, values in mesh.items()}


def scrambled_uvs():
    return hills() | {"TEXCOORD_0": np.random.default_rng(6).random((81, 2))}


def bow_tie():
    """Two triangles that meet at one vertex and share no edge."""
    return {
        "positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]],
        "indices": [0, 1, 2, 0, 3, 4],
        "NORMAL": [[0, 0, 1]] * 5,
        "TEXCOORD_0": [[0, 0], [1, 0], [0, 1], [0, 1], [-1, 0]],
    }


def with_collapsed_triangle():
    mesh = hills()
    return mesh | {"indices": np.vstack([mesh["indices"], [[40, 40, 41]]])}


def with_collapsed_uvs():
    mesh = hills()
    mesh["TEXCOORD_0"][40] = mesh["TEXCOORD_0"][41]
    return mesh


MESHES = [
    hills,
    shapes.tube,
    shapes.box,
    mirrored_uvs,
    unindexed,
    scrambled_uvs,
    bow_tie,
    with_collapsed_triangle,
    with_collapsed_uvs,
]


def mikktspace(models):
    """The reference tangent of each corner of each model's first primitive."""
    meshes = [[corners(model, name).ravel().tolist() for name in ("positions", "normals", "uv0")] for model in models]
    results = json.loads(run_node("-e", MIKKTSPACE, stdin=json.dumps(meshes)))
    # V runs down the image in glTF and up it in MikkTSpace, which reverses the sign.
    return [np.reshape(tangents, (-1, 3, 4)) * (1, 1, 1, -1) for tangents in results]


@pytest.fixture(scope="module")
def compared():
    models = [model_of(normal_mapped(build())) for build in MESHES]
    return dict(zip(MESHES, zip(models, mikktspace(models), strict=True), strict=True))


@pytest.mark.parametrize("build", MESHES)
def test_built_mesh_matches_mikktspace(compared, build):
    model, expected = compared[build]
    assert np.abs(corners(model, "tangents") - expected).max() < 1e-4


def test_the_khronos_tangent_test_matches_mikktspace(corpus):
    model = model_of(corpus / "khronos_NormalTangentTest.glb")
    assert np.abs(corners(model, "tangents") - mikktspace([model])[0]).max() < 1e-4


def test_an_upright_image_has_its_tangent_to_the_right_and_its_bitangent_up():
    assert model_of(normal_mapped(shapes.sheet())).geometry.tangents.tolist() == [[1, 0, 0, 1]] * 4


def test_vertices_on_a_mirror_line_are_split_and_no_others():
    mesh = shapes.sheet(2, 3)
    mesh["TEXCOORD_0"][:, 0] = np.abs(mesh["TEXCOORD_0"][:, 0] - 0.5)
    model = model_of(normal_mapped(mesh))
    assert len(model.geometry.positions) == 8
    for triangle in corners(model, "positions", "tangents"):
        side = np.sign(triangle[:, 0].mean() - 0.5)
        assert triangle[:, 3:].tolist() == [[side, 0, 0, side]] * 3


def test_tangents_follow_the_uv_set_of_the_normal_map():
    mesh = shapes.sheet()
    gltf = normal_mapped(mesh | {"TEXCOORD_1": mesh["positions"][:, [1, 0]]})
    gltf.json["materials"][0]["normalTexture"]["texCoord"] = 1
    assert model_of(gltf).geometry.tangents.tolist() == [[0, 1, 0, 1]] * 4


def test_uvs_without_area_still_give_a_frame():
    geometry = model_of(normal_mapped(shapes.box() | {"TEXCOORD_0": np.zeros((24, 2))})).geometry
    assert np.linalg.norm(np.cross(geometry.normals, geometry.tangents[:, :3]), axis=1) == pytest.approx(1)


def test_given_tangents_are_kept():
    gltf = normal_mapped(shapes.sheet() | {"TANGENT": [[0, -1, 0, -1]] * 4})
    assert model_of(gltf).geometry.tangents.tolist() == [[0, -1, 0, -1]] * 4


def test_no_tangents_are_made_without_a_normal_map():
    assert model_of(rigs.crate()).geometry.tangents is None
