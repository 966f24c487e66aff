"""How time and memory grow: to one model of a million skinned vertices and 100 clips, and to 10,000 files.

python -m benchmarks.scaling [--only model|files] [--runs 3] [--keep FOLDER]
"""

import argparse
import tempfile
from pathlib import Path

from tests.support import rigs

from .processes import MIB, cold_compile, compile_bytecode, measure, median, native_gltfpack, rigc_compile
from .workloads import large_model, write_copies


def one_model(work, runs):
    costs = []
    for vertices, clips in ((100_000, 10), (1_000_000, 100)):
        source = work / f"{vertices}.glb"
        size = source.write_bytes(large_model(vertices, clips))
        pack = [native_gltfpack(), "-c", "-i", source, "-o", work / "packed.glb"]
        pairs = [(cold_compile(source, work / "out", "--fit"), measure(*pack)) for _ in range(runs)]
        rigc, peer = map(median, zip(*pairs, strict=True))
        # The peak is the worker's. The parent is alive beside it, and a run with nothing to do shows its size.
        both = rigc.peak + rigc_compile(source, work / "out", "--fit").peak
        print(f"{vertices:,} vertices, {clips} clips, {size / MIB:.1f} MiB")
        print(f"  rigc     {rigc}  parent and worker: {both / size:.1f} times the source")
        print(f"  gltfpack {peer}  {peer.peak / size:.1f} times the source")
        print(f"  rigc / gltfpack: {rigc.wall / peer.wall:.2f} wall, {rigc.cpu / peer.cpu:.2f} CPU", flush=True)
        costs.append(rigc)
    show_growth("ten times the model", *costs)


def many_files(work, runs):
    """Small models, so that whatever grows faster than the number of files is not hidden by the compiler's time."""
    models = [rigs.limb(4, textured=True).glb(), rigs.chain(12).glb(), rigs.crate().glb()]
    cold, idle = [], []
    for count in (1_000, 10_000):
        source = work / f"{count}-files"
        write_copies(source, models, count)
        cold.append(median(cold_compile(source, work / "out", "--fit") for _ in range(runs)))
        idle.append(median(rigc_compile(source, work / "out", "--fit") for _ in range(runs)))
        print(f"{count:,} files\n  cold            {cold[-1]}\n  nothing changed {idle[-1]}", flush=True)
    show_growth("ten times the files, cold", *cold)
    show_growth("ten times the files, nothing changed", *idle)


def show_growth(label, small, large):
    wall, cpu, peak = (after / before for before, after in zip(small, large, strict=True))
    print(f"{label}: {wall:.1f} times the wall time, {cpu:.1f} the CPU time, {peak:.1f} the memory")


def main():
    parts = {"model": one_model, "files": many_files}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="work in this folder and leave it, for profiling")
    settings = parser.parse_args()
    compile_bytecode()
    with tempfile.TemporaryDirectory() as scratch:
        work = settings.keep or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        for name in [settings.only] if settings.only else parts:
            parts[name](work, settings.runs)


if __name__ == "__main__":
    main()
