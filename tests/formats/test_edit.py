"""An edited model must pass the independent reader, and pose as the same parts of the unedited one do."""

import numpy as np
import pytest

import rigc
from rigc.formats import edit
from rigc.formats.writer import write_artifact
from rigc.runtime.rest import with_rest_data
from support.compiling import model_of
from support.forgery import Forgery
from support.gltf_builder import Gltf, Track, turn

CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.float32)
SKINNED = {
    "JOINTS_0": np.array([[0, 1, 0, 0]] * 3, np.uint8),
    "WEIGHTS_0": np.array([[0.5, 0.5, 0, 0]] * 3, np.float32),
}


@pytest.fixture(scope="module")
def model():
    """Nodes: 0 prop (morphs), 1 hip, 2 knee, 3 body (skinned; two primitives), 4 statue (the body's mesh, rigid)."""
    gltf = Gltf()
    lifts = [{"POSITION": CORNERS * 0 + [0, 0, z]} for z in (1, 2)]
    morphed = [gltf.primitive(CORNERS + x, targets=lifts, extras={"x": x}) for x in (5, 7)]
    prop = gltf.node("prop", mesh=gltf.mesh(*morphed, weights=[0.25, 0]), extras={"tag": "prop"})
    hip = gltf.node("hip", translation=[0, 1, 0])
    knee = gltf.node("knee", hip, translation=[0, 1, 0], extras={"tag": "knee"})
    body = gltf.mesh(
        gltf.primitive(CORNERS, **SKINNED), gltf.primitive(CORNERS + 2, TEXCOORD_0=CORNERS[:, :2], **SKINNED)
    )
    gltf.node("body", mesh=body, skin=gltf.skin([hip, knee], skeleton=hip))
    gltf.node("statue", mesh=body, translation=[9, 0, 0])
    gltf.clip(
        "puff",
        Track(prop, "weights", [0, 1], [0, 0, 1, 0.5]),
        Track(hip, "translation", [0, 2], [[0, 1, 0], [4, 1, 0]]),
    )
    gltf.clip("kick", Track(knee, "rotation", [0, 0.5, 1], [turn([0, 0, 1], angle) for angle in (0, 90, 10)]))
    gltf.clip("slide", Track(prop, "translation", [0, 3], [[0, 0, 0], [3, 0, 0]]))
    return model_of(gltf)


def stored(model):
    return rigc.read_artifact(write_artifact(with_rest_data(model, collision=False))).model


def posed(model, clip, seconds=0.5):
    """(draws, 3, 3): every primitive here is one triangle."""
    return rigc.ModelSkeletonPlayer(model).sample(clip, seconds, False).positions().reshape(-1, 3, 3)


def test_clips_are_kept_in_the_order_given(model):
    edited = edit.select_clips(model, np.array([2, 0]))
    after = stored(edited.model)
    assert [clip.name for clip in after.clips.records] == ["slide", "puff"]
    assert edited.places.tolist() == [1, -1, 0, -1]
    assert after.clips.timeline_lengths.tolist() == [2, 2, 2]
    np.testing.assert_array_equal(posed(after, 0), posed(model, 2))
    np.testing.assert_array_equal(posed(after, 1), posed(model, 0))


def test_no_clip_leaves_no_key(model):
    clips = stored(edit.select_clips(model, np.zeros(0, np.intp)).model).clips
    assert (len(clips), len(clips.times), len(clips.rotations)) == (0, 0, 0)


def test_a_clip_without_its_tracks_stays_and_is_at_rest(model):
    after = stored(edit.select_tracks(model, np.array([2])).model)
    assert [(clip.track_count, clip.duration) for clip in after.clips.records] == [(0, 2), (1, 1), (0, 3)]
    np.testing.assert_array_equal(posed(after, 0), posed(model, None))
    np.testing.assert_array_equal(posed(after, 1), posed(model, 1))


def test_a_node_takes_its_mesh_and_tracks_with_it(model):
    edited = edit.select_nodes(model, np.arange(5) != 0)
    after = stored(edited.model)
    assert edited.origins.tolist() == [1, 2, 3, 4]
    assert (after.nodes.extras, after.skins.records[0].skeleton) == ({1: {"tag": "knee"}}, 0)
    assert (len(after.meshes), after.geometry.morph_positions, after.provenance.source_nodes) == (1, None, 4)
    for clip in (None, 0, 1, 2):
        np.testing.assert_array_equal(posed(after, clip), posed(model, clip)[2:])


def test_a_skin_goes_with_the_last_node_that_draws_it(model):
    after = stored(edit.select_nodes(model, np.array([1, 0, 0, 0, 1], bool)).model)
    assert (after.format.name, after.geometry.joints) == ("glb-rigid.1", None)
    np.testing.assert_array_equal(posed(after, 0), posed(model, 0)[[0, 1, 4, 5]])


@pytest.mark.parametrize("kept", [[1, 0, 1, 0, 1], [1, 1, 0, 1, 1]], ids=["a parent", "a drawn joint"])
def test_a_node_that_is_needed_cannot_go(model, kept):
    with pytest.raises(ValueError, match="cannot go"):
        edit.select_nodes(model, np.array(kept, bool))


def test_primitives_keep_their_morphs_and_extras(model):
    after = stored(edit.select_primitives(model, np.array([1, 2])).model)
    assert (after.geometry.primitives.extras, after.geometry.uv0) == ({0: {"x": 7}}, None)
    np.testing.assert_array_equal(posed(after, 0), posed(model, 0)[[1, 2, 4]])


def test_a_mesh_goes_with_its_last_primitive(model):
    after = stored(edit.select_primitives(model, np.array([3])).model)
    assert after.nodes.meshes.tolist() == [-1, -1, -1, 0, 0]
    np.testing.assert_array_equal(posed(after, 0), posed(model, 0)[[3, 5]])


def test_a_copied_mesh_is_drawn_as_its_origin(model):
    after = edit.select_meshes(model, np.array([1, 0, 1]), np.array([1, -1, -1, 2, 0])).model
    assert after.draws.primitives.tolist() == [2, 3, 4, 5, 0, 1]
    np.testing.assert_array_equal(posed(after, 0), posed(model, 0))


def test_a_part_of_the_rig_poses_without_geometry(model):
    rig = edit.select_nodes(edit.without_geometry(model), np.arange(5) < 3).model
    assert (len(rig.draws), len(rig.skins), rig.target_counts.tolist()) == (0, 0, [2, 0, 0])
    assert rig.clips.weights.tolist() == [0, 0, 1, 0.5]
    assert rig.nodes.morph_weights.tolist() == [0.25, 0]


def test_the_maps_lead_to_the_source_through_several_edits(model):
    once = edit.select_nodes(edit.select_clips(model, np.array([2, 1, 0])).model, np.arange(5) != 0).model
    twice = edit.select_nodes(edit.select_clips(once, np.array([1, 2])).model, np.arange(4) != 2).model
    assert (stored(once).source_clips, stored(once).provenance.node_sources) == ([2, 1, 0], (1, 2, 3, 4))
    assert (stored(twice).source_clips, stored(twice).provenance.node_sources) == ([1, 0], (1, 2, 4))


def test_a_map_that_changes_no_index_is_left_out(model):
    edited = edit.select_nodes(edit.select_clips(model, np.array([0, 1])).model, np.arange(5) != 4).model
    meta = Forgery(write_artifact(edited)).meta
    assert ["source_index" in clip for clip in meta["clips"]] == [False, False]
    assert not {"node_sources", "edits"} & set(meta["provenance"])
