"""--simplify against gltfpack: triangles for the same error in motion, and time. Draws docs/images/simplify.png.

Run from the repository's root: python -m benchmarks.simplify [--plot] [--times]
"""

import argparse
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import rigc
from rigc.native.verifier.surface_gap import SurfaceGap
from tests.support.outside import TOOLS

from .processes import ROOT, cold_compile, compile_bytecode
from .workloads import CORPUS, creature

MODELS = ("gdquest_mannequiny", "kaykit_Knight", "khronos_CesiumMan", "mesh2motion_dragon", "RobotExpressive")
PLOT = ROOT / "docs" / "images" / "simplify.png"
POSES = 100  # For each model, shared among its clips.
SPOTS = 30_000  # On each surface, besides its vertices. Half of them are on edges.
RATIO, MORE_RATIOS = 0.25, (0.75, 0.5, 0.125)
DISTANCES = (0.002, 0.005, 0.01, 0.02, 0.04)
MOST_OF_PEER, MOST_OF_ASKED = 0.7, 1.1
LEVELS, MOST_SECONDS, MOST_GROWTH = "0.2%,0.5%,2%", 3, 15


class Result(NamedTuple):
    triangles: int
    error: float  # A share of the model's size.


class Subject:
    """A model, and random times in its clips."""

    def __init__(self, path, folder):
        self.path, self._folder, self._full = path, folder, _player(path)
        self._random, model = np.random.default_rng(0), self._full.model
        self.triangles, each = len(self._full.sample().triangles()), math.ceil(POSES / len(model.clips))
        self._samples = [(None, 0.0)]
        for number, clip in enumerate(model.clips.records):
            self._samples += [(number, clip.duration * (step + self._random.random()) / each) for step in range(each)]

    def rigc(self, share):
        return self._measured(_player(self.path, simplify=f"{100 * share}%"))

    def gltfpack(self, ratio):
        packed = self._folder / "packed.glb"
        command = [TOOLS / "node_modules/.bin/gltfpack", "-i", self.path, "-o", packed, "-si", str(ratio), "-sp"]
        subprocess.run(command, check=True, capture_output=True)
        return self._measured(_player(packed))

    def _measured(self, player):
        """The furthest that a spot on either surface gets from the other, by the verifier's kernel."""
        full, fewer = self._full.sample().triangles(), player.sample().triangles()
        there, back, worst = SurfaceGap(*self._spots(full), fewer), SurfaceGap(*self._spots(fewer), full), 0.0
        for clip, seconds in self._samples:
            before, after = self._full.sample(clip, seconds).positions(), player.sample(clip, seconds).positions()
            worst = back.widest(after, before, there.widest(before, after, worst))
        return Result(len(fewer), worst / self._full.model.size)

    def _spots(self, triangles):
        each = math.ceil(SPOTS / len(triangles))
        shares = self._random.exponential(size=(len(triangles), 3 + each, 3))
        shares[:, 3:] *= np.arange(3) != self._random.integers(0, 6, (len(triangles), each, 1))
        shares[:, :3] = np.eye(3)
        return triangles.repeat(3 + each, axis=0), (shares / shares.sum(axis=2, keepdims=True)).reshape(-1, 3)


def _player(path, **options):
    result = rigc.compile_model(path, rigc.CompileOptions(fit=True, profile="wide", **options))
    if not result.ok:
        sys.exit(f"{path.name}: {result.findings[0].message}")
    return rigc.ModelSkeletonPlayer.create(result.artifact)


