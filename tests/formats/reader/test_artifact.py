"""Artifacts with a true checksum and a true content id, whose content breaks one rule."""

import contextlib
import math
import random

import numpy as np
import pytest

from rigc import ArtifactError, read_artifact
from rigc.formats.census import Census
from rigc.formats.layout import SECTIONS
from support import golden
from support.faults import put
from support.forgery import Forgery

NAN, ALL = math.nan, np.s_[:]
MALFORMED, INDEX, NOT_FINITE = "ARTIFACT_MALFORMED", "ARTIFACT_INDEX", "ACCESSOR_INVALID_FLOAT"


@pytest.fixture
def puppet():
    """Nodes 0 to 2 are joints, 3 draws the skinned limb (42 vertices) and 4 the rigid block (24)."""
    return Forgery(golden.artifact_path("every_section").read_bytes())


def refused_as(forgery):
    with pytest.raises(ArtifactError) as caught:
        read_artifact(forgery.sealed())
    return caught.value.code


def test_a_forgery_without_a_change_is_accepted(puppet):
    assert read_artifact(puppet.sealed()).content_id == golden.content_ids()["every_section"]


@pytest.mark.parametrize(
    ("joints", "weights", "code"),
    [
        ((0, 1, 0, 0), (NAN, 0.5, 0, 0), NOT_FINITE),
        ((0, 1, 0, 0), (1.25, -0.25, 0, 0), "ACCESSOR_WEIGHTS_NEGATIVE"),
        ((0, 1, 0, 0), (0.5, 0.4995, 0, 0), "ACCESSOR_WEIGHTS_NON_NORMALIZED"),
        ((0, 0, 0, 0), (0, 0, 0, 0), "ACCESSOR_WEIGHTS_NON_NORMALIZED"),
        ((0, 3, 0, 0), (0.5, 0.5, 0, 0), "ACCESSOR_JOINTS_INDEX_OOB"),
        ((0, 0, 0, 3), (1, 0, 0, 0), "ACCESSOR_JOINTS_INDEX_OOB"),
        ((1, 0, 0, 1), (0.5, 0, 0, 0.5), "ACCESSOR_JOINTS_INDEX_DUPLICATE"),
    ],
)
def test_influence_rule(puppet, joints, weights, code):
    puppet["JNTS"][20], puppet["WGTS"][20] = joints, weights
    assert refused_as(puppet) == code


