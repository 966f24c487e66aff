"""The bytes that three.js uploads in Chromium: RigLoader against GLTFLoader on gltfpack's file, and `engine_bytes`.

Run from the repository's root, after `npm ci` in web/: python -m benchmarks.uploads [MODEL.glb...] [--option KEY=JSON]
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import rigc
from tests.support.outside import TOOLS
from tests.support.uploads import WEB, upload_counter

from .workloads import benchmark_models

OPTIONS = {"fit": True, "profile": "wide", "tolerance": "0.05%", "prune": True}


def measure(model, options, folder, uploads):
    """gltfpack's buffers, RigLoader's buffers, all that RigLoader uploads, and the census's count of that."""
    packed = folder / "packed.glb"
    gltfpack = [TOOLS / "node_modules/.bin/gltfpack", "-i", model, "-o", packed, "-cc", "-kn", "-af", "0"]
    subprocess.run(gltfpack, check=True, capture_output=True)
    result = rigc.compile_model(model, options)
    peer, own = uploads("gltf", packed.read_bytes()), uploads("rig", result.artifact)
    return peer["buffers"], own["buffers"], own["buffers"] + own["textures"], result.census.engine_bytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--option", action="append", default=[], help="A compile option, such as prune=false.")
    arguments = parser.parse_args()
    options = OPTIONS | {key: json.loads(value) for key, value in (each.split("=", 1) for each in arguments.option)}
    subprocess.run(["npm", "run", "--silent", "build"], cwd=WEB, check=True)
    with tempfile.TemporaryDirectory() as folder, upload_counter(Path(folder)) as uploads:
        rows = {
            each.stem: measure(each, options, Path(folder), uploads) for each in arguments.models or benchmark_models()
        }
    rows["All"] = np.sum(list(rows.values()), axis=0).tolist()
    print("| Model | gltfpack's buffers | RigLoader's | Ratio | With textures | engine_bytes | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, (peer, own, total, counted) in rows.items():
        print(f"| {name} | {peer:,} | {own:,} | {own / peer:.2f} | {total:,} | {counted:,} | {counted / total:.3f} |")


if __name__ == "__main__":
    main()
