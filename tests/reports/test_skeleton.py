import pytest

from rigc.reports.skeleton import skeleton_findings, skeleton_of
from support import rigs
from support.compiling import model_of
from support.gltf_builder import Gltf, turn


def findings(gltf, reference=None, tolerance=1e-4, **options):
    found = skeleton_findings(
        model_of(gltf, **options), skeleton_of(model_of(reference or rigs.limb(3))), "ref", tolerance
    )
    return [(finding.code, finding.name, finding.count) for finding in found], " ".join(f.message for f in found)


def changed(node, **fields):
    gltf = rigs.limb(3)
    gltf.json["nodes"][node] |= fields
    return gltf


def wrapped(name, **fields):
    gltf = rigs.limb(3)
    gltf.json["scenes"][0]["nodes"].remove(0)
    gltf.node(name, children=[0], **fields)
    return gltf


def test_the_same_rig_under_another_mesh_armature_or_unit_passes():
    assert findings(rigs.limb(3, rings=2, clip=False))[0] == []
    assert findings(wrapped("Armature.001"), wrapped("Armature"))[0] == []
    assert findings(rigs.limb(3), unit_scale=0.01)[0] == []
    assert findings(changed(1, rotation=[0, 0, 0, -1]))[0] == []


def test_a_joint_that_only_the_skin_lacks_is_still_there():
    gltf = rigs.limb(2)
    gltf.node("joint2", 1, translation=[0, 1, 0])
    assert findings(gltf)[0] == []


def test_names():
    assert findings(changed(2, name="tip"))[0] == [
        ("SKELETON_JOINT_MISSING", "joint2", 1),
        ("SKELETON_JOINT_EXTRA", "tip", 1),
    ]


def test_parents():
    gltf = changed(2, translation=[0, 2, 0])
    gltf.json["nodes"][0]["children"] += gltf.json["nodes"][1].pop("children")
    codes, message = findings(gltf)
    assert codes == [("SKELETON_PARENT_DIFFERS", "joint2", 1)]
    assert "the parent 'joint0', but the parent 'joint1' in ref" in message


@pytest.mark.parametrize(
    ("gltf", "joint", "words"),
    [
        (changed(1, translation=[0, 1.002, 0]), "joint1", "moved 2 mm"),
        (changed(1, rotation=list(map(float, turn("y", 30)))), "joint1", "turned 30°"),
        (changed(2, scale=[1, 1.5, 1]), "joint2", "scaled by 50.0%"),
        (wrapped("Armature", scale=[2, 2, 2]), "joint0", "scaled by 100.0%"),
    ],
)
def test_a_rest_pose_fault_is_reported_once_where_it_is(gltf, joint, words):
    codes, message = findings(gltf)
    assert codes == [("SKELETON_REST_DIFFERS", joint, 1)]
    assert words in message


def test_the_tolerance_is_in_metres():
    assert findings(changed(1, translation=[0, 1.002, 0]), tolerance=0.003)[0] == []
    assert findings(changed(1, translation=[0, 1.002, 0]), unit_scale=0.01)[0] == []


def test_a_bare_rig_can_be_the_reference():
    bare = Gltf()
    rigs.add_joint_chain(bare, 4, 1.0, bare.node("Armature"))
    assert findings(rigs.limb(4), bare)[0] == []
    assert findings(rigs.limb(3), bare)[0] == [("SKELETON_JOINT_MISSING", "joint3", 1)]
