import numpy as np
import pytest

from support import rigs
from support.verifying import source_of

SQUARE = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]


def primitive_of(**fields):
    return source_of(rigs.triangle(**fields)).draws[0].primitive


@pytest.mark.parametrize(("mode", "expected"), [(5, [[0, 1, 2], [1, 3, 2]]), (6, [[1, 2, 0], [2, 3, 0]])])
def test_strips_and_fans_follow_the_gltf_formulas(mode, expected):
    assert primitive_of(positions=SQUARE, NORMAL=[[0, 0, 1]] * 4, mode=mode).triangles.tolist() == expected


@pytest.mark.parametrize("mode", [0, 1, 2, 3])
def test_points_and_lines_draw_nothing(mode):
    assert source_of(rigs.triangle(mode=mode)).draws == []


def test_flat_normals_are_made_for_each_morph_target_and_tangents_ignored():
    primitive = primitive_of(targets=[{"POSITION": [[0, 0, 0], [0, 0, 0], [0, -1, 1]]}], TANGENT=[[1, 0, 0, 1]] * 3)
    assert primitive.normals.tolist() == [[0, 0, 1]] * 3
    assert (primitive.normals + primitive.morph_normals[0]).tolist() == [[0, -1, 0]] * 3
    assert primitive.tangents is None


def test_a_triangle_without_area_has_no_normal():
    assert np.isnan(primitive_of(positions=[[0, 0, 0], [1, 0, 0], [2, 0, 0]]).normals).all()


def test_unreferenced_vertices_are_left_out_and_colours_gain_alpha():
    primitive = primitive_of(positions=SQUARE, indices=[1, 3, 2], NORMAL=[[0, 0, 2]] * 4, COLOR_0=[[1, 0.5, 0]] * 4)
    assert primitive.positions.tolist() == SQUARE[1:]
    assert primitive.colors.tolist() == [[1, 0.5, 0, 1]] * 3
    assert primitive.normals.tolist() == [[0, 0, 1]] * 3
