"""The simplifier ends on any mesh, touches nothing outside its arrays, and returns triangles of the same primitives."""

import numpy as np

from rigc.native.simplify.simplify import PosedMesh, in_blocks, simplify
from support import shapes

from .mutation import FLOATS, Script

SIDE, POSES = 6, 20


def arrays():
    """A wavy sheet in two primitives, between two matrices, with a morph target."""
    random, count = np.random.default_rng(0), SIDE * SIDE
    sheet = shapes.sheet(SIDE, SIDE)
    shares = sheet["positions"][:, :1]
    corners = sheet["indices"] + count * (np.arange(len(sheet["indices"])) >= 20)[:, None]
    palettes = np.eye(3, 4).ravel() + random.normal(0, 0.1, (POSES, 2, 12))
    return {
        "positions": (sheet["positions"] + random.normal(0, 0.02, (count, 3))).astype(np.float32),
        "slots": np.tile(np.int32([0, 1, 0, 0]), (count, 1)),
        "weights": np.hstack([shares, 1 - shares, 0 * shares, 0 * shares]).astype(np.float32),
        "locked": np.zeros(count, bool),
        "delta_starts": np.arange(count + 1).clip(0, 3),
        "delta_targets": np.zeros(3, np.int32),
        "delta_moves": np.full((3, 3), 0.1, np.float32),
        "point_of": np.arange(2 * count, dtype=np.int32) % count,
        "primitive_of": np.arange(2 * count, dtype=np.int32) // count,
        "kin_of": np.arange(2 * count, dtype=np.int32),
        "looks": np.zeros((2 * count, 8), np.float32),
        "frames": np.tile(np.eye(1, 8, 2, np.float32), (2 * count, 1)),
        "corners": corners.astype(np.int32),
        "palettes": in_blocks(palettes),
        "morph_weights": in_blocks(random.random((POSES, 1))),
    }


def run(data):
    script, mesh = Script(data), arrays()
    limits = sorted(script.choose([0.05, 0.2, 0.01, 1, 0, 1e-30, 1e30]) for _ in range(2))
    for kind in script.edits():
        name = "corners" if kind < 64 else script.choose([name for name in mesh if name != "delta_starts"])
        values = mesh[name].reshape(-1)
        start = script.number(len(values))
        run = slice(start, start + script.choose([1, 1, 3, 40]))
        if kind % 4 == 0:  # A copy of another run, which makes twin triangles and edges with many.
            values[run] = np.roll(values, 3 * script.number(50))[run]
        elif values.dtype.kind == "f":
            values[run] = script.choose(FLOATS)
        else:
            values[run] = script.number(int(values.max()) + 1 + (name == "locked"))
    kept, errors = simplify(PosedMesh(**mesh), limits, 1 + script.number(4))
    assert (errors <= np.float32(limits) * 1.001).all()
    for corners in kept:
        stays = corners[:, 0] >= 0
        assert (corners[~stays] == -1).all()
        assert (corners[stays] >= 0).all()
        points = np.sort(mesh["point_of"][corners[stays]], axis=1)
        assert np.diff(points, axis=1).all()
        before = mesh["primitive_of"][mesh["corners"][stays]]
        if (np.ptp(mesh["primitive_of"][mesh["corners"]], axis=1) == 0).all():
            assert (mesh["primitive_of"][corners[stays]] == before).all()
