from dataclasses import replace

import numpy as np
import pytest

from support import planted, rigs, shapes
from support.compiling import model_of
from support.gltf_builder import Gltf, Track
from support.verifying import errors, verdict_of


def stack(order):
    """Coincident triangles, triangle i following joint order[i] and wearing UV i. A clip pulls the joints apart."""
    gltf, count = Gltf(), len(order)
    root = gltf.node("root")
    joints = [gltf.node(f"joint{number}", root) for number in range(count)]
    primitive = gltf.primitive(
        [[0, 0, 0], [1, 0, 0], [0, 1, 0]] * count,
        TEXCOORD_0=np.repeat(np.arange(count) / count, 6).reshape(-1, 2),
        JOINTS_0=np.outer(np.repeat(order, 3), [1, 0, 0, 0]),
        WEIGHTS_0=[[1, 0, 0, 0]] * 3 * count,
    )
    gltf.node(mesh=gltf.mesh(primitive), skin=gltf.skin(joints))
    gltf.clip("part", *(Track(joint, "translation", [0, 1], [[0, 0, 0], [0, 0, joint]]) for joint in joints))
    return gltf


@pytest.mark.parametrize("options", [{}, {"tolerance": "1%"}], ids=str)
def test_coincident_vertices_are_told_apart_by_their_joints(options):
    order = list(range(40))
    assert verdict_of(stack(order), **options).findings == ()
    assert not verdict_of(stack(order), model_of(stack([1, 0, *order[2:]]), **options)).passed
    assert not verdict_of(stack(order), model_of(stack([0, 0, *order[2:]]), **options)).passed


def test_the_order_of_triangles_and_their_first_corners_do_not_matter():
    gltf = rigs.limb(textured=True)
    model = model_of(gltf)
    shuffled = np.roll(np.random.default_rng(1).permutation(model.geometry.triangles), 1, axis=1)
    assert verdict_of(gltf, planted.changed(model, "geometry", triangles=shuffled)).findings == ()


def test_back_to_back_triangles_on_shared_vertices_must_both_stay():
    def card(second):
        return rigs.triangle(indices=[0, 1, 2, *second], NORMAL=[[0, 0, 1]] * 3)

    assert verdict_of(card([0, 2, 1])).findings == ()
    assert errors(verdict_of(card([0, 2, 1]), model_of(card([0, 1, 2])))) == {"VERIFY_WINDING"}


def test_the_other_diagonal_of_a_quad_is_not_the_same_surface():
    gltf = Gltf()
    gltf.node(mesh=gltf.mesh(gltf.primitive(**shapes.sheet() | {"indices": [0, 1, 3, 0, 3, 2]})))
    model = model_of(gltf)
    gltf.data(gltf.json["meshes"][0]["primitives"][0]["indices"])[:] = 0, 1, 2, 1, 3, 2
    assert "VERIFY_POSITION" in errors(verdict_of(gltf, model))


def test_only_a_triangle_without_area_may_go_missing():
    def drawn(indices):
        return rigs.triangle(indices=indices, NORMAL=[[0, 0, 1]] * 3)

    assert verdict_of(drawn([0, 1, 2, 0, 0, 1]), model_of(drawn([0, 1, 2]))).findings == ()
    assert errors(verdict_of(drawn([0, 1, 2, 0, 1, 2]), model_of(drawn([0, 1, 2])))) == {"VERIFY_TRIANGLES"}


def test_one_reversed_triangle_among_many_is_counted():
    gltf = rigs.limb()
    model = model_of(gltf)
    triangles = model.geometry.triangles.copy()
    triangles[50] = triangles[50, ::-1]
    verdict = verdict_of(gltf, replace(model, geometry=replace(model.geometry, triangles=triangles)))
    assert [(each.code, each.count) for each in verdict.findings] == [("VERIFY_WINDING", 1)]
