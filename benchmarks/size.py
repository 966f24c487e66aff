"""--tolerance against gltfpack: size, error as three.js measures it, and time. Draws docs/images/size.png.

Run from the repository's root: python -m benchmarks.size [--plot] [--times]
"""

import argparse
import json
import math
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import zstandard

import rigc
from tests.support.outside import TOOLS
from tests.support.references import cloud_distance, three_poses_many

from .processes import ROOT, cold_compile, compile_bytecode, measure
from .workloads import CORPUS, benchmark_models

TOOL_FOLDER = TOOLS / "node_modules" / ".bin"
PLOT = ROOT / "docs" / "images" / "size.png"
CASES = ("tiny_track_under_large_scale.glb", "step_and_late_start.glb", "cubic_rotation.glb")
POSES = 150  # For each model, shared among its clips.

TOLERANCE = "0.05%"
MORE_TOLERANCES = ("0.01%", "0.2%", "1%")
PEER = "-af 0"
MORE_PEERS = (
    "-af 0 -vp 16 -ar 16 -at 20 -as 20",
    "-af 0 -vp 12 -ar 10 -at 12 -as 12",
    "-af 0 -vp 10 -ar 8 -at 10 -as 10",
    "",
)


class Result(NamedTuple):
    size: int  # Bytes, without images.
    error: float  # A share of the model's size.


class Subject:
    """A model, and how three.js poses it at times that no key, and no fraction that the compiler uses, falls on."""

    def __init__(self, path, folder, profile="portable"):
        self.path, self._folder = path, folder
        exact = _compile(path, None, profile)
        model = rigc.read_artifact(exact.artifact).model
        self._size, each = model.size, math.ceil(POSES / max(len(model.clips), 1))
        random = np.random.default_rng(0)
        self._samples = [(None, 0.0)]
        for number, clip in enumerate(model.clips.records):
            self._samples += [(number, clip.duration * (step + random.random()) / each) for step in range(each)]
        # A repair that moves vertices is no loss of compression, and gltfpack drops a fifth influence as well.
        moved = any(repair.distance for repair in model.provenance.repairs)
        self._reference = self._pose(self.exported(exact.artifact) if moved else path)

    def rigc(self, tolerance):
        data = _compile(self.path, tolerance).artifact
        images = sum(section.stored_bytes for section in rigc.read_artifact(data).sections if section.tag == "IMGS")
        return Result(len(data) - images, self.error(self.exported(data)))

    def gltfpack(self, flags):
        return self.result_of(self.packed(flags))

    def packed(self, flags):
        packed = self._folder / "packed.glb"
        command = [TOOL_FOLDER / "gltfpack", "-i", self.path, "-o", packed, "-cc", "-kn", *flags.split()]
        subprocess.run(command, check=True, capture_output=True)
        return packed

    def result_of(self, glb):
        return Result(len(zstandard.compress(_without_images(glb.read_bytes()), 19)), self.error(glb))

    def exported(self, artifact):
        (self._folder / "exported.glb").write_bytes(rigc.export_glb(artifact))
        return self._folder / "exported.glb"

    def _pose(self, path):
        return three_poses_many([(path, self._samples)])[0].positions

    def error(self, path):
        return max(map(cloud_distance, self._reference, self._pose(path))) / self._size


def _compile(path, tolerance, profile="portable"):
    result = rigc.compile_model(path, rigc.CompileOptions(fit=True, profile=profile, tolerance=tolerance))
    if not result.ok:
        sys.exit(f"{path.name}: {result.findings[0].message}")
    return result


def _without_images(glb):
    (length,) = struct.unpack_from("<I", glb, 12)
    document, kept = json.loads(glb[20 : 20 + length]), np.ones(len(glb), bool)
    for image in document.get("images", ()):
        view = document["bufferViews"][image["bufferView"]]
        kept[28 + length + view.get("byteOffset", 0) :][: view["byteLength"]] = False
    return np.frombuffer(glb, np.uint8)[kept].tobytes()


