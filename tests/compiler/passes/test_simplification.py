import numpy as np
import pytest

import rigc
from support import rigs, shapes
from support.compiling import codes, compiled, corners, finding_of, model_of, triangle_set
from support.gltf_builder import Gltf, Track, turn
from support.levels import arm, ball, gap_between, open_edges, player_of, prop, surface_of


def count(model):
    return len(model.geometry.triangles)


def test_a_flat_sheet_becomes_two_triangles_with_no_error():
    model = model_of(prop(shapes.sheet(9, 9), textured=True), simplify="1mm")
    assert count(model) == 2
    assert sorted(model.geometry.positions[:, :2].tolist()) == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert model.provenance.simplified.full_triangles == 128
    assert model.provenance.simplified.error < 1e-6


def test_the_distance_holds_in_the_clip_at_times_that_the_compiler_did_not_choose():
    full, fewer = player_of(arm()), player_of(arm(), simplify="2cm")
    gaps = [gap_between(surface_of(full, 0, seconds), surface_of(fewer, 0, seconds)) for seconds in (0.37, 0.99)]
    assert 0.01 < max(gaps) <= 0.02
    assert max(gaps) == pytest.approx(fewer.level_errors[0], rel=0.1)
    assert 16 < count(fewer.model) < 128  # At rest, two rings would do.


def test_only_the_poses_that_a_model_has_cost_triangles():
    def still():
        gltf = arm(clip=False)
        gltf.clip("slide", Track(0, "translation", [0, 1], [[0, 0, 0], [5, 0, 0]]))
        return gltf

    assert count(model_of(still(), simplify="2cm")) == 16
    assert count(model_of(arm(clip=False), simplify="2cm")) > 32  # The probes.
    lent = rigc.compile_model(still().glb(), {"simplify": "2cm"}, clips=[arm().glb()])
    assert lent.census.triangles > 32


def test_a_brief_pose_among_many_is_held_too():
    """Far more unlike poses than are weighed, all of the other joint, so only the final measure can find it."""

    def source():
        gltf = rigs.limb(3, rings=19, sides=6, clip=False)
        random, times = np.random.default_rng(0), np.arange(200) / 30
        turns = [turn(random.normal(size=3), random.uniform(60, 120)) for _ in times]
        gltf.clip("flail", Track(1, "rotation", times, turns, "STEP"))
        gltf.clip("nod", Track(2, "rotation", [0, 0.03], [turn("z", 0), turn("z", 12)]))
        return gltf

    full, fewer = player_of(source()), player_of(source(), simplify="1cm")
    assert gap_between(surface_of(full, "nod", 1), surface_of(fewer, "nod", 1)) <= 0.01
    assert count(fewer.model) < count(full.model)


def test_a_morph_target_is_a_pose():
    sheet = shapes.sheet(9, 9)
    peak = np.zeros((81, 3))
    peak[40, 2] = 0.3
    geometry = model_of(prop(sheet | {"targets": [{"POSITION": peak}]}), simplify="1cm").geometry
    assert geometry.positions[geometry.morph_positions[:, 2] > 0].tolist() == [[0.5, 0.5, 0]]
    assert 8 < len(geometry.triangles) < 40


def test_the_largest_instance_of_a_mesh_decides():
    small, both = prop(ball()), prop(ball())
    both.node(mesh=0, scale=[4, 4, 4], translation=[9, 0, 0])
    assert count(model_of(both, simplify="40cm")) == count(model_of(small, simplify="10cm"))


@pytest.mark.parametrize("normals", ["smooth", "faceted"])
def test_a_closed_surface_stays_closed_and_faces_outwards(normals):
    mesh = ball(13, 18) | ({"NORMAL": None} if normals == "faceted" else {})
    player = player_of(prop(mesh), simplify="15cm")
    surface = surface_of(player)
    assert len(surface) < len(mesh["indices"]) / 3
    assert open_edges(surface) == []
    assert (np.linalg.det(surface) > 0).all()
    faces = np.cross(surface[:, 1] - surface[:, 0], surface[:, 2] - surface[:, 0])
    assert (np.einsum("tk,tck->tc", faces, corners(player.model, "normals")) > 0).all()


def test_no_triangle_crosses_a_uv_seam():
    model = model_of(prop(ball(13, 18), textured=True), simplify="15cm")
    assert count(model) < 200
    assert np.ptp(corners(model, "uv0")[:, :, 0], axis=1).max() < 0.6


def test_a_painted_line_stays_on_a_flat_sheet():
    sheet = shapes.sheet(9, 9)
    stripe = np.repeat(sheet["positions"][:, :1] == 0.5, 3, axis=1).astype(float)
    geometry = model_of(prop(sheet | {"COLOR_0": stripe}), simplify="1mm").geometry
    assert set(geometry.positions[:, 0].tolist()) == {0, 0.375, 0.5, 0.625, 1}
    assert len(geometry.triangles) == 8


@pytest.mark.parametrize("parts", ["primitives", "meshes"])
def test_no_crack_opens_between_the_parts_of_a_surface(parts):
    mesh = ball(13, 18)
    halves = [mesh | {"indices": each} for each in np.array_split(mesh["indices"], 2)]
    gltf = prop(*halves) if parts == "meshes" else Gltf()
    if parts == "primitives":
        gltf.node(mesh=gltf.mesh(*(gltf.primitive(**each, material=gltf.material()) for each in halves)))
    surface = surface_of(player_of(gltf, simplify="15cm"))
    assert len(surface) < len(mesh["indices"]) / 2
    assert open_edges(surface) == []


