"""The travel, speed and seam gap of `rigc inspect --table clips`."""

import csv
import io
import math

import pytest

from support import project, rigs
from support.gltf_builder import Track, turn

workspace = pytest.fixture(project.workspace)


def walker():
    """A triangle with a corner at (1, 0, 0), and none further from the Y axis."""
    gltf = rigs.triangle()
    gltf.clip("walk", Track(0, "translation", [0, 2], [[0, 0, 0], [3, 12, 4]]))
    gltf.clip("pace", Track(0, "translation", [0, 1, 2], [[0, 0, 0], [3, 0, 0], [0, 0, 0]]))
    gltf.clip("turn", Track(0, "rotation", [0, 1], [turn("y", 0), turn("y", 90)]))
    return gltf


@pytest.mark.parametrize(("flags", "walk_gap"), [((), 13), (("--in-place", "walk"), 12)])
def test_each_clip_has_its_travel_speed_and_gap(workspace, flags, walk_gap):
    workspace.write("walker.glb", walker())
    table = workspace.run("inspect", "walker.glb", "--table", "clips", "--format", "csv", *flags).stdout
    rows = [[float(row[key]) for key in ("travel", "speed", "seam_gap")] for row in csv.DictReader(io.StringIO(table))]
    assert rows == [pytest.approx(row, abs=1e-4) for row in ([5, 2.5, walk_gap], [0, 0, 0], [0, 0, math.sqrt(2)])]
    assert "2.50 m/s" in workspace.run("inspect", "walker.glb", "--table", "clips", *flags).stdout
    assert workspace.json("inspect", "walker.glb", *flags)["assets"][0]["details"]["clips"][0]["travel"] == 5
