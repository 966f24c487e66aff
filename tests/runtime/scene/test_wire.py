import codecs
import contextlib
import json
from dataclasses import replace

import numpy as np
import pytest

from rigc.runtime.scene.presentation import Lines, Noise, PresentationError
from rigc.runtime.scene.stream import SceneReceiver, SceneSender
from rigc.runtime.scene.wire import decode_message
from rigc.runtime.scene.world import World
from support.outside import ROOT
from support.worlds import flattened

HEAD = '{"format": 3, "kind": "baseline", "stream": "", "sequence": 0, '
ODD_VALUES = (None, True, -1, 1e308, 10**400, "x", [], [[]], {}, {"type": []})


@pytest.fixture(scope="module")
def world():
    return World.load(ROOT / "golden" / "scenes" / "yard.world.toml")


@pytest.fixture(scope="module")
def scene(world):
    """With the fields that no world sets."""
    scene = world.present()
    painted = replace(scene.objects[0], noise=Noise(0.1, space="world"), heat_joints=(0, 1))
    lines = (Lines(np.arange(12.0).reshape(2, 2, 3), (1, 0, 0)),)
    return replace(scene, objects=(painted, scene.objects[-1]), lines=lines, shadow_bounds=((0, 0, 0), (1, 1, 1)))


def test_every_field_arrives_exactly(world, scene):
    data = SceneSender().send(scene)
    for saved in (data, data.decode(), codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n")):
        received = SceneReceiver(world.artifacts.values()).receive(saved)
        assert flattened(received) == flattened(scene)
    assert not received.objects[0].palette.flags.writeable


def test_a_matrix_is_stored_row_by_row(scene):
    item = replace(scene.objects[-1], transform=np.arange(12).reshape(3, 4))
    stored = json.loads(SceneSender().send(replace(scene, objects=(item,))))
    assert stored["add"]["objects"][0]["transform"] == list(range(12))


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "PRESENTATION_INVALID"),
        (b"[]", "PRESENTATION_INVALID"),
        (b'{"stream": "\xff"}', "PRESENTATION_INVALID"),
        ("\ud800", "PRESENTATION_INVALID"),
        (7, "PRESENTATION_INVALID"),
        (HEAD + '"stage": {"sky": [NaN, 0, 0]}}', "PRESENTATION_INVALID"),
        (HEAD + '"stage": {"sky": [1e999, 0, 0]}}', "PRESENTATION_INVALID"),
        (HEAD + '"novelty": 1}', "PRESENTATION_INVALID"),
        pytest.param(HEAD + '"stage": {"sky": ' + "[" * 100_000, "PRESENTATION_INVALID", id="deep"),
        pytest.param(HEAD + '"stage": {"sky": [' + "[]," * 2**20 + "0]}}", "RESOURCE_LIMIT", id="many lists"),
        ('{"format": "rigc-world.1"}', "SCENE_VERSION"),
    ],
)
def test_what_cannot_be_read(data, code):
    with pytest.raises(PresentationError) as caught:
        decode_message(data)
    assert caught.value.code == code


def slots(value):
    """Each table entry, and the first item of each list of numbers."""
    keys = value if isinstance(value, dict) else range(len(value) if value and isinstance(value[0], dict) else 1)
    for key in list(keys) if value else ():
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def test_an_odd_value_anywhere_raises_only_a_presentation_error(world, scene):
    message = json.loads(SceneSender().send(replace(scene, shapes=scene.shapes[:1])))
    receiver, tried, accepted = SceneReceiver(world.artifacts.values()), 0, 0
    for holder, key in slots(message):
        kept = holder[key]
        for holder[key] in ODD_VALUES:
            receiver.sequence = None
            tried += 1
            with contextlib.suppress(PresentationError):
                receiver.receive(json.dumps(message))
                accepted += 1
        holder[key] = kept
    assert 0 < accepted < tried / 10