# What is wrong: (section, where, value, code).
ARRAY_FAULTS = {
    "joint twice": ("JOIN", 2, 1, "DUPLICATE_ELEMENTS"),
    "joint is no node": ("JOIN", 2, 5, INDEX),
    "joint under another root": ("JOIN", 2, 3, "SKIN_NO_COMMON_ROOT"),
    "inverse bind NaN": ("IBMS", (1, 0), NAN, NOT_FINITE),
    "inverse bind singular": ("IBMS", (1, 0), 0, "IBM_SINGULAR"),
    "inverse bind huge": ("IBMS", (1, 3), 2e6, "NUMERIC_BUDGET"),
    "position huge": ("POSN", (0, 0), -2e6, "NUMERIC_BUDGET"),
    "position NaN": ("POSN", (0, 0), NAN, NOT_FINITE),
    "translation huge": ("NTRS", (4, 0), 2e6, "NUMERIC_BUDGET"),
    "world matrix huge": ("NTRS", np.s_[:3, 7:], 1000, "NUMERIC_BUDGET"),
    "rotation not unit": ("NTRS", (4, 6), 2, "ROTATION_NON_UNIT"),
    "rest morph weight NaN": ("NWGT", 0, NAN, NOT_FINITE),
    "parent is no node": ("NODE", (1, 0), 5, INDEX),
    "cycle": ("NODE", (1, 0), 2, "NODE_LOOP"),
    "own parent": ("NODE", (4, 0), 4, "NODE_LOOP"),
    "mesh is absent": ("NODE", (4, 1), 2, INDEX),
    "root is no node": ("ROOT", 0, -1, INDEX),
    "root has a parent": ("ROOT", 0, 1, "SCENE_NON_ROOT_NODE"),
    "root twice": ("ROOT", ALL, 0, "DUPLICATE_ELEMENTS"),
    "material is absent": ("PRIM", (0, 1), 2, INDEX),
    "unknown attribute": ("PRIM", (1, 2), 64, MALFORMED),
    "negative vertex count": ("PRIM", (1, 3), -1, MALFORMED),
    "vast vertex count": ("PRIM", (1, 3), 2**31 - 1, "RESOURCE_LIMIT"),
    "targets not the mesh's": ("PRIM", (1, 5), 1, MALFORMED),
    "draw on another node": ("DRAW", (1, 0), 2, INDEX),
    "skin is absent": ("DRAW", (0, 2), 1, INDEX),
    "skin on a rigid primitive": ("DRAW", (1, 2), 0, "NODE_SKIN_WITH_NON_SKINNED_MESH"),
    "corner in the next primitive": ("INDX", (0, 0), 42, INDEX),
    "unused vertices": ("INDX", ALL, (0, 1, 2), MALFORMED),
    "normal not unit": ("NORM", 0, 0, "ACCESSOR_VECTOR3_NON_UNIT"),
    "normal NaN": ("NORM", 0, NAN, "ACCESSOR_VECTOR3_NON_UNIT"),
    "tangent not unit": ("TANG", 0, (2, 0, 0, 1), "ACCESSOR_VECTOR3_NON_UNIT"),
    "tangent sign": ("TANG", (0, 3), 0.5, "ACCESSOR_INVALID_SIGN"),
    "colour on a primitive without": ("COLR", 50, 1, MALFORMED),
    **{f"{tag} NaN": (tag, 0, NAN, NOT_FINITE) for tag in ("UV_0", "UV_1", "COLR", "MPOS", "MNRM", "MTAN")},
    **{f"{tag} infinite": (tag, 0, math.inf, NOT_FINITE) for tag in ("TIME", "KTRA", "KROT", "KSCL", "KWGT")},
    "track on no node": ("TRAK", (0, 0), 5, INDEX),
    "unknown path": ("TRAK", (0, 1), 4, INDEX),
    "unknown interpolation": ("TRAK", (0, 2), 3, INDEX),
    "timeline is absent": ("TRAK", (0, 3), 9, INDEX),
    "two tracks on one property": ("TRAK", np.s_[:2, 0], 1, "ANIMATION_DUPLICATE_TARGETS"),
    "morph track without morphs": ("TRAK", (2, 0), 4, "ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS"),
    "empty timeline": ("TLEN", 0, 0, INDEX),
    "negative time": ("TIME", 0, -1, "ACCESSOR_ANIMATION_INPUT_NEGATIVE"),
    "equal times": ("TIME", np.s_[:2], 0.5, "ACCESSOR_ANIMATION_INPUT_NON_INCREASING"),
    "key not unit": ("KROT", 0, (0, 0, 0, 2), "ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION"),
    "bounds NaN": ("BNDS", (0, 0), NAN, "ARTIFACT_BOUNDS"),
    "influence bounds empty": ("IBOX", 1, 0, "ARTIFACT_BOUNDS"),
    "vertex outside the bounds": ("POSN", (50, 1), 9, "ARTIFACT_BOUNDS"),
    "bounds ignore the rest morph": ("NWGT", 0, 1, "ARTIFACT_BOUNDS"),
    "collision vertex moved": ("CVTX", (3, 1), 7, "ARTIFACT_COLLISION"),
    "collision vertex NaN": ("CVTX", (3, 1), NAN, "ARTIFACT_COLLISION"),
    "collision corner past the end": ("CIDX", (0, 0), 66, "ARTIFACT_COLLISION"),
    "image damaged": ("IMGS", np.s_[50:54], 0xAA, "ARTIFACT_IMAGE"),
}


@pytest.mark.parametrize(("tag", "where", "value", "code"), ARRAY_FAULTS.values(), ids=ARRAY_FAULTS)
def test_false_array(puppet, tag, where, value, code):
    puppet[tag][where] = value
    assert refused_as(puppet) == code


@pytest.mark.parametrize(
    ("pointer", "value", "code"),
    [
        ("/skins/0/joint_count", 0, "SKIN_JOINT_LIMIT"),
        ("/skins/0/joint_count", 65, "SKIN_JOINT_LIMIT"),
        ("/skins", [{"source_index": 0, "joint_count": 1}] * 17, "MODEL_SKIN_LIMIT"),
        ("/skins", [{"source_index": 0, "joint_count": 52}] * 5, "MODEL_JOINT_LIMIT"),
        ("/skins", [], MALFORMED),
        ("/skins/0/skeleton", 1, "SKIN_SKELETON_INVALID"),
        ("/skins/0/skeleton", 3, "SKIN_SKELETON_INVALID"),
        ("/skins/0/skeleton", 5, INDEX),
        ("/node_extras", {"5": 1}, INDEX),
        ("/node_names/0", 7, MALFORMED),
        ("/meshes/0/target_count", 2**31 - 1, "RESOURCE_LIMIT"),
        ("/clips/0/duration", 0.5, MALFORMED),
        ("/clips/0/track_count", 2**31 - 1, "RESOURCE_LIMIT"),
        ("/materials/0/normalTexture/index", 2, INDEX),
        ("/materials/0/alphaMode", "SOMETIMES", MALFORMED),
        ("/textures/0/source", 2, INDEX),
        ("/textures/0/sampler", 1, INDEX),
        ("/images/0/width", 8, "ARTIFACT_IMAGE"),
        ("/images/0/width", 2**30, "RESOURCE_LIMIT"),
        ("/images/0/mime_type", "image/jpeg", "ARTIFACT_IMAGE"),
        ("/images/0/sha256", "not a hash", MALFORMED),
        ("/provenance/source_nodes", 6, MALFORMED),
        ("/provenance/merged_draws", [[[0, 0, 0]]], MALFORMED),
        ("/meshes/0/dropped_targets", [2], MALFORMED),
        ("/meshes/0/dropped_targets", [1, 0], MALFORMED),
        ("/skins/0/added_joints", 4, MALFORMED),
        ("/clips/0/rest_tracks", [[0]], MALFORMED),
        ("/clips/0/rest_tracks", [[], [5], [], []], MALFORMED),
        ("/provenance/accuracy", {"tolerance": 0.001, "measured": 0.002}, MALFORMED),
    ],
)
def test_false_metadata(puppet, pointer, value, code):
    put(puppet.meta, pointer, value)
    assert refused_as(puppet) == code


