"""--merge-draws: fewer draws, the same poses, and that `verify` would see anything else."""

from dataclasses import replace

import numpy as np
import pytest

import rigc
from rigc.compiler.passes import merging
from rigc.compiler.trim import batches, draws
from support import rigs, shapes
from support.compiling import compiled, finding_of, model_of
from support.gltf_builder import Track, turn
from support.trimming import player_of, positions_apart
from support.verifying import errors, verdict_of

MERGE = {"merge_draws": True}
ALL = MERGE | {"prune": True, "prune_nodes": True}


def add_part(gltf, name, parent, material=0, **fields):
    box = gltf.primitive(**shapes.box(), material=material)
    placed = {"translation": [0.5, 0.2, 0], "rotation": turn([1, 2, 3], 40)} | fields
    return gltf.node(name, parent, mesh=gltf.mesh(box, name=name), **placed)


def add_sleeve(gltf, frame=None, joints=(1, 0), **fields):
    """A second skinned mesh, whose own skin lists the joints in another order and expects positions in `frame`."""
    frame = np.eye(4) if frame is None else frame
    tube = shapes.tube(2, 0.4, 3, 4)
    tube |= rigs.chain_influences(1.5 - tube["positions"][:, 1], 2)
    tube["positions"] = (tube["positions"] - frame[:3, 3]) / frame[0, 0]
    skin = gltf.skin(joints, np.linalg.inv(gltf.world_matrices()[list(joints)]) @ frame)
    gltf.node("sleeve", mesh=gltf.mesh(gltf.primitive(**tube, material=0, **fields)), skin=skin)
    return gltf


def knight(joints=2, rings=5, **options):
    """A limb with a sword under a socket, and a shield that is mirrored and stretched."""
    gltf = rigs.limb(joints, rings=rings, sides=4, textured=True, **options)
    add_part(gltf, "sword", gltf.node("socket", 1, translation=[0, 0.5, 0.1]))
    add_part(gltf, "shield", 0, scale=[-1, 2, 0.5])
    return gltf


def merged_like_before(source, count, **options):
    """The merged player, once it has been held to the unmerged one and to the source."""
    before, after = player_of(source, **options), player_of(source, **(MERGE | options))
    assert len(after.model.draws) == count
    assert positions_apart(before, after) < 2e-6
    assert errors(verdict_of(source, after.model)) == set()
    return after


@pytest.mark.parametrize("options", [{}, {"unit_scale": 0.5, "collision": True}, {"prune": True, "prune_nodes": True}])
@pytest.mark.parametrize("normal_map", [False, True])
def test_skinned_and_rigid_parts_become_one_draw(normal_map, options):
    player = merged_like_before(add_sleeve(knight(normal_map=normal_map)), 1, **options)
    assert [player.model.nodes.names[node] for node in player.model.skins.joints][2:] == ["sword", "shield"]


def test_a_mirrored_part_still_faces_outwards():
    player = player_of(knight(), **MERGE)
    positions, normals, _ = player.sample("bend", 0.5).vertices()
    a, b, c = positions[player.model.geometry.triangles.T]
    assert (np.einsum("ij,ij->i", np.cross(b - a, c - a), normals[player.model.geometry.triangles[:, 0]]) > 0).all()


def test_it_keeps_a_tolerance():
    lossy = player_of(add_sleeve(knight()), **ALL, tolerance="1mm")
    assert 0 < positions_apart(player_of(add_sleeve(knight())), lossy) <= 1e-3
    assert verdict_of(add_sleeve(knight()), lossy.model).passed


def test_skins_that_differ_by_a_frame_become_one_and_others_do_not():
    frame = np.diag([0.01, 0.01, 0.01, 1])
    frame[:3, 3] = 1, 2, 3
    assert len(merged_like_before(add_sleeve(knight(), frame), 1).model.skins) == 1
    source = add_sleeve(knight())
    source.data(source.json["skins"][1]["inverseBindMatrices"])[0, 0, 3] += 0.001
    assert len(merged_like_before(source, 2).model.skins) == 2


def test_a_part_without_colours_becomes_white():
    tinted = add_sleeve(knight(), COLOR_0=np.full((15, 4), 0.5))
    assert set(merged_like_before(tinted, 1).model.geometry.colors.ravel().tolist()) == {0.5, 1}


def test_parts_follow_clips_that_the_compiler_never_saw():
    donor = knight()
    spin = [turn("x", 0), turn("x", 120)]
    donor.clip("twirl", *(Track(donor.find(name), "rotation", [0, 1], spin) for name in ("socket", "shield")))
    for rig, lender in ((ALL, {}), ({}, ALL), (ALL, ALL)):
        assert (
            positions_apart(player_of(donor), player_of(knight(), **rig).with_clips(player_of(donor, **lender))) < 2e-6
        )


def test_the_parts_need_no_partner_in_a_file_of_clips():
    player = player_of(knight(), **MERGE).with_clips(player_of(rigs.limb()))
    assert positions_apart(player, player_of(knight())) < 2e-6


