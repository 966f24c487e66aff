"""The outside references as plain functions: three.js for poses, the Khronos validator, and cloud comparison.

Node takes a while to start, so each function takes many files and starts it once.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from . import outside


class ThreePoses(NamedTuple):
    samples: list  # (clip index or None, seconds) for each pose.
    positions: np.ndarray  # float32 (samples, vertices, 3), in three.js's own vertex order.
    clips: list  # Names.


# three_pose.mjs reads its arguments when it is imported, and a query string makes Node import it again.
_POSE_EACH = """
import fs from 'node:fs';
const [script, jobs] = JSON.parse(fs.readFileSync(0));
for (const [index, job] of jobs.entries()) {
  process.argv = ['node', script, ...job];
  try { await import(`${script}?${index}`); } catch (error) { console.error(job[0]); throw error; }
}
"""


def run_node(*arguments, stdin=None):
    """Run Node in the folder of the references, where `import 'three'` resolves, and return its output."""
    outside.require(outside.TOOLS / "node_modules")
    command = ["node", *map(str, arguments)]
    done = subprocess.run(command, cwd=outside.TOOLS, input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def three_poses_many(requests):
    """ThreePoses for each (path, samples). With None for samples, the script chooses a spread between the keys."""
    with tempfile.TemporaryDirectory() as folder:
        jobs = []
        for index, (path, samples) in enumerate(requests):
            jobs.append([str(Path(path).resolve()), f"{folder}/{index}"])
            if samples is not None:
                listed = [[None if clip is None else int(clip), float(seconds)] for clip, seconds in samples]
                jobs[-1].append(f"{folder}/{index}.samples")
                Path(jobs[-1][-1]).write_text(json.dumps(listed))
        script = (outside.TOOLS / "three_pose.mjs").as_uri()
        run_node("--input-type=module", "-e", _POSE_EACH, stdin=json.dumps([script, jobs]))
        return [_read_poses(job[1]) for job in jobs]


def _read_poses(prefix):
    header = json.loads(Path(f"{prefix}.json").read_text(encoding="utf-8"))
    positions = np.fromfile(f"{prefix}.f32", "<f4").reshape(len(header["samples"]), header["vertices"], 3)
    return ThreePoses([tuple(sample) for sample in header["samples"]], positions, header["clips"])


def khronos_errors(paths):
    """{path: the validator's error codes}, keyed by the paths as given."""
    resolved = {path: str(Path(path).resolve()) for path in paths}
    errors = json.loads(run_node("khronos_validate.mjs", *resolved.values()))
    return {path: errors[name] for path, name in resolved.items()}


def cloud_distance(first, second):
    """The furthest that a point of either (n, 3) cloud lies from its nearest neighbour in the other."""
    if not len(first) or not len(second):
        return 0.0 if len(first) == len(second) else np.inf
    trees = [KDTree(cloud, balanced_tree=False, compact_nodes=False) for cloud in (first, second)]
    return float(max(trees[0].query(second)[0].max(), trees[1].query(first)[0].max()))