@pytest.mark.parametrize("text", [b"", b"{", b"[]", b"{}", b'{"\xff":1}', b'{"x":' + b"[" * 100_000], ids=len)
def test_metadata_that_is_not_the_record(puppet, text):
    puppet.meta = text
    assert refused_as(puppet) == MALFORMED


@pytest.mark.parametrize("field", [field for field in Census.__struct_fields__ if field != "engine_bytes"])
@pytest.mark.parametrize("change", [-1, 1])
def test_false_census(puppet, field, change):
    puppet.meta["census"][field] += change
    assert refused_as(puppet) == "ARTIFACT_CENSUS"


@pytest.mark.parametrize("name", ["rigid", "skinned", "wide", "no_mesh"])
@pytest.mark.parametrize("change", [-1e-3, 1e-3])
def test_false_rest_bounds(name, change):
    for where in np.ndindex(2, 3):
        forgery = Forgery(golden.artifact_path(name).read_bytes())
        forgery["BNDS"][where] += change
        assert refused_as(forgery) == "ARTIFACT_BOUNDS"


@pytest.mark.parametrize("tag", [tag for tag in SECTIONS if tag != "META"])
@pytest.mark.parametrize("change", [-1, 1])
def test_a_section_one_row_short_or_over(puppet, tag, change):
    puppet[tag] = np.resize(puppet[tag], (len(puppet[tag]) + change, puppet[tag].shape[1]))
    assert refused_as(puppet) in {MALFORMED, INDEX, "DUPLICATE_ELEMENTS"}


def test_a_section_that_nothing_calls_for():
    forgery = Forgery(golden.artifact_path("rigid").read_bytes())
    forgery["WGTS"] = np.zeros((24, 4))
    assert refused_as(forgery) == MALFORMED


def test_collision_wound_inside_out(puppet):
    puppet["CIDX"] = puppet["CIDX"][:, [0, 2, 1]]
    assert refused_as(puppet) == "ARTIFACT_COLLISION"


def test_joints_outside_the_scene():
    forgery = Forgery(golden.artifact_path("skinned").read_bytes())
    forgery["ROOT"] = [2]
    assert refused_as(forgery) == "NODE_SKIN_NO_SCENE"


@pytest.mark.parametrize(("scale", "code"), [(0, "POSE_SINGULAR"), (-1, "SKIN_MIXED_ORIENTATION")])
def test_rest_orientation_binds_the_portable_format_only(scale, code):
    """The first joint's vertices keep the bounds true, whatever the second joint's scale along X."""
    forgery = Forgery(golden.artifact_path("skinned").read_bytes())
    forgery["NTRS"][1, 7] = scale
    assert refused_as(forgery) == code
    forgery.name, forgery.number = "glb-wide.1", 7
    forgery.meta["census"]["gpu_bytes"] += (65_536 - 4_096) * 64
    assert read_artifact(forgery.sealed()).format.number == 7


@pytest.mark.parametrize(
    ("name", "label", "code"),
    [
        ("wide", ("glb-skinned.1", 6), "SKIN_JOINT_LIMIT"),
        ("skinned", ("glb-rigid.1", 5), MALFORMED),
        ("rigid", ("glb-skinned.1", 6), MALFORMED),
    ],
)
def test_content_under_another_formats_name(name, label, code):
    forgery = Forgery(golden.artifact_path(name).read_bytes())
    forgery.name, forgery.number = label
    assert refused_as(forgery) == code


def test_extreme_values_raise_nothing_but_artifact_errors(puppet):
    chance, outcomes = random.Random(2), []
    for _ in range(600):
        values = puppet[chance.choice(list(puppet))].reshape(-1)
        extremes = (NAN, 3e38, -1e-45, 0, -1) if values.dtype.kind == "f" else (0, 1, -1, 2**31 - 1, -(2**31))
        at = chance.randrange(len(values))
        original, values[at] = values[at], np.array(chance.choice(extremes)).astype(values.dtype)
        with contextlib.suppress(ArtifactError):
            outcomes.append(read_artifact(puppet.sealed()))
        values[at] = original
    assert 0 < len(outcomes) < 600
