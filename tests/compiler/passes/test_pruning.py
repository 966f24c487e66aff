"""--prune, --prune-nodes and --keep-nodes: what goes, what stays, and that `verify` would see anything else."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest

import rigc
from rigc.compiler.passes import pruning
from rigc.compiler.trim import attributes, materials, tracks
from rigc.formats.model import Attribute
from support import rigs, shapes
from support.compiling import compiled, finding_of, model_of
from support.gltf_builder import Track, turn
from support.project import graded, workspace
from support.trimming import player_of, positions_apart
from support.verifying import errors, verdict_of

here = pytest.fixture(workspace)

TANGENTS, UV0, UV1, COLORS = Attribute.TANGENTS, Attribute.UV0, Attribute.UV1, Attribute.COLORS
ALL = {"prune": True, "prune_nodes": True}


def laden(material=None, color=1.0):
    """A triangle with every optional attribute."""
    uvs = [[0, 0], [1, 0], [0, 1]]
    gltf = rigs.triangle(
        NORMAL=[[0, 0, 1]] * 3, TANGENT=[[1, 0, 0, 1]] * 3, TEXCOORD_0=uvs, TEXCOORD_1=uvs, COLOR_0=[[color] * 4] * 3
    )
    gltf.texture(shapes.checker())
    if material is not None:
        gltf.json["meshes"][0]["primitives"][0]["material"] = gltf.material(**material)
    return gltf


@pytest.mark.parametrize(
    ("material", "color", "left"),
    [
        (None, 1.0, 0),
        ({}, 0.5, COLORS),
        ({"texture": 0}, 1.0, UV0),
        ({"occlusionTexture": {"index": 0, "texCoord": 1}}, 1.0, UV0 | UV1),
        ({"emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"texCoord": 1}}}}, 1.0, UV0 | UV1),
        ({"normalTexture": {"index": 0}}, 1.0, UV0 | TANGENTS),
        ({"extensions": {"KHR_materials_clearcoat": {"clearcoatNormalTexture": {"index": 0}}}}, 1.0, UV0 | TANGENTS),
        ({"extensions": {"KHR_materials_anisotropy": {"anisotropyStrength": 1}}}, 1.0, UV0 | TANGENTS),
        ({"extensions": {"VENDOR_toon": {}}}, 1.0, UV0 | UV1 | TANGENTS),
    ],
)
def test_only_the_attributes_that_a_material_reads_stay(material, color, left):
    source = laden(material, color)
    model = model_of(source, prune=True)
    assert model.geometry.primitives.attributes.tolist() == [left]
    assert verdict_of(source, model).passed


def test_vertices_that_only_unread_uvs_told_apart_are_welded():
    source = rigs.limb(rings=2, sides=4)  # Its seam has a second column of vertices.
    assert len(model_of(source).geometry.positions) > 8
    tube = shapes.tube(2, 0.25, 2, 4)
    distinct = len(np.unique(np.hstack([tube["positions"], tube["NORMAL"]]).astype(np.float32) + 0, axis=0))
    assert len(model_of(source, prune=True).geometry.positions) == distinct < len(tube["positions"])


def face(empty=(0, 2), name="face"):
    """Target n of four moves the triangle 10 ** n along z, unless it is empty. "talk" sets it to (n + 1) / 10."""
    gltf = rigs.triangle(targets=[{"POSITION": [[0, 0, 0 if n in empty else 10**n]] * 3} for n in range(4)])
    gltf.json["meshes"][0] |= {"extras": {"targetNames": list("abcd")}, "weights": [0.5, 0.25, 0, 0]}
    gltf.json["nodes"][0]["name"] = name
    gltf.clip("talk", Track(0, "weights", [0, 1], [[0] * 4, [0.1, 0.2, 0.3, 0.4]]))
    return gltf


def depth(player, clip="talk"):
    return player.sample(clip, 1.0).positions()[0, 2]


@pytest.mark.parametrize("tolerance", [None, "1mm"])
def test_empty_morph_targets_go_with_their_names_and_weights(tolerance):
    player = player_of(face(), prune=True, tolerance=tolerance)
    assert player.model.meshes[0].extras == {"targetNames": ["b", "d"]}
    assert (depth(player), depth(player, None)) == pytest.approx((402, 2.5), abs=1e-3)
    assert verdict_of(face(), player.model).passed


def test_a_mesh_can_lose_all_its_targets():
    model = model_of(face(range(4)), prune=True)
    assert (model.geometry.morph_positions, len(model.clips.nodes), len(model.clips)) == (None, 0, 1)
    assert verdict_of(face(range(4)), model).passed


def test_borrowed_morph_tracks_find_the_targets_that_are_left():
    assert depth(player_of(face(), prune=True).with_clips(player_of(face(())))) == pytest.approx(402)
    assert depth(player_of(face((0, 1, 2))).with_clips(player_of(face(())))) == pytest.approx(400)
    assert depth(player_of(face((0, 1, 2)), prune=True).with_clips(player_of(face(), prune=True))) == pytest.approx(400)


def test_clips_that_have_lost_weights_which_the_rig_needs_are_refused():
    with pytest.raises(rigc.RigMismatchError, match=r"'face'.*--keep-nodes"):
        player_of(face(())).with_clips(player_of(face(), prune=True))
    kept = player_of(face(), prune=True, keep_nodes="face")
    assert depth(player_of(face(())).with_clips(kept)) == pytest.approx(432.1)


def painted(**last):
    """Three triangles, whose materials each have a copy of one image."""
    gltf = rigs.triangle()
    gltf.json["nodes"], gltf.json["meshes"], gltf.json["scenes"][0]["nodes"] = [], [], []
    for name, fields in (("a", {}), ("b", {}), ("c", last)):
        material = gltf.material(name, texture=gltf.texture(shapes.checker(), name=name), **fields)
        corners = np.eye(3) + len(gltf.json["nodes"])
        gltf.node(name, mesh=gltf.mesh(gltf.primitive(corners, TEXCOORD_0=np.eye(3, 2), material=material)))
    return gltf


@pytest.mark.parametrize(
    ("last", "keep", "left"),
    [({}, (), "a"), ({"roughness": 0.1}, (), "ac"), ({"extras": {"sound": 1}}, (), "ac"), ({}, ("a",), "ab")],
)
def test_equal_materials_become_one(last, keep, left):
    model = model_of(painted(**last), prune=True, keep_nodes=keep)
    assert [each["name"] for each in model.surfaces.materials] == list(left)
    assert [each["name"] for each in model.surfaces.textures] == list(left)
    assert verdict_of(painted(**last), model).passed


def walker(length=1.0, noise=0.0):
    """A limb with a socket, an IK target and an end bone. Two clips hold joint 1's place; only one turns it."""
    gltf = rigs.limb(rings=3, sides=3, clip=False)
    gltf.json["nodes"][1]["translation"] = [0, length, 0]
    gltf.node("socket", 1, translation=[0.1, 0, 0])
    target, end = gltf.node("ik", 0), gltf.node("end", 1, translation=[0, 1, 0])
    gltf.json["skins"] = []
    gltf.skin([target, 0, end, 1])
    gltf.attribute("JOINTS_0")[:] = np.array([1, 3])[gltf.attribute("JOINTS_0")]
    held = Track(1, "translation", [0, 1], [[0, length, 0], [noise, length, 0]])
    reach = Track(target, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
    gltf.clip("bend", held, reach, Track(1, "rotation", [0, 1], [turn("z", 0), turn("z", 90)]))
    gltf.clip("stand", held, Track(1, "rotation", [0], [turn("z", 0)]))
    return gltf


def driven(model, clip):
    span = model.clips.tracks(clip)
    return {(model.nodes.names[n], p) for n, p in zip(model.clips.nodes[span], model.clips.paths[span], strict=True)}


@pytest.mark.parametrize(("noise", "stays"), [(0, False), (3e-7, False), (2e-5, True)])
def test_a_track_goes_only_if_no_clip_moves_its_property(noise, stays):
    model = model_of(walker(noise=noise), prune=True)
    assert driven(model, 1) == {("joint1", 1), *[("joint1", 0)] * stays}
    assert verdict_of(walker(noise=noise), model).passed


def test_a_track_stays_if_the_clips_of_another_file_move_its_property():
    result = rigc.compile_model(walker().glb(), {"prune": True}, clips=[walker(1.5).glb()])
    assert ("joint1", 0) in driven(rigc.read_artifact(result.artifact).model, 1)


def test_a_clip_keeps_a_track_and_a_file_of_clips_alone_keeps_all():
    source = rigs.limb(clip=False)
    source.clip("pose", *(Track(joint, "scale", [0, 2], np.ones((2, 3))) for joint in (0, 1)))
    model = model_of(source, prune=True)
    assert (len(model.clips.nodes), model.clips.records[0].duration) == (1, 2)
    del source.json["nodes"][2]["mesh"], source.json["nodes"][2]["skin"]
    assert compiled(source, **ALL).content_id == compiled(source).content_id


@pytest.mark.parametrize(("rig", "donor"), [({}, ALL), (ALL, {}), (ALL, ALL)])
def test_clips_pass_between_rigs_as_if_neither_were_pruned(rig, donor):
    expected = player_of(walker(1.5)).with_clips(player_of(walker()))
    assert positions_apart(expected, player_of(walker(1.5))) > 0.4
    assert positions_apart(expected, player_of(walker(1.5), **rig).with_clips(player_of(walker(), **donor))) < 1e-6


def test_clips_that_have_lost_a_node_which_carries_something_in_the_rig_are_refused():
    armed = walker()
    armed.node("flag", armed.find("ik"), mesh=armed.mesh(armed.primitive(np.eye(3))))
    with pytest.raises(rigc.RigMismatchError, match="'ik'"):
        player_of(armed).with_clips(player_of(walker(), **ALL))


@pytest.mark.parametrize("tolerance", [None, "1mm"])
def test_nodes_that_move_nothing_go_unless_they_are_named(tolerance):
    result = compiled(walker(), **ALL, keep_nodes=["sock*"], tolerance=tolerance)
    player = rigc.ModelSkeletonPlayer.create(result.artifact)
    assert player.model.nodes.names == ["joint0", "joint1", "limb", "socket"]
    assert player.model.skins.joints.tolist() == [0, 1]
    assert player.sample("bend", 1.0).node_worlds[3, :3, 3] == pytest.approx([0, 1.1, 0], abs=1e-3)
    (said,) = [each.message for each in result.findings if each.code == "DATA_PRUNED"]
    assert all(part in said for part in ("TEXCOORD_0", "2 tracks", '"ik"', '"end"'))
    assert verdict_of(walker(), player.model).passed


def test_a_glob_that_matches_nothing_is_a_warning():
    assert "'socket'" in finding_of(compiled(walker(), keep_nodes="Socket"), "NODE_GLOB_UNMATCHED", "warning").message


def test_required_joints_stay_through_a_build(here):
    walker().save("models/a.glb")
    config = '[options]\nprune_nodes = true\nkeep_nodes = "limb"\n[budget]\nrequired_joints = [{}]\n'
    for required in ("socket", "end"):
        here.configure(config.format(f'"{required}"'))
        here.run("compile")
        assert rigc.read_artifact("out/a.rig").model.nodes.names[3:] == [required]
    assert graded(here.json("validate", "out")) == graded(here.json("verify", "out", "--no-render")) == set()


@pytest.mark.parametrize(
    ("module", "name", "fault", "source", "code"),
    [
        (attributes, "_unread_by", lambda _: UV0, lambda: laden({"texture": 0}), "VERIFY_ATTRIBUTE"),
        (
            attributes,
            "_unread_by",
            lambda _: TANGENTS,
            lambda: laden({"normalTexture": {"index": 0}}),
            "VERIFY_ATTRIBUTE",
        ),
        (attributes, "_all_white", lambda _: np.ones(1, bool), lambda: laden(color=0.5), "VERIFY_ATTRIBUTE"),
        (materials, "_content", lambda *_: b"", lambda: painted(roughness=0.1), "VERIFY_MATERIAL"),
        (tracks, "_with_record", lambda fewer, *_: fewer, walker, "VERIFY_STRUCTURE"),
    ],
)
def test_verify_sees_a_pass_that_takes_too_much(monkeypatch, module, name, fault, source, code):
    monkeypatch.setattr(module, name, fault)
    assert code in errors(verdict_of(source(), **ALL))


def test_verify_sees_a_dropped_track_that_moved(monkeypatch):
    monkeypatch.setattr(tracks, "_NOISE", (0.01,))
    monkeypatch.setattr(tracks, "MOST_MOVE", 1)
    assert "VERIFY_POSITION" in errors(verdict_of(walker(noise=0.001), prune=True))


def test_verify_sees_a_dropped_target_that_had_deltas():
    assert "VERIFY_STRUCTURE" in errors(verdict_of(face((0,)), model_of(face(), prune=True)))


def test_verify_sees_that_a_named_node_was_not_spared(monkeypatch):
    monkeypatch.setattr(pruning, "named_nodes", lambda model, _: np.arange(len(model.nodes)) == 0)
    assert "VERIFY_STRUCTURE" in errors(verdict_of(walker(), prune_nodes=True, keep_nodes="socket"))


def test_verify_sees_a_dropped_joint_that_had_weight():
    source = walker()
    source.attribute("JOINTS_0")[0] = 2
    source.attribute("WEIGHTS_0")[0] = 1, 0, 0, 0
    assert "VERIFY_STRUCTURE" in errors(verdict_of(source, model_of(walker(), prune_nodes=True)))


def test_verify_allows_nothing_that_was_not_asked_for():
    model = model_of(walker(), **ALL)
    for edit in model.provenance.edits:
        undeclared = replace(model, provenance=msgspec.structs.replace(model.provenance, edits=(edit,)))
        assert not verdict_of(walker(), undeclared).passed