def compare_sizes(subjects, folder):
    """Print the table of docs/tolerance.md. Returns both tools' results, and whether the promise held."""
    print(
        "| Model | rigc, bytes | gltfpack, bytes | Ratio | rigc's error | gltfpack's error |\n|---|--:|--:|--:|--:|--:|"
    )
    ours, theirs = [each.rigc(TOLERANCE) for each in subjects], [each.gltfpack(PEER) for each in subjects]
    rows = [*zip((each.path.stem for each in subjects), ours, theirs, strict=True), ("All", _all(ours), _all(theirs))]
    for name, a, b in rows:
        print(f"| {name} | {a.size:,} | {b.size:,} | {a.size / b.size:.2f} | {a.error:.3%} | {b.error:.3%} |")
    cases = {name: Subject(CORPUS.parent / "cases" / name, folder).rigc(TOLERANCE) for name in CASES}
    for name, result in cases.items():
        print(f"{name}: {result.error:.3%}")
    return ours, theirs, _all([*ours, *cases.values()]).error <= float(TOLERANCE[:-1]) / 100


def _all(results):
    return Result(sum(each.size for each in results), max(each.error for each in results))


def compare_times(paths, folder):
    compile_bytecode()
    flags, totals = ("--texture-compress", "false", "--simplify", "false"), np.zeros(2)
    for path in paths:
        ours = cold_compile(path, folder / "out", "--fit", "--tolerance", TOLERANCE)
        theirs = measure(TOOL_FOLDER / "gltf-transform", "optimize", path, folder / "optimized.glb", *flags)
        totals += ours.wall, theirs.wall
        print(f"{path.stem:26} rigc {ours}   gltf-transform {theirs}   ratio {ours.wall / theirs.wall:.2f}")
    print(f"In all: {totals[0]:.2f} s against {totals[1]:.2f} s, ratio {totals[0] / totals[1]:.2f} (at most 1)")
    data, reads = _compile(CORPUS / "kaykit_Knight.glb", TOLERANCE).artifact, []
    for _ in range(31):
        start = time.perf_counter()
        rigc.read_artifact(data)
        reads.append(time.perf_counter() - start)
    print(f"Reading the Knight: median {np.median(reads) * 1e3:.1f} ms, least {min(reads) * 1e3:.1f} ms (at most 30)")


def plot(ours, theirs):
    """Each argument maps a setting to the Result of all models."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.6), dpi=110, layout="constrained")
    axes = figure.subplots()
    for name, results, colour in (
        ("rigc --tolerance", ours, "#1f6fb2"),
        ("gltfpack -cc -kn, then zstd -19", theirs, "#c8571b"),
    ):
        line = sorted((100 * each.error, each.size / 1000) for setting, each in results.items() if setting)
        axes.plot(*zip(*line, strict=True), "o-", color=colour, label=name)
        for setting, each in results.items():
            print(f"{name} {setting}: {each.size:,} bytes, {each.error:.4%}")
            point, label = (100 * each.error, each.size / 1000), " ".join(setting.split()[:6]) or "defaults"
            axes.plot(*point, "o", color=colour)
            axes.annotate(label, point, (5, 5), textcoords="offset points", fontsize=8, color=colour)
    axes.set(
        xscale="log", xlabel="Worst vertex error in any model, % of its size (three.js)", ylabel="All 12 models, KB"
    )
    axes.margins(x=0.15, y=0.1)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter("{x:g}%")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower left")
    PLOT.parent.mkdir(exist_ok=True)
    figure.savefig(PLOT)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", action="store_true", help="try more settings of both tools, and draw the plot")
    parser.add_argument("--times", action="store_true", help="measure times instead of sizes and errors")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.times:
            compare_times(benchmark_models(), folder)
            return
        subjects = [Subject(path, folder) for path in benchmark_models()]
        ours, theirs, held = compare_sizes(subjects, folder)
        if arguments.plot:
            more = {each: _all([subject.rigc(each) for subject in subjects]) for each in MORE_TOLERANCES}
            peers = {each: _all([subject.gltfpack(each) for subject in subjects]) for each in MORE_PEERS}
            held &= all(result.error <= float(each[:-1]) / 100 for each, result in more.items())
            plot({TOLERANCE: _all(ours)} | more, {PEER: _all(theirs)} | peers)
    if not held:
        sys.exit("three.js found a vertex outside the tolerance")


if __name__ == "__main__":
    main()
