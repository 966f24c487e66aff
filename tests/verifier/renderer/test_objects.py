"""Skinning, mirroring, morphs, culling, noise and heat, judged by the pixels."""

from dataclasses import replace

import numpy as np
import pytest

from rigc.runtime.player import ModelSkeletonPlayer
from rigc.runtime.scene.objects import pose_objects
from rigc.runtime.scene.presentation import Camera, DirectionalLight, Noise, Plane, PointLight, PresentationError, Shape
from rigc.verifier.renderer.assets import Asset, Draw, Vertices
from rigc.verifier.renderer.deform import bind_positions
from rigc.verifier.renderer.models import asset_of
from rigc.verifier.selftest_panel import BEND, panel_artifact
from support.drawing import (
    IDENTITY,
    SIZE,
    asset,
    changed_pixels,
    matte,
    moved,
    pixel,
    scene,
    shared_renderer,
    shown,
    square,
    unlit,
)

WHITE, BLACK = [255] * 3, [0] * 3
WALL = Shape("wall", (Plane((0, 0, -1), (0, 0, 1)),), casts_shadow=False)


def holding(*parts, material=None):
    shared_renderer().admit({"a": asset(*parts, materials=[material or unlit()])})
    return shared_renderer()


def test_the_camera_culls_by_the_current_pose():
    in_view_at_rest = square(0, skinned=True)
    far_off_at_rest = replace(in_view_at_rest, positions=in_view_at_rest.positions + np.array([50, 0, 0]))
    renderer = holding(in_view_at_rest, far_off_at_rest)
    frame = renderer.render(scene(shown(0, palette=[moved(50)] * 2)), SIZE)
    assert (renderer.stats.drawn, renderer.stats.culled, frame.any()) == (0, 1, False)
    frame = renderer.render(scene(shown(1, palette=[moved(-50)] * 2)), SIZE)
    assert (renderer.stats.drawn, renderer.stats.culled, pixel(frame, 0, 0)) == (1, 0, WHITE)
    # Both joints have left the view, but the mesh is stretched across it.
    frame = renderer.render(scene(shown(0, palette=[moved(y=-50), moved(y=50)])), SIZE)
    assert pixel(frame, 0, 0) == WHITE


def test_shadows_cull_by_the_current_pose_and_not_by_the_camera():
    renderer = holding(square(0, skinned=True))
    lit = {"shapes": (WALL,), "lights": (DirectionalLight((1, 0, -1)),), "shadow_bounds": ((-2, -2, -1), (2, 2, 0))}
    frame = renderer.render(scene(shown(palette=[moved(-30, 0, 29)] * 2), **lit), SIZE)
    assert (renderer.stats.culled, renderer.stats.shadows_drawn) == (1, 1)
    assert pixel(frame, 0, 0)[0] < pixel(frame, 0, 1.5)[0] - 30
    renderer.render(scene(shown(palette=[moved(y=30)] * 2), **lit), SIZE)
    assert (renderer.stats.shadows_drawn, renderer.stats.shadows_culled) == (0, 1)


@pytest.mark.parametrize("cpu_skinning", [False, True])
def test_morphs_come_before_the_skin_and_belong_to_one_instance(cpu_skinning):
    part = square(0, skinned=True, morph_positions=np.array([[[0, 0, 9]] * 4, [[0, -80, 0]] * 4], float))
    palette = [moved(0, 11, scale=(0.25, 0.25, 0.25))] * 2
    objects = [
        shown(0, moved(x), palette, str(x), morph_weights=np.array([0, weight])) for x, weight in ((-1, 0.5), (1, 0.6))
    ]
    frame = holding(part).render(scene(*objects), SIZE, cpu_skinning=cpu_skinning)
    assert [pixel(frame, x, y) for x in (-1, 1) for y in (1, -1)] == [WHITE, BLACK, BLACK, WHITE]


@pytest.mark.parametrize("cpu_skinning", [False, True])
@pytest.mark.parametrize("mirrors", ["placement", "palette", "both"])
def test_a_mirrored_single_sided_mesh_still_faces_out(mirrors, cpu_skinning):
    mirror = moved(scale=(-1, 1, 1))
    palette = [moved(0.75) if mirrors == "placement" else moved(0.75, scale=(-1, 1, 1))] * 2
    item = shown(0, IDENTITY if mirrors == "palette" else mirror, palette)
    frame = holding(square(0, skinned=True)).render(scene(item), SIZE, cpu_skinning=cpu_skinning)
    side = 1 if mirrors == "palette" else -1
    assert (pixel(frame, 1.5 * side, 0), pixel(frame, -0.5 * side, 0)) == (WHITE, BLACK)


def test_normals_follow_the_inverse_transpose():
    renderer = holding(square(0, normals=np.tile([0.6, 0, 0.8], (4, 1))), square(0), material=matte())
    lights = (DirectionalLight((-1, 0, -0.2), shadows=False),)
    stretched = renderer.render(scene(shown(0, moved(scale=(2, 1, 1))), lights=lights), SIZE)
    points = square().positions * (2, 1, 1)
    expected = {"draw 1": Vertices(points, np.tile([0.3, 0, 0.8], (4, 1)) / np.hypot(0.3, 0.8))}
    assert changed_pixels(stretched, renderer.render(scene(shown(1), lights=lights), SIZE, vertices=expected), 1) == 0


