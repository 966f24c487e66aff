"""Rest bounds, influence bounds, unit scale, collision and the census, against figures worked out by hand."""

import msgspec
import numpy as np
import pytest

import rigc
from support import golden, rigs
from support.compiling import artifact_of, corners, model_of, refusal, triangle_set
from support.gltf_builder import turn


def bounds_of(gltf, **options):
    return model_of(gltf, **options).rest_bounds.ravel()


def enclosed_volume(collision):
    """Positive for a closed surface that is wound to face outwards."""
    return np.linalg.det(collision.vertices[collision.triangles].astype(float)).sum() / 6


def test_rigid_bounds_are_those_of_the_placed_vertices_and_not_of_their_box():
    gltf = rigs.triangle()
    gltf.json["nodes"][0] |= {"rotation": turn("z", 45), "translation": [0, 0, 3]}
    half = 0.5**0.5
    assert bounds_of(gltf) == pytest.approx([-half, 0, 3, half, half, 3], abs=1e-6)


def test_skinned_bounds_use_the_weighted_rest_positions():
    """A quarter turn at the elbow lays the upper metre along -X."""
    gltf = rigs.limb(rings=2)
    gltf.json["nodes"][1]["rotation"] = turn("z", 90)
    assert bounds_of(gltf) == pytest.approx([-1, 0, -0.25, 0.25, 1.25, 0.25], abs=1e-6)


def test_a_skinned_nodes_transform_moves_its_child_and_not_its_own_mesh():
    gltf = rigs.limb()
    gltf.json["nodes"][2]["translation"] = [0, 0, 10]
    assert bounds_of(gltf).tolist() == [-0.25, 0, -0.25, 0.25, 2, 0.25]
    gltf.node("badge", 2, mesh=gltf.mesh(gltf.primitive([[0, 0, 0], [1, 0, 0], [0, 1, 0]])))
    assert bounds_of(gltf).tolist() == [-0.25, 0, -0.25, 1, 2, 10]


def test_rest_morph_weights_apply_before_the_skin():
    gltf = rigs.limb(morph=True)
    gltf.json["meshes"][0]["weights"] = [0.5]
    gltf.json["nodes"][0]["scale"] = [2, 1, 1]
    assert bounds_of(gltf).tolist() == [-0.75, 0, -0.375, 0.75, 2, 0.375]


def test_unused_vertices_and_false_accessor_bounds_do_not_count():
    gltf = rigs.triangle(positions=[[0, 0, 0], [1, 0, 0], [0, 1, 0], [9, 9, 9]], indices=[0, 1, 2])
    gltf.json["accessors"][1]["min"] = [-5, -5, -5]
    assert bounds_of(gltf).tolist() == [0, 0, 0, 1, 1, 0]


def test_influence_bounds_hold_the_vertices_that_weigh_each_joint():
    heights = model_of(rigs.limb()).skins.influence_bounds[:, :, 1]
    assert heights.tolist() == [[0, 1.25], [0.75, 2]]
    assert model_of(rigs.chain(3, weighted=2)).skins.influence_bounds[2, :, 0].tolist() == [np.inf, -np.inf]


@pytest.mark.parametrize("build", [rigs.crate, golden.puppet, golden.skeleton])
def test_unit_scale_scales_every_pose(build):
    plain, scaled = (artifact_of(build(), unit_scale=scale) for scale in (1, 0.01))
    assert scaled.model.rest_bounds == pytest.approx(plain.model.rest_bounds * 0.01, rel=1e-5, abs=1e-9)
    assert np.array_equal(scaled.model.geometry.positions, plain.model.geometry.positions)
    for clip in (None, *range(len(plain.model.clips))):
        before, after = (rigc.ModelSkeletonPlayer.create(each).sample(clip, 0.4, False) for each in (plain, scaled))
        assert after.positions() == pytest.approx(before.positions() * 0.01, rel=1e-5, abs=1e-8)


def test_unit_scale_does_not_stand_in_for_a_common_root():
    gltf = rigs.limb()
    del gltf.json["nodes"][0]["children"]
    gltf.json["scenes"][0]["nodes"].append(1)
    refusal(gltf, "SKIN_NO_COMMON_ROOT", unit_scale=0.01)


def test_collision_is_made_only_on_request():
    assert model_of(rigs.crate()).collision is None


def test_collision_triangles_are_the_weighted_rest_triangles_in_metres():
    gltf = rigs.limb()
    gltf.json["nodes"][1]["translation"] = [1, 1, 0]
    model = model_of(gltf, collision=True, unit_scale=2)
    expected = corners(model, "positions")
    expected[..., 0] += np.clip(expected[..., 1] - 0.5, 0, 1)
    assert triangle_set(model.collision.vertices[model.collision.triangles], 5) == triangle_set(2 * expected, 5)


@pytest.mark.parametrize("scale", [[1, 2, 3], [-1, 2, 3], [-1, -2, 3], [-1, -2, -3]])
@pytest.mark.parametrize("skinned", [False, True])
def test_collision_faces_outwards_after_a_reflection(scale, skinned):
    gltf = rigs.crate(**(rigs.chain_influences(np.zeros(24), 1) if skinned else {}))
    if skinned:
        gltf.json["nodes"][1] |= {"skin": gltf.skin([0]), "scale": [1, 1, -1]}
    gltf.json["nodes"][0]["scale"] = scale
    assert enclosed_volume(model_of(gltf, collision=True).collision) == pytest.approx(6)


def test_each_instance_has_its_own_collision_winding():
    gltf = rigs.crate()
    gltf.node("mirror image", mesh=0, translation=[4, 0, 0], scale=[-2, 1, 1])
    assert enclosed_volume(model_of(gltf, collision=True).collision) == pytest.approx(3)


def test_census():
    """A limb of 42 vertices and 60 triangles, and a block of 24 and 12, drawn twice."""
    gltf = golden.puppet()
    gltf.node("second block", mesh=1)
    census = msgspec.structs.asdict(artifact_of(gltf, collision=True).census)
    texture_bytes = 2 * 4 * (256 + 64 + 16 + 4 + 1)
    geometry_bytes = 2 * (66 * 48 + 72 * 12) + 42 * (32 + 24 + 48)
    assert census == {
        "nodes": 6, "meshes": 2, "primitives": 2, "draws": 3,
        "vertices": 66, "triangles": 72, "drawn_vertices": 90, "drawn_triangles": 84, "collision_triangles": 84,
        "morph_targets": 1, "skins": 1, "joints": 3, "largest_skin": 3, "influences": 2, "palette_matrices": 3,
        "clips": 2, "tracks": 5, "keys": 11,
        "materials": 2, "textures": 2, "largest_texture": 16, "texture_bytes": texture_bytes,
        "gpu_bytes": geometry_bytes + texture_bytes + 3 * 112 + 3 * 256 + 262_144,
        "engine_bytes": 66 * 32 + 72 * 6 + 42 * (16 + 8 + 16 + 20 + 32) + 16 * 4 * 4 + texture_bytes,
    }  # fmt: skip


def test_influence_bounds_of_a_dense_mesh_are_those_of_its_weighted_vertices():
    gltf = rigs.limb(3, rings=120, sides=100)
    positions, joints, weights = (gltf.attribute(name) for name in ("POSITION", "JOINTS_0", "WEIGHTS_0"))
    for joint, box in enumerate(model_of(gltf).skins.influence_bounds):
        own = positions[((joints == joint) & (weights > 0)).any(axis=1)]
        assert box.tolist() == [own.min(axis=0).tolist(), own.max(axis=0).tolist()]