def test_no_crack_opens_between_palettes():
    source = rigs.limb(70, rings=141, sides=4)
    full, fewer = player_of(source, fit=True), player_of(source, fit=True, simplify="5cm")
    assert len(fewer.model.skins) > 1
    assert count(fewer.model) < count(full.model) / 2
    heights = {end[1] for edge in open_edges(surface_of(fewer)) for end in edge}
    assert heights == {0, 70}


def test_blended_triangles_keep_their_order():
    gltf = Gltf()
    layers = [shapes.sheet(4, 4)["positions"] + (0, 0, depth) for depth in (2, 0, 1)]
    indices = np.concatenate([shapes.grid_triangles(4, 4) + 16 * number for number in range(3)])
    glass = gltf.material(alphaMode="BLEND")
    gltf.node(mesh=gltf.mesh(gltf.primitive(np.concatenate(layers), indices, material=glass)))
    assert corners(model_of(gltf, simplify="1mm"), "positions")[:, 0, 2].tolist() == [2, 2, 0, 0, 1, 1]


def test_a_distance_that_nothing_meets_leaves_the_mesh_whole_with_a_note():
    result = compiled(prop(ball()), simplify="1um")
    assert "1um" in finding_of(result, "SIMPLIFY_KEPT_WHOLE", "info").message
    assert result.content_id == compiled(prop(ball())).content_id


def test_a_model_without_a_surface_compiles():
    no_area = {"positions": [[0, 0, 0], [0, 0, 0], [1, 0, 0]], "indices": [0, 1, 2] * 2, "NORMAL": [[0, 1, 0]] * 3}
    options = {"simplify": "1%", "max_triangles": 9, "lods": ("2%",)}
    assert count(model_of(prop(no_area), **options)) == 1
    assert compiled(prop(), **options).ok


def test_max_triangles_comes_close_and_reports_the_distance():
    source = prop(ball(13, 18))
    result, fewer = compiled(source, max_triangles=100), player_of(source, max_triangles=100)
    assert 90 <= count(fewer.model) <= 100
    gap = gap_between(surface_of(player_of(source)), surface_of(fewer))
    assert gap == pytest.approx(fewer.level_errors[0], rel=0.1)
    assert f"{100 * fewer.level_errors[0]:.3g} cm" in finding_of(result, "MESH_SIMPLIFIED", "info").message
    assert compiled(source, max_triangles=1000).content_id == compiled(source).content_id


def test_a_count_that_cannot_be_met_is_a_warning():
    result = compiled(prop(shapes.sheet(4, 4), shapes.box()), max_triangles=1)
    assert "and 1 were asked for" in finding_of(result, "SIMPLIFY_TOO_MANY_TRIANGLES", "warning").message


def test_where_a_count_and_a_distance_cannot_both_hold_the_count_does():
    source = prop(ball(13, 18))
    strict = compiled(source, simplify="1mm", max_triangles=100)
    loose = compiled(source, simplify="30cm", max_triangles=100)
    assert (codes(strict, "warning"), codes(loose, "warning")) == ({"SIMPLIFY_BEYOND_DISTANCE"}, set())
    assert loose.census.triangles == compiled(source, simplify="30cm").census.triangles < strict.census.triangles <= 100


def test_levels_leave_the_mesh_alone_and_one_that_saves_little_is_left_out():
    options = {"lods": "10cm, 2cm,2.01cm"}
    model, plain = model_of(arm(), **options), model_of(arm())
    assert np.array_equal(corners(model, "positions"), corners(plain, "positions"))
    first, second = model.geometry.levels
    assert first.error <= 0.02 < second.error <= 0.1
    assert "2.01cm" in finding_of(compiled(arm(), **options), "LEVEL_LEFT_OUT", "info").message


def test_a_level_is_within_its_distance_of_the_full_mesh_when_that_is_simplified_too():
    full, player = player_of(arm()), player_of(arm(), simplify="1cm", lods=("5cm",))
    gap = gap_between(surface_of(full, 0, 1), surface_of(player.at_level(1), 0, 1))
    assert gap <= player.level_errors[1] <= 0.05


def test_rounding_keeps_the_triangles_of_each_level():
    exact, lossy = (player_of(arm(), lods=("3cm",), **more).at_level(1) for more in ({}, {"tolerance": "1um"}))
    assert triangle_set(surface_of(exact), 2) == triangle_set(surface_of(lossy), 2)


def test_too_many_poses_are_thinned_with_a_warning(monkeypatch):
    monkeypatch.setattr("rigc.compiler.simplify.poses.MOST_MATRICES", 10)
    assert codes(compiled(arm(), simplify="2cm"), "warning") == {"SIMPLIFY_FEWER_POSES"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"simplify": "0mm"}, "above zero"),
        ({"simplify": "3"}, "not a distance"),
        ({"max_triangles": 0}, "at least 1"),
        ({"lods": "1%,,2%"}, "not a distance"),
        ({"lods": ("1%", "0%")}, "above zero"),
        ({"lods": (1, 2)}, "list of distances"),
        ({"lods": ("1%",) * 9}, "8 at most"),
    ],
)
def test_a_bad_option_is_refused_by_its_cause(options, words):
    with pytest.raises(rigc.OptionError, match=words):
        rigc.CompileOptions(**options)
