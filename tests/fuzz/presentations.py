"""A damaged baseline or delta is refused with the last scene kept, or gives a scene that can be sent on."""

import functools
import json

import rigc
from support import golden

from .mutation import Script, edited_text

SCENES = golden.FOLDER / "scenes"
LINES = (SCENES / "yard.presentation.jsonl").read_bytes().splitlines()


@functools.cache
def _artifacts():
    return [rigc.read_artifact(path) for path in SCENES.glob("*.rig")]


def _stored(scene):
    return scene and rigc.SceneSender("").send(scene)


def run(data):
    script, receiver = Script(data), rigc.SceneReceiver(_artifacts())
    damaged = script.number(len(LINES))
    for line in LINES[:damaged]:
        receiver.receive(line)
    before = _stored(receiver.presentation)
    try:
        scene = receiver.receive(edited_text(json.loads(LINES[damaged]), script))
    except rigc.PresentationError:
        assert _stored(receiver.presentation) == before, "a refused message changed the scene"
        receiver.receive(LINES[damaged])
    else:
        assert _stored(rigc.SceneReceiver(_artifacts()).receive(_stored(scene))) == _stored(scene)
