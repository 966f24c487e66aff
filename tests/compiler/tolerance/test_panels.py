from types import SimpleNamespace

import numpy as np
import pytest

from rigc.compiler.tolerance.panels import panels_of
from rigc.runtime.trial_poses import Sampler
from support import rigs
from support.compiling import model_of
from support.gltf_builder import Track, turn


def panels(*tracks, joints=3):
    """The times, and which are middles."""
    gltf = rigs.limb(joints, clip=False)
    gltf.clip("clip", *tracks)
    sampler = Sampler(model_of(gltf))
    instants, middles = panels_of(sampler, sampler.keys(), np.ones(len(sampler.model.nodes)))
    return SimpleNamespace(seconds=instants.seconds, middles=middles)


@pytest.mark.parametrize(("joints", "degrees"), [(1, 5), (1, 60), (3, 60), (3, 170)])
def test_panels_are_short_enough_for_the_documented_remainder(joints, degrees):
    found = panels(*(Track(joint, "rotation", [0, 1], [turn("x", 0), turn("x", degrees)]) for joint in range(joints)))
    count, angle = found.middles.sum(), joints * np.radians(degrees)
    assert found.seconds == pytest.approx(np.linspace(0, 1, 2 * count + 1))
    assert 4 * (angle**3 + 6 * angle**2) / (72 * np.sqrt(3) * count**3) <= 0.02
    assert count <= 2 + 2 * angle


def test_a_long_chain_gets_as_many_panels_as_it_turns():
    coil = [Track(joint, "rotation", [0, 1], [turn("x", 0), turn("x", 170)]) for joint in range(60)]
    found = panels(*coil, joints=60)
    angle = 60 * np.radians(170) * 2 * np.diff(found.seconds).max()  # In the longest panel.
    assert np.diff(found.seconds).min() > 0
    assert 4 * angle**3 / (72 * np.sqrt(3)) <= 0.02


def test_a_step_is_looked_at_from_both_sides():
    found = panels(Track(0, "rotation", [0, 1], [turn("x", 0), turn("x", 90)], "STEP"))
    assert found.seconds.tolist() == [0, 0.5, np.nextafter(1, 0), 1]
    assert found.middles.tolist() == [False, True, False, False]


def test_a_sliding_or_swelling_joint_counts_as_turning():
    still = panels(Track(0, "translation", [0, 1], [[0, 0, 0], [0.01, 0, 0]]))
    assert still.seconds.tolist() == [0, 0.5, 1]
    assert panels(Track(0, "translation", [0, 1], [[0, 0, 0], [2, 0, 0]])).middles.sum() > 2
    assert panels(Track(0, "scale", [0, 1], [[1, 1, 1], [9, 9, 9]])).middles.sum() > 1