def test_a_part_with_the_name_of_its_joint_still_finds_its_track():
    source = knight()
    source.json["nodes"][source.find("shield")]["name"] = "joint0"
    source.clip("raise", Track(len(source.json["nodes"]) - 1, "translation", [0, 1], [[0, 0, 0], [0, 3, 0]]))
    assert positions_apart(player_of(source), player_of(source, **MERGE).with_clips(player_of(source))) < 2e-6


@pytest.mark.parametrize(("glob", "count"), [("sw*", 2), ("socket", 2), ("joint1", 1), ("s[wh]*", 3), ("limb", 2)])
def test_named_parts_stay_apart(glob, count):
    merged_like_before(knight(), count, keep_nodes=glob)


def test_blended_and_morphed_meshes_are_left_alone():
    glassy = knight()
    glassy.json["materials"][0]["alphaMode"] = "BLEND"
    assert compiled(glassy, **MERGE).content_id == compiled(glassy).content_id
    assert merged_like_before(knight(morph=True), 2).model.geometry.primitives.target_counts.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("scale", "profile", "count"),
    [([0, 0, 0], "portable", 2), ([0, 0, 0], "wide", 1), ([-1, 1, 1], "wide", 2), ([1, 2, 1], "wide", 2)],
)
def test_a_part_stays_rigid_if_a_skin_could_not_follow_its_scale(scale, profile, count):
    source = knight()
    source.clip("change", Track(source.find("socket"), "scale", [0, 1], [[1, 1, 1], scale], "STEP"))
    merged_like_before(source, count, profile=profile)


def test_parts_join_only_while_the_palette_has_room():
    source = knight(63, rings=64, clip=False)
    assert merged_like_before(source, 2).model.skins.records[0].joint_count == 64
    assert "--profile wide" in finding_of(compiled(source, **MERGE), "DRAWS_MERGED", "info").message
    merged_like_before(source, 1, profile="wide")


def test_joints_without_weight_make_room():
    source = knight(64, clip=False)
    assert len(merged_like_before(source, 1).model.nodes) == len(source.json["nodes"])
    assert "to make room" in finding_of(compiled(source, **MERGE), "DRAWS_MERGED", "info").message


def test_a_split_skin_gets_one_draw_for_each_palette():
    source = rigs.limb(70, rings=141, sides=3, textured=True)
    source.json["meshes"][0]["primitives"] *= 2
    assert len(model_of(source, fit=True).draws) == 4
    merged_like_before(source, 2, fit=True)


def test_the_primitives_of_a_rigid_mesh_merge_and_it_stays_shared():
    source = rigs.crate(morph=False)
    source.json["meshes"][0]["primitives"].append(source.primitive(np.eye(3), material=0))
    source.node("twin", mesh=0, translation=[3, 0, 0])
    assert len(merged_like_before(source, 2).model.meshes) == 1


def test_a_mesh_that_is_also_drawn_elsewhere_stays_there():
    source = knight()
    source.node("spare", mesh=source.json["nodes"][source.find("sword")]["mesh"], translation=[3, 0, 0])
    merged_like_before(source, 2)


def test_an_exported_model_poses_as_the_source():
    exported = rigc.export_glb(compiled(add_sleeve(knight()), **ALL).artifact)
    assert positions_apart(player_of(exported), player_of(add_sleeve(knight()))) < 2e-6


@pytest.mark.parametrize(
    ("name", "fault", "code"),
    [
        ("_following", lambda real, part, place: real(part, 1), "VERIFY_POSITION"),
        ("_moved", lambda real, part, matrix: real(part, matrix * 1.001), "VERIFY_POSITION"),
        ("_moved", lambda real, part, matrix: replace(real(part, matrix), triangles=part.triangles), "VERIFY_WINDING"),
        (
            "_moved",
            lambda real, part, matrix: real(part, matrix).with_arrays(normals=part.arrays["normals"]),
            "VERIFY_ATTRIBUTE",
        ),
        ("_end_to_end", lambda real, parts: real(parts[:-1]), "VERIFY_TRIANGLES"),
    ],
)
def test_verify_sees_a_wrong_merge(monkeypatch, name, fault, code):
    real = getattr(draws, name)
    monkeypatch.setattr(draws, name, lambda *given: fault(real, *given))
    assert code in errors(verdict_of(knight(), **MERGE))


def test_verify_sees_what_should_not_have_been_merged(monkeypatch):
    monkeypatch.setattr(batches, "_look", lambda *_: 0)
    monkeypatch.setattr(batches, "is_blended", lambda *_: False)
    monkeypatch.setattr(merging, "spared_nodes", lambda model, _: np.zeros(len(model.nodes), bool))
    painted, glassy = knight(), knight()
    add_part(painted, "hat", 1, painted.material("felt"))
    glassy.json["materials"][0]["alphaMode"] = "BLEND"
    for source, globs, words in (
        (painted, (), "another material"),
        (glassy, (), "blended"),
        (knight(), "sword", "keep"),
    ):
        assert words in verdict_of(source, **MERGE, keep_nodes=globs).findings[0].message
