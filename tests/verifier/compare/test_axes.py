from dataclasses import replace

import msgspec
import numpy as np
import pytest

from support import rigs
from support.compiling import model_of
from support.gltf_builder import Track, turn
from support.verifying import errors, verdict_of


def with_socket(wave=40, **transform):
    gltf = rigs.limb()
    socket, grip = gltf.node("socket", 1, translation=[0.25, 0, 0]), gltf.node("grip", 1, **transform)
    gltf.clip("wave", Track(socket, "rotation", [0, 1], [turn("x", 0), turn("x", wave)]))
    return gltf, grip


def lossy(gltf, holds_axes, tolerance="0.05%"):
    """With exact values, so that a planted fault is the only error."""
    model, accuracy = model_of(gltf), model_of(gltf, tolerance=tolerance).provenance.accuracy
    accuracy = msgspec.structs.replace(accuracy, holds_axes=holds_axes)
    return replace(model, provenance=msgspec.structs.replace(model.provenance, accuracy=accuracy))


@pytest.mark.parametrize("holds_axes", [False, True])
@pytest.mark.parametrize(
    ("fault", "name"),
    [({"rotation": turn("y", 180)}, "grip"), ({"scale": [100] * 3}, "grip"), ({"wave": 0}, "socket")],
    ids=["turned", "scaled", "robbed of its track"],
)
def test_a_wrong_socket_fails(fault, name, holds_axes):
    (finding,) = verdict_of(with_socket()[0], lossy(with_socket(**fault)[0], holds_axes)).findings
    assert (finding.code, finding.name) == ("VERIFY_NODE", name)


@pytest.mark.parametrize("scale", [0.01, 1, 50])
@pytest.mark.parametrize(("share", "passes"), [(0.95, True), (1.05, False)])
def test_the_bound_is_twice_the_tolerance_over_the_lever(share, passes, scale):
    degrees = np.degrees(share * 2 * 0.0005 / 0.03)
    turned, _ = with_socket(rotation=turn("y", degrees), scale=[scale] * 3)
    assert verdict_of(with_socket(scale=[scale] * 3)[0], lossy(turned, holds_axes=True)).passed == passes


def test_an_artifact_that_promises_nothing_has_more_room_but_not_without_end():
    source, _ = with_socket()
    assert verdict_of(source, lossy(with_socket(rotation=turn("y", 3))[0], holds_axes=False)).passed
    turned, _ = with_socket(rotation=turn("y", 25))
    assert errors(verdict_of(source, lossy(turned, holds_axes=False, tolerance="10%"))) == {"VERIFY_NODE"}


@pytest.mark.parametrize("holds_axes", [False, True])
def test_a_socket_that_grows_from_nothing_is_held_once_it_is_there(holds_axes):
    def growing(degrees):
        gltf, grip = with_socket(scale=[0, 0, 0], rotation=turn("y", degrees))
        gltf.clip("grow", Track(grip, "scale", [0, 1], [[0, 0, 0], [1, 1, 1]]))
        return gltf

    assert verdict_of(growing(0), lossy(growing(1), holds_axes)).passed
    assert errors(verdict_of(growing(0), lossy(growing(20), holds_axes))) == {"VERIFY_NODE"}