def test_a_palette_without_volume_still_draws_finite_colours():
    renderer = holding(square(0, skinned=True), material=matte())
    frames = [renderer.render(scene(shown(palette=[moved(scale=(1, 1, z))] * 2)), SIZE) for z in (1, 0)]
    assert np.array_equal(*frames)
    assert not renderer.render(scene(shown(palette=np.zeros((2, 3, 4)))), SIZE).any()


def test_given_vertices_last_one_frame_and_may_reverse_the_winding():
    renderer, part = holding(square(0)), square()
    mirrored = {"draw 0": Vertices(part.positions * (-1, 1, 1) + (1, 0, 0), part.normals)}
    assert not renderer.render(scene(shown()), SIZE, vertices=mirrored).any()
    assert pixel(renderer.render(scene(shown(mirrored=True)), SIZE, vertices=mirrored), 1.5, 0) == WHITE
    assert pixel(renderer.render(scene(shown()), SIZE), 1.5, 0) == BLACK
    with pytest.raises(PresentationError, match="fit no such object"):
        renderer.render(scene(shown()), SIZE, vertices={"draw 0": Vertices(part.positions[:3], part.normals[:3])})


@pytest.mark.parametrize("reflected", [False, True])
def test_cpu_and_gpu_skinning_agree(reflected):
    player, renderer = ModelSkeletonPlayer.create(panel_artifact(reflected)), shared_renderer()
    renderer.admit({"a": asset_of(player.model)})
    (item,) = pose_objects(player.model, player.sample(BEND, 0.7), "a", placement=moved(scale=(1.5, 1, 0.8)))
    lights = (DirectionalLight((1, -2, -2)), PointLight((1, 3, 2), intensity=3))
    view = scene(replace(item, noise=Noise(0.2)), camera=Camera((2, 3, 5), (0, 1, 0)), lights=lights, shapes=(WALL,))
    gpu, cpu = (renderer.render(view, (128, 128), cpu_skinning=cpu) for cpu in (False, True))
    assert "color-cpu-double" in renderer.stats.pipelines
    assert changed_pixels(gpu, cpu, 1) == 0
    assert changed_pixels(gpu, renderer.render(replace(view, objects=()), (128, 128))) > 1000


@pytest.mark.parametrize("cpu_skinning", [False, True])
@pytest.mark.parametrize("skinned", [False, True])
def test_bind_pose_noise_stays_on_a_moving_surface_and_world_noise_does_not(skinned, cpu_skinning):
    renderer = holding(square(0, skinned=skinned))

    def surface(x, space):
        placing = {"palette": [moved(x)] * 2} if skinned else {"transform": moved(x)}
        frame = renderer.render(scene(shown(noise=Noise(0.2, space=space), **placing)), SIZE, cpu_skinning=cpu_skinning)
        return frame[16:48, int(16 + 16 * x) :][:, :32]

    assert surface(0, "bind").std() > 20
    assert changed_pixels(surface(0, "bind"), surface(0.5, "bind"), 1) == 0
    assert changed_pixels(surface(0, "world"), surface(0.5, "world"), 10) > 500


def test_the_bind_pose_is_taken_after_skinning_with_the_rest_pose():
    renderer, part = shared_renderer(), square(0, skinned=True)
    in_bone_space = replace(part, positions=100 * part.positions + (7, 0, 0))
    rest = np.array([moved(-0.07, scale=(0.01, 0.01, 0.01))] * 2)
    assert bind_positions(in_bone_space, rest) == pytest.approx(part.positions)
    renderer.admit({"a": Asset([square(0), in_bone_space], [Draw(0), Draw(1, rest, 0)], [unlit()])})
    rigid = renderer.render(scene(shown(0, noise=Noise(0.2))), SIZE)
    assert changed_pixels(rigid, renderer.render(scene(shown(1, palette=rest, noise=Noise(0.2))), SIZE), 1) == 0


def test_a_new_catalog_does_not_inherit_the_old_bind_pose():
    part, view = square(0), scene(shown(noise=Noise(0.2)))
    first = holding(part).render(view, SIZE)
    deeper = holding(replace(part, positions=part.positions - np.array([0, 0, 3]))).render(view, SIZE)
    assert changed_pixels(first, deeper, 10) > 500


@pytest.mark.parametrize("cpu_skinning", [False, True])
def test_the_heat_map_runs_from_blue_through_green_to_red(cpu_skinning):
    item = shown(palette=[IDENTITY] * 2, heat_joints=(1,))
    frame = holding(square(0, skinned=True)).render(scene(item), SIZE, cpu_skinning=cpu_skinning)
    assert [np.argmax(pixel(frame, 0, y)) for y in (0.9, 0, -0.9)] == [0, 1, 2]


def test_blended_objects_are_drawn_from_the_back():
    renderer = holding(square(0), material=unlit((1, 1, 1, 0.5), alphaMode="BLEND"))
    near, far = shown(0, moved(z=1), name="near", tint=(1, 0, 0)), shown(0, name="far", tint=(0, 0, 1))
    for order in ((near, far), (far, near)):
        assert pixel(renderer.render(scene(*order), SIZE), 0, 0) == pytest.approx([127.5, 0, 63.75], abs=1)
    as_given = renderer.render(scene(near, far, sort_blended=False), SIZE)
    assert pixel(as_given, 0, 0) == pytest.approx([63.75, 0, 127.5], abs=1)


def test_a_part_without_triangles_draws_nothing():
    renderer = holding(replace(square(0), triangles=np.zeros((0, 3), int)))
    assert not renderer.render(scene(shown(), lights=(DirectionalLight((0, -1, 0)),)), SIZE).any()
