"""Holds a build of the C runtime to the Python player, for .ci/check-engine.

python -m engine.compare example COMMAND...   a rig_pose, on the conformance set's poses
python -m engine.compare raw COMMAND...       the same with every section stored raw, for a build without decoders
python -m engine.compare folder FOLDER...     the library, on every clip of every artifact there
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from conformance import stored

import rigc
from rigc.formats.reader.container import open_container
from rigc.formats.writer import write_artifact
from support import engine
from support.forgery import Forgery

SHARES = (0.381, 0.857)  # Of each clip's duration.


def gap(actual, expected, size):
    return np.linalg.norm(actual - expected, axis=1).max(initial=0) / size


def of_example(command, raw):
    for name, case in stored.posed_cases().items():
        data = stored.bytes_at(case["file"])
        if raw and any(flag in open_container(data).entries for flag in ("LODS", "RMOT", "NOTE")):
            continue
        with tempfile.NamedTemporaryFile(suffix=".rig") as file:
            file.write(Forgery(write_artifact(rigc.read_artifact(data).model)).sealed() if raw else data)
            file.flush()
            for pose in case["poses"][:3]:
                instant = [str(-1 if pose["clip"] is None else pose["clip"]), repr(pose["seconds"])]
                output = subprocess.check_output([*command, file.name, *instant])
                positions = np.frombuffer(output, "<f4").reshape(-1, 3)
                yield gap(positions, stored.points_at(pose["positions"]), case["size"]), name


def of_folders(folders):
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*.rig")):
        artifact, data = rigc.read_artifact(path), path.read_bytes()
        assert engine.verdict(data) == (None, artifact.content_id), path
        player, own = rigc.ModelSkeletonPlayer(artifact.model), engine.Pose(engine.load(data))
        size = np.linalg.norm(np.diff(artifact.model.rest_bounds, axis=0))
        instants = [(clip, share * player.duration(clip)) for clip in range(own.model.clip_count) for share in SHARES]
        for clip, seconds in [(None, 0.0), *instants]:
            own.sample(clip, seconds)
            try:
                expected, code = player.sample(clip, seconds), None
            except rigc.PoseError as error:
                expected, code = None, error.code
            assert own.fault() == code, (path, clip, seconds)
            if expected:
                (low, high), positions = own.bounds(), own.positions()
                assert ((low <= positions) & (positions <= high)).all(), (path, clip, seconds)
                origins = gap(own.node_worlds[:, :, 3], expected.node_worlds[:, :3, 3], size)
                yield max(gap(positions, expected.positions(), size), origins), str(path)


if __name__ == "__main__":
    mode, *arguments = sys.argv[1:]
    gaps = list(of_folders(arguments) if mode == "folder" else of_example(arguments, raw=mode == "raw"))
    worst, name = max(gaps)
    print(
        f"{len(gaps)} poses of {len({name for _, name in gaps})} artifacts: at worst {worst:.1e} of the size ({name})"
    )
    sys.exit(not all(each <= stored.POSE_SLACK for each, _ in gaps))
