from dataclasses import replace

import numpy as np
import pytest

from rigc.compiler.tolerance.instants import Instants
from rigc.compiler.tolerance.points import find_points, with_sorted_lanes
from rigc.compiler.tolerance.trials import ClipTrials
from support import rigs
from support.compiling import model_of
from support.gltf_builder import turn


def errors(gltf, change, seconds, middles=None):
    model = model_of(gltf)
    model = replace(model, geometry=with_sorted_lanes(model.geometry))
    instants = Instants(np.zeros(len(seconds), int), np.array(seconds), np.array(middles or [False] * len(seconds)))
    return ClipTrials(model, find_points(model.geometry)).errors(change(model), instants, None)


def with_geometry(name, shift):
    return lambda model: replace(
        model, geometry=replace(model.geometry, **{name: getattr(model.geometry, name) + shift})
    )


def test_a_shifted_mesh_is_off_by_the_shift():
    assert errors(rigs.limb(), with_geometry("positions", (0.003, 0, 0.004)), [0.0, 1])[1] == pytest.approx(0.005, 1e-4)


def test_a_morph_delta_counts_by_its_weight():
    found = errors(rigs.limb(morph=True), with_geometry("morph_positions", (0, 0.01, 0)), [0.0, 0.25, 1])[1]
    assert found == pytest.approx([0, 0.0025, 0.01], abs=1e-7)


def test_a_turned_joint_is_off_by_the_chord_at_its_furthest_vertex_and_only_above_and_at_itself():
    def change(model):
        return replace(model, clips=replace(model.clips, rotations=np.float32([turn("z", 0), turn("z", 92)])))

    by_node, by_instant = errors(rigs.limb(), change, [0.0, 1])
    chord = 2 * np.sin(np.radians(1)) * np.hypot(1, 0.25)
    assert by_instant == pytest.approx([0, chord], abs=1e-6)
    assert by_node[:, 0] == pytest.approx([chord, chord, 0], abs=1e-6)


def test_a_middle_gives_the_control_point_of_its_parabola():
    def change(model):
        return replace(
            model, clips=replace(model.clips, weights=model.clips.weights + np.float32([0, 0, 0.1, 0, 0, 0]))
        )

    # The first morph lifts the top by 1, so its error is 0, 0.1 and 0 at the three keys.
    assert errors(rigs.crate(), change, [0.0, 1, 2], [False, True, False])[1] == pytest.approx([0, 0.2, 0], abs=1e-6)
