"""CPU time and memory of whole commands on large rigs, and how they grow with ten times the vertices, joints or keys.

python -m benchmarks.large [fit] [take] [verify] [diff] [--scaling] [--shape deep] [--shrink 10] [--runs 3]
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .processes import RIGC, cold_compile, compile_bytecode, measure, median, rigc_compile
from .workloads import KEYS_A_SECOND, creature

WIDE = ("--profile", "wide")
MOST_GROWTH = 12  # For ten times the vertices, joints or keys.


class Row(NamedTuple):
    run: Callable  # From a folder and a rig to the cost of each of its cases, by name.
    rig: dict  # Arguments of `creature`.
    target: str


def source_of(work, rig):
    path = work / ("-".join(f"{name}{value}" for name, value in rig.items()) + ".glb")
    if not path.exists():
        path.write_bytes(creature(**rig))
    return path


def built(source, label, *flags):
    """An output folder for a command that starts from one. A kept folder is reused."""
    output = source.with_name(f"{source.stem}-{label}")
    rigc_compile(source, output, *flags)
    return output


def fit(work, rig):
    return {"--fit --profile wide": cold_compile(source_of(work, rig), work / "out", "--fit", *WIDE)}


def take(work, rig):
    return {"--tolerance 0.5mm": cold_compile(source_of(work, rig), work / "out", "--tolerance", "0.5mm")}


def verify(work, rig):
    source = source_of(work, rig)
    outputs = {
        "verify --no-render": built(source, "fitted", "--fit", *WIDE),
        "the same, lossy": built(source, "lossy", "--fit", *WIDE, "--tolerance", "0.05%"),
    }
    flags = ("--no-render", "--no-config", "--force")
    return {name: measure(*RIGC, "verify", output, *flags) for name, output in outputs.items()}


def diff(work, rig):
    """Against other weights on the same vertices, against a lossy build, and against another mesh."""
    old = built(source_of(work, rig), "exact", *WIDE)
    others = {
        "reweighted": built(source_of(work, rig | {"influences": 3}), "exact", *WIDE),
        "lossy": built(source_of(work, rig), "lossy", *WIDE, "--tolerance", "0.5mm"),
        "remeshed": built(source_of(work, rig | {"roundness": 1.2}), "exact", *WIDE),
    }
    return {
        f"diff, {name}": measure(*RIGC, "diff", *old.glob("*.rig"), *new.glob("*.rig"), "--no-config")
        for name, new in others.items()
    }


LARGE_RIG = {"vertices": 200_000, "joints": 800, "influences": 12, "clips": 3, "keys": 60}
ROWS = {
    "fit": Row(fit, LARGE_RIG, "8 s"),
    "take": Row(take, {"vertices": 10_000, "joints": 60, "clips": 1, "keys": 600 * KEYS_A_SECOND}, "12 s"),
    "verify": Row(verify, LARGE_RIG | {"morphs": 100}, "25 s and 1.2 GB"),
    "diff": Row(diff, {"vertices": 100_000, "joints": 200, "clips": 3, "keys": 60}, "6 s"),
}
SHAPES = {
    "plain": {},
    "still": {"clips": 0},
    "deep": {"deep": True},
    "tangled": {"tangled": True},
    "morphs": {"morphs": 100},
}


def costs_of(row, work, rig, runs):
    results = [row.run(work, rig) for _ in range(runs)]
    return {case: median(result[case] for result in results) for case in results[0]}


def show_row(name, work, settings):
    row = ROWS[name]
    rig = row.rig | {"vertices": row.rig["vertices"] // settings.shrink} | SHAPES[settings.shape]
    print(f"{name}: {', '.join(f'{value:,} {key}' for key, value in rig.items())}; the target is {row.target}")
    full = costs_of(row, work, rig, settings.runs)
    for case, cost in full.items():
        print(f"  {case:22} {cost}", flush=True)
    for axis in ("vertices", "joints", "keys") if settings.scaling else ():
        for case, tenth in costs_of(row, work, rig | {axis: rig[axis] // 10}, settings.runs).items():
            cpu, peak = full[case].cpu / tenth.cpu, full[case].peak / tenth.peak
            growth = f"{cpu:.1f} times the CPU time (at most {MOST_GROWTH}), {peak:.1f} the memory"
            print(f"  {case:22} ten times the {axis}: {growth}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}; all by default")
    parser.add_argument("--scaling", action="store_true", help="also run with a tenth of the vertices, joints and keys")
    parser.add_argument("--shape", choices=SHAPES, default="plain", help="another rig of the same size")
    parser.add_argument("--shrink", type=int, default=1, help="divide the vertices by this, for a quick look")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="work in this folder and leave it, for profiling")
    settings = parser.parse_args()
    if unknown := set(settings.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    compile_bytecode()
    with tempfile.TemporaryDirectory() as scratch:
        work = settings.keep or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        for name in settings.rows or ROWS:
            show_row(name, work, settings)


if __name__ == "__main__":
    main()
