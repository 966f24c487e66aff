"""--glb against gltfpack: bytes after zstd, error as three.js measures it, and the buffers that three.js uploads.

Run from the repository's root, after `npm ci` in web/: python -m benchmarks.glb [--kind plain] [--no-prune]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import rigc
from tests.support.uploads import WEB, upload_counter

from .size import PEER, TOLERANCE, Subject
from .workloads import benchmark_models


def measure(path, options, folder, uploads):
    """Bytes, uploaded bytes and error: first of rigc's GLB, then of gltfpack's."""
    subject, ours = Subject(path, folder, profile="wide"), folder / "ours.glb"
    ours.write_bytes(rigc.compile_model(path, options).glb)
    figures = []
    for file in (ours, subject.packed(PEER)):
        size, error = subject.result_of(file)
        figures += [size, uploads("gltf", file.read_bytes())["buffers"], error]
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", choices=("meshopt", "plain"), default="meshopt")
    parser.add_argument("--no-prune", action="store_true")
    arguments = parser.parse_args()
    options = rigc.CompileOptions(
        fit=True, profile="wide", tolerance=TOLERANCE, prune=not arguments.no_prune, glb=arguments.kind
    )
    subprocess.run(["npm", "run", "--silent", "build"], cwd=WEB, check=True)
    with tempfile.TemporaryDirectory() as folder, upload_counter(Path(folder)) as uploads:
        rows = {each.stem: measure(each, options, Path(folder), uploads) for each in benchmark_models()}
    table = np.array(list(rows.values()))
    rows["All"] = np.where([False, False, True] * 2, table.max(axis=0), table.sum(axis=0))
    print("| Model | rigc, bytes | gltfpack, bytes | Ratio | Ratio of uploads | rigc's error | gltfpack's error |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, (size, uploaded, error, peer_size, peer_uploaded, peer_error) in rows.items():
        ratios = f"{size / peer_size:.2f} | {uploaded / peer_uploaded:.2f}"
        print(f"| {name} | {size:,.0f} | {peer_size:,.0f} | {ratios} | {error:.3%} | {peer_error:.3%} |")
    if rows["All"][2] > float(TOLERANCE[:-1]) / 100:
        sys.exit("three.js found a vertex outside the tolerance")


if __name__ == "__main__":
    main()
