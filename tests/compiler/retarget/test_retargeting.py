"""--add-clips. A rig's own clip of the shared motion is the answer that a retargeted one is held to."""

import re
import tomllib
from dataclasses import replace

import numpy as np
import pytest

import rigc
from support import rigs
from support.compiling import codes, finding_of
from support.gltf_builder import Gltf, Track, turn
from support.humanoids import CENTIMETRES, LIMBS, TIMES, Human, about, affine

SECONDS = np.linspace(0, 1, 47)  # Mostly between keys.
MIXAMO = Human(prefix="mixamorig:", armature=CENTIMETRES, binds_in_armature=True)
READY_PLAYER_ME = Human(arms_down=50, legs=1.1, twists=True)
Z_UP = affine(about("xz", [90, 37]), (4, -2, 1), 2.54)
LOOSE = ("foot.L", "foot.R")


def added(character, *donors, **options):
    files = [(each.gltf() if isinstance(each, Human) else each).glb() for each in (character, *donors)]
    return rigc.compile_model(files[0], {"profile": "wide", **options}, add_clips=files[1:])


def played(character, donor, seconds=SECONDS, **options):
    """The poses of the character's own clip, and of the retargeted one."""
    result = added(character, donor, **options)
    assert result.ok, result.findings
    player = rigc.ModelSkeletonPlayer.create(result.artifact)
    return player.sample_many(0, seconds), player.sample_many(1, seconds)


def degrees_off(character, own, retargeted, limbs=LIMBS):
    starts, ends = np.transpose([[character.node(part) for part in limb] for limb in limbs])
    first, second = (
        each.node_worlds[:, ends, :3, 3] - each.node_worlds[:, starts, :3, 3] for each in (own, retargeted)
    )
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(first, second), axis=2), (first * second).sum(axis=2))).max()


def degrees_turned(character, own, retargeted, parts):
    nodes = [character.node(part) for part in parts]
    first, second = (each.node_worlds[:, nodes, :3, :3] for each in (own, retargeted))
    cosines = (3 * (first * second).sum(axis=(2, 3)) / (first * first).sum(axis=(2, 3)) - 1) / 2
    return np.degrees(np.arccos(cosines.clip(-1, 1))).max()


@pytest.mark.parametrize("interpolation", ["LINEAR", "STEP", "CUBICSPLINE"])
@pytest.mark.parametrize(
    "changes",
    [
        pytest.param({}, id="its own rig"),
        pytest.param(
            {"scheme": "unreal", "axes": "random", "armature": CENTIMETRES, "placement": Z_UP},
            id="other names, bone axes, units and up axis",
        ),
    ],
)
def test_a_rig_of_the_same_shape_gets_the_clip_back(changes, interpolation):
    donor = Human(interpolation=interpolation)
    own, retargeted = played(replace(donor, **changes), donor)
    assert np.abs(own.positions() - retargeted.positions()).max() < 1e-5


@pytest.mark.parametrize(
    ("character", "donor"),
    [
        pytest.param(MIXAMO, replace(MIXAMO, prefix="mixamorig1_", mesh=False, rest_at=0.3), id="posed donor"),
        pytest.param(replace(MIXAMO, rest_at=0.7), Human(axes="world", mesh=False, skin=False), id="posed character"),
        pytest.param(Human(prefix="Character1_"), Human(prefix="mixamorig", axes="random"), id="prefixes"),
    ],
)
def test_the_same_shape_is_found_whatever_the_files_rest_in(character, donor):
    own, retargeted = played(character, donor)
    assert np.abs(own.positions() - retargeted.positions()).max() < 1e-5


