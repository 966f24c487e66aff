"""The time of one pose of kaykit_Knight.glb, against three.js's AnimationMixer, and how tight clip bounds are.

python -m benchmarks.player [--runs 7] [--bounds]

Both sides sample every clip at the same times and compute world matrices and palettes. rigc also checks orientation
and computes bounds. Figures are the time of one pose: each clip's best run, averaged over all clips.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from dataclasses import replace

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

import rigc
from rigc.formats.limits import WIDE
from rigc.runtime.clip_bounds import clip_bounds

from .processes import ROOT
from .workloads import CORPUS

SINGLE_SAMPLES, BATCH_SAMPLES = 20, 240  # For each clip.
THREE = """
import fs from 'node:fs';
import { AnimationMixer } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
const [file, samples, runs, step, onCpu] = JSON.parse(process.argv[1]);
const cpuMilliseconds = ({ user, system } = process.cpuUsage()) => (user + system) / 1e3;
const now = onCpu ? cpuMilliseconds : () => performance.now();
const loader = new GLTFLoader().register(() => ({ name: 'no textures', loadTexture: async () => null }));
const { scene, animations } = await loader.parseAsync(new Uint8Array(fs.readFileSync(file)).buffer, '');
const mixer = new AnimationMixer(scene), skeletons = new Set(), costs = [];
scene.traverse((object) => object.skeleton && skeletons.add(object.skeleton));
for (let run = 0; run < runs; run++) {
  costs.push(animations.map((clip) => {
    const start = now();
    mixer.stopAllAction().clipAction(clip).play();
    for (let sample = 0; sample < samples; sample++) {
      mixer.setTime((sample + 0.381) * (step ?? clip.duration / samples));
      scene.updateMatrixWorld(true);
      for (const skeleton of skeletons) skeleton.update();
    }
    return (now() - start) / 1e3 / samples;
  }));
}
console.log(JSON.stringify(costs));
"""


def model_of(path):
    for options in ({}, {"fit": True}, {"fit": True, "profile": "wide"}):
        if (result := rigc.compile_model(path, rigc.CompileOptions(**options))).ok:
            return rigc.read_artifact(result.artifact).model
    raise SystemExit(f"{path} does not compile")


def seconds_a_pose(player, samples, runs, play):
    shares = (np.arange(samples) + 0.381) / samples
    times = [shares * clip.duration for clip in player.model.clips.records]
    costs = np.empty((runs, len(times)))
    for run, clip in np.ndindex(costs.shape):
        start = time.perf_counter()
        play(clip, times[clip])
        costs[run, clip] = (time.perf_counter() - start) / samples
    return costs.min(axis=0).mean()


def three_js_seconds(path, samples, runs, step=None, on_cpu=False):
    """For one pose. The samples are `step` seconds apart, or else spread over each clip."""
    command = ["node", "--input-type=module", "-e", THREE, json.dumps([str(path), samples, runs, step, on_cpu])]
    return np.min(json.loads(subprocess.check_output(command, cwd=ROOT / ".tools")), axis=0).mean()


def speed(runs):
    path = CORPUS / "kaykit_Knight.glb"
    player = rigc.ModelSkeletonPlayer(model_of(path))

    def one_by_one(clip, times):
        for seconds in times.tolist():
            player.sample(clip, seconds, True)

    single = seconds_a_pose(player, SINGLE_SAMPLES, runs, one_by_one)
    batched = seconds_a_pose(player, BATCH_SAMPLES, runs, player.sample_many)
    peer = three_js_seconds(path, BATCH_SAMPLES, runs)
    print(f"{path.name}: {len(player.model.nodes)} nodes, {len(player.model.clips)} clips")
    print(f"  three.js AnimationMixer {peer * 1e6:6.1f} µs")
    for name, cost, goal in (("sample", single, 1), (f"sample_many of {BATCH_SAMPLES}", batched, 0.2)):
        print(f"  {name:23} {cost * 1e6:6.1f} µs  {cost / peer:5.2f} times three.js  (at most {goal})")


def tightness(samples=200):
    ratios = []
    for path in sorted(each for each in CORPUS.rglob("*") if each.suffix in (".glb", ".gltf", ".vrm")):
        model = model_of(path)
        player = rigc.ModelSkeletonPlayer(replace(model, profile=WIDE))  # So that no instant is refused.
        for clip, (low, high) in enumerate(clip_bounds(model) if len(model.draws) else ()):
            points = player.sample_many(clip, np.linspace(0, player.duration(clip), samples)).positions()
            sampled = points.max(axis=0).max(axis=0) - points.min(axis=0).min(axis=0)
            ratios.append((np.linalg.norm(high - low) / np.linalg.norm(sampled), path.name, clip))
    print(f"clip bounds of {len(ratios)} clips, as a ratio of diagonals to the box of {samples} sampled poses")
    print(f"  median {statistics.median(ratio for ratio, *_ in ratios):.3f}  (goal: 1.2)")
    print("  worst  {:.3f}  (goal: 1.6), {} clip {}".format(*max(ratios)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--bounds", action="store_true", help="measure clip bounds on the whole corpus instead")
    arguments = parser.parse_args()
    if arguments.bounds:
        tightness()
    else:
        speed(arguments.runs)
