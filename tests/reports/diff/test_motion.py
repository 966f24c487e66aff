import math

import numpy as np
import pytest

from rigc.reports.diff.changes import compare_artifacts
from support import rigs, shapes
from support.compiling import artifact_of
from support.gltf_builder import Gltf, Track, turn


def motion(old, new):
    return compare_artifacts(artifact_of(old), artifact_of(new))[1]


def rigid(mesh, **node):
    gltf = Gltf()
    gltf.node("part", mesh=gltf.mesh(gltf.primitive(**mesh)), **node)
    return gltf


def test_one_wrong_key_is_found_with_its_clip_and_time():
    def swaying(degrees):
        gltf = rigs.limb()
        keys = [turn("z", degrees if key == 37 else 0) for key in range(100)]
        gltf.clip("sway", Track(1, "rotation", np.arange(100) / 50, keys))
        return gltf

    found = motion(swaying(0), swaying(10))
    chord = 2 * math.hypot(1, 0.25) * math.sin(math.radians(5))
    assert (found.distance, found.pose, found.rest) == (pytest.approx(chord), "clip 'sway' at 0.74 s", 0)
    assert found.clips == {"bend": 0, "sway": found.distance}


def test_a_difference_between_keys():
    found = motion(rigs.limb(), rigs.limb(interpolation="STEP"))
    assert found.distance == pytest.approx(2 * math.hypot(1, 0.25) * math.sin(math.radians(22.5)))


def test_weights_show_in_probe_poses_when_there_is_no_clip():
    new = rigs.limb(clip=False)
    new.attribute("JOINTS_0")[-9:] = 0  # The top ring no longer follows the elbow.
    found = motion(rigs.limb(clip=False), new)
    assert found.rest == 0
    assert found.distance == found.probes == pytest.approx(2 * math.hypot(1, 0.25) * math.sin(math.radians(22.5)))


def test_a_morph_shape():
    new = rigs.limb(morph=True, clip=False)
    new.data(new.json["meshes"][0]["primitives"][0]["targets"][0]["POSITION"])[:] *= 0.5
    assert motion(rigs.limb(morph=True, clip=False), new).distance == pytest.approx(0.125, rel=1e-5)


def test_a_vertex_that_slides_along_the_surface():
    mesh = shapes.sheet(4, 4)
    mesh["positions"][5, 0] += 0.01
    assert motion(rigid(shapes.sheet(4, 4)), rigid(mesh)).distance == pytest.approx(0.01, rel=1e-4)


@pytest.mark.parametrize("lift", [0, 0.003])
def test_other_triangles_on_the_same_surface_are_no_move(lift):
    found = motion(rigid(shapes.sheet(2, 2)), rigid(shapes.sheet(23, 17), translation=[0, 0, lift]))
    assert (found.method, found.distance) == ("surface", pytest.approx(lift, abs=1e-7))


def test_another_order_of_loose_faces_is_no_move():
    mesh = shapes.tube(rings=3)
    faces = mesh["positions"][mesh["indices"]]
    old, new = (rigid({"positions": each.reshape(-1, 3)}) for each in (faces, faces[::-1] + 1e-5))
    assert motion(old, new).distance < 2e-5


def test_parts_that_coincide_at_rest_are_told_apart():
    def layers(order, rows):
        gltf = Gltf()
        joints = [gltf.node("root"), gltf.node("left", 0), gltf.node("right", 0)]
        sheets = [shapes.sheet(rows, 2) | rigs.chain_influences(np.full(2 * rows, joint), 3) for joint in order]
        gltf.node("both", mesh=gltf.mesh(*(gltf.primitive(**sheet) for sheet in sheets)), skin=gltf.skin(joints))
        gltf.clip("part", Track(1, "translation", [0, 1], [[0, 0, 0], [0, 0, 1]]))
        return gltf

    assert motion(layers([1, 2], 2), layers([2, 1], 3)).distance < 1e-6


def test_another_order_of_nodes_is_no_move():
    old, new = rigs.limb(3), rigs.limb(3)
    nodes = new.json["nodes"]
    nodes[1], nodes[2] = nodes[2], nodes[1]
    nodes[0]["children"], nodes[2]["children"], new.json["skins"][0]["joints"] = [2], [1], [0, 2, 1]
    for channel in new.json["animations"][0]["channels"]:
        channel["target"]["node"] = 3 - channel["target"]["node"]
    changes, found = compare_artifacts(artifact_of(old), artifact_of(new))
    assert (changes, found.distance) == ([], 0)


def test_without_a_mesh_joint_origins_are_measured():
    old, new = Gltf(), Gltf()
    rigs.add_joint_chain(old, 3, 1.0)
    rigs.add_joint_chain(new, 3, 1.25)
    found = motion(old, new)
    assert (found.method, found.distance) == ("nodes", pytest.approx(0.5))
    assert motion(old, rigs.limb()).distance == math.inf


def test_without_a_mesh_the_pose_is_named_too():
    def jumping(height):
        gltf = Gltf()
        rigs.add_joint_chain(gltf, 9, 1.0)
        gltf.clip("jump", Track(8, "translation", [0, 1, 2], [[0, 1, 0], [0, height, 0], [0, 1, 0]]))
        return gltf

    found = motion(jumping(2), jumping(3))
    assert (found.distance, found.pose) == (pytest.approx(1), "clip 'jump' at 1 s")