@pytest.mark.parametrize(
    ("character", "donor"),
    [
        pytest.param(READY_PLAYER_ME, MIXAMO, id="Mixamo on Ready Player Me"),
        pytest.param(MIXAMO, replace(READY_PLAYER_ME, mesh=False, skin=False), id="and back, from nodes alone"),
        pytest.param(READY_PLAYER_ME, replace(MIXAMO, mesh=False, rest_at=0.2), id="a posed skin without a mesh"),
        pytest.param(
            Human("unreal", spine=5, arms_down=45, axes="random", twists=True, rest_at=0.6),
            replace(MIXAMO, prefix="mixamorig1_", rest_at=0.1),
            id="both posed, onto a longer spine",
        ),
        pytest.param(Human("blender", spine=2, legs=0.6, loose=LOOSE), Human("unreal", spine=5), id="loose feet"),
        pytest.param(MIXAMO, Human("blender", legs=0.7, loose=LOOSE, placement=Z_UP), id="from loose feet, Z up"),
        pytest.param(
            Human("rigify", twists=True, loose=("thigh.L", "thigh.R", "shoulder.L", "shoulder.R", "arm.L", "arm.R")),
            replace(MIXAMO, interpolation="CUBICSPLINE"),
            id="Rigify's deforming bones",
        ),
        pytest.param(
            Human("numbers", vrm=0, axes="world", placement=affine(about("y", 180))), READY_PLAYER_ME, id="VRM 0"
        ),
        pytest.param(READY_PLAYER_ME, Human("numbers", vrm=1, axes="world"), id="from VRM 1"),
    ],
)
def test_another_rig_makes_the_same_motion(character, donor):
    own, retargeted = played(character, donor)
    assert degrees_off(character, own, retargeted) < 1.5  # Shorter legs have another slant at the knee.
    parts = ["hips", "head", "hand.L", "hand.R", "foot.L", "foot.R", "arm.L", "thigh.R"]
    assert degrees_turned(character, own, retargeted, parts) < 3
    assert degrees_off(character, own, retargeted, [("hips", "neck")]) < 3
    if "numbers" not in (character.scheme, donor.scheme):
        assert degrees_off(character, own, retargeted, [("index2.L", "index3.L"), ("thumb1.R", "thumb2.R")]) < 3
    # Both travel by their legs' length, and no joint leaves its place on the body.
    gaps = (own.node_worlds - retargeted.node_worlds)[:, 1 : len(character.parts) + 1, :3, 3]
    assert np.abs(gaps[:, 0, ::2]).max() < 0.01
    assert np.abs(gaps - gaps[:, :1])[:, [character.node(end) - 1 for _, end in LIMBS]].max() < 0.025
    assert np.abs(gaps[:, 0, 1]).max() < 0.07  # Upwards the feet decide, which are not to scale.


@pytest.mark.parametrize(("axes", "most_degrees"), [("bone", 1), ("random", 20)])
def test_a_donor_that_is_only_a_frame_of_its_clip_is_read_as_well_as_can_be(axes, most_degrees):
    donor = replace(MIXAMO, axes=axes, mesh=False, skin=False, rest_at=0.2)
    own, retargeted = played(READY_PLAYER_ME, donor)
    assert degrees_off(READY_PLAYER_ME, own, retargeted) < 1
    assert degrees_turned(READY_PLAYER_ME, own, retargeted, ["hips", "hand.L", "foot.R", "arm.R"]) < most_degrees
    assert np.abs(own.node_worlds - retargeted.node_worlds)[:, 1, :3, 3].max() < 0.04
    assert "RETARGET_POSE_GUESSED" in codes(added(READY_PLAYER_ME, donor), "warning")


def test_the_lowest_point_is_where_the_donors_is():
    character = replace(READY_PLAYER_ME, legs=1, clip=None).gltf()
    character.attribute("POSITION")[:, 2] *= 2  # Long feet, which would dip into the floor.
    ours = rigc.ModelSkeletonPlayer.create(added(character, MIXAMO).artifact).sample_many(0, SECONDS)
    theirs, _ = played(MIXAMO, MIXAMO)
    assert ours.positions()[..., 1].min(axis=1) == pytest.approx(theirs.positions()[..., 1].min(axis=1), abs=0.005)


def sunk(human):
    """Its hips rest at the origin, and its clip walks on the floor through it."""
    gltf = human.gltf()
    gltf.json["nodes"][1]["translation"] = [0, 0, 0]
    return gltf


@pytest.mark.parametrize(("character", "metres"), [(READY_PLAYER_ME, 0.09), (MIXAMO, 1e-5)], ids=["other", "same"])
def test_a_rig_that_rests_below_its_floor_neither_floats_nor_sinks(character, metres):
    donor = replace(MIXAMO, mesh=False, skin=False)
    for pair in ((character, sunk(donor)), (sunk(character), donor), (sunk(character), sunk(donor))):
        own, retargeted = played(*pair)
        assert np.abs(own.node_worlds - retargeted.node_worlds)[:, 1, :3, 3].max() < metres


def resting_away(human, shift):
    """Its clip stays where it was."""
    gltf = human.gltf()
    gltf.json["nodes"][1]["translation"] = np.add(gltf.json["nodes"][1]["translation"], shift).tolist()
    return gltf


