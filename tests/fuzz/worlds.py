"""A damaged world or checkpoint gives findings, and whatever loads can be presented, sent and saved."""

import contextlib
import functools
import json
import shutil
import tempfile
import tomllib
from pathlib import Path

import rigc
from support import golden

from .mutation import Script, edit_bytes, edited_text

SCENES = golden.FOLDER / "scenes"
TOML = (SCENES / "yard.world.toml").read_bytes()
SEEDS = [tomllib.loads(TOML.decode()), json.loads((SCENES / "yard.checkpoint.json").read_bytes())]
MOST_INSTANCES = 200  # More is allowed, and only slow.


@functools.cache
def _folder():
    folder = tempfile.TemporaryDirectory()
    for artifact in SCENES.glob("*.rig"):
        shutil.copy(artifact, folder.name)
    return folder


def run(data):
    script, folder = Script(data), Path(_folder().name)
    if script.number(8) == 7:
        path, text = folder / "world.toml", bytearray(TOML)
        for _ in script.edits():
            edit_bytes(text, script, resize=True)
    else:
        path, text = folder / "world.json", edited_text(script.choose(SEEDS), script)
    path.write_bytes(text)

    world, findings, budget = rigc.compile_world(path)
    assert (world is None) == any(finding.severity == "error" for finding in findings)
    if world is None or budget.instances > MOST_INSTANCES:
        return
    sender, receiver = rigc.SceneSender(), rigc.SceneReceiver(world.artifacts, world.profile)
    scene = receiver.receive(sender.send(world.present()))
    assert sum(len(item.palette) for item in scene.objects if item.palette is not None) == budget.palette_matrices
    with contextlib.suppress(rigc.WorldError):
        receiver.receive(sender.send(world.present(world.duration / 3)))
    rigc.save_checkpoint(world, folder / "saved.json")
    restored = rigc.World.load(folder / "saved.json").present()
    assert rigc.SceneSender("").send(restored) == rigc.SceneSender("").send(scene), "the checkpoint gives another scene"
