"""Valid artifacts of every format, section and codec, with the Python player's poses."""

import contextlib
from dataclasses import replace

import numpy as np

import rigc
from rigc.formats.model import Level
from rigc.formats.writer import write_artifact
from support import golden
from support.compiling import compiled
from support.random_rigs import random_rig
from support.walkers import walker

INSTANTS = [(0.13, False), (0.61, False), (1.2, False), (-1.37, True)]  # A share of the duration, and whether to loop.
SPANS = [(0, 0.6, False), (-1, 9, False), (0.8, 1.1, True), (0.2, 5.3, True), (2.7, -1.4, True)]  # Likewise.


def with_levels():
    """Each level keeps some of every primitive's first triangles."""
    model = rigc.read_artifact(golden.FOLDER / "released" / "every_section.rig").model
    geometry, levels = model.geometry, []
    for error, kept in ((0.25, 6), (0.5, 2)):
        rows = np.add.outer(geometry.primitives.triangle_offsets[:-1], np.arange(kept)).ravel()
        levels.append(Level(error, np.full(len(geometry.primitives), kept, np.int32), geometry.triangles[rows]))
    return write_artifact(replace(model, geometry=replace(geometry, levels=tuple(levels))))


def artifacts():
    for folder in ("released", "later"):
        for path in sorted((golden.FOLDER / folder).glob("*.rig")):
            yield f"{folder}/{path.name}", path.read_bytes()
    yield "levels of detail", with_levels()
    yield "root motion", compiled(walker(), in_place_turn="walk").artifact
    yield "root motion, lossy", compiled(walker(), in_place="walk", tolerance="1mm").artifact
    yield "every interpolation", compiled(random_rig(0, density=1)).artifact
    yield "every interpolation, lossy", compiled(random_rig(1, density=1), tolerance="1mm").artifact


def poses_of(player):
    durations = enumerate(map(player.duration, range(len(player.clip_names))))
    instants = [(clip, share * duration, loop) for clip, duration in durations for share, loop in INSTANTS]
    for clip, seconds, loop in [(None, 0.0, False), *instants[: 2 * len(INSTANTS)]]:
        with contextlib.suppress(rigc.PoseError):
            pose = player.sample(clip, seconds, loop)
            points = {"positions": pose.positions(), "origins": pose.node_worlds[:, :3, 3]}
            stored = {key: each.astype("<f4").tobytes() for key, each in points.items()}
            yield {"clip": clip, "seconds": seconds, "loop": loop, **stored}


def steps_of(player):
    for clip in range(len(player.clip_names) if "RMOT" in player.model.optional_sections else 0):
        for start, end, loop in SPANS:
            span = {"start": start * player.duration(clip), "end": end * player.duration(clip), "loop": loop}
            (x, _, z), turn = player.root_motion(clip, **span)
            yield {"clip": clip, **span, "x": x, "z": z, "turn": turn}


def valid():
    for name, data in artifacts():
        player = rigc.ModelSkeletonPlayer.create(data)
        size = float(np.linalg.norm(np.diff(player.model.rest_bounds, axis=0)))
        case = {"name": name, "file": data, "content_id": data[80:112].hex(), "size": size}
        if any(image.data is None for image in player.model.surfaces.images):
            yield case  # A loader that draws would ask for the image files.
        else:
            yield case | {"poses": list(poses_of(player)), "steps": list(steps_of(player))}
