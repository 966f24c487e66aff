import numpy as np
import pytest

from rigc.compiler.tolerance.instants import Instants, batches, keys_of, panels_of
from rigc.runtime.animator import Animator
from support import rigs
from support.compiling import model_of
from support.gltf_builder import Track, turn


def panels(*tracks):
    gltf = rigs.limb(3, clip=False)
    gltf.clip("clip", *tracks)
    model = model_of(gltf)
    animator = Animator(model)
    return panels_of(model, animator, keys_of(model, animator), np.ones(len(model.nodes)))


@pytest.mark.parametrize(("joints", "degrees"), [(1, 5), (1, 60), (3, 60), (3, 170)])
def test_panels_are_short_enough_for_the_documented_remainder(joints, degrees):
    found = panels(*(Track(joint, "rotation", [0, 1], [turn("x", 0), turn("x", degrees)]) for joint in range(joints)))
    count, angle = found.middles.sum(), joints * np.radians(degrees)
    assert found.seconds == pytest.approx(np.linspace(0, 1, 2 * count + 1))
    assert 4 * (angle**3 + 6 * angle**2) / (72 * np.sqrt(3) * count**3) <= 0.02
    assert count <= 2 + 2 * angle


def test_a_long_chain_gets_as_many_panels_as_it_turns():
    gltf = rigs.limb(60, clip=False)
    gltf.clip("coil", *(Track(joint, "rotation", [0, 1], [turn("x", 0), turn("x", 170)]) for joint in range(60)))
    model = model_of(gltf)
    animator = Animator(model)
    found = panels_of(model, animator, keys_of(model, animator), np.ones(len(model.nodes)))
    angle = 60 * np.radians(170) * 2 * np.diff(found.seconds).max()  # In the longest panel.
    assert np.diff(found.seconds).min() > 0
    assert 4 * angle**3 / (72 * np.sqrt(3)) <= 0.02


def test_a_step_is_looked_at_from_both_sides():
    found = panels(Track(0, "rotation", [0, 1], [turn("x", 0), turn("x", 90)], "STEP"))
    assert found.seconds.tolist() == [0, 0.5, np.nextafter(1, 0), 1]
    assert found.middles.tolist() == [False, True, False, False]


@pytest.mark.parametrize("size", [1, 2, 3, 4, 20])
def test_batches_hold_whole_panels_and_miss_no_instant(size):
    middles = np.array([0, 1, 0, 1, 0, 0, 1, 0, 0], bool)
    parts = list(batches(Instants(np.zeros(9, int), np.arange(9.0), middles), size))
    assert not any(part.middles[0] or part.middles[-1] for part in parts)
    assert set(np.concatenate([part.seconds for part in parts])) == set(range(9))
