from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest

from rigc.formats.limits import PORTABLE, WIDE
from rigc.runtime.scene.presentation import (
    Box,
    Camera,
    Capsule,
    DirectionalLight,
    Lines,
    MeshObject,
    Noise,
    Plane,
    PointLight,
    Presentation,
    PresentationError,
    Shape,
    Sphere,
)
from rigc.runtime.scene.presentation_checks import DrawNeeds, check_presentation, draw_needs

ORIGIN = (0, 0, 0)
IDENTITY = np.eye(3, 4)
MIRROR = IDENTITY * (-1, 1, 1, 1)
NEEDS = {"a": [DrawNeeds(np.array([0, 2])), DrawNeeds(None, targets=2), DrawNeeds(np.array([0]))]}
EMPTY = Presentation(Camera((0, 0, 5), ORIGIN))
RIGID = MeshObject("box", "a", 1, IDENTITY)


def skinned(*palette, name="arm", draw=0):
    return MeshObject(name, "a", draw, IDENTITY, np.array(palette))


def refusal(profile=PORTABLE, **fields):
    try:
        check_presentation(replace(EMPTY, **fields), NEEDS, profile)
    except PresentationError as error:
        return str(error)
    return None


def test_the_format_is_four_only_if_something_is_skinned():
    assert replace(EMPTY, objects=(RIGID,)).format == EMPTY.format == 3
    assert replace(EMPTY, objects=(RIGID, skinned(*[IDENTITY] * 3))).format == 4


def test_only_weighted_joints_are_needed():
    needs = draw_needs(np.array([[5, 9, 0, 0], [2, 5, 0, 0]]), np.array([[1, 0, 0, 0], [0.5, 0.5, 0, 0]]), 0)
    assert needs.joints.tolist() == [2, 5]


def test_4096_matrices_are_accepted_and_4097_refused():
    crowd = tuple(skinned(*[IDENTITY] * 64, name=f"n{index}") for index in range(64))
    one_more = (*crowd, skinned(IDENTITY, draw=2))
    assert refusal(objects=crowd) is None
    assert refusal(objects=one_more).startswith("PALETTE_LIMIT: the scene has 4,097")
    assert refusal(WIDE, objects=one_more) is None


@pytest.mark.parametrize(
    ("palette", "code", "under_wide"),
    [
        ([IDENTITY] * 2, "PALETTE_TOO_SHORT", True),
        ([IDENTITY, IDENTITY + inf, IDENTITY], "NUMERIC_BUDGET", True),
        ([IDENTITY * 2e6] * 3, "NUMERIC_BUDGET", False),
        ([IDENTITY] * 65, "SKIN_JOINT_LIMIT", False),
        ([IDENTITY, IDENTITY, IDENTITY * 0], "POSE_SINGULAR", False),
        ([IDENTITY, IDENTITY, MIRROR], "SKIN_MIXED_ORIENTATION", False),
    ],
)
def test_a_faulty_palette(palette, code, under_wide):
    assert refusal(objects=(skinned(*palette),)).startswith(f"{code}: object 'arm'")
    assert (refusal(WIDE, objects=(skinned(*palette),)) is not None) == under_wide


def test_a_wholly_mirrored_palette_and_an_idle_singular_joint_are_accepted():
    assert refusal(objects=(skinned(MIRROR, IDENTITY * 0, MIRROR),)) is None


def shape(*solids, **fields):
    return {"shapes": (Shape("rock", solids, **fields),)}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"objects": (RIGID, RIGID)}, "'box' is the id of 2"),
        ({"objects": (replace(RIGID, asset="b"),)}, "not in the catalog"),
        ({"objects": (replace(RIGID, draw=-1),)}, "names draw -1"),
        ({"objects": (replace(RIGID, palette=IDENTITY[None]),)}, "its draw is rigid"),
        ({"objects": (replace(RIGID, transform=np.eye(4)),)}, "shape (4, 4)"),
        ({"objects": (replace(RIGID, transform=IDENTITY * nan),)}, "transform entry"),
        ({"objects": (replace(RIGID, morph_weights=np.ones(3)),)}, "morph weights"),
        ({"objects": (replace(RIGID, tint=(-1, 0, 0)),)}, "not negative"),
        ({"objects": (replace(RIGID, noise=Noise(0)),)}, "noise cell"),
        (shape(), "0 solids"),
        (shape(*[Plane()] * 17), "17 solids"),
        (shape(Sphere(ORIGIN, nan)), "radius"),
        (shape(Capsule(ORIGIN, (inf, 0, 0), 1)), "start and end"),
        (shape(Box(ORIGIN, (1, -1, 1))), "size"),
        (shape(Box(ORIGIN, (1, 1, 1), (0, 0, 0, 0))), "rotation of no length"),
        (shape(Plane(ORIGIN, ORIGIN)), "normal of no length"),
        (shape(Plane(), blend=-1), "blend"),
        (shape(Plane(), fade=0), "fade"),
        ({"lights": (DirectionalLight(ORIGIN),)}, "light 0 has a direction of no length"),
        ({"lights": (PointLight(ORIGIN, intensity=-1),)}, "intensity"),
        ({"lights": (PointLight(ORIGIN),) * 9}, "more than 8 lights"),
        ({"lines": (Lines(np.zeros((2, 3)), ORIGIN),)}, "segments"),
        ({"camera": Camera(ORIGIN, ORIGIN)}, "its own target"),
        ({"camera": Camera((0, 0, 1), ORIGIN, fov=180)}, "field of view"),
        ({"sky": (nan, 0, 0)}, "sky"),
    ],
)
def test_a_value_that_cannot_be_drawn_is_named(fields, words):
    assert words in refusal(**fields)