def compare(subjects):
    """Print the table of docs/simplify.md. Returns both tools' results, and whether the targets were met."""
    print("| Model | Full | gltfpack | Its error | rigc | Its error | Ratio |\n|---|--:|--:|--:|--:|--:|--:|")
    pairs = []
    for subject in subjects:
        theirs = subject.gltfpack(RATIO)
        ours = subject.rigc(theirs.error)
        cells = " | ".join(f"{each.triangles:,} | {each.error:.2%}" for each in (theirs, ours))
        print(f"| {subject.path.stem} | {subject.triangles:,} | {cells} | {ours.triangles / theirs.triangles:.2f} |")
        pairs.append((ours, theirs))
    ratio = statistics.median(ours.triangles / theirs.triangles for ours, theirs in pairs)
    overshoot = max(ours.error / theirs.error for ours, theirs in pairs)
    print(f"Median ratio {ratio:.2f} (at most {MOST_OF_PEER})")
    print(f"Error at most {overshoot:.3f} of what was asked (at most {MOST_OF_ASKED})")
    return pairs, ratio <= MOST_OF_PEER and overshoot <= MOST_OF_ASKED


def plot(subjects, pairs):
    """Returns whether the promise held at every distance."""
    from matplotlib.figure import Figure

    figure, overshoot = Figure(figsize=(11, 3.3), dpi=110, layout="constrained"), 0.0
    for axes, subject, pair in zip(figure.subplots(1, len(subjects)), subjects, pairs, strict=True):
        ours, theirs = [subject.rigc(each) for each in DISTANCES], [subject.gltfpack(each) for each in MORE_RATIOS]
        overshoot = max(overshoot, *(each.error / asked for each, asked in zip(ours, DISTANCES, strict=True)))
        for name, results, compared, colour in zip(
            ("rigc --simplify", "gltfpack -si R -sp"), (ours, theirs), pair, ("#1f6fb2", "#c8571b"), strict=True
        ):
            line = sorted((100 * each.error, each.triangles) for each in (*results, compared))
            axes.plot(*zip(*line, strict=True), ".-", color=colour, label=name)
            axes.plot(100 * compared.error, compared.triangles, "o", color=colour, fillstyle="none", markersize=10)
        axes.set(xscale="log", ylim=(0, subject.triangles))
        axes.set_title(subject.path.stem, fontsize=10)
        axes.xaxis.set_major_formatter("{x:g}%")
        axes.xaxis.set_minor_formatter("")
        axes.set_xticks([0.2, 0.5, 1, 2, 5])
        axes.tick_params(labelsize=8)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].legend(frameon=False, fontsize=8)
    figure.supxlabel("Worst surface error in motion, % of the model's size", fontsize=10)
    figure.supylabel("Triangles", fontsize=10)
    figure.savefig(PLOT)
    print(f"At the other distances, the error is at most {overshoot:.3f} of what was asked")
    return overshoot <= MOST_OF_ASKED


def compare_times(folder):
    """Whole commands, on a generated character with 60 joints and 10 clips of 60 keys."""
    compile_bytecode()
    source, seconds = folder / "creature.glb", []
    for vertices in (16_000, 153_000):
        source.write_bytes(creature(vertices, clips=10))
        plain, cost = (cold_compile(source, folder / "out", "-j1", *flags) for flags in ((), ("--lods", LEVELS)))
        geometry = rigc.read_artifact(folder / "out" / "creature.rig").model.geometry
        counts = ", ".join(f"{len(each.triangles):,}" for each in (geometry, *geometry.levels))
        print(f"{counts} triangles: {cost}; without levels {plain}")
        seconds.append(cost.cpu)
    growth = seconds[1] / seconds[0]
    print(f"{seconds[0]:.2f} s (at most {MOST_SECONDS}), then {growth:.1f} times that (at most {MOST_GROWTH})")
    return seconds[0] <= MOST_SECONDS and growth <= MOST_GROWTH


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", action="store_true", help="try more settings of both tools, and draw the plot")
    parser.add_argument("--times", action="store_true", help="measure times instead of triangles and errors")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.times:
            met = compare_times(folder)
        else:
            subjects = [Subject(CORPUS / f"{model}.glb", folder) for model in MODELS]
            pairs, met = compare(subjects)
            met &= not arguments.plot or plot(subjects, pairs)
    if not met:
        sys.exit("a target was missed")


if __name__ == "__main__":
    main()