@pytest.mark.parametrize("character", [READY_PLAYER_ME, Human()], ids=["other", "same"])
@pytest.mark.parametrize("has_mesh", [True, False])
@pytest.mark.parametrize("shift", [(0, 0, 0), (1, 0, 0), (0, 0, -3), (0, 0.15, 0), (0, -0.15, 0), (0, 2, 0)], ids=str)
def test_clips_that_a_displaced_rest_pose_shifts_are_warned_of(character, has_mesh, shift):
    character, donor = (replace(each, mesh=has_mesh, skin=has_mesh) for each in (character, Human()))
    for pair in ((character, resting_away(donor, shift)), (resting_away(character, shift), donor)):
        own, retargeted = played(*pair)
        gap = np.linalg.norm((own.node_worlds - retargeted.node_worlds)[:, 1, :3, 3].mean(axis=0))
        assert codes(added(*pair), "warning") == ({"RETARGET_DISPLACED"} if gap > 0.05 else set())


def test_the_warning_gives_the_way_and_the_distance():
    result = added(Human(clip=None), resting_away(Human(), (3, 0.2, 4)))
    assert re.search(r"5 m beside and 2\d(\.\d)? cm below", finding_of(result, "RETARGET_DISPLACED", "warning").message)


def test_figures_that_stand_elsewhere_with_their_clips_are_not_displaced():
    placed = replace(READY_PLAYER_ME, placement=Z_UP)
    for pair in ((placed, MIXAMO), (MIXAMO, placed), (replace(placed, clip=None), MIXAMO), (placed, READY_PLAYER_ME)):
        assert codes(added(*pair), "warning") == set()


def test_steps_stay_steps_on_another_rig():
    character, donor = (replace(each, interpolation="STEP") for each in (READY_PLAYER_ME, MIXAMO))
    assert degrees_off(character, *played(character, donor, TIMES[1:] - 0.002)) < 1


def test_sides_that_are_named_the_wrong_way_round_are_told_by_the_feet():
    gltf = READY_PLAYER_ME.gltf()
    for node in gltf.json["nodes"]:
        node["name"] = node["name"].replace("Left", "*").replace("Right", "Left").replace("*", "Right")
    assert degrees_off(READY_PLAYER_ME, *played(gltf, MIXAMO)) < 1
    assert "RETARGET_SIDES_SWAPPED" in codes(added(gltf, MIXAMO), "info")


def test_too_few_matches_give_a_map_that_works_once_filled_in():
    character = Human("numbers", arms_down=45, legs=0.8)
    error = finding_of(added(character, MIXAMO), "RETARGET_TOO_FEW_JOINTS")
    assert "'mixamorig:LeftUpLeg'" in error.message
    table = tomllib.loads(error.hint.partition("\n")[2])["options"]["joint_map"]
    assert table == dict.fromkeys(character.names.values(), "")
    for part in {part for limb in LIMBS for part in limb} | {"hips", "spine3", "head"}:
        table[character.names[part]] = MIXAMO.names[part].removeprefix("mixamorig:")
    own, retargeted = played(character, MIXAMO, joint_map=table)
    assert degrees_off(character, own, retargeted) < 1
    assert degrees_turned(character, own, retargeted, ["head", "hips"]) < 1


def test_the_map_wins_and_unmatched_joints_rest_and_are_listed():
    joint_map = {"Head": "", "Nose": "Head", "Neck": "Nape"}
    result = added(READY_PLAYER_ME, MIXAMO, joint_map=joint_map)
    player = rigc.ModelSkeletonPlayer.create(result.artifact)
    resting = [READY_PLAYER_ME.node(part) for part in ("head", "twist.L")]
    assert (player.sample(1, 0.3).rotations[resting] == player.sample().rotations[resting]).all()
    listed = finding_of(result, "RETARGET_UNMATCHED", "info").message
    assert all(name in listed for name in ("'Head'", "'LeftForeArmTwist'", "'mixamorig:Head'"))
    faults = finding_of(result, "JOINT_MAP_UNMATCHED", "warning").message
    assert ("'Nose'" in faults, "'Nape'" in faults) == (True, True)


