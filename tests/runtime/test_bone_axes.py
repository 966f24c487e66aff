"""The warning of `with_clips` for a rig that has the same names and other rest orientations."""

import warnings
from dataclasses import replace

import pytest

import rigc
from support.compiling import compiled
from support.humanoids import CENTIMETRES, Human, about, affine

BODY = Human(clip=None)
LIBRARY = Human(mesh=False, skin=False)


def borrow(body, library):
    player = rigc.ModelSkeletonPlayer.create(compiled(body.gltf()).artifact)
    return player.with_clips(compiled(library.gltf()).artifact)


@pytest.mark.parametrize(
    ("library", "joint"),
    [
        pytest.param(replace(LIBRARY, axes="world"), "LeftUpLeg", id="other bone axes"),
        pytest.param(Human(axes="random"), "Head", id="as the inverse binds show"),
        pytest.param(replace(LIBRARY, armature=CENTIMETRES), "Hips", id="a turned armature"),
        pytest.param(Human(armature=affine(about("z", 180))), "Hips", id="upside down"),
    ],
)
def test_another_rest_orientation_is_named_with_the_flag(library, joint):
    with pytest.warns(rigc.RestPoseWarning, match=f"'{joint}'.*--add-clips") as caught:
        player = borrow(BODY, library)
    assert joint in caught[0].message.joints
    assert caught[0].filename == __file__
    assert player.clip_names == ["Dance"]


@pytest.mark.parametrize(
    "library",
    [
        pytest.param(LIBRARY, id="the same rig"),
        pytest.param(replace(LIBRARY, legs=0.7), id="other proportions"),
        pytest.param(Human(rest_at=0.1), id="nodes that hold a frame of the clip"),
    ],
)
def test_keys_that_mean_the_same_play_without_a_word(library):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        borrow(BODY, library)
