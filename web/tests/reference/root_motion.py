"""A walker that stays in place, with the Python player's steps; and a lossy library with its lossy body."""

from dataclasses import replace

import numpy as np

import rigc
from rigc.formats.writer import write_artifact
from support.compiling import compiled, model_of
from support.walkers import walker

from .output import finish, keep

SPANS = [(0, 0.9, False), (-1, 9, False), (1.2, 1.7, True), (0.3, 7.9, True), (4, -2, True), (1.5, 3, True)]


def held(option):
    data = compiled(walker(), **{option: "walk"}).artifact
    player = rigc.ModelSkeletonPlayer.create(data)
    steps = [{"span": span, "matrix": player.root_motion("walk", *span).matrix.T.ravel().tolist()} for span in SPANS]
    return {"option": option, "artifact": keep(data), "glb": keep(rigc.export_glb(data)), "steps": steps}


def malformed(counts, keys):
    section = np.array(counts, "<u4").tobytes() + np.array(keys, "<f4").tobytes()
    return keep(write_artifact(replace(model_of(walker()), optional_sections={"RMOT": section})))


START = [0, 0, 0, 0]
finish(
    {
        "source": keep(walker().glb()),
        "held": [held("in_place"), held("in_place_turn")],
        "body": keep(compiled(walker(), drop_clips="*", tolerance="1mm").artifact),
        "library": keep(compiled(walker(), only_clips=True, in_place_turn="walk", tolerance="1mm").artifact),
        "malformed": [
            malformed([1], []),
            malformed([2, 0], [START]),
            malformed([2, 0], [START, [1, np.inf, 0, 0]]),
            malformed([0, 1], [[0, 1, 0, 0]]),
            malformed([2, 0], [START, [0, 1, 0, 0]]),
            malformed([2, 0], [START, [2, 1, 0, 0]]),
        ],
    }
)