def test_an_uneven_scale_is_kept_along_other_axes_or_reported():
    donor, turned = Human(axes="world", clip=None).gltf(), Gltf()
    donor.clip("Squash", Track(1, "scale", [0, 1], [[1, 1, 1], [2, 0.5, 1]]))
    assert codes(added(Human(axes="random"), donor), "warning") == {"RETARGET_STRETCH_INEXACT"}

    donor = tail(["Base", "Tip"], 1, 0)
    donor.clip("Squash", Track(0, "scale", [0, 1], [[1, 1, 1], [2, 0.5, 1]]))
    turned.node("Tip", turned.node("Base", translation=[0, 1, 0], rotation=turn("z", 90)), translation=[1, 0, 0])
    result = added(turned, donor)
    assert codes(result, "warning") == set()
    assert rigc.ModelSkeletonPlayer.create(result.artifact).sample(0, 1).scales[0] == pytest.approx([0.5, 2, 1])


@pytest.mark.parametrize(("node", "scale"), [(0, [1, 1.5, 0.8]), (3, [1.6, 1, 1])], ids=["armature", "spine"])
def test_limbs_point_right_below_an_uneven_scale(node, scale):
    character = Human(arms_down=45, loose=LOOSE)
    stretched = character.gltf()
    stretched.json["nodes"][node]["scale"] = scale
    (own, _), (_, retargeted) = played(character, MIXAMO), played(stretched, MIXAMO)
    assert degrees_off(character, own, retargeted) < 1


def test_a_joint_that_rests_stretched_stays_so_on_a_rig_that_is_otherwise_the_donors():
    character, crown = Human(mesh=False, skin=False).gltf(), Human().node("crown")
    character.json["nodes"][crown]["scale"] = [1, 2, 1]
    _, retargeted = played(character, Human())
    assert retargeted.scales[:, crown] == pytest.approx(np.tile([1, 2, 1], (len(SECONDS), 1)))


def test_two_joints_may_follow_one():
    own, retargeted = played(READY_PLAYER_ME, MIXAMO, joint_map={"LeftForeArmTwist": "LeftForeArm"})
    assert degrees_turned(READY_PLAYER_ME, own, retargeted, ["forearm.L", "twist.L", "hand.L"]) < 1


def test_a_part_that_hangs_from_nothing_goes_with_the_body():
    character = replace(READY_PLAYER_ME, loose=("crown",))
    gltf = character.gltf()
    gltf.json["nodes"][character.node("crown")]["name"] = "Hat"
    own, retargeted = played(gltf, MIXAMO, TIMES)
    gaps = (own.node_worlds - retargeted.node_worlds)[:, [character.node("crown"), character.node("head")], :3, 3]
    assert np.abs(gaps[:, 0] - gaps[:, 1]).max() < 1e-3


def test_a_mesh_that_is_named_after_a_limb_is_no_joint():
    character, donor = Human("blender", arms_down=45), Human("blender", legs=0.8).gltf()
    donor.json["nodes"][character.node("hand.L")]["name"] = "Claw"
    donor.node("Hand.L", mesh=donor.mesh(donor.primitive(np.eye(3))))
    assert degrees_off(character, *played(character, donor)) < 10


def tail(names, length, rest_turn):
    gltf, parent = Gltf(), None
    for name in names:
        parent = gltf.node(name, parent, translation=[0, length, 0], rotation=turn("z", rest_turn))
    return gltf


def test_a_creature_follows_by_name_and_travels_by_its_size():
    donor, character = tail(["Base", "Tail_1", "Tail_2"], 1, 0), tail(["rig:base", "rig:tail1", "rig:tail2"], 3, 10)
    donor.clip(
        "Wag",
        Track(0, "translation", [0, 1], [[0, 1, 0], [2, 1, 0]]),
        Track(1, "rotation", [0, 1], [turn("x", 0), turn("x", 90)]),
    )
    player = rigc.ModelSkeletonPlayer.create(added(character, donor).artifact)
    base, middle, tip = player.sample("Wag", 1).node_worlds[:, :3, 3]
    assert base == pytest.approx([6, 3, 0], abs=1e-4)
    assert np.array([middle - base, tip - middle]) == pytest.approx(np.array([[0, 3, 0], [0, 0, 3]]), abs=1e-4)


@pytest.mark.parametrize("rest_turn", [0, 10], ids=["same", "other"])
@pytest.mark.parametrize(("start", "warnings"), [(4, set()), (0, {"RETARGET_DISPLACED"})])
def test_a_creature_that_rests_away_from_its_clip_is_warned_of(rest_turn, start, warnings):
    names = ["Base", "Middle", "Tip"]
    donor = tail(names, 1, 0)
    donor.json["nodes"][0]["translation"] = [4, 1, 0]
    donor.clip("Go", Track(0, "translation", [0, 1], [[start, 1, 0], [start, 1, 2]]))
    character = tail(names, 1, 0)
    character.json["nodes"][1]["rotation"] = turn("z", rest_turn)
    assert codes(added(character, donor), "warning") == warnings


