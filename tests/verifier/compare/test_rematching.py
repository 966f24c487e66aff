from dataclasses import replace

import msgspec
import numpy as np
import pytest

from rigc.formats.records import Accuracy
from support import planted, rigs
from support.compiling import model_of
from support.drawing import shared_renderer
from support.verifying import verdict_of


def twins(heights):
    """Two triangles at these heights. A morph lifts one by 0.1 mm more than the other, 1,000 times over at rest."""
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0.0]])
    gltf = rigs.triangle(
        positions=np.vstack([corners + np.array([0, 0, height]) for height in heights]),
        targets=[{"POSITION": np.outer([0, 0, 0, 1, 1, 1], [0, 0, 1e-4])}],
    )
    gltf.json["meshes"][0]["weights"] = [1000]
    return gltf


def lossy(model, tolerance):
    return replace(model, provenance=msgspec.structs.replace(model.provenance, accuracy=Accuracy(tolerance, tolerance)))


@pytest.mark.parametrize(("tolerance", "passes"), [(0.011, True), (0.009, False)])
def test_triangles_that_have_changed_places_within_the_tolerance_find_their_true_partners(tolerance, passes):
    verdict = verdict_of(twins([0, 0.01]), lossy(model_of(twins([0.01, 0])), tolerance))
    assert verdict.passed == passes
    if passes:
        assert verdict.details["worst_vertex"]["distance"] == pytest.approx(0.01)


def test_a_mesh_shaken_by_more_than_its_triangles_size_passes_within_its_tolerance():
    gltf = rigs.limb(rings=80, sides=16, TEXCOORD_0=None)
    model = model_of(gltf)
    shake = np.random.default_rng(2).uniform(-0.05, 0.05, model.geometry.positions.shape).astype(np.float32)
    shaken = planted.changed(model, "geometry", positions=model.geometry.positions + shake)
    assert verdict_of(gltf, lossy(shaken, 0.087), renderer=shared_renderer()).findings == ()
    assert not verdict_of(gltf, lossy(shaken, 0.025)).passed
