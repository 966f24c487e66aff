"""Masks and additive layers, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rigc import OptionError, SelectionError
from support import rigs
from support.gltf_builder import Track, turn
from support.playing import player_of


@pytest.fixture(scope="module")
def player():
    """A chain of three joints, and a node with one morph target. Each clip holds one pose of the middle joint."""
    gltf = rigs.limb(3, morph=True, clip=False)
    poses = {"a": ("x", 90, 1, 2, 0.2), "b": ("y", 80, 5, 6, 0.9), "c": ("y", 20, 3, 3, 0.5), "flat": ("y", 0, 0, 0, 0)}
    for name, (axis, degrees, x, scale, weight) in poses.items():
        values = {"rotation": turn(axis, degrees), "translation": [x, 1, 0], "scale": [scale, 1, 1]}
        tracks = [Track(1, path, [0], [value]) for path, value in values.items()]
        gltf.clip(name, *tracks, Track(2, "translation", [0], [[x, 0, 0]]), Track(3, "weights", [0], [[weight]]))
    return player_of(gltf, profile="wide")


def test_a_mask_takes_the_nearest_named_node_above(player):
    assert_array_equal(player.mask({2: 0.25, 0: 1}), [1, 1, 0.25, 0])
    assert_array_equal(player.mask({player.model.nodes.names[1]: 0.5}), [0, 0.5, 0.5, 0])


def test_a_mask_scales_the_weight_of_each_node_and_its_morphs(player):
    blend = player.blend(player.sample("c"), player.sample("b"), 0.5, mask=[1, 0.5, 0, 1])
    assert_allclose(blend.rotations[1], turn("y", 35), atol=1e-7)
    assert_allclose([blend.translations[1, 0], blend.scales[1, 0], blend.translations[2, 0]], [3.5, 3.75, 3])
    assert_allclose(blend.morph_weights, [0.7], atol=1e-7)


def test_a_layer_adds_its_difference_about_the_nodes_own_axes(player):
    pose = player.add(player.sample("a"), player.sample("b"), 0.5, [1, 1, 0, 1], reference=player.sample("c"))
    half, cosine, sine = 0.5**0.5, np.cos(np.radians(15)), np.sin(np.radians(15))  # 90° about X, after 30° about Y.
    assert_allclose(pose.rotations[1], half * np.array([cosine, sine, sine, cosine]), atol=1e-7)
    assert_allclose([pose.translations[1, 0], pose.scales[1, 0], pose.translations[2, 0]], [2, 3, 1])
    assert_allclose(pose.morph_weights, [0.4], atol=1e-7)


def test_a_layer_on_its_own_reference_is_that_layer(player):
    layer = player.sample("b")
    assert_allclose(player.add(player.sample(None), layer).positions(), layer.positions(), atol=1e-9)


def test_a_reference_without_scale_leaves_the_scale_alone(player):
    assert player.add(player.sample("a"), player.sample("b"), reference=player.sample("flat")).scales[1, 0] == 2


def test_wrong_masks_and_foreign_poses_are_refused(player):
    rest = player.sample(None)
    for mask in ([1, 1], [0, 0, 0, 2], [0, 0, 0, np.nan], "arm", [[1], [1, 1]], {0: 1}):
        with pytest.raises(OptionError, match="each of the 4 nodes"):
            player.blend(rest, rest, 0.5, mask)
    for branches in ({0: 2}, ["arm"]):
        with pytest.raises(OptionError):
            player.mask(branches)
    with pytest.raises(SelectionError, match="tail"):
        player.mask({"tail": 1})
    with pytest.raises(OptionError, match="this player's model"):
        player.add(rest, rest, reference=player_of(rigs.crate()).sample(None))