def with_face(human, targets, **fields):
    gltf = human.gltf()
    mesh = gltf.mesh(gltf.primitive(np.eye(3), targets=[{"POSITION": np.eye(3)}] * targets), **fields)
    face = gltf.node("Face", human.node("head"), mesh=mesh)
    gltf.clip("Smile", Track(face, "weights", [0, 1], np.outer([0, 1], np.ones(targets))))
    return gltf


def test_morph_tracks_follow_their_node_or_are_reported():
    character, donor = replace(READY_PLAYER_ME, clip=None), replace(MIXAMO, clip=None)
    player = rigc.ModelSkeletonPlayer.create(added(with_face(character, 2), with_face(donor, 2)).artifact)
    assert player.sample("Smile.2", 0.25).morph_weights.tolist() == [0.25, 0.25]
    lost = added(with_face(character, 3), with_face(donor, 2))
    assert "'Face'" in finding_of(lost, "RETARGET_MORPHS_LEFT_OUT", "warning").message
    orders = (with_face(character, 2, extras={"targetNames": list(names)}) for names in ("ab", "ba"))
    assert "RETARGET_MORPHS_LEFT_OUT" in codes(added(*orders), "warning")


def test_a_clip_that_moves_no_joint_leaves_the_character_at_rest():
    face = rigs.triangle(targets=[{"POSITION": np.eye(3)}])
    face.clip("Smile", Track(0, "weights", [0, 1], [0, 1]))
    nothing_follows = dict.fromkeys(READY_PLAYER_ME.names.values(), "")
    for result in (added(READY_PLAYER_ME, face), added(READY_PLAYER_ME, MIXAMO, joint_map=nothing_follows)):
        player = rigc.ModelSkeletonPlayer.create(result.artifact)
        assert (player.sample(1, 0.5).positions() == player.sample().positions()).all()


def test_clips_are_appended_in_order_under_free_names_before_other_edits():
    small = rigs.limb()
    result = added(small, small, small, Gltf())
    (name,) = rigc.ModelSkeletonPlayer.create(added(small).artifact).clip_names
    assert rigc.ModelSkeletonPlayer.create(result.artifact).clip_names == [name, f"{name}.2", f"{name}.3"]
    assert "file 3" in finding_of(result, "RETARGET_NO_CLIPS", "warning").message
    assert rigc.ModelSkeletonPlayer.create(added(small, small, drop_clips=[name]).artifact).clip_names == [f"{name}.2"]


@pytest.mark.parametrize("name", ["mesh2motion_human_male.glb", "quaternius_Man_Adventurer.glb", "vrm0_robot.vrm"])
def test_the_mannequins_clips_play_on_the_corpus(corpus, name):
    donor = corpus / "gdquest_mannequiny.glb"
    results = [
        rigc.compile_model(donor, {"fit": True}),
        rigc.compile_model(corpus / name, {"fit": True}, add_clips=[donor]),
    ]
    theirs, ours = (rigc.ModelSkeletonPlayer.create(result.artifact) for result in results)
    words = {
        "m": "upperarm_l lowerarm_l hand_l thigh_r calf_r foot_r",
        "q": "UpperArm.L LowerArm.L Hand.L UpperLeg.R LowerLeg.R Foot.R",
        "v": "upper_arm.L lower_arm.L hand.L upper_leg.R lower_leg.R foot.R",
    }[name[0]]
    facing = [-1, 1, -1] if name.endswith(".vrm") else 1
    height, their_height = np.ptp(ours.sample().positions()[:, 1]), 1.795
    for clip in theirs.clip_names:
        times = np.linspace(0, theirs.duration(clip), 8)
        poses, bones = (theirs.sample_many(clip, times), ours.sample_many(clip, times)), []
        for each, joints in zip(poses, ("upperarm.l lowerarm.l hand.l thigh.r calf.r foot.r", words), strict=True):
            steps = np.diff([each.node_world(joint)[:, :3, 3] for joint in joints.split()], axis=0)[[0, 1, 3, 4]]
            bones.append(steps / np.linalg.norm(steps, axis=2, keepdims=True))
        assert (bones[0] * facing * bones[1]).sum(axis=2).min() > np.cos(np.radians(10))
        their_lowest, lowest = (each.positions()[..., 1].min(axis=1) for each in poses)
        assert lowest / height == pytest.approx(their_lowest / their_height, abs=0.03)
